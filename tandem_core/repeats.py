"""Which writes the executor must block, so that a repair does nothing twice.

"Never twice" has several layers, from the earliest to the last:

- `tandem_llm/repairs.py` turns down a repair that runs on into the user's next steps.
- `tandem_actions/focus/pruning.py` drops a model's action that has twice changed nothing.
- `tandem_actions/compiler/doubling.py` refuses a second payment or sending through another button.
- `Agenda.step_repeated_by` refuses the same step on the same target.
- This module names the requests themselves, and the executor stops them whatever gesture sets them off.
"""

from collections.abc import Sequence

from attrs import evolve

from tandem_core.agenda import Agenda
from tandem_core.decision import Attempt, for_other_items
from tandem_core.effects import EffectLog, may_be_stored
from tandem_core.protocol import GuiAction


def with_blocked_writes(action: GuiAction, agenda: Agenda, effects: EffectLog, history: Sequence[Attempt]) -> GuiAction:
    """A repair may not send what was sent before it, nor may the user's later steps send what a repair has sent."""
    if not agenda.serving and agenda.earlier_loops:
        return evolve(action, not_again=_writes_for_items(effects, history, agenda))
    if not agenda.serving or not (agenda.repairing or agenda.repairs):
        return action
    writes = [effect for effect in effects if effect.kind == "write" and may_be_stored(effect) and not effect.sign_in]
    step_of_write = {write.id: effects.step_of(write) for write in writes}
    failure = history[agenda.failed_at - 1] if agenda.repairing else None

    identical = []
    for write_id, number in step_of_write.items():
        is_over = number <= len(history)
        involves_repair = failure is not None or number in agenda.repairs
        if is_over and involves_repair and not _is_wanted_twice(number, failure, agenda, history):
            identical.append(write_id)
    action = evolve(action, not_again=tuple(identical))

    if failure and (failure.step.observes or failure.first.delivered):
        # What is in doubt is the last write. To send it with other data would still be to do it twice.
        last = max((number for number in step_of_write.values() if number <= failure.number), default=0)
        similar = [write_id for write_id, number in step_of_write.items() if number == last]
        action = evolve(action, not_like=tuple(similar))
    return action


def _writes_for_items(effects: EffectLog, history: Sequence[Attempt], agenda: Agenda) -> tuple[str, ...]:
    """What the loops of earlier plans have sent for their items. A later plan may not send it again."""
    earlier = (attempt for attempt in history[: agenda.planned_at] if any(round.name for round in attempt.rounds))
    writes = (write for attempt in earlier for write in effects.writes_of(attempt.number))
    return tuple(write.id for write in writes if may_be_stored(write) and not write.sign_in)


def _is_wanted_twice(number: int, failure: Attempt | None, agenda: Agenda, history: Sequence[Attempt]) -> bool:
    """Whether step `number` has the same words as the user's current one, who then wants its write again."""
    assert agenda.serving
    if number == 0:
        return False  # It came before this task.
    if failure and (number >= failure.number or failure.first.delivered):
        return False  # The current step has had its own write.
    if for_other_items(history[number - 1].rounds, agenda.rounds):
        return False  # That was another row's write, which this round must not send.
    written = agenda.repairs.get(number, history[number - 1].first.step)
    return written.source == agenda.serving.source
