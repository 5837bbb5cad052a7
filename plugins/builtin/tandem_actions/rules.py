"""The verifier stage: whatever code can check."""

from attrs import evolve

from tandem_actions.compiler import selects
from tandem_actions.targets.questions import nodes_of
from tandem_actions.verifier import dragging, endings, evidence, expectations, filled, readback
from tandem_core.context import Context
from tandem_core.decision import Attempt, RequirementCheck, Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Receipt
from tandem_core.screen import Screen
from tandem_core.stages import Situation, VerifyRequest
from tandem_core.task import Check, Requirement

OUTPUT_TAIL = 400
HELD_BY_PAGE = "the page asks whether to leave it, and has not been left. Add the step: accept the dialog"

_RULES = expectations.RULES | {
    "type": readback.typed,
    "check": readback.toggled,
    "uncheck": readback.toggled,
    "select": readback.selected,
    "filter": readback.filtered,
    "pick": readback.picked,
    "drag": dragging.dragged,
}
_SHOWN_BY_RECEIPT = ("open", "reload", "upload", "download", "switch_tab", "close_tab", "expect_file")


class RuleVerifier:
    def __init__(self, options: object, context: Context) -> None:
        self._secrets = context.secrets

    def verify(self, request: VerifyRequest) -> Verdict:
        attempt, situation = request.attempt, request.situation
        if attempt is None:
            lost = filled.lost_value(situation, self._secrets.mask)
            return Verdict("failed", lost) if lost else _final(situation)
        changed = attempt.delivered and situation.screen.digest != attempt.before
        rule = _RULES.get("select" if selects(attempt) else attempt.step.verb)
        if rule:
            verdict = rule(attempt, situation, self._secrets.mask(attempt.step.text))
        else:
            verdict = _acted(attempt, situation, changed)
        if verdict.passed and attempt.step.observes and attempt.step.verb != "expect_file":
            verdict = evidence.judge(verdict, attempt, situation, self._secrets.mask(attempt.step.text))
        elif attempt.step.observes and not verdict.passed and not situation.patient:
            verdict = evidence.explain(verdict, situation)
        return evolve(verdict, state_changed=changed)


def _acted(attempt: Attempt, situation: Situation, changed: bool) -> Verdict:
    step, receipt = attempt.step, attempt.receipt
    if receipt is None:
        return Verdict("pending" if step.verb == "wait" and situation.patient else "achieved")
    if step.verb == "run":
        return _ran(step, receipt)
    if _asks_to_stay(situation.screen):
        return Verdict("unconfirmed", HELD_BY_PAGE)
    if step.verb in _SHOWN_BY_RECEIPT:
        return Verdict("achieved", receipt.stdout or receipt.message)
    if situation.effects.writes_of(attempt.number):
        return Verdict("achieved", "it set off a write")
    if changed:
        return Verdict("achieved", "the screen changed")
    if _target_changed(attempt, situation.screen):
        return Verdict("achieved", "the target moved or changed its look")
    if situation.screen.view.busy and situation.patient:
        return expectations.STILL_WORKING
    before, view = situation.previous, situation.screen.view
    if before and view.focused != before.view.focused and (step.verb == "press" or _is_field(attempt)):
        return Verdict("achieved", "the focus moved")
    if step.verb == "hover" or (step.verb == "scroll" and before and before.view.nodes != view.nodes):
        return Verdict("achieved")
    return Verdict("unconfirmed", "delivered, but nothing visibly changed")


def _asks_to_stay(screen: Screen) -> bool:
    return any(node.kind == "leave" for question in screen.questions for node in nodes_of(question, screen))


def _ran(step: Step, receipt: Receipt) -> Verdict:
    if problems := (step.check or Check(step.text)).problems(receipt):
        output = (receipt.stderr or receipt.stdout).strip()[-OUTPUT_TAIL:]
        return Verdict("failed", "; ".join(filter(None, [*problems, output])))
    if step.name and receipt.message:
        return Verdict("failed", receipt.message)
    return Verdict("achieved", "exit code 0", outputs={step.name: receipt.stdout.strip()} if step.name else {})


def _target_changed(attempt: Attempt, screen: Screen) -> bool:
    """A change that the screen's digest leaves out: a clicked graphic's colour."""
    was = attempt.target
    now = screen.get(was.id) if was else None
    if was is None or now is None:
        return False
    return attempt.step.verb == "click" and now.aliases != was.aliases


def _is_field(attempt: Attempt) -> bool:
    return attempt.target is not None and "editable" in attempt.target.states


def _checked(requirement: Requirement, probe: Verdict | None) -> RequirementCheck:
    if probe is None:
        return RequirementCheck(requirement.id, False, "no rule can check this")
    return RequirementCheck(requirement.id, probe.passed, probe.evidence)


def _final(situation: Situation) -> Verdict:
    """Given steps that all passed are done. A planner's claim needs a passing expectation or check behind it."""
    history = situation.history
    probed = {a.step.template: a.verdict for a in history if a.step.closing and a.step.verb == "expect_file"}
    checks = tuple(_checked(wanted, probed.get(wanted.output_path or "")) for wanted in situation.requirements)
    last = history[-1] if history else None
    proven = last and last.verdict and last.verdict.outcome == "achieved" and (last.step.observes or last.step.closing)
    if reason := endings.unfinished(situation):
        return Verdict("failed", reason, requirement_checks=checks)
    if _asks_to_stay(situation.screen):
        return Verdict("failed", HELD_BY_PAGE, requirement_checks=checks)
    if not all(check.met for check in checks):
        return Verdict("unconfirmed", "a requirement needs a model's verdict", requirement_checks=checks)
    if situation.plan and not proven:
        return Verdict("unconfirmed", "the plan ended with no expectation or check that shows the task is done")
    return Verdict("achieved", "every step passed", requirement_checks=checks)
