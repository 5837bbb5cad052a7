"""A loop's progress on the disk, so that the same job does no item twice after a run that did not finish.

Each run of a loop appends to a file of its own, ahead of the round's actions. A task that ends done removes its files
and those that it went on from, since a job that has finished is due in full the next time. The file of a run that was
for other items stays, since that job has not finished.
"""

import os
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from attrs import define, evolve, field, frozen

from tandem_core.convert import structure, unstructure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import PRIVATE_FILE, encode, private_file, private_folder, read_lines, state_folder
from tandem_core.loops import Loop
from tandem_core.task import Task
from tandem_verbs.loops.earlier_runs import Cells, Columns, Listed, Mark, Outcome, Recognised, fingerprint, recognise
from tandem_verbs.loops.job import Job

if TYPE_CHECKING:
    from filelock import BaseFileLock

VERSION = 1
FRESH_SECONDS = 24 * 3600
"""After that, the same command may well be the next day's job, for which the items are due again."""
_SETTLED: dict[str, Outcome] = {"mark done": "done", "redo held": "untouched"}


@frozen
class Header:
    """The first line of a file. Each further line is a Mark."""

    job: Job
    listed: Listed
    wanted: tuple[int, ...]
    """The places of the items that the loop is for."""
    began: float = field(factory=time.time)
    process: int = field(factory=os.getpid)
    version: int = VERSION

    def is_for(self, item: Cells) -> bool:
        look, name = self.listed.columns.look(item), self.listed.columns.name(item)
        looks, names = self.listed.looks, self.listed.names
        return any(looks[place] == look or (name and names[place] == name) for place in self.wanted)


@frozen
class _OtherJob:
    """An unfinished run of a like loop over other items. It will be taken up after this run's file has gone."""

    path: Path
    header: Header
    held: list[Cells]
    done: list[Cells]
    """Those of this run's items that it holds back, and those that it has done."""

    def note(self, mark: Mark, seen: Sequence[Cells]) -> None:
        """A run may be there to finish a held item. For any other, only the user knows whether it is due twice."""
        item = seen[0]
        if item in self.done or not self.header.is_for(item):
            return
        columns = self.header.listed.columns
        outcome = mark.outcome if mark.outcome == "untouched" or item in self.held else "held"
        theirs = evolve(mark, outcome=outcome, looks=tuple(map(columns.look, seen)), name=columns.name(item))
        _append(self.path, theirs, sync=True)


@define
class Past:
    """What earlier runs mean for this one."""

    outcomes: dict[int, Outcome] = field(factory=dict)
    """By the items' places."""
    cut_off: list[str] = field(factory=list)
    """The labels of held items that are no longer listed."""
    began: float = 0.0


