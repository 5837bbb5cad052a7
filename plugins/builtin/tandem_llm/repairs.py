"""A repair stands in for one step. One that runs on into the user's next steps would have them done twice."""

from collections.abc import Sequence
from itertools import takewhile

from tandem_core.plan import Step
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_llm.replies import BadReply
from tandem_verbs.across import reads_every_page


def _names(step: Step, screen: Screen) -> set[object]:
    """Each way to read the step's target."""
    if step.target is None:
        return {step.template}
    found: set[object] = set()
    for query in step.target.readings:
        node = screen.get(query.ref)
        named = query.map(str.casefold)
        found.add((node.name.casefold() if node else named.label or named.role, named.ordinal, named.scope))
    return found


def _same(one: Step, other: Step, screen: Screen) -> bool:
    alike = (one.verb, one.payload_texts) == (other.verb, other.payload_texts)
    return alike and not _names(one, screen).isdisjoint(_names(other, screen))


def _acting(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if not step.observes and not step.traits.pauses]


def check_repair(steps: Sequence[Step], failed: Step, remaining: Sequence[Step], situation: Situation) -> None:
    """Turn down a repair that ends with what the remaining steps begin with, unless that does no harm."""
    if reads_every_page(failed):
        parts = (step for step in steps if step.name == failed.name and not reads_every_page(step))
        if part := next(parts, None):
            raise BadReply(f"`{part.source[:200]}` reads one page, and the user's step is to read all of them.")
    # The repair may have begun in an earlier plan.
    latest = takewhile(lambda attempt: not attempt.first.step.is_given, reversed(situation.history))
    begun = [attempt.first.step for attempt in latest if attempt.first.delivered]
    ours = _acting([*reversed(begun), *steps])
    theirs = _acting(remaining)
    # Where a click has failed, a lone click is its replacement, even if the next button has the same label.
    replacement = 0 if failed.traits.may_repeat else 1
    most = min(len(ours) - replacement, len(theirs))
    for count in range(1, most + 1):
        again = ours[-count:]
        risky = next((step for step in again if not step.traits.may_repeat), None)
        if risky and all(_same(one, other, situation.screen) for one, other in zip(again, theirs, strict=False)):
            raise BadReply(f"`{risky.source[:200]}` is one of the user's later steps, and would be done twice.")
