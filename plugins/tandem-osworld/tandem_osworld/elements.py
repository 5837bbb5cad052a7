"""From the tags of a dump to the elements that the desktop's conversion takes.

Only what a dump says differently from the live bus belongs here. How an element becomes a node is in
`tandem_desktop.tree.convert`.
"""

from collections.abc import Sequence
from itertools import count, groupby

from tandem_core.protocol import Bounds
from tandem_desktop import roles
from tandem_desktop.cells import all_in_view, cell_position
from tandem_desktop.geometry import overlap
from tandem_desktop.tree import libreoffice
from tandem_desktop.tree.element import FAR, NOWHERE, Element, Window
from tandem_osworld.markup import Tag

EVERYWHERE = Bounds(-FAR, -FAR, 2 * FAR, 2 * FAR)
"""It stands for the screen, whose size a dump does not give."""
_ITEMS = ("table-cell", "list-item", "tree-item")
_TEXT_ROLES = ("textbox", "text", "heading", "cell")
"""The ARIA roles whose text is their content. For the others it can only be a missing name."""
_numbers = count(1)


def read_window(tag: Tag, app: str, clip: Bounds, in_popup: bool = False) -> Element:
    """The element for a window that shows, with all that is in it."""
    bounds = tag.bounds or NOWHERE
    number = next(_numbers)
    window = Window(number, tag.name, app, pid=0, bounds=bounds, outer=bounds, kind="normal")
    top = Element(("", str(number)), window, clip=clip, in_popup=in_popup)
    _fill(top, tag)
    panes = [part for part in top.walk() if _is_sheet(part)]
    if panes:
        _join_sheet(panes)
    libreoffice.WordCount().mark([top])
    return top


def _fill(element: Element, tag: Tag) -> None:
    """An element that does not show keeps its empty role."""
    element.states = tag.states
    if tag.bounds:
        libreoffice.correct_offset(element, tag.role, tag.bounds, tag.attributes)
        element.bounds = element.transform.to_screen(tag.bounds)
    elif not _holds_something_shown(tag):
        return
    element.role = _role(tag)
    element.name = tag.name
    element.text = tag.text
    element.placeholder = tag.attributes.get("placeholder-text") or tag.attributes.get("placeholder", "")
    if tag.role in roles.RANGES or tag.role == "spin-button":
        element.text = tag.text or tag.value
    elif tag.role == "combo-box":  # Its name is its choice.
        element.text = None
    elif not tag.name and roles.aria_role(element.role) not in _TEXT_ROLES:
        element.name = tag.text
    if tag.children:
        _fill_children(element, tag)
    _mark_what_is_missing(element, tag)


def _holds_something_shown(tag: Tag) -> bool:
    # A closed menu is most of a tree, and LibreOffice has a second menu bar, without height, that never shows.
    if tag.role in ("menu-bar", "menu", "menu-item"):
        return False
    return any(part.bounds for part in tag.walk())


def _role(tag: Tag) -> str:
    if tag.bounds is None:
        return "filler" if tag.role in roles.CLIPPING else tag.role  # Without a place, it would clip all away.
    if tag.role in roles.CANVASES:
        shown = (part for part in tag.walk() if part.bounds and part is not tag)
        has_widgets = any(roles.aria_role(part.role) not in ("generic", "scrollbar") for part in shown)
        return "panel" if has_widgets else tag.role
    if tag.role == "filler" and _is_entry_with_list(tag):
        return "combo-box"
    if tag.text.strip() and roles.aria_role(tag.role) == "generic" and tag.role not in roles.CLIPPING:
        return "label"  # Such as a web page's `section`, which holds its text itself.
    return tag.role


def _is_entry_with_list(box: Tag) -> bool:
    """LibreOffice builds a drop-down from an entry and a button, beside a hidden combo box."""
    shown = [child.role for child in box.children if child.bounds]
    hidden = [child.role for child in box.children if not child.bounds]
    return shown == ["text", "toggle-button"] and hidden == ["combo-box"]


def _fill_children(element: Element, tag: Tag) -> None:
    is_open = any(child.bounds and child.role in (*roles.MENUS, "list") for child in tag.children)
    is_open_list = tag.role == "list" and "showing" in tag.states
    refs = (("", str(next(_numbers))) for _ in tag.children)
    children = element.add_children(refs, EVERYWHERE, popup_open=is_open or is_open_list)
    for child, child_tag in zip(children, tag.children, strict=True):
        if tag.role in roles.MENUS and not is_open:  # GNOME's bar calls its buttons menus, and they hold labels.
            child.in_popup = element.in_popup
        if tag.role == "document-web" and tag.bounds:  # No hit test can tell what is scrolled under the toolbar.
            child.clip = overlap(element.bounds, element.clip) or NOWHERE
        _fill(child, child_tag)
    if tag.role in roles.LISTS:
        # A dump does not number the rows, but the cells of one share their top edge.
        shown = (child for child in children if child.role)
        for number, (_, row) in enumerate(groupby(shown, lambda cell: cell.bounds.y)):
            for cell in row:
                cell.row = number


def _mark_what_is_missing(element: Element, tag: Tag) -> None:
    """A dump holds only what is in view, and has no pixels."""
    if element.role == "document-text":
        paragraphs = [child.bounds for child in element.children if child.bounds is not NOWHERE]
        libreoffice.mark_long_document(element, paragraphs, tag.attributes)
    elif tag.role in roles.LISTS:
        element.incomplete = any(not child.bounds and child.role in _ITEMS for child in tag.children)
    elif element.is_shape:
        libreoffice.mark_zoomed_page(element)
    elif element.role in roles.CANVASES or _is_custom_widget(element):
        element.drawn = roles.fits_text(element.bounds)


def _is_custom_widget(element: Element) -> bool:
    """An empty panel may be only a spacer, so it counts only if it takes the focus."""
    takes_focus = "focusable" in element.states and "selectable" not in element.states
    return element.role in ("panel", "filler", "unknown") and takes_focus and not element.children


def _is_sheet(element: Element) -> bool:
    return element.role == "table" and element.inside("document-spreadsheet") is not None


def _join_sheet(panes: Sequence[Element]) -> None:
    cells = {}
    for pane in panes:
        for cell in pane.children:
            position = cell_position(cell.name)
            if position and cell.role:
                cells[position] = cell
    table = libreoffice.join_panes(panes)
    table.children = [cells[position] for position in sorted(cells)]
    for position, cell in cells.items():
        cell.cell = position
        cell.parent = table
        if "focused" in cell.states:
            table.states |= {"focused"}
            table.text = cell.name
    for pane in panes:
        if pane is not table:
            pane.children = []
    libreoffice.name_calc_bars(table)
    # Data may lie past the last row and column in view, even if those are empty.
    table.incomplete = True
    texts = {position: cell.text for position, cell in cells.items()}
    table.missing = "below right" if all_in_view(texts, frozen=True) else ""
