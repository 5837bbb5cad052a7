"""Brings into the tree what is too far away to be read every time: a far cell, or a row of a long list."""

from tandem_desktop.cells import cell_position
from tandem_desktop.driver import Driver
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import as_ref
from tandem_desktop.tree.element import Ref

MAX_FAR_CELLS = 20
MAX_SEARCHED = 50_000
MAX_ROWS_FOUND = 10


def read_far_target(driver: Driver, label: str) -> bool:
    """True if the next reading will hold something new."""
    reader = driver.reader
    before = driver.read_tree().elements.keys()
    position = cell_position(label)
    if position and position not in reader.cells:
        reader.cells = [*reader.cells[1 - MAX_FAR_CELLS :], position]
    for element in reader.long_lists:
        reader.rows[element.ref] = _rows_with(driver, element.ref, label.casefold())
    return bool(driver.read_tree().elements.keys() - before)


def _rows_with(driver: Driver, table: Ref, words: str) -> list[Ref]:
    ask = driver.access.calls
    count, *size = ask([(table, question) for question in (atspi.CHILD_COUNT, atspi.ROW_COUNT, atspi.COLUMN_COUNT)])
    columns = atspi.children_per_row(count or 0, *size)
    indexes = range(min(count or 0, MAX_SEARCHED))
    cells = [as_ref(r) or table for r in ask([(table, atspi.child_at(i)) for i in indexes])]
    names = [name or "" for name in ask([(cell, atspi.NAME) for cell in cells])]
    # GTK keeps the text of a cell that has an icon in a child of that cell.
    blank = [index for index in indexes if not names[index]]
    inner = ask([(cells[index], atspi.CHILDREN) for index in blank])
    parts = [
        (index, (part[0], part[1])) for index, children in zip(blank, inner, strict=True) for part in children or ()
    ]
    for (index, _), name in zip(parts, ask([(part, atspi.NAME) for _, part in parts]), strict=True):
        names[index] += name or ""
    hits = sorted((index for index in indexes if words in names[index].casefold()), key=lambda index: len(names[index]))
    rows = sorted({index // columns for index in hits[:MAX_ROWS_FOUND]})
    return [cell for row in rows for cell in cells[row * columns : (row + 1) * columns]]
