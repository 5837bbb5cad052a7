"""`triple-click Title`, which selects a line or a paragraph."""

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.writes import pressing_writes
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import Traits
from tandem_core.verbs import StepRequest, Verb
from tandem_verbs.click import Modifiers


class TripleClick(Verb[Modifiers]):
    name = "triple_click"
    english = ("triple-click [on] <place>",)
    chinese = ("三击 <place>",)
    examples = ("triple-click Title",)
    prompt = "triple-click T"
    payload = Modifiers  # The same as a click's, so that the two compare equal.
    traits = Traits(counts_as="click")

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return pressing_writes(node, screen)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "click", clicks=3)
