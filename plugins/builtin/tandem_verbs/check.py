"""`check Terms` and `uncheck Terms`. Neither clicks a box that is as it should be."""

from typing import ClassVar

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.screen import roles
from tandem_actions.screen.reading import toggle_state
from tandem_actions.verifier.verdicts import GONE, achieved_if, current
from tandem_core.decision import Verdict
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import StepRequest, Verb


def unknown_state(node: Node) -> str:
    return f"the page does not tell whether {roles.called(node)} is on or off"


class Check(Verb[None]):
    name = "check"
    english = ("(check|tick|enable|<turn> on) {target}", "<turn> {target} on")
    chinese = ("(勾选|选中) {target}",)
    examples = ("check Terms",)
    prompt = "check T"
    traits = evolve(REPEATABLE, fills_form=True, toggles=True)
    wanted: ClassVar[bool] = True

    def accepts(self, node: Node) -> bool:
        return roles.checkable(node)

    def restate(self, step: Step, screen: Screen) -> Step:
        """`check this row` means the row's checkbox."""
        if not (step.target and step.target.item) or not all(query.ref for query in step.target.readings):
            return step
        readings = tuple(Query(role="checkbox", scope=query) for query in step.target.readings)
        return evolve(step, target=evolve(step.target, readings=readings))

    def compile(self, request: StepRequest) -> Compiled:
        node = request.attempt.target
        assert node
        if not self.wanted and node.role == "radio" and "checked" in node.states:
            return Compiled(problem="a radio button cannot be unchecked; check another one")
        if roles.has_unknown_state(node):
            return Compiled(problem=f"{unknown_state(node)}. To flip it whichever it is, `click` it")
        is_as_wanted = "checked" in node.states if self.wanted else roles.unchecked(node)
        return Compiled() if is_as_wanted else gui_action(request, "click")

    def verify(self, request: StepRequest) -> Verdict:
        assert request.attempt.target
        node = current(request.attempt.target, request.screen)
        if node is None:
            return GONE
        if roles.has_unknown_state(node):
            return Verdict("pending", unknown_state(node))
        is_as_wanted = "mixed" not in node.states and ("checked" in node.states) == self.wanted
        return achieved_if(is_as_wanted, f"it is {toggle_state(node)}")


class Uncheck(Check):
    name = "uncheck"
    english = ("(un-check|un-tick|disable|<turn> off) {target}", "<turn> {target} off")
    chinese = ("(取消勾选|取消选中) {target}",)
    examples = ("uncheck Terms",)
    prompt = "uncheck T"
    wanted = False
