"""`back`, `forward` and `reload`"""

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.verifier.verdicts import by_receipt
from tandem_core.decision import Verdict
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import StepRequest, Verb

_LEAVES_PAGE = evolve(REPEATABLE, leaves_page=True)


class Back(Verb[None]):
    name = "back"
    english = ("[go|navigate] back",)
    chinese = ("返回 [上一页] | 后退",)
    examples = ("back",)
    prompt = "back"
    traits = _LEAVES_PAGE

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "back")


class Forward(Verb[None]):
    name = "forward"
    english = ("[go] forward",)
    chinese = ("前进",)
    examples = ("forward",)
    traits = _LEAVES_PAGE

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "forward")


class Reload(Verb[None]):
    name = "reload"
    english = ("(reload|refresh) [[the] page]",)
    chinese = ("刷新 [页面]",)
    examples = ("reload",)
    traits = evolve(_LEAVES_PAGE, may_repeat=False)  # On the page that answered a form, it sends the form again.

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "reload")

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)
