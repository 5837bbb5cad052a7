"""The record of one accessible object, the same whether it was read from the live bus or from a dump."""

from collections.abc import Hashable, Iterable, Iterator

from attrs import define, field, frozen

from tandem_core.protocol import Bounds, Node
from tandem_desktop import roles
from tandem_desktop.geometry import overlap
from tandem_desktop.tree.scaling import Transform

__all__ = ["FAR", "NOWHERE", "Element", "Ref", "Window", "beyond"]

Ref = tuple[str, str]
"""What tells one object from all others. On the bus, it is the app's bus name and the object's path."""
NOWHERE = Bounds(0, 0, 0, 0)
"""The bounds of an element that has no place of its own, although its children may have one."""
FAR = 10_000_000
"""The `y` of an element that is scrolled away to an unknown place."""


def beyond(box: Bounds) -> Bounds:
    """A stand-in place for what is scrolled out of `box` when the toolkit does not say where to."""
    return Bounds(box.x, FAR, 1, 1)


@frozen
class Window:
    """A top-level window, as the window manager knows it."""

    id: int
    title: str
    app: str
    pid: int
    bounds: Bounds
    outer: Bounds
    """With the frame that the window manager draws."""
    kind: str
    """Its EWMH type in lower case, such as `normal`, `dialog` or `tooltip`."""
    owner: int = 0
    """The window that it is a dialog of."""
    modal: bool = False
    pings: bool = False
    shadow: tuple[int, ...] = (0, 0, 0, 0)
    """Its width on the left, right, top and bottom."""
    role: str = ""
    """What the app calls this kind of window, such as `GtkFileChooserDialog`."""

    @property
    def without_shadow(self) -> Bounds:
        """A window that draws its own frame keeps a margin for the shadow."""
        left, right, top, bottom = self.shadow
        box = self.bounds
        return Bounds(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom)

    @property
    def outlines(self) -> tuple[Bounds, ...]:
        """Each toolkit takes one of these for the window's extents."""
        return self.bounds, self.outer, self.without_shadow


@define(eq=False)
class Element:
    """A source makes one for each window, grows it with `add_children`, and fills in the fields that it knows."""

    ref: Ref
    window: Window
    parent: "Element | None" = None
    role: str = ""
    """AT-SPI's, hyphenated as in `push-button`. Empty for what does not show."""
    states: frozenset[str] = frozenset()
    """AT-SPI's, hyphenated as in `multi-line`."""
    name: str = ""
    label: str = ""
    """The name of what it is labelled by."""
    description: str = ""
    placeholder: str = ""
    text: str | None = None
    """Its content: a field's text, a slider's number or a drop-down's choice. For a sheet, the cell with the cursor."""
    bounds: Bounds = NOWHERE
    """In the screen's pixels."""
    clip: Bounds = NOWHERE
    """The part of the screen that its window and its scrolling ancestors leave it."""
    transform: Transform = field(factory=Transform)
    """What turns the coordinates that it reports into the screen's."""
    gtk4: bool = False
    """GTK 4 knows only coordinates within the window, and does not say what is showing."""
    in_popup: bool = False
    """It is in an open menu or drop-down list, which lies above every window."""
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
    """A spreadsheet cell's row and column. The bus makes cells anew for every call, so these identify it."""
    panes: tuple[Ref, ...] = ()
    """For a sheet's table, the up to four tables into which frozen rows and columns divide it."""
    children: "list[Element]" = field(factory=list)
    node: Node | None = None
    """The node that a cell last became. Cells outlive an observation, and most do not change."""

    def add_children(self, refs: Iterable[Ref], screen: Bounds, popup_open: bool) -> "list[Element]":
        """Give it a child for each ref, as yet without a role. Its own role and bounds must be set first.

        `popup_open` says whether a menu or a drop-down list is open, which may reach anywhere on the `screen`.
        """
        in_popup = self.in_popup
        clip = self.clip
        if self.role in roles.MENUS:
            in_popup = True
            clip = screen
        elif self.role == "combo-box" and popup_open:
            clip = screen
        elif self.role in roles.CLIPPING:
            clip = self.shown or NOWHERE
            if self.role == "list" and self.parent and self.parent.role == "combo-box":
                self.in_popup = popup_open
                in_popup = popup_open
        self.children = [
            Element(ref, self.window, self, clip=clip, transform=self.transform, gtk4=self.gtk4, in_popup=in_popup)
            for ref in refs
        ]
        return self.children

    @property
    def key(self) -> Hashable:
        """What its node's id is tied to."""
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
    def holds_list(self) -> bool:
        return any(part.children and part.role in ("table", "tree-table", "list") for part in self.walk())

    @property
    def paragraphs(self) -> "list[Element]":
        """Its paragraphs, if it is an editor that has no text of its own, such as a text box on a slide."""
        found = [child for child in self.children if child.role == "paragraph" and "editable" in child.states]
        if not found or self.inside("document-text", "tool-bar") or self.role in ("document-text", "tool-bar"):
            return []
        return found

    def ancestors(self) -> "Iterator[Element]":
        """From its parent up to its window."""
        element = self.parent
        while element:
            yield element
            element = element.parent

    def inside(self, *roles: str) -> "Element | None":
        """Its nearest ancestor with one of these roles."""
        return next((ancestor for ancestor in self.ancestors() if ancestor.role in roles), None)

    def walk(self) -> "Iterator[Element]":
        """Itself and its descendants, but no spreadsheet cells."""
        stack = [self]
        while stack:
            element = stack.pop()
            yield element
            if element.children and not element.children[0].cell:
                stack += reversed(element.children)
