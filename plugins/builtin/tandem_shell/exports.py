"""Rows as a CSV, JSON or xlsx file, in which no cell is a formula."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tandem_core.files import encode

MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
"""These three are Excel's."""

_NEGATIVE_AMOUNT = re.compile(r"-(?:[$€£¥]?\d[\d,.]*(?: ?[%€])?)?")


class DoesNotFit(ValueError):
    """The rows cannot be written in that format without a loss."""


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before it if a spreadsheet would run it as a formula."""
    formula = unicodedata.normalize("NFKC", cell.lstrip()[:1]) in tuple("=+-@") or cell.startswith(("\t", "\r"))
    return f"'{cell}" if formula and not _NEGATIVE_AMOUNT.fullmatch(cell) else cell


def to_csv(rows: Iterable[Iterable[str]]) -> bytes:
    out = io.StringIO()
    # Quoted throughout, so that a spreadsheet that splits at semicolons finds no formula inside a cell.
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(as_text, row) for row in rows)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def to_xlsx(rows: Sequence[Sequence[str]]) -> bytes:
    import xlsxwriter  # Few runs need it.

    if len(rows) > MAX_SHEET_ROWS or any(len(row) > MAX_SHEET_COLUMNS for row in rows):
        raise DoesNotFit(f"a sheet has at most {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_COLUMNS:,} columns")
    if any(len(cell) > MAX_CELL_CHARACTERS for row in rows for cell in row):
        raise DoesNotFit(f"a cell of a sheet holds at most {MAX_CELL_CHARACTERS:,} characters")
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        stays_text = book.add_format({"num_format": "@"})  # Also when someone edits the cell.
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                text = cell.encode(errors="replace").decode()
                if text.startswith("<r>"):  # In one piece, the library would take it for its own markup.
                    sheet.write_rich_string(y, x, text[:1], text[1:2], text[2:], stays_text)
                else:
                    sheet.write_string(y, x, text, stays_text)
    return out.getvalue()


def _grid(rows: Sequence[Any]) -> list[list[str]]:
    """A header, if the rows have keys, and a line for each row."""
    header = list(dict.fromkeys(name for row in rows if isinstance(row, Mapping) for name in row))
    if header and not all(isinstance(row, Mapping) for row in rows):
        raise DoesNotFit("some rows have column names, and others have none")
    lines = [header, *([row.get(name) for name in header] for row in rows)] if header else rows
    return [[_cell(value) for value in line] for line in lines]


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


_FORMATS: dict[str, Callable[[Sequence[Any]], bytes]] = {
    ".csv": lambda rows: to_csv(_grid(rows)),
    ".json": lambda rows: encode(rows, indent=2),
    ".xlsx": lambda rows: to_xlsx(_grid(rows)),
}
SUFFIXES = tuple(_FORMATS)


def contents_for(path: Path, rows: Sequence[Any]) -> bytes:
    """A row is an object, or a list of cells. The file's suffix says the format."""
    if path.suffix.lower() not in _FORMATS:
        raise DoesNotFit(f"its name must end in {' or '.join(SUFFIXES)}")
    return _FORMATS[path.suffix.lower()](rows)
