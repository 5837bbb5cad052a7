"""A spreadsheet's visible cells. Its table claims billions of children, so they are found by position."""

import math
from collections.abc import Sequence
from typing import Any

from tandem_core.protocol import Bounds
from tandem_desktop.atspi import EXTENTS, NAME, STATE, TEXT, VALUE, Accessibility, as_ref, get, method
from tandem_desktop.bus import Method, Ref
from tandem_desktop.cells import Position, all_in_view, cell_name, cell_position
from tandem_desktop.element import Element, beyond
from tandem_desktop.geometry import touches, union
from tandem_desktop.walk import states_of

NAME_BOX, FORMULA_BAR = "Name Box", "Formula Bar"
SMALLEST_CELL = 6
HIDDEN_CELL = 3
"""A hidden row or column is reported as one pixel, which a HiDPI screen enlarges."""
_STATES = frozenset({"enabled", "editable", "showing"})


def cell_at(position: Position) -> Method:
    return method("Table.GetAccessibleAt", "ii", *position)


class Sheet:
    """The cells that a window shows, kept from look to look until they are drawn anew."""

    def __init__(self, access: Accessibility) -> None:
        self._access = access
        self._cells: dict[Position, Element] = {}
        self._grid: dict[Position, Bounds] | None = None
        self._panes: list[tuple[Ref, str, Bounds]] = []

    def forget(self, damaged: Sequence[Bounds]) -> None:
        if inside := [area for area in damaged if any(touches(box, [area]) for _, _, box in self._panes)]:
            self._grid = None
            self._cells = {at: cell for at, cell in self._cells.items() if not touches(cell.bounds, inside)}

    def fill(self, panes: Sequence[Element], wanted: Sequence[Position]) -> None:
        """Give one table all the cells in view, and those of `wanted` that are not.

        Frozen rows and columns make up to four tables of one sheet. The others are left without a role.
        """
        if (now := [(pane.ref, pane.name, pane.bounds) for pane in panes]) != self._panes:
            self._grid, self._cells, self._panes = None, {}, now
        if self._grid is None:
            self._grid = {at: box for pane in panes for at, box in self._layout(pane).items()}
            self._cells = {at: cell for at, cell in self._cells.items() if self._grid.get(at) == cell.bounds}
        table = min(panes, key=lambda pane: "focused" not in pane.states)
        table.bounds = table.clip = union([pane.bounds for pane in panes])
        table.panes = tuple(pane.ref for pane in panes)
        self._cells |= self._fetch(table, {at: box for at, box in self._grid.items() if at not in self._cells})
        if far := [at for at in wanted if at not in self._grid]:
            rows, columns = self._access.calls([(table.ref, get(f"Table.{size}")) for size in ("NRows", "NColumns")])
            far = [at for at in far if at[0] < (rows or 0) and at[1] < (columns or 0)]
        cells = self._cells | self._fetch(table, dict.fromkeys(far, beyond(table.bounds)))
        table.children = [cells[at] for at in sorted(cells)]
        for cell in table.children:
            cell.ref, cell.parent, cell.window = table.ref, table, table.window
        for pane in panes:
            pane.role = pane.role if pane is table else ""
        self._consult_bars(table, cells)

    def is_whole(self) -> bool:
        return all_in_view({at: cell.text for at, cell in self._cells.items()}, frozen=len(self._panes) > 1)

    def _consult_bars(self, table: Element, cells: dict[Position, Element]) -> None:
        """Name Calc's Name Box and formula bar, and put the name of the cell with the cursor in `table.text`."""
        *_, window = table.ancestors()
        lines = [part for part in window.walk() if part.role == "paragraph" and part.inside("tool-bar")]
        toolbar = lines[0].inside("tool-bar") if lines else None
        if not (box := toolbar and next((part for part in toolbar.walk() if part.role == "text"), None)):
            return
        box.label, lines[0].label = NAME_BOX, FORMULA_BAR
        lines[0].text = "\n".join(line.text or "" for line in lines)
        # It says that it has the focus long after it had, and that it is editable only then.
        lines[0].states = lines[0].states - {"focused"} | {"editable", "enabled"}
        for line in lines[1:]:
            line.role = ""
        ends = [at for part in (box.text or "").split(":") if (at := cell_position(part))]
        corners = [(row, column) for row, _ in ends for _, column in ends if (row, column) in cells]
        refs = self._refs(table, [cell_at(at) for at in corners])
        for at, state, number in zip(corners, self._ask(refs, STATE), self._ask(refs, VALUE), strict=True):
            if "focused" in states_of(state):
                table.text = cells[at].name
                if not lines[0].text and not number and "focused" in table.states:
                    cells[at].text = ""  # The cell with the cursor goes on reporting its text after it is cleared.

    def _ask(self, refs: Sequence[Ref | None], question: Method) -> list[Any]:
        replies = iter(self._access.calls([(ref, question) for ref in refs if ref]))
        return [next(replies) if ref else None for ref in refs]

    def _refs(self, table: Element, questions: Sequence[Method]) -> list[Ref | None]:
        return [as_ref(reply) for reply in self._access.calls([(table.ref, question) for question in questions])]

    def _hits(self, table: Element, points: Sequence[tuple[int, int]]) -> list[Position]:
        refs = self._refs(table, [table.hit_test(point) for point in points])
        # A cell's index overflows in deep rows; its name does not.
        return [position for name in self._ask(refs, NAME) if (position := cell_position(name or ""))]

    def _layout(self, table: Element) -> dict[Position, Bounds]:
        """Each cell's place, from the places of the last row and the last column, where cells are seldom merged."""
        box = table.bounds
        pixel = math.ceil(table.transform.scale)
        left, top = box.x + pixel, box.y + pixel
        right, bottom = box.x + box.width - 2 * pixel, box.y + box.height - 2 * pixel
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
        ref, window, clip = table.ref, table.window, table.clip
        return {
            at: Element(
                ref, window, None, "table-cell", _STATES, cell_name(at), text=text, bounds=box, clip=clip, cell=at
            )
            for (at, box), text in zip(boxes.items(), texts, strict=True)
            if text is not None
        }


def _spans(spans: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    """Rows or columns as (index, start, size), without the hidden ones, and a merged one cut where the next starts."""
    shown = [span for span in spans if span[2] > HIDDEN_CELL]
    ends = [start for _, start, _ in shown[1:]] + [1 << 30]
    return [
        (i, start, min(size, end - start)) for (i, start, size), end in zip(shown, ends, strict=False) if end > start
    ]
