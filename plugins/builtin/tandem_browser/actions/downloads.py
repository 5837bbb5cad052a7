"""Saving what the browser downloads."""

import itertools
import re
from contextlib import nullcontext
from pathlib import Path

from playwright.async_api import Download, Error

from tandem_browser.errors import Failed, short_message
from tandem_core.files import drafting

_MAX_NAME_BYTES = 200


def plain_name(suggested: str) -> str:
    """A name that stays in its folder and is not hidden there, whatever the page suggested."""
    last_part = re.split(r"[/\\]", suggested)[-1]
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", last_part).strip(". ")
    shortened = name.encode(errors="replace")[-_MAX_NAME_BYTES:].decode(errors="ignore")
    return shortened.lstrip(". ") or "download"


def _create_unique(directory: Path, name: str) -> Path:
    """Create a file of that name, or a numbered one if it is taken."""
    first = directory / name
    for number in itertools.count():
        path = first.with_stem(f"{first.stem} ({number})") if number else first
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError


async def save(download: Download, directory: Path, named: str | None) -> Path:
    """Only a path that the user named replaces a file, and only once the download is whole."""
    try:
        problem = await download.failure()
        if problem:
            raise Failed(f"The download of {download.suggested_filename} failed: {problem}.")
        path = directory / Path(named or "").expanduser()
        is_folder = not named or named.endswith(("/", "\\")) or path.is_dir()
        if is_folder:
            path.mkdir(parents=True, exist_ok=True)
            path = _create_unique(path, plain_name(download.suggested_filename))
        with nullcontext(path) if path.is_char_device() else drafting(path) as draft:
            await download.save_as(draft)
    except (Error, OSError) as error:
        raise Failed(f"Cannot save {named or download.suggested_filename}: {short_message(error)}.") from error
    return path
