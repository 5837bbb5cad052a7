"""The table of `--each`, and writing cells that a spreadsheet takes as text."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from attrs import frozen

from tandem_core.errors import UsageError

MAX_LINES = 200_000
MAX_COLUMNS = 16_384
DELIMITERS = ",;\t|"
HEADER_WITHIN = 30
"""The header may stand below a title or notes, within this many rows."""
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|合计|总计|小计) ?[:：]?", re.IGNORECASE)
_LOST = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|#{4,})")
"""An error, or a column that was too narrow."""
_LONG_NUMBER = re.compile(r"-?\d(?:[.,](?P<decimals>\d+))?E\+0?(?P<exponent>1[1-9]|2\d)")
_NUMBER = re.compile(r"[-+]?\d[\d., ]*")

Record = tuple[int, tuple[str, ...]]
"""A line's number and its cells."""


@frozen
class Row:
    number: int
    """1 for the first row below the header."""
    line: int
    cells: tuple[str, ...]


@frozen
class Table:
    header: tuple[str, ...]
    rows: tuple[Row, ...]

    def column(self, name: str) -> int | None:
        """Where the column is that a variable names. Letter case, spaces, `_` and `-` count only to break a tie."""
        places = _places(self.header, name)
        return places[0] if places else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _places(header: Sequence[str], name: str) -> list[int]:
    exact = [place for place, heading in enumerate(header) if heading == name]
    return exact or [place for place, heading in enumerate(header) if _plain(heading) == _plain(name)]


def clean_cell(cell: str) -> str:
    cell = cell.strip().replace("\r\n", "\n").replace("\u00a0", " ").replace("\u202f", " ")
    kept_as_text = re.fullmatch(r'="([^"]*)"', cell)  # How exports protect leading zeros.
    return kept_as_text[1] if kept_as_text else cell


def _records(text: str, delimiter: str, strict: bool = False) -> Iterator[Record]:
    """Each record that is not blank, with the line that it starts on."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for record in reader:
            if len(record) > MAX_COLUMNS:
                raise ValueError(f"line {line} has more than the limit of {MAX_COLUMNS:,} cells")
            if any(cells := tuple(map(clean_cell, record))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"line {line} cannot be read ({error}). Check its quotes") from error


def parse_table(text: str, needed: Collection[str]) -> Table:
    """The table in a CSV's text."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise ValueError(f"the file has more than the limit of {MAX_LINES:,} lines. Split it")
    heads = [(d, record) for d in DELIMITERS for record in islice(_records(text, d), HEADER_WITHIN)]
    if not heads:
        raise ValueError("the file is empty")
    delimiter, head = max(heads, key=lambda head: fit_as_header(head[1], needed))
    return make_table(head, _records(text.rstrip("\x1a"), delimiter, strict=True), needed, delimiter)


def fit_as_header(record: Record, needed: Collection[str]) -> tuple[int, int, int]:
    """The greater the better. It begins with the number of needed columns that the record names."""
    line, cells = record
    found = sum(bool(_places(cells, name)) for name in needed)
    # Among lines that name as many columns, the first; where none names any, the widest is the one to quote.
    return (found, -line, len(cells)) if found else (0, len(cells), -line)


