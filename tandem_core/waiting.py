"""Which of the pending effects a step has to wait for."""

from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog
from tandem_core.protocol import Effect
from tandem_core.screen import Screen

LEAVING = frozenset({"open", "back", "forward", "reload", "close_tab"})
"""The verbs that put an end to the page, with its timers and its focus."""


def under_way(effects: EffectLog, screen: Screen, delayed_too: bool) -> list[Effect]:
    """The pending effects that are worth waiting for. Behind a native dialog a page stands still, and is not busy."""
    if screen.view.busy or (delayed_too and not screen.questions):
        return [effect for effect in effects.pending if delayed_too or not effect.delayed]
    return []


def awaited_by(attempt: Attempt, effects: EffectLog, screen: Screen) -> list[Effect]:
    """No action is sent while these are pending, and the step's own time does not run."""
    step = attempt.step
    if step.verb == "wait":
        return []
    # What is expected may come only with a delayed write, and leaving the page would lose that write.
    expects = step.observes and not (step.negated or step.optional)
    leaves = not attempt.delivered and (step.verb in LEAVING or step.verb == "run" or _follows_link(attempt))
    return under_way(effects, screen, delayed_too=expects or leaves)


def _follows_link(attempt: Attempt) -> bool:
    link = attempt.target
    if attempt.step.verb != "click" or link is None or link.role != "link":
        return False
    return link.url.startswith("http") and "#" not in link.url
