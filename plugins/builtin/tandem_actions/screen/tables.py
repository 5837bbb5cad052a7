"""A table's rows as data."""

from collections.abc import Collection
from itertools import islice, takewhile

from tandem_actions.screen import roles
from tandem_actions.screen.headers import column_names, title_of
from tandem_actions.screen.layout import ALIGNED, cell_under, content, following, gap_below, holds_filters, rows_of
from tandem_actions.screen.reading import toggle_state
from tandem_actions.words.text import key
from tandem_core.protocol import Node
from tandem_core.screen import Screen


def table_rows(
    table: Node, screen: Screen, without: Collection[str | None] = ()
) -> list[dict[str, str]] | list[list[str]] | None:
    """One object a row, keyed by the headers; one list a row if the table has none. None if only a part shows.

    `without` has the ids of rows to leave out.
    """
    rows = [row for row in _without_filters(table, screen) if row[0].parent not in without]
    headers = _headers_in(rows, screen)
    body = [row for row in rows if not _is_header(row)]
    if not headers:
        texts = [[cell_text(cell, screen) for cell in row] for row in body]
        return _used_range(texts, body[0][0]) if body and is_sheet_cell(body[0][0]) else texts
    records = _under_headers(headers, body, screen)
    return [{name: cell_text(cell, screen) if cell else "" for name, cell in cells.items()} for cells in records]


def cells_by_column(table: Node, body: list[list[Node]], screen: Screen) -> list[dict[str, Node | None]]:
    """For some of a table's rows, each cell by its column's name. Without headers, those are `column 1` and so on."""
    if headers := _headers_in(_without_filters(table, screen), screen):
        return _under_headers(headers, body, screen)
    return [{f"column {number}": cell for number, cell in enumerate(row, 1)} for row in body]


def _under_headers(headers: list[Node], body: list[list[Node]], screen: Screen) -> list[dict[str, Node | None]]:
    columns = _from_the_left(_lowest(headers))
    if len(columns) > 1 and len(body) == 1 and _runs_across(body[0], columns):
        body = []  # It says that there is no data.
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
    """The cells of each row but the headers, and those that are one cell across: a notice, a subtitle or a pager."""
    rows = _without_filters(table, screen)
    widest = max(rows, key=len, default=[])
    return [row for row in rows if not _is_header(row) and not (len(widest) > 1 and _runs_across(row, widest))]


def header_titles(table: Node, screen: Screen) -> tuple[str, ...]:
    header = next(filter(_is_header, rows_of(table, screen)), [])
    return tuple(title_of(cell, screen) for cell in header)


def _without_filters(table: Node, screen: Screen) -> list[list[Node]]:
    return [row for row in rows_of(table, screen) if not holds_filters(screen.get(row[0].parent))]


def _runs_across(row: list[Node], columns: list[Node]) -> bool:
    return len(row) == 1 and sum(cell_under(column, row) is not None for column in columns) > 1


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
    for column in _lowest(headers):
        groups = [header for header in headers if _stands_under(column, header)]
        names = [node.name for header in (column, *groups) for node in (header, *screen.descendants(header))]
        names += [f"{title_of(group, screen)} {title_of(column, screen)}" for group in groups]
        if key(label) in map(key, (title_of(column, screen), *names)):
            called.append(column)
    return called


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
