"""Checks, right before a click, that the target is what lies at the point.

The tree's bounds may be stale, shifted or scaled, so both the X server and the app are asked afresh.
"""

from tandem_core.protocol import Bounds
from tandem_desktop import roles
from tandem_desktop.acting.xtest import Point
from tandem_desktop.cells import cell_position
from tandem_desktop.driver import Driver
from tandem_desktop.geometry import holds
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import as_ref
from tandem_desktop.tree.element import Element
from tandem_desktop.tree.naming import tidy
from tandem_desktop.tree.scaling import agrees

MOVED = "the target is not where the app reported it"
_TAKES_CLICKS = frozenset({"button", "checkbox", "combobox", "radio", "slider", "spinbutton", "switch", "textbox"})


def obstacle(driver: Driver, element: Element, point: Point) -> str:
    """Why a click at the point would miss the element. Empty if it would hit."""
    problem = _window_problem(driver, element, point)
    if problem or not element.role:
        return problem
    if driver.reader.origin_moved():
        return MOVED
    if cover := _widget_above(driver, element, point):
        return f"the target is covered by {_describe(cover.role, cover.name or cover.text or '')}"
    if element.cell:
        return _cell_problem(driver, element, point)
    return _widget_problem(driver, element, point)


def _window_problem(driver: Driver, element: Element, point: Point) -> str:
    if not _is_aligned(element):
        return "the app's coordinates do not match its window, so a click could land anywhere"
    found = driver.screen.window_at(point)
    if found is None:
        return MOVED
    if found.kind in ("tooltip", "dnd"):  # It makes way for the pointer.
        return ""
    in_own_popup = element.in_popup and found in driver.screen.popups()
    if in_own_popup or (found.id == element.window.id and not (element.in_popup and driver.screen.popups())):
        return ""
    if found.id == element.window.id:
        return MOVED
    return f'the target is covered by the window "{found.title}"'


def _is_aligned(element: Element) -> bool:
    """Whether its window, and LibreOffice's pane or a web page in that window, lie where they should."""
    pane = element.inside("root-pane")
    if pane and pane.parent and not holds(pane.parent.bounds, (pane.bounds.x, pane.bounds.y)):
        return False
    top = [element, *element.ancestors()][-1]
    pages = [outer for outer in element.ancestors() if outer.role == "document-web"]
    if pages and pages[-1].bounds.width > top.bounds.width:
        return False
    return top.in_popup or agrees(top.bounds, top.window.outlines)


def _widget_above(driver: Driver, element: Element, point: Point) -> Element | None:
    """A control or shape that is drawn over the element there. Toolkits draw later children over earlier ones."""
    if element.in_popup or element.inside("document-web"):  # A web page orders its layers as it likes.
        return None
    inner = element.parent if element.cell and element.parent else element
    for outer in inner.ancestors():
        siblings = [child.ref for child in outer.children]
        later = outer.children[siblings.index(inner.ref) + 1 :] if inner.ref in siblings else []
        for part in (part for sibling in later if sibling.role for part in sibling.walk()):
            if _takes_clicks(part) and not part.in_popup and part.shown and holds(part.shown, point):
                return part
        if inner.is_popover:  # It lies above everything in its window.
            break
        inner = outer
    return None


def _takes_clicks(part: Element) -> bool:
    return part.is_shape or (part.role != "paragraph" and roles.aria_role(part.role) in _TAKES_CLICKS)


def _cell_problem(driver: Driver, cell: Element, point: Point) -> str:
    """Frozen rows and columns make several tables of one sheet. Only the one at the point answers."""
    table = cell.parent
    assert table
    hits = map(as_ref, driver.access.calls([(pane, atspi.child_at_point(table, point)) for pane in table.panes]))
    names = [name for name in driver.access.calls([(hit, atspi.NAME) for hit in hits if hit]) if name]
    if any(cell_position(name) == cell.cell for name in names):
        return ""
    return f"the pointer would be on {names[0]}, not on {cell.name}" if names else MOVED


def _widget_problem(driver: Driver, element: Element, point: Point) -> str:
    """The element must still span the point, and its parent must not find something else there."""
    parent = element.parent or element
    extents, reply = driver.access.calls(
        [(element.ref, atspi.extents_of(element)), (parent.ref, atspi.child_at_point(parent, point))]
    )
    if not extents:
        return "the target is gone"
    # GTK 3 gives no place for a scrolled viewport.
    if element.role != "viewport" and not holds(element.transform.to_screen(Bounds(*extents)), point):
        return MOVED
    hit = as_ref(reply)
    related = {part.ref for part in (*element.walk(), *element.ancestors())}
    if hit is None or hit in related or parent.transform != element.transform:
        return ""
    place, role, name = driver.access.calls([(hit, atspi.extents_of(element)), (hit, atspi.ROLE), (hit, atspi.NAME)])
    # Of several that overlap, toolkits answer with the first and not the top one, so such an answer proves nothing.
    if not place or holds(element.transform.to_screen(Bounds(*place)), point):
        return ""
    return f"the pointer would be on {_describe(roles.role_name(role or 0), name or '')}"


def _describe(role: str, name: str) -> str:
    noun = roles.aria_role(role)
    noun = "element" if noun == "generic" else noun
    return f'the {noun} "{tidy(name)[:60]}"' if name.strip() else f"another {noun}"
