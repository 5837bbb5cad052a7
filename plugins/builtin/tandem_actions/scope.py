"""Narrowing nodes to a context: `in the row of Carol`, `in the Billing section`, `in the second dialog`."""

from collections.abc import Sequence
from itertools import takewhile

from tandem_actions import roles
from tandem_actions.layout import cell_under, enclosing, has_children, rows_of, same_column, same_line
from tandem_actions.text import key, mentions, plain
from tandem_core.plan import Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen

_WRAPPERS = roles.TEXTS - roles.ROWS | {"generic", "banner", "contentinfo", "link"}


def nth(nodes: list[Node], ordinal: int | None) -> list[Node]:
    if ordinal is None:
        return nodes
    return nodes[-1:] if ordinal == -1 else nodes[ordinal - 1 : ordinal] if ordinal > 0 else []


def body_rows(nodes: list[Node], screen: Screen) -> list[Node]:
    """People count a table's rows from below its header."""
    return [n for n in nodes if n.role != "row" or not any(c.role == "columnheader" for c in screen.descendants(n))]


def anchors(scope: Query, screen: Screen) -> list[Node]:
    """The nodes that a context names: containers, or texts that stand with the target."""
    nodes = [node for node in screen.nodes if "blocked" not in node.states] or list(screen.nodes)
    if scope.ref:
        return [node for node in nodes if node.id == scope.ref]
    if scope.scope:
        nodes = within(scope.scope, nodes, screen)
    if not scope.label:
        return nth(body_rows(roles.with_role(nodes, scope.role), screen), scope.ordinal) if scope.role else []
    wanted, word = key(scope.label), max(plain(scope.label).split(), key=len, default="")
    # What is typed in a search box names no row.
    texts = [(n, t) for n in nodes for t in (n.name, n.value if n.parent else None, *n.aliases) if t]
    whole = [node for node, text in texts if key(text) == wanted]
    partly = [node for node, text in texts if word in plain(text) and mentions(text, scope.label)]
    for found in (whole, partly) if scope.role else ():
        outers = (_holder(node, scope.role or "", screen) for node in found)
        if holders := list(dict.fromkeys(filter(None, outers))):
            return nth(holders, scope.ordinal)
    if scope.role not in (None, "row", "region", "listitem", "form", "list", "table", "dialog", "menu"):
        return []
    containers = [node for node in whole if has_children(node, screen) and node.role not in roles.CELLS]
    passive = [node for node in whole if not roles.operable(node)]
    in_rows = [node for node in whole if enclosing(node, screen, roles.ROWS)]
    return nth(list(dict.fromkeys(containers or passive + in_rows or whole or partly)), scope.ordinal)


def _holder(node: Node, role: str, screen: Screen) -> Node | None:
    if role in ("region", "form") and not has_children(node, screen):
        return None  # A form or a region around a heading may hold other sections too.
    chain = [node, *screen.ancestors(node)]
    found = roles.with_role(chain, role, loosely=False) or [n for n in chain if n.role in roles.ROWS and role == "row"]
    # A page that is laid out as one big table has rows that are no record's.
    return found[0] if found and not (node.role == "heading" and found[0].role == "row") else None


def within(scope: Query, nodes: Sequence[Node], screen: Screen) -> list[Node]:
    found = {node.id for anchor in anchors(scope, screen) for node in around(anchor, nodes, screen)}
    return [node for node in nodes if node.id in found]


def around(anchor: Node, nodes: Sequence[Node], screen: Screen) -> list[Node]:
    """Those of `nodes` that belong to the anchor, and never those of the record next to it."""
    if has_children(anchor, screen) and anchor.role not in roles.CELLS | {"heading"}:
        return _inside(anchor, nodes, screen)
    heading = enclosing(anchor, screen, ("heading",))
    if heading and (found := _among(_section(heading, screen), nodes)):
        return found
    branch = anchor
    for outer in (*screen.ancestors(anchor), None):
        region = screen.descendants(outer) if outer else screen.nodes
        if outer and outer.role in roles.ROWS:
            return [node for node in _inside(outer, nodes, screen) if node is not anchor]
        found = [node for node in _among(region, nodes) if node is not anchor]
        beside = [node for node in found if same_line(node.bounds, branch.bounds)]
        if beside and _in_columns(branch, beside, nodes):
            return beside
        if branch is not anchor and any(_alike(branch, other, screen) for other in region):
            break  # The branch is one of several records, so what lies outside it is another's or nobody's.
        if found:
            pool = beside or ([] if heading or not outer else found)
            return [node for node in pool if not _rival(node, anchor, region, screen)]
        if outer and outer.role not in _WRAPPERS:
            break
        branch = outer or branch
    return []


