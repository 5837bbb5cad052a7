"""What a person did in a page, as a trace's action and as a step."""

from typing import Any, Literal

from attrs import evolve, frozen

from tandem_actions import roles
from tandem_actions.describe import describe
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import FileRef, Node
from tandem_core.screen import Screen
from tandem_mimic.mapping import Mapping, locate
from tandem_mimic.trace import Scene
from tandem_steps.render import render

MAX_CANDIDATES = 200


@frozen
class Report:
    """One message from `watch.js`."""

    kind: Literal["click", "type_text", "select", "press_key", "scroll", "answer"]
    ref: str | None = None
    x: int | None = None
    y: int | None = None
    text: str = ""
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

    @property
    def target(self) -> Node | None:
        """The element that took it or, as for an icon in a button, the nearest one around that it can be for."""
        screen = self.before.screen
        node = screen.get(self.node_id)
        around = (node, *screen.ancestors(node)) if node else ()
        if self.report.kind == "scroll":
            return next((node for node in around if "scrollable" in node.states), None)
        return next(filter(roles.operable, around), None)

    def continued(self, later: "Gesture") -> "Gesture | None":
        """The two as one, where they are: a click into a field and each key typed there, or turns of the wheel."""
        first, second = self.report, later.report
        if first.kind == second.kind == "scroll":
            return self if (first.text, self.target) == (second.text, later.target) else None
        same = self.node_id is not None and self.node_id == later.node_id
        if same and second.kind in ("type_text", "select") and first.kind in ("click", second.kind):
            return evolve(self, report=evolve(second, x=first.x, y=first.y))
        return None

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
        return {"type": self.report.kind, "point": point, key: self.report.text}

    def step(self, placeholders: set[str]) -> str:
        """A line for the steps file: a comment, if it cannot be replayed. Only `placeholders` may stand in it."""
        kind, text, target = self.report.kind, self.report.text, self.target
        if kind == "answer":
            return f"click {text}"
        if kind == "press_key":
            return render(Step("press", "", arguments=(text,)))
        verb = kind.removesuffix("_text")
        if verb == "click" and target and target.role in ("checkbox", "radio", "switch"):
            verb = "uncheck" if "checked" in target.states and target.role != "radio" else "check"
        words = describe(target, self.before.screen, verb) if target else None
        if not words and verb != "scroll":
            return f"# Not replayed: a {verb} on something that steps cannot name."
        if not placeholders.issuperset(PLACEHOLDER.findall(text)):
            return "# Not replayed: text with double braces, which steps would read as a variable."
        return render(Step(verb, "", template=text), words)
