"""What stands beside, above and inside what."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from tandem_actions.screen.roles import CELLS, ROWS, TABLES, TEXTS, checkable, operable, takes_text
from tandem_actions.words.text import key
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen

__all__ = ["content", "enclosing", "texts_of"]

ALIGNED = 2
"""Edges this many pixels apart are in line."""
LOOK_BACK = 300
"""How many nodes back a heading or a table's header is looked for."""
LANDMARKS = 3
LANDMARK_REACH = 12
"""How many of a row's first nodes may name it."""
SPLIT_TABLE_GAP = 20

_CLOSING_MARK = re.compile(r"[,;)，。、）]|\.(?![^\W\d]|\.)")


def same_line(a: Bounds, b: Bounds) -> bool:
    return min(a.y + a.height, b.y + b.height) - max(a.y, b.y) > min(a.height, b.height) / 2


def same_column(a: Bounds, b: Bounds) -> bool:
    return min(a.x + a.width, b.x + b.width) > max(a.x, b.x)


def gap_right(a: Bounds, b: Bounds) -> int:
    return b.x - a.x - a.width


def gap_below(a: Bounds, b: Bounds) -> int:
    return b.y - a.y - a.height


def has_children(node: Node, screen: Screen) -> bool:
    index = screen.position.get(node.id, len(screen.nodes)) + 1
    return index < len(screen.nodes) and screen.nodes[index].parent == node.id


def following(node: Node, screen: Screen) -> Iterator[Node]:
    """The nodes after this one in reading order, its own descendants first."""
    return (screen.nodes[index] for index in range(screen.position[node.id] + 1, len(screen.nodes)))


def preceding(node: Node, screen: Screen) -> Iterator[Node]:
    """The nearest nodes before this one, nearest first."""
    index = screen.position.get(node.id, 0)
    return reversed(screen.nodes[max(index - LOOK_BACK, 0) : index])


def content(node: Node, screen: Screen) -> str:
    """The text that shows in a node."""
    if not has_children(node, screen) or is_code_editor(node):
        return _own_text(node)
    inside = screen.descendants(node)
    editors = {inner.id for inner in inside if is_code_editor(inner)}
    leaves = [n for n in inside if n.id in editors or not (n.parent in editors or has_children(n, screen))]
    # A person's initials, drawn in place of a photo, are no part of the name beside them.
    words = [leaf for leaf in leaves if leaf.kind != "avatar" and _own_text(leaf)]
    text = ""
    before = None
    for leaf in words or filter(_own_text, leaves):
        gap = " " if before and not _closes(before, leaf) else ""
        text += gap + _own_text(leaf)
        before = leaf
    return text


def _closes(before: Node, leaf: Node) -> bool:
    """Whether the text goes on without a space, as the comma after a link does."""
    touches = same_line(before.bounds, leaf.bounds) and abs(gap_right(before.bounds, leaf.bounds)) <= 1
    return touches and leaf.role == "text" and _CLOSING_MARK.match(leaf.name) is not None


def is_code_editor(node: Node) -> bool:
    """Its value is all its text. Its children are the lines in view, which repeat a part of that."""
    return node.kind == "code"


def _own_text(node: Node) -> str:
    if "checked" in node.states or "unchecked" in node.states:
        return ""
    if node.value is not None:
        return node.value
    return "" if takes_text(node) else node.name


def enclosing(node: Node, screen: Screen, roles: Collection[str]) -> Node | None:
    """The node itself or its nearest ancestor with one of the roles."""
    if node.role in roles:
        return node
    return next((outer for outer in screen.ancestors(node) if outer.role in roles), None)


def toggles_after(caption: Node, screen: Screen) -> list[Node]:
    """The radio buttons or checkboxes that follow a caption, up to the next caption, field or row."""
    row = enclosing(caption, screen, ("row",))
    toggles: list[Node] = []
    text = None  # A text that no toggle has claimed as its label yet.
    for node in following(caption, screen):
        if row and enclosing(node, screen, ("row",)) is not row:
            break
        if checkable(node):
            if text and key(text.name) != key(node.name):
                break
            toggles.append(node)
            text = None
        elif takes_text(node) or (node.name and text):
            break
        elif node.name and not (toggles and key(node.name) in key(toggles[-1].name)):
            text = node
    return toggles


