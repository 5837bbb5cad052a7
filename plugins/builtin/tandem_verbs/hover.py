"""`hover Products`, and `scroll to Pricing`: a target is scrolled to on the way."""

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.verifier.verdicts import NOTHING_CHANGED, by_change
from tandem_core.decision import Verdict
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE, Targeting
from tandem_core.verbs import StepRequest, Verb


class Hover(Verb[None]):
    name = "hover"
    english = (
        "(hover [over|on] | mouse over) <place>",
        "scroll [up|down] to <place>",
    )
    chinese = (
        "[鼠标] 悬停 [在|到|于] <place> [上方|上]",
        "滚动到 <place>",
    )
    examples = ("hover Products",)
    prompt = "hover T"
    traits = evolve(REPEATABLE, may_write=False)
    targeting = Targeting(guesses_plain_text=True)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "hover")

    def verify(self, request: StepRequest) -> Verdict:
        verdict = by_change(request)
        return Verdict("achieved") if verdict == NOTHING_CHANGED else verdict  # Many things show no hover.
