"""Which nodes belong to a text or a container, and never those of the record next to it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise, takewhile

from tandem_actions.screen import roles
from tandem_actions.screen.layout import (
    ALIGNED,
    enclosing,
    following,
    has_children,
    same_column,
    same_line,
    toggles_after,
)
from tandem_actions.screen.sections import WRAPPERS, section_under
from tandem_actions.words.text import key
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_RECORD = 200
"""A plain box with more of the wanted nodes than this is no single record."""
FIRST_TEXT_REACH = 30
FIELD_REACH = 6
MIN_GRID_LINES = 3

Wanted = Mapping[str, Node]
"""The nodes to choose from, by id."""


def is_container(node: Node, screen: Screen) -> bool:
    if node.role in roles.ROWS:
        return True
    return has_children(node, screen) and node.role not in roles.CELLS and node.role != "heading"


def belonging_to(anchor: Node, wanted: Wanted, screen: Screen) -> list[Node]:
    if is_container(anchor, screen):
        return _inside(anchor, wanted, screen)
    heading = enclosing(anchor, screen, ("heading",))
    if heading and (found := _among(section_under(heading, screen), wanted)):
        return found
    if found := _in_nearest_box(anchor, wanted, screen, same_line_only=bool(heading)):
        return found
    if heading and (found := _among(_card_footer(heading, screen), wanted)):
        return found
    return [] if roles.operable(anchor) else _among(_answers(anchor, screen), wanted)


def _card_footer(heading: Node, screen: Screen) -> Sequence[Node]:
    """A card keeps its buttons in a last part of their own, outside the box of its title and its text."""
    for part, card in pairwise(screen.ancestors(heading)):
        inside = screen.descendants(card)
        if part.role not in WRAPPERS or any(node.role == "heading" and node is not heading for node in inside):
            break
        rest = inside[screen.position[part.id] - screen.position[card.id] + len(screen.descendants(part)) :]
        if rest:
            last = next(node for node in reversed(inside) if node.parent == card.id)
            footer = (last, *screen.descendants(last))
            only_controls = all(roles.operable(node) or not node.name for node in footer)
            # Beside no other card, a box with buttons below it may as well be a list with the page's own.
            return footer if only_controls and any(_alike(card, other, screen) for other in screen.nodes) else ()
    return ()


def _answers(question: Node, screen: Screen) -> list[Node]:
    """The radio buttons under a question. A checkbox there may just as well be the next record's."""
    return [toggle for toggle in toggles_after(question, screen) if toggle.role == "radio"]


def _in_nearest_box(anchor: Node, wanted: Wanted, screen: Screen, same_line_only: bool) -> list[Node]:
    """Widen from the anchor, box by box, until one holds wanted nodes or the anchor's record ends."""
    branch = anchor
    for outer in (*screen.ancestors(anchor), None):
        if outer and outer.role in roles.ROWS:
            return [node for node in _inside(outer, wanted, screen) if node is not anchor]
        region = screen.descendants(outer) if outer else screen.nodes
        found = [node for node in _among(region, wanted) if node is not anchor]
        beside = [node for node in found if same_line(node.bounds, branch.bounds)]
        if len(beside) == 1 and _in_columns(branch, beside[0], wanted.values()):
            return beside
        if branch is anchor and _is_a_cell_of(region, anchor):
            return beside
        if branch is not anchor and any(_alike(branch, other, screen) for other in region):
            return []  # The branch is one of several records, so what lies outside it is another's or nobody's.
        if found and _labels_a_field(anchor, screen):
            # The label of a field or a pair of fields is no title for the rest of the form.
            own = found if outer and not _has_other_label(anchor, outer, screen) else beside
            return _unclaimed(own, anchor, region, screen)
        if found:
            anywhere_in_box = outer and not same_line_only and len(found) <= MAX_RECORD
            return _unclaimed(beside or (found if anywhere_in_box else []), anchor, region, screen)
        if outer is None or outer.role not in WRAPPERS:
            return []
        branch = outer
    return []


