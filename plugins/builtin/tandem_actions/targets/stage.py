"""The targets stage: find what can be operated, and name fields after the text beside them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import evolve

from tandem_actions.screen.fields import lies_within, on_one_track
from tandem_actions.screen.layout import ALIGNED, gap_below, gap_right, same_column, same_line
from tandem_actions.screen.roles import CELLS, FIELDS, TABLES, TEXTS, TOGGLES, operable
from tandem_actions.targets.questions import open_questions
from tandem_actions.words.names import is_bracketed
from tandem_actions.words.text import key
from tandem_core.protocol import Bounds, Node, View
from tandem_core.screen import Screen

MAX_BORROWED_LABEL = 120
NEIGHBOURS = 4
"""How many nodes before or after a field its label is expected."""
SEARCHED_FIELDS = 40
SEARCHED_NODES = 150
"""For so many fields without such a label, so many nodes on either side are searched by position."""

# How far, in pixels, a label may stand from what it names.
REACH_LEFT = 200
REACH_ABOVE_FIELD = 30
REACH_ABOVE_TABLE = 60
RIGHT_OF_TOGGLE_BONUS = 8
REMARK_LEAD = 10

# In pixels.
MAX_TRACK_HEIGHT = 60
MAX_EDITOR_MARGINS = 80

_INPUTS = FIELDS | TOGGLES
_LABELLED = _INPUTS | TABLES | {"radiogroup"}
_STATE_WORDS = ("on", "off", "开", "关")


class Targets:
    def __init__(self, options: object, context: object) -> None:
        self._last: Screen | None = None

    def targets(self, request: View) -> Screen:
        last = self._last
        if last and last.view.nodes is request.nodes:
            self._last = last if last.view == request else evolve(last, view=request)
        else:
            nodes = _named(request.nodes)
            screen = Screen(request, nodes, tuple(filter(operable, nodes)))
            questions = open_questions(screen)
            self._last = evolve(screen, questions=questions) if questions else screen
        return self._last


def _named(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    named = list(nodes)
    searches = SEARCHED_FIELDS
    for index, node in enumerate(nodes):
        if node.role == "heading" and not node.name:
            inner = (n for n in nodes[index + 1 : index + NEIGHBOURS] if n.parent == node.id)
            named[index] = evolve(node, name=" ".join(n.name for n in inner if n.role in ("text", "link")))
        elif node.role in TOGGLES and not node.name and (link := _link_after(nodes, index)):
            # Only an alias, so that a click on those words still follows the link.
            named[index] = evolve(node, aliases=(link.name, *node.aliases))
        elif (node.role in _LABELLED or "file" in node.states) and not _is_named_toggle(node):
            start = _start_of_chips(nodes, index)
            label = _adjacent_label(nodes, index, start) or _label_of_widget(nodes, index)
            title = _box_title(nodes, index) if start == index else None
            if in_cell := _label_in_cell_before(nodes, index):
                title = label
                label = in_cell
            if label is None and not node.name and node.role in FIELDS and searches:
                # Desktop toolkits and grid layouts list a form's labels in any order.
                searches -= 1
                label = _label_by_position(node, nodes[max(index - SEARCHED_NODES, 0) : index + SEARCHED_NODES])
            named[index] = _labelled(node, label, title)
            if bar := _title_bar_text(nodes, index):
                named[index] = _labelled(named[index], bar, None)
            if node.role == "slider":
                _name_thumbs(named, index)
    return tuple(named)


def _link_after(nodes: Sequence[Node], index: int) -> Node | None:
    """As in a shop's filters: a checkbox that starts its line, a link and a count."""
    toggle = nodes[index]
    (link,) = nodes[index + 1 : index + 2] or (None,)
    if not (link and link.role == "link" and link.name and same_line(link.bounds, toggle.bounds)):
        return None
    before = nodes[index - 1]
    return None if index and _is_label(before) and same_line(before.bounds, toggle.bounds) else link


