"""`drag Task to Done`

What was dragged must have arrived, or the app must have taken it in some other way. That the screen changed proves
nothing, since the press alone selects things.
"""

import math

from attrs import frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, enclosing, same_column
from tandem_actions.screen.tables import is_sheet_cell
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_core.decision import Attempt, Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled, Situation
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb

MIN_MOVE = 8
"""A smaller shift, in pixels, comes from a border or a shadow that marks the selection."""
SMALLER = 0.9

DRAWN = Verdict("unconfirmed", "delivered, but what a drag does to a drawing cannot be read back")
SELECTS = Verdict("unconfirmed", "delivered, but what a drag selects there cannot be read back")
WROTE = Verdict("achieved", "the app sent a change")


class Drag(Verb[None]):
    name = "drag"
    english = (
        "drag <place> (to|onto|into) <destination>",
        "drag <place> by {to:offset}[px]",
        "drag <place> by {to:offset} (px|pixels)",
    )
    chinese = ("(拖动|拖拽|将|把) <place> [拖动|拖拽|拖] (到|至) <destination>",)
    synonyms = {"destination": "{destination} [at {to:point}]"}
    examples = ("drag Task to Done", "drag Handle by 40, -10")
    prompt = "drag T to T"
    traits = Traits(presses=False)
    targeting = Targeting(guesses_plain_text=True)

    def build(self, step: Step, match: Match) -> Step:
        if "to" in match.unquoted_words("destination")[1:-1]:
            raise UsageError('"to" stands twice. Quote the labels, as in: drag "Add to list" to "Done"')
        return step

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "drag")

    def verify(self, request: StepRequest) -> Verdict:
        return _dragged(request.attempt, request.situation)

    def render(self, step: Step, target: str, destination: str) -> str:
        if step.to and not destination:
            return f"drag {target} by {step.to[0]}, {step.to[1]}"
        return f"drag {target} to {destination}"


@frozen
class Scene:
    """What is dragged and where it should go, on one screen."""

    screen: Screen
    source: Node
    destination: Node

    @property
    def offset(self) -> tuple[int, int]:
        """Where the source lies as seen from the destination, which scrolling does not change."""
        ours = self.source.bounds
        theirs = self.destination.bounds
        return ours.x - theirs.x, ours.y - theirs.y

    def branch(self, node: Node, other: Node) -> Node:
        """The outermost box around `node` that does not hold `other`."""
        shared = {other.id, *(outer.id for outer in self.screen.ancestors(other))}
        own = [outer for outer in self.screen.ancestors(node) if outer.id not in shared]
        return own[-1] if own else node

    @property
    def shared_area(self) -> float:
        """The size of the innermost box that holds both."""
        around = {outer.id for outer in self.screen.ancestors(self.source)}
        boxes = (self.destination, *self.screen.ancestors(self.destination))
        box = next((outer.bounds for outer in boxes if outer.id in around), None)
        return box.width * box.height if box else math.inf

    @property
    def nodes_between(self) -> int:
        """How many named nodes stand between the source's box and the destination's."""
        boxes = self.branch(self.source, self.destination), self.branch(self.destination, self.source)
        first, second = sorted(boxes, key=lambda box: self.screen.position[box.id])
        start = self.screen.position[first.id] + len(self.screen.descendants(first)) + 1
        return sum(bool(node.name) for node in self.screen.nodes[start : self.screen.position[second.id]])


def _dragged(attempt: Attempt, situation: Situation) -> Verdict:
    if is_busy(situation):
        return STILL_WORKING  # A card may be on its way back, or the server may yet refuse it.
    before = situation.previous
    screen = situation.screen
    ends = [candidate.target for candidate in attempt.chosen]
    if before is None or not all(node.id in before.position for node in ends):
        return DRAWN  # It was found on the screenshot.
    wrote = any(write.state != "rejected" for write in situation.effects.writes_of(attempt.number))
    if len(ends) == 1:
        return _dragged_by(ends[0], before, screen, wrote)
    verdict = _dragged_to(before, screen, *ends)
    if verdict:
        return verdict
    if wrote:
        return WROTE
    if any(node.role in roles.POPUPS and not before.get(node.id) for node in screen.nodes):
        return Verdict("unconfirmed", "the drop opened a question")
    if any(_is_drawing(node, before) for node in ends):
        return DRAWN
    if selection := _selected_between(before, screen, *ends):
        return selection
    return Verdict("pending", f"nothing arrived at {attempt.chosen[1].describe()}")


def _dragged_by(source: Node, before: Screen, screen: Screen, wrote: bool) -> Verdict:
    """With no destination, anything that moved or changed will do."""
    now = screen.get(source.id)
    # A target that was scrolled into view has moved whatever the drag did.
    moved = now is not None and "offscreen" not in source.states and now.bounds != source.bounds
    if moved or now is None or now.value != source.value:
        return Verdict("achieved", "it moved")
    if wrote:
        return WROTE
    if screen.digest != before.digest:
        return Verdict("achieved", "the screen changed")
    if _is_drawing(source, before) or screen.view.nodes != before.view.nodes:
        return DRAWN
    return Verdict("pending", "nothing moved")


