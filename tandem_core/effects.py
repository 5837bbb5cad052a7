"""The run's one record of what its actions set off."""

from collections.abc import Iterator

from tandem_core.agenda import IRREVERSIBLE
from tandem_core.decision import Attempt
from tandem_core.protocol import Effect, GuiAction, Receipt

SERVER_ERROR = 500


def may_be_stored(write: Effect) -> bool:
    """A server that refuses a write has not stored it. One that breaks down half way may have."""
    return write.state != "rejected" or (write.status or 0) >= SERVER_ERROR


class EffectLog:
    """Each effect in its latest state, with the number of the step that set it off. Step 0 is whatever came before."""

    def __init__(self) -> None:
        self._effects: dict[str, Effect] = {}
        self._steps: dict[str, int] = {}
        self._sent: list[int] = []
        """For each `gui` action, the number of its step."""
        self.sees_writes = False

    def __iter__(self) -> Iterator[Effect]:
        return iter(self._effects.values())

    def sending(self, attempt: Attempt) -> None:
        if isinstance(attempt.action, GuiAction):
            self._sent.append(attempt.number)

    def note(self, receipt: Receipt) -> None:
        self.sees_writes |= receipt.sees_writes
        for effect in receipt.effects:
            step = self._sent[-1 - effect.age] if effect.age < len(self._sent) else 0
            self._steps.setdefault(effect.id, step)
            self._effects[effect.id] = effect

    def step_of(self, effect: Effect) -> int:
        return self._steps[effect.id]

    def of_step(self, number: int) -> list[Effect]:
        return [effect for effect in self if self.step_of(effect) == number]

    def may_have_written(self, attempt: Attempt) -> bool:
        """Whether the step may have changed the app's data. Signing in does not count."""
        writes = [effect for effect in self.of_step(attempt.number) if effect.kind == "write"]
        if writes:
            return any(may_be_stored(write) and not write.sign_in for write in writes)
        if self.sees_writes and isinstance(attempt.action, GuiAction):
            return False
        return attempt.delivered and attempt.step.verb in IRREVERSIBLE
