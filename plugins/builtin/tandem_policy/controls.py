"""Which controls an action sets off, besides the one that it names, and which costly acts those carry out."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve

from tandem_actions.screen import roles
from tandem_actions.words import acts
from tandem_actions.words.acts import Act
from tandem_actions.words.text import mentions, plain
from tandem_core.protocol import Anchor, GuiAction, Node
from tandem_core.screen import Screen
from tandem_policy.move import Move

NEARBY_NODES = 40
LABEL_PARTS = 8
MAX_COMMAND_WORDS = 5
"""A longer text that is not a button is a title, such as the subject of an email."""

_PRESSES = ("click", "double_click", "download")
_DIALOGS = ("dialog", "alertdialog")
_COMMANDS = roles.MENU_ITEMS | {"button"}
_PLACES = roles.FIELDS | roles.TABLES | {"tab", "treeitem", "columnheader", "heading", "form", *_DIALOGS}
SEARCH = re.compile(r"search|filter|find|搜索|筛选|查找", re.IGNORECASE)


def triggered(move: Move) -> list[Node]:
    """The controls that the action presses, each with all of its label as its name."""
    screen = move.screen
    return [_with_label(_control_around(node, screen), screen) for node in _pressed(move)]


def _pressed(move: Move) -> Iterator[Node]:
    node = move.node
    screen = move.screen
    action = move.action
    if not isinstance(action, GuiAction):
        return
    if move.kind == "open":  # Opening a link's address is as good as clicking it.
        yield from (link for link in screen.nodes if link.role == "link" and link.url == move.address)
    elif move.kind in _PRESSES and node:
        yield node
        yield from under(action.target, node, screen)
    elif move.kind == "drag" and node:  # Let go where it began, it is a click.
        yield from (part for part in (node, *under(action.target, node, screen)) if _holds(part, action.destination))
    elif _presses_enter(move):
        yield from _entered(move)
    elif node and not roles.takes_text(node) and (" " in move.keys or (move.kind == "type" and " " in move.text)):
        yield node


def _holds(node: Node, point: Anchor | None) -> bool:
    box = node.bounds
    return point is not None and box.x <= point.x < box.x + box.width and box.y <= point.y < box.y + box.height


def under(point: Anchor | None, node: Node, screen: Screen) -> list[Node]:
    """The controls and frames at the place where a click on `node` lands."""
    if point and point.id is None:
        around: Sequence[Node] = screen.nodes
    else:
        around = screen.descendants(node) if screen.get(node.id) else ()
    there = (other for other in around if _holds(other, point) and "blocked" not in other.states)
    return [other for other in there if roles.operable(other) or other.role == "iframe"]


def _control_around(node: Node, screen: Screen) -> Node:
    """The text or the icon that was aimed at may be part of a button."""
    if node.role in roles.CONTROLS:
        return node
    return next((outer for outer in screen.ancestors(node) if outer.role in _COMMANDS | {"link"}), node)


def _with_label(node: Node, screen: Screen) -> Node:
    if node.name or not screen.get(node.id) or not roles.operable(node):
        return node
    parts = screen.descendants(node)[:LABEL_PARTS]
    aliases = (*node.aliases, *(alias for part in parts if not part.name for alias in part.aliases))
    return evolve(node, name=" ".join(part.name for part in parts if part.name), aliases=aliases)


def _presses_enter(move: Move) -> bool:
    if move.kind == "type":
        in_text = move.receiver is not None and "multiline" in move.receiver.states
        return bool(re.search(r"[\r\n]", move.text)) and not in_text
    return any(key.endswith("Enter") for key in move.keys)


def _entered(move: Move) -> Iterator[Node]:
    """Enter presses the control that has the focus or, from a field, the button that sends the field's form."""
    node = move.node
    screen = move.screen
    shortcut = bool(move.keys & {"Control", "Meta"})
    if node is None:
        dialog = next((n for n in reversed(screen.nodes) if n.role in _DIALOGS and "blocked" not in n.states), None)
        yield from _buttons(screen.descendants(dialog)) if dialog else ()
        return
    in_field = roles.takes_text(node) or node.role in ("checkbox", "radio", "switch", *_DIALOGS)
    if not in_field:
        yield node
    if not (in_field or shortcut or "\t" in move.text):
        return
    buttons = _submit_buttons(node, screen)
    if "multiline" in node.states and not shortcut:  # It makes a new line, except in a chat.
        buttons = [button for button in buttons if "send" in acts.of_control(button)]
    yield from buttons


def _buttons(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.role == "button" and "file" not in node.states]


def _submit_buttons(field: Node, screen: Screen) -> list[Node]:
    """The one that the form declares. Where that is not known, all that it may be."""
    if not screen.get(field.id):
        return []
    around = (field, *screen.ancestors(field))
    form = next((node for node in around if node.role in ("form", "search", *_DIALOGS)), None)
    buttons = _buttons(screen.descendants(form)) if form else []
    declared = [button for button in buttons if button.kind == "submit"]
    if declared and form and form.role == "form":
        return declared[:1]
    if field.role == "searchbox" or SEARCH.search(" ".join((field.name, *field.aliases))):
        return buttons[:1] if form and form.role == "form" else []
    if buttons:
        return buttons
    # A script may send a field that has no form, and a form's button may stand outside it.
    start = screen.position[field.id] + 1
    following = takewhile(lambda node: node.role not in roles.ROWS | roles.TABLES, screen.nodes[start:][:NEARBY_NODES])
    first = next(iter(_buttons(list(following))), None)
    if first is None:
        return []
    beside = takewhile(lambda node: node.role == "button", screen.nodes[screen.position[first.id] :])
    return [button for button in beside if button is first or "delete" not in acts.of_control(button)]


