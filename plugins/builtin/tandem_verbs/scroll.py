"""`scroll down in Results`. The step's text is the direction."""

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.screen import roles
from tandem_actions.verifier.verdicts import NOTHING_CHANGED, STILL_WORKING, by_change, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.wording import part

DIRECTIONS = ("up", "down", "left", "right", "top", "bottom")


class Scroll(Verb[None]):
    name = "scroll"
    english = (
        "scroll <way> [(in|on|inside|within) {target}]",
        "scroll [up|down] to [the] (<edge> | (bottom: end)) [of the page | (in|of) {target}]",
        "scroll {target} [to the] (<way>|<edge>)",
    )
    chinese = ("[<in>] (向|往|滚动到) <方向> [滚动]",)
    synonyms = {
        "way": "(up: up)|(down: down)|(left: left)|(right: right)",
        "edge": "(top: top)|(bottom: bottom)",
        "方向": "(up: 上)|(down: 下)|(left: 左)|(right: 右)|(top: 顶部)|(bottom: 底部)",
    }
    examples = ("scroll down in Results", "scroll down", "scroll to top")
    prompt = "scroll down [in T]"
    traits = evolve(REPEATABLE, may_write=False)
    targeting = Targeting(prefers=(lambda node: "scrollable" in node.states, roles.anything), guesses_plain_text=True)

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, template=next(direction for direction in DIRECTIONS if direction in match))

    def compile(self, request: StepRequest) -> Compiled:
        if is_busy(request.situation):
            return Compiled(problem=STILL_WORKING.evidence)
        return gui_action(request, "scroll", text=request.step.text, secrets=request.step.secrets)

    def verify(self, request: StepRequest) -> Verdict:
        verdict = by_change(request)
        before = request.situation.previous
        # The screen's digest leaves out where things are.
        has_moved = verdict == NOTHING_CHANGED and before is not None and before.view.nodes != request.screen.view.nodes
        return Verdict("achieved") if has_moved else verdict

    def render(self, step: Step, target: str, destination: str) -> str:
        way = f"to {step.template}" if step.template in ("top", "bottom") else step.template
        return f"scroll {way}{part('in', target)}"
