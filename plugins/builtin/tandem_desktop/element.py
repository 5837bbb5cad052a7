"""An accessible object as it was read, and the geometry that goes with it."""

from collections.abc import Hashable, Iterator

from attrs import define, field

from tandem_core.protocol import Bounds
from tandem_desktop.bus import Ref
from tandem_desktop.x11 import Window

NOWHERE = Bounds(0, 0, 0, 0)


def overlap(a: Bounds, b: Bounds) -> Bounds | None:
    x, y = max(a.x, b.x), max(a.y, b.y)
    width, height = min(a.x + a.width, b.x + b.width) - x, min(a.y + a.height, b.y + b.height) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def holds(bounds: Bounds, point: tuple[int, int]) -> bool:
    return 0 <= point[0] - bounds.x < bounds.width and 0 <= point[1] - bounds.y < bounds.height


@define(eq=False)
class Element:
    ref: Ref
    window: Window
    parent: "Element | None" = None
    role: str = ""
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
    offset: tuple[int, int] = (0, 0)
    """What turns the coordinates that it reports into the screen's."""
    in_popup: bool = False
    row: int = 0
    """The row of its table."""
    cell: tuple[int, int] | None = None
    """A spreadsheet cell's row and column. Cells are made anew for every call, so `ref` is that of their table."""
    children: "list[Element]" = field(factory=list)

    @property
    def key(self) -> Hashable:
        return (self.ref, self.parent.name, self.cell) if self.cell and self.parent else self.ref

    @property
    def shown(self) -> Bounds | None:
        """The part of it that is in view."""
        return overlap(self.bounds, self.clip)

    def ancestors(self) -> "Iterator[Element]":
        element = self.parent
        while element:
            yield element
            element = element.parent

    def walk(self) -> "Iterator[Element]":
        yield self
        for child in self.children:
            yield from child.walk()