def carried_out(move: Move, instruction: str) -> dict[Act, str]:
    """The costly acts of an action, each with the words on the screen that show it."""
    screen = move.screen
    found: dict[Act, str] = {}
    for control in triggered(move):
        label = control.name or next(iter(control.aliases), "")
        found |= dict.fromkeys(sorted(_of_control(control, screen, instruction)), label)
        if control.role not in _PLACES and acts.agrees(label):
            found |= _agreed_to(control, screen)
    if move.kind == "select":
        found |= dict.fromkeys(sorted(acts.named_by(move.text, "option")), move.text)
    chosen = move.request.attempt.chosen
    if move.kind == "drag" and len(chosen) > 1:
        place = chosen[1].target
        if "delete" in acts.of_control(evolve(place, role="button")):
            found["delete"] = place.name
    if _is_delete_key(move):
        found["delete"] = move.text
    return found


def _of_control(control: Node, screen: Screen, instruction: str) -> frozenset[Act]:
    named = acts.of_control(control)
    if not named or control.role in _PLACES:
        return frozenset()
    words = len(control.name.split())
    around = {node.role for node in screen.ancestors(control)}
    may_be_a_place = words > 0 and not acts.named_by(control.name, "link") and acts.named_by(control.name)
    if may_be_a_place and ("navigation" in around or _is_named_as_a_place(control.name, instruction)):
        return frozenset()
    if control.role in _COMMANDS:
        return named
    if roles.checkable(control):
        # `Pay by card` chooses a way, and `Buy milk` is an item on a list. `Share with everyone` takes effect.
        if "checked" in control.states or (around & roles.ROWS and words > 1):
            return frozenset()
        return named if words == 1 and control.role != "radio" else named & {"publish", "share"}
    if control.role == "link" and "navigation" in around and _leads_elsewhere(control, screen):
        return named & {"delete"}
    is_title = words > MAX_COMMAND_WORDS or (words > 1 and _is_named_as_a_thing(control.name, instruction))
    return frozenset() if is_title else named


def _is_named_as_a_place(label: str, instruction: str) -> bool:
    """As in `Open the Trash` and `Go to checkout`."""
    going = r"(?:\b(?:open|go to|proceed to|show|view|in|from) (?:the |my )?|打开|进入|去)"
    return re.search(rf"{going}\W?{re.escape(plain(label))}(?![a-z])", plain(instruction)) is not None


def _is_named_as_a_thing(label: str, instruction: str) -> bool:
    """As in `Open the task "Buy milk"`, and not in `Don't click "Pay now"`."""
    return mentions(instruction, label) and not re.search(r"\b(?:not|don.t|never|without)\b|不要|别", instruction, re.I)


def _leads_elsewhere(link: Node, screen: Screen) -> bool:
    return link.url.startswith("http") and link.url.partition("#")[0] != screen.view.page


def _agreed_to(button: Node, screen: Screen) -> dict[Act, str]:
    """What an OK, a Yes or a Go says yes to: its dialog's title, a question before it, or a chosen bulk action."""
    dialog = next((node for node in screen.ancestors(button) if node.role in _DIALOGS), None)
    end = screen.position.get(button.id, 0)
    start = screen.position[dialog.id] if dialog else max(end - NEARBY_NODES, 0)
    if dialog and "alert" in dialog.aliases:  # The browser's own alert only tells.
        return {}
    found: dict[Act, str] = {}
    passed_text = False
    for node in reversed(screen.nodes[start:end]):
        if not dialog and passed_text and node.role == "button":
            break  # What stands further up belongs to that button.
        if node.role == "combobox":
            found |= dict.fromkeys(acts.named_by(node.value or "", "option"), node.value or "")
        elif node.role not in roles.CONTROLS and node.name:
            passed_text = True
            is_title = dialog is not None and (node is dialog or node.role == "heading")
            titled = acts.named_by(node.name) if is_title else frozenset()
            found |= dict.fromkeys(sorted(titled | acts.asked_about(node.name, in_dialog=bool(dialog))), node.name)
    return found


def _is_delete_key(move: Move) -> bool:
    """In text these keys edit. Elsewhere they delete whatever is selected."""
    if not move.keys & {"Delete", "Backspace"}:
        return False
    node = move.node
    around = (node, *move.screen.ancestors(node)) if node else ()
    if any(part.role in ("textbox", "searchbox") or {"editable", "terminal"} & set(part.states) for part in around):
        return False
    if "Delete" in move.keys or len(move.keys) > 1:
        return True
    on_item = any(part.role in roles.ROWS | roles.CHOICES for part in around)
    return on_item or any("selected" in other.states and other.role != "tab" for other in move.screen.nodes)
