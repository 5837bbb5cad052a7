"""What has been done for which row: an append-only file, written ahead of the actions."""

import json
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

from attrs import field, frozen

from tandem_core.convert import structure, unstructure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import encode, private_file
from tandem_workflow.job import Job

LEDGER_VERSION = 2
LEDGER_SUFFIX = ".ledger"


@frozen
class Entry:
    """One row's state. A later line with the same `id` replaces an earlier one."""

    job: Job
    cells: Mapping[str, str]
    """A fingerprint of each cell that the job used, by variable, and then of the rest of the key, by heading."""
    state: Literal["started", "done", "held", "failed"] = "started"
    """`held` failed and may have written; `failed` wrote nothing."""
    message: str = ""
    outputs: Mapping[str, Any] = field(factory=dict)
    record: str = ""
    gists: Mapping[str, str] = field(factory=dict)
    """For each cell, the fingerprints of what a spreadsheet may make of it, with spaces between."""
    key: tuple[str, ...] = ()
    """The names of the cells that identify the row. Without any, all of them do."""
    secret: tuple[str, ...] = ()
    """The names of the cells that went into a password field."""
    wrote: bool = True
    """False for a row that was done by only looking things up."""
    table: str = ""
    """The path of the table. Version 1 did not have it."""
    id: str = field(factory=lambda: uuid.uuid4().hex)
    time: float = field(factory=time.time)
    version: int = LEDGER_VERSION


class Ledger:
    """A ledger's file. Its user holds a lock while it reads or writes."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path = path
        self._file = file
        self._bytes_read = 0
        self._lines_read = 0

    def read(self) -> list[Entry]:
        """The entries that others have added since the last call. None is kept, so a long job's memory stays flat."""
        self._file.seek(self._bytes_read)
        *lines, unended = self._file.read().split(b"\n")
        added = [self._parse(line) for line in lines]
        if unended:
            try:
                json.loads(unended)
            except ValueError:
                # Cut short by a crash. Its row is as the line before left it: not begun, or `started`.
                self._file.truncate(self._file.tell() - len(unended))
            else:
                added.append(self._parse(unended))
                self._append(b"\n")
        self._bytes_read = self._file.seek(0, os.SEEK_END)
        return list({entry.id: entry for entry in added if entry}.values())

    def _parse(self, line: bytes) -> Entry | None:
        self._lines_read += 1
        if not line.strip():
            return None
        try:
            data = json.loads(line)
            if data["version"] > LEDGER_VERSION:
                raise UsageError(f"{self._path} was written by a newer Tandem. Upgrade Tandem to go on with it.")
        except (ValueError, LookupError, TypeError):
            raise UsageError(
                f"Line {self._lines_read} of {self._path} is damaged, so it is not known which rows were submitted. "
                "Repair that line. Removing the file may run its rows again."
            ) from None
        return structure(data, Entry, f"{self._path}, line {self._lines_read}")

    def write(self, entries: Iterable[Entry], sync: bool = True) -> None:
        """With `sync`, it returns once the entries are on the disk. Without, only a power cut can lose them."""
        added = {entry.id: entry for entry in entries}
        if added:
            self._append(b"".join(encode(unstructure(entry)) for entry in added.values()), sync)
            self._bytes_read = self._file.tell()
            self._lines_read += len(added)

    def _append(self, data: bytes, sync: bool = True) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]
            if sync:
                os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(size)  # Or the next line would continue half of this one.
            raise BackendError(f"Cannot write {self._path}: {error.strerror}.") from error


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    with private_file(path).open("a+b", buffering=0) as file:
        yield Ledger(path, file)


def peek(path: Path, setting: str) -> list[Entry]:
    """The entries with a setting in another table's ledger, which may be in use, damaged or someone else's."""
    entries = {}
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            if setting.encode() in line:
                with suppress(ValueError, UsageError):
                    entry = structure(json.loads(line), Entry, str(path))
                    entries[entry.id] = entry
    return list(entries.values())
