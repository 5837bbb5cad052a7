"""Scrolling one list to a place, and seeing what it draws there, in all its columns."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from attrs import evolve, frozen

from tandem_browser.document import Document
from tandem_browser.errors import Refused
from tandem_browser.sweep.lines import ALIGNED, TABLES, Cell, Line, end_of, lines_of, texts_in
from tandem_browser.window import Window
from tandem_core.protocol import Node

ROWS_CHANGED = "its rows changed while it was scrolled"
NUDGE = 7
"""A scroll of so many pixels shows what is pinned. No row or column is as small."""

_LOAD_SECONDS = 12.0  # More than the page script itself waits.
_DRAWN_ANEW = "it was drawn anew while it was scrolled"
_NO_COLUMNS = "scrolling does not bring its other columns"
_MIN_STEP = 50
_MAX_MARGIN = 30
"""So much of a grid's width may be padding or a scroll bar, and no column."""


@frozen
class Position:
    """As `position` in page/actions/sweep.js."""

    top: float
    left: float
    max_top: float
    max_left: float
    view_top: float
    view_left: float
    view_height: float
    view_width: float

    @property
    def is_at_bottom(self) -> bool:
        return self.top >= self.max_top - 1


class Scroller:
    """Whatever goes wrong raises `Refused`, with the reason as its message."""

    position: Position
    region: tuple[Node, ...]
    """The list's node and its descendants, as they are drawn now."""

    def __init__(self, window: Window, document: Document, region_id: str) -> None:
        self._window = window
        self._document = document
        self._frame_offset = (0, 0)
        self._goes_sideways = False
        self._pinned: set[tuple[int, int]] = set()
        """Where each pinned column begins, and how wide it is."""
        self._scrolling_start = 0
        """Where the first of the other columns begins."""
        self._node = next(node for node in document.nodes if node.id == region_id)
        self._find_region()

    @property
    def missing_sides(self) -> list[str]:
        node = self.region[0]
        return node.kind.split() if "incomplete" in node.states else []

    @property
    def lines(self) -> list[Line]:
        return lines_of(self.region)

    async def begin(self) -> None:
        lines = [line for line in self.lines if line.cells and not line.is_header]
        if not lines:
            raise Refused("none of its rows is drawn")
        if host := self._document.host:
            frame = host.document.nodes_by_number[host.frame_number].bounds
            self._frame_offset = (frame.x, frame.y)
        # Pinned rows and columns lie at the edges, and may lie outside what scrolls.
        middle = lines[len(lines) // 2]
        cells = [cell for cell in middle.cells if cell.node.kind != "pinned"] or list(middle.cells)
        number = int(cells[len(cells) // 2].node.id.removeprefix(self._document.prefix))
        self._note_position(await self._window.await_page(self._document.call("beginSweep", number)))

    async def move(self, top: float, left: float, settle: bool) -> list[Line]:
        """The lines that are drawn at these offsets. With `settle`, the page's timers are waited for too."""
        is_top_document = self._document.host is None
        call = self._document.call("sweepTo", {"top": top, "left": left, "settle": settle}, report=is_top_document)
        self._note_position(await self._window.await_page(call, _LOAD_SECONDS))
        await self._window.observe(top_is_fresh=is_top_document)
        self._find_region()
        return self.lines

    def _note_position(self, fields: dict[str, Any]) -> None:
        position = Position(**fields)
        x, y = self._frame_offset
        self.position = evolve(position, view_left=position.view_left + x, view_top=position.view_top + y)

    def _find_region(self) -> None:
        nodes = self._document.nodes
        start = next((index for index, node in enumerate(nodes) if node.id == self._node.id), None)
        if start is None:  # The page has replaced the list's element.
            alike = [index for index, node in enumerate(nodes) if _is_in_place_of(node, self._node)]
            if len(alike) != 1:
                raise Refused(_DRAWN_ANEW)
            (start,) = alike
        if self._node.role in TABLES and nodes[start].role not in TABLES:
            # Which of its boxes stands for a table without roles may change as its scroll bar shows.
            around = [i for i in range(start) if nodes[i].role in TABLES and end_of(nodes, i) > start]
            if not around:
                raise Refused(_DRAWN_ANEW)
            start = around[-1]
        self._node = nodes[start]
        self.region = nodes[start : end_of(nodes, start)]

    async def find_columns(self) -> None:
        """Find out whether the list must be scrolled sideways too, and which of its columns stay in place."""
        top = self.position.top
        if self.position.max_left < 1:
            return
        at_left = await self.move(top, 0, settle=False)
        if not await self._lacks_columns(at_left):
            return
        self._goes_sideways = True
        nudged = await self.move(top, NUDGE, settle=False)
        pairs = [(line, later) for line, later in _same_lines(at_left, nudged) if not line.is_header]
        if pairs:
            cells = _widened(*pairs[len(pairs) // 2], self.position).cells
            self._pinned = {(cell.x, cell.node.bounds.width) for cell in cells if cell.is_pinned}
            self._scrolling_start = min((cell.x for cell in cells if not cell.is_pinned), default=0)

    def _next_left(self, drawn: Sequence[Line]) -> float:
        """The offset at which the first column that is not drawn comes into view at the left."""
        position = self.position
        ends = [self._end_of_drawn_cells(line) for line in drawn] or [0]
        step = max(min(ends) - self._scrolling_start - NUDGE, _MIN_STEP)
        return min(position.left + step, position.max_left)

    def _end_of_drawn_cells(self, line: Line) -> float:
        """A cell that has the focus may be drawn far beyond the others. Whatever is in view is drawn."""
        in_view = self.position.view_left + self.position.view_width
        end = min((x for x, _ in self._pinned if x > self._scrolling_start), default=in_view)
        end = min(end, in_view)
        for x, width in sorted({(cell.x, cell.node.bounds.width) for cell in line.cells} - self._pinned):
            if x <= end + ALIGNED:
                end = max(end, x + width)
        return end

    async def _lacks_columns(self, lines: Sequence[Line]) -> bool:
        if {"left", "right"} & set(self.missing_sides):
            return True
        rows = [line for line in lines if line.row and not line.is_header]
        if not rows:
            return False
        width = max(sum(cell.node.bounds.width for cell in row.cells) for row in rows)
        if self.position.view_width + self.position.max_left - width <= _MAX_MARGIN:
            return False
        # The room may be only spacing between the cells.
        at_right = await self.move(self.position.top, self.position.max_left, settle=False)
        await self.move(self.position.top, 0, settle=False)
        return any(line.texts != later.texts for line, later in _same_lines(rows, at_right))

    def require_all_columns(self) -> None:
        if not self._goes_sideways and {"left", "right"} & set(self.missing_sides):
            raise Refused(_NO_COLUMNS)

    async def read(self, top: float, settle: bool) -> list[Line]:
        """The lines that are drawn at this height, each with all its columns."""
        whole = await self.move(top, 0, settle)
        top = self.position.top
        drawn = whole
        left = 0.0
        while self._goes_sideways and left < self.position.max_left - 1:
            left = self._next_left(drawn)
            drawn = await self.move(top, left, settle=False)
            if self._lags(drawn) or (settle and any(map(_may_be_loading, drawn))):
                drawn = await self.move(top, left, settle=True)
            if self._lags(drawn) or abs(self.position.left - min(left, self.position.max_left)) > NUDGE:
                raise Refused(_NO_COLUMNS)
            wider = {id(line): _widened(line, part, self.position) for line, part in _same_lines(whole, drawn)}
            # A line that is no longer drawn is left out, since it lacks these columns.
            whole = [wider[id(line)] for line in whole if id(line) in wider]
        if self._goes_sideways:
            whole = [_in_column_order(line, self.position) for line in whole]
        return whole

    def _lags(self, drawn: Sequence[Line]) -> bool:
        """Whether the columns that are in view have yet to be drawn."""
        position = self.position
        body = [line for line in drawn if not line.is_header]
        right = position.view_left + position.view_width - sum(w for x, w in self._pinned if x > self._scrolling_start)
        spans = {(cell.x, cell.node.bounds.width) for line in body for cell in line.cells} - self._pinned
        return max((x + width for x, width in spans), default=0) < right - _MAX_MARGIN

    async def show(self, cell: Cell, left: float) -> list[Line]:
        """Scroll sideways to `left` or, if the cell would then be out of view or under a pinned one, to the cell."""
        position = self.position
        start = cell.x - position.view_left
        width = cell.node.bounds.width
        margin = sum(pinned_width for _, pinned_width in self._pinned)
        is_clear = margin <= start - left <= position.view_width - margin - width
        if self._goes_sideways and not (cell.is_pinned or is_clear):
            left = start + width / 2 - position.view_width / 2
        return await self.move(position.top, left, settle=True)

    def top_to_centre(self, y: float) -> float:
        return max(y - self.position.view_top - self.position.view_height / 2, 0)


def _is_in_place_of(node: Node, old: Node) -> bool:
    return (node.role, node.name, node.parent, node.bounds.x) == (old.role, old.name, old.parent, old.bounds.x)


def _same_lines(earlier: Sequence[Line], later: Sequence[Line]) -> list[tuple[Line, Line]]:
    """Pair the lines that are drawn before and after a sideways scroll."""
    by_row = {line.row.id: line for line in later if line.row}
    by_place = {(line.y, line.is_header): line for line in later}
    pairs = []
    for line in earlier:
        same = by_row.get(line.row.id) if line.row else None
        if same is None or same.y != line.y:
            same = by_place.get((line.y, line.is_header))
        if same:
            pairs.append((line, same))
    return pairs


def _may_be_loading(line: Line) -> bool:
    return line.is_placeholder or any(cell.is_blank for cell in line.cells)


def _stands_still(cell: Cell, later: Cell) -> bool:
    return cell.node.bounds == later.node.bounds and texts_in(cell.nodes) == texts_in(later.nodes)


def _widened(line: Line, part: Line, position: Position) -> Line:
    """The line with the cells that are drawn further to the right."""
    drawn = {cell.node.id: cell for cell in part.cells}
    pinned = []
    scrolling = []
    for cell in line.cells:
        later = drawn.get(cell.node.id)
        if later and _stands_still(cell, later):
            pinned.append(evolve(cell, is_pinned=True))
        else:
            scrolling.append(cell)
    pinned_ids = {cell.node.id for cell in pinned}
    by_x = {cell.x: cell for cell in scrolling}
    for cell in part.cells:
        if cell.node.id in pinned_ids:
            continue
        x = round(cell.x + position.left)
        known = next((by_x[near] for near in range(x - ALIGNED, x + ALIGNED + 1) if near in by_x), None)
        if known is None:
            scrolling.append(evolve(cell, x=x))
        elif texts_in(known.nodes) != texts_in(cell.nodes):
            raise Refused(ROWS_CHANGED)
    return evolve(line, cells=(*pinned, *scrolling))


def _in_column_order(line: Line, position: Position) -> Line:
    """Columns that are pinned to the right come after all that scroll."""
    first_scrolling = min((cell.x for cell in line.cells if not cell.is_pinned), default=float("inf"))
    placed = (
        evolve(cell, x=round(cell.x + position.max_left)) if cell.is_pinned and cell.x > first_scrolling else cell
        for cell in line.cells
    )
    cells = sorted(placed, key=lambda cell: cell.x)
    if line.row and any(right.x < left.x + left.node.bounds.width / 2 for left, right in pairwise(cells)):
        raise Refused("its columns do not keep their places while it is scrolled")
    return evolve(line, cells=tuple(cells))
