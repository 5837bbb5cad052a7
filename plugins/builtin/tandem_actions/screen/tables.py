"""A table's rows as data."""

from collections.abc import Collection
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple

from tandem_actions.screen import roles
from tandem_actions.screen.headers import column_names, title_of
from tandem_actions.screen.layout import (
    ALIGNED,
    cell_under,
    content,
    following,
    gap_below,
    has_children,
    holds_filters,
    rows_of,
)
from tandem_actions.screen.reading import toggle_state
from tandem_actions.words.text import key
from tandem_core.protocol import Node
from tandem_core.screen import Screen


class _Parts(NamedTuple):
    headers: list[Node]
    records: list[list[Node]]
    totals: list[list[Node]]
    """The rows of the footer, unless they only repeat the headers."""


def table_rows(
    table: Node, screen: Screen, only: Collection[str | None] | None = None
) -> list[dict[str, str]] | list[list[str]] | None:
    """One object a row, keyed by the headers; one list a row if the table has none. None if only a part shows.

    `only` has the ids of the rows to read. A row without a node of its own has that of its first cell.
    """
    headers, records, totals = _parts_of(table, screen)
    body = [*records, *totals] if headers else _without_filters(table, screen)
    body = [row for row in body if only is None or row[0].parent in only or row[0].id in only]
    if not headers:
        texts = [[cell_text(cell, screen) for cell in row] for row in body]
        return _used_range(texts, body[0][0]) if body and is_sheet_cell(body[0][0]) else texts
    rows = _under_headers(headers, body, screen)
    return [{name: cell_text(cell, screen) if cell else "" for name, cell in cells.items()} for cells in rows]


def cells_by_column(table: Node, body: list[list[Node]], screen: Screen) -> list[dict[str, Node | None]]:
    """For some of a table's rows, each cell by its column's name. Without headers, those are `column 1` and so on."""
    if headers := _parts_of(table, screen).headers:
        return _under_headers(headers, body, screen)
    return [{f"column {number}": cell for number, cell in enumerate(row, 1)} for row in body]


def _under_headers(headers: list[Node], body: list[list[Node]], screen: Screen) -> list[dict[str, Node | None]]:
    columns = _from_the_left(_lowest(headers))
    body_cells: list[list[Node | None]] = []
    spanning: list[Node] = []  # Cells of earlier rows that reach down into this one.
    for row in body:
        middle = min(cell.bounds.centre[1] for cell in row)
        spanning = [*row, *(cell for cell in spanning if cell.bounds.y + cell.bounds.height > middle > cell.bounds.y)]
        in_order = _from_the_left(row)
        if len(row) == len(columns) and all(a.kind == b.kind for a, b in zip(in_order, columns, strict=True)):
            body_cells.append([*in_order])
        else:
            body_cells.append([cell_under(column, spanning) for column in columns])
    names = column_names(columns, headers, body_cells, screen)
    return [{name: cell for name, cell in zip(names, cells, strict=True) if name} for cells in body_cells]


def record_rows(table: Node, screen: Screen) -> list[list[Node]]:
    """The cells of each row but the headers, the footer, and those that are one text across, such as a notice."""
    return _parts_of(table, screen).records


def _parts_of(table: Node, screen: Screen) -> _Parts:
    rows = _without_filters(table, screen)
    widest = max(rows, key=len, default=[])
    body = [row for row in rows if not is_footer(row, screen)]
    footer = [row for row in rows if is_footer(row, screen)]
    from_header = dropwhile(lambda row: not _is_header(row), body)
    header_rows = list(takewhile(_is_header, from_header))
    # The title of the first group of rows may be written as a header too.
    while len(header_rows) > 1 and _runs_across(header_rows[-1], widest, screen):
        header_rows.pop()
    headers = _headers_in(header_rows, screen)
    titles = {"", *(title_of(cell, screen) for cell in headers)}

    def holds_data(row: list[Node]) -> bool:
        if _is_header(row) and (row in header_rows or titles.issuperset(title_of(cell, screen) for cell in row)):
            return False
        return not _runs_across(row, widest, screen)

    return _Parts(headers, list(filter(holds_data, body)), list(filter(holds_data, footer)))


def is_footer(row: list[Node], screen: Screen) -> bool:
    node = screen.get(row[0].parent)
    return node is not None and node.kind == "footer"


def header_titles(table: Node, screen: Screen) -> tuple[str, ...]:
    header = next(filter(_is_header, rows_of(table, screen)), [])
    return tuple(title_of(cell, screen) for cell in header)


def _without_filters(table: Node, screen: Screen) -> list[list[Node]]:
    return [row for row in rows_of(table, screen) if not holds_filters(screen.get(row[0].parent))]


