"""The episode loop: observe, let the session decide, execute, record."""

import traceback
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any, Self

from attrs import evolve

from tandem_core.config import Settings
from tandem_core.context import Context
from tandem_core.convert import unstructure
from tandem_core.errors import BackendError, TandemError, UsageError
from tandem_core.passwords import Passwords, learn_addresses
from tandem_core.pipeline import Pipeline
from tandem_core.protocol import Bounds, Budget, FailAction, FinishAction, Observation, Receipt, View, WaitAction
from tandem_core.recorder import Recorder
from tandem_core.results import Episode, RunFolder
from tandem_core.screen import Screen
from tandem_core.session import TandemSession
from tandem_core.stages import Executor, GuardsScreens, GuardsStart
from tandem_core.task import Requirement, Start, Task
from tandem_core.values import fill_start

__all__ = ["Runner"]


class RecordError(BackendError):
    """The record cannot be written, as on a full disk. `episode` is what it would have said."""

    def __init__(self, message: str, episode: Episode) -> None:
        super().__init__(message)
        self.episode = evolve(episode, status="error", stop_reason="exception", message=message, exit_code=3)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.episode)


class Runner:
    """Runs tasks one after another in one environment, which stays open until `close`.

    `approver` answers the policy's questions; without one they are refusals.
    `given` supplies ready components by table name, such as `{"observer.mine": observer}`.
    `eager` lets the executor prepare while the other components load.
    """

    def __init__(
        self,
        settings: Settings,
        out: Path | str = "runs",
        approver: Callable[[str], bool] | None = None,
        given: dict[str, Any] | None = None,
        eager: bool = False,
    ) -> None:
        self.context = Context(approver=approver, eager=eager)
        self.pipeline = Pipeline(settings, self.context, given)
        self.executor: Executor = self.pipeline.parts["executor"]
        self.session = TandemSession(self.pipeline)
        self._passwords = Passwords(self.session, self.context)
        self.pipeline.attach("wrapper.passwords", self._passwords)
        self._led_by_model = False
        """Whether a model, and not the user, has brought about what is on the screen."""
        self.folder: RunFolder | None = None
        self._out = Path(out)
        self.screen: Screen | None = None
        self.hidden: list[Bounds] = []
        """The last observation, and where it showed a secret."""

    def start(self, start: Start) -> None:
        learn_addresses(start.url or start.app or "", self.context.secrets)
        try:
            self._start(start)
        except TandemError as error:
            error.args = (self.context.secrets.mask(str(error)),)  # It may quote the address.
            raise

    def _start(self, start: Start) -> None:
        for table, guard in self._guards(GuardsStart):
            with self.pipeline.blaming(table):
                guard.starting(start)
        for table in ("executor", "cli"):
            if table == "executor" or self.pipeline.parts[table] is not self.executor:
                with self.pipeline.timed("start"), self.pipeline.blaming(table):
                    self.pipeline.parts[table].start(start)

    def reset(self) -> None:
        """Leave nothing of the last episode. It needs an executor that has declared `can_reset`."""
        if not self.context.capabilities.can_reset:
            raise UsageError(f"The {self.pipeline.name_of('executor')} cannot be reset.")
        with self.pipeline.blaming("executor"):
            self.pipeline.parts["executor"].reset()

    def _guards(self, kind: type) -> list[tuple[str, Any]]:
        """The guards that follow this Protocol too, each with its table's name."""
        guards = [
            (table, part) for table, part in self.pipeline.parts.items() if table.startswith(("policy", "guard."))
        ]
        return [(table, guard) for table, guard in guards if isinstance(guard, kind)]

    def observe(self) -> Screen:
        """The screen now, with secrets masked and without what a model may not see."""
        with self.pipeline.timed("observe"), self.pipeline.blaming("executor"):
            view: View
            view, self.hidden = self.context.secrets.mask_view(self.pipeline.observe())
        for table, guard in self._guards(GuardsScreens) if self._led_by_model else ():
            with self.pipeline.timed("guards"), self.pipeline.blaming(table):
                view, withheld = guard.withhold(view, self.session.task)
            self.hidden = [*self.hidden, *withheld]
        screen: Screen = self.pipeline.call("targets", view)
        self.screen = screen
        return screen

    def begin(self, task: Task, requirements: tuple[Requirement, ...] | None = None) -> None:
        """Parse the task and find its passwords, before anything of it is shown or recorded."""
        self.session.begin(fill_start(task, self.context.secrets), requirements)
        self._passwords.foresee(self.session.task, self.session.agenda.given)
        self._led_by_model = task.author == "model" or not self.session.agenda.given

    def run(
        self,
        task: Task,
        requirements: tuple[Requirement, ...] | None = None,
        directory: Path | None = None,
        dry_run: bool = False,
    ) -> Episode:
        """Carry out a task. Bad steps raise UsageError before anything starts; a later error is the episode's status.

        The record goes to a new folder of this runner's run, or to `directory`.
        `dry_run` stops before the first action.
        """
        self.begin(task, requirements)
        if directory is None:
            try:
                directory = self.open_folder().episode_path(task.id)
            except BackendError as error:
                raise RecordError(str(error), Episode(task.id)) from error
        recorder = None
        try:
            recorder = Recorder(directory.absolute(), self.session, self.pipeline)
            return self._record_episode(recorder, dry_run)
        except OSError as error:
            episode = recorder.episode if recorder else Episode(directory.name, directory=str(directory))
            raise RecordError(_unwritten(directory, error), episode) from error

    def open_folder(self) -> RunFolder:
        """This runner's run, which is made when it is first needed."""
        self.folder = self.folder or RunFolder(self._out, **self.describe())
        return self.folder

    def describe(self) -> dict[str, Any]:
        """The selected plugins and all options, for `code_version.json`."""
        options = {"session": unstructure(self.context.session), "record": unstructure(self.context.record)}
        return dict(self.context.secrets.mask_data({"plugins": self.pipeline.selection, **options}))

    def _record_episode(self, recorder: Recorder, dry_run: bool) -> Episode:
        self.context.journal = recorder
        outcome: dict[str, Any] = {"status": "interrupted", "stop_reason": "interrupted", "exit_code": 130}
        try:
            outcome = self._loop(recorder, dry_run)
        except Exception as error:
            code = error.exit_code if isinstance(error, TandemError) else BackendError.exit_code
            message = str(error) if isinstance(error, TandemError) else f"{type(error).__name__}: {error}"
            if isinstance(error, OSError):  # A component's own would have come as a BackendError.
                message = _unwritten(recorder.path, error)
            outcome = {"status": "error", "stop_reason": "exception", "message": message, "exit_code": code}
            if self.folder:
                self.folder.log(self.context.secrets.mask(traceback.format_exc()))
        finally:
            self.session.release()
            self.context.journal = None
            episode = recorder.finish(**outcome)
            if self.folder:
                self.folder.add(episode)
        return episode

    def _loop(self, recorder: Recorder, dry_run: bool) -> dict[str, Any]:
        session = self.session
        deadline = monotonic() + self.context.session.max_seconds
        self.start(session.task.start)
        receipt: Receipt | None = None
        while True:
            screen = self.observe()
            recorder.saw(screen, self.hidden)
            budget = Budget(max(session.max_steps - len(session.history), 0), max(deadline - monotonic(), 0.0))
            observation = Observation(session.task.id, session.step_number, budget, screen.view, None, receipt)
            action = session.act(observation, screen)
            if isinstance(action, FinishAction):
                return {"status": "done", "stop_reason": "done", "exit_code": 0}
            if isinstance(action, FailAction):
                return {"status": "failed", "stop_reason": action.reason, "message": action.message, "exit_code": 1}
            if isinstance(action, WaitAction):
                receipt = self.pipeline.call("executor", action, "wait") if action.seconds > 0 else None
            elif dry_run:
                return {"status": "interrupted", "stop_reason": "dry_run", "exit_code": 0}
            else:
                if action.kind == "cli":
                    action = evolve(action, timeout_s=min(action.timeout_s, max(deadline - monotonic(), 1.0)))
                elif session.attempt:
                    self._led_by_model = "model" in (session.task.author, session.attempt.step.author)
                receipt = self.pipeline.call("executor", action)
                assert receipt
                recorder.executed(observation, action, receipt)

    def close(self, interrupted: bool = False) -> None:
        try:
            self.pipeline.close()
        finally:
            if self.folder:
                self.folder.close("interrupted" if interrupted else "finished")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(interrupted=kind is not None)


def _unwritten(directory: Path, error: OSError) -> str:
    return f"Cannot write the record in {directory}: {error.strerror}."
