"""`--each`: one run of the workflow for each row, and never a second submission unasked."""

import re
from collections.abc import Generator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.hookspecs import hookimpl
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import CliAction, GuiAction, Receipt, WaitAction
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_workflow.ledger import Entry, Job, Ledger, fingerprint, open_ledger
from tandem_workflow.outcomes import RESULTS_SUFFIX, Outcome, as_json, progress, show, write_results
from tandem_workflow.plugin import FileOption
from tandem_workflow.rows import Row, Table, read_table

REPEATABLE = frozenset({"type", "select", "hover", "scroll", "open", "back", "forward", "switch_tab", "close_tab"})
"""Actions that do no harm when a failed row is tried again. Any other may have submitted something."""
MAX_HELD_IN_A_ROW = 5


@frozen
class Work:
    """A task and the rows to run it for."""

    task: Task
    table: Table
    columns: Mapping[str, int]
    job: Job

    def values(self, row: Row) -> dict[str, str]:
        return {name: row.cells[place] for name, place in self.columns.items()}

    def task_for(self, row: Row) -> Task:
        variables = {**self.task.variables, **self.values(row)}
        return evolve(self.task, id=f"{self.task.id}-row-{row.number}", variables=variables)


class Batch:
    def __init__(self, options: FileOption, context: Context) -> None:
        self._path, self._context = Path(options.path), context

    def preview(self, runner: Runner, task: Task) -> Task:
        """The task of the first row, once all of them have been checked."""
        work = self._prepare(runner, task)
        return work.task_for(work.table.rows[0])

    def run(self, runner: Runner, task: Task, redo: str | None = None) -> tuple[int, dict[str, Any]]:
        work = self._prepare(runner, task)
        with open_ledger(self._path) as ledger:
            earlier = ledger.match(work.job, work.table, work.columns)
            outcomes = {row.number: _standing(row, earlier.get(row.number), work.job) for row in work.table.rows}
            for number in _redone(redo, outcomes):
                outcomes[number] = Outcome(outcomes[number].row, "not run")
            try:
                code = self._run_rows(runner, work, _Watch(ledger), earlier, outcomes)
            finally:
                listed = [outcome.masked(self._context.secrets) for outcome in outcomes.values()]
                results = write_results(self._path, work.table.header, listed)
                show(listed, work.columns, results)
        return code, as_json(listed, work.columns, results)

    def _prepare(self, runner: Runner, task: Task) -> Work:
        for name in task.secrets:
            self._context.secrets.add(name)
        names = PLACEHOLDER.findall(task.instruction)
        # Parsed as if every name had a value: which of them the table must supply is found from the steps.
        steps = runner.pipeline.given_steps(evolve(task, variables=dict.fromkeys(names, "")))
        texts = [task.start.url or task.start.app or "", *([] if steps else [task.instruction])]
        used, known = [name for text in texts for name in PLACEHOLDER.findall(text)], {*task.secrets}
        for step in steps:
            used += [name for name in step.placeholders if name not in known]
            known |= {step.name or ""}
        used += [name for check in task.checks for name in PLACEHOLDER.findall(check.command) if name not in known]
        needed = [name for name in dict.fromkeys(used) if name not in task.variables and name not in task.secrets]
        if not needed:
            raise UsageError("The steps use no column, so every row would do the same. Write {{column}} in a step.")
        if self._path.name.endswith(RESULTS_SUFFIX):
            raise UsageError(f"{self._path} holds results, and its rows would all run again. Give the original file.")
        table = read_table(self._path, needed)
        if both := next((name for name in used if name not in needed and table.column(name) is not None), None):
            raise UsageError(f"{both} is a column of {self._path} and is also given by a flag. Remove one of the two.")
        columns = {name: table.column(name) or 0 for name in needed}
        self._refuse_blank_targets(steps, table, columns)
        actions = [_gist(step) for step in steps if not step.observes] if steps else [fingerprint(task.instruction)]
        setting = fingerprint(task.start.url, task.start.app, sorted(task.variables.items()))
        return Work(task, table, columns, Job(task.id if task.form == "steps" else None, tuple(actions), setting))

    def _refuse_blank_targets(self, steps: tuple[Step, ...], table: Table, columns: Mapping[str, int]) -> None:
        """Without its value, `Delete in the row of {{name}}` would mean some other element."""
        named = {name: s for s in steps for p in s.phrases for name in PLACEHOLDER.findall(p.words) if name in columns}
        for name, step in named.items():
            if row := next((row for row in table.rows if not row.cells[columns[name]]), None):
                raise UsageError(
                    f"{self._path}: line {row.line} has no {name}, which names the target of `{step.source}`. "
                    "Fill it in or remove the row."
                )

    def _run_rows(
        self, runner: Runner, work: Work, watch: "_Watch", earlier: dict[int, Entry], outcomes: dict[int, Outcome]
    ) -> int:
        runner.pipeline.attach("wrapper.each", watch)
        waiting, held = [outcome.row for outcome in outcomes.values() if outcome.status == "not run"], 0
        with progress(len(waiting), self._context) as advance:
            for row in waiting:
                if row is not waiting[0]:
                    _start_afresh(runner, work.task.start)
                entry = Entry.for_row(work.job, work.values(row))
                last = earlier.get(row.number)
                watch.begin(evolve(entry, id=last.id) if last and work.job.relation(last.job) == "same" else entry)
                try:
                    episode = runner.run(work.task_for(row))
                except BaseException:
                    outcomes[row.number] = _standing(row, watch.written, work.job)
                    raise
                outcomes[row.number] = outcome = watch.end(row, episode)
                advance(outcome)
                held = held + 1 if outcome.status == "held" else 0
                if episode.status == "error":
                    return episode.exit_code or 1
                if held == MAX_HELD_IN_A_ROW:  # Something is wrong with the workflow or the site, not with a row.
                    break
        return 0 if all(outcome.status in ("done", "skipped") for outcome in outcomes.values()) else 1