def _among(region: Sequence[Node], nodes: Sequence[Node]) -> list[Node]:
    ids = {node.id for node in region}
    return [node for node in nodes if node.id in ids]


def _inside(container: Node, nodes: Sequence[Node], screen: Screen) -> list[Node]:
    """A row's own nodes count before those of rows nested in it."""
    if container.role not in roles.ROWS:
        return _among(screen.descendants(container), nodes)
    found = _among((container, *screen.descendants(container)), nodes)
    return [node for node in found if enclosing(node, screen, roles.ROWS) is container] or found


def _section(heading: Node, screen: Screen) -> list[Node]:
    """From a heading to the next one of its size, inside whatever holds it."""
    height = heading.bounds.height or 1
    holders = (n for n in screen.ancestors(heading) if n.role not in _WRAPPERS or n.bounds.height > height * 2.5)
    outer = next(holders, None)  # A lower box around the heading is only its title bar.
    start = screen.position[heading.id] + 1
    end = screen.position[outer.id] + 1 + len(screen.descendants(outer)) if outer else len(screen.nodes)
    # A heading that wraps is taller without being grander, so only a plainly smaller one is a subsection.
    return list(
        takewhile(lambda n: n.role != "heading" or 0.55 < n.bounds.height / height < 0.9, screen.nodes[start:end])
    )


def _in_columns(branch: Node, beside: list[Node], nodes: Sequence[Node]) -> bool:
    """Whether the layout is a table in all but name: the namesakes form a column, and none is in the anchor's."""
    below_or_above = [node for node in nodes if node not in beside]
    in_line = any(same_column(node.bounds, beside[0].bounds) for node in below_or_above)
    return len(beside) == 1 and in_line and not any(same_column(node.bounds, branch.bounds) for node in nodes)


def _alike(branch: Node, other: Node, screen: Screen) -> bool:
    """Whether two boxes are records of one kind: they begin alike, and are stacked or side by side."""
    if other is branch or (other.parent, other.role) != (branch.parent, branch.role):
        return False
    ours, theirs = _first_text(branch, screen), _first_text(other, screen)
    aligned = ours and theirs and (abs(ours.bounds.x - theirs.bounds.x) < 3 or abs(ours.bounds.y - theirs.bounds.y) < 3)
    return bool(aligned and ours and theirs and ours.role == theirs.role)


def _first_text(box: Node, screen: Screen) -> Node | None:
    return next((node for node in screen.descendants(box) if node.name), None)


def _rival(node: Node, anchor: Node, region: Sequence[Node], screen: Screen) -> bool:
    """Whether the node stands with some other text the way that it would have to stand with the anchor."""
    shared = {n.id for n in screen.ancestors(anchor)}

    def other(text: Node | None) -> bool:
        peer = text and text is not anchor and text.role in (anchor.role, "heading")
        return bool(peer and text and key(text.name) != key(node.name))

    if any(other(_first_text(box, screen)) for box in takewhile(lambda n: n.id not in shared, screen.ancestors(node))):
        return True
    if same_line(node.bounds, anchor.bounds):
        return False
    return any(other(n) and abs(n.bounds.x - anchor.bounds.x) < 3 and same_line(n.bounds, node.bounds) for n in region)


def in_column(query: Query, screen: Screen) -> list[Node]:
    """For `Price in the row of Widget`: the cell under that header, and what is in it."""
    found: list[Node] = []
    for anchor in anchors(query.scope, screen) if query.scope else ():
        row, table = enclosing(anchor, screen, ("row",)), enclosing(anchor, screen, roles.TABLES)
        for header in rows_of(table, screen)[0] if row and table else ():
            names = (header.name, *(node.name for node in screen.descendants(header)))
            if row and key(query.label) in map(key, names) and (cell := cell_under(header, screen.descendants(row))):
                found += [cell, *screen.descendants(cell)]
    return list(dict.fromkeys(found))
