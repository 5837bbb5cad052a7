"""Running the `once` block, and what rows keep of it."""

import json
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from attrs import evolve, field, frozen

from tandem_core.cli.terminal import failure_screenshot
from tandem_core.decision import Attempt
from tandem_core.errors import TandemError
from tandem_core.hookspecs import hookimpl
from tandem_core.protocol import GuiAction, Receipt
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.screen import Screen
from tandem_core.spellings import Secret
from tandem_core.stages import KeepsLogin
from tandem_core.task import Start, Task
from tandem_workflow.sign_in_form import SignInForm, site_of


class SignInFailed(TandemError):
    """No further row can run."""

    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


@frozen
class SignIn:
    """What one run of the `once` block has left. It travels to the workers."""

    number: int
    """1 for a job's first."""
    values: Mapping[str, str]
    """What the block read."""
    forms: tuple[SignInForm, ...]
    other_write: str
    """A step of the block that wrote something after it had signed in."""
    passwords: tuple[Secret, ...] = field(repr=False)
    """Those that stand in the steps or the variables, which the rows' records must not show."""
    start: Start | None = None
    """Where rows begin, if not where the task says."""
    login: Any = field(default=None, repr=False)
    """The executor's, or None where the browser is the user's own and keeps it by itself."""

    def apply_to(self, task: Task) -> Task:
        return evolve(task, start=self.start or task.start, variables={**self.values, **task.variables})

    def is_asked_for(self, screen: Screen | None) -> bool:
        return screen is not None and any(form.is_on(screen) for form in self.forms)


class Signer:
    """Runs the block. It wraps the executor, to learn on which screen each step was sent."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._count = 0
        self._screens: dict[int, Screen] | None = None
        """By step, while the block runs."""
        runner.pipeline.attach("wrapper.once", self)

    @hookimpl(wrapper=True)
    def tandem_execute(self, request: object) -> Generator[None, Receipt, Receipt]:
        if self._screens is not None and isinstance(request, GuiAction) and self._runner.screen:
            self._screens.setdefault(self._runner.session.step_number, self._runner.screen)
        return (yield)

    def sign_in(self, task: Task, rows_have_addresses: bool) -> SignIn:
        """It is tried once, since a second try with a wrong password could lock the account."""
        runner = self._runner
        can_reset = runner.context.capabilities.can_reset
        if self._count and can_reset:
            runner.reset()
        self._count += 1
        screens = self._screens = {}
        try:
            episode = runner.run(task)
        finally:
            self._screens = None
        if not episode.done:
            raise SignInFailed(_explained(episode), episode.exit_code or 1)

        history = runner.session.history
        signing, afterwards = self._split(history, screens)
        forms = self._forms([screens[attempt.number] for attempt in signing if attempt.step.traits.types], afterwards)
        acted = [attempt for attempt in afterwards if attempt.delivered and not attempt.step.observes]
        writes = [attempt.step.source for attempt in acted if runner.session.effects.may_have_written(attempt)]
        values = {name: _as_text(value) for name, value in episode.outputs.items()}
        sign_in = SignIn(self._count, values, forms, writes[0] if writes else "", runner.context.secrets.learned)
        went_on = any(isinstance(attempt.action, GuiAction) for attempt in acted)
        if not rows_have_addresses:
            sign_in = evolve(sign_in, start=self._where_rows_begin(sign_in, went_on))
        if can_reset and isinstance(runner.executor, KeepsLogin):
            sign_in = evolve(sign_in, login=runner.executor.login())
            runner.reset()  # Left open, the app could renew its tokens behind the workers' backs.
        return sign_in

    def _split(self, history: Sequence[Attempt], screens: Mapping[int, Screen]) -> tuple[list[Attempt], list[Attempt]]:
        """The actions that signed in, and the steps after them."""
        assert self._runner.screen
        home = site_of(self._runner.screen)
        actions = [attempt for attempt in history if attempt.number in screens]
        last = 0
        awaits_submit = False
        for attempt in actions:
            is_secret = _types_a_secret(attempt)
            says_so = any(write.sign_in for write in self._runner.session.effects.writes_of(attempt.number))
            # A company's single sign-on may go on to ask questions on a site of its own.
            is_elsewhere = last > 0 and site_of(screens[attempt.number]) != home
            if is_secret or says_so or is_elsewhere or awaits_submit:
                last = attempt.number
            has_sent = attempt.step.traits.submits or bool(self._runner.session.effects.writes_of(attempt.number))
            awaits_submit = (is_secret or awaits_submit) and not has_sent
        return [a for a in actions if a.number <= last], [a for a in history if a.number > last]

    def _forms(self, screens: Sequence[Screen], afterwards: Sequence[Attempt]) -> tuple[SignInForm, ...]:
        assert self._runner.screen
        forms = tuple(dict.fromkeys(form for form in map(SignInForm.on, screens) if form.fields))
        gone = tuple(form for form in forms if not form.is_on(self._runner.screen))
        # Some pages always show their form. Only an expectation can tell that from a password that was turned down.
        if gone != forms and not any(attempt.step.claims_presence for attempt in afterwards):
            raise SignInFailed(
                "`once` has not signed in: the app still shows its sign-in form. Check the name and the password. "
                "If the form stays when signed in, end the block with an `expect`."
            )
        return gone

    def _where_rows_begin(self, sign_in: SignIn, went_on: bool) -> Start | None:
        """At the start address, unless that only asks to sign in, or the block has gone on to another page."""
        runner = self._runner
        assert runner.screen
        start = runner.session.task.start
        ended_at = runner.screen.view.url
        is_usable = ended_at.startswith(("http", "file")) and not runner.context.secrets.is_masked(ended_at)
        if not is_usable:
            return None
        if went_on or not start.url:
            return Start(ended_at)
        if ended_at == start.url:
            return None
        runner.start(start)
        return Start(ended_at) if sign_in.is_asked_for(runner.observe()) else None


def _types_a_secret(attempt: Attempt) -> bool:
    into_password = attempt.target is not None and "password" in attempt.target.states
    return attempt.step.traits.types and (into_password or bool(attempt.step.secrets))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _explained(episode: Episode) -> str:
    picture = failure_screenshot(episode)
    return f"`once` did not get through, so the job stops. {episode.message}" + (
        f"\nThe screen then: {picture}" if picture else ""
    )
