"""Finds the areas that an app draws itself and tells the tree nothing about, such as a chart, a PDF page or a grid."""

from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from tandem_core.protocol import Bounds
from tandem_desktop import roles
from tandem_desktop.geometry import overlap, touches
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import Accessibility
from tandem_desktop.tree.element import Element
from tandem_desktop.x11 import XScreen

MARGIN = 4
"""Borders and focus rings lie this near to a widget's edge."""
CONTRAST = 40
MIN_CORNERS = 12
"""A short word has more corners than this. A frame or a line has fewer."""
_CONTAINERS = frozenset({"panel", "filler", "unknown", "embedded", "layered-pane", "viewport", "scroll-pane", "frame"})
_VIEWS = frozenset({"document", "list", "listbox", "table", "tree", "treegrid"})


def mark_drawn(tops: Sequence[Element], screen: XScreen, access: Accessibility) -> None:
    """Set `drawn` on each such area, and `incomplete` too if it can be scrolled, so that even OCR sees only a part."""
    for top in tops:
        parts = [part for part in top.walk() if part.role]
        for part in parts:
            if part.role in roles.CANVASES:
                part.drawn = roles.fits_text(part.bounds) and not part.holds_list and not part.inside(*roles.CANVASES)
            elif _may_be_drawn(part) and not part.inside(*roles.CANVASES):
                part.drawn = _has_ink(part, parts, screen)
            if part.drawn:
                part.incomplete = _scrolls(part, parts, access)


def _may_be_drawn(element: Element) -> bool:
    """An empty container is either a spacer or a widget of the app's own. Only its pixels tell which."""
    is_container = element.role in _CONTAINERS or roles.aria_role(element.role) in _VIEWS
    if not is_container or element.panes or "selectable" in element.states:
        return False
    if element.in_popup or not element.shown or not roles.fits_text(element.shown):
        return False
    if all(child.role in ("", "scroll-bar") for child in element.children):
        return True
    # GTK 4 gives a tree view's headers and not its rows.
    return element.role in ("filler", "panel") and element.parent is not None and element.parent.role == "scroll-pane"


def _has_ink(element: Element, parts: Sequence[Element], screen: XScreen) -> bool:
    """Whether something like text shows where no other element or window accounts for it."""
    shown = element.shown
    assert shown
    box = _grown(shown, -MARGIN)
    around = {element, *element.ancestors()}
    others = [part.bounds for part in parts if part not in around and _says_something(part)]
    others += [child.bounds for child in element.children if child.role]
    shared = filter(None, (overlap(box, other) for other in others))
    if any(2 * area.width * area.height > box.width * box.height for area in shared):
        return False  # It is a wrapper, a backdrop or a transparent layer.
    windows = screen.windows()
    ids = [window.id for window in windows]
    above = windows[ids.index(element.window.id) + 1 :] if element.window.id in ids else []
    covers = [window.outer for window in (*above, *screen.popups())]
    corners = _corners(screen.picture(box).convert("L"))
    pen = ImageDraw.Draw(corners)
    for other in (*others, *covers):
        if touches(other, [box]):
            hole = _grown(other, MARGIN)
            left = hole.x - box.x
            top = hole.y - box.y
            pen.rectangle((left, top, left + hole.width, top + hole.height), fill=0)
    return sum(corners.histogram()[CONTRAST:]) >= MIN_CORNERS


def _says_something(element: Element) -> bool:
    return bool(element.name) or roles.aria_role(element.role) != "generic"


def _corners(picture: Image.Image) -> Image.Image:
    """Bright where a pixel differs from its neighbours both across and down, as in letters and unlike in lines."""
    width, height = picture.size
    base = picture.crop((0, 0, width - 1, height - 1))
    across = ImageChops.difference(base, picture.crop((1, 0, width, height - 1)))
    down = ImageChops.difference(base, picture.crop((0, 1, width - 1, height)))
    return ImageChops.darker(across, down)


def _scrolls(element: Element, parts: Sequence[Element], access: Accessibility) -> bool:
    reach = [_grown(element.bounds, MARGIN)]
    bars = [part for part in parts if part.role == "scroll-bar" and touches(part.bounds, reach)]
    ends = access.calls([(bar.ref, end) for bar in bars for end in (atspi.MINIMUM, atspi.MAXIMUM)])
    return element.shown != element.bounds or ends[::2] != ends[1::2]


def _grown(box: Bounds, by: int) -> Bounds:
    return Bounds(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by)
