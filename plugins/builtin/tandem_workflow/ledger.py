"""What has been done for which row: an append-only file beside the rows, written ahead of the actions."""

import hashlib
import json
import os
import time
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, Literal

from attrs import evolve, field, frozen
from filelock import FileLock, Timeout

from tandem_core.convert import structure, unstructure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import encode
from tandem_workflow.respelling import meanings, respellings
from tandem_workflow.rows import Table

LEDGER_VERSION = 1
RESPELLED = "It was run before, with a number, a date or capitals written another way."


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@frozen
class Job:
    """What is done to each row. Expectations are no part of it, so correcting one starts nothing anew."""

    name: str | None
    """The steps file's name, or None for an instruction on the command line."""
    actions: tuple[str, ...]
    """A fingerprint of each step that acts."""
    setting: str
    """A fingerprint of the start address and the fixed variables."""

    def relation(self, other: "Job") -> Literal["same", "unclear", "other"]:
        """Whether a row done for `other` is done for this job too. `unclear` may be an edit or a new job."""
        shared = len(set(self.actions) & set(other.actions))
        edited = self.name is not None and self.name == other.name and 2 * shared >= len(set(other.actions))
        if self.actions == other.actions or edited:
            return "same" if self.setting == other.setting else "unclear"
        # A repair may have been saved under another name. Flows that merely sign in alike end differently.
        most = max(len(set(self.actions)), len(set(other.actions)))
        kindred = 3 * shared > 2 * most or (2 * shared >= most and self.actions[-1:] == other.actions[-1:])
        return "unclear" if kindred or self.name == other.name or None in (self.name, other.name) else "other"


@frozen
class Entry:
    """One row's state. A later line with the same `id` replaces an earlier one."""

    job: Job
    cells: Mapping[str, str]
    """A fingerprint of each cell that the job used, by variable."""
    state: Literal["started", "done", "held", "failed"] = "started"
    """`held` failed after an action that may have submitted something; `failed` before any."""
    message: str = ""
    outputs: Mapping[str, Any] = field(factory=dict)
    record: str = ""
    gists: Mapping[str, str] = field(factory=dict)
    """For each cell, the fingerprints of what a spreadsheet may make of it, with spaces between."""
    id: str = field(factory=lambda: uuid.uuid4().hex)
    time: float = field(factory=time.time)
    version: int = LEDGER_VERSION

    @classmethod
    def for_row(cls, job: Job, values: Mapping[str, str]) -> "Entry":
        cells = {name: fingerprint(value) for name, value in values.items()}
        gists = {name: " ".join(sorted(map(fingerprint, respellings(value)))) for name, value in values.items()}
        return cls(job, cells, gists=gists)


class Ledger:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._entries: dict[str, Entry] = {}
        file.seek(0)
        for number, line in enumerate(file.readlines(), 1):
            if line.strip() and (entry := self._parse(line, number)):
                self._entries[entry.id] = entry
                if not line.endswith(b"\n"):
                    self._append(b"\n")
            elif line.strip():
                file.truncate(file.seek(0, os.SEEK_END) - len(line))

    def _parse(self, line: bytes, number: int) -> Entry | None:
        try:
            data = json.loads(line)
            if data["version"] > LEDGER_VERSION:
                raise UsageError(f"{self._path} was written by a newer Tandem. Upgrade Tandem to go on with it.")
        except (ValueError, LookupError, TypeError):
            if not line.endswith(b"\n"):
                return None  # Cut short by a crash. Its row is as the line before left it: not begun, or `started`.
            raise UsageError(
                f"Line {number} of {self._path} is damaged, so it is not known which rows were submitted. "
                "Repair that line. Removing the file would run every row again."
            ) from None
        return structure(data, Entry, f"{self._path}, line {number}")

    def _append(self, data: bytes) -> None:
        try:
            self._file.write(data)
            self._file.flush()
            os.fsync(self._file.fileno())
        except OSError as error:
            raise BackendError(f"Cannot write {self._path}: {error.strerror}.") from error

    def write(self, entry: Entry) -> None:
        """Returns once the entry is on the disk."""
        self._append(encode(unstructure(evolve(entry, time=time.time()))))

    def match(self, job: Job, table: Table, used: Mapping[str, int]) -> dict[int, Entry]:
        """The earlier entry of each row that has one, by row number. Equal rows each take an entry of their own."""
        relation = cache(job.relation)
        entries = [entry for entry in self._entries.values() if relation(entry.job) != "other"]
        # Of equal rows, the one that a user deletes is the one that was held back, so finished entries go first.
        entries.sort(key=lambda e: (relation(e.job) != "same", e.state != "done"))
        column = cache(table.column)
        found: dict[int, Entry] = {}

        def placed(marks: Mapping[str, str]) -> dict[int, str]:
            # Rows are compared on the columns that were used then, so a workflow may come to use more or fewer.
            cells = {place: mark for name, mark in marks.items() if (place := column(name)) is not None}
            return cells or dict(zip(used.values(), marks.values(), strict=False))  # All of them have been renamed.

        @cache
        def rows_by(places: tuple[int, ...]) -> dict[tuple[str, ...], Iterator[int]]:
            numbers = defaultdict(list)
            for row in table.rows:
                numbers[tuple(fingerprint(row.cells[place]) for place in places)].append(row.number)
            return {cells: iter(equal) for cells, equal in numbers.items()}

        @cache
        def rows_meaning(place: int) -> dict[str, set[int]]:
            numbers, marks = defaultdict(set), cache(lambda cell: list(map(fingerprint, meanings(cell))))
            for row in (row for row in table.rows if row.number not in found):
                for mark in marks(row.cells[place]):
                    numbers[mark].add(row.number)
            return numbers

        def claim(numbers: Iterable[int], entry: Entry) -> bool:
            if number := next((number for number in numbers if number not in found), None):
                found[number] = entry
            return bool(number)

        def equal(cells: dict[int, str]) -> Iterable[int]:
            return rows_by(tuple(cells)).get(tuple(cells.values()), ())

        def alike(gists: dict[int, str]) -> Iterable[int]:
            columns = [[rows_meaning(at).get(mark, set()) for mark in marks.split()] for at, marks in gists.items()]
            fewest = min(columns, key=lambda sets: sum(map(len, sets)))
            return (n for rows in fewest for n in rows if all(any(n in rows for rows in sets) for sets in columns))

        gone = [entry for entry in entries if entry.state != "failed" and not claim(equal(placed(entry.cells)), entry)]
        for entry in gone:
            if entry.gists and len(found) < len(table.rows):
                claim(alike(placed(entry.gists)), evolve(entry, state="held", message=RESPELLED))
        return found


@contextmanager
def open_ledger(rows: Path) -> Iterator[Ledger]:
    """The ledger of a table of rows, which one run holds at a time. The lock ends with the process."""
    path = rows.resolve().with_name(f"{rows.resolve().name}.ledger")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0))
            ledger = Ledger(path, stack.enter_context(path.open("a+b")))
        except Timeout:
            raise UsageError(f"Another run is working through {rows}. Wait for it to end.") from None
        except OSError as error:
            raise UsageError(
                f"Cannot keep {path}: {error.strerror}. Put the rows in a folder you can write."
            ) from error
        yield ledger
