"""Narrowing nodes to a context: `in the row of Carol`, `in the Billing section`, `in the second dialog`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from tandem_actions import roles
from tandem_actions.belonging import belonging_to, is_container
from tandem_actions.layout import cell_under, enclosing, has_children, rows_of
from tandem_actions.text import key, mentions, plain, stands_apart
from tandem_core.plan import Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_LOOSE_ANCHORS = 30
"""A text that stands this often outside any row or container is too common to be a context."""

_DRAWN_WITHOUT_ROLE = (None, "row", "region", "listitem", "form", "list", "table", "dialog", "menu")
"""People say these words of boxes that only look the part."""


def nth(nodes: list[Node], ordinal: int | None) -> list[Node]:
    """All nodes, or the one that the ordinal counts to. -1 is the last."""
    if ordinal is None:
        return nodes
    if not 0 < abs(ordinal) <= len(nodes):
        return []
    return [nodes[ordinal - 1 if ordinal > 0 else ordinal]]


class Scopes:
    """Resolves contexts on one screen. A phrase's readings share most of theirs, so answers are kept."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self._anchors: dict[Query, list[Node]] = {}

    def within(self, scope: Query, nodes: Sequence[Node]) -> list[Node]:
        """Those of `nodes` that stand in the context."""
        anchors, screen = self.anchors(scope), self.screen
        if not anchors:
            # A box without a role is a dialog too, if it blocks the rest of the screen.
            blocks = scope == Query(role="dialog") and len(self._reachable) < len(screen.nodes)
            return [node for node in nodes if "blocked" not in node.states] if blocks else []
        loose = [a for a in anchors if not is_container(a, screen) and not enclosing(a, screen, roles.ROWS)]
        if len(loose) > MAX_LOOSE_ANCHORS:
            return []
        by_id = {node.id: node for node in nodes}
        found = {node.id for anchor in anchors for node in belonging_to(anchor, by_id, screen)}
        return [node for node in nodes if node.id in found]

    def anchors(self, scope: Query) -> list[Node]:
        """The nodes that a context names: containers, or texts that stand with the target."""
        if scope not in self._anchors:
            self._anchors[scope] = self._find(scope)
        return self._anchors[scope]

    def in_column(self, label: str, scope: Query | None) -> set[str]:
        """The ids of the cells under a header and of all in them: in the context's rows, or else in every row."""
        screen, wanted = self.screen, key(label)
        rows = {row.id for a in self.anchors(scope) if (row := enclosing(a, screen, ("row",)))} if scope else None
        if rows == set():
            return set()
        found: set[str] = set()
        for headers, *body in self._tables:
            for header in headers:
                if wanted in (key(node.name) for node in (header, *screen.descendants(header))):
                    cells = (cell_under(header, row) for row in body if rows is None or row[0].parent in rows)
                    found.update(n.id for cell in filter(None, cells) for n in (cell, *screen.descendants(cell)))
        return found

    def of_role(self, role: str, nodes: Iterable[Node]) -> list[Node]:
        """What a role word without a label stands for, as people count: rows from below the header, whole cards."""
        found = roles.with_role(list(nodes), role)
        if role == "row":
            return [row for row in found if not self._is_header(row)]
        if role == "listitem" and not any(node.role in roles.ROWS for node in found):
            return self._cards(found) or [node for node in found if node.role not in roles.GROUPS]
        return found

    def _find(self, scope: Query) -> list[Node]:
        if scope.ref:
            return [node for node in self._reachable if node.id == scope.ref]
        if not scope.label:
            return self._counted(scope) if scope.role else []
        whole, partly = self._saying(scope)
        for found in (whole, partly):
            holders = (self._holder(node, scope.role) for node in found) if scope.role else ()
            if distinct := _distinct(filter(None, holders)):
                return nth(distinct, scope.ordinal)
        if scope.role not in _DRAWN_WITHOUT_ROLE:
            return []
        screen = self.screen
        containers = [node for node in whole if has_children(node, screen) and node.role not in roles.CELLS]
        # A link in the page's menu may say the same as a section's title. One in a row does name that row.
        titles = [node for node in whole if not roles.operable(node) or enclosing(node, screen, roles.ROWS)]
        return nth(_distinct(containers or titles or whole or partly), scope.ordinal)

    def _counted(self, scope: Query) -> list[Node]:
        """For `the dialog` or `the second row`."""
        assert scope.role
        nodes = self.within(scope.scope, self._reachable) if scope.scope else self._reachable
        found = self.of_role(scope.role, nodes)
        if scope.role not in ("row", "listitem"):
            return nth(found, scope.ordinal)
        # Each table and each list has a second row of its own.
        siblings: dict[str | None, list[Node]] = defaultdict(list)
        for node in found:
            siblings[node.parent].append(node)
        return [node for family in siblings.values() for node in nth(family, scope.ordinal)]

    def _saying(self, scope: Query) -> tuple[list[Node], list[Node]]:
        """The nodes whose whole text is the context's label, and those that have it among other words."""
        longest_word = max(plain(scope.label).split(), key=len, default="")
        whole = self._by_key.get(key(scope.label), [])
        partly = [n for n, text in self._texts if longest_word in text and mentions(text, scope.label)]
        if scope.whole:
            partly = [node for node in partly if stands_apart(node.name, scope.label)]
        if scope.scope is None:
            return whole, partly
        if scope.scope.role == "columnheader":
            inside = self.in_column(scope.scope.label, None)
        else:
            inside = {node.id for node in self.within(scope.scope, self._reachable)}
        return [n for n in whole if n.id in inside], [n for n in partly if n.id in inside]

    def _holder(self, node: Node, role: str) -> Node | None:
        """The nearest node of that role around a text."""
        if role in ("region", "form") and not has_children(node, self.screen):
            return None  # A form or a region around a heading may hold other sections too.
        chain = [node, *self.screen.ancestors(node)]
        found = roles.with_role(chain, role, loosely=False)
        if not found and role == "row":
            found = [outer for outer in chain if outer.role in roles.ROWS]
        # A page that is laid out as one big table has rows that are no record's.
        if not found or (node.role == "heading" and found[0].role == "row"):
            return None
        return found[0]

    def _is_header(self, row: Node) -> bool:
        return row.role == "row" and any(cell.role == "columnheader" for cell in self.screen.descendants(row))

    def _cards(self, boxes: list[Node]) -> list[Node]:
        """The outermost boxes that have one heading each."""
        screen, ids = self.screen, {box.id for box in boxes}
        headings: dict[str, int] = defaultdict(int)
        for heading in (node for node in screen.nodes if node.role == "heading"):
            for outer in screen.ancestors(heading):
                headings[outer.id] += 1
        titled = {box_id for box_id in ids if headings[box_id] == 1}
        return [box for box in boxes if box.id in titled and box.parent not in titled]

    @cached_property
    def _reachable(self) -> list[Node]:
        return [node for node in self.screen.nodes if "blocked" not in node.states] or list(self.screen.nodes)

    @cached_property
    def _texts(self) -> list[tuple[Node, str]]:
        # What is typed in a search box that stands alone names no row.
        return [
            (node, plain(text))
            for node in self._reachable
            for text in (node.name, node.value if node.parent else None, *node.aliases)
            if text
        ]

    @cached_property
    def _by_key(self) -> dict[str, list[Node]]:
        nodes: dict[str, list[Node]] = defaultdict(list)
        for node, text in self._texts:
            nodes[key(text)].append(node)
        return nodes

    @cached_property
    def _tables(self) -> list[list[list[Node]]]:
        tables = (rows_of(node, self.screen) for node in self._reachable if node.role in roles.TABLES)
        return [rows for rows in tables if rows]


def _distinct(nodes: Iterable[Node]) -> list[Node]:
    return list({node.id: node for node in nodes}.values())
