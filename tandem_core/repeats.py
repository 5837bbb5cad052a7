"""Which writes an action may not cause again, because a repair is involved."""

from collections.abc import Sequence

from attrs import evolve

from tandem_core.agenda import Agenda
from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog, may_be_stored
from tandem_core.protocol import GuiAction


def without_repeats(action: GuiAction, agenda: Agenda, effects: EffectLog, history: Sequence[Attempt]) -> GuiAction:
    """A repair may not send what was sent before it, nor may the user's later steps send what a repair has sent."""
    if not agenda.serving or not (agenda.repairing or agenda.repairs):
        return action
    writes = [e for e in effects if e.kind == "write" and may_be_stored(e) and not e.sign_in]
    steps = {write.id: effects.step_of(write) for write in writes}
    failure = history[agenda.failed_at - 1] if agenda.repairing else None

    def was_written_twice(number: int) -> bool:
        """The user wrote this same step earlier too, and so wants its write twice."""
        assert agenda.serving
        if not number or (failure and (number >= failure.number or failure.first.delivered)):
            return False
        return agenda.repairs.get(number, history[number - 1].first.step).source == agenda.serving.source

    finished = {key: number for key, number in steps.items() if number <= len(history)}
    barred = [key for key, number in finished.items() if failure or number in agenda.repairs]
    action = evolve(action, not_again=tuple(key for key in barred if not was_written_twice(steps[key])))
    if failure and (failure.step.observes or failure.first.delivered):
        # What is in doubt is the last write. To send it with other data would still be to do it twice.
        last = max((number for number in steps.values() if number <= failure.number), default=0)
        action = evolve(action, not_like=tuple(key for key, number in steps.items() if number == last))
    return action