class Checkpoint:
    def __init__(
        self, loop: Loop, task: Task, items: Sequence[Cells], columns: Columns, wanted: Sequence[bool]
    ) -> None:
        self._task = task
        self._items = items
        self._is_planned = loop.head.author == "model"
        places = tuple(place for place, is_wanted in enumerate(wanted) if is_wanted)
        self._header = Header(Job.of(loop, task), Listed.of(items, columns), places)
        site = fingerprint(urlsplit(task.start.url or "").netloc, task.start.app)
        self._path = state_folder() / "loops" / site / f"{uuid.uuid4().hex}.jsonl"
        self._resumed: list[Path] = []
        self._other_jobs: list[_OtherJob] = []
        self._first_foreign_number = time.time_ns()
        """In another run's file, this one's rounds need numbers of their own."""
        self._has_written: set[int] = set()
        with _explained(self._path):
            private_folder(self._path.parent)
            self._lock = _lock_of(self._path)
            self._lock.acquire()
            private_file(self._path)
        _append(self._path, self._header)

    def past(self) -> Past:
        """Raises UsageError if another run is at the same loop, or a file cannot be understood."""
        past = Past()
        for path, header, marks in sorted(self._earlier_runs(), key=lambda run: run[1].began):
            found = recognise(self._items, header.listed, marks)
            is_same_job = header.job.whole == self._header.job.whole
            if not (is_same_job or found.outcomes):
                continue
            continues = self._continues(header, found)
            shares_items = not found.outcomes.keys().isdisjoint(self._header.wanted)
            if self._task.resume == "redo all" and (continues or shares_items):
                _remove(path)
                continue
            past.began = past.began or header.began
            if not continues:
                past.outcomes |= self._share_items(path, header, marks, found)
                continue
            self._resumed.append(path)
            is_sure = is_same_job and header.job.loops_before == self._header.job.loops_before
            is_sure = is_sure and time.time() - header.began < FRESH_SECONDS
            self._settle(path, [mark for mark in marks if mark.outcome == "held" or not is_sure])
            past.outcomes |= found.outcomes if is_sure else dict.fromkeys(found.outcomes, "held")
            if is_same_job:
                past.cut_off += [mark.label for mark in found.missing if mark.outcome == "held"]
            if is_same_job and not all(mark.is_gone for mark in found.missing):
                # An item that seems new may be one that its round has changed beyond recognition.
                for place in found.strangers:
                    past.outcomes.setdefault(place, "held")
        return self._as_the_user_says(past)

    def _continues(self, earlier: Header, found: Recognised) -> bool:
        """A loop that has been corrected or widened takes the earlier one's place. A narrower one does not."""
        job = self._header.job
        wanted = set(self._header.wanted)
        covers_it = not found.missing and wanted.issuperset(found.outcomes) and len(wanted) >= len(earlier.wanted)
        return job.choice == earlier.job.choice or (covers_it and job.has_same_source(earlier.job))

    def _share_items(self, path: Path, earlier: Header, marks: Sequence[Mark], found: Recognised) -> dict[int, Outcome]:
        """Hold back this run's items for which another job has written. The user's word is for those alone."""
        shared = [place for place in self._header.wanted if place in found.outcomes]
        held = [self._items[place] for place in shared if found.outcomes[place] == "held"]
        others = recognise(held, earlier.listed, marks).missing
        self._settle(path, [mark for mark in marks if mark.outcome == "held" and mark not in others])
        done = [self._items[place] for place in shared if found.outcomes[place] == "done"]
        self._other_jobs.append(_OtherJob(path, earlier, held, done))
        return dict.fromkeys(shared, "held")

    def _settle(self, path: Path, held: Sequence[Mark]) -> None:
        """Store the user's word on the held rounds, since this run may not finish either."""
        if outcome := _SETTLED.get(self._task.resume):
            for mark in held:
                _append(path, evolve(mark, outcome=outcome), sync=True)

    def _as_the_user_says(self, past: Past) -> Past:
        if self._task.resume == "mark done":
            for place in past.outcomes:
                self.note(-1 - place, "done", "", [self._items[place]])  # No round has such a number.
            return Past(dict.fromkeys(past.outcomes, "done"), began=past.began)
        if self._task.resume == "redo held":
            return Past({place: done for place, done in past.outcomes.items() if done == "done"}, began=past.began)
        return past

    def _earlier_runs(self) -> Iterator[tuple[Path, Header, list[Mark]]]:
        job = self._header.job
        for path in self._path.parent.glob("*.jsonl"):
            header, marks = _read(path)
            if header is None or not job.may_be(header.job, self._is_planned):
                continue
            if not _is_in_use(path):
                yield path, header, [mark for mark in marks if mark.by != job.choice]
            elif header.process != os.getpid() and header.job.whole == job.whole:
                raise UsageError("Another run is working through this loop. Wait for it to end.")

    def note(self, number: int, outcome: Outcome, label: str, seen: Sequence[Cells], is_gone: bool = False) -> None:
        """`seen` is the item as it was before its round, and perhaps after it."""
        columns = self._header.listed.columns
        mark = Mark(number, outcome, label, tuple(map(columns.look, seen)), columns.name(seen[0]), is_gone)
        _append(self._path, mark, sync=outcome == "held")
        for other in self._other_jobs if number >= 0 else ():
            other.note(evolve(mark, number=self._first_foreign_number + number, by=self._header.job.choice), seen)
        if outcome == "untouched":
            self._has_written.discard(number)
        else:
            self._has_written.add(number)

    def release(self) -> None:
        """Until then, later loops of this process take the file for that of their own task, and pass it over."""
        self._lock.release()

    def close(self, is_done: bool) -> None:
        self.release()
        if is_done or not self._has_written:
            _remove(self._path)
        for path in self._resumed if is_done else ():
            _remove(path)


def _append(path: Path, line: Header | Mark, sync: bool = False) -> None:
    with _explained(path), path.open("ab") as file:
        file.write(encode(unstructure(line)))
        if sync:
            file.flush()
            os.fsync(file.fileno())


def _lock_of(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # Slow to import, and few runs need it.

    return FileLock(path.with_suffix(".lock"), mode=PRIVATE_FILE, timeout=0)


def _is_in_use(path: Path) -> bool:
    try:
        with _lock_of(path):
            return False
    except TimeoutError:
        return True


def _read(path: Path) -> tuple[Header | None, list[Mark]]:
    try:
        first, *lines = [*read_lines(path)] or [{}]
    except FileNotFoundError:  # Its run has just finished.
        return None, []
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read, so it is not known what an earlier run did: {error}.") from error
    if not first:
        return None, []
    if first.get("version") != VERSION:
        raise UsageError(f"{path} was written by a newer Tandem. Upgrade Tandem to go on with it.")
    marks = {mark.number: mark for mark in (structure(line, Mark, str(path)) for line in lines)}
    return structure(first, Header, str(path)), [mark for mark in marks.values() if mark.outcome != "untouched"]


def _remove(path: Path) -> None:
    with _explained(path):
        path.unlink(missing_ok=True)
        path.with_suffix(".lock").unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Set XDG_STATE_HOME to a folder you can write"
        raise BackendError(f"Cannot keep the loop's progress in {path.parent}: {error.strerror}. {advice}.") from error
