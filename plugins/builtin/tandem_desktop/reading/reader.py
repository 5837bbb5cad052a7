"""Reads the front window, its dialogs and its open menus, reusing whatever has not changed."""

import time
from collections.abc import Sequence
from typing import Any

from attrs import astuple

from tandem_core.protocol import Bounds
from tandem_desktop import roles
from tandem_desktop.cells import Position
from tandem_desktop.geometry import overlap, touches
from tandem_desktop.options import DesktopOptions
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import CHILDREN, NAME, ROLE, STATE, Accessibility, as_ref
from tandem_desktop.reading.cache import ReplyCache
from tandem_desktop.reading.drawn import mark_drawn
from tandem_desktop.reading.sheet import Sheet
from tandem_desktop.reading.walk import Walk, states_of
from tandem_desktop.tree.element import NOWHERE, Element, Ref, Window
from tandem_desktop.tree.libreoffice import WordCount
from tandem_desktop.tree.scaling import Transform, centred, fit
from tandem_desktop.x11 import XScreen

_POPUP_MENU = roles.ROLE_NAMES.index("popup-menu")


def _family(windows: Sequence[Window], active: Window) -> list[Window]:
    """The active window with the one that it is a dialog of, and that one's other dialogs."""
    by_id = {window.id: window for window in windows}

    def owner(window: Window) -> Window:
        if window.owner in by_id or not (window.modal and window.pid):
            return by_id.get(window.owner, window)
        # A modal dialog without an owner on the screen is taken to block the app's front window.
        main = [other for other in windows if other.pid == window.pid and other.kind == "normal" and not other.modal]
        return main[-1] if main else window

    def head(window: Window) -> int:
        for _ in windows:  # Bounded, since owners may form a ring.
            window = owner(window)
        return window.id

    return [window for window in windows if head(window) == head(active)]


