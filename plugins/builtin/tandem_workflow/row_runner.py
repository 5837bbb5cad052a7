"""One row on one runner, in this process or in a worker's."""

import gc
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, Literal

from attrs import field, frozen

from tandem_core.decision import Attempt, Verdict
from tandem_core.hookspecs import hookimpl
from tandem_core.protocol import CliAction, GuiAction, Receipt, WaitAction
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.stages import ActionRequest, Compiled, KeepsLogin, VerifyRequest
from tandem_core.task import Start, Task
from tandem_workflow import writes
from tandem_workflow.privacy import columns_sent
from tandem_workflow.sign_in import SignIn

SIGNED_OUT = "the app asks to sign in again"
ROWS_BETWEEN_COLLECTIONS = 100

BeforeAction = Callable[[Mapping[str, bool]], None]
"""It is given the columns that the action sends, as `columns_sent` has them. It may raise to stop the action."""


@frozen
class RowTask:
    task: Task
    values: Mapping[str, str]
    """Those of the task's variables that are the row's cells."""
    sign_in: SignIn | None = None
    has_own_address: bool = False


@frozen
class RowResult:
    episode: Episode
    acted: bool = False
    wrote: bool = False
    """Whether it may have changed the app's data."""
    writes: str = ""
    """A sentence that lists them."""
    columns: Mapping[str, bool] = field(factory=dict)
    """As `columns_sent` has them, for all its actions."""
    signed_out: bool = False
    """The sign-in of the `once` block no longer holds."""
    locked_out: bool = False
    """A sign-in of the row's own was refused."""

    @property
    def state(self) -> Literal["done", "held", "failed"]:
        if self.episode.done:
            return "done"
        return "held" if self.wrote else "failed"

    @property
    def was_cut_off(self) -> bool:
        """Whether it ended for a reason other than its steps, as when its browser or its worker is lost."""
        return self.episode.status == "error" or self.episode.stop_reason == "receipt_lost"


class RowRunner:
    """It wraps the stages, to report each action beforehand and to keep a row away from the sign-in form."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._row: RowTask | None = None
        self._before_action: BeforeAction = lambda sent: None
        self._acted = False
        self._columns: dict[str, bool] = {}
        self._rows_run = 0
        self._login: Any = None
        self._login_number = 0
        self._may_renew_login = False
        runner.pipeline.attach("wrapper.each", self)

    @property
    def acted(self) -> bool:
        """Whether the latest row has sent an action."""
        return self._acted

    def run(self, row: RowTask, before_action: BeforeAction, directory: Path) -> RowResult:
        self._acted = False
        self._columns = {}
        self._before_action = before_action
        self.start_afresh(row)
        self._row = row
        try:
            episode = self._runner.run(row.task, directory=directory)
            if episode.done:
                self._renew_login()
            return self._result(row, episode)
        finally:
            self._row = None
            self._rows_run += 1
            # A closed window leaves cycles among old objects, where Python would not look for thousands of rows.
            if self._rows_run % ROWS_BETWEEN_COLLECTIONS == 0:
                gc.collect()

    def start_afresh(self, row: RowTask) -> None:
        """Leave nothing of the last row: no tab, cookie or storage or, in the user's own profile, at least no page."""
        runner = self._runner
        capabilities = runner.context.capabilities
        if row.sign_in and row.sign_in.number != self._login_number:
            self._login = row.sign_in.login
            self._login_number = row.sign_in.number
            for password in row.sign_in.passwords:
                runner.context.secrets.learn(password)
        self._may_renew_login = self._login is not None and not row.has_own_address
        if capabilities.can_reset and isinstance(runner.executor, KeepsLogin):
            with runner.pipeline.blaming("executor"):
                runner.executor.restore(self._login)
        elif capabilities.can_reset and self._rows_run:
            runner.reset()
        elif self._rows_run and row.task.start.url and capabilities.surface == "browser":
            runner.executor.start(Start("about:blank"))

    def _renew_login(self) -> None:
        """Only what changes before a row has done anything of its own is free of that row's leftovers."""
        executor = self._runner.executor
        if self._may_renew_login and isinstance(executor, KeepsLogin):
            self._login = executor.renewed(self._login)
        self._may_renew_login = False

    def _result(self, row: RowTask, episode: Episode) -> RowResult:
        runner = self._runner
        session = runner.session
        if episode.done:
            wrote = not writes.only_looked(session)
        else:
            # After an error, what the last actions set off may never have been reported.
            wrote = (episode.status == "error" and self._acted) or writes.may_have_written(session)
        passwords = {name: True for name in row.values if name in runner.context.secrets.variables}
        has_failed = episode.status == "failed"
        was_turned_away = row.sign_in is not None and writes.lacked_a_sign_in(session)
        return RowResult(
            episode,
            acted=self._acted,
            wrote=wrote,
            writes=writes.describe(session),
            columns=self._columns | passwords,
            signed_out=has_failed and (was_turned_away or self._is_signed_out()),
            locked_out=has_failed and not wrote and writes.sign_in_was_refused(session),
        )

    def _is_signed_out(self) -> bool:
        return bool(self._row and self._row.sign_in and self._row.sign_in.is_asked_for(self._runner.screen))

    @hookimpl(wrapper=True)
    def tandem_execute(self, request: GuiAction | CliAction | WaitAction) -> Generator[None, Receipt, Receipt]:
        only_looks = isinstance(request, WaitAction) or (isinstance(request, CliAction) and request.probe)
        if self._row and not only_looks:
            self._note_action(self._row, self._runner.session.attempt)
        return (yield)

    def _note_action(self, row: RowTask, attempt: Attempt | None) -> None:
        if not (attempt and attempt.step.traits.leaves_page and not attempt.step.placeholders):
            self._renew_login()
        sent = columns_sent(attempt, row.values, self._runner.context.secrets) if attempt else {}
        self._columns |= {name: is_secret or self._columns.get(name, False) for name, is_secret in sent.items()}
        self._before_action(sent)
        self._acted = True

    @hookimpl(wrapper=True)
    def tandem_compile(self, request: ActionRequest) -> Generator[None, Compiled, Compiled]:
        compiled = yield
        # The step waits, since an app may show the form for a moment while it checks its token.
        is_in_vain = self._is_signed_out() and not request.attempt.step.traits.leaves_page
        return Compiled(problem=SIGNED_OUT) if is_in_vain else compiled

    @hookimpl(wrapper=True)
    def tandem_verify(self, request: VerifyRequest) -> Generator[None, Verdict, Verdict]:
        verdict = yield
        return Verdict("failed", SIGNED_OUT) if request.attempt is None and self._is_signed_out() else verdict
