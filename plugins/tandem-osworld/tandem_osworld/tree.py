"""From OSWorld's dump of a whole desktop to the view of what is in front."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from attrs import evolve, frozen

from tandem_core.protocol import Bounds, Node, State, Tab, View
from tandem_desktop import roles
from tandem_desktop.cells import all_in_view, cell_position
from tandem_desktop.dialogs import FILE_CHOOSER, dialog_type
from tandem_desktop.geometry import as_read, holds, overlap
from tandem_osworld.markup import Element, parse

SHELLS = ("gnome-shell",)
"""Apps whose bars and docks lie above every window."""
_DIALOGS = ("dialog", "alert", "file-chooser", "color-chooser", "font-chooser")
_POPUPS = ("window", "popup-menu")
_CLIPPING = ("scroll-pane", "viewport", "document-web")
_FIELDS = ("textbox", "spinbutton", "slider", "progressbar")
_LEAVES = ("button", "checkbox", "radio", "switch")
_ITEMS = ("table-cell", "list-item", "tree-item")
_LISTS = ("table", "tree-table", "tree", "list", "list-box")
_NOTHING = Bounds(0, 0, 0, 0)
PARAGRAPH_GAP = 30
_aria_role, _node_states = cache(roles.aria_role), cache(roles.node_states)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _words(element: Element) -> str:
    inner = (part.text or part.name for part in element.walk() if part is not element and part.role != "icon")
    return _tidy(" ".join(inner))


@frozen
class _Place:
    """What an element inherits."""

    parent: str | None = None
    clip: Bounds | None = None
    shift: tuple[int, int] = (0, 0)
    covers: tuple[Bounds, ...] = ()
    """The windows and menus that lie above."""
    blocked: bool = False
    label: str = ""
    """The name of a wrapper, for the one unnamed field inside it."""
    within: str = ""
    """`sheet`, `document` or `toolbar`."""
    around: Bounds | None = None


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.focused: str | None = None
        self._namesakes: Counter[str] = Counter()

    def _emit(
        self,
        element: Element,
        place: _Place,
        role: str,
        name: str,
        value: str | None = None,
        key: str = "",
        more: tuple[State, ...] = (),
        kind: str = "",
    ) -> _Place:
        """Add a node, and return the place inside it."""
        box = element.bounds
        assert box
        if place.shift != (0, 0):
            box = Bounds(box.x + place.shift[0], box.y + place.shift[1], box.width, box.height)
        states: tuple[State, ...] = () if role in ("text", "row") else _node_states(element.role, element.states)
        states += tuple(state for state in more if state not in states)
        if not (shown := overlap(box, place.clip) if place.clip else box):
            states += ("offscreen",)
        else:
            box = shown  # An action aims at the centre, which must be a point that shows.
        if place.blocked or any(holds(cover, box.centre) for cover in place.covers):
            states += ("blocked",)
        if "password" in states:
            value = "•" * len(value or "")
        # The dump has no identities, so an id stands for a path of roles and names, and a rank among namesakes.
        path = f"{place.parent} {role} {key or name}"
        self._namesakes[path] += 1
        digest = hashlib.blake2s(f"{path} {self._namesakes[path]}".encode(), digest_size=5).hexdigest()
        hint = element.attributes.get("placeholder-text") or element.attributes.get("placeholder")
        node = Node(f"o{digest}", role, name, box, place.parent, value, states, (hint,) if hint else (), kind=kind)
        self.nodes.append(node)
        if "focused" in element.states and "blocked" not in states and role != "row":
            self.focused = node.id
        return evolve(place, parent=node.id, label="") if element.children else place

    def add(self, element: Element, place: _Place) -> None:
        role, name, box = _aria_role(element.role, element.states), _tidy(element.name), element.bounds
        if role in ("separator", "scrollbar"):
            return
        if element.role == "root-pane" and box and (outer := place.around):
            # LibreOffice's own widgets do not count the menu bar above them. The GTK widgets among them do.
            same = (outer.width, outer.height) == (box.width, box.height)
            place = evolve(place, shift=(outer.x - box.x, outer.y - box.y) if same else (0, 0))
        elif place.shift != (0, 0) and element.attributes.get("toolkit") == "gtk":
            place = evolve(place, shift=(0, 0))
        if box is None:
            # A closed menu is most of a tree, and LibreOffice has a second menu bar, without height, that never shows.
            if role not in ("menubar", "menuitem"):
                self._add_all(element, place)
        elif _is_drawn(element):
            self._emit(element, place, "canvas", name, more=("incomplete",))
        elif element.role in _DIALOGS and place.parent is None:
            self._add_dialog(element, place, name)
        elif paragraphs := _paragraphs(element, place):
            self._add_editor(element, place, name, paragraphs)
        elif role == "generic" or element.role in ("root-pane", "document-spreadsheet"):
            self._add_wrapper(element, place, name)
        elif element.role == "document-text":
            parts = [part for part in element.walk() if part.role in ("paragraph", "heading")]
            states = element.states.union(["multi-line"], *(part.states & {"focused"} for part in parts))
            text = "\n".join(part.text for part in parts)
            more: tuple[State, ...] = ("incomplete",) if _runs_past_the_view(element) else ()
            field = evolve(element, role="text", states=states)
            inside = self._emit(field, place, "textbox", "Document", text, more=more)
            self._add_all(element, evolve(inside, within="document"))
        elif role in ("text", "heading") or (element.role == "paragraph" and place.within == "document"):
            if text := _tidy(element.text) or name:
                plain = evolve(element, states=element.states - {"focused"})
                self._emit(plain, evolve(place, label=""), "heading" if role == "heading" else "text", text)
            self._add_all(element, place)
        elif role in _FIELDS:
            value = element.text if role == "textbox" else element.text or element.value
            self._emit(element, place, role, name or place.label, value)
        elif role in _LEAVES:
            self._emit(element, place, role, name or _tidy(element.text) or _words(element))
        elif role == "cell" and place.within == "sheet":
            self._emit(element, place, role, name, element.text)
        elif role == "cell":
            self._emit(element, place, role, _words(element) or _tidy(element.text) or name)
        else:
            self._add_container(element, place, role, name)

    def _add_dialog(self, element: Element, place: _Place, name: str) -> None:
        inner = (part.role for part in element.walk() if part.bounds and part is not element)
        found = dialog_type(element.role, inner, (), "modal" in element.states)
        if found == "file-chooser":
            inside = self._emit(element, place, "dialog", name, more=("modal",), kind=FILE_CHOOSER)
        else:
            inside = self._emit(element, place, "alertdialog" if found == "message" else "dialog", name)
        self._add_all(element, inside)

    def _add_editor(self, element: Element, place: _Place, name: str, paragraphs: Sequence[Element]) -> None:
        """One field for all the paragraphs of a slide's text box, since selecting all in one selects the others too."""
        states = element.states | {"editable", "multi-line"}
        # An action aims at the centre, and only a click on its text starts editing a shape.
        field = evolve(element, role="text", states=states, bounds=paragraphs[0].bounds)
        text = "\n".join(paragraph.text for paragraph in paragraphs)
        self._add_all(element, evolve(self._emit(field, place, "textbox", name, text), within="document"))

    def _add_wrapper(self, element: Element, place: _Place, name: str) -> None:
        if element.role == "document-spreadsheet":
            place = evolve(place, within="sheet")
        elif element.role in _CLIPPING:
            place = self._clipped(element, place)
        elif text := _tidy(element.text):
            self._emit(element, place, "text", text)
        elif name and element.role != "root-pane":
            inner = (_aria_role(part.role) for part in element.walk() if part.bounds)
            alone = sum(role in (*_FIELDS, "combobox") for role in inner) == 1
            place = evolve(self._emit(element, place, "group", name), label=name * alone)
        self._add_all(element, place)

    def _add_container(self, element: Element, place: _Place, role: str, name: str) -> None:
        menu = role in ("menuitem", "combobox", "menu")
        role = "group" if element.role in ("file-chooser", "frame") and place.parent else role
        if role != "img" or name:
            # A window's title changes with its document, and its contents must keep their ids.
            key = role if role in ("window", "document") else ""
            value = name if role == "combobox" else None
            name = place.label if value else name or _tidy(element.text)
            more: tuple[State, ...] = ("incomplete",) if _is_partial(element, place) else ()
            kind = _missing_sides(element) if more and place.within == "sheet" else ""
            inside = self._emit(element, place, role, name, value, key, more, kind)
            place = place if role in ("menuitem", "tab") else inside
        if role == "toolbar":
            place = evolve(place, within="toolbar")
        if menu:  # What opens from here lies above its window, and may reach beyond it.
            place = evolve(place, clip=None, covers=(), blocked=False)
        self._add_all(element, self._clipped(element, place) if element.role in _CLIPPING else place)

    @staticmethod
    def _clipped(element: Element, place: _Place) -> _Place:
        assert element.bounds
        box = evolve(element.bounds, x=element.bounds.x + place.shift[0], y=element.bounds.y + place.shift[1])
        return evolve(place, clip=(overlap(box, place.clip) or _NOTHING) if place.clip else box)

    def _add_all(self, element: Element, place: _Place) -> None:
        if element.children and place.around is not element.bounds:
            place = evolve(place, around=element.bounds)
        in_table = element.role in ("table", "tree-table")
        laid_out = element.role in ("panel", "filler", "root-pane")
        children = _as_read(element.children) if laid_out and len(element.children) > 1 else element.children
        for top, group in groupby(children, lambda c: in_table and c.role == "table-cell" and _top(c)):
            members, inside = list(group), place
            if top and (first := members[0].bounds) and (last := members[-1].bounds):
                box = evolve(first, width=max(last.x + last.width - first.x, first.width))
                row = Element("table-row", bounds=box, children=members)
                inside = self._emit(row, place, "row", "", key=members[0].name)
            for child in members:
                self.add(child, inside)


