"""Corrections for LibreOffice's tree. A source of elements calls each at the point that its docstring names."""

import re
from collections.abc import Mapping, Sequence

from tandem_core.protocol import Bounds
from tandem_desktop.geometry import union
from tandem_desktop.tree.element import Element, Ref

__all__ = [
    "FORMULA_BAR",
    "NAME_BOX",
    "WordCount",
    "correct_offset",
    "join_panes",
    "mark_long_document",
    "mark_zoomed_page",
    "name_calc_bars",
]

NAME_BOX = "Name Box"
FORMULA_BAR = "Formula Bar"
PARAGRAPH_GAP = 30
"""With less room than this between the text and the edge of the view, another paragraph may lie beyond it."""
_COUNTS = re.compile(r"\D*\d[\d,.]*\D*[,，、]\D+(\d[\d,.]*)\D*")
"""The status bar's `37 words, 204 characters`."""


def correct_offset(element: Element, role: str, reported: Bounds, attributes: Mapping[str, str]) -> bool:
    """Set the element's `transform`, before its bounds are worked out. True if the offset starts at this element.

    LibreOffice's own widgets may not count the menu bar above them. The GTK widgets among them do.
    """
    parent = element.parent
    if role == "root-pane" and parent and element.transform.has_size(reported, parent.bounds):
        element.transform = element.transform.aligning(reported, parent.bounds)
        return True
    if attributes.get("toolkit") == "gtk":
        pane = element.inside("root-pane")
        if pane and pane.parent:
            element.transform = pane.parent.transform
    return False


def mark_long_document(document: Element, paragraphs: Sequence[Bounds], attributes: Mapping[str, str]) -> None:
    """For a `document-text`, given the places of its first and last paragraphs. Writer offers only those in view."""
    view = document.bounds
    room = [min(box.y - view.y, view.y + view.height - box.y - box.height) for box in paragraphs]
    has_more_pages = attributes.get("total-pages", "1") != "1"
    document.incomplete = has_more_pages or min(room, default=0) < PARAGRAPH_GAP * document.transform.scale


def mark_zoomed_page(shape: Element) -> None:
    """For each shape. The first is the page, and the shapes on a part of it that is out of view are left out."""
    drawing = shape.parent
    if drawing and drawing.role in ("document-presentation", "document-frame") and drawing.children[0] is shape:
        drawing.incomplete = _reaches_edge(shape.bounds, drawing.bounds)


def _reaches_edge(inner: Bounds, outer: Bounds) -> bool:
    right = outer.x + outer.width - inner.x - inner.width
    bottom = outer.y + outer.height - inner.y - inner.height
    return min(inner.x - outer.x, inner.y - outer.y, right, bottom) <= 1


def join_panes(panes: Sequence[Element]) -> Element:
    """For a window's sheet, which frozen rows and columns divide into up to four tables.

    One of them is returned to stand for the sheet and take all its cells. The others lose their role.
    """
    table = next((pane for pane in panes if "focused" in pane.states), panes[0])
    table.bounds = union([pane.bounds for pane in panes])
    table.clip = table.bounds
    table.panes = tuple(pane.ref for pane in panes)
    for pane in panes:
        if pane is not table:
            pane.role = ""
    return table


def name_calc_bars(sheet: Element) -> tuple[Element, Element] | None:
    """Once the sheet's window is read, name its Name Box and its formula bar, and return the two if they show."""
    *_, window = sheet.ancestors()
    lines = [part for part in window.walk() if part.role == "paragraph" and part.inside("tool-bar")]
    toolbar = lines[0].inside("tool-bar") if lines else None
    if toolbar is None:
        return None
    name_box = next((part for part in toolbar.walk() if part.role == "text"), None)
    if name_box is None:
        return None
    name_box.label = NAME_BOX
    formula_bar = lines[0]
    formula_bar.label = FORMULA_BAR
    formula_bar.text = "\n".join(line.text or "" for line in lines)
    # It claims the focus long after it had it, and says that it is editable only then.
    formula_bar.states = (formula_bar.states - {"focused"}) | {"editable", "enabled"}
    for line in lines[1:]:
        line.role = ""
    return name_box, formula_bar


class WordCount:
    """Finds text of a Writer document that is out of view although its body is all there, such as a footer."""

    def __init__(self) -> None:
        self._accounted_for: set[tuple[Ref, int]] = set()
        """Counts that the text in view has once reached. Writer counts late, so these linger after a deletion."""

    def mark(self, tops: Sequence[Element]) -> None:
        """Once the windows are read, mark each document that has fewer characters than its status bar counts."""
        for top in tops:
            parts = [part for part in top.walk() if part.role in ("document-text", "status-bar")]
            documents = [part for part in parts if part.role == "document-text"]
            labels = (label.text or label.name for bar in parts if bar.role == "status-bar" for label in bar.children)
            counts = next(filter(None, map(_COUNTS.fullmatch, labels)), None)
            if counts and len(documents) == 1:
                self._compare(documents[0], int(re.sub(r"\D", "", counts[1])))

    def _compare(self, document: Element, characters: int) -> None:
        if characters <= sum(len(part.text or "") for part in document.walk()):
            self._accounted_for.add((document.ref, characters))
        elif (document.ref, characters) not in self._accounted_for:
            document.incomplete = True