def _is_named_toggle(node: Node) -> bool:
    return node.role in TOGGLES and any(map(str.isalnum, node.name)) and key(node.name) not in _STATE_WORDS


def _labelled(node: Node, label: Node | None, title: Node | None) -> Node:
    """The label names a node that has no name, and is one more alias of a node that has."""
    name = node.name
    aliases = node.aliases
    if node.role == "slider" and label and not _says_more_than_values(name, node):
        name = ""
    if label and label.role == "heading" and node.role not in TABLES and (name or aliases):
        # A heading says less than a placeholder does, and nothing beside a real name.
        aliases += (label.name,) if not name or _has_stock_name(node) else ()
    elif label and not name and node.role not in TABLES:
        name = label.name.rstrip(" :：")
        aliases += tuple(filter(is_bracketed, label.aliases))
    elif label and key(label.name) != key(name):
        aliases += (label.name,)
    if title and title is not label and not node.name:
        aliases = (*aliases, title.name)
    aliases = tuple(sorted(aliases, key=is_bracketed))  # That one comes last.
    return node if (name, aliases) == (node.name, node.aliases) else evolve(node, name=name, aliases=aliases)


def _says_more_than_values(name: str, slider: Node) -> bool:
    """A label that wraps a thumb holds only what the slider draws: its value, and then its limits."""
    return bool(name) and not name.startswith(f"{slider.value} ")


def _has_stock_name(node: Node) -> bool:
    """Editors come with a name such as `Rich Text Area`, or are named after their placeholder."""
    is_stock = re.search(r"editor|editing area|rich text|(?:\.\.\.|…)$", node.name, re.IGNORECASE) is not None
    return "multiline" in node.states and is_stock


def _is_label(node: Node) -> bool:
    return node.role in TEXTS and len(node.name) <= MAX_BORROWED_LABEL and any(map(str.isalnum, node.name))


def _label_in_cell_before(nodes: Sequence[Node], index: int) -> Node | None:
    """In a form that is laid out as a table, the label starts the cell before. It may be a link, or have a hint."""
    field = nodes[index]
    if field.name or field.role not in FIELDS or not index or nodes[index - 1].id != field.parent:
        return None
    own_cell = nodes[index - 1]
    if own_cell.role not in CELLS:
        return None
    for start in range(index - 2, max(index - 2 - NEIGHBOURS, 0), -1):
        if nodes[start].parent != own_cell.parent:
            continue
        inside = nodes[start + 1 : index - 1]
        # Further into a row, a link is one of a record's values.
        starts_row = nodes[start - 1].id == own_cell.parent
        if not starts_row or any(node.role in _INPUTS for node in inside):
            return None
        return _first_words(inside)
    return None


def _first_words(nodes: Sequence[Node]) -> Node | None:
    """The first text or link, unless the words run on after it, as in `<a>Amount</a> of the tip`."""
    words = [node for node in nodes if node.role in ("text", "link") and any(map(str.isalnum, node.name))]
    if not words or len(words[0].name) > MAX_BORROWED_LABEL:
        return None
    first, *rest = words
    for node in rest:
        goes_on = node.name[0].islower() or (node.role == "text" and node.name[0].isalpha())
        if goes_on and same_line(node.bounds, first.bounds):
            return None
    return first


def _name_thumbs(nodes: list[Node], index: int) -> None:
    """The two thumbs of a range share its label, and are told apart as its minimum and its maximum."""
    second = nodes[index]
    earlier = range(index - 1, max(index - NEIGHBOURS, 0) - 1, -1)
    place = next((place for place in earlier if nodes[place].role == "slider"), None)
    if place is None or not on_one_track(nodes[place], second):
        return
    name = nodes[place].name
    if not name or second.name not in ("", name):
        return
    for thumb, words in ((place, ("Minimum", "Min")), (index, ("Maximum", "Max"))):
        aliases = [alias for word in words for alias in (f"{word} {name}", f"{name} {word}")]
        nodes[thumb] = evolve(nodes[thumb], name=name, aliases=(*nodes[thumb].aliases, *aliases))


