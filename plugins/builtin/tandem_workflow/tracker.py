"""Each row's outcome, kept in step with the ledgers."""

import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_workflow import cut_off, migration
from tandem_workflow.ledger import Entry
from tandem_workflow.ledgers import Ledgers
from tandem_workflow.matching import Match, Matcher
from tandem_workflow.outcomes import Outcome
from tandem_workflow.privacy import Privacy
from tandem_workflow.row_runner import RowResult
from tandem_workflow.rows import Row
from tandem_workflow.status import named_rows, status_from_ledger
from tandem_workflow.work import Work

MARKED = "You marked it as done."
SIGN_IN_ENDED = "The sign-in had ended."


class Tracker:
    """No action of a row may be sent before `claim` has returned True for it. One thread makes all the calls."""

    def __init__(self, work: Work, ledgers: Ledgers, privacy: Privacy) -> None:
        self._work = work
        self._ledgers = ledgers
        self._privacy = privacy
        self._matcher = Matcher(work.table, work.columns, work.key)
        self._claimed: set[int] = set()
        """The rows that the ledgers have as `started` by this run."""
        self.outcomes = {row.number: Outcome(row, "not run") for row in work.table.rows}
        privacy.recall(ledgers.secret_columns())
        self._recall_own()
        self._recall_others()

    def _recall_own(self) -> None:
        work = self._work
        own = self._ledgers.own()
        migrated = self._ledgers.write(*migration.from_records(own, work, self._privacy))
        left_open = [entry for entry in own if entry.state == "started" and entry.record]
        closed = self._ledgers.write(*(cut_off.closed(entry, work.steps) for entry in left_open))
        latest = {entry.id: entry for entry in [*own, *migrated, *closed]}.values()
        # Of equal rows, the one that a user deletes is the one that was held back, so finished entries go first.
        entries = sorted(latest, key=lambda e: (work.job.relation(e.job) != "same", e.state != "done"))
        self._note(self._matcher.add(entries, is_own=True))
        self._ledgers.write(*migration.from_rows(self._matcher.found, work, self._privacy))

    def _recall_others(self) -> None:
        # Where one table has done a row and another may have, the doubt counts: `repeats` must not take it in.
        entries = sorted(self._ledgers.from_other_tables(), key=lambda e: (e.state == "done", -e.time))
        self._note(self._matcher.add(entries, is_own=False))

    def _note(self, numbers: list[int]) -> None:
        for number in numbers:
            outcome = self.outcomes[number]
            if outcome.status == "not run":
                self.outcomes[number] = status_from_ledger(outcome.row, self._matcher.found[number], self._work.job)

    def overrule(self, redo: str | None, mark_done: str | None) -> None:
        redone = named_rows("--redo", redo, self.outcomes)
        marked = named_rows("--mark-done", mark_done, self.outcomes)
        # Of the held rows, a user need only list those that are in the app, or those that are not.
        if redo == "held" and mark_done != "held":
            redone -= marked
        elif mark_done == "held" and redo != "held":
            marked -= redone
        if redone & marked:
            raise UsageError(f"Row {min(redone & marked)} is named by both --redo and --mark-done. Leave it to one.")
        entries = []
        for number in sorted(redone):
            row = self.outcomes[number].row
            self.outcomes[number] = Outcome(row, "not run")
            # If this run ends before the row, the next must not take it for done.
            if earlier := self._own_entry(row):
                entries.append(evolve(earlier, state="failed", time=time.time()))
        for number in sorted(marked):
            outcome = self.outcomes[number]
            if outcome.status != "skipped":
                entry = self._privacy.entry_for(outcome.row, ran=False)
                result: dict[str, Any] = {"message": MARKED, "outputs": outcome.outputs, "record": outcome.record}
                entries.append(evolve(entry, id=self._id_for(outcome.row), state="done", **result))
                self.outcomes[number] = Outcome(outcome.row, "skipped", **result)
        self._ledgers.write(*entries)

    def _own_entry(self, row: Row) -> Entry | None:
        """The entry of this very row. That of a row which only looks like it is another's."""
        match = self._matcher.found.get(row.number)
        if match is None or not match.is_own or self._work.job.relation(match.entry.job) != "same":
            return None
        is_this_row = match.by == "cells" or (match.by == "key" and self._work.key)
        return match.entry if is_this_row else None

    def _id_for(self, row: Row) -> str:
        """A row's new entry replaces its old one."""
        earlier = self._own_entry(row)
        return earlier.id if earlier else uuid.uuid4().hex

    def waiting(self) -> list[Row]:
        return [outcome.row for outcome in self.outcomes.values() if outcome.status == "not run"]

    def is_waiting(self, row: Row) -> bool:
        """Another run may have begun the same row from another table since this one began."""
        self._recall_others()
        return self.outcomes[row.number].status == "not run"

    def claim(self, row: Row, sent: Mapping[str, bool], record: Path) -> bool:
        """Put the row on the disk as started, with the columns that it is about to send. False if it is taken."""
        learned = self._privacy.learn(sent)
        if row.number not in self._claimed:
            with self._ledgers.turn():
                if not self.is_waiting(row):
                    return False
                self._write_started(row, record)
        elif learned:
            self._write_started(row, record)
        return True

    def _write_started(self, row: Row, record: Path) -> None:
        entry = evolve(self._privacy.entry_for(row), id=self._id_for(row), record=str(record.absolute()))
        self._ledgers.write(entry)
        self._claimed.add(row.number)
        # Whatever ends the run now, this is what it says.
        self.outcomes[row.number] = Outcome(row, "held", cut_off.CUT_OFF, record=entry.record)
        # Of an entry of this run only the id and the job are needed again, and the rest is large.
        self._matcher.found[row.number] = Match(Entry(entry.job, {}, id=entry.id), "cells")

    def end(self, row: Row, result: RowResult) -> None:
        episode = result.episode
        self._privacy.learn(result.columns)
        if episode.done:
            self._privacy.finished()
        message = _sentences(episode.message, result.writes)
        if result.signed_out:
            message = _sentences(SIGN_IN_ENDED, message)
        if result.state == "held" and result.was_cut_off:
            message = _sentences(message, cut_off.last_action(episode.directory, self._work.steps))
        outcome = Outcome(row, result.state, message, episode.outputs, episode.directory, episode.seconds)
        self.outcomes[row.number] = outcome
        was_claimed = row.number in self._claimed
        if was_claimed or episode.done:
            entry = evolve(self._privacy.ended(outcome), id=self._id_for(row), state=result.state, wrote=result.wrote)
            # If a power cut loses this line, the row is held, which is safe.
            self._ledgers.write(entry, sync=False)
        self._claimed.discard(row.number)

    def run_again(self, row: Row) -> None:
        assert self.outcomes[row.number].status == "failed"
        self.outcomes[row.number] = Outcome(row, "not run")

    def masked(self, row: Row) -> Outcome:
        return self._privacy.masked(self.outcomes[row.number])


def _sentences(first: str, second: str) -> str:
    return f"{first.rstrip('.')}. {second}" if first and second else first or second
