"""Offers the text on the screenshot that the tree lacks."""

import re
from collections.abc import Sequence

from PIL import Image

from tandem_core.context import Context
from tandem_core.protocol import Bounds, Node, State
from tandem_core.screen import Screen
from tandem_core.stages import GroundRequest
from tandem_desktop.geometry import as_read, holds
from tandem_ocr.fields import field_of
from tandem_ocr.plugin import OcrOptions
from tandem_ocr.reading import Label, Ocr, Page

SENTENCE_WORDS = 5
"""In a shorter text every word counts: `Save` must not hit `Don't Save`."""
CAPTION_HEIGHT = 26
_COLONS = ":："
_PICTURES = ("canvas", "img", "image", "iframe", "generic", "group", "region", "window", "application", "figure")


def _key(text: str) -> str:
    return re.sub(r"\s+", "", text).casefold()


class OcrGrounder:
    def __init__(self, options: OcrOptions, context: Context) -> None:
        self._context = context
        self._ocr = Ocr(options.min_score)
        self._last: tuple[str, Page] | None = None

    def ground(self, request: GroundRequest) -> Sequence[Node]:
        shot = self._context.screenshot(request.situation.observation)
        if not shot:
            return ()
        if not self._last or self._last[0] != shot.sha256:
            with Image.open(shot.path) as picture:
                self._last = shot.sha256, self._ocr.find(picture)
        screen = request.situation.screen
        written = _written(screen)
        labels = self._ocr.read(self._last[1], lambda box: not any(holds(place, box.centre) for place in written))
        if screen.view.surface == "desktop":
            labels = [label for label in labels if _key(label.text) != _key(screen.view.title)]
        found = _join_wrapped(labels, request.words)
        alone = any(_key(text) == _key(request.words) for text, _, _ in found)
        nodes = []
        for text, bounds, label in found:
            # The name stays whole, so that "not saved" cannot pass for "saved".
            within = None if alone or not label else _within_sentence(label, request.words)
            bounds = within or bounds
            states: tuple[State, ...] = ("blocked", "visual") if _blocked(bounds, screen) else ("visual",)
            name = self._context.secrets.mask(text)
            aliases = (request.words,) if within else ()
            nodes.append(
                Node(f"ocr:{bounds.x},{bounds.y},{bounds.height}", "text", name, bounds, None, None, states, aliases)
            )
            if label and not within and _key(text).rstrip(_COLONS) == _key(request.words).rstrip(_COLONS):
                nodes += _field_node(nodes[-1], self._last[1], screen)
        return nodes


def _field_node(label: Node, page: Page, screen: Screen) -> list[Node]:
    """The field that a label names, unless the tree has it. A click on the label itself seldom moves the caret."""
    box = field_of(label.bounds, page.pixels)
    if box is None or any(holds(place, box.centre) for place in _written(screen)):
        return []
    # Only a colon shows that a text is a label. Without one it may be a button that stands beside a field.
    name = label.name.rstrip(_COLONS + " ")
    is_label = name != label.name
    states: tuple[State, ...] = ("editable", *label.states)
    node_id = f"ocr:field:{box.x},{box.y}"
    return [Node(node_id, "textbox", name if is_label else "", box, None, None, states, () if is_label else (name,))]


def _written(screen: Screen) -> list[Bounds]:
    """Where the tree has the text already, with a role and a state that a picture would lose."""
    parents = {node.parent for node in screen.nodes}
    return [
        node.bounds
        for node in screen.nodes
        if node.role not in _PICTURES and not {"offscreen", "blocked"} & set(node.states)
        if node.value or (node.name and node.id not in parents and "terminal" not in node.states)
    ]


def _blocked(box: Bounds, screen: Screen) -> bool:
    """Whether all that the tree has at this place is behind a dialog or a menu."""
    behind = ["blocked" in node.states for node in screen.nodes if holds(node.bounds, box.centre)]
    return bool(behind) and all(behind)


def _within_sentence(label: Label, words: str) -> Bounds | None:
    parts = [_key(word).strip(".,;:!?\"'()") for word in label.text.split()]
    wanted = words.casefold().split()
    starts = [index for index in range(len(parts)) if parts[index : index + len(wanted)] == wanted]
    if len(parts) < SENTENCE_WORDS or len(starts) != 1 or not wanted:
        return None
    return label.box_of(starts[0], starts[0] + len(wanted) - 1)


def _join_wrapped(labels: Sequence[Label], words: str) -> list[tuple[str, Bounds, Label | None]]:
    """Each text with its place, and with its label if it is a single line.

    A long name under an icon runs over several centred lines, none of which names the file alone.
    """
    stacks: list[list[Label]] = []
    for label in sorted(labels, key=lambda label: label.patch.bounds.y):
        stack = next((stack for stack in stacks if _continues(stack[-1].patch.bounds, label.patch.bounds)), None)
        if stack:
            stack.append(label)
        else:
            stacks.append([label])
    found: list[tuple[str, Bounds, Label | None]] = []
    for stack in stacks:
        boxes = [label.patch.bounds for label in stack]
        text = " ".join(label.text for label in stack)
        asked = _key(text) == _key(words)
        # Lines that start at one margin are a list, and large ones a menu.
        caption = max(box.x for box in boxes) - min(box.x for box in boxes) > 4 and boxes[0].height <= CAPTION_HEIGHT
        if len(stack) > 1 and (asked or (caption and len(stack) <= 4)):
            found.append((words if asked else text, boxes[0], None))
        else:
            found += [(label.text, label.patch.bounds, label) for label in stack]
    return as_read(found, lambda item: item[1])


def _continues(above: Bounds, below: Bounds) -> bool:
    pitch = below.centre[1] - above.centre[1]
    return abs(above.centre[0] - below.centre[0]) <= 5 and 0.5 < pitch / max(above.height, below.height) < 1.15