class _Watch:
    """Wraps the executor, so that no action of a row is sent before the ledger knows of it."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def begin(self, entry: Entry) -> None:
        self._entry, self._submissions = entry, 0
        self.written: Entry | None = None

    @hookimpl(wrapper=True)
    def tandem_execute(self, request: GuiAction | CliAction | WaitAction) -> Generator[None, Receipt, Receipt]:
        if isinstance(request, WaitAction) or (isinstance(request, CliAction) and request.probe):
            return (yield)
        if not self.written:
            self._ledger.write(self._entry)
            self.written = self._entry
        submits = isinstance(request, CliAction) or request.action_type not in REPEATABLE
        submits = submits or (isinstance(request, GuiAction) and "\n" in (request.text or ""))
        self._submissions += submits
        receipt = yield
        self._submissions -= submits and receipt.status == "rejected"
        return receipt

    def end(self, row: Row, episode: Episode) -> Outcome:
        state: Any = "done" if episode.done else "held" if self._submissions else "failed"
        result: dict[str, Any] = {"message": episode.message, "outputs": episode.outputs, "record": episode.directory}
        self._ledger.write(evolve(self._entry, state=state, **result))
        return Outcome(row, state, seconds=episode.seconds, **result)


def _gist(step: Step) -> str:
    return fingerprint(step.verb, step.template, step.arguments, [phrase.words.casefold() for phrase in step.phrases])


def _standing(row: Row, entry: Entry | None, job: Job) -> Outcome:
    """What earlier runs leave of a row."""
    if entry is None or entry.state == "failed":
        return Outcome(row, "not run")
    if job.relation(entry.job) != "same":
        return Outcome(row, "held", "It was run before with other steps, another address or another --var.")
    if entry.state == "started":
        return Outcome(row, "held", "It was cut off after its first action.")
    return Outcome(row, "skipped" if entry.state == "done" else "held", entry.message, entry.outputs, entry.record)


def _redone(redo: str | None, outcomes: Mapping[int, Outcome]) -> list[int]:
    numbers = []
    for word in re.findall(r"[^\s,，]+", redo or ""):
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if word in ("all", "held"):
            numbers += [number for number, outcome in outcomes.items() if word in ("all", outcome.status)]
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(outcomes):
            numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
        else:
            raise UsageError(f"--redo takes row numbers from 1 to {len(outcomes)}, `held` or `all`, not {word!r}.")
    return numbers


def _start_afresh(runner: Runner, start: Start) -> None:
    """Leave nothing of the last row: no tab, cookie or storage or, in the user's own profile, at least no page."""
    if reset := getattr(runner.executor, "reset", None):
        with suppress(UsageError):
            return reset()  # type: ignore[no-any-return]
        if start.url:
            runner.executor.start(Start("about:blank"))
    return None
