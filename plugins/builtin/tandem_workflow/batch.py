"""`--each`: one run of the workflow for each row, and never a second submission unasked."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, frozen

from tandem_core import registry
from tandem_core.component import close_component
from tandem_core.config import Settings
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.options import RecordOptions
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_workflow.ledgers import open_ledgers
from tandem_workflow.outcomes import Outcome, as_json, show, write_results
from tandem_workflow.privacy import Privacy
from tandem_workflow.progress import Progress
from tandem_workflow.schedule import Schedule
from tandem_workflow.tracker import Tracker
from tandem_workflow.work import Work, prepare
from tandem_workflow.workers import ThisProcess, Workers

if TYPE_CHECKING:
    from tandem_eval.contracts import Engine


@frozen
class Parallel:
    """`--engine` and `--workers`."""

    engine: str
    workers: int | None
    """None leaves it to the engine."""
    approve: bool = False
    """A worker has no terminal, so it can only approve everything or nothing."""


class Batch:
    def __init__(
        self, path: Path, context: Context, encoding: str | None = None, parallel: Parallel | None = None
    ) -> None:
        self._path = path
        self._context = context
        self._encoding = encoding
        self._parallel = parallel
        self.report: dict[str, Any] | None = None
        """What `--json` prints. It is there even if `run` ends in an error."""

    def preview(self, runner: Runner, task: Task, key: Sequence[str] = ()) -> Task:
        """The task of the first row, with the `once` block, once all of the rows have been checked."""
        work = self._prepare(runner, task, key)
        return evolve(work.task_for(work.table.rows[0]), part="all")

    def _prepare(self, runner: Runner, task: Task, key: Sequence[str]) -> Work:
        work = prepare(runner, task, self._path, key, self._encoding)
        if self._parallel:
            registry.find("engine", self._parallel.engine)
            capabilities = self._context.capabilities
            if capabilities.surface in ("browser", "desktop") and not capabilities.can_reset:
                raise UsageError(
                    "Workers cannot share a profile or a running browser. "
                    "Sign in with `once` or executor.storage_state, or leave out --workers and --engine."
                )
        return work

    def run(
        self, runner: Runner, task: Task, redo: str | None = None, key: Sequence[str] = (), mark_done: str | None = None
    ) -> tuple[int, dict[str, Any]]:
        work = self._prepare(runner, task, key)
        privacy = Privacy(work, self._context.secrets)
        _record_less(self._context)
        try:
            with open_ledgers(self._path, work.job, work.site) as ledgers:
                tracker = Tracker(work, ledgers, privacy)
                tracker.overrule(redo, mark_done)
                try:
                    code = self._run_waiting(runner, work, tracker)
                finally:
                    listed = [privacy.masked(outcome) for outcome in tracker.outcomes.values()]
                    results = write_results(self._path, work.table.header, listed)
                    self.report = as_json(listed, work.columns, results)
                    show(listed, work.columns, results, redone=bool(redo) and redo != "repeats")
        except BackendError as error:
            if self.report is None:  # The ledgers could not be opened, as on a full disk.
                listed = [privacy.masked(Outcome(row, "not run", str(error))) for row in work.table.rows]
                self.report = as_json(listed, work.columns, None)
            raise
        all_done = all(outcome.status in ("done", "skipped") for outcome in listed)
        return code or (0 if all_done else 1), self.report

    def _run_waiting(self, runner: Runner, work: Work, tracker: Tracker) -> int | None:
        count = len(tracker.waiting())
        if not count:
            return None
        with ExitStack() as stack:
            progress = stack.enter_context(Progress(count, self._context))
            workers: Workers
            if self._parallel:
                from tandem_workflow.pool import Pool  # Rows that run in this process need none of its imports.

                engine = _build_engine(self._parallel.engine, self._context.settings, stack)
                size = min(self._parallel.workers or engine.capacity(), count)
                workers = Pool(engine, size, runner, tracker, self._parallel.approve, progress.say)
            else:
                workers = ThisProcess(runner, tracker)
            stack.callback(workers.close)
            return Schedule(runner, work, tracker, workers, progress).run()


def _record_less(context: Context) -> None:
    """Pictures of steps that went well would take most of a row's time, and most of its record's room."""
    tables = context.settings.tables
    context.settings = Settings(tables | {"record": {"screenshots": "minimal"} | tables.get("record", {})})
    context.record = context.settings.options("record", RecordOptions)


def _build_engine(name: str, settings: Settings, stack: ExitStack) -> "Engine":
    component = registry.find("engine", name)
    engine: Engine = component.build(settings.options(f"engine.{name}", component.options), Context())
    stack.callback(close_component, engine)
    if not getattr(engine, "heeds_may_repeat", False):
        raise UsageError(f"The engine {name!r} may start a lost row again, so it cannot serve --each.")
    return engine
