"""A spreadsheet's visible cells. Its table claims billions of children, so they are found by position."""

import math
from collections.abc import Sequence
from typing import Any

from tandem_core.protocol import Bounds
from tandem_desktop.cells import Position, cell_name, cell_position
from tandem_desktop.geometry import touches
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import EXTENTS, MAXIMUM, NAME, STATE, TEXT, VALUE, Accessibility, as_ref, get, method
from tandem_desktop.reading.bus import Method
from tandem_desktop.reading.walk import states_of
from tandem_desktop.tree import libreoffice
from tandem_desktop.tree.element import Element, Ref, beyond

SMALLEST_CELL = 6
MAX_BEYOND = 3
HIDDEN_CELL = 3
"""A hidden row or column is reported as one pixel, which a HiDPI screen enlarges."""
_STATES = frozenset({"enabled", "editable", "showing"})


def cell_at(position: Position) -> Method:
    return method("Table.GetAccessibleAt", "ii", *position)


class Sheet:
    """The cells that a window shows, kept from one reading to the next until they are drawn anew."""

    def __init__(self, access: Accessibility) -> None:
        self._access = access
        self._cells: dict[Position, Element] = {}
        self._grid: dict[Position, Bounds] | None = None
        self._frozen: Position = (0, 0)
        self._missing: str | None = None
        self._panes: list[tuple[Ref, str, Bounds]] = []

    def forget(self, damaged: Sequence[Bounds]) -> None:
        inside = [area for area in damaged if any(touches(box, [area]) for _, _, box in self._panes)]
        if inside:
            self._grid = None
            self._cells = {at: cell for at, cell in self._cells.items() if not touches(cell.bounds, inside)}

    def fill(self, panes: Sequence[Element], wanted: Sequence[Position]) -> None:
        """Give one table all the cells in view, and those of `wanted` that are not."""
        now = [(pane.ref, pane.name, pane.bounds) for pane in panes]
        if now != self._panes:
            self._grid = None
            self._cells = {}
            self._panes = now
        if self._grid is None:
            layouts = [layout for layout in map(self._layout, panes) if layout]
            self._grid = {at: box for layout in layouts for at, box in layout.items()}
            self._frozen = _frozen(layouts)
            self._missing = None
            self._cells = {at: cell for at, cell in self._cells.items() if self._grid.get(at) == cell.bounds}
        table = libreoffice.join_panes(panes)
        self._cells |= self._fetch(table, {at: box for at, box in self._grid.items() if at not in self._cells})
        far = [at for at in wanted if at not in self._grid]
        if far:
            rows, columns = self._access.calls([(table.ref, get(f"Table.{size}")) for size in ("NRows", "NColumns")])
            far = [at for at in far if at[0] < (rows or 0) and at[1] < (columns or 0)]
        cells = self._cells | self._fetch(table, dict.fromkeys(far, beyond(table.bounds)))
        table.children = [cells[at] for at in sorted(cells)]
        for cell in table.children:
            cell.ref = table.ref
            cell.parent = table
            cell.window = table.window
        self._consult_bars(table, cells)
        if self._missing is None:
            self._missing = self._missing_sides(table)
        table.missing = self._missing
        table.incomplete = bool(self._missing)

    def _missing_sides(self, table: Element) -> str:
        """The sides of the view beyond which the sheet may have data."""
        if not self._grid:
            return "above below left right"
        rows, columns = (sorted(set(axis)) for axis in zip(*self._grid, strict=True))
        more_rows = self._beyond(table, rows, upright=True)
        more_columns = self._beyond(table, columns, upright=False)
        below = [(row, column) for row in more_rows or () for column in (*columns, *(more_columns or ()))]
        right = [(row, column) for row in rows for column in more_columns or ()]
        texts = self._ask(self._refs(table, [cell_at(at) for at in (*below, *right)]), TEXT)
        sides = {
            "above": _is_scrolled(rows, self._frozen[0]),
            "below": more_rows is None or any(texts[: len(below)]),
            "left": _is_scrolled(columns, self._frozen[1]),
            "right": more_columns is None or any(texts[len(below) :]),
        }
        return " ".join(side for side, is_missing in sides.items() if is_missing)

    def _beyond(self, table: Element, shown: Sequence[int], upright: bool) -> range | None:
        """The few rows or columns past those shown that may hold data. None if the data may run on further.

        Calc lets a scroll bar run one screenful past the data, or past the view if that reaches further.
        """
        pane = table.inside("scroll-pane")
        bars = [part for part in pane.children if part.role == "scroll-bar"] if pane else []
        refs = [bar.ref for bar in bars if (bar.bounds.height > bar.bounds.width) == upright]
        ends = self._ask(refs, MAXIMUM)
        if len(ends) != 1 or not ends[0]:
            return None
        frozen = self._frozen[0 if upright else 1]
        screenful = shown[-1] + 1 - next((index for index in shown if index >= frozen), frozen)
        more = range(shown[-1] + 1, int(ends[0]) + frozen - screenful + 1)
        return more if len(more) <= MAX_BEYOND else None

    def _consult_bars(self, table: Element, cells: dict[Position, Element]) -> None:
        """Name Calc's Name Box and formula bar, and put the name of the cell with the cursor in `table.text`."""
        bars = libreoffice.name_calc_bars(table)
        if bars is None:
            return
        name_box, formula_bar = bars
        ends = [at for part in (name_box.text or "").split(":") if (at := cell_position(part))]
        corners = [(row, column) for row, _ in ends for _, column in ends if (row, column) in cells]
        refs = self._refs(table, [cell_at(at) for at in corners])
        for at, state, number in zip(corners, self._ask(refs, STATE), self._ask(refs, VALUE), strict=True):
            if "focused" in states_of(state):
                table.text = cells[at].name
                if not formula_bar.text and not number and "focused" in table.states:
                    cells[at].text = ""  # The cell with the cursor goes on reporting its text after it is cleared.

    def _ask(self, refs: Sequence[Ref | None], question: Method) -> list[Any]:
        replies = iter(self._access.calls([(ref, question) for ref in refs if ref]))
        return [next(replies) if ref else None for ref in refs]

    def _refs(self, table: Element, questions: Sequence[Method]) -> list[Ref | None]:
        return [as_ref(reply) for reply in self._access.calls([(table.ref, question) for question in questions])]

    def _hits(self, table: Element, points: Sequence[tuple[int, int]]) -> list[Position]:
        refs = self._refs(table, [atspi.child_at_point(table, point) for point in points])
        # A cell's index overflows in deep rows; its name does not.
        return [position for name in self._ask(refs, NAME) if (position := cell_position(name or ""))]

    def _layout(self, table: Element) -> dict[Position, Bounds]:
        """Each cell's place, from the places of the last row and the last column, where cells are seldom merged."""
        box = table.bounds
        pixel = math.ceil(table.transform.scale)
        left = box.x + pixel
        top = box.y + pixel
        right = box.x + box.width - 2 * pixel
        bottom = box.y + box.height - 2 * pixel
        corners = self._hits(table, [(left, top), (right, top), (left, bottom), (right, bottom)])
        if not corners:
            return {}
        rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*corners, strict=True))
        # More than can fit means that some are hidden or filtered out, perhaps very many.
        down: Sequence[int] = rows
        across: Sequence[int] = columns
        if len(rows) * SMALLEST_CELL > box.height:
            down = sorted({at[0] for at in self._hits(table, [(right, y) for y in range(top, bottom, SMALLEST_CELL)])})
        if len(columns) * SMALLEST_CELL > box.width:
            points = [(x, bottom) for x in range(left, right, SMALLEST_CELL)]
            across = sorted({at[1] for at in self._hits(table, points)})
        edge = [(row, columns[-1]) for row in down] + [(rows[-1], column) for column in across]
        extents = self._ask(self._refs(table, [cell_at(at) for at in edge]), EXTENTS)
        boxes = [table.transform.to_screen(Bounds(*reply)) if reply else None for reply in extents]
        ys = _spans([(row, b.y, b.height) for row, b in zip(down, boxes, strict=False) if b])
        xs = _spans([(column, b.x, b.width) for column, b in zip(across, boxes[len(down) :], strict=True) if b])
        return {(row, column): Bounds(x, y, width, height) for row, y, height in ys for column, x, width in xs}

    def _fetch(self, table: Element, boxes: dict[Position, Bounds]) -> dict[Position, Element]:
        texts = self._ask(self._refs(table, [cell_at(at) for at in boxes]), TEXT)
        ref = table.ref
        window = table.window
        clip = table.clip
        return {
            at: Element(
                ref, window, None, "table-cell", _STATES, cell_name(at), text=text, bounds=box, clip=clip, cell=at
            )
            for (at, box), text in zip(boxes.items(), texts, strict=True)
            if text is not None
        }


def _frozen(layouts: Sequence[dict[Position, Bounds]]) -> Position:
    """How many rows and columns are frozen, from the cells of each pane."""
    if not layouts:
        return 0, 0
    first = min(layouts, key=min)
    last_row, last_column = max(first)
    has_pane_below = any(min(layout)[0] > last_row for layout in layouts)
    has_pane_beside = any(min(layout)[1] > last_column for layout in layouts)
    return last_row + 1 if has_pane_below else 0, last_column + 1 if has_pane_beside else 0


def _is_scrolled(shown: Sequence[int], frozen: int) -> bool:
    """Whether rows or columns lie before the view. Any other gap is of hidden ones, which are not on the screen."""
    return shown[0] != 0 or frozen not in shown


def _spans(spans: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Rows or columns as (index, start, size), without the hidden ones, and a merged one cut where the next starts."""
    shown = [span for span in spans if span[2] > HIDDEN_CELL]
    ends = [start for _, start, _ in shown[1:]] + [1 << 30]
    return [
        (i, start, min(size, end - start)) for (i, start, size), end in zip(shown, ends, strict=False) if end > start
    ]
