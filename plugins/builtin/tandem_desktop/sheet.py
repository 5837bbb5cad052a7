"""A spreadsheet's visible cells. Its table claims billions of children, so they are found by position."""

import re
from collections.abc import Sequence
from typing import Any

from tandem_core.protocol import Bounds
from tandem_desktop.atspi import EXTENTS, NAME, TEXT, Accessibility, as_ref, get, method
from tandem_desktop.bus import Method, Ref
from tandem_desktop.element import Element, overlap

Position = tuple[int, int]
SMALLEST_CELL = 6
_CELL_NAME = re.compile(r"\$?\b([A-Z]{1,3})\$?([1-9]\d{0,7})\b", re.ASCII | re.IGNORECASE)
_STATES = frozenset({"enabled", "editable", "showing"})


def cell_name(position: Position) -> str:
    row, column = position
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def cell_position(words: str) -> Position | None:
    """The row and column of the first cell that `words` name."""
    if not (found := _CELL_NAME.search(words)):
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - 64
    return int(found[2]) - 1, column - 1


def cell_at(position: Position) -> Method:
    return method("Table.GetAccessibleAt", "ii", *position)


class Sheet:
    """The cells of one table, kept from look to look."""

    def __init__(self, access: Accessibility) -> None:
        self._access = access
        self._cells: dict[Position, Element] = {}
        self._grid: dict[Position, Bounds] | None = None
        self._table: Element | None = None

    def forget(self, damaged: Sequence[Bounds]) -> None:
        table = self._table
        if inside := [area for area in damaged if table and overlap(area, table.bounds)]:
            self._grid = None
            cells = self._cells.items()
            self._cells = {at: cell for at, cell in cells if not any(overlap(area, cell.bounds) for area in inside)}

    def read(self, table: Element, wanted: Sequence[Position]) -> list[Element]:
        """The cells in view, and those of `wanted` that are not."""
        if not self._table or (self._table.name, self._table.bounds) != (table.name, table.bounds):
            self._grid, self._cells = None, {}
        self._table = table
        if self._grid is None:
            self._grid = self._layout(table)
            self._cells = {at: cell for at, cell in self._cells.items() if self._grid.get(at) == cell.bounds}
        self._cells |= self._fetch(table, {at: box for at, box in self._grid.items() if at not in self._cells})
        if far := [at for at in wanted if at not in self._grid]:
            rows, columns = self._ask([table.ref], get("Table.NRows")) + self._ask([table.ref], get("Table.NColumns"))
            far = [at for at in far if at[0] < (rows or 0) and at[1] < (columns or 0)]
        cells = self._cells | self._fetch(table, dict.fromkeys(far))
        for cell in cells.values():
            cell.parent, cell.window = table, table.window
        return [cells[at] for at in sorted(cells)]

    def _ask(self, refs: Sequence[Ref | None], question: Method) -> list[Any]:
        replies = iter(self._access.calls([(ref, question) for ref in refs if ref]))
        return [next(replies) if ref else None for ref in refs]

    def _refs(self, table: Element, questions: Sequence[Method]) -> list[Ref | None]:
        return [as_ref(reply) for reply in self._access.calls([(table.ref, question) for question in questions])]

    def _hits(self, table: Element, points: Sequence[tuple[int, int]]) -> list[Position]:
        dx, dy = table.offset
        refs = self._refs(
            table, [method("Component.GetAccessibleAtPoint", "iiu", x - dx, y - dy, 0) for x, y in points]
        )
        # A cell's index overflows in deep rows; its name does not.
        return [position for name in self._ask(refs, NAME) if (position := cell_position(name or ""))]

    def _layout(self, table: Element) -> dict[Position, Bounds]:
        box = table.bounds
        left, top, right, bottom = box.x + 1, box.y + 1, box.x + box.width - 2, box.y + box.height - 2
        corners = self._hits(table, [(left, top), (right, top), (left, bottom), (right, bottom)])
        if not corners:
            return {}
        rows, columns = ([*range(min(axis), max(axis) + 1)] for axis in zip(*corners, strict=True))
        # More than can fit means that some are hidden or filtered out, perhaps very many.
        if len(rows) * SMALLEST_CELL > box.height:
            rows = sorted(
                {row for row, _ in self._hits(table, [(right, y) for y in range(top, bottom, SMALLEST_CELL)])}
            )
        if len(columns) * SMALLEST_CELL > box.width:
            points = [(x, bottom) for x in range(left, right, SMALLEST_CELL)]
            columns = sorted({column for _, column in self._hits(table, points)})
        edge = [(row, columns[-1]) for row in rows] + [(rows[-1], column) for column in columns]
        extents = self._ask(self._refs(table, [cell_at(at) for at in edge]), EXTENTS)
        dx, dy = table.offset
        across = [(row, e[1] + dy, e[3]) for row, e in zip(rows, extents, strict=False) if e and e[3] > 1]
        down = [(column, e[0] + dx, e[2]) for column, e in zip(columns, extents[len(rows) :], strict=True) if e]
        return {
            (row, column): Bounds(x, y, width, height)
            for row, y, height in across
            for column, x, width in down
            if width > 1
        }

    def _fetch(self, table: Element, boxes: dict[Position, Bounds | None]) -> dict[Position, Element]:
        texts = self._ask(self._refs(table, [cell_at(at) for at in boxes]), TEXT)
        beyond = Bounds(table.bounds.x, table.bounds.y + 100_000, 1, 1)
        return {
            at: Element(
                table.ref,
                table.window,
                role="table-cell",
                states=_STATES,
                name=cell_name(at),
                text=text,
                bounds=box or beyond,
                clip=table.bounds,
                cell=at,
            )
            for (at, box), text in zip(boxes.items(), texts, strict=True)
            if text is not None
        }
