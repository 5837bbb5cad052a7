"""What a screen says: its text, and a target's value."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, takewhile

from attrs import frozen

from tandem_actions.screen import roles
from tandem_actions.screen.fields import (
    boxes_from,
    chips_of,
    count_of_choices,
    dates_from,
    first_part_in,
    has_cross,
    looks_like_code,
    text_of_date,
)
from tandem_actions.screen.layout import (
    cell_under,
    content,
    enclosing,
    following,
    gap_below,
    gap_right,
    preceding,
    rows_of,
    same_column,
    same_line,
    toggles_after,
)
from tandem_actions.words.date_parts import part_named
from tandem_actions.words.text import after_label, key
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen

__all__ = ["shown_text", "value_of"]

VALUE_REACH = 4
"""How many nodes after its label a value may stand."""
GAP_BELOW_LABEL = range(-4, 41)
MAX_BARE_VALUE_WORDS = 3
LINE_GAP = 12
"""The most pixels between two lines of one paragraph."""

_UNWRITTEN = roles.TABLES | {"form", "iframe", "navigation", "list", "img", "image", "canvas"}
"""Roles whose name is a label for screen readers even where they have no children."""
_SENTENCES = ({"text", "link"}, {"text", "button"}, {"text", "generic"})
_PASSAGE_END = "\0"
_FIGURE = re.compile(r"[-+]?[$€£¥]? ?\d")

_FURTHER_LABEL = re.compile(r" [A-Z\u4e00-\u9fff][^\s:：\d]{0,20}(?:: |：)")
_FIGURE_BEFORE_LABEL = re.compile(rf"(\S*\d\S*){_FURTHER_LABEL.pattern}")


def shown_text(screen: Screen, leave_out: Collection[str] = ()) -> str:
    """All text that a person could scroll to, an element a line. `leave_out` names fields whose value is no news."""
    return "\n".join([*_title(screen), *(text for _, text in _written(screen.nodes, screen, leave_out))])


def passages(screen: Screen, leave_out: Collection[str] = (), among: Sequence[Node] = ()) -> str:
    """The same text, with a mark that no phrase matches wherever a person would not read on."""
    nodes = among or screen.nodes
    parts = [] if among else _title(screen)
    last = None
    for node, text in _written(nodes, screen, leave_out):
        parts += [text] if last and _reads_on(last, node, screen) else [_PASSAGE_END, text]
        last = node
    return "\n".join(parts)


def text_of(nodes: Sequence[Node], screen: Screen) -> str:
    return "\n".join(text for _, text in _written(nodes, screen, ()))


def _title(screen: Screen) -> list[str]:
    """A window shows its title; a page's is often the same whatever happens."""
    return [screen.view.title] if screen.view.surface == "desktop" else []


def _written(nodes: Sequence[Node], screen: Screen, leave_out: Collection[str]) -> Iterator[tuple[Node, str]]:
    parents = {node.parent for node in nodes}
    desktop = screen.view.surface == "desktop"
    for node in nodes:
        written = desktop or (node.id not in parents and node.role not in _UNWRITTEN and not roles.takes_text(node))
        if node.name and written and not (node.role == "cell" and node.value is not None):
            yield node, node.name
        if node.value and node.id not in leave_out and "password" not in node.states:
            yield node, node.value


def _reads_on(first: Node, second: Node, screen: Screen) -> bool:
    """Whether two neighbours are one line, one sentence around a link, or a label and its value."""
    a = first.bounds
    b = second.bounds
    if first is second or first.name.endswith((",", ":", "，", "：")) or first.role == "term":
        return True
    siblings = first.parent == second.parent
    if same_line(a, b):
        row = enclosing(first, screen, roles.ROWS)
        in_one_row = row is not None and row is enclosing(second, screen, roles.ROWS)
        return siblings or in_one_row or gap_right(a, b) <= min(a.height, b.height)
    box = screen.get(first.parent)
    if not (siblings and box and {first.role, second.role} in _SENTENCES and gap_below(a, b) <= LINE_GAP):
        return False
    return a.x + a.width + b.width > box.bounds.x + box.bounds.width  # It had no room on the line before.


def toggle_state(node: Node) -> str:
    return "checked" if "checked" in node.states else "unchecked"


@frozen
class Reading:
    """A value, and the nodes of whose text it takes all."""

    text: str
    sources: tuple[Node, ...] = ()


def value_of(node: Node, phrase: Phrase, screen: Screen) -> str | None:
    reading = reading_of(node, phrase, screen)
    return reading.text if reading else None


