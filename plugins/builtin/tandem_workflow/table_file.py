"""Reading the table of `--each` from a CSV, xlsx or ods file."""

from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tandem_core.errors import UsageError
from tandem_workflow import rows
from tandem_workflow.rows import Record, Table

if TYPE_CHECKING:
    from tandem_workflow.workbook import Sheet

MAX_BYTES = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".ods")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".numbers", ".et", ".fods")


def read_table(path: Path, needed: Collection[str], encoding: str | None = None) -> Table:
    """The rows below the first line that names every `needed` column."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"the file is larger than the limit of {MAX_BYTES:,} bytes. Split it")
        if path.suffix.lower() in OTHER_WORKBOOKS:
            raise ValueError("Tandem does not read this kind of workbook. Save it as xlsx, ods or CSV")
        if path.suffix.lower() not in WORKBOOKS:
            return rows.parse_table(_decoded(data, encoding), needed)
        if encoding:
            raise ValueError("a workbook has no encoding to choose. Leave out --encoding")
        return _from_workbook(data, needed)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from error


def _decoded(data: bytes, encoding: str | None) -> str:
    wrong = (
        f"the file is not {encoding or 'UTF-8'} text. Name its encoding with --encoding: cp1252 for Excel in "
        "Western languages, gb18030 for Chinese, utf-16 for Unicode Text. Or save it as xlsx or CSV UTF-8"
    )
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not known. Give a name such as cp1252 or gb18030") from None
    except UnicodeError:
        raise ValueError(wrong) from None
    if "\0" in text:
        raise ValueError(wrong)
    return text.removeprefix("\ufeff")


def _from_workbook(data: bytes, needed: Collection[str]) -> Table:
    """From the one sheet that has the needed columns."""
    from tandem_workflow.workbook import read_sheets  # A CSV needs no library.

    def fit(head: Record) -> tuple[int, int, int]:
        return rows.fit_as_header(head, needed)

    firsts = ((sheet, list(islice(_records(sheet), rows.HEADER_WITHIN))) for sheet in read_sheets(data))
    heads = [(sheet, max(records, key=fit)) for sheet, records in firsts if records]
    if not heads:
        raise ValueError("the file is empty")
    complete = [repr(sheet.name) for sheet, head in heads if fit(head)[0] == len(needed)]
    if len(complete) > 1:
        raise ValueError(f"the sheets {' and '.join(complete)} all have the columns. Hide all but the one to run")
    sheet, head = max(heads, key=lambda found: fit(found[1]))
    try:
        if len(sheet.rows) > rows.MAX_LINES:
            raise ValueError(f"there are more than the limit of {rows.MAX_LINES:,} lines. Split it")
        table = rows.make_table(head, _records(sheet), needed)
        _refuse_doubts(sheet, table, needed)
    except ValueError as error:
        raise ValueError(f"in the sheet {sheet.name!r}, {error}") from error
    return table


def _records(sheet: "Sheet") -> Iterator[Record]:
    """Those that are not blank. A row of formulas without values only looks so."""
    uncomputed = {row for row, _ in sheet.layout.uncomputed}
    for index, row in enumerate(sheet.rows):
        cells = tuple(map(rows.clean_cell, row))
        if any(cells) or index in uncomputed:
            yield index + 1, cells


def _refuse_doubts(sheet: "Sheet", table: Table, needed: Collection[str]) -> None:
    places = {table.column(name) or 0 for name in needed}
    lines = {row.line for row in table.rows}
    for (top, left), (bottom, right) in sheet.layout.merged:
        place = next((place for place in places if left <= place <= right), None)
        line = next((line for line in range(top + 1, min(bottom + 1, len(sheet.rows)) + 1) if line in lines), None)
        if place is not None and line is not None:
            raise ValueError(f"the {table.header[place]} of line {line} is a merged cell. Unmerge it and fill it in")
    for row in table.rows:
        for place in places:
            if doubt := sheet.doubt(row.line - 1, place):
                raise ValueError(f"the {table.header[place]} of line {row.line} {doubt}")
