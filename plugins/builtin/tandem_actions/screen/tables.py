"""A table's rows as data."""

from itertools import islice

from tandem_actions.screen import roles
from tandem_actions.screen.layout import ALIGNED, cell_under, content, following, gap_below, rows_of
from tandem_actions.screen.reading import toggle_state
from tandem_core.protocol import Node
from tandem_core.screen import Screen


def table_rows(table: Node, screen: Screen) -> list[dict[str, str]] | list[list[str]] | None:
    """One object a row, keyed by the headers; one list a row if the table has none. None if only a part shows."""
    rows = rows_of(table, screen)
    headers = [cell for row in rows if _is_header(row) for cell in row]
    body = [row for row in rows if not _is_header(row)]
    if not headers:
        texts = [[_cell_text(cell, screen) for cell in row] for row in body]
        return _used_range(texts, body[0][0]) if body and is_sheet_cell(body[0][0]) else texts
    # Of stacked headers, the lowest over each column names it.
    columns = [cell for cell in headers if not any(_stands_under(other, cell) for other in headers)]
    columns.sort(key=lambda cell: cell.bounds.x)
    names = _column_names(columns, screen)
    records = []
    spanning: list[Node] = []  # Cells of earlier rows that reach down into this one.
    for row in body:
        middle = min(cell.bounds.centre[1] for cell in row)
        spanning = [*row, *(cell for cell in spanning if cell.bounds.y + cell.bounds.height > middle > cell.bounds.y)]
        cells = row if len(row) == len(columns) else [cell_under(column, spanning) for column in columns]
        texts_of_row = (_cell_text(cell, screen) if cell else "" for cell in cells)
        records.append(dict(zip(names, texts_of_row, strict=True)))
    return records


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
    texts = [node for node in inside if node.role == "text"]
    return below if len(texts) > 1 or "incomplete" in below.states else None


def _is_header(row: list[Node]) -> bool:
    return row[-1].role == "columnheader" and all(cell.role != "rowheader" for cell in row)


def _stands_under(lower: Node, upper: Node) -> bool:
    return lower.bounds.y > upper.bounds.y + ALIGNED and cell_under(lower, [upper]) is not None


def _column_names(columns: list[Node], screen: Screen) -> list[str]:
    names: list[str] = []
    for number, column in enumerate(columns, 1):
        name = content(column, screen) or f"column {number}"
        names.append(f"{name} {number}" if name in names else name)
    return names


def _cell_text(cell: Node, screen: Screen) -> str:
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
