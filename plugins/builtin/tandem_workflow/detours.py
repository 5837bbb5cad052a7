"""The steps of a run that a replay must leave out, where the record of effects makes that certain."""

from collections.abc import Sequence

from tandem_actions.words.text import mentions
from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog
from tandem_core.protocol import Effect


def detours(history: Sequence[Attempt], effects: EffectLog) -> set[int]:
    """The numbers of the steps whose write was rejected and then redone, and of those that only served such a step."""
    acted = [attempt for attempt in history if attempt.first.delivered and not attempt.step.observes]
    numbers = set()
    for place, attempt in enumerate(acted):
        rejected = effects.writes_of(attempt.number)
        if not rejected or any(write.state != "rejected" for write in rejected):
            continue
        redo = next((later for later in acted[place + 1 :] if _redoes(later, attempt, effects)), None)
        if redo is None:
            continue
        between = [other for other in history if attempt.number < other.number < redo.number]
        if any(_expects(other, rejected) for other in between):
            continue  # The rejection is part of the workflow.
        numbers.add(attempt.number)
        for earlier in reversed(acted[:place]):
            if effects.writes_of(earlier.number):
                break
            is_repeated = any(other.first.aim == earlier.first.aim for other in between if other.first.delivered)
            sets_a_value = earlier.first.step.traits.sets_value and earlier.first.target is not None
            asked = any(effect.kind == "question" for effect in effects.of_step(earlier.number))
            if is_repeated and (asked or (sets_a_value and earlier.step.author == "model")):
                numbers.add(earlier.number)
            if not sets_a_value:
                break  # Before this step, the same fields may have belonged to another record.
    return numbers


def _redoes(later: Attempt, attempt: Attempt, effects: EffectLog) -> bool:
    """Whether a model has brought about the same write, and this time with success."""
    accepted = {write.label for write in effects.writes_of(later.number) if write.state == "accepted"}
    return later.step.author == "model" and any(write.label in accepted for write in effects.writes_of(attempt.number))


def _expects(attempt: Attempt, rejected: Sequence[Effect]) -> bool:
    step = attempt.step
    passed = attempt.verdict is not None and attempt.verdict.outcome == "achieved"
    quotes = step.traits.searches_screen and any(mentions(write.message, step.text) for write in rejected)
    return passed and quotes and not step.negated
