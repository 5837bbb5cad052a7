"""`expect Terms is checked`. The step's text is the state."""

from collections.abc import Iterable

from attrs import evolve

from tandem_actions.screen import roles
from tandem_actions.verifier.verdicts import STILL_WORKING, achieved_if, is_busy
from tandem_actions.words.text import key
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.stages import CandidateRequest, Situation
from tandem_core.traits import EXPECTS
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.check import unknown_state
from tandem_verbs.looking import (
    is_unchanged,
    no_value,
    partial_reading,
    read_target,
)

STATES = {
    "checked": "checked|ticked|on|已勾选|已选中",
    "unchecked": "unchecked|unticked|off|未勾选|未选中",
    "enabled": "enabled|可用",
    "disabled": "disabled|不可用|已禁用",
    "selected": "selected",
    "focused": "focused",
    "expanded": "expanded",
    "collapsed": "collapsed",
    "empty": "empty|blank|为空",
}


class ExpectState(Verb[None]):
    name = "expect_state"
    english = ("<expect> <subject> (<is>|to) <state>",)
    chinese = ("<expect> {target} <state>",)
    synonyms = {"state": "|".join(f"({state}: {words})" for state, words in STATES.items())}
    examples = ("expect Terms is checked",)
    traits = EXPECTS

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, template=next(state for state in STATES if state in match))

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        nodes = request.situation.screen.nodes
        return filter(roles.checkable, nodes) if request.attempt.step.text in ("checked", "unchecked") else nodes

    def verify(self, request: StepRequest) -> Verdict:
        attempt = request.attempt
        situation = request.situation
        node = attempt.chosen[0].target
        described = attempt.chosen[0].describe()
        state = request.step.template or ""
        if state in ("enabled", "disabled") and not roles.operable(node) and "disabled" not in node.states:
            return Verdict("pending", f"{described} is not a control")
        if state in ("checked", "unchecked", "selected") and roles.has_unknown_state(node):
            return Verdict("pending", unknown_state(node))
        if state == "empty":
            reading = read_target(request)
            if reading is None:
                return no_value(attempt)
            has = not key(reading.text)
            if has and (partial := partial_reading(reading, situation)):
                return partial
        else:
            has = _has_state(node, state, situation)
        if is_busy(situation) and is_unchanged(attempt, situation):
            return STILL_WORKING
        return achieved_if(
            has != request.step.negated, f"{described} is {state}" if has else f"{described} is not {state}"
        )

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"expect {target} {'is not' if step.negated else 'is'} {step.template}"


def _has_state(node: Node, state: str, situation: Situation) -> bool:
    match state:
        case "enabled":
            return "disabled" not in node.states
        case "unchecked":
            return roles.unchecked(node)
        case "selected":
            return "selected" in node.states or "checked" in node.states
        case "focused":
            return situation.screen.view.focused == node.id
        case _:
            return state in node.states