def _is_a_cell_of(region: Sequence[Node], anchor: Node) -> bool:
    """A grid may be one box of cells, without any for its rows. A record is then a line."""
    siblings = [node for node in region if node.parent == anchor.parent and node.name]
    in_line = [node for node in siblings if same_line(node.bounds, anchor.bounds)]
    if anchor.parent is None or len(in_line) < 2:
        return False

    def heads_a_column(cell: Node) -> bool:
        alike = (node for node in siblings if node.role == cell.role and node.bounds.height == cell.bounds.height)
        return sum(abs(node.bounds.x - cell.bounds.x) <= ALIGNED for node in alike) >= MIN_GRID_LINES

    return all(map(heads_a_column, in_line[:2]))


def _labels_a_field(anchor: Node, screen: Screen) -> bool:
    """Whether the text is the name of a field that follows it closely."""
    after = islice(following(anchor, screen), FIELD_REACH)
    field = next((node for node in after if roles.takes_text(node)), None)
    return anchor.role == "text" and field is not None and key(field.name) == key(anchor.name)


def _has_other_label(anchor: Node, box: Node, screen: Screen) -> bool:
    """Whether the box also holds a field with a visible label of its own."""
    inside = screen.descendants(box)
    texts = {key(node.name) for node in inside if node.role == "text"} - {key(anchor.name)}
    return any(roles.takes_text(node) and node.name and key(node.name) in texts for node in inside)


def _among(region: Iterable[Node], wanted: Wanted) -> list[Node]:
    return [wanted[node.id] for node in region if node.id in wanted]


def _inside(container: Node, wanted: Wanted, screen: Screen) -> list[Node]:
    """A row's own nodes count before those of rows nested in it."""
    if container.role not in roles.ROWS:
        return _among(screen.descendants(container), wanted)
    found = _among((container, *screen.descendants(container)), wanted)
    return [node for node in found if enclosing(node, screen, roles.ROWS) is container] or found


def _in_columns(branch: Node, beside: Node, namesakes: Iterable[Node]) -> bool:
    """Whether the layout is a table in all but name: the namesakes form a column, and none is in the anchor's."""
    in_line = any(node is not beside and same_column(node.bounds, beside.bounds) for node in namesakes)
    return in_line and not any(same_column(node.bounds, branch.bounds) for node in namesakes)


def _alike(branch: Node, other: Node, screen: Screen) -> bool:
    """Whether two boxes are records of one kind: they begin alike, and are stacked or side by side."""
    if other is branch or other.parent != branch.parent or other.role != branch.role:
        return False
    ours = _first_text(branch, screen)
    theirs = _first_text(other, screen)
    if ours is None or theirs is None or ours.role != theirs.role:
        return False
    return abs(ours.bounds.x - theirs.bounds.x) <= ALIGNED or abs(ours.bounds.y - theirs.bounds.y) <= ALIGNED


def _first_text(box: Node, screen: Screen) -> Node | None:
    first = next((node for node in islice(following(box, screen), FIRST_TEXT_REACH) if node.name), None)
    return first if first and any(outer is box for outer in screen.ancestors(first)) else None


def _unclaimed(nodes: list[Node], anchor: Node, region: Sequence[Node], screen: Screen) -> list[Node]:
    """Drop controls that belong to another label, as the Edit beside Bob does when the anchor is Ann."""
    shared = {outer.id for outer in screen.ancestors(anchor)}
    under_anchor = [other for other in region if abs(other.bounds.x - anchor.bounds.x) <= ALIGNED] if nodes else []

    def claimed(node: Node) -> bool:
        own_boxes = takewhile(lambda box: box.id not in shared, screen.ancestors(node))
        rivals = [text for box in own_boxes if (text := _first_text(box, screen))]
        if not same_line(node.bounds, anchor.bounds):
            rivals += [other for other in under_anchor if same_line(other.bounds, node.bounds)]
        peers = (rival for rival in rivals if rival is not anchor and rival.role in (anchor.role, "heading"))
        return any(key(peer.name) != key(node.name) for peer in peers)

    return [node for node in nodes if not claimed(node)]
