"""How long a step may go on waiting, by the clock that the observations carry."""

from collections.abc import Sequence

from tandem_core.options import SessionOptions
from tandem_core.plan import Step
from tandem_core.protocol import Effect, Observation, WaitAction

IDLE_SECONDS = 1.0
"""How long a `try`, or a step that a planner guessed, waits on a screen where nothing is under way."""
SLICE_SECONDS = 2.0
"""The longest single wait, so that whoever drives the session can cancel between two."""


class Patience:
    """A step first waits for the effects that are pending, and its own time starts once they are over."""

    def __init__(self, options: SessionOptions) -> None:
        self._seconds = options.wait_seconds
        self.effect_seconds = max(options.effect_seconds, options.wait_seconds)
        self._since: float | None = None
        self._awaiting_since: float | None = None
        self._awaiting = False
        self._clock = 0.0
        self._busy = False

    def note(self, observation: Observation) -> None:
        self._clock = -observation.budget.wall_seconds_remaining
        self._busy = observation.view.busy

    def renew(self) -> None:
        """A step begins, or its action was delivered."""
        self._since = None
        self._awaiting_since = None
        self._awaiting = False

    def await_effects(self, pending: Sequence[Effect]) -> bool:
        """Stop the step's own clock while these are pending. False once they have taken too long."""
        if self._awaiting:
            self._since = None
        self._awaiting = bool(pending)
        if not pending:
            return True
        if self._awaiting_since is None:
            self._awaiting_since = self._clock
        return self._clock - self._awaiting_since < self.effect_seconds

    def left(self, step: Step | None, guessed: bool) -> float:
        """Never more than the episode has left."""
        if self._awaiting:
            return -self._clock
        self._since = self._clock if self._since is None else self._since
        seconds = self._seconds
        if step and step.verb == "wait":
            seconds = float(step.text)
        elif step and (step.optional or guessed) and not self._busy:
            seconds = min(seconds, IDLE_SECONDS)
        return min(self._since + seconds, 0) - self._clock

    def wait(
        self, step: Step | None, guessed: bool = False, looking_for: str | None = None, at_most: float = float("inf")
    ) -> WaitAction | None:
        """None once it has run out."""
        left = self.left(step, guessed)
        return WaitAction(min(left, at_most, SLICE_SECONDS), looking_for) if left > 0 else None
