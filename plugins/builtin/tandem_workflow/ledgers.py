"""Where the rows that have run are remembered: beside their table, and for all of a user's tables together."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from attrs import evolve
from filelock import BaseFileLock, FileLock, Timeout

from tandem_core.errors import BackendError, UsageError
from tandem_core.files import PRIVATE_FILE, private_folder, state_folder
from tandem_workflow.job import Job, Site
from tandem_workflow.ledger import LEDGER_SUFFIX, LEDGER_VERSION, Entry, Ledger, open_ledger, peek


class Ledgers:
    """The table's own ledger, which one run holds throughout, and the site's, which runs take turns at.

    The table's ledger says which rows are done. The site's can only say that a row may have been done from another
    table, since the same row may well be due again.
    """

    def __init__(self, table: Path, job: Job, site: Site, own: Ledger, shared: Ledger, lock: BaseFileLock) -> None:
        self._table = table
        self._job = job
        self._site = site
        self._own = own
        self._shared = shared
        self._lock = lock
        self._news: list[Entry] = []
        self._reported: set[str] = set()
        self._at_start = own.read()
        self._own_times = {entry.id: entry.time for entry in self._at_start}
        with self.turn():
            known = {entry.id for entry in self._news}
            # Of two copies of an entry, the later one counts.
            self._news = sorted([*self._neighbours(), *self._news], key=lambda entry: entry.time)
            # A ledger may have come from another machine, or from before there was one for the site.
            unshared = [e for e in self._at_start if e.job.setting == job.setting and e.id not in known]
            shared.write(self._for_the_site(entry) for entry in unshared)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Keep other runs from the site's ledger, so that a row can be looked up and claimed in one go."""
        with self._lock:
            self._news += self._shared.read()
            yield

    def own(self) -> list[Entry]:
        """The entries of this table that may be this job's, as they were when the run began."""
        relation = cache(self._job.relation)
        return [entry for entry in self._at_start if relation(entry.job) != "other"]

    def secret_columns(self) -> set[str]:
        return {name for entry in [*self._at_start, *self._news] for name in entry.secret}

    def from_other_tables(self) -> list[Entry]:
        """The rows that this job may have written from other tables. Each call gives only what is new."""
        with self.turn():
            entries = {entry.id: entry for entry in self._news}
            self._news = []
        resembles = cache(self._job.resembles)
        was_a_trial = cache(self._was_a_trial)
        others = [entry for entry in entries.values() if not self._is_own(entry) and resembles(entry.job)]
        written = [entry for entry in others if entry.wrote and entry.state != "failed"]
        new = [entry for entry in written if entry.id not in self._reported and not was_a_trial(entry.table)]
        self._reported.update(entry.id for entry in new)
        return new

    def write(self, *entries: Entry, sync: bool = True) -> list[Entry]:
        """Add the entries to both ledgers, and return them as they were written."""
        current = [evolve(entry, table=str(self._table), version=LEDGER_VERSION) for entry in entries]
        with self.turn():
            self._own.write(current, sync)
            self._shared.write(map(self._for_the_site, current), sync)
        self._own_times |= {entry.id: entry.time for entry in current}
        return current

    def _for_the_site(self, entry: Entry) -> Entry:
        """The site's ledger outlives the table, so it keeps nothing that was on the screen."""
        return evolve(entry, table=entry.table or str(self._table), message="", outputs={})

    def _is_own(self, entry: Entry) -> bool:
        """A copy of a table with its ledger shares the entries, until either table runs a row again."""
        return entry.id in self._own_times and self._own_times[entry.id] >= entry.time

    def _neighbours(self) -> Iterable[Entry]:
        """The entries of the other tables in the folder, which the site's ledger may not have seen."""
        for path in self._table.parent.glob(f"*{LEDGER_SUFFIX}"):
            table = path.with_suffix("")
            if table != self._table and path.is_file():
                yield from (evolve(entry, table=str(table)) for entry in peek(path, self._job.setting))

    def _was_a_trial(self, table: str) -> bool:
        """A test suite starts a fresh app on the same local port, from a temporary folder that it then removes."""
        folder = Path(table).parent
        is_temporary = folder.is_relative_to(Path(tempfile.gettempdir()).resolve())
        return self._site.is_local and is_temporary and not os.path.lexists(folder)


@contextmanager
def open_ledgers(table: Path, job: Job, site: Site) -> Iterator[Ledgers]:
    """One run has a table at a time. The locks end with the process."""
    table = table.resolve()
    own_path = table.with_name(table.name + LEDGER_SUFFIX)
    shared_path = state_folder() / "ledgers" / (site.id + LEDGER_SUFFIX)
    with ExitStack() as stack:
        with _explained(own_path, "Put the rows in a folder you can write."):
            try:
                stack.enter_context(_lock(own_path).acquire(timeout=0))
            except Timeout:
                raise UsageError(f"Another run is working through {table}. Wait for it to end.") from None
            own = stack.enter_context(open_ledger(own_path))
        with _explained(shared_path, "Set XDG_STATE_HOME to a folder you can write."):
            private_folder(shared_path.parent)
            shared = stack.enter_context(open_ledger(shared_path))
            ledgers = Ledgers(table, job, site, own, shared, _lock(shared_path))
        yield ledgers


def _lock(ledger: Path) -> BaseFileLock:
    return FileLock(ledger.with_name(f".{ledger.name}.lock"), mode=PRIVATE_FILE)


@contextmanager
def _explained(ledger: Path, advice: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise BackendError(f"Cannot write {ledger}: {error.strerror}.") from error
        raise UsageError(f"Cannot keep {ledger}: {error.strerror}. {advice}") from error
