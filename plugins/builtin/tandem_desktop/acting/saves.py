"""Notices the files that an action made an app save."""

import contextlib
import itertools
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil

from tandem_core.protocol import Effect

MAX_FILES = 500
"""Of a larger folder, only so many files are looked at, so that a step stays fast. Documents are always looked at."""
_TEMPORARY = ("~", "#", ".tmp", ".swp", ".lock", ".part", "-journal", "-shm")

Stamp = tuple[int, int, int]


class Saves:
    """Compares the documents, and the files in the watched folders, before and after an action."""

    def __init__(self) -> None:
        self._paths: dict[str, None] = {}
        self._stamps: dict[str, Stamp] = {}
        self._saved: dict[str, None] = {}
        self._numbers = itertools.count(1)

    def watch(self, paths: Iterable[Path]) -> None:
        """Each is a document, which need not exist yet, or a folder."""
        for path in map(str, paths):
            if path not in self._paths:
                self._paths[path] = None
                self._stamps = dict(_stamps(path)) | self._stamps

    def skip(self) -> None:
        """Take what has changed so far for somebody else's work, such as a command's or Tandem's own."""
        self._stamps = self._current_stamps()

    def check(self) -> bool:
        """Whether there is a saved file to report."""
        before = self._stamps
        self._stamps = self._current_stamps()
        changed = [path for path, stamp in self._stamps.items() if before.get(path) != stamp]
        logs = _own_logs() if set(changed) - self._paths.keys() else set()
        self._saved |= {path: None for path in changed if os.path.realpath(path) not in logs}
        return bool(self._saved)

    def report(self, age: int = 0) -> tuple[Effect, ...]:
        """A write for each file that `check` has found since the last report."""
        names = [Path(path).name for path in self._saved if path in self._stamps]
        self._saved = {}
        return tuple(Effect(f"file{next(self._numbers)}", "write", "accepted", name, age=age) for name in names)

    def named_in(self, title: str) -> dict[str, Stamp]:
        """The watched documents that a window's title names, with their side files such as `data.db-wal`."""
        documents = tuple(path for path in self._paths if path in self._stamps and Path(path).name in title)
        return {file: stamp for file, stamp in self._stamps.items() if file.startswith(documents)}

    def _current_stamps(self) -> dict[str, Stamp]:
        return {file: stamp for path in self._paths for file, stamp in _stamps(path)}


def _own_logs() -> set[str]:
    """The files that Tandem's output may be going to, directly or through a pipe. Apps run in another session."""
    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(pid) == os.getsid(0):
                found |= {file.path for file in psutil.Process(pid).open_files() if file.mode != "r"}
    return found


def _stamps(path: str) -> Iterator[tuple[str, Stamp]]:
    try:
        with os.scandir(path) as entries:
            lasting = (entry for entry in entries if entry.name[0] != "." and not entry.name.endswith(_TEMPORARY))
            files = [entry.path for entry in itertools.islice(lasting, MAX_FILES)]
    except (OSError, ValueError):
        files = [path]
    for file in files:
        with contextlib.suppress(OSError, ValueError):
            found = os.stat(file)  # noqa: PTH116 - a Path costs more than the call
            if stat.S_ISREG(found.st_mode):
                yield file, (found.st_ino, found.st_size, found.st_mtime_ns)
