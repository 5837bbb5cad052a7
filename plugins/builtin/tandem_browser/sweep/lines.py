"""A list as lines: each a table's row, or the items that stand side by side."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median_low

from attrs import evolve, frozen

from tandem_core.protocol import Node

ALIGNED = 2
"""Edges this many pixels apart are in line."""
TABLES = ("table", "grid", "treegrid")

_PLACEHOLDER = re.compile(r"(?i)\W*(?:(?:loading|fetching|scrolling)\b.{0,30}(?:…|\.\.\.)|loading|加载中\W*)|…|\.\.\.")


def texts_in(nodes: Sequence[Node]) -> tuple[str, ...]:
    """Buttons and icons are left out, since they come and go with the pointer."""
    parents = {node.parent for node in nodes}
    leaves = (node for node in nodes if node.id not in parents and node.role not in ("button", "img"))
    return tuple(text for node in leaves if (text := node.value or node.name))


@frozen
class Cell:
    """A table's cell or a list's item."""

    nodes: tuple[Node, ...]
    """Its own node and those inside it, as they were drawn."""
    x: int
    """Where it begins while the list is scrolled fully left."""
    is_pinned: bool = False

    @property
    def node(self) -> Node:
        return self.nodes[0]

    @property
    def is_blank(self) -> bool:
        return len(self.nodes) == 1 and not self.node.name


@frozen
class Line:
    y: int
    height: int
    row: Node | None
    """None in a list that is no table."""
    cells: tuple[Cell, ...]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return texts_in([node for cell in self.cells for node in cell.nodes])

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def is_header(self) -> bool:
        kind = self.row.kind if self.row else ""
        has_titles = any(cell.node.role == "columnheader" for cell in self.cells)
        return kind == "filters" or (has_titles and kind != "footer")

    @property
    def is_placeholder(self) -> bool:
        """Whether it only stands in for a row that has yet to load."""
        if not self.texts:
            return any(node.role == "progressbar" for cell in self.cells for node in cell.nodes)
        return all(_PLACEHOLDER.fullmatch(text) for text in self.texts)

    def moved(self, down: float) -> "Line":
        return evolve(self, y=round(self.y + down))


def end_of(nodes: Sequence[Node], start: int) -> int:
    """The index after the last descendant of the node at `start`."""
    inside: set[str | None] = {nodes[start].id}
    end = start + 1
    while end < len(nodes) and nodes[end].parent in inside:
        inside.add(nodes[end].id)
        end += 1
    return end


def _children(subtree: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    starts = [index for index, node in enumerate(subtree) if node.parent == subtree[0].id]
    return (subtree[start:end] for start, end in pairwise([*starts, len(subtree)]))


def _rows(subtree: tuple[Node, ...]) -> Iterator[tuple[Node, ...]]:
    for child in _children(subtree):
        if child[0].role == "row":
            yield child
        else:
            yield from _rows(child)


def _cells(subtrees: Iterator[tuple[Node, ...]]) -> list[Cell]:
    return [Cell(subtree, subtree[0].bounds.x) for subtree in subtrees]


def lines_of(region: tuple[Node, ...]) -> list[Line]:
    """The lines that are drawn now, from the top. `region` is the list's node and its descendants."""
    if region[0].role in TABLES:
        rows = map(_line_of_row, _rows(region))
        return sorted((line for line in rows if not _is_blank(line)), key=lambda line: line.y)
    groups: list[list[Cell]] = []
    for item in sorted(_cells(_children(region)), key=lambda cell: cell.node.bounds.y):
        if groups and item.node.bounds.y <= groups[-1][0].node.bounds.y + ALIGNED:
            groups[-1].append(item)
        else:
            groups.append([item])
    return [_line_of_items(items) for items in groups]


def _line_of_row(row: tuple[Node, ...]) -> Line:
    # What has neither a role nor a text is a handle for resizing, or the like.
    cells = _cells(child for child in _children(row) if child[0].role != "generic" or texts_in(child))
    return Line(row[0].bounds.y, row[0].bounds.height, row[0], tuple(cells))


def _line_of_items(items: list[Cell]) -> Line:
    height = max(item.node.bounds.height for item in items)
    return Line(items[0].node.bounds.y, height, None, tuple(sorted(items, key=lambda item: item.x)))


def _is_blank(line: Line) -> bool:
    return not line.is_header and all(cell.is_blank for cell in line.cells)


def beside_rows(region: tuple[Node, ...]) -> list[Node]:
    """What the region holds apart from its lines, such as a table's toolbar."""
    if region[0].role not in TABLES:
        return []
    in_rows = {node.id for row in _rows(region) for node in row}
    return [node for node in region[1:] if node.id not in in_rows]


def pitch_of(lines: Sequence[Line]) -> int:
    """How far one line usually begins below the one before."""
    distances = [lower.y - upper.y for upper, lower in pairwise(lines)]
    return max(median_low(distances or [line.height for line in lines] or [1]), 1)


def gaps_between(lines: Sequence[Line]) -> list[int]:
    """The empty room above each line but the first."""
    gaps = []
    covered_to = lines[0].bottom if lines else 0
    for line in lines[1:]:
        gaps.append(line.y - covered_to)
        covered_to = max(covered_to, line.bottom)
    return gaps


def longest_run(lines: list[Line], max_gap: float) -> list[Line]:
    """A grid keeps the row that has the focus drawn, however far from the others it lies."""
    runs = [lines[:1]]
    for line, gap in zip(lines[1:], gaps_between(lines), strict=True):
        if gap > max_gap:
            runs.append([])
        runs[-1].append(line)
    return max(runs, key=len)