def reading_of(node: Node, phrase: Phrase, screen: Screen) -> Reading | None:
    """What the target holds or, for a label, what it labels. None if that cannot be told."""
    if roles.checkable(node):
        return Reading(toggle_state(node))
    if node.role == "listbox":
        node = _owner_of_open_list(node, screen) or node
    chips = chips_of(node, screen) if roles.takes_text(node) else []
    if chips and (not node.value or count_of_choices(node.value) == len(chips)):
        return Reading(", ".join(chips))
    if (whole := _value_of_parts(node, phrase, screen)) is not None:
        return Reading(whole)
    if node.role == "combobox" and node.value == "":
        return Reading(_chips_before(node, screen))
    if node.value is not None:
        return Reading(node.value, (node,))
    inside = screen.descendants(node)
    if roles.takes_text(node):
        return Reading(_widget_value(inside, screen), (node,))
    if node.role in ("radiogroup", "group") and (chosen := _group_value(inside)) is not None:
        return Reading(chosen, (node,))
    labels = [query.label for query in phrase.readings if query.label]
    keys = set(map(key, labels))
    text = content(node, screen)
    if inline := next(filter(None, (after_label(text, label) for label in labels)), None):
        return _up_to_next_label(inline, node)
    if "incomplete" in node.states:
        return Reading(text, (node,))  # Its name labels what it holds, and nothing beside it.
    if key(text) in keys or (labels and text.rstrip().endswith((":", "："))):
        return _labelled_by(node, screen)
    if alias := next((alias for alias in node.aliases if key(alias) in keys), None):
        is_written = node.role == "text" and alias in text
        rest = text.partition(alias)[2] if is_written else text.removeprefix(alias)
        return _up_to_next_label(rest.strip(" :："), node)
    pointed_at = any(query.ref or query.scope or query.ordinal or not query.label for query in phrase.readings)
    if inside or pointed_at:
        return Reading(text, (node,))
    return _near_value(node, text, screen)


def _owner_of_open_list(options: Node, screen: Screen) -> Node | None:
    """A drop-down's list bears its name too, but may leave out what has been chosen."""
    is_open = (node for node in screen.targets if node.role == "combobox" and "expanded" in node.states)
    return next((node for node in is_open if node.name and node.name == options.name), None)


def _value_of_parts(node: Node, phrase: Phrase, screen: Screen) -> str | None:
    """A code, a date or a range that stands in several fields, unless the words name only one of those."""
    first = first_part_in(node, screen) if node.role == "group" else node
    if first is None or not roles.takes_text(first):
        return None
    if first.role == "slider":
        thumbs = [first] if first is node else [n for n in screen.descendants(node) if n.role == "slider"]
        return " to ".join(thumb.value or "" for thumb in thumbs)
    names_one_field = any(query.ref or query.ordinal or query.scope or not query.label for query in phrase.readings)
    if first is node and (names_one_field or part_named(phrase.words) or re.search(r"\d", phrase.words)):
        return None
    if dates := dates_from(first, screen):
        own = dates if first is node else [parts for parts in dates if parts[0] in screen.descendants(node)]
        return " to ".join(filter(None, (text_of_date(parts, screen) for parts in own)))
    boxes = boxes_from(first, screen)
    # Narrow fields that have labels of their own, such as S, M and L, are not one code.
    is_code = looks_like_code(boxes) and all(not box.name or re.search(r"\d", box.name) for box in boxes[1:])
    return "".join(box.value or "" for box in boxes) if is_code else None


def _up_to_next_label(value: str, node: Node) -> Reading | None:
    """One line may hold several labels and their values. None if it cannot be told where the first value ends."""
    # The executor gives such a line its marked labels as aliases. The first is where the line starts.
    marked = node.aliases[1:] if node.aliases and node.name.startswith(node.aliases[0]) else ()
    if ends := [value.index(label) for label in marked if label in value[1:]]:
        return Reading(value[: min(ends)].strip(" ,;，；|·"), (node,))
    if figure := _FIGURE_BEFORE_LABEL.match(value):
        return Reading(figure[1], (node,))
    if len(_FURTHER_LABEL.findall(value)) > 1:
        return None
    return Reading(value, (node,))


def _widget_value(inside: Sequence[Node], screen: Screen) -> str:
    """A scripted drop-down keeps its value in a field of its own, or marks an option."""
    values = [node.value for node in inside if node.value]
    return ", ".join(values or [node.name or content(node, screen) for node in inside if "selected" in node.states])


def _chips_before(field: Node, screen: Screen) -> str:
    """A drop-down that is searched by typing stays empty, and draws its choices before the caret."""

    before = preceding(field, screen)
    chips = list(takewhile(lambda node: node.parent == field.parent, before))
    # Unless the field's label stands outside its box, the text in the box is that label.
    label = next((node for node in before if node.name), None)
    if label is None or key(label.name) != key(field.name):
        return ""
    return ", ".join(chip.name for chip in reversed(chips) if chip.name and same_line(chip.bounds, field.bounds))


def _group_value(inside: Sequence[Node]) -> str | None:
    """What is checked in a group of nothing but toggles. Its other labels show too, but are not its value."""
    toggles = list(filter(roles.checkable, inside))
    if not toggles or any(map(roles.takes_text, inside)):
        return None
    return ", ".join(toggle.name for toggle in toggles if "checked" in toggle.states)


