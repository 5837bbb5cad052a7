"""Writing the site, one episode at a time.

A page opened from disk may not fetch JSON, so the data are scripts that each make one call.
"""

import os
import re
import shutil
import time
from collections import Counter
from collections.abc import Iterable
from functools import partial
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tandem_core.errors import UsageError
from tandem_core.files import PRIVATE_FILE, PRIVATE_FOLDER, encode, private_file, private_folder
from tandem_report.records import Folder, Row, Run, find_runs, phases
from tandem_report.replay import read_replay, short_hash

SITE_VERSION = 1
FOLDER = "tandem-report"
SIGNATURE = b'<meta name="generator" content="Tandem report">'
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
OUR_DATA = re.compile(rf"[0-9a-f]{{16}}(\.js|-\d+({'|'.join(map(re.escape, IMAGE_SUFFIXES))}))")


def build_site(results: Iterable[Path], out: Path) -> Counter[str]:
    """Write the site for `results` into `out`, and count its `runs`, `episodes` and `marked` episodes."""
    runs = find_runs(results)
    totals = Counter(runs=len(runs))
    try:
        _prepare(out)
        with _create(out / FOLDER / "index.js") as index:
            index.write(_call("site", {"version": SITE_VERSION, "built": time.time()}))
            for run in runs:
                _write_run(run, out / FOLDER / "data", index, totals)
    except OSError as error:
        raise UsageError(f"Cannot build the report in {out}: {error.strerror}: {error.filename or out}.") from error
    return totals


def _prepare(out: Path) -> None:
    """Install the viewer and clear an earlier report's data. No other file is touched."""
    page = out / "index.html"
    data = out / FOLDER / "data"
    if page.exists() and SIGNATURE not in page.read_bytes():
        raise UsageError(f"{page} is not a Tandem report and would be overwritten. Choose another --out.")
    # A report shows what the records hold, so it is as private as they are. An existing `out` keeps its mode.
    out.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    private_folder(out / FOLDER)
    private_folder(data)
    with os.scandir(data) as entries:
        for entry in entries:
            if OUR_DATA.fullmatch(entry.name):
                Path(entry.path).unlink()
    for asset in files(__package__).joinpath("site").iterdir():
        with _create(page if asset.name == page.name else out / FOLDER / asset.name) as file:
            file.write(asset.read_bytes())


def _write_run(run: Run, data: Path, index: BinaryIO, totals: Counter[str]) -> None:
    state = run.state()
    setup = Folder(run.path).document("code_version.json")
    index.write(_call("run", {"name": run.name, "state": state}))
    for episode in run.episodes():
        # The later phases of a task are pages of their own. Its figures, which cover them all, are counted once.
        first = short_hash(run.name, episode.name)
        for path in (episode, *phases(episode)):
            key = first if path is episode else short_hash(first, path.name)
            line, page = read_replay(path, state, _Images(data, key).publish)
            with _create(data / f"{key}.js") as file:
                file.write(_call("replay", page | {"id": key, "setup": setup}))
            index.write(_call("episode", line | {"id": key, "run": run.name, "first": first}))
            totals.update(episodes=path is episode, marked=bool(page["marks"]))


class _Images:
    """One episode's images, under names of our own."""

    def __init__(self, data: Path, key: str) -> None:
        self._data = data
        self._names = (f"{key}-{number}" for number in count(1))

    def publish(self, source: Path) -> str | None:
        suffix = source.suffix.lower()
        if suffix not in IMAGE_SUFFIXES or not os.access(source, os.R_OK):
            return None
        target = self._data / f"{next(self._names)}{suffix}"
        try:
            target.hardlink_to(source)  # As good as a copy when the site is moved or zipped, and takes no space.
        except OSError:
            shutil.copyfile(source, private_file(target))
        return target.name


def _create(path: Path) -> BinaryIO:
    path.unlink(missing_ok=True)  # Never write through a link.
    return open(path, "xb", opener=partial(os.open, mode=PRIVATE_FILE))


def _call(function: str, data: Row) -> bytes:
    return b"Tandem.%s(%s);\n" % (function.encode(), encode(data).rstrip().replace(b"<", rb"\u003c"))