def _runs_across(row: list[Node], columns: list[Node], screen: Screen) -> bool:
    """Whether it is a notice, a subtitle, a pager, a spacer or another row's details: one cell under most columns."""
    if len(row) >= len(columns) or cell_under(columns[0], row) is None:  # The rest may reach down from above.
        return False
    filled = row if len(row) == 1 else [cell for cell in row if cell.name or has_children(cell, screen)]
    covered = sum(cell_under(column, filled) is not None for column in columns)
    return len(filled) == 1 and covered * 2 > len(columns)


def _headers_in(rows: list[list[Node]], screen: Screen) -> list[Node]:
    header_rows = list(filter(_is_header, rows))
    # A second row of headers may hold nothing but a filter for each column.
    titled = [row for row in header_rows if any(title_of(cell, screen) for cell in row)] or header_rows[:1]
    return [cell for row in titled for cell in row]


def _lowest(headers: list[Node]) -> list[Node]:
    """Of stacked headers, the lowest over each column names it."""
    return [cell for cell in headers if not any(_stands_under(other, cell) for other in headers)]


def columns_called(label: str, rows: list[list[Node]], screen: Screen) -> list[Node]:
    """The headers of the columns that bear the label. A group's title stands for all its columns."""
    headers = _headers_in(list(takewhile(_is_header, rows)), screen) or rows[0]
    called = []
    by_control = []
    for column in _lowest(headers):
        groups = [header for header in headers if _stands_under(column, header)]
        titles = [title_of(header, screen) for header in (column, *groups)]
        titles += [f"{group} {titles[0]}" for group in titles[1:]]
        names = [node.name for header in (column, *groups) for node in (header, *screen.descendants(header))]
        if key(label) in map(key, titles):
            called.append(column)
        elif key(label) in map(key, names):
            by_control.append(column)
    # A checkbox without a name borrows the title of the next column.
    return called or by_control


def _from_the_left(cells: list[Node]) -> list[Node]:
    """Pinned cells lie over the others. Those that are written after the others are pinned to the right."""
    scrolling = sorted((cell for cell in cells if cell.kind != "pinned"), key=lambda cell: cell.bounds.x)
    if len(scrolling) == len(cells):
        return scrolling
    start = next((index for index, cell in enumerate(cells) if cell.kind != "pinned"), len(cells))
    left = sorted(cells[:start], key=lambda cell: cell.bounds.x)
    right = sorted((cell for cell in cells[start:] if cell.kind == "pinned"), key=lambda cell: cell.bounds.x)
    return [*left, *scrolling, *right]


def unmarked_body(table: Node, screen: Screen) -> Node | None:
    """The rows under a table that holds only their header, where they are plain boxes that have no cells."""
    if not all(map(_is_header, rows_of(table, screen))):
        return None
    below = next(islice(following(table, screen), len(screen.descendants(table)), None), None)
    if below is None or abs(gap_below(table.bounds, below.bounds)) > ALIGNED or below.role != "generic":
        return None
    inside = screen.descendants(below)
    if any(node.role in roles.TABLES for node in inside):
        return None
    # An empty table may be followed by a notice, or by buttons for its pages.
    texts = [node for node in inside if node.name and node.role in ("text", "generic") and not roles.operable(node)]
    is_long = any("incomplete" in node.states for node in (below, *inside))
    return below if len(texts) > 1 or is_long else None


def _is_header(row: list[Node]) -> bool:
    return row[-1].role == "columnheader" and all(cell.role != "rowheader" for cell in row)


def _stands_under(lower: Node, upper: Node) -> bool:
    is_lower = lower.bounds.y > upper.bounds.y + ALIGNED
    return is_lower and lower.kind == upper.kind and cell_under(lower, [upper]) is not None


def cell_text(cell: Node, screen: Screen) -> str:
    if text := content(cell, screen):
        return text
    toggle = next(filter(roles.checkable, screen.descendants(cell)), None)
    return toggle_state(toggle) if toggle else ""


def is_sheet_cell(cell: Node) -> bool:
    """A spreadsheet's cells are named by their addresses, and only those in view are in the tree."""
    return "editable" in cell.states and cell.value is not None and cell.name[:1].isalpha() and cell.name[-1].isdigit()


def _used_range(texts: list[list[str]], corner: Node) -> list[list[str]] | None:
    """A sheet without its empty rows and columns at the end, or None if its data may run past the view."""
    if corner.name != "A1" or any(texts[-1]) or any(row[-1] for row in texts):
        return None
    used = [(y, x) for y, row in enumerate(texts, 1) for x, text in enumerate(row, 1) if text]
    height = max((y for y, _ in used), default=0)
    width = max((x for _, x in used), default=0)
    return [row[:width] for row in texts[:height]]
