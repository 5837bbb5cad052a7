"""An accessible object as it was read."""

from collections.abc import Hashable, Iterator

from attrs import define, field

from tandem_core.protocol import Bounds, Node
from tandem_desktop.atspi import EXTENTS, WINDOW_EXTENTS, method
from tandem_desktop.bus import Method, Ref
from tandem_desktop.geometry import overlap
from tandem_desktop.scaling import Transform
from tandem_desktop.x11 import Window

NOWHERE = Bounds(0, 0, 0, 0)
FAR = 10_000_000


def beyond(box: Bounds) -> Bounds:
    """A stand-in place for what is scrolled out of `box` when the toolkit does not say where to."""
    return Bounds(box.x, FAR, 1, 1)


@define(eq=False)
class Element:
    ref: Ref
    window: Window
    parent: "Element | None" = None
    role: str = ""
    """AT-SPI's. Empty for what does not show."""
    states: frozenset[str] = frozenset()
    name: str = ""
    label: str = ""
    """The name of what it is labelled by."""
    description: str = ""
    placeholder: str = ""
    text: str | None = None
    bounds: Bounds = NOWHERE
    clip: Bounds = NOWHERE
    """The part of the screen that its window and its scrolling ancestors leave it."""
    transform: Transform = field(factory=Transform)
    """What turns the coordinates that it reports into the screen's."""
    gtk4: bool = False
    """GTK 4 knows only coordinates within the window, and does not say what is showing."""
    in_popup: bool = False
    class_name: str = ""
    """GTK 4 gives it in place of a missing name."""
    drawn: bool = False
    """It shows something that the tree says nothing of."""
    incomplete: bool = False
    """It holds more than was read, beyond the part that is in view."""
    missing: str = ""
    """The sides on which the rest lies, such as `below right`, where they are known."""
    switched_off: bool = False
    """It is in a row or column that the app hides, as opposed to one that is scrolled away."""
    row: int = 0
    """Its row in its table."""
    cell: tuple[int, int] | None = None
    """A spreadsheet cell's row and column. Cells are made anew for every call, so `ref` is that of their table."""
    panes: tuple[Ref, ...] = ()
    """For a sheet's table, the up to four tables into which frozen rows and columns divide it."""
    children: "list[Element]" = field(factory=list)
    node: Node | None = None
    """What a cell last became. Cells outlive a look, and most do not change."""

    @property
    def key(self) -> Hashable:
        return (self.window.id, self.parent.name, self.cell) if self.cell and self.parent else self.ref

    @property
    def shown(self) -> Bounds | None:
        """The part of it that is in view."""
        return overlap(self.bounds, self.clip)

    @property
    def is_popover(self) -> bool:
        """GTK 3 draws a popover inside its window."""
        return self.role == "panel" and self.parent is not None and self.states >= {"modal", "showing"}

    @property
    def is_shape(self) -> bool:
        """A picture, chart, text box or drawing in one of LibreOffice's documents."""
        return self.role in ("panel", "image", "embedded", "chart") and self.states >= {"selectable", "resizable"}

    @property
    def paragraphs(self) -> "list[Element]":
        """Its paragraphs, if it is an editor that has no text of its own, such as a text box on a slide."""
        found = [child for child in self.children if child.role == "paragraph" and "editable" in child.states]
        if not found or self.inside("document-text", "tool-bar") or self.role in ("document-text", "tool-bar"):
            return []
        return found

    def extents(self) -> Method:
        """The call for its place, in the coordinates that `transform` takes."""
        return WINDOW_EXTENTS if self.gtk4 else EXTENTS

    def hit_test(self, point: tuple[int, int]) -> Method:
        """The call for its child at a point of the screen."""
        x, y = self.transform.to_app(point)
        return method("Component.GetAccessibleAtPoint", "iiu", x, y, int(self.gtk4))

    def ancestors(self) -> "Iterator[Element]":
        element = self.parent
        while element:
            yield element
            element = element.parent

    def inside(self, *roles: str) -> "Element | None":
        return next((ancestor for ancestor in self.ancestors() if ancestor.role in roles), None)

    def walk(self) -> "Iterator[Element]":
        """Itself and its descendants, but no spreadsheet cells."""
        stack = [self]
        while stack:
            yield (element := stack.pop())
            if element.children and not element.children[0].cell:
                stack += reversed(element.children)
