"""Reads what is showing in the front window, its dialogs and its open menus."""

import time
from collections.abc import Generator, Sequence
from functools import cache
from typing import Any

from tandem_core.protocol import Bounds
from tandem_desktop import atspi, roles
from tandem_desktop.atspi import ATTRIBUTES, CHILDREN, NAME, ROLE, STATE, Accessibility, as_ref, get, method
from tandem_desktop.bus import Call, Method, Ref
from tandem_desktop.element import NOWHERE, Element, overlap
from tandem_desktop.memory import Memory, Task
from tandem_desktop.options import DesktopOptions
from tandem_desktop.sheet import Position, Sheet
from tandem_desktop.x11 import Window, XScreen

MAX_CHILDREN = 400
MAX_CHARACTERS = 1_000_000
SHEET_CHILDREN = 100_000_000


def _roles(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BUTTONS = _roles("push-button toggle-button check-box radio-button push-button-menu switch")
_MENUS = _roles("menu menu-item popup-menu check-menu-item radio-menu-item")
_FIELDS = _roles("text entry password-text spin-button editbar date-editor terminal")
_RANGES = _roles("slider progress-bar level-bar dial")
_LABELLED = _FIELDS | _RANGES | {"combo-box", "table", "tree-table", "list", "list-box"}
_TEXTS = _FIELDS | _roles("paragraph heading table-cell")
_LEAVES = _FIELDS | _RANGES | _roles("label static separator scroll-bar icon image table-column-header")
_NAMELESS = _roles("filler separator viewport scroll-pane split-pane scroll-bar")
_LISTS = _roles("table tree-table tree list list-box")
_CLIPPING = _LISTS | _roles("scroll-pane viewport")
_WINDOW_EXTENTS = method("Component.GetExtents", "u", 1)
_SELECTED = method("Selection.GetSelectedChild", "i", 0)


@cache
def _states(low: int, high: int) -> frozenset[str]:
    return roles.state_names(low | high << 32)


def states_of(reply: Any) -> frozenset[str]:
    return _states(*reply[:2]) if reply else frozenset()


def family(windows: Sequence[Window], active: Window) -> list[Window]:
    """The active window with the one that it is a dialog of, and that one's other dialogs."""
    by_id = {window.id: window for window in windows}

    def head(window: Window) -> int:
        for _ in windows:  # Bounded, since owners may form a ring.
            window = by_id.get(window.owner, window)
        return window.id

    return [window for window in windows if head(window) == head(active)]


class Reader:
    def __init__(self, access: Accessibility, screen: XScreen, options: DesktopOptions) -> None:
        self.access, self.screen, self._options = access, screen, options
        self.truncated = False
        self.cells: list[Position] = []
        """Spreadsheet cells to read even when they are out of view."""
        self.rows: dict[Ref, list[Ref]] = {}
        """The same for the children of long lists."""
        self.long_lists: list[Element] = []
        self._memory = Memory(access)
        self._sheets: dict[Ref, Sheet] = {}
        self._events: set[tuple[Ref, str]] = set()
        self._seen: set[Ref] = set()
        self._apps: dict[int, list[Ref]] = {}

    def listen(self) -> bool:
        """Take in the apps' events, and say whether there were any."""
        events = self.access.events()
        self._events.update(events)
        return bool(events)

    def forget(self) -> None:
        self._memory, self._sheets = Memory(self.access), {}

    def read(self) -> list[Element]:
        """One element for each window, from the bottom to the top. A window without a tree has no children."""
        self.screen.sync()
        self.truncated, self._seen, self.long_lists = False, set(), []
        if not (active := self.screen.active()):
            return []
        windows = family(self.screen.windows(), active)
        tops = self._tops(windows)
        self._expire(windows)
        found = [self._match(window, tops, window is active) for window in windows]
        found += [top for top in tops if top.role in ("window", "popup-menu") and self._adopt(top, active)]
        for top in found:
            if top.role:
                self._memory.spawn(self._visit(top))
        deadline = time.monotonic() + self._options.timeout_seconds
        try:
            while self._memory.step():
                if time.monotonic() > deadline:
                    self.truncated = True
                    break
        finally:
            self._memory.abandon()
        self._sheets = {ref: sheet for ref, sheet in self._sheets.items() if ref in self._seen}
        self.truncated |= any(not top.role for top in found)
        return found

    def _expire(self, windows: Sequence[Window]) -> None:
        self.listen()
        self.screen.sync()
        damaged, self.screen.damaged = self.screen.damaged, []
        events, self._events = self._events, set()
        if self._options.display:  # A compositor may hide what is redrawn.
            return self.forget()
        if events or damaged:  # What lies under a dialog or a menu changes without being drawn.
            damaged += [window.outer for window in (*windows[1:], *self.screen.popups())]
        self._memory.forget((ref for ref, _ in events), damaged)
        for ref, sheet in list(self._sheets.items()):
            sheet.forget(damaged)
            if {(ref, "VisibleDataChanged"), (ref, "ModelChanged")} & events:
                del self._sheets[ref]
        return None

    def _tops(self, windows: Sequence[Window]) -> list[Element]:
        """The apps' showing windows. Asked over the bus, so that all earlier events arrive before the answer."""
        tops = []
        for pid, window in {window.pid: window for window in windows}.items():
            self._apps[pid] = self._apps.get(pid) or self.access.apps(pid)
            for app in self._apps[pid]:
                children = self.access.bus.call(app, CHILDREN)
                if children is None:
                    self._apps[pid] = []
                tops += [Element(ref, window) for child in children or () if (ref := as_ref(child))]
        replies = iter(self.access.calls([(top.ref, m) for top in tops for m in (STATE, ROLE, NAME, atspi.EXTENTS)]))
        for top, state, role, name, extents in zip(tops, *[replies] * 4, strict=True):
            top.states, top.role, top.name = states_of(state), roles.role_name(role or 0), name or ""
            top.bounds = Bounds(*extents) if extents else NOWHERE
        return [top for top in tops if top.states & {"showing", "visible"} and top.bounds.width > 1]

    def _match(self, window: Window, tops: list[Element], active: bool) -> Element:
        """Take from `tops` the one that is this X window."""

        def distance(top: Element) -> tuple[bool, bool, int]:
            a, b = top.bounds, window.bounds
            apart = abs(a.x - b.x) + abs(a.y - b.y) + abs(a.width - b.width) + abs(a.height - b.height)
            return top.name != window.title, ("active" in top.states) != active, apart

        own = [top for top in tops if top.window.pid == window.pid and (top.role != "window" or top.name)]
        top = min(own, key=distance, default=None)
        if top is None or (distance(top)[0] and distance(top)[2] > 200):
            return Element(("", str(window.id)), window, bounds=window.bounds, clip=self.screen.bounds)
        tops.remove(top)
        top.window, top.clip = window, overlap(window.outer, self.screen.bounds) or NOWHERE
        return top

    def _adopt(self, top: Element, active: Window) -> bool:
        top.window, top.clip, top.in_popup = active, self.screen.bounds, True
        return any(overlap(popup.bounds, top.bounds) for popup in self.screen.popups())

    def _ask(self, element: Element, *methods: Method) -> Generator[Sequence[Call], list[Any], dict[Method, Any]]:
        return dict(zip(methods, (yield [(element.ref, method) for method in methods]), strict=True))

    def _visit(self, element: Element) -> Task:
        ref, parent = element.ref, element.parent
        if ref in self._seen:
            return
        self._seen.add(ref)
        self._memory.place(ref, self._area(parent or element))
        state, role = yield [(ref, STATE), (ref, ROLE)]
        element.states, role = states_of(state), roles.role_name(role or 0)
        showing = "showing" in element.states or not parent
        scrolled = "visible" in element.states and any(a.role in _CLIPPING for a in element.ancestors())
        # LibreOffice's formula bar is inside a panel that claims not to show.
        if not (showing or role == "panel" or (scrolled and role not in _MENUS)):
            return
        replies = yield from self._ask(element, *self._questions(role, element))
        if not self._locate(element, role, replies, showing):
            return
        element.role, element.name = role, replies.get(NAME) or ""
        element.description = replies.get(atspi.DESCRIPTION) or ""
        element.placeholder = (replies.get(ATTRIBUTES) or {}).get("placeholder-text", "")
        if role in _LABELLED or role in _TEXTS or (role in ("label", "static") and not element.name):
            yield from self._content(element, replies)
        children = replies.get(CHILDREN)
        if atspi.CHILD_COUNT in replies:
            children = yield from self._some_children(element, replies[atspi.CHILD_COUNT] or 0)
        elif role in _BUTTONS and not element.name:
            children = (yield [(ref, CHILDREN)])[0]
        self._descend(element, children or ())
        if role in ("table", "tree-table") and children:
            columns = (yield [(ref, get("Table.NColumns"))])[0] or 1
            for index, child in enumerate(element.children):
                child.row = index // columns

    def _questions(self, role: str, element: Element) -> list[Method]:
        questions = [atspi.EXTENTS] if role in _NAMELESS else [atspi.EXTENTS, NAME]
        if role in _BUTTONS or role in _LABELLED or "has-tooltip" in element.states:
            questions.append(atspi.DESCRIPTION)
        if role in _LABELLED:
            questions.append(atspi.RELATIONS)
        if role in _FIELDS or (element.offset != (0, 0) and role in ("panel", "paragraph")):
            questions.append(ATTRIBUTES)
        if role in _LISTS or "manages-descendants" in element.states:
            questions.append(atspi.CHILD_COUNT)
        elif role not in _LEAVES and role not in _BUTTONS and (role not in _MENUS or self.screen.popups()):
            questions.append(CHILDREN)
        return questions

    def _locate(self, element: Element, role: str, replies: dict[Method, Any], showing: bool) -> bool:
        """Work out where it is on the screen. False if it is nowhere."""
        x, y, width, height = replies[atspi.EXTENTS] or (0, 0, 0, 0)
        parent = element.parent
        if role == "root-pane" and parent and (width, height) == (parent.bounds.width, parent.bounds.height):
            # LibreOffice's own widgets do not count the menu bar above them. The GTK widgets among them do.
            element.offset = parent.bounds.x - x, parent.bounds.y - y
        elif (replies.get(ATTRIBUTES) or {}).get("toolkit") == "gtk":
            element.offset = (0, 0)
        if x > -1_000_000 and width > 0 and height > 0:
            element.bounds = Bounds(x + element.offset[0], y + element.offset[1], width, height)
            self._memory.place(element.ref, self._area(element))
            return True
        if role == "table-cell" and parent:  # GTK does not say where a row is that is scrolled away.
            element.bounds = Bounds(parent.bounds.x, parent.bounds.y + 100_000, 1, 1)
            return True
        return showing and role in ("page-tab", "filler", "panel", "menu", "popup-menu")

    def _area(self, element: Element) -> Bounds:
        """Where a change to it would be drawn."""
        return next(filter(None, (e.shown for e in (element, *element.ancestors()))), self.screen.bounds)

    def _content(self, element: Element, replies: dict[Method, Any]) -> Task:
        ref, role = element.ref, element.role
        for kind, targets in replies.get(atspi.RELATIONS) or ():
            if kind == 2 and targets and (label := as_ref(targets[0])):  # Labelled by
                element.label = (yield [(label, NAME)])[0] or ""
        if role in _RANGES:
            value = (yield [(ref, atspi.VALUE)])[0]
            element.text = None if value is None else f"{value:g}"
        elif role == "combo-box":
            if chosen := as_ref((yield [(ref, _SELECTED)])[0]):
                element.text = (yield [(chosen, NAME)])[0]
        elif role not in _LISTS:
            question = atspi.TEXT
            if (
                "multi-line" in element.states
                and ((yield [(ref, get("Text.CharacterCount"))])[0] or 0) > MAX_CHARACTERS
            ):
                question, self.truncated = method("Text.GetText", "ii", 0, MAX_CHARACTERS), True
            element.text = (yield [(ref, question)])[0]

    def _some_children(self, element: Element, count: int) -> Generator[Sequence[Call], list[Any], Sequence[Any]]:
        ref = element.ref
        if count <= MAX_CHILDREN:
            return (yield [(ref, CHILDREN)])[0] or ()
        if count > SHEET_CHILDREN:
            element.children = self._sheets.setdefault(ref, Sheet(self.access)).read(element, self.cells)
            return ()
        self.truncated = True
        self.long_lists.append(element)
        box, (dx, dy) = element.shown or NOWHERE, element.offset
        points = [(box.x + 30 - dx, y - dy) for y in range(box.y + 2, box.y + box.height, 12)]
        hits = yield [(ref, method("Component.GetAccessibleAtPoint", "iiu", *point, 0)) for point in points]
        refs = {hit for reply in hits if (hit := as_ref(reply))}
        columns, *indexes = yield [
            (ref, get("Table.NColumns")),
            *((r, method("Accessible.GetIndexInParent")) for r in refs),
        ]
        columns = max(1, columns or 1)
        rows = sorted({0, *(index // columns for index in indexes if index is not None and index >= 0)})
        wanted = [index for row in rows for index in range(row * columns, min(count, (row + 1) * columns))]
        children = yield [(ref, method("Accessible.GetChildAtIndex", "i", index)) for index in wanted]
        return [*children, *self.rows.get(ref, ())]

    def _descend(self, element: Element, children: Sequence[Any]) -> None:
        room = max(0, self._options.max_nodes - len(self._seen))
        self.truncated |= len(children) > room
        clip = (element.shown or NOWHERE) if element.role in _CLIPPING else element.clip
        opens = element.role in _MENUS or (
            element.role == "list" and element.parent and element.parent.role == "combo-box"
        )
        for ref in filter(None, map(as_ref, children[:room])):
            child = Element(ref, element.window, element, clip=clip, offset=element.offset, in_popup=element.in_popup)
            if opens:
                child.in_popup, child.clip = True, self.screen.bounds
            element.children.append(child)
            self._memory.spawn(self._visit(child))
