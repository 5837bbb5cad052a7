"""The sheets of an xlsx or ods file, with each cell as text."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from io import BytesIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from attrs import frozen
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tandem_workflow.sheet_layout import Layout, layouts

MAX_UNPACKED_BYTES = 300_000_000
DIGITS = 15
"""A spreadsheet keeps so many of a number's digits."""
_ODS_DURATION = re.compile(r"PT(\d{2,6})H(\d\d)M(\d\d)S")
"""The library leaves one of a day or more as the file has it."""


@frozen
class Sheet:
    name: str
    rows: list[list[str]]
    layout: Layout
    disguised: frozenset[tuple[int, int]]
    """The numbers that show as something else, such as 7 as `INV-0007`."""

    def doubt(self, row: int, column: int) -> str:
        """Why the cell may not be what its user sees, or nothing."""
        if row in self.layout.hidden_rows:
            return "is in a hidden or filtered row. Show the row, or delete it"
        if (row, column) in self.layout.uncomputed:
            return "is a formula that was saved without its value. Open the file in a spreadsheet and save it again"
        if (row, column) in self.disguised:
            return f"holds {self.rows[row][column]}, which its format shows as something else. Store it as text"
        return ""


def read_sheets(data: bytes) -> list[Sheet]:
    """Those that are not hidden. A file that cannot be read raises ValueError."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"unpacked, the file is over the limit of {MAX_UNPACKED_BYTES:,} bytes. Split it")
            by_name = layouts(archive)
        with CalamineWorkbook.from_filelike(BytesIO(data)) as book:
            return list(_sheets(book, by_name))
    except (BadZipFile, ZlibError, ParseError, LookupError, CalamineError, RuntimeError) as error:
        raise ValueError(
            "the file is damaged, has a password or is no workbook. Save it as xlsx, ods or CSV"
        ) from error


def _sheets(book: CalamineWorkbook, by_name: dict[str, Layout]) -> Iterator[Sheet]:
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        layout = by_name[about.name]
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [list(map(_text, row)) for row in values]
        disguised = set()
        for (row, column), code in layout.formats.items():
            value = values[row][column] if row < len(values) and column < len(values[row]) else None
            if isinstance(value, int | float) and (shown := _formatted(value, code)):
                rows[row][column] = shown
            elif isinstance(value, int | float):
                disguised.add((row, column))
        yield Sheet(about.name, rows, layout, frozenset(disguised))


def _formatted(number: float, code: str) -> str:
    """Nothing for a format that is not understood."""
    if "%" in code:
        return _number(number * 100) + "%"
    if code == "BOOLEAN":
        return _text(bool(number))
    digits = _number(number)
    return digits.zfill(len(code)) if re.fullmatch("0+", code) and digits.isdecimal() else ""


def _text(value: object) -> str:
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value)
        case datetime.datetime():
            return f"{value.date()} {_text(value.time())}" if value.time() != datetime.time() else str(value.date())
        case datetime.time():
            return value.isoformat("seconds" if value.second else "minutes")
        case datetime.timedelta():
            minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
        case str() if found := _ODS_DURATION.fullmatch(value):
            return _text(datetime.timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=int(found[3])))
        case CellError():
            return "#VALUE!"  # Whichever error it is, the table's check knows this one.
    return str(value)


def _number(value: float) -> str:
    """One with more digits than a spreadsheet keeps stays as `1.1E+17`, which the table's check refuses."""
    text = f"{value:.{DIGITS}G}"
    return text if "E+" in text else format(Decimal(text), "f")