def _as_read(elements: Sequence[Element]) -> list[Element]:
    """Toolkits list children in the order in which they were added, which may put a label after its field."""
    placed = as_read((element for element in elements if element.bounds), lambda element: element.bounds or _NOTHING)
    return placed + [element for element in elements if not element.bounds]


def _top(cell: Element) -> tuple[int] | None:
    return (cell.bounds.y,) if cell.bounds else None


def _open_menus(windows: Sequence[Element]) -> tuple[Bounds, ...]:
    menus = (part for window in windows for part in window.walk() if part.role == "menu")
    return tuple(item.bounds for menu in menus for item in menu.children if item.bounds)


def _front(apps: Sequence[Element]) -> tuple[Element | None, list[Element]]:
    """The active window's app, and its windows that belong with that one, from the bottom up."""
    for app in apps:
        showing = [window for window in app.children if window.bounds]
        if app.name not in SHELLS and (active := next((w for w in reversed(showing) if "active" in w.states), None)):
            others = [w for w in showing if w is not active and w.role not in _POPUPS]
            dialogs = [w for w in others if w.role in _DIALOGS]
            if active.role in _DIALOGS or "modal" in active.states:
                return app, [*(w for w in others if w not in dialogs), *dialogs, active]
            return app, [active, *dialogs]
    return None, []


