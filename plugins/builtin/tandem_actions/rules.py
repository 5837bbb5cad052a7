"""The rule verifier: whatever code can check. Each verb judges its own steps; the general rules are in `verifier/`."""

from types import NoneType

from attrs import evolve

from tandem_actions.verifier import evidence, filled
from tandem_actions.verifier.final import final_verdict
from tandem_actions.verifier.verdicts import by_change
from tandem_core.context import Context
from tandem_core.decision import Verdict
from tandem_core.stages import VerifyRequest
from tandem_core.verbs import StepRequest, call_verb

__all__ = ["RuleVerifier"]


class RuleVerifier:
    def __init__(self, options: object, context: Context) -> None:
        self._context = context

    def verify(self, request: VerifyRequest) -> Verdict:
        situation = request.situation
        attempt = request.attempt
        if attempt is None:
            lost = filled.lost_value(situation, self._context.secrets.mask)
            return Verdict("failed", lost) if lost else final_verdict(situation)
        verdict = _step_verdict(StepRequest(situation, attempt, self._context))
        return evolve(verdict, state_changed=attempt.delivered and situation.screen.digest != attempt.before)


def _step_verdict(request: StepRequest) -> Verdict:
    step = request.step
    verb = step.definition
    verdict: Verdict | None = call_verb(verb, verb.verify, request, returns=(Verdict, NoneType))
    if not step.observes:
        return verdict or by_change(request)
    if verdict is None:
        return Verdict("failed", f"the verb {step.verb!r} only looks, and has no `verify`")
    looked_at_screen = request.attempt.action is None
    if verdict.passed and looked_at_screen:
        return evidence.judge(verdict, request.attempt, request.situation, request.shown_text)
    if not verdict.passed and not request.situation.patient:
        return evidence.explain(verdict, request.situation)
    return verdict
