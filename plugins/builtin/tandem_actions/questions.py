"""The questions that a screen is asking: a confirm box, an alert, a file chooser."""

from collections.abc import Sequence

from tandem_actions import roles
from tandem_core.protocol import Effect, Node
from tandem_core.screen import Screen

MAX_LABEL_CHARS = 120
MAX_CONFIRMATION_NODES = 25
"""A dialog with more than this is a place to work in, whatever it asks."""
PAGE_SAMPLE = 20
_PREFIX = "question:"


def open_questions(screen: Screen) -> tuple[Effect, ...]:
    dialogs = [node for node in screen.nodes if node.role in ("dialog", "alertdialog")]
    asking = [(d, screen.descendants(d)) for d in dialogs if "blocked" not in d.states and _is_question(d, screen)]
    if not dialogs and (overlay := _overlay(screen)) and _asks(overlay) and _only_confirms(overlay):
        asking.append((overlay[0], overlay))
    return tuple(Effect(_PREFIX + box.id, "question", "open", _label(box, inside)) for box, inside in asking)


def nodes_of(question: Effect, screen: Screen) -> Sequence[Node]:
    box = screen.get(question.id.removeprefix(_PREFIX))
    if box is None:
        return ()
    return (box, *screen.descendants(box)) if box.role in ("dialog", "alertdialog") else _overlay(screen)


def _is_question(dialog: Node, screen: Screen) -> bool:
    if dialog.role == "alertdialog" or dialog.kind in ("message", "file-chooser"):
        return True
    inside = screen.descendants(dialog)
    is_modal = "modal" in dialog.states or _has_blocked_page(screen)
    if not is_modal or len(inside) > MAX_CONFIRMATION_NODES:
        return False
    buttons = [node for node in inside if node.role == "button"]
    return (_asks((dialog, *inside)) and bool(buttons)) or (_only_confirms(inside) and _offers_to_cancel(buttons))


def _has_blocked_page(screen: Screen) -> bool:
    return any("blocked" in node.states for node in screen.nodes[:PAGE_SAMPLE])


def _overlay(screen: Screen) -> tuple[Node, ...]:
    """What lies over the page, where that is a dialog made of plain elements."""
    if not _has_blocked_page(screen):
        return ()
    parents = {node.parent for node in screen.nodes}
    return tuple(node for node in screen.nodes if "blocked" not in node.states and node.id not in parents)


def _asks(nodes: Sequence[Node]) -> bool:
    return any(mark in node.name for node in nodes if not roles.operable(node) for mark in "?？")


def _only_confirms(nodes: Sequence[Node]) -> bool:
    """A few words and a choice of buttons, with nothing to fill in."""
    buttons = [node for node in nodes if node.role == "button" or "clickable" in node.states]
    return len(buttons) > 1 and len(nodes) <= MAX_CONFIRMATION_NODES and not any(map(roles.takes_text, nodes))


def _offers_to_cancel(buttons: Sequence[Node]) -> bool:
    return any("".join(button.name.casefold().split()) in ("cancel", "no", "取消") for button in buttons)


def _label(box: Node, inside: Sequence[Node]) -> str:
    if box.kind == "file-chooser" and box.name:
        return box.name
    texts = (node.name for node in (box, *inside) if node.name and not roles.operable(node))
    return " ".join(dict.fromkeys(texts))[:MAX_LABEL_CHARS]
