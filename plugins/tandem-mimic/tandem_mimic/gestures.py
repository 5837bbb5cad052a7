"""What a person did at the browser, and how it stands in a trace."""

from typing import Any, Literal

from attrs import evolve, frozen

from tandem_actions.screen import roles
from tandem_core.protocol import FileRef, Node
from tandem_core.screen import Screen
from tandem_mimic.mapping import Mapping, locate
from tandem_mimic.trace import Scene

MAX_CANDIDATES = 200
MAX_TIMES = 100
InPage = Literal[
    "click", "double_click", "right_click", "hover", "drag", "scroll", "type_text", "select", "upload", "press_key",
    "other",  # What no step can do.
    "scripted",  # The page itself is about to go back or to close.
]  # fmt: skip
AroundPage = Literal["open", "back", "forward", "reload", "popup", "close_tab", "prompt", "answer", "leave"]
TRACED = {
    "click": "click",
    "double_click": "click",
    "right_click": "click",
    "upload": "click",
    "type_text": "type_text",
    "select": "select",
    "press_key": "press_key",
    "scroll": "scroll",
}
"""The kinds of report that go into a trace, each with the type of its action."""


@frozen
class Report:
    """One message from `watch.js` or from the browser."""

    kind: Literal[InPage, AroundPage]
    ref: str | None = None
    x: int | None = None
    y: int | None = None
    text: str = ""
    items: tuple[str, ...] = ()
    """The options that are chosen, the files, or the keys held during a click."""
    dx: int = 0
    dy: int = 0
    times: int = 1
    private: bool = False


@frozen
class Snapshot:
    """The screen, and its picture if one was taken."""

    screen: Screen
    picture: FileRef | None = None


@frozen
class Gesture:
    """A report, with the screen that the person saw."""

    report: Report
    node_id: str | None
    before: Snapshot
    time: float
    tab: str
    titles: dict[str, str]
    """Of all tabs at the time, by id."""

    @property
    def node(self) -> Node | None:
        return self.before.screen.get(self.node_id)

    @property
    def target(self) -> Node | None:
        """The element that took it or, as for an icon in a button, the nearest one around that it can be for."""
        around = (self.node, *self.before.screen.ancestors(self.node)) if self.node else ()
        if self.report.kind == "scroll":
            return next((node for node in around if "scrollable" in node.states), None)
        return next(filter(roles.operable, around), None)

    def merged_with(self, later: "Gesture") -> "Gesture | None":
        """The two as one, where they are: a click into a field and each key typed there, or turns of the wheel."""
        first = self.report
        second = later.report
        same_node = self.node_id is not None and self.node_id == later.node_id
        if self.tab != later.tab:
            return None
        match first.kind, second.kind:
            case "scroll", "scroll" if first.text == second.text and self.target == later.target:
                return evolve(self, report=evolve(first, dy=first.dy + second.dy))
            case "press_key", "press_key" if first.text == second.text and first.times < MAX_TIMES:
                return evolve(self, report=evolve(first, times=first.times + 1))
            case "select", "click" if same_node:
                return self
        if _replaces(second, first, same_node):
            return evolve(self, report=evolve(second, x=first.x, y=first.y))
        return None

    @property
    def scene(self) -> Scene:
        screen = self.before.screen
        target = self.target
        showing = [node for node in screen.targets if not {"offscreen", "blocked"} & set(node.states)][:MAX_CANDIDATES]
        if target and target not in showing:
            showing.append(target)  # The person may have scrolled to it since the screen was read.
        return Scene(showing, screen.view.url, screen.view.title, self.before.picture)

    @property
    def point(self) -> tuple[int, int] | None:
        return None if self.report.x is None or self.report.y is None else (self.report.x, self.report.y)

    @property
    def mapping(self) -> Mapping:
        view = self.before.screen.view
        target = self.target
        # The wheel scrolls the page, whichever button the pointer happens to rest on.
        point = self.point if target or self.report.kind != "scroll" else None
        return locate(self.scene.candidates, target.id if target else None, point, (view.width, view.height))

    @property
    def action(self) -> dict[str, Any]:
        key = {"scroll": "direction", "press_key": "key"}.get(self.report.kind, "text")
        point = self.point and {"x": self.point[0], "y": self.point[1]}
        text = ", ".join(self.report.items) if self.report.kind == "select" else self.report.text
        kind = TRACED[self.report.kind]
        return {"type": kind, "point": point, key: None if kind == "click" else text}


def _replaces(second: Report, first: Report, same_node: bool) -> bool:
    """Whether the first report was only the beginning of the second."""
    match first.kind, second.kind:
        case "click", "drag" | "upload":
            return True  # What was dragged may be gone by the drop, and a button stands in for a hidden file field.
        case "click", "double_click":
            return same_node
        case "click" | "double_click" | "right_click", "type_text" | "select":
            return same_node
        case ("type_text", "type_text") | ("select", "select"):
            return same_node
        case "other", "other":
            return first.text == second.text
    return False
