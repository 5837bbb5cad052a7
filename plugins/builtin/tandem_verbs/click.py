"""`click Save`"""

from collections.abc import Iterable

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.writes import (
    pressing_writes,
)
from tandem_actions.screen import roles
from tandem_actions.screen.calendars import calendar_days
from tandem_actions.screen.options import OPTION, native_options
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.keys import split_modifiers, write_chord
from tandem_steps.targets import parse_target
from tandem_verbs.select import compile_choice, verify_choice

__all__ = ["Modifiers"]

_CLICKED_TEXTS = (roles.TEXTS - {"heading"}) | {"img", "image", "row", "canvas"}
CLICKED = (roles.operable, lambda node: node.role in _CLICKED_TEXTS)
"""A heading or a form that bears a missing button's name does nothing when clicked."""


@frozen
class Modifiers:
    keys: tuple[str, ...] = ()
    """Those that are held down, such as Control."""


class Click(Verb[Modifiers]):
    name = "click"
    english = (
        "<click> <place>",
        "{held:modifiers}<click> <place>",
        "open (target: {label} (tab|menu|drop-down))",
        "(accept: accept|confirm) <dialog>",
        "(dismiss: dismiss|cancel) <dialog>",
    )
    chinese = (
        "<点击> [:] <place>",
        "在 {context} [中|里|内|上] [,] <点击> <place>",
    )
    synonyms = {
        "click": "(click|tap) [on] | click: | tap: | toggle | toggle:",
        "dialog": "[the] (dialog|alert|confirm|confirmation|prompt) [dialog]",
        "点击": "点击|单击|点按|点一下|点_",
    }
    examples = ("click Save", "ctrl+click Inbox", "accept the dialog")
    prompt = "click T [3 times]; ctrl+click T"
    payload = Modifiers
    traits = Traits()
    targeting = Targeting(prefers=CLICKED, clicks=True)

    def build(self, step: Step, match: Match) -> Step:
        if "accept" in match:
            return evolve(step, target=parse_target("OK in the dialog"))
        if "dismiss" in match:
            return evolve(step, target=parse_target("Cancel in the dialog"))
        if "context" in match:
            return evolve(step, target=match.phrase("context", "target", joined_by="的"))
        keys, _ = split_modifiers(match.text("held") + " click")
        return evolve(step, payload=Modifiers(keys))

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        screen = request.situation.screen
        open_lists = (node for node in screen.targets if node.role == "listbox")
        return (*screen.nodes, *native_options(open_lists, request.phrase), *calendar_days(screen, request.phrase))

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return pressing_writes(node, screen)

    def leaves_page(self, attempt: Attempt) -> bool:
        link = attempt.target
        return link is not None and link.role == "link" and link.url.startswith("http") and "#" not in link.url

    def compile(self, request: StepRequest) -> Compiled:
        if _is_on_native_option(request):
            return compile_choice(request)
        return gui_action(request, "click", keys=self.payload_of(request.step).keys)

    def verify(self, request: StepRequest) -> Verdict | None:
        return verify_choice(request) if _is_on_native_option(request) else None

    def render(self, step: Step, target: str, destination: str) -> str:
        keys = self.payload_of(step).keys
        return f"{write_chord(keys)}+click {target}" if keys else f"click {target}"


def _is_on_native_option(request: StepRequest) -> bool:
    """To click an option of a native list is to choose it."""
    node = request.attempt.target
    return node is not None and OPTION in node.id