class Reader:
    def __init__(self, access: Accessibility, screen: XScreen, options: DesktopOptions) -> None:
        self._access = access
        self._screen = screen
        self._options = options
        self.cells: list[Position] = []
        """Spreadsheet cells to read even when they are out of view."""
        self.rows: dict[Ref, list[Ref]] = {}
        self.lists: dict[Ref, Ref] = {}
        self.long_lists: list[Element] = []
        self.truncated = False
        self.front: Window | None = None
        """The window that was active at the last reading."""
        self._events: set[Ref] = set()
        self._menus: list[Ref] = []
        self._word_count = WordCount()
        self._apps: dict[int, list[Ref]] = {}
        self.forget()

    def listen(self) -> bool:
        """Take in the apps' events, and say whether there were any."""
        events = self._access.events()
        self._events.update(events)
        return bool(events)

    def origin_moved(self) -> bool:
        """Whether an app now counts its coordinates from another corner than at the last reading.

        LibreOffice changes its corner when the pointer first enters its window, and neither draws nor announces that.
        """
        replies = self._access.calls([(ref, atspi.EXTENTS) for ref in self._origins])
        return any(
            now and tuple(now[:2]) != tuple(then[:2]) for now, then in zip(replies, self._origins.values(), strict=True)
        )

    def forget(self) -> None:
        """Make the next reading a first one."""
        self._origins: dict[Ref, Any] = {}
        self._cache = ReplyCache(self._access)
        self._sheets: dict[int, Sheet] = {}
        self._last: tuple[object, list[Element]] | None = None

    def read(self) -> list[Element]:
        """One element for each window, from the bottom up, then the popups. The same list, if nothing has changed."""
        screen = self._screen
        screen.sync()
        active = screen.active()
        self.front = active
        if not active:
            self.truncated = False
            return []
        windows = _family(screen.windows(), active)
        roots = self._roots(windows)
        self.listen()
        screen.sync()
        roots += [(menu, active) for menu in self._context_menus({ref[0] for ref, _ in roots})]
        situation = (windows, active, screen.popups(), roots, list(self.cells), dict(self.rows), dict(self.lists))
        if self._options.display:  # A compositor may hide what is redrawn.
            self.forget()
        if self._last and self._last[0] == situation and not (self._events or screen.damaged):
            return self._last[1]
        self._last = None
        if self.origin_moved():  # Old and new replies would not agree.
            self.forget()
        self._origins = {}
        self._expire(windows)
        self._last = situation, self._walk(self._tops(roots, windows, active))
        return self._last[1]

    def _context_menus(self, names: set[str]) -> list[Ref]:
        """Qt lists a context menu nowhere. Only the events that it sends give it away."""
        if not self._screen.popups():
            self._menus = []
        elif sources := [ref for ref in self._events - set(self._menus) if ref[0] in names]:
            replies = self._access.calls([(ref, ROLE) for ref in sources])
            self._menus += [ref for ref, role in zip(sources, replies, strict=True) if role == _POPUP_MENU]
        return self._menus

    def _expire(self, windows: Sequence[Window]) -> None:
        # What lies under a dialog or a menu changes without being drawn.
        damaged = [*self._screen.damaged, *(window.outer for window in (*windows[1:], *self._screen.popups()))]
        self._cache.forget(self._events, damaged)
        self._screen.damaged = []
        self._events = set()
        for sheet in self._sheets.values():
            sheet.forget(damaged)

    def _walk(self, tops: list[Element]) -> list[Element]:
        popups = [popup.bounds for popup in self._screen.popups()]
        walk = Walk(self._cache, self._screen.bounds, popups, self._options.max_nodes, self.rows, self.lists)
        deadline = time.monotonic() + self._options.timeout_seconds
        for top in tops:
            if top.role:
                self._cache.spawn(walk.visit(top, self._screen.bounds))
        while self._cache.step():
            if time.monotonic() > deadline:
                walk.truncated = True
                self._cache.abandon()
        walk.finish()
        owners = {pane.window.id for pane in walk.sheets}
        self._sheets = {owner: self._sheets.get(owner) or Sheet(self._access) for owner in owners}
        for owner, sheet in self._sheets.items():
            sheet.fill([pane for pane in walk.sheets if pane.window.id == owner], self.cells)
        self.truncated = walk.truncated
        mark_drawn(tops, self._screen, self._access)
        self._word_count.mark(tops)
        self.long_lists = walk.long_lists
        self._origins |= walk.origins
        return tops

    def _roots(self, windows: Sequence[Window]) -> list[tuple[Ref, Window]]:
        """The apps' windows. Asked over the bus, so that all earlier events arrive before the answer."""
        roots = []
        for pid, window in {window.pid: window for window in windows}.items():
            self._apps[pid] = self._apps.get(pid) or self._access.apps(pid)
            for app in self._apps[pid]:
                children = self._access.bus.call(app, CHILDREN)
                if children is None:
                    self._apps[pid] = []
                roots += [(ref, window) for ref in map(as_ref, children or ()) if ref]
        return roots

    def _tops(self, roots: Sequence[tuple[Ref, Window]], windows: Sequence[Window], active: Window) -> list[Element]:
        tops = [Element(*root) for root in roots]
        replies = iter(self._access.calls([(top.ref, m) for top in tops for m in (STATE, ROLE, NAME, atspi.EXTENTS)]))
        for top, state, role, name, extents in zip(tops, replies, replies, replies, replies, strict=True):
            top.states = states_of(state)
            top.role = roles.role_name(role or 0)
            top.name = name or ""
            top.bounds = Bounds(*extents) if extents else NOWHERE
        tops = [top for top in tops if top.states & {"showing", "visible"} and top.bounds.width > 1]
        found = [self._match(window, tops, window == active) for window in windows]
        popups = [popup.bounds for popup in self._screen.popups()]
        scaled = Transform(found[windows.index(active)].transform.scale)
        for top in tops:
            if top.role in ("window", "popup-menu") and touches(scaled.to_screen(top.bounds), popups):
                top.window = active
                top.clip = self._screen.bounds
                top.in_popup = True
                top.transform = scaled
                found.append(top)
        return found

    def _match(self, window: Window, tops: list[Element], active: bool) -> Element:
        """Take from `tops` the one that is this X window. One that offers no tree gets an element without a role."""

        def distance(top: Element) -> tuple[bool, int, bool]:
            transform = fit(top.bounds, window.outlines) or Transform()
            a = Transform(transform.scale).to_screen(top.bounds)
            b = window.bounds
            moved = abs(a.x - b.x) + abs(a.y - b.y) if a.x or a.y else 0
            apart = moved + abs(a.width - b.width) + abs(a.height - b.height)
            return top.name != window.title, apart // 100, ("active" in top.states) != active

        own = [top for top in tops if top.window.pid == window.pid and (top.role != "window" or top.name)]
        top = min(own, key=distance, default=None)
        if top is None or (top.name != window.title and distance(top)[1] > 2):
            return Element(("", str(window.id)), window, bounds=window.bounds, clip=self._screen.bounds)
        tops.remove(top)
        top.window = window
        top.clip = overlap(window.outer, self._screen.bounds) or NOWHERE
        top.gtk4 = self._access.is_gtk4(top.ref[0])
        if top.gtk4:
            top.transform = centred(top.bounds, window.without_shadow)
        else:
            top.transform = fit(top.bounds, window.outlines) or Transform()
            self._origins[top.ref] = astuple(top.bounds)
        return top