def _near_value(node: Node, text: str, screen: Screen) -> Reading | None:
    """For a text that the ranker chose: it has one value of its own, or is another word for the label."""
    parts = re.split(r": |：", text)
    if len(parts) == 2:
        return Reading(parts[1].strip())
    if len(parts) == 1 and not any(map(str.isdigit, text)):
        return _labelled_by(node, screen)
    return Reading(text) if len(text.split()) <= MAX_BARE_VALUE_WORDS else None


def _labelled_by(label: Node, screen: Screen) -> Reading | None:
    if (chosen := _group_value(toggles_after(label, screen))) is not None:
        return Reading(chosen)
    cell = enclosing(label, screen, roles.CELLS)
    if cell and (
        cell.role == "columnheader" or key(content(cell, screen)) == key(label.name or content(label, screen))
    ):
        return _cells_of(cell, screen)
    if figure := _figure_above(label, screen):
        return Reading(figure)
    return _text_after(label, screen)


def _cells_of(label: Node, screen: Screen) -> Reading | None:
    """What a cell labels: the only cell under a column's header, or the cells after it up to the next label."""
    table = enclosing(label, screen, roles.TABLES)
    rows = rows_of(table, screen) if table else []
    row = next((row for row in rows if any(other is label for other in row)), [label])
    if all(other.role == "columnheader" for other in row):
        below = cell_under(label, rows[1]) if len(rows) == 2 else None
        return Reading(content(below, screen), (below,)) if below else None
    rest = row[row.index(label) + 1 :]
    if not rest:
        return None
    if row.index(label) % 2 == 0 and _holds_pairs(rows, screen):
        return Reading(content(rest[0], screen), (rest[0],))
    # A row of totals may be all headers, so the first cell is a value whatever its role.
    cells = [rest[0], *takewhile(lambda cell: not _is_label_cell(cell, screen), rest[1:])]
    text = " | ".join(filter(None, (content(cell, screen) for cell in cells)))
    whole_row = enclosing(label, screen, ("row",)) if cells == rest else None
    return Reading(text, (whole_row,) if whole_row else tuple(cells))


def _holds_pairs(rows: list[list[Node]], screen: Screen) -> bool:
    """Whether a table without headers runs label, value, label, value."""
    if not rows or any(len(row) % 2 or row[-1].role == "columnheader" for row in rows):
        return False
    labels = [content(cell, screen) for row in rows for cell in row[::2]]
    return len(set(labels)) == len(labels) and not any(character.isdigit() for character in "".join(labels))


def _is_label_cell(cell: Node, screen: Screen) -> bool:
    return cell.role in ("rowheader", "columnheader") or content(cell, screen).endswith((":", "："))


def _figure_above(caption: Node, screen: Screen) -> str | None:
    """The number in a box that holds only it and its caption."""
    box = screen.get(caption.parent)
    pair = screen.descendants(box) if box else ()
    return pair[0].name if len(pair) == 2 and pair[1] is caption and _FIGURE.match(pair[0].name) else None


def _text_after(label: Node, screen: Screen) -> Reading | None:
    own = len(screen.descendants(label))
    nearby = islice(following(label, screen), own, own + VALUE_REACH)
    telling = (n for n in nearby if n.name or n.value or n.role == "definition" or "incomplete" in n.states)
    after = next(telling, None)
    if after is None or after.role in roles.BUTTONS - {"link"} or after.role == "term":
        return None
    value = _tags_from(after, label, screen) or Reading(content(after, screen), (after,))
    if label.role == "term" or (same_line(label.bounds, after.bounds) and after.bounds.x > label.bounds.x):
        return value
    gap = gap_below(label.bounds, after.bounds)
    has_own_label = re.match(r"[^\W\d][^:：]{0,30}(?::(?: |$)|：)", value.text)
    if not same_column(label.bounds, after.bounds) or gap not in GAP_BELOW_LABEL or has_own_label:
        return None
    # A figure may stand above its caption. Then the text below belongs to the next one.
    above = next(preceding(label, screen), None)
    if above and _FIGURE.match(above.name) and same_column(above.bounds, label.bounds):
        return None if gap_below(above.bounds, label.bounds) < gap else value
    return value


def _tags_from(first: Node, label: Node, screen: Screen) -> Reading | None:
    """A value may be several tags, or a list's items, in a box of their own."""
    tag = screen.get(first.parent) if has_cross(first, screen) else enclosing(first, screen, ("listitem",))
    box = screen.get(tag.parent) if tag else None
    if tag is None or box is None or box in screen.ancestors(label):
        return None
    inside = screen.descendants(box)
    tags = [node for node in inside if has_cross(node, screen)] or [node for node in inside if node.parent == box.id]
    return Reading(", ".join(content(node, screen) for node in tags), (box,))
