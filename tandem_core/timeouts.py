"""How long a step may go on waiting, by the clock that the observations carry."""

from collections.abc import Sequence

from tandem_core.options import SessionOptions
from tandem_core.plan import Step
from tandem_core.protocol import Effect, Observation, WaitAction

IDLE_SECONDS = 1.0
"""How long a `try`, or a step that a planner wrote, waits on a screen where nothing is under way."""
SLICE_SECONDS = 2.0
"""The longest single wait, so that whoever drives the session can cancel between two."""


class StepTimer:
    """A step has two timeouts: one for the effects that are pending, and its own, which starts once they are over."""

    def __init__(self, options: SessionOptions) -> None:
        self._wait_seconds = options.wait_seconds
        self._effect_seconds = max(options.effect_seconds, options.wait_seconds)
        # A time is the number of seconds that the episode had left at that moment, so it falls.
        self._now = 0.0
        self._step_started: float | None = None
        self._effects_started: float | None = None
        self._awaiting_effects = False
        self._screen_is_busy = False

    def tick(self, observation: Observation) -> None:
        self._now = observation.budget.wall_seconds_remaining
        self._screen_is_busy = observation.view.busy

    def restart(self) -> None:
        """A step begins, or its action was delivered."""
        self._step_started = None
        self._effects_started = None
        self._awaiting_effects = False

    def await_effects(self, pending: Sequence[Effect], step: Step | None = None) -> bool:
        """Stop the step's own clock while these are pending. False once they have taken too long."""
        if self._awaiting_effects:  # The time since the last call went to the effects, so the step's own starts anew.
            self._step_started = None
        self._awaiting_effects = bool(pending)
        if not pending:
            return True
        if self._effects_started is None:
            self._effects_started = self._now
        return self._effects_started - self._now < self.effect_timeout(step)

    def effect_timeout(self, step: Step | None) -> float:
        return max(self._effect_seconds, step.timeout or 0) if step else self._effect_seconds

    def seconds_left(self, step: Step | None, planned: bool) -> float:
        """Never more than the episode has left. `planned` says that a planner wrote the step."""
        if self._awaiting_effects:
            return self._now
        if self._step_started is None:
            self._step_started = self._now
        elapsed = self._step_started - self._now
        return min(self._timeout(step, planned) - elapsed, self._now)

    def _timeout(self, step: Step | None, planned: bool) -> float:
        if step is None:
            return self._wait_seconds
        if step.traits.pauses:
            return float(step.text)
        if step.timeout is not None:
            return step.timeout
        if (step.optional or planned) and not self._screen_is_busy:
            return min(self._wait_seconds, IDLE_SECONDS)
        return self._wait_seconds

    def wait(
        self, step: Step | None, planned: bool = False, looking_for: str | None = None, at_most: float = float("inf")
    ) -> WaitAction | None:
        """The next wait, or None once the time has run out."""
        left = self.seconds_left(step, planned)
        return WaitAction(min(left, at_most, SLICE_SECONDS), looking_for) if left > 0 else None
