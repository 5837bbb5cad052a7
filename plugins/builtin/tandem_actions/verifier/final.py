"""The rules' verdict on a whole run."""

from tandem_actions.typed import typed_outputs
from tandem_actions.verifier import endings
from tandem_actions.verifier.verdicts import HELD_BY_PAGE, asks_to_stay
from tandem_core.decision import Attempt, RequirementCheck, Verdict
from tandem_core.schema import Mismatch
from tandem_core.stages import Situation
from tandem_core.task import Requirement


def final_verdict(situation: Situation) -> Verdict:
    """Given steps that all passed are done. A planner's claim needs a passing expectation or check behind it."""
    history = situation.history
    probes = {past.step.template: past.verdict for past in history if past.step.closing and not past.step.check}
    checks = tuple(_checked(wanted, probes.get(wanted.output_path or "")) for wanted in situation.requirements)
    if reason := endings.unfinished(situation):
        return Verdict("failed", reason, requirement_checks=checks)
    if asks_to_stay(situation.screen):
        return Verdict("failed", HELD_BY_PAGE, requirement_checks=checks)
    if not all(check.met for check in checks):
        return Verdict("unconfirmed", "a requirement needs a model's verdict", requirement_checks=checks)
    if situation.plan and not (history and _is_proof(history[-1])):
        return Verdict("unconfirmed", "the plan ended with no expectation or check that shows the task is done")
    try:
        schema = situation.task.schema
        typed = None if schema is None else typed_outputs(situation.outputs, schema)
    except Mismatch as problem:
        # A model may yet give the outputs in another way.
        return Verdict("unconfirmed", str(problem), requirement_checks=checks)
    return Verdict("achieved", "every step passed", requirement_checks=checks, typed=typed)


def _is_proof(attempt: Attempt) -> bool:
    achieved = attempt.verdict is not None and attempt.verdict.outcome == "achieved"
    return achieved and (attempt.step.observes or attempt.step.closing)


def _checked(requirement: Requirement, probe: Verdict | None) -> RequirementCheck:
    if probe is None:
        return RequirementCheck(requirement.id, False, "no rule can check this")
    return RequirementCheck(requirement.id, probe.passed, probe.evidence)
