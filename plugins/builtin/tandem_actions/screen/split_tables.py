"""Telling a screen's tables from the pieces that a widget library has drawn as tables of their own."""

from tandem_actions.screen import roles
from tandem_actions.screen.layout import ALIGNED, SPLIT_TABLE_GAP, content, detached_header, gap_below, rows_of
from tandem_actions.screen.tables import is_footer
from tandem_core.protocol import Node
from tandem_core.screen import Screen

Rows = list[list[Node]]


def tables_on(screen: Screen) -> list[Node]:
    """Without those that are only another's header, footer, frame or pinned columns."""
    tables = [node for node in screen.nodes if node.role in roles.TABLES]
    if len(tables) < 2:
        return tables
    headers = {header.id for table in tables if (header := detached_header(table, screen))}
    found: list[Node] = []
    last: Rows = []
    for table in tables:
        rows = rows_of(table, screen)
        if not rows:
            is_a_piece = any(node.role in roles.TABLES for node in screen.descendants(table))
        else:
            is_a_piece = all(is_footer(row, screen) for row in rows)
            is_a_piece |= bool(last) and (_is_total_of(last, rows, table) or _repeats_columns_of(last, rows, screen))
        if not is_a_piece and table.id not in headers:
            found.append(table)
            last = rows
    return found


def _is_total_of(main: Rows, rows: Rows, table: Node) -> bool:
    """One row without a header or a name, right under the columns of a table that has a header."""
    if len(rows) != 1 or table.name or rows[0][-1].role == "columnheader" or main[0][-1].role != "columnheader":
        return False
    (row,) = rows
    above = main[-1]
    is_in_line = len(row) == len(above) > 1 and all(map(_start_alike, row, above))
    # The rows above may run on below the box that scrolls them.
    return is_in_line and gap_below(above[0].bounds, row[0].bounds) <= SPLIT_TABLE_GAP


def _start_alike(cell: Node, other: Node) -> bool:
    return abs(cell.bounds.x - other.bounds.x) <= ALIGNED


def _repeats_columns_of(main: Rows, rows: Rows, screen: Screen) -> bool:
    """Pinned columns may be a copy that lies over the table."""
    if len(rows) != len(main) or abs(rows[0][0].bounds.y - main[0][0].bounds.y) > ALIGNED:
        return False
    left = min(cell.bounds.x for cell in main[0])
    right = max(cell.bounds.x + cell.bounds.width for cell in main[0])
    if not left - ALIGNED <= rows[0][0].bounds.x < right - ALIGNED:
        return False
    return all(_texts(copy, screen) <= _texts(row, screen) for copy, row in zip(rows, main, strict=True))


def _texts(row: list[Node], screen: Screen) -> set[str]:
    return {content(cell, screen) for cell in row} - {""}
