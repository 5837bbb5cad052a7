"""How long a step may go on waiting, by the clock that the observations carry."""

from tandem_core.plan import Step
from tandem_core.protocol import Observation, WaitAction

IDLE_SECONDS = 1.0
"""How long a `try`, or a step that a planner guessed, waits on a screen where nothing is under way."""
SLICE_SECONDS = 2.0
"""The longest single wait, so that whoever drives the session can cancel between two."""


class Patience:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since: float | None = None
        self._clock, self._busy = 0.0, False

    def note(self, observation: Observation) -> None:
        self._clock, self._busy = -observation.budget.wall_seconds_remaining, observation.view.busy

    def renew(self) -> None:
        """A step begins, or its action was delivered."""
        self._since = None

    def left(self, step: Step | None, guessed: bool) -> float:
        """Never more than the episode has left."""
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
