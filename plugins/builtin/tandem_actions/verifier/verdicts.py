"""What verbs build their verdicts from, and the general rule for an action that has no check of its own."""

from tandem_actions.screen.layout import same_line
from tandem_actions.targets.questions import nodes_of
from tandem_core.decision import Attempt, Verdict
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest

__all__ = ["GONE", "STILL_WORKING", "achieved_if", "by_change", "by_receipt", "current", "is_busy"]

STILL_WORKING = Verdict("pending", "the screen is still changing")
GONE = Verdict("unconfirmed", "the target left the screen before it could be read back")
NOTHING_CHANGED = Verdict("unconfirmed", "delivered, but nothing visibly changed")
HELD_BY_PAGE = "the page asks whether to leave it, and has not been left. Add the step: accept the dialog"
QUOTED_CHARACTERS = 200


def achieved_if(passed: bool, evidence: str) -> Verdict:
    """Achieved if `passed`. Otherwise pending, which fails the step once its time has run out.

    As a condition the step is then false. If that is not certain, return a plain `pending` verdict.
    """
    return Verdict("achieved" if passed else "pending", evidence, refuted=not passed)


def is_busy(situation: Situation) -> bool:
    """Whether the screen may still change, and there is time left to wait for that."""
    return situation.screen.view.busy and situation.patient


def current(node: Node, screen: Screen) -> Node | None:
    """The node now, also if the page has drawn it anew in the same place."""
    if found := screen.get(node.id):
        return found
    same = [
        n for n in screen.targets if (n.role, n.name) == (node.role, node.name) and same_line(n.bounds, node.bounds)
    ]
    return same[0] if len(same) == 1 else None


def asks_to_stay(screen: Screen) -> bool:
    return any(node.kind == "leave" for question in screen.questions for node in nodes_of(question, screen))


def by_receipt(request: StepRequest) -> Verdict:
    """For an action that the executor has itself seen through, such as a download."""
    receipt = request.attempt.receipt
    assert receipt
    if asks_to_stay(request.screen):
        return Verdict("unconfirmed", HELD_BY_PAGE)
    return Verdict("achieved", receipt.stdout or receipt.message)


def by_change(request: StepRequest) -> Verdict:
    """The general rule: an action has worked if it wrote, or if something on the screen changed."""
    attempt = request.attempt
    situation = request.situation
    if attempt.receipt is None:
        return Verdict("achieved")  # The verb found nothing to do.
    if asks_to_stay(request.screen):
        return Verdict("unconfirmed", HELD_BY_PAGE)
    if situation.effects.writes_of(attempt.number):
        return Verdict("achieved", "it set off a write")
    if attempt.delivered and request.screen.digest != attempt.before:
        return Verdict("achieved", "the screen changed")
    if _changed_its_look(attempt, request.screen):
        return Verdict("achieved", "the target moved or changed its look")
    if is_busy(situation):
        return STILL_WORKING
    if _moved_the_focus(attempt, situation):
        return Verdict("achieved", "the focus moved")
    return NOTHING_CHANGED


def _changed_its_look(attempt: Attempt, screen: Screen) -> bool:
    """A graphic's colour is among its aliases, which the screen's digest leaves out."""
    was = attempt.target
    now = screen.get(was.id) if was else None
    if was is None or now is None:
        return False
    return attempt.step.definition.targeting.clicks and now.aliases != was.aliases


def _moved_the_focus(attempt: Attempt, situation: Situation) -> bool:
    """It counts only where that is what the step is for: a key, or a click into a field."""
    before = situation.previous
    if before is None or situation.screen.view.focused == before.view.focused:
        return False
    return attempt.step.traits.keyboard or (attempt.target is not None and "editable" in attempt.target.states)
