"""Fields that are several nodes: a code's boxes, a date's parts, a range's thumbs, and an input with its chips."""

import re
from itertools import islice, pairwise, takewhile

from tandem_actions.screen import roles
from tandem_actions.screen.layout import ALIGNED, following, gap_right, has_children, preceding, same_line
from tandem_actions.words.date_parts import part_named, split_into_moments
from tandem_actions.words.names import is_bracketed, without_ornaments
from tandem_actions.words.text import key
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen

MIN_BOXES = 3
MAX_BOX_WIDTH_TO_HEIGHT = 3
PARTS_REACH = 30
"""How many nodes after a field its further parts may stand."""
MAX_GAP_IN_RANGE = 100

_REMOVES = re.compile(r"(?:remove|delete|close|clear|deselect)\b|x$|删除|关闭", re.IGNORECASE)
_CLEARS = re.compile(r"clear(?: (?:entry|selection|value|input))?|清[除空]", re.IGNORECASE)
_COUNT_OF_CHOICES = re.compile(r"(\d+) (?:\w+ )?selected|已选择? ?(\d+)", re.IGNORECASE)


def count_of_choices(text: str) -> int | None:
    """The 3 of `3 options selected`, which a field may say in place of its choices."""
    count = _COUNT_OF_CHOICES.search(text)
    return int(count[1] or count[2]) if count else None


def fields_in_line(first: Node, screen: Screen) -> list[Node]:
    """The field, and those that follow it on its line."""
    if first.id not in screen.position:
        return [first]
    later = filter(roles.takes_text, islice(following(first, screen), PARTS_REACH))
    return [first, *takewhile(lambda node: same_line(node.bounds, first.bounds), later)]


def boxes_from(first: Node, screen: Screen) -> list[Node]:
    """The boxes of a code that starts at this field. Empty if it is not such a box."""
    width = first.bounds.width
    if first.role == "slider" or len(first.value or "") > 1:
        return []

    def is_alike(node: Node) -> bool:
        return node.role == first.role and abs(node.bounds.width - width) <= ALIGNED and len(node.value or "") <= 1

    boxes = list(takewhile(is_alike, fields_in_line(first, screen)))
    return boxes if len(boxes) >= MIN_BOXES else []


def looks_like_code(boxes: list[Node]) -> bool:
    return bool(boxes) and boxes[0].bounds.width <= MAX_BOX_WIDTH_TO_HEIGHT * boxes[0].bounds.height


def date_part_of(node: Node) -> str:
    return next(filter(None, map(part_named, (node.name, *node.aliases))), "")


def dates_from(first: Node, screen: Screen) -> list[list[Node]]:
    """For each date or time that has a field for every part, from this field on, those fields."""
    fields = fields_in_line(first, screen) if date_part_of(first) else []
    dates = []
    for moment in split_into_moments([date_part_of(field) for field in fields]):
        dates.append(fields[: len(moment)])
        fields = fields[len(moment) :]
    return dates


def text_of_date(parts: list[Node], screen: Screen) -> str:
    """The parts as they read, with the signs between them. Empty if they show only placeholders."""
    if not any(map(str.isdigit, "".join(part.value or "" for part in parts))):
        return ""
    text = parts[0].value or ""
    for before, part in pairwise(parts):
        between = screen.nodes[screen.position[before.id] + 1 : screen.position[part.id]]
        signs = "".join(node.name for node in between if not any(map(str.isalnum, node.name)))
        text += (", " if signs == "," else signs or " ") + (part.value or "")
    return text


def end_of_range(start: Node, screen: Screen) -> Node | None:
    """The second thumb of a slider, or the second field of a range of dates."""
    if start.role == "slider":
        parent = screen.get(start.parent)
        thumbs = [node for node in screen.descendants(parent) if node.role == "slider"] if parent else []
        return thumbs[1] if len(thumbs) == 2 and thumbs[0].id == start.id and on_one_track(*thumbs) else None
    line = fields_in_line(start, screen)
    return line[1] if len(line) > 1 and gap_right(start.bounds, line[1].bounds) <= MAX_GAP_IN_RANGE else None


def on_one_track(first: Node, second: Node) -> bool:
    """Whether two sliders are only thumbs, of one range."""
    a = first.bounds
    b = second.bounds
    is_thumb = a.width < MAX_BOX_WIDTH_TO_HEIGHT * a.height
    return is_thumb and first.parent == second.parent and (same_line(a, b) or abs(a.x - b.x) <= ALIGNED)


def first_part_in(group: Node, screen: Screen) -> Node | None:
    """Where to type into a group whose fields are all parts of one value."""
    fields = list(filter(roles.takes_text, screen.descendants(group)))
    if not fields:
        return None
    first = fields[0]
    if first.role == "slider":
        return first if fields in ([first], [first, end_of_range(first, screen)]) else None
    date_parts = [part for parts in dates_from(first, screen) for part in parts]
    return first if fields in (boxes_from(first, screen), date_parts[: len(fields)]) and len(fields) > 1 else None


def lies_within(inner: Bounds, outer: Bounds) -> bool:
    x, y = inner.centre
    return outer.x <= x <= outer.x + outer.width and outer.y <= y <= outer.y + outer.height


def chips_of(field: Node, screen: Screen) -> list[str]:
    """The choices or tags that are drawn inside a field's box."""
    is_one_line_field = field.role in ("combobox", "textbox", "searchbox") and "multiline" not in field.states
    if not is_one_line_field or field.id not in screen.position:
        return []
    if has_children(field, screen):
        inside = [node for node in screen.descendants(field) if lies_within(node.bounds, field.bounds)]
    else:
        before = takewhile(lambda node: not roles.takes_text(node), preceding(field, screen))
        inside = [node for node in before if lies_within(node.bounds, field.bounds)][::-1]
        if field.role == "combobox" and count_of_choices(field.value or ""):
            inside = list(takewhile(lambda node: lies_within(node.bounds, field.bounds), following(field, screen)))
    leaves = (node for node in inside if not has_children(node, screen) and not roles.takes_text(node))
    return [_words_on(node) for node in leaves if _names_a_choice(node) and key(node.name) != key(field.name)]


def has_cross(text: Node, screen: Screen) -> bool:
    """Whether the text is a tag's, with the icon that removes it right after it."""
    cross = next(following(text, screen), None) if text.role == "text" else None
    return cross is not None and cross.parent == text.parent and "remove" in cross.aliases


def clear_button_of(field: Node, screen: Screen) -> Node | None:
    """The cross that empties a field. It follows the field in their common box."""
    beside = takewhile(lambda node: node.parent == field.parent, following(field, screen))
    in_line = takewhile(lambda node: same_line(node.bounds, field.bounds) and not roles.takes_text(node), beside)
    return next((node for node in in_line if node.role == "button" and _CLEARS.fullmatch(node.name)), None)


def _words_on(chip: Node) -> str:
    """A chip may start with an icon or an avatar."""
    is_marked = chip.aliases and is_bracketed(chip.aliases[-1])
    return (is_marked and without_ornaments(chip.aliases[-1], False)) or chip.name


def _names_a_choice(node: Node) -> bool:
    is_picture = node.role == "img" or node.kind == "avatar"
    is_cross = node.role != "text" and _REMOVES.match(node.name) is not None
    return not is_picture and not is_cross and any(map(str.isalnum, node.name))
