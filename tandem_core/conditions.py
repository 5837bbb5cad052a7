"""What makes a condition true, false or undecided. Only the first two let a run go on."""

from tandem_core.binding import NotReady
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Step
from tandem_core.stages import Situation

UNDECIDED = "the condition cannot be decided"


def is_decided_now(step: Step, situation: Situation) -> bool:
    """A condition is about the screen as it is, unless it says `within 9 seconds` and those are not over."""
    return step.is_condition and not (step.timeout is not None and situation.patient)


def is_false(step: Step, not_ready: NotReady, situation: Situation) -> bool:
    return not_ready.refuted and is_decided_now(step, situation) and not situation.screen.view.busy


def why_not_certain(attempt: Attempt, verdict: Verdict, situation: Situation) -> str:
    """What is good enough for an expectation, and not for choosing what a run does."""
    if attempt.ranked:
        return f"its target is a guess. Did you mean {attempt.chosen[0].describe()}?"
    is_passing = verdict.outcome == "unconfirmed" or (verdict.refuted and situation.screen.view.busy)
    if is_passing and not situation.patient:
        return "the screen does not stop working. If the app needs longer, raise session.wait_seconds"
    return ""
