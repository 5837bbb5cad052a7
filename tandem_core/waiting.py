"""Which of the pending effects a step has to wait for."""

from tandem_core.decision import Attempt
from tandem_core.effects import EffectLog
from tandem_core.protocol import Effect
from tandem_core.screen import Screen


def pending_effects(effects: EffectLog, screen: Screen, delayed_too: bool) -> list[Effect]:
    """The pending effects that are worth waiting for. Behind an open question an app may stand still."""
    if screen.view.busy or (delayed_too and not screen.questions):
        return [effect for effect in effects.pending if delayed_too or not effect.delayed]
    return []


def awaited_by(attempt: Attempt, effects: EffectLog, screen: Screen) -> list[Effect]:
    """No action is sent while these are pending, and the step's own time does not run."""
    step = attempt.step
    if step.traits.pauses:
        return []
    # What is expected may come only with a delayed write, and leaving the page would lose that write.
    expects = step.is_condition or (step.observes and not (step.negated or step.optional or step.is_loop))
    leaves = not attempt.delivered and (step.traits.runs_command or step.definition.leaves_page(attempt))
    return pending_effects(effects, screen, delayed_too=expects or leaves)
