"""`--each`: one run of the workflow for each row, and never a second submission unasked."""

import time
import uuid
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any, Literal

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import BackendError, TandemError, UsageError
from tandem_core.hookspecs import hookimpl
from tandem_core.protocol import CliAction, GuiAction, Receipt, WaitAction
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_workflow import migration, writes
from tandem_workflow.ledger import Entry
from tandem_workflow.ledgers import Ledgers, open_ledgers
from tandem_workflow.matching import Match, Matcher
from tandem_workflow.outcomes import Outcome, as_json, progress, show, write_results
from tandem_workflow.privacy import Privacy
from tandem_workflow.rows import Row
from tandem_workflow.status import CUT_OFF, named_rows, status_from_ledger
from tandem_workflow.work import Work, prepare

MAX_STUCK_IN_A_ROW = 5
MARKED = "You marked it as done."


class Batch:
    def __init__(self, path: Path, context: Context) -> None:
        self._path = path
        self._context = context
        self.report: dict[str, Any] | None = None
        """What `--json` prints. It is there even if `run` ends in an error."""

    def preview(self, runner: Runner, task: Task, key: Sequence[str] = ()) -> Task:
        """The task of the first row, once all of them have been checked."""
        work = prepare(runner, task, self._path, key)
        return work.task_for(work.table.rows[0])

    def run(
        self, runner: Runner, task: Task, redo: str | None = None, key: Sequence[str] = (), mark_done: str | None = None
    ) -> tuple[int, dict[str, Any]]:
        work = prepare(runner, task, self._path, key)
        privacy = Privacy(work, self._context.secrets)
        try:
            with open_ledgers(self._path, work.job, work.site) as ledgers:
                rows = _Rows(runner, work, ledgers, privacy)
                rows.overrule(redo, mark_done)
                try:
                    code = rows.run()
                finally:
                    listed = [privacy.masked(outcome) for outcome in rows.outcomes.values()]
                    results = write_results(self._path, work.table.header, listed)
                    self.report = as_json(listed, work.columns, results)
                    show(listed, work.columns, results, redone=bool(redo) and redo != "repeats")
        except BackendError as error:
            if self.report is None:  # The ledgers could not be opened, as on a full disk.
                listed = [privacy.masked(Outcome(row, "not run", str(error))) for row in work.table.rows]
                self.report = as_json(listed, work.columns, None)
            raise
        return code, self.report


class _Taken(TandemError):
    """Another run has begun the same row from another table."""


class _Rows:
    """One pass over the table. It wraps the executor, so that no action is sent before the ledgers know of its row."""

    def __init__(self, runner: Runner, work: Work, ledgers: Ledgers, privacy: Privacy) -> None:
        self._runner = runner
        self._work = work
        self._ledgers = ledgers
        self._privacy = privacy
        self._matcher = Matcher(work.table, work.columns, work.key)
        self._row = work.table.rows[0]
        self._started = False
        """Whether the ledgers know of the running row."""
        self.outcomes = {row.number: Outcome(row, "not run") for row in work.table.rows}
        privacy.recall(ledgers.secret_columns())
        self._recall_own()
        self._recall_others()

    def _recall_own(self) -> None:
        work = self._work
        self._ledgers.write(*migration.from_records(self._ledgers.own(), work, self._privacy))
        # Of equal rows, the one that a user deletes is the one that was held back, so finished entries go first.
        entries = sorted(self._ledgers.own(), key=lambda e: (work.job.relation(e.job) != "same", e.state != "done"))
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

    def run(self) -> int:
        """Run the rows that are waiting, and return the exit code."""
        self._runner.pipeline.attach("wrapper.each", self)
        waiting = [outcome.row for outcome in self.outcomes.values() if outcome.status == "not run"]
        stuck = 0
        is_first = True
        with progress(len(waiting), self._runner.context) as advance:
            for row in waiting:
                self._recall_others()
                if self.outcomes[row.number].status != "not run":
                    advance(self._privacy.masked(self.outcomes[row.number]))
                    continue
                if not is_first:
                    _start_afresh(self._runner, self._work.task.start)
                is_first = False
                episode = self._run_row(row)
                outcome = self.outcomes[row.number]
                advance(self._privacy.masked(outcome))
                if episode is None:
                    continue
                if episode.status == "error":
                    return episode.exit_code or 1
                locked_out = outcome.status == "failed" and writes.sign_in_was_refused(self._runner.session)
                stuck = stuck + 1 if outcome.status == "held" or locked_out else 0
                if stuck == MAX_STUCK_IN_A_ROW:  # Something is wrong with the workflow or the site, not with a row.
                    break
        return 0 if all(outcome.status in ("done", "skipped") for outcome in self.outcomes.values()) else 1

    def _run_row(self, row: Row) -> Episode | None:
        """None if another run took the row first."""
        self._row = row
        self._started = False
        try:
            episode = self._runner.run(self._work.task_for(row))
        except BaseException:
            if self._started:
                self.outcomes[row.number] = Outcome(row, "held", CUT_OFF)
            raise
        if self.outcomes[row.number].status != "not run":
            return None
        self._end_row(row, episode)
        return episode

    def _end_row(self, row: Row, episode: Episode) -> None:
        session = self._runner.session
        # After an error, what the last actions set off may never have been reported.
        was_cut_off = episode.status == "error" and self._started
        wrote = was_cut_off or writes.may_have_written(session)
        state: Literal["done", "held", "failed"] = "held" if wrote else "failed"
        if episode.done:
            state = "done"
            wrote = not writes.only_looked(session)
            self._privacy.finished()
        message = _sentences(episode.message, writes.describe(session))
        outcome = Outcome(row, state, message, episode.outputs, episode.directory, episode.seconds)
        self.outcomes[row.number] = outcome
        if self._started or episode.done:
            self._ledgers.write(evolve(self._privacy.ended(outcome), id=self._id_for(row), state=state, wrote=wrote))

    @hookimpl(wrapper=True)
    def tandem_execute(self, request: GuiAction | CliAction | WaitAction) -> Generator[None, Receipt, Receipt]:
        only_looks = isinstance(request, WaitAction) or (isinstance(request, CliAction) and request.probe)
        if not only_looks:
            self._write_ahead()
        return (yield)

    def _write_ahead(self) -> None:
        attempt = self._runner.session.attempt
        learned = attempt is not None and self._privacy.sending(attempt, self._row)
        if not self._started:
            with self._ledgers.turn():
                self._recall_others()
                if self.outcomes[self._row.number].status != "not run":
                    raise _Taken("Another run has begun this row.")
                self._write_started()
        elif learned:
            self._write_started()

    def _write_started(self) -> None:
        entry = evolve(self._privacy.entry_for(self._row), id=self._id_for(self._row))
        self._ledgers.write(entry)
        self._started = True
        self._matcher.found[self._row.number] = Match(entry, "cells")


def _sentences(first: str, second: str) -> str:
    return f"{first.rstrip('.')}. {second}" if first and second else first or second


def _start_afresh(runner: Runner, start: Start) -> None:
    """Leave nothing of the last row: no tab, cookie or storage or, in the user's own profile, at least no page."""
    capabilities = runner.context.capabilities
    if capabilities.can_reset:
        runner.reset()
    elif start.url and capabilities.surface == "browser":
        runner.executor.start(Start("about:blank"))
