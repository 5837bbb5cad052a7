"""`switch to tab Invoice` and `close tab`. On a desktop, the tabs are its windows."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.scope import nth
from tandem_actions.screen import roles
from tandem_actions.verifier.verdicts import by_receipt
from tandem_actions.words.text import key, mentions
from tandem_core.decision import Candidate, Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Bounds, GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled
from tandem_core.traits import REPEATABLE, Targeting
from tandem_core.verbs import StepRequest, Verb

WINDOW = "window:"
"""Tabs are not in the tree. Each is offered as a node whose id starts with this."""


def _windows_called(label: str, nodes: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """By a part of the title or the address, and then by number."""
    windows = [node for node in nodes if node.role == "window"]
    yield [window for window in windows if mentions(window.name, label) or mentions(window.url, label)]
    if key(label) == "new":
        yield nth(windows, -1)
    elif key(label).isdecimal():
        yield nth(windows, int(key(label)))


class SwitchTab(Verb[None]):
    name = "switch_tab"
    english = ("(switch|go) to [the] (tab|window) {target}", "switch to {target} (tab|window)")
    chinese = ("切换到 (标签页|标签|窗口) {target}",)
    examples = ("switch to tab Invoice",)
    prompt = "switch to tab TITLE"
    traits = REPEATABLE
    targeting = Targeting(
        prefers=(lambda node: node.role == "window", roles.anything), guesses_plain_text=True, fallback=_windows_called
    )

    def candidates(self, request: CandidateRequest) -> Iterator[Node | Candidate]:
        screen = request.situation.screen
        for tab in screen.view.tabs:
            yield Node(WINDOW + tab.id, "window", tab.title, Bounds(0, 0, 0, 0), url=tab.url)
        # A page's own tabs are switched to by a click.
        yield from (Candidate("click", node) for node in screen.nodes if node.role == "tab")

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return False

    def compile(self, request: StepRequest) -> Compiled:
        node = request.attempt.target
        assert node
        if node.id.startswith(WINDOW):
            return Compiled(GuiAction("switch_tab", text=node.id.removeprefix(WINDOW)))
        return gui_action(request, "click")

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"switch to tab {target}"


class CloseTab(Verb[None]):
    name = "close_tab"
    english = ("close [the|this] (tab|window)",)
    chinese = ("关闭 (标签页|窗口)",)
    examples = ("close tab",)
    traits = evolve(REPEATABLE, leaves_page=True)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "close_tab")

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return "close tab"
