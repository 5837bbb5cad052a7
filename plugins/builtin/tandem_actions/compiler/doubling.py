"""A repair may not pay or send a second time by another route, such as Pay with saved card after Pay.

The executor stops the same request from being sent again. This is for a different request that does the same.
"""

from collections.abc import Iterator, Sequence

from tandem_actions.words import acts
from tandem_core.decision import Attempt
from tandem_core.effects import may_be_stored
from tandem_core.stages import Situation

_ONCE = frozenset({"pay", "send"})


def why_it_is_a_double(attempt: Attempt, situation: Situation) -> str:
    """Why the step would do again what has been done, with a repair behind one of the two."""
    kinds = _acts_of(attempt)
    if not kinds or situation.screen.questions:  # To answer "Really pay?" is to finish the first payment.
        return ""
    related = (past for past in situation.history if not past.in_other_round(attempt) or _same_row(past, attempt))
    steps = list(_with_their_extras([*related, attempt]))
    is_extra = bool(steps[-1][1] & kinds)
    for earlier, extras in steps[:-1]:
        writes = situation.effects.writes_of(earlier.number)
        if _acts_of(earlier) & kinds and (is_extra or extras & kinds) and any(map(may_be_stored, writes)):
            return f"`{earlier.first.step.source}` has been delivered, and this would {min(kinds)} a second time"
    return ""


def _same_row(past: Attempt, attempt: Attempt) -> bool:
    """Whether a repair has gone back to the row of an earlier round."""
    contexts = [[choice.context for choice in one.chosen] for one in (past, attempt)]
    return bool(past.step.items) and not attempt.step.items and contexts[0] == contexts[1]


def _acts_of(attempt: Attempt) -> frozenset[str]:
    pressed = attempt.target if attempt.step.traits.presses else None
    return _ONCE & acts.of_control(pressed) if pressed else frozenset()


def _with_their_extras(attempts: Sequence[Attempt]) -> Iterator[tuple[Attempt, frozenset[str]]]:
    """Each step with those of its acts that a repair has added, beyond what the step that it repairs was to do.

    If `click Pay` found nothing, a repair's `click Pay now` adds none. If it was delivered, that adds "pay".
    """
    given: Attempt | None = None
    for attempt in attempts:
        if attempt.first.step.is_given:
            given = attempt.first
        if given is None or given is attempt.first:
            yield attempt, frozenset()
        elif given.delivered or given.step.observes or given.step.target is None:
            yield attempt, _acts_of(attempt)
        else:
            yield attempt, _acts_of(attempt) - acts.named_by(given.step.target.readings[-1].label)