def _start_of_chips(nodes: Sequence[Node], index: int) -> int:
    """Where the choices start that a field draws inside its box. They are not its label."""
    field = nodes[index]
    start = index
    while start and field.role in ("combobox", "textbox", "searchbox") and nodes[start - 1].role not in FIELDS:
        if not lies_within(nodes[start - 1].bounds, field.bounds):
            break
        start -= 1
    # A label that floats in the box is a bare text. A chip has a box or a button of its own.
    chips = [node for node in nodes[start:index] if node.id != field.parent and node.bounds.width < field.bounds.width]
    return start if any(node.role != "text" for node in chips) else index


def _label_of_widget(nodes: Sequence[Node], index: int) -> Node | None:
    """An editor's label stands before its menus and its frame, and a thumb's before its track."""
    field = nodes[index]
    if field.role != "slider" and "multiline" not in field.states:
        return None
    labels = (_adjacent_label(nodes, place, place) for place in _frames_around(nodes, index))
    return next(filter(None, labels), None)


def _title_bar_text(nodes: Sequence[Node], index: int) -> Node | None:
    """An editor's frame may start with a bar that has its title and then some buttons."""
    editor = nodes[index]
    for place in _frames_around(nodes, index) if "multiline" in editor.states else ():
        first = next((node for node in nodes[place:index] if node.name or operable(node)), None)
        if first:
            is_above = -ALIGNED <= gap_below(first.bounds, editor.bounds) <= REACH_ABOVE_FIELD
            return first if first.role == "text" and not operable(first) and is_above else None
    return None


def _frames_around(nodes: Sequence[Node], index: int) -> Iterator[int]:
    """The places of the boxes that hold little more than the editor or the slider, from the inside out."""
    field = nodes[index]
    inner = field
    for place in range(index - 1, max(index - SEARCHED_NODES, 0) - 1, -1):
        node = nodes[place]
        if node.role == field.role or "multiline" in node.states:
            return
        if node.id != inner.parent:
            continue
        is_track = field.role == "slider" and node.bounds.height <= MAX_TRACK_HEIGHT
        is_frame = field.role != "slider" and node.bounds.width - field.bounds.width <= MAX_EDITOR_MARGINS
        if node.role not in ("generic", "group", "iframe") or not (is_track or is_frame):
            return
        yield place
        inner = node


def _adjacent_label(nodes: Sequence[Node], index: int, start: int) -> Node | None:
    """`start` is where the node's own parts begin, if some come before it."""
    node = nodes[index]
    box = node.bounds
    index = start
    if "multiline" in node.states and (toolbar := _toolbar_before(nodes, index)) is not None:
        index, box = toolbar, nodes[toolbar].bounds  # An editor's label stands above its toolbar.
    before = _nearest_text(nodes, range(index - 1, max(index - NEIGHBOURS, 0) - 1, -1), node)
    left = before if before and same_line(before.bounds, box) and before.bounds.x < box.x else None
    if node.role in TOGGLES:
        after = _nearest_text(nodes, range(index + 1, min(index + NEIGHBOURS, len(nodes))), node)
        right = after if after and same_line(after.bounds, box) else None
        if left and right and gap_right(left.bounds, box) >= gap_right(box, right.bounds) - RIGHT_OF_TOGGLE_BONUS:
            return right
        return left or right
    if left or before is None or before.role == "columnheader":
        return left
    # An editor's frame and margins are no part of its node.
    is_large = node.role in TABLES or ("multiline" in node.states and before.parent == node.parent)
    reach = REACH_ABOVE_TABLE if is_large else REACH_ABOVE_FIELD
    above = same_column(before.bounds, box) and -box.height <= gap_below(before.bounds, box) <= reach
    pairs = pairwise(nodes[max(index - NEIGHBOURS - 1, 0) : index])
    remark = any(text is before and _is_remark(text, control, box) for control, text in pairs)
    return before if above and not remark else None