def _runs_past_the_view(document: Element) -> bool:
    """A dump holds only the paragraphs that show."""
    view = document.bounds or _NOTHING
    boxes = [part.bounds for part in document.children if part.bounds]
    room = [min(box.y - view.y, view.y + view.height - box.y - box.height) for box in boxes]
    return document.attributes.get("total-pages", "1") != "1" or min(room, default=PARAGRAPH_GAP) < PARAGRAPH_GAP


def _is_partial(element: Element, place: _Place) -> bool:
    """Whether the dump leaves out some of it: a sheet's far cells, a list's rows out of view, or other slides."""
    if element.role == "document-frame":
        return sum(child.role == "panel" and "selectable" in child.states for child in element.children) > 1
    if element.role not in _LISTS:
        return False
    return place.within == "sheet" or any(not child.bounds and child.role in _ITEMS for child in element.children)


def _missing_sides(sheet: Element) -> str:
    """What lies past the last row and column in view cannot be told from a dump, even if those are empty."""
    texts = {at: cell.text for cell in sheet.children if cell.bounds and (at := cell_position(cell.name))}
    return "below right" if all_in_view(texts, frozen=True) else ""


def _is_drawn(element: Element) -> bool:
    """An area that the app draws itself. A dump has no pixels, so an empty panel counts only if it takes the focus."""
    if not element.bounds or not roles.fits_text(element.bounds):
        return False
    inner = [part for part in element.walk() if part.bounds and part is not element]
    if element.role in roles.CANVASES:
        return all(_aria_role(part.role) in ("generic", "scrollbar") for part in inner)
    is_widget = "focusable" in element.states and "selectable" not in element.states
    return element.role in ("panel", "filler", "unknown") and is_widget and not element.children and not element.text


def _paragraphs(element: Element, place: _Place) -> list[Element]:
    if element.role == "document-text" or place.within in ("document", "toolbar"):
        return []
    return [
        child for child in element.children if child.role == "paragraph" and child.bounds and "editable" in child.states
    ]


def read_tree(xml: str | bytes) -> View:
    """Raises BadTree. The dump has no stacking order, so without an active window it is all of them that are read."""
    root = parse(xml)
    apps = root.children if root.role.startswith("desktop") else [root]
    apps = [app if app.role == "application" else Element("application", children=[app]) for app in apps]
    showing = [(app, window) for app in apps for window in app.children if window.bounds]
    front, windows = _front(apps)
    builder, menus = _Builder(), _open_menus(windows)
    for index, window in enumerate(windows):
        above = windows[index + 1 :]
        # Which of an app's frames owns its dialog is not known, so each may lie under the others.
        rivals = [other for other in windows[:index] if other.role == window.role and "active" not in window.states]
        covers = (*(other.bounds for other in (*above, *rivals) if other.bounds), *menus)
        modal = any("modal" in other.states for other in above)
        builder.add(window, _Place(clip=window.bounds, covers=covers, blocked=modal))
    listed = {(node.name, node.bounds) for node in builder.nodes} if menus else set()
    for app, window in showing:
        popup = app is front and window.role in _POPUPS and window not in windows
        repeated = popup and any((_tidy(part.name), part.bounds) in listed for part in window.walk() if part.name)
        if (popup and not repeated) or app.name in SHELLS or not front:
            builder.add(window, _Place())
    named = [w for app, w in showing if w.name and app.name not in SHELLS and w.role not in _POPUPS]
    tabs = tuple(Tab(window.name, window.name, active="active" in window.states) for window in named)
    boxes = [window.bounds for _, window in showing if window.bounds]
    return View(
        nodes=tuple(builder.nodes),
        title=next((tab.title for tab in tabs if tab.active), ""),
        app=front.name if front else "",
        width=max((max(box.x + box.width, 0) for box in boxes), default=0),
        height=max((max(box.y + box.height, 0) for box in boxes), default=0),
        focused=builder.focused,
        tabs=tabs,
    )