def _dragged_to(before: Screen, screen: Screen, source: Node, destination: Node) -> Verdict | None:
    """None if both are as they were."""
    sources = _same_things(source, before, screen)
    if not sources:
        return Verdict("achieved", "it has left its place")
    target = next(iter(_same_things(destination, before, screen)), None) or screen.get(destination.id)
    if target is None:
        # An empty place says "Drop here" until something is in it.
        replaced = sources[0].bounds != source.bounds and _overlap(sources[0].bounds, destination.bounds)
        joined = source.parent != destination.parent == sources[0].parent
        return Verdict("achieved", "it arrived") if replaced or joined else None
    was = Scene(before, source, destination)
    scenes = [Scene(screen, node, target) for node in sources if node.id != target.id]
    # A namesake that was there already has not arrived, but a copy has.
    twins = [Scene(before, twin, destination) for twin in _same_things(source, before, before)]
    if sum(_arrived(was, scene) for scene in scenes) > sum(_arrived(was, twin) for twin in twins):
        return Verdict("achieved", "it arrived")
    if scenes and _went_astray(was, scenes[0]):
        return Verdict("pending", "it moved, but not to the destination")
    if _took_something(was, target, screen):
        return Verdict("achieved", "the destination changed")
    if _all_selected(sources[0], target) and not _all_selected(source, destination):
        return Verdict("achieved", "both are selected")
    return None


def _all_selected(*nodes: Node) -> bool:
    return all("selected" in node.states for node in nodes)


def _selected_between(before: Screen, screen: Screen, source: Node, destination: Node) -> Verdict | None:
    """Across a spreadsheet's cells or an editor's text a drag selects, and their nodes do not say so."""
    if is_sheet_cell(source) and is_sheet_cell(destination):
        ranges = (f"{source.name}:{destination.name}", f"{destination.name}:{source.name}")
        named = next((node.value for node in screen.targets if node.role == "textbox" and node.value in ranges), None)
        return Verdict("achieved", f"{named} is selected") if named else SELECTS
    editor = _editor_of(source, before)
    return SELECTS if editor and editor is _editor_of(destination, before) else None


def _editor_of(text: Node, screen: Screen) -> Node | None:
    if text.role not in roles.TEXTS or "draggable" in text.states:
        return None
    return enclosing(text, screen, ("textbox",))


def _text(node: Node, screen: Screen) -> str:
    return node.name or content(node, screen)


def _same_things(node: Node, before: Screen, screen: Screen) -> list[Node]:
    """What stands for the node now, its own self first. An app may draw a list anew, or reuse its elements."""
    text = _text(node, before)
    own = screen.get(node.id)
    alike = [other for other in screen.nodes if text and other.role == node.role and _text(other, screen) == text]
    alike = alike or [other for other in screen.nodes if text and other.name == text and not before.get(other.id)]
    if not alike:
        return [own] if own else []
    return sorted(alike, key=lambda other: (other is not own, other.id in before.position))


def _moved(was: Scene, now: Scene) -> bool:
    return math.dist(was.offset, now.offset) >= MIN_MOVE


def _arrived(was: Scene, now: Scene) -> bool:
    if not _moved(was, now):
        return False
    source = now.source.bounds
    destination = now.destination.bounds
    if _overlap(source, destination):
        return True
    if same_column(source, destination) and not same_column(was.source.bounds, was.destination.bounds):
        return True
    if now.shared_area < was.shared_area * SMALLER:
        return True  # It has joined the destination's column or list.
    # In a list that is sorted by dragging, it ends up beside the destination.
    passed = any(old * new < 0 for old, new in zip(was.offset, now.offset, strict=True))
    is_item = _text_of_item(now) in _text_of_item(was)
    return is_item and now.nodes_between == 0 and (passed or was.nodes_between > 0)


def _text_of_item(scene: Scene) -> str:
    """What the source's own row, or its whole column, says. A row's number changes as it moves."""
    text = content(scene.branch(scene.source, scene.destination), scene.screen)
    return "".join(character for character in text if not character.isdigit())


def _went_astray(was: Scene, now: Scene) -> bool:
    """Whether the source itself moved. It may also be that the destination grew, and pushed it aside."""

    def neighbours(scene: Scene) -> list[str]:
        index = scene.screen.position[scene.source.id]
        return [node.name for node in scene.screen.nodes[:index] if node.name][-1:]

    reordered = neighbours(was) != neighbours(now) and len(now.screen.nodes) <= len(was.screen.nodes) + 1
    return _moved(was, now) and (reordered or not same_column(was.source.bounds, now.source.bounds))


def _took_something(was: Scene, target: Node, screen: Screen) -> bool:
    """Whether the destination says something else now, or its box holds more, as after a drop from a palette."""
    before = was.screen
    destination = was.destination
    if target.id == destination.id and (content(target, screen), target.value) != (
        content(destination, before),
        destination.value,
    ):
        return True
    box = screen.get(target.parent)
    if (
        box is None
        or target.role not in roles.TEXTS
        or any(box.id == outer.id for outer in before.ancestors(was.source))
    ):
        return False
    earlier = before.get(box.id)
    held = len(before.descendants(earlier)) if earlier else 1
    is_title = next(node for node in screen.descendants(box) if node.name or node is target) is target
    return is_title and len(screen.descendants(box)) > held


def _overlap(a: Bounds, b: Bounds) -> bool:
    return same_column(a, b) and min(a.y + a.height, b.y + b.height) > max(a.y, b.y)


def _is_drawing(node: Node, screen: Screen) -> bool:
    """A canvas, a part of a diagram, or an empty surface that a script draws on."""
    if node.role == "canvas" or node.role.startswith("graphics"):
        return True
    is_blank = node.role in ("generic", "img") and not content(node, screen)
    return is_blank or any(outer.role in ("img", "canvas") for outer in screen.ancestors(node))