def _is_remark(text: Node, control: Node, below: Bounds) -> bool:
    """Whether a text between two controls stands much nearer to the upper one, whose hint or choice it then is."""
    if not operable(control) or control.role in ("link", "button") or not same_column(control.bounds, text.bounds):
        return False
    return -ALIGNED <= gap_below(control.bounds, text.bounds) < gap_below(text.bounds, below) - REMARK_LEAD


def _toolbar_before(nodes: Sequence[Node], index: int) -> int | None:
    """Where the toolbar starts that ends right before the node."""
    inside = nodes[index - 1] if index else None
    for earlier in range(index - 1, max(index - SEARCHED_NODES, 0) - 1, -1):
        if inside and nodes[earlier].id in (inside.id, inside.parent):
            inside = nodes[earlier]
            if inside.role == "toolbar":
                return earlier
            if inside.parent == nodes[index].parent:
                break  # What lies further out holds the node too.
    return None


def _nearest_text(nodes: Sequence[Node], indexes: range, field: Node) -> Node | None:
    """The first text at those places, unless another control has the better claim to it."""
    for index in indexes:
        node = nodes[index]
        if node.role in _INPUTS:
            return None
        if node.role in TEXTS and any(map(str.isalnum, node.name)):
            return node if _is_label(node) and not _spoken_for(nodes, index, field) else None
    return None


def _spoken_for(nodes: Sequence[Node], index: int, field: Node) -> bool:
    """Whether a text labels the control right before it: a toggle of that name, or a field in a box of their own."""
    text = nodes[index]
    control = nodes[index - 1]
    if not index or control is field or control.role not in _INPUTS:
        return False
    if control.role in TOGGLES and control.name == text.name:
        return True
    return text.parent != field.parent and _box_title(nodes, index - 1) is text


def _box_title(nodes: Sequence[Node], index: int) -> Node | None:
    """The first text in a field's own small box: a label before a hint, or one that floats after the field."""
    node = nodes[index]
    if node.role not in FIELDS or node.name or node.parent is None:
        return None
    start = index
    while start > max(index - NEIGHBOURS, 0) and nodes[start - 1].parent == node.parent and _is_label(nodes[start - 1]):
        start -= 1
    if nodes[start - 1].id != node.parent or nodes[start - 1].role != "generic":
        return None
    rest = [other for other in nodes[index + 1 : index + 3] if other.parent == node.parent]
    if start < index:
        return None if any(other.role in _INPUTS for other in rest) else nodes[start]
    return rest[0] if len(rest) == 1 and _is_label(rest[0]) else None


def _label_by_position(field: Node, around: Sequence[Node]) -> Node | None:
    """The nearest text to the left or, failing that, right above. A field in between takes it."""
    box = field.bounds
    others = [n for n in around if n is not field and (n.role in FIELDS or (n.role == "text" and n.name))]
    left = [n for n in others if same_line(n.bounds, box) and -ALIGNED <= gap_right(n.bounds, box) < REACH_LEFT]
    nearest = min(left, key=lambda n: gap_right(n.bounds, box), default=None)
    if nearest and _is_label(nearest):
        return nearest
    in_line = (n for n in others if n.parent == field.parent and abs(n.bounds.x - box.x) <= ALIGNED)
    above = [n for n in in_line if -ALIGNED <= gap_below(n.bounds, box) <= REACH_ABOVE_FIELD]
    nearest = min(above, key=lambda n: gap_below(n.bounds, box), default=None)
    taken = {node.name for node in around if node.role in TOGGLES}
    taken |= {text.name for control, text in pairwise(around) if text is nearest and _is_remark(text, control, box)}
    return nearest if nearest and _is_label(nearest) and nearest.name not in taken else None
