"""Finding episodes and reading their files. A record may be unfinished, damaged or from a stranger."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from attrs import frozen

from tandem_core.errors import UsageError
from tandem_core.results import FORMAT_VERSION, HEARTBEAT_SECONDS

Row = dict[str, Any]

MAX_DEPTH = 4
SILENT_SECONDS = 10 * HEARTBEAT_SECONDS


class Folder:
    """A folder of records. Nothing outside it is read through it, and what is wrong with it is kept in `damage`."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.damage: list[str] = []

    def file(self, name: object) -> Path | None:
        """The regular file that a record names, if it really lies in this folder."""
        try:
            path = Path(os.path.realpath(self.path / str(name), strict=True))
        except (OSError, ValueError):
            return None
        return path if str(path).startswith(f"{self.path}{os.sep}") and path.is_file() else None

    def document(self, name: str) -> Row:
        path = self.file(name)
        try:
            found = _object(path.read_bytes()) if path else None
        except OSError:
            found = None
        if found is None:
            self.damage.append(f"{name} is missing or damaged.")
        elif isinstance(version := found.get("format_version"), int) and version > FORMAT_VERSION:
            raise UsageError(f"{path} has results format {version}. Upgrade Tandem to read it.")
        return found or {}

    def rows(self, name: str) -> Iterator[Row]:
        """The rows that can be read. Each has a step number."""
        path = self.file(name)
        bad = []
        number = 0
        if path is None or not os.access(path, os.R_OK):
            self.damage.append(f"{name} is missing or cannot be read.")
            return
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                row = _object(line)
                if row and type(row.get("step")) is int:
                    yield row
                elif line.strip():
                    bad.append(number)
        if bad == [number]:
            self.damage.append(f"The last line of {name} is damaged and is left out.")
        elif bad:
            self.damage.append(f"{name} has damaged lines, which are left out: {len(bad)}, from line {bad[0]} on.")


def _object(data: bytes) -> Row | None:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


@frozen
class Run:
    name: str
    path: Path
    only: frozenset[str] | None
    """The episodes that were asked for by name. None means all."""

    def episodes(self) -> Iterator[Path]:
        with os.scandir(self.path / "episodes") as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False) and (self.only is None or entry.name in self.only):
                    yield Path(entry.path)

    def state(self) -> str:
        """`running`, `finished`, `interrupted`, or `killed` for a run whose heartbeat has stopped."""
        beat = Folder(self.path).document("heartbeat.json")
        state = beat.get("state")
        last = beat.get("time")
        if state in ("finished", "interrupted"):
            return str(state)
        return "running" if isinstance(last, int | float) and time.time() - last < SILENT_SECONDS else "killed"


def phases(episode: Path) -> Iterator[Path]:
    """The records of a benchmark task's second and later instructions."""
    folders = (episode / f"phase-{number}" for number in count(2))
    return takewhile(lambda path: path.is_dir() and not path.is_symlink(), folders)


def find_runs(paths: Iterable[Path]) -> list[Run]:
    """The runs at or under each path, each once and under a name of its own."""
    found: dict[Path, frozenset[str] | None] = {}
    for given in paths:
        path = given.resolve()
        if not path.is_dir():
            raise UsageError(f"{given} is not a folder. Give the --out folder of `tandem run` or `tandem eval`.")
        if path.parent.name == "episodes":
            others = found.get(path.parents[1], frozenset())
            found[path.parents[1]] = None if others is None else others | {path.name}
        elif runs := list(_search(path.parent if path.name == "episodes" else path, MAX_DEPTH)):
            found |= dict.fromkeys(runs)
        else:
            raise UsageError(f"There are no runs in {given}. Give the --out folder of `tandem run` or `tandem eval`.")
    named: dict[str, Run] = {}
    for path, only in found.items():
        Folder(path).document("code_version.json")  # Refuses a newer format before an earlier report is touched.
        name = path.name
        number = 1
        while name in named:
            number += 1
            name = f"{path.name} ({number})"
        named[name] = Run(name, path, only)
    return list(named.values())


def _search(path: Path, depth: int) -> Iterator[Path]:
    if not os.access(path, os.R_OK | os.X_OK):
        return
    if (path / "episodes").is_dir() and not (path / "episodes").is_symlink():
        yield path
    elif depth:
        for child in sorted(path.iterdir()):
            if child.is_dir() and not child.name.startswith("."):
                yield from _search(child, depth - 1)
