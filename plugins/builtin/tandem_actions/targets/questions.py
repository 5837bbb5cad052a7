"""The questions that a screen is asking: a confirm box, an alert, a file chooser."""

import re
from collections.abc import Sequence
from itertools import islice

from tandem_actions.screen import roles
from tandem_actions.words.tone import has_a_complaint
from tandem_core.protocol import Effect, Node
from tandem_core.screen import Screen

MAX_LABEL_CHARS = 120
MAX_CONFIRMATION_NODES = 25
"""A dialog with more than this is a place to work in, whatever it asks."""
PAGE_SAMPLE = 20
MAX_TEXTS = 10
MAX_DEPTH = 3
"""How many texts with a question mark are looked at, and how far out from each its buttons may stand."""
_PREFIX = "question:"
_DIALOGS = ("dialog", "alertdialog")
_CONFIRMS = re.compile(r"\b(sure|really|confirm)\b|确[定认]", re.IGNORECASE)


def open_questions(screen: Screen) -> tuple[Effect, ...]:
    dialogs = [node for node in screen.nodes if node.role in _DIALOGS and "blocked" not in node.states]
    boxes = [dialog for dialog in dialogs if _is_question(dialog, screen)] or _plain_boxes(screen)
    return tuple(_question(box, screen.descendants(box)) for box in boxes)


def _question(box: Node, inside: Sequence[Node]) -> Effect:
    label = _label(box, inside)
    asks_nothing = len(_buttons(inside)) <= 1 and not _asks((box, *inside)) and not any(map(roles.takes_text, inside))
    return Effect(_PREFIX + box.id, "question", "open", label, notice=asks_nothing and not has_a_complaint(label))


def nodes_of(question: Effect, screen: Screen) -> Sequence[Node]:
    box = screen.get(question.id.removeprefix(_PREFIX))
    return (box, *screen.descendants(box)) if box else ()


def _is_question(dialog: Node, screen: Screen) -> bool:
    if dialog.role == "alertdialog" or dialog.kind in ("message", "file-chooser", "leave"):
        return True
    inside = screen.descendants(dialog)
    is_modal = "modal" in dialog.states or _has_blocked_page(screen)
    if not is_modal or len(inside) > MAX_CONFIRMATION_NODES:
        return False
    buttons = [node for node in inside if node.role == "button"]
    return (_asks((dialog, *inside)) and bool(buttons)) or (
        _only_confirms(inside) and _offers(buttons, "cancel", "no", "取消")
    )


def _has_blocked_page(screen: Screen) -> bool:
    return any("blocked" in node.states for node in screen.nodes[:PAGE_SAMPLE])


def _plain_boxes(screen: Screen) -> list[Node]:
    """Confirmations that are made of plain elements: over the page, beside their button, or in its place."""
    asking = (node for node in screen.nodes if ("?" in node.name or "？" in node.name) and not roles.operable(node))
    boxes = []
    for text in islice((n for n in asking if "blocked" not in n.states and "offscreen" not in n.states), MAX_TEXTS):
        for box in islice(screen.ancestors(text), MAX_DEPTH):
            inside = _first_inside(box, screen)
            buttons = _buttons(inside)
            if len(buttons) < 2:
                continue
            # "Was this helpful?" has two buttons as well, but it neither holds up the page nor offers to cancel.
            insists = _has_blocked_page(screen) or _CONFIRMS.search(text.name) or _offers(buttons, "cancel", "取消")
            if insists and _only_confirms(inside):
                boxes.append(box)
            break
    return boxes


def _first_inside(box: Node, screen: Screen) -> list[Node]:
    """Enough of what it holds to tell whether it is small."""
    start = screen.position[box.id] + 1
    following = screen.nodes[start : start + MAX_CONFIRMATION_NODES + 1]
    return [node for node in following if any(outer.id == box.id for outer in screen.ancestors(node))]


def _buttons(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.role in ("button", "link") or "clickable" in node.states]


def _asks(nodes: Sequence[Node]) -> bool:
    return any(mark in node.name for node in nodes if not roles.operable(node) for mark in "?？")


def _only_confirms(nodes: Sequence[Node]) -> bool:
    """A few words and a choice of buttons, with nothing to fill in."""
    return len(_buttons(nodes)) > 1 and len(nodes) <= MAX_CONFIRMATION_NODES and not any(map(roles.takes_text, nodes))


def _offers(buttons: Sequence[Node], *labels: str) -> bool:
    return any("".join(button.name.casefold().split()) in labels for button in buttons)


def _label(box: Node, inside: Sequence[Node]) -> str:
    if box.kind == "file-chooser" and box.name:
        return box.name
    texts = (node.name for node in (box, *inside) if node.name and not roles.operable(node))
    return " ".join(dict.fromkeys(texts))[:MAX_LABEL_CHARS]
