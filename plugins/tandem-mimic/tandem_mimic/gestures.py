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
TRACED = {kind: kind for kind in ("type_text", "select", "press_key", "scroll")} | dict.fromkeys(
    ("click", "double_click", "right_click", "upload"), "click"
)
"""The kinds that a trace has an action for."""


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
class Sight:
    """The screen, and its picture if one was taken."""

    screen: Screen
    picture: FileRef | None = None


@frozen
class Gesture:
    report: Report
    node_id: str | None
    before: Sight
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

    def continued(self, later: "Gesture") -> "Gesture | None":
        """The two as one, where they are: a click into a field and each key typed there, or turns of the wheel."""
        first, second = self.report, later.report
        same = self.node_id is not None and self.node_id == later.node_id
        match first.kind, second.kind:
            case _ if self.tab != later.tab:
                return None
            case "scroll", "scroll" if (first.text, self.target) == (second.text, later.target):
                return evolve(self, report=evolve(first, dy=first.dy + second.dy))
            case "press_key", "press_key" if first.text == second.text and first.times < MAX_TIMES:
                return evolve(self, report=evolve(first, times=first.times + 1))
            case "select", "click" if same:
                return self
            # What was dragged may be gone by the drop, and a button stands in for a hidden file field.
            case "click", "drag" | "upload":
                pass
            case "click", "double_click" if same:
                pass
            case "click" | "double_click" | "right_click", "type_text" | "select" if same:
                pass
            case "type_text" | "select", _ if same and first.kind == second.kind:
                pass
            case "other", "other" if first.text == second.text:
                pass
            case _:
                return None
        return evolve(self, report=evolve(second, x=first.x, y=first.y))

    @property
    def scene(self) -> Scene:
        screen, target = self.before.screen, self.target
        showing = [node for node in screen.targets if not {"offscreen", "blocked"} & set(node.states)][:MAX_CANDIDATES]
        # The person may have scrolled to it since the screen was read.
        return Scene(
            [*showing, target] if target and target not in showing else showing,
            screen.view.url,
            screen.view.title,
            self.before.picture,
        )

    @property
    def point(self) -> tuple[int, int] | None:
        return None if self.report.x is None or self.report.y is None else (self.report.x, self.report.y)

    @property
    def mapping(self) -> Mapping:
        view, target = self.before.screen.view, self.target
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
