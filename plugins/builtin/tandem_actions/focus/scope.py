"""Narrowing nodes to a context: `in the row of Carol`, `in the Billing section`, `in the second dialog`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

from attrs import frozen

from tandem_actions.focus import records
from tandem_actions.focus.ownership import belonging_to, is_container
from tandem_actions.screen import roles
from tandem_actions.screen.layout import cell_under, enclosing, has_children, holds_filters, is_code_editor, rows_of
from tandem_actions.screen.tables import columns_called
from tandem_actions.words import names
from tandem_actions.words.names import Fit
from tandem_actions.words.text import key, mentions, plain
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_LOOSE_ANCHORS = 30
"""A text that stands this often outside any row or container is too common to be a context."""

_DRAWN_WITHOUT_ROLE = (None, "row", "region", "listitem", "form", "list", "table", "dialog", "menu")
"""People say these words of boxes that only look the part."""
_CONTAINING = re.compile(r"(?i)\b(?:containing|that contains|that has|that says) ")
_SENTENCE_ENDS = tuple(".?!。？！")


@frozen
class Anchors:
    """The nodes that a context names, and how surely."""

    nodes: list[Node]
    guess: str = ""
    """The full text, where the name stands in it with a remark or is short for it."""
    problem: str = ""
    """Why nothing may be done there, although the name stands there."""


def nth(nodes: list[Node], ordinal: int | None) -> list[Node]:
    """All nodes, or the one that the ordinal counts to. -1 is the last. Two, if that is in doubt."""
    if ordinal is None:
        return nodes
    if not 0 < abs(ordinal) <= len(nodes):
        return []
    counted = nodes if ordinal > 0 else nodes[::-1]
    found = counted[abs(ordinal) - 1]
    # A page may be drawn in another order than it is written in. Then it is not known which order is meant.
    for other in counted[abs(ordinal) :]:
        first, second = (other, found) if ordinal > 0 else (found, other)
        if _is_drawn_before(first, second):
            return [found, other]
    return [found]


def _is_drawn_before(one: Node, other: Node) -> bool:
    """Whether it comes first both by lines and by columns."""
    a = one.bounds
    b = other.bounds
    if "offscreen" in one.states or "offscreen" in other.states:
        return False
    above = a.y + a.height <= b.y
    return above and a.x <= b.x


class Scopes:
    """Resolves contexts on one screen. A phrase's readings share most of theirs, so answers are kept."""

    def __init__(self, screen: Screen, phrase: Phrase | None = None) -> None:
        self.screen = screen
        self._anchors: dict[Query, Anchors] = {}
        self._naming_columns: dict[tuple[str, int, str, str], bool] = {}
        # `The row containing "late"` asks for no name, only for words somewhere in the row.
        self._containing = phrase is not None and _CONTAINING.search(phrase.words) is not None

    def within(self, scope: Query, nodes: Sequence[Node]) -> list[Node]:
        """Those of `nodes` that stand in the context."""
        anchors = self.anchors(scope)
        screen = self.screen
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
        return self._resolved(scope).nodes

    def is_exact(self, scope: Query) -> bool:
        return not self.problem(scope) and not self.guessed_name(scope)

    def problem(self, scope: Query | None) -> str:
        """Why the context, or one around it, may not be acted in."""
        return (self._resolved(scope).problem or self.problem(scope.scope)) if scope else ""

    def guessed_name(self, scope: Query | None) -> str:
        """The full text that the context, or one around it, was taken to mean. Empty if all are exact."""
        return (self._resolved(scope).guess or self.guessed_name(scope.scope)) if scope else ""

    def longer_names(self, scope: Query) -> list[str]:
        """The texts that have the context's name in them, shortest first, for a refusal."""
        wanted = plain(scope.label)
        found = {node.name for node, _, folded, _ in self._texts if wanted and wanted in folded and node.name}
        return sorted(found, key=lambda name: (len(name), name))

    def in_column(self, label: str, scope: Query | None) -> set[str]:
        """The ids of the cells under a header and of all in them: in the context's rows, or else in every row."""
        screen = self.screen
        rows = {row.id for a in self.anchors(scope) if (row := enclosing(a, screen, ("row",)))} if scope else None
        if rows == set():
            return set()
        found: set[str] = set()
        for table in self._tables:
            body = [row for row in table[1:] if rows is None or row[0].parent in rows]
            for header in columns_called(label, table, screen):
                cells = (cell for row in body if (cell := cell_under(header, row)) and cell is not header)
                found.update(node.id for cell in cells for node in (cell, *screen.descendants(cell)))
        return found

    def of_role(self, role: str, nodes: Iterable[Node]) -> list[Node]:
        """What a role word without a label stands for, as people count: rows from below the header, whole cards."""
        nodes = list(nodes)
        found = roles.with_role(nodes, role)
        if role == "row":
            return [row for row in found if not self._is_header(row)]
        if role == "cell" and not found:
            return [node for node in nodes if is_code_editor(node) and self._lies_in_notebook_cell(node)]
        if role == "listitem" and not any(node.role in roles.ROWS for node in found):
            return self._cards(found) or [node for node in found if node.role not in roles.GROUPS]
        return found

    def _lies_in_notebook_cell(self, editor: Node) -> bool:
        return any("cell" in plain(outer.name).split() for outer in self.screen.ancestors(editor))

    def _resolved(self, scope: Query) -> Anchors:
        if scope not in self._anchors:
            self._anchors[scope] = self._find(scope)
        return self._anchors[scope]

    def _find(self, scope: Query) -> Anchors:
        if scope.ref:
            meant = self.screen.get(scope.ref)
            return Anchors([node for node in self._reachable if node is meant])
        if not scope.label:
            return Anchors(self._counted(scope) if scope.role else [])
        tiers = list(self._tiers(scope))
        for tier in tiers:
            holders = (self._holder(node, scope.role) for node in tier.nodes) if scope.role else ()
            if distinct := _distinct(filter(None, holders)):
                return self._checked(scope, tier, distinct)
        if scope.role not in _DRAWN_WITHOUT_ROLE or not tiers:
            return Anchors([])
        screen = self.screen
        for tier in tiers:
            containers = [node for node in tier.nodes if has_children(node, screen) and node.role not in roles.CELLS]
            # A link in the page's menu may say the same as a section's title. One in a row does name that row.
            titles = [node for node in tier.nodes if not roles.operable(node) or enclosing(node, screen, roles.ROWS)]
            if containers or titles:
                return self._checked(scope, tier, _distinct(containers or titles))
        return self._checked(scope, tiers[0], _distinct(tiers[0].nodes))

    def _checked(self, scope: Query, tier: Anchors, nodes: list[Node]) -> Anchors:
        """Of two Carols neither is meant, even if only one has the button that is asked for."""
        meant = list(dict.fromkeys(node.name for node in tier.nodes if node.name))
        problem = tier.problem
        if tier.guess and scope.ordinal is None and len(nodes) > 1 and len(meant) > 1:
            problem = f'"{scope.label}" may be "{meant[0]}" or "{meant[1]}". Give the whole name'
        return Anchors(nth(nodes, scope.ordinal), tier.guess, problem)

    def _tiers(self, scope: Query) -> Iterator[Anchors]:
        """The texts that bear the context's name, surest first. Last come those that name another record's field."""
        by_fit: dict[Fit, list[Node]] = defaultdict(list)
        elsewhere = []
        any_column = self._containing or (scope.scope is not None and scope.scope.role == "columnheader")
        for node, text in self._mentioning(scope):
            fit = self._fit(node, text, scope)
            if fit is Fit.NONE or (scope.whole and fit is Fit.SHORT):
                continue
            if any_column or self._names_its_record(node, scope.label):
                by_fit[fit].append(node)
            else:
                elsewhere.append(node)
        for fit in sorted(by_fit, reverse=True):
            first = by_fit[fit][0]
            yield Anchors(by_fit[fit], guess="" if fit is Fit.WHOLE else first.name or first.value or scope.label)
        if elsewhere:
            yield Anchors(elsewhere, problem=self._not_a_name(elsewhere[0], scope.label))

    def _not_a_name(self, node: Node, label: str) -> str:
        header = records.column_header(node, self.screen)
        meant = f'where {header} is "{node.name or label}"' if header else f'containing "{label}"'
        return f'"{label}" stands in a row but is not its name. Did you mean: the row {meant}?'

    def _names_its_record(self, node: Node, name: str) -> bool:
        """The answer is the same down a column, which may be thousands of rows long."""
        table = enclosing(node, self.screen, roles.TABLES)
        if table is None or not self._has_header(table):
            return records.names_its_record(node, name, self.screen)
        column = (table.id, node.bounds.x, node.role, name)
        if column not in self._naming_columns:
            self._naming_columns[column] = records.names_its_record(node, name, self.screen)
        return self._naming_columns[column]

    def _has_header(self, table: Node) -> bool:
        start = self.screen.position[table.id]
        return any(node.role == "columnheader" for node in self.screen.nodes[start : start + 10])

    def _fit(self, node: Node, text: str, scope: Query) -> Fit:
        if self._containing:
            return Fit.WHOLE
        if names.is_bracketed(text):
            return min(self._fit_of_name(node, names.without_ornaments(text), scope), Fit.REMARKED)
        if text in node.aliases and node.role in roles.TEXTS and text != node.name and text in node.name:
            # Words in bold at the start of a text: the record's name, or only what a search has highlighted.
            is_title = key(text) == key(scope.label) and records.each_has_a_title(node, self.screen)
            return Fit.REMARKED if is_title else Fit.NONE
        return self._fit_of_name(node, text, scope)

    def _fit_of_name(self, node: Node, text: str, scope: Query) -> Fit:
        screen = self.screen
        label = scope.label
        if node.role == "link" and records.runs_on(node, screen):
            return Fit.NONE
        if key(text) == key(label):
            return Fit.WHOLE
        if node.role == "button" or (node.role in roles.TOGGLES and enclosing(node, screen, roles.ROWS)):
            return Fit.WHOLE if key(names.without_count(text)) == key(label) else Fit.NONE
        if enclosing(node, screen, ("row", "listitem")) is None:
            if names.is_titled(text, label):
                return Fit.WHOLE
            # A dialog or a question has a sentence for a title, and people quote only a part of it.
            is_question = text.endswith(_SENTENCE_ENDS) and len(label.split()) > 1 and scope.role != "row"
            if scope.role == "dialog" or (is_question and plain(text).startswith(plain(label) + " ")):
                return Fit.REMARKED
        return names.fit(text, label, partial(records.peers, node, screen))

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

    def _mentioning(self, scope: Query) -> list[tuple[Node, str]]:
        """The texts in the context's own context that have its label in them, each with its node."""
        longest_word = max(plain(scope.label).split(), key=len, default="")
        wanted = key(scope.label)
        found = [
            (node, text)
            for node, text, folded, text_key in self._texts
            if text_key == wanted or (longest_word in folded and mentions(folded, scope.label))
        ]
        if scope.scope is None:
            return found
        if scope.scope.role == "columnheader":
            inside = self.in_column(scope.scope.label, None)
        else:
            inside = {node.id for node in self.within(scope.scope, self._reachable)}
        return [(node, text) for node, text in found if node.id in inside]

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
        if holds_filters(row):
            return True
        return row.role == "row" and any(cell.role == "columnheader" for cell in self.screen.descendants(row))

    def _cards(self, boxes: list[Node]) -> list[Node]:
        """The outermost boxes that have one heading each."""
        screen = self.screen
        ids = {box.id for box in boxes}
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
    def _texts(self) -> list[tuple[Node, str, str, str]]:
        """Each text with its node, as it shows, in plain form and as a key."""
        # What is typed in a search box that stands alone names no row.
        return [
            (node, text, plain(text), key(text))
            for node in self._reachable
            if node.kind != "entry"  # Its name is that of a text in it.
            for text in (node.name, node.value if node.parent else None, *node.aliases)
            if text
        ]

    @cached_property
    def _tables(self) -> list[list[list[Node]]]:
        tables = (rows_of(node, self.screen) for node in self._reachable if node.role in roles.TABLES)
        return [rows for rows in tables if rows]


def _distinct(nodes: Iterable[Node]) -> list[Node]:
    return list({node.id: node for node in nodes}.values())
