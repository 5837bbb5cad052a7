"""What stands beside, above and inside what."""

from collections.abc import Iterable

from tandem_actions.roles import CELLS, ROWS, TABLES, TEXTS, takes_text
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen

LOOK_BACK = 300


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


def content(node: Node, screen: Screen) -> str:
    """The text that shows in a node."""
    inside = screen.descendants(node) if has_children(node, screen) else (node,)
    texts = (_own_text(leaf) for leaf in inside if not has_children(leaf, screen))
    return " ".join(filter(None, texts))


def _own_text(node: Node) -> str:
    if "checked" in node.states or "unchecked" in node.states:
        return ""
    return node.value if node.value is not None else "" if takes_text(node) else node.name


def enclosing(node: Node, screen: Screen, roles: Iterable[str]) -> Node | None:
    """The node itself or its nearest ancestor with one of the roles."""
    return next((outer for outer in (node, *screen.ancestors(node)) if outer.role in roles), None)


def rows_of(table: Node, screen: Screen) -> list[list[Node]]:
    """The cells of each row, leaving out tables inside it."""
    rows: dict[str | None, list[Node]] = {}
    for node in screen.descendants(table):
        if node.role in CELLS and enclosing(node, screen, TABLES) is table:
            rows.setdefault(node.parent if node.parent != table.id else f"y{node.bounds.y}", []).append(node)
    return list(rows.values())


def cell_under(header: Node, cells: Iterable[Node]) -> Node | None:
    middle = header.bounds.centre[0]
    return next((c for c in cells if c.role in CELLS and c.bounds.x <= middle < c.bounds.x + c.bounds.width), None)


def landmarks(node: Node, screen: Screen) -> list[tuple[str, bool]]:
    """Texts that could tell a node from its namesakes, nearest first, each with whether it stands in its row."""
    found: list[tuple[str, bool]] = []
    for outer in screen.ancestors(node):
        if outer.role in ROWS or outer.role == "generic":
            start = screen.position[outer.id]
            beside = (
                n for n in screen.nodes[start : start + 12] if n is not node and outer in (n, *screen.ancestors(n))
            )
            texts = [n.name for n in beside if n.role in TEXTS | {"link"} and n.name and n.name != node.name]
            found += [(text, outer.role == "row") for text in texts[:3]]
        elif outer.name:
            found.append((outer.name, False))
        if len(found) > 2:
            break
    index = screen.position.get(node.id, 0)
    before = reversed(screen.nodes[max(index - LOOK_BACK, 0) : index])
    heading = next((n.name for n in before if n.role == "heading" and n.name), None)
    return [*found, (heading, False)] if heading else found


def context_of(node: Node, screen: Screen) -> str:
    found = landmarks(node, screen)
    row = [text[:40] for text, in_row in found if in_row]
    return f"the row of {', '.join(row)}" if row else found[0][0][:60] if found else ""