def rows_of(table: Node, screen: Screen) -> list[list[Node]]:
    """The cells of each row, leaving out tables inside it."""
    head = detached_header(table, screen)
    return (_own_rows(head, screen) if head else []) + _own_rows(table, screen)


def _own_rows(table: Node, screen: Screen) -> list[list[Node]]:
    rows: dict[str | int | None, list[Node]] = {}
    inside = screen.descendants(table)
    holds_tables = any(node.role in TABLES for node in inside)
    for node in inside:
        if node.role in CELLS and not (holds_tables and enclosing(node, screen, TABLES) is not table):
            # A desktop table has no row nodes.
            rows.setdefault(node.bounds.y if node.parent == table.id else node.parent, []).append(node)
    return list(rows.values())


def detached_header(table: Node, screen: Screen) -> Node | None:
    """To keep a header in place, widget libraries make it a table of its own, right above the body."""
    above = next((node for node in preceding(table, screen) if node.role in TABLES), None)
    if above is None or not same_column(above.bounds, table.bounds):
        return None
    touches = abs(gap_below(above.bounds, table.bounds)) <= SPLIT_TABLE_GAP
    first = next((node for node in following(table, screen) if node.role in CELLS), None)
    if not touches or (first and first.role == "columnheader"):
        return None
    roles = {node.role for node in screen.descendants(above)} & CELLS
    return above if roles == {"columnheader"} else None


def cell_under(header: Node, cells: Iterable[Node]) -> Node | None:
    middle = header.bounds.centre[0]
    under = [cell for cell in cells if cell.role in CELLS and 0 <= middle - cell.bounds.x < cell.bounds.width]

    def misfit(cell: Node) -> tuple[bool, bool]:
        """A pinned column lies over those that scroll."""
        is_in_line = abs(cell.bounds.x - header.bounds.x) <= ALIGNED
        return (cell.kind == "pinned") != (header.kind == "pinned"), not is_in_line

    return min(under, key=misfit, default=None)


def holds_filters(row: Node | None) -> bool:
    """Whether it is a row of fields under the header, and no record."""
    return row is not None and row.kind == "filters"


def column_title(node: Node, screen: Screen) -> str:
    """What the first row of the node's table says above it."""
    table = enclosing(node, screen, TABLES)
    cell = enclosing(node, screen, CELLS)
    header = cell_under(cell, next(iter(rows_of(table, screen)), [])) if table and cell else None
    return content(header, screen) if header else ""


def landmarks(node: Node, screen: Screen) -> list[tuple[str, bool]]:
    """Texts that could tell a node from its namesakes, nearest first, each with whether it stands in its row."""
    found: list[tuple[str, bool]] = []
    for outer in screen.ancestors(node):
        if outer.role in ROWS or outer.role == "generic":
            found += [(text, outer.role == "row") for text in _first_texts(outer, node, screen)]
        elif outer.name:
            found.append((outer.name, False))
        if len(found) >= LANDMARKS:
            break
    heading = next((n.name for n in preceding(node, screen) if n.role == "heading" and n.name), None)
    return [*found, (heading, False)] if heading else found


def texts_of(record: Node, screen: Screen) -> list[str]:
    """What a row says, without its buttons and fields."""
    return [n.name for n in screen.descendants(record) if n.name and (n.role in TEXTS or n.role == "link")]


def _first_texts(box: Node, node: Node, screen: Screen) -> list[str]:
    """The first texts in a box, without the node's own label and, in a plain box, those of its fellow controls."""
    first = [n for n in islice(following(box, screen), LANDMARK_REACH) if box in screen.ancestors(n)]
    fellows = [n for n in first if box.role == "generic" and operable(n) and n.role == node.role]
    taken = {node.name, *(fellow.name for fellow in fellows)}
    texts = (n.name for n in first if n.role in TEXTS or n.role == "link")
    return [text for text in texts if text not in taken and any(map(str.isalnum, text))][:LANDMARKS]


def context_of(node: Node, screen: Screen) -> str:
    """A few words on where the node stands, for a message or a ranker."""
    found = landmarks(node, screen)
    if row := [text[:40] for text, in_row in found if in_row]:
        return f"the row of {', '.join(row)}"
    return found[0][0][:60] if found else ""
