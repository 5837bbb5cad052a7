"""Saving what the browser downloads."""

import itertools
import re
from contextlib import nullcontext
from pathlib import Path

from playwright.async_api import Download, Error

from tandem_browser.errors import Failed, gist
from tandem_core.files import drafting


def plain_name(suggested: str) -> str:
    """A name that stays in its folder and is not hidden there, whatever the page suggested."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", suggested)[-1]).strip(". ")
    return name.encode(errors="replace")[-200:].decode(errors="ignore").lstrip(". ") or "download"


def _claim(directory: Path, name: str) -> Path:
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
        if problem := await download.failure():
            raise Failed(f"The download of {download.suggested_filename} failed: {problem}.")
        if named and not named.endswith(("/", "\\")) and not (directory / Path(named).expanduser()).is_dir():
            path = directory / Path(named).expanduser()
        else:
            folder = directory / Path(named or "").expanduser()
            folder.mkdir(parents=True, exist_ok=True)
            path = _claim(folder, plain_name(download.suggested_filename))
        with nullcontext(path) if path.is_char_device() else drafting(path) as draft:
            await download.save_as(draft)
    except (Error, OSError) as error:
        raise Failed(f"Cannot save {named or download.suggested_filename}: {gist(error)}.") from error
    return path
