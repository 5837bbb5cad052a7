"""`right-click report.txt`"""

from tandem_actions.compiler.gestures import gui_action
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import StepRequest, Verb


class RightClick(Verb[None]):
    name = "right_click"
    english = ("right-click [on] <place>",)
    chinese = ("(右键点击|右键单击|右击|右键) <place>",)
    examples = ("right-click report.txt",)
    prompt = "right-click T"
    traits = REPEATABLE

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return False  # It only opens a menu.

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "right_click")
