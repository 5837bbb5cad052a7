"""Finds the point at which an element can be hit, and brings it into view first."""

from tandem_core.protocol import Anchor, Bounds, Node
from tandem_desktop.acting.hit_test import MOVED, obstacle
from tandem_desktop.acting.xtest import Point
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Rejected
from tandem_desktop.geometry import holds
from tandem_desktop.keys import KEYSYMS, chord_keysyms, text_keysyms
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import as_ref, method
from tandem_desktop.reading.sheet import cell_at
from tandem_desktop.roles import is_still
from tandem_desktop.tree.element import FAR, Element, Ref
from tandem_desktop.tree.libreoffice import NAME_BOX

MAX_PAGES = 1000
_SHARES = [(across, down) for down in (0.5, 0.15, 0.85) for across in (0.5, 0.15, 0.85)]


def anchor_of(node: Node) -> Anchor:
    return Anchor(*node.bounds.centre, node.id)


def find(driver: Driver, anchor: Anchor) -> tuple[Node, Element]:
    """What the anchor names, as it is now."""
    found = driver.read_tree().elements.get(anchor.id or "")
    if not found:
        raise Rejected("the target is gone")
    node, element = found
    if anchor.role and not is_still(anchor, node):
        raise Rejected(f'the target has changed: it is now {node.role} "{node.name}"')
    if "blocked" in node.states:
        raise Rejected("the target is behind a dialog or an open menu")
    return node, element


def live_ref(driver: Driver, element: Element) -> Ref:
    if not element.cell:
        return element.ref
    ref = as_ref(driver.access.call(element.ref, cell_at(element.cell)))
    if not ref:
        raise Rejected("the cell is gone")
    return ref


def _go_to(driver: Driver, cell: Element) -> None:
    """Through Calc's Name Box. Giving a cell the focus would move the cursor there, but not the view."""
    driver.input.chord(chord_keysyms(("Control", "Shift", "F5")))
    driver.settle()
    box = driver.read_tree().labelled(NAME_BOX)
    if not (box and "focused" in box.states):
        raise Rejected(f"{cell.name} is out of view, and the Name Box is not there to go to it")
    driver.input.type(text_keysyms(cell.name + "\n"))


def _scroll_to(driver: Driver, element: Element) -> None:
    ref = element.ref
    parent = element.parent
    if element.cell:
        _go_to(driver, element)
    elif element.role in ("table-cell", "list-item", "tree-item"):
        driver.access.call(ref, atspi.FOCUS)
    elif element.in_popup and parent:
        index = driver.access.call(ref, atspi.INDEX) or 0
        driver.access.call(parent.ref, method("Selection.SelectChild", "i", index))
    elif not driver.access.call(ref, method("Component.ScrollTo", "u", 6)):  # Anywhere in view
        _page_to(driver, element)


def _page_to(driver: Driver, element: Element) -> None:
    """Move the nearest scroll bars: straight there if the element's place is known, else a page at a time."""
    pane = next((outer for outer in element.ancestors() if outer.shown and scroll_bars(outer)), None)
    for bar in scroll_bars(pane) if pane else ():
        assert pane
        axis = bar.bounds.height > bar.bounds.width
        now, end = driver.access.calls([(bar.ref, atspi.VALUE), (bar.ref, atspi.MAXIMUM)])
        scale = pane.transform.scale
        stops = [max(0, (now or 0) + int((element.bounds.centre[axis] - pane.bounds.centre[axis]) / scale))]
        if element.bounds.y == FAR:
            page = max(1, int((pane.bounds.height if axis else pane.bounds.width) * 0.75 / scale))
            stops = [*range(0, int(end or 0) + page, page)][:MAX_PAGES]
        for stop in stops:
            driver.access.call(bar.ref, atspi.put("Value.CurrentValue", float(stop)))
            place = driver.access.call(element.ref, atspi.EXTENTS)
            middle = element.transform.to_screen(Bounds(*place)).centre[1] if place else FAR
            if element.bounds.y == FAR and holds(pane.bounds, (pane.bounds.x, middle)):
                return


def scroll_bars(pane: Element) -> list[Element]:
    """The upright one first. Qt puts each in a wrapper."""
    parts = (part for child in pane.children for part in (child, *child.children[:1]))
    return sorted((part for part in parts if part.role == "scroll-bar"), key=lambda bar: bar.bounds.width)


def free_point(driver: Driver, element: Element) -> Point:
    """A point at which a click is known to hit the element."""
    box = element.shown
    if not box:
        raise Rejected("the target cannot be scrolled into view")
    problems = []
    for across, down in _SHARES:
        point = box.x + int(box.width * across), box.y + int(box.height * down)
        problems.append(obstacle(driver, element, point))
        if not problems[-1]:
            return point
        if problems[-1] == MOVED:
            break
    raise Rejected(problems[0])


def _dismiss_popups(driver: Driver, element: Element) -> bool:
    """Close a list of suggestions, which would swallow a click outside it."""
    if element.in_popup or not driver.screen.popups() or element.inside("menu-bar") or not driver.screen.grabbed():
        return False
    driver.input.chord([KEYSYMS["Escape"]])
    driver.settle()
    return True


def reach(driver: Driver, anchor: Anchor) -> tuple[Node, Element]:
    """As `find`, with the element in view."""
    node, element = find(driver, anchor)
    acted = driver.input.acted
    try:
        if _dismiss_popups(driver, element):
            node, element = find(driver, anchor)
        if not element.shown:
            _scroll_to(driver, element)
            driver.settle()
            node, element = find(driver, anchor)
    finally:
        driver.input.acted = acted  # These keys are harmless to press again.
    return node, element


def aim(driver: Driver, anchor: Anchor | None) -> Point:
    if anchor is None:
        raise Rejected("the action has no target")
    if anchor.id is not None:
        element = reach(driver, anchor)[1]
        try:
            return free_point(driver, element)
        except Rejected:
            driver.reader.forget()  # What was kept from earlier readings may be at fault.
        return free_point(driver, reach(driver, anchor)[1])
    if not holds(driver.screen.bounds, (anchor.x, anchor.y)):
        raise Rejected(f"({anchor.x}, {anchor.y}) is outside the screen")
    return anchor.x, anchor.y