def make_table(head: Record, records: Iterable[Record], needed: Collection[str], delimiter: str = "") -> Table:
    """The rows below `head`. Any doubt about a cell raises ValueError, and so stops the whole run."""
    header_line, header = head
    for name in needed:
        if len(places := _places(header, name)) > 1:
            raise ValueError(f"{len(places)} columns on line {header_line} are called {name!r}. Rename all but one")
        if not places:
            raise ValueError(
                f"no column is called {name!r}, and {{{{{name}}}}} has no other value. "
                f"Line {header_line} has {', '.join(map(repr, header[:20]))}. Add the column, or give --var {name}=..."
            )
    width = max(place for place, heading in enumerate(header) if heading) + 1
    reach = max((_places(header, name)[0] + 1 for name in needed), default=0)
    rows: list[Row] = []
    for line, cells in records:
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            problem = f"more cells than the header's {width}. Put quotes around a value that contains {delimiter!r}"
            raise ValueError(f"line {line} has {problem}")
        if len(cells) < reach or len(cells) == 1 < width:
            raise ValueError(f"line {line} has {len(cells)} of the header's {width} cells. Complete it or remove it")
        if control := re.search(r"[\x00-\x08\x0e-\x1f]", "".join(cells)):
            raise ValueError(f"line {line} contains the control character {control[0]!r}. Remove it")
        rows.append(Row(len(rows) + 1, line, (cells + ("",) * width)[:width]))
    if not rows:
        raise ValueError(f"there are no rows below the header on line {header_line}")
    _refuse_other_rows(rows)
    _refuse_lost_values(rows, [_places(header, name)[0] for name in needed])
    return Table(header[:width], tuple(rows))


def _refuse_other_rows(rows: Sequence[Row]) -> None:
    """A spreadsheet's row of units or of totals would be submitted like any other."""
    first, *rest = rows
    if rest and _TOTAL.fullmatch(next(filter(None, rest[-1].cells), "")):
        raise ValueError(f"line {rest[-1].line} looks like a row of totals. Remove it or, if it is data, move it up")
    filled = [place for place, cell in enumerate(first.cells) if cell]
    above_numbers = all(_NUMBER.fullmatch(row.cells[place]) for place in filled for row in rest)
    if len(rest) > 1 and above_numbers and not any(map(str.isdigit, "".join(first.cells))):
        raise ValueError(f"line {first.line} looks like a row of units. Remove it or, if it is data, move it down")


def _is_lost(cell: str) -> bool:
    """Whether the cell is an error, or a long number such as a phone's with its last digits gone."""
    number = _LONG_NUMBER.fullmatch(cell)
    if number:
        return len(number["decimals"] or "") < int(number["exponent"])
    return bool(_LOST.fullmatch(cell))


def _refuse_lost_values(rows: Sequence[Row], places: Sequence[int]) -> None:
    for row in rows:
        if lost := next((row.cells[place] for place in places if _is_lost(row.cells[place])), None):
            raise ValueError(
                f"line {row.line} has {lost!r}, which a spreadsheet shows in place of a value. "
                "Format that column as text, correct it and export it again"
            )


def key_columns(path: Path, table: Table, names: Iterable[str]) -> list[int]:
    """Where the columns of `--key` are. Together they must tell each row from every other."""
    try:
        places = list(dict.fromkeys(place for name in names for place in _named_columns(table, name)))
        if places:
            _refuse_lost_values(table.rows, places)
            _refuse_bad_keys(table, places)
    except ValueError as error:
        raise UsageError(f"{path}: {error}.") from error
    return places


def _named_columns(table: Table, names: str) -> Iterator[int]:
    """One heading, which may contain a comma, or several with commas between."""
    for name in [names] if table.column(names) is not None else re.split(r"[,，]", names):
        places = _places(table.header, name.strip()) if name.strip() else []
        if not places:
            headings = ", ".join(map(repr, table.header[:20]))
            raise ValueError(f"--key names {name.strip()!r}, and no column is called that. The header has {headings}")
        if len(places) > 1:
            raise ValueError(f"{len(places)} columns are called {name.strip()!r}. Rename all but one")
        yield places[0]


def _refuse_bad_keys(table: Table, places: Sequence[int]) -> None:
    first_lines: dict[tuple[str, ...], int] = {}
    for row in table.rows:
        for place in places:
            if not row.cells[place]:
                raise ValueError(f"line {row.line} has no {table.header[place]}, which is its --key. Fill it in")
        first_line = first_lines.setdefault(tuple(row.cells[place] for place in places), row.line)
        if first_line != row.line:
            names = " and ".join(table.header[place] for place in places)
            raise ValueError(
                f"line {row.line} has the same {names} as line {first_line}. "
                "Remove one of the two, or add a column to --key that tells them apart"
            )
