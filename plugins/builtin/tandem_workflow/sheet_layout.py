"""What a workbook's library does not tell of a sheet: how numbers show, and what is merged, hidden or not computed."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, iterparse, parse
from zipfile import ZipFile

from attrs import define, field

Place = tuple[int, int]
"""A row and a column, both from 0."""

_PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MAX_CELLS = 5_000_000


@define
class Layout:
    formats: dict[Place, str] = field(factory=dict)
    """The number formats that change what a number says, such as `00000`, `0%` and `BOOLEAN`."""
    merged: list[tuple[Place, Place]] = field(factory=list)
    """The first and the last cell of each."""
    uncomputed: set[Place] = field(factory=set)
    """Formulas that were saved without a value."""
    hidden_rows: set[int] = field(factory=set)
    end: Place = (0, 0)

    def reach(self, row: int, column: int) -> None:
        """The library takes room for every cell up to the last one that is used, so that is limited beforehand."""
        self.end = max(self.end[0], row), max(self.end[1], column)
        if (self.end[0] + 1) * (self.end[1] + 1) > MAX_CELLS:
            raise ValueError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells. Split it")


def layouts(archive: ZipFile) -> dict[str, Layout]:
    """By the sheets' names."""
    return dict(_ods_layouts(archive) if "content.xml" in archive.namelist() else _xlsx_layouts(archive))


def _changes_the_number(code: str) -> bool:
    """Whether it pads with zeros or is a percentage. Decimals, separators and currency signs do not count."""
    bare = re.sub(r'"[^"]*"|\\.|_.|\[[^\]]*\]', "", code).partition(";")[0]
    return "%" in bare or bare.partition(".")[0].partition("E")[0].count("0") > 1


def _xlsx_layouts(archive: ZipFile) -> Iterator[tuple[str, Layout]]:
    workbook = parse(archive.open("xl/workbook.xml"))
    relations = parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    files = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    formats = _xlsx_formats(archive)
    # A library that cannot compute formulas saves 0 for each, and asks the spreadsheet to compute them.
    zero_is_a_stand_in = any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in workbook.iterfind("{*}calcPr"))
    for sheet in workbook.iterfind(".//{*}sheet"):
        name = files[sheet.get(f"{_RELATION}id")]
        with archive.open(name[1:] if name.startswith("/") else f"xl/{name}") as file:
            yield sheet.get("name", ""), _xlsx_layout(file, formats, zero_is_a_stand_in)


def _xlsx_formats(archive: ZipFile) -> dict[str, str]:
    """Those that change a number, by the number of their cell style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = parse(archive.open("xl/styles.xml"))
    own = {item.get("numFmtId", ""): item.get("formatCode", "") for item in styles.iterfind("{*}numFmts/*")}
    codes = [(_PERCENT_FORMATS | own).get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
    return {str(number): code for number, code in enumerate(codes) if _changes_the_number(code)}


def _xlsx_layout(file: IO[bytes], formats: dict[str, str], zero_is_a_stand_in: bool) -> Layout:
    layout = Layout()
    row = -1
    for _, element in iterparse(file):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            first, _, last = element.get("ref", "").partition(":")
            layout.merged.append((_place(first), _place(last or first)))
        if tag != "row":
            continue
        row = int(element.get("r", row + 2)) - 1
        if element.get("hidden") in ("1", "true"):
            layout.hidden_rows.add(row)
        column = -1
        for cell in element:
            column = _place(cell.get("r", ""))[1] if cell.get("r") else column + 1
            if len(cell):
                layout.reach(row, column)
            if cell.get("s") in formats and len(cell):
                layout.formats[row, column] = formats[cell.get("s", "")]
            if cell.find("{*}f") is not None and _lacks_its_value(cell, zero_is_a_stand_in):
                layout.uncomputed.add((row, column))
        element.clear()
    return layout


def _lacks_its_value(cell: Element, zero_is_a_stand_in: bool) -> bool:
    value = cell.findtext("{*}v")
    is_empty_text = value == "" and cell.get("t") == "str"
    return (not value and not is_empty_text) or (value == "0" and zero_is_a_stand_in)


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1


def _ods_layouts(archive: ZipFile) -> Iterator[tuple[str, Layout]]:
    layout = Layout()
    row = 0
    for _, element in iterparse(archive.open("content.xml")):
        if element.tag == f"{_TABLE}table-row":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            _note_ods_row(layout, element, rows)
            row = rows.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), layout
            layout = Layout()
            row = 0


def _note_ods_row(layout: Layout, element: Element, rows: range) -> None:
    """Equal rows and cells are written once, with a count. The empty ones at the end count in millions."""
    column = 0
    for cell in element:
        columns = range(column, column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        column = columns.stop
        height, width = (int(cell.get(f"{_TABLE}number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if height > 1 or width > 1:
            layout.merged.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0] + width - 1)))
        kind = cell.get(f"{_OFFICE}value-type")
        if not (kind or len(cell) or cell.get(f"{_TABLE}formula")):
            continue
        layout.reach(rows[-1], columns[-1])
        places = [(row, column) for row in rows for column in columns]
        if element.get(f"{_TABLE}visibility", "visible") != "visible":
            layout.hidden_rows.update(rows)
        if not kind and not len(cell):
            layout.uncomputed.update(places)
        if code := _ods_format(cell, kind):
            layout.formats |= dict.fromkeys(places, code)


def _ods_format(cell: Element, kind: str | None) -> str:
    """The file holds each cell's text as it shows, which is quicker to go by than its styles."""
    shown = "".join(text for paragraph in cell.iterfind("{*}p") for text in paragraph.itertext())
    if kind == "percentage":
        return "0%"
    if kind == "float" and shown in ("TRUE", "FALSE"):
        return "BOOLEAN"
    is_padded = kind == "float" and re.match(r"\D*0\d", shown)
    return re.sub(r"\d", "0", shown) if is_padded else ""
