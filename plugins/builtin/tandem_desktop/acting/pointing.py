"""Finds the point at which an element can be hit, and brings it into view first."""

from tandem_core.protocol import Anchor, Bounds, Node
from tandem_desktop.acting.hit_test import MOVED, obstacle
from tandem_desktop.acting.keys import KEYSYMS, chord_keysyms, text_keysyms
from tandem_desktop.acting.xtest import Point
from tandem_desktop.errors import Rejected
from tandem_desktop.geometry import holds
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import as_ref, method
from tandem_desktop.reading.sheet import cell_at
from tandem_desktop.seat import Seat
from tandem_desktop.tree.convert import is_unchanged
from tandem_desktop.tree.element import FAR, Element, Ref
from tandem_desktop.tree.libreoffice import NAME_BOX

MAX_PAGES = 1000
_SHARES = [(across, down) for down in (0.5, 0.15, 0.85) for across in (0.5, 0.15, 0.85)]


def anchor_of(node: Node) -> Anchor:
    return Anchor(*node.bounds.centre, node.id)


def find(seat: Seat, anchor: Anchor) -> tuple[Node, Element]:
    """What the anchor names, as it is now."""
    if not (found := seat.look().elements.get(anchor.id or "")):
        raise Rejected("the target is gone")
    node, element = found
    if anchor.role and not is_unchanged(anchor, node):
        raise Rejected(f'the target has changed: it is now {node.role} "{node.name}"')
    if "blocked" in node.states:
        raise Rejected("the target is behind a dialog or an open menu")
    return node, element


def live_ref(seat: Seat, element: Element) -> Ref:
    if not element.cell:
        return element.ref
    if not (ref := as_ref(seat.access.call(element.ref, cell_at(element.cell)))):
        raise Rejected("the cell is gone")
    return ref


def _go_to(seat: Seat, cell: Element) -> None:
    """Through Calc's Name Box. Giving a cell the focus would move the cursor there, but not the view."""
    seat.input.chord(chord_keysyms(("Control", "Shift", "F5")))
    seat.settle()
    if not ((box := seat.look().labelled(NAME_BOX)) and "focused" in box.states):
        raise Rejected(f"{cell.name} is out of view, and the Name Box is not there to go to it")
    seat.input.type(text_keysyms(cell.name + "\n"))


def _scroll_to(seat: Seat, element: Element) -> None:
    ref, parent = element.ref, element.parent
    if element.cell:
        _go_to(seat, element)
    elif element.role in ("table-cell", "list-item", "tree-item"):
        seat.access.call(ref, atspi.FOCUS)
    elif element.in_popup and parent:
        index = seat.access.call(ref, atspi.INDEX) or 0
        seat.access.call(parent.ref, method("Selection.SelectChild", "i", index))
    elif not seat.access.call(ref, method("Component.ScrollTo", "u", 6)):  # Anywhere in view
        _page_to(seat, element)


def _page_to(seat: Seat, element: Element) -> None:
    """Move the nearest scroll bars: straight there if the element's place is known, else a page at a time."""
    pane = next((outer for outer in element.ancestors() if outer.shown and scroll_bars(outer)), None)
    for bar in scroll_bars(pane) if pane else ():
        assert pane
        axis = bar.bounds.height > bar.bounds.width
        now, end = seat.access.calls([(bar.ref, atspi.VALUE), (bar.ref, atspi.MAXIMUM)])
        scale = pane.transform.scale
        stops = [max(0, (now or 0) + int((element.bounds.centre[axis] - pane.bounds.centre[axis]) / scale))]
        if element.bounds.y == FAR:
            page = max(1, int((pane.bounds.height if axis else pane.bounds.width) * 0.75 / scale))
            stops = [*range(0, int(end or 0) + page, page)][:MAX_PAGES]
        for stop in stops:
            seat.access.call(bar.ref, atspi.put("Value.CurrentValue", float(stop)))
            place = seat.access.call(element.ref, atspi.EXTENTS)
            middle = element.transform.to_screen(Bounds(*place)).centre[1] if place else FAR
            if element.bounds.y == FAR and holds(pane.bounds, (pane.bounds.x, middle)):
                return


def scroll_bars(pane: Element) -> list[Element]:
    """The upright one first. Qt puts each in a wrapper."""
    parts = (part for child in pane.children for part in (child, *child.children[:1]))
    return sorted((part for part in parts if part.role == "scroll-bar"), key=lambda bar: bar.bounds.width)


def free_point(seat: Seat, element: Element) -> Point:
    """A point at which a click is known to hit the element."""
    if not (box := element.shown):
        raise Rejected("the target cannot be scrolled into view")
    problems = []
    for across, down in _SHARES:
        point = box.x + int(box.width * across), box.y + int(box.height * down)
        problems.append(obstacle(seat, element, point))
        if not problems[-1]:
            return point
        if problems[-1] == MOVED:
            break
    raise Rejected(problems[0])


def _dismiss_popups(seat: Seat, element: Element) -> bool:
    """Close a list of suggestions, which would swallow a click outside it."""
    if element.in_popup or not seat.screen.popups() or element.inside("menu-bar") or not seat.screen.grabbed():
        return False
    seat.input.chord([KEYSYMS["Escape"]])
    seat.settle()
    return True


def reach(seat: Seat, anchor: Anchor) -> tuple[Node, Element]:
    """As `find`, with the element in view."""
    node, element = find(seat, anchor)
    acted = seat.input.acted
    try:
        if _dismiss_popups(seat, element):
            node, element = find(seat, anchor)
        if not element.shown:
            _scroll_to(seat, element)
            seat.settle()
            node, element = find(seat, anchor)
    finally:
        seat.input.acted = acted  # These keys are harmless to press again.
    return node, element


def aim(seat: Seat, anchor: Anchor | None) -> Point:
    if anchor is None:
        raise Rejected("the action has no target")
    if anchor.id is not None:
        element = reach(seat, anchor)[1]
        try:
            return free_point(seat, element)
        except Rejected:
            seat.reader.forget()  # What was kept from earlier looks may be at fault.
        return free_point(seat, reach(seat, anchor)[1])
    if not holds(seat.screen.bounds, (anchor.x, anchor.y)):
        raise Rejected(f"({anchor.x}, {anchor.y}) is outside the screen")
    return anchor.x, anchor.y
