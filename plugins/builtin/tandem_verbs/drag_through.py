"""`drag the canvas at 10, 10 through 50, 20 and 90, 60`: one stroke, as for a signature or a lasso."""

import re

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.verifier.verdicts import by_change
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Anchor, GuiAction
from tandem_core.stages import Compiled
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb


@frozen
class Path:
    points: tuple[tuple[int, int], ...] = ()
    """In pixels from the target's top left corner. The last is where the button is let go."""


class DragThrough(Verb[Path]):
    name = "drag_through"
    english = ("drag <place> through {points:points}",)
    chinese = ("(拖动|拖拽) <place> 经过 {points:points}",)
    examples = ("drag the canvas at 10, 10 through 50, 20 and 90, 60",)
    payload = Path
    traits = Traits(presses=False)
    targeting = Targeting(guesses_plain_text=True)

    def build(self, step: Step, match: Match) -> Step:
        points = re.findall(r"(\d+), ?(\d+)", match.text("points"))
        return evolve(step, payload=Path(tuple((int(x), int(y)) for x, y in points)))

    def compile(self, request: StepRequest) -> Compiled:
        assert request.target
        box = request.target.bounds
        if "offscreen" in request.target.states:
            return Compiled(
                problem=f'the {request.target.role} "{request.target.name}" is off screen; scroll to it first'
            )
        points = [(box.x + x, box.y + y) for x, y in self.payload_of(request.step).points]
        start = gui_action(request, "drag", via=tuple(points[:-1]))
        if not isinstance(start.action, GuiAction):
            return start
        return Compiled(evolve(start.action, destination=Anchor(*points[-1])))

    def verify(self, request: StepRequest) -> Verdict:
        return by_change(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        points = " and ".join(f"{x}, {y}" for x, y in self.payload_of(step).points)
        return f"drag {target} through {points}"

    def fingerprint(self, step: Step) -> tuple[str | None, tuple[str, ...]]:
        return None, tuple(f"{x},{y}" for x, y in self.payload_of(step).points)
