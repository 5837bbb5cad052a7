"""Just enough OpenDocument to hand LibreOffice a file and to read back what it saved."""

import io
import zipfile
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any, Self
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape, quoteattr

from attrs import evolve, field, frozen

_OASIS = "urn:oasis:names:tc:opendocument:xmlns"
_NS = {name: f"{_OASIS}:{name}:1.0" for name in ("office", "table", "text", "style", "manifest")}
_NS |= {"fo": f"{_OASIS}:xsl-fo-compatible:1.0", "of": f"{_OASIS}:of:1.2"}
_DECLARED = " ".join(f'xmlns:{name}="{uri}"' for name, uri in _NS.items())
_BOLD = '<style:text-properties fo:font-weight="bold"/>'
_STYLES = (
    f'<style:style style:name="bold-cell" style:family="table-cell">{_BOLD}</style:style>'
    f'<style:style style:name="bold" style:family="text">{_BOLD}</style:style>'
    '<style:style style:name="centred" style:family="paragraph">'
    '<style:paragraph-properties fo:text-align="center"/></style:style>'
)
MAX_REPEAT = 200  # A styled empty row is stored as repeated to the edge of the sheet.


def _q(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{_NS[prefix]}}}{local}"


def _package(kind: str, body: str) -> bytes:
    media = f"application/vnd.oasis.opendocument.{kind}"
    out = io.BytesIO()
    entries = "".join(
        f'<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{held}"/>'
        for path, held in (("/", media), ("content.xml", "text/xml"))
    )
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", media)
        archive.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest {_DECLARED} manifest:version="1.2">{entries}</manifest:manifest>',
        )
        archive.writestr(
            "content.xml",
            f'<?xml version="1.0" encoding="UTF-8"?><office:document-content {_DECLARED} office:version="1.2">'
            f"<office:automatic-styles>{_STYLES}</office:automatic-styles>"
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        )
    return out.getvalue()


class _Content:
    def __init__(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self.root = ElementTree.fromstring(archive.read("content.xml"))
        self._styles = {style.get(_q("style:name")): style for style in self.root.iter(_q("style:style"))}

    def look(self, style: str | None, attribute: str) -> str | None:
        """What direct formatting under this name sets the attribute to."""
        parts = self._styles.get(style, ())
        return next(filter(None, (part.get(_q(attribute)) for part in parts)), None)

    def runs(self, element: Element, bold: bool = False) -> Iterator[tuple[str, bool]]:
        weight = self.look(element.get(_q("text:style-name")), "fo:font-weight")
        bold = weight == "bold" if weight else bold
        spaces = {
            _q("text:s"): " " * int(element.get(_q("text:c"), 1)),
            _q("text:tab"): "\t",
            _q("text:line-break"): "\n",
        }
        yield spaces.get(element.tag, element.text or ""), bold
        for child in element:
            yield from self.runs(child, bold)
            yield child.tail or "", bold


def _trimmed(items: list[Any], empty: Any) -> list[Any]:
    return list(dropwhile(lambda item: item == empty, reversed(items)))[::-1]


def _repeated(parent: Element, tag: str, counter: str) -> Iterator[Element]:
    for element in parent.iter(_q(tag)):
        yield from [element] * min(int(element.get(_q(counter), 1)), MAX_REPEAT)


@frozen
class Cell:
    value: str | float = ""
    formula: str = field(default="", eq=bool)
    """Any formula with the right result equals any other."""
    bold: bool = False

    def markup(self) -> str:
        kind = '"string"' if isinstance(self.value, str) else f'"float" office:value="{self.value}"'
        extra = f" table:formula={quoteattr('of:=' + self.formula)}" if self.formula else ""
        if self.bold:
            extra += ' table:style-name="bold-cell"'
        text = f"<text:p>{escape(str(self.value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}{extra}>{text}</table:table-cell>"


def _cells(sheets: dict[str, list[list[Any]]]) -> dict[str, list[list[Cell]]]:
    return {
        name: [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in rows] for name, rows in sheets.items()
    }


@frozen
class Workbook:
    sheets: dict[str, list[list[Cell]]] = field(converter=_cells)

    def dump(self) -> bytes:
        tables = []
        for name, rows in self.sheets.items():
            body = "".join(f"<table:table-row>{''.join(map(Cell.markup, row))}</table:table-row>" for row in rows)
            tables.append(f"<table:table table:name={quoteattr(name)}>{body}</table:table>")
        return _package("spreadsheet", "".join(tables))

    def read(self, data: bytes) -> Self:
        content = _Content(data)
        sheets = {}
        for table in content.root.iter(_q("table:table")):
            columns = _repeated(table, "table:table-column", "table:number-columns-repeated")
            styles = {index: column.get(_q("table:default-cell-style-name")) for index, column in enumerate(columns)}
            rows = []
            for row in _repeated(table, "table:table-row", "table:number-rows-repeated"):
                cells = enumerate(_repeated(row, "table:table-cell", "table:number-columns-repeated"))
                rows.append(_trimmed([_cell(content, cell, styles.get(index)) for index, cell in cells], Cell()))
            sheets[table.get(_q("table:name"), "")] = _trimmed(rows, [])
        return evolve(self, sheets=sheets)


def _cell(content: _Content, cell: Element, column_style: str | None) -> Cell:
    number = cell.get(_q("office:value"))
    text = "\n".join("".join(run for run, _ in content.runs(part)) for part in cell.findall(_q("text:p")))
    if not (number or text):
        return Cell()
    bold = content.look(cell.get(_q("table:style-name"), column_style), "fo:font-weight") == "bold"
    return Cell(round(float(number), 6) if number else text, cell.get(_q("table:formula"), ""), bold)


@frozen
class Paragraph:
    text: str
    heading: int = 0
    bold: str = ""
    """The part of the text that is bold."""
    centred: bool = False

    def markup(self) -> str:
        text = escape(self.text)
        if self.bold:
            text = text.replace(
                escape(self.bold), f'<text:span text:style-name="bold">{escape(self.bold)}</text:span>', 1
            )
        style = ' text:style-name="centred"' if self.centred else ""
        if self.heading:
            return f'<text:h text:outline-level="{self.heading}"{style}>{text}</text:h>'
        return f"<text:p{style}>{text}</text:p>"


def _paragraphs(items: list[Any]) -> list[Paragraph]:
    return [item if isinstance(item, Paragraph) else Paragraph(item) for item in items]


@frozen
class Document:
    """Empty paragraphs, and spaces around a paragraph, do not count."""

    paragraphs: list[Paragraph] = field(converter=_paragraphs)

    def dump(self) -> bytes:
        return _package("text", "".join(map(Paragraph.markup, self.paragraphs)))

    def read(self, data: bytes) -> Self:
        content = _Content(data)
        found = []
        for element in content.root.iter():
            runs = list(content.runs(element)) if element.tag in (_q("text:p"), _q("text:h")) else []
            if text := "".join(run for run, _ in runs).strip():
                level = int(element.get(_q("text:outline-level"), 0))
                centred = content.look(element.get(_q("text:style-name")), "fo:text-align") == "center"
                found.append(Paragraph(text, level, "".join(run for run, bold in runs if bold).strip(), centred))
        return evolve(self, paragraphs=found)
