"""From OSWorld's dump of a whole desktop to the view of what is in front."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from tandem_core.protocol import Bounds, Node, Tab, View
from tandem_desktop.geometry import holds, overlap
from tandem_desktop.tree.convert import Ids, Tree
from tandem_desktop.tree.element import Element
from tandem_osworld.elements import EVERYWHERE, read_window
from tandem_osworld.markup import Tag, parse

SHELLS = ("gnome-shell",)
"""Apps whose bars and docks lie above every window."""
_DIALOGS = ("dialog", "alert", "file-chooser", "color-chooser", "font-chooser")
_POPUPS = ("window", "popup-menu")


def read_tree(xml: str | bytes) -> View:
    """Raises BadTree. The dump has no stacking order, so without an active window it is all of them that are read."""
    root = parse(xml)
    apps = root.children if root.role.startswith("desktop") else [root]
    apps = [app if app.role == "application" else Tag("application", children=[app]) for app in apps]
    showing = [(app, window) for app in apps for window in app.children if window.bounds]
    front, windows = _front(apps)

    collector = _Collector()
    if front:
        collector.add(_with_popups(front, windows))
    for app, window in showing:
        if app.name in SHELLS or not front:
            collector.add([read_window(window, app.name, EVERYWHERE)])

    named = [window for app, window in showing if window.name and app.name not in SHELLS and window.role not in _POPUPS]
    tabs = tuple(Tab(window.name, window.name, active="active" in window.states) for window in named)
    boxes = [window.bounds for _, window in showing if window.bounds]
    return View(
        nodes=tuple(collector.nodes),
        title=next((tab.title for tab in tabs if tab.active), ""),
        app=front.name if front else "",
        width=max((max(box.x + box.width, 0) for box in boxes), default=0),
        height=max((max(box.y + box.height, 0) for box in boxes), default=0),
        focused=collector.focused,
        tabs=tabs,
        truncated=collector.truncated,
    )


def _front(apps: Sequence[Tag]) -> tuple[Tag | None, list[Tag]]:
    """The active window's app, and its windows that belong with that one, from the bottom up."""
    for app in apps:
        showing = [window for window in app.children if window.bounds]
        active = next((window for window in reversed(showing) if "active" in window.states), None)
        if active is None or app.name in SHELLS:
            continue
        others = [window for window in showing if window is not active and window.role not in _POPUPS]
        dialogs = [window for window in others if window.role in _DIALOGS]
        frames = [window for window in others if window.role not in _DIALOGS]
        if active.role in _DIALOGS or "modal" in active.states:
            return app, [*frames, *dialogs, active]
        return app, [active, *dialogs]
    return None, []


def _with_popups(app: Tag, windows: Sequence[Tag]) -> list[Element]:
    """The elements for these windows, and then for the app's open popups."""
    tops = [read_window(window, app.name, window.bounds or EVERYWHERE) for window in windows]
    popups = [window for window in app.children if window.bounds and window.role in _POPUPS and window not in windows]
    if popups:
        # GTK lists an open menu twice: under the item that opened it, and as a window.
        listed = {(part.name, part.bounds) for top in tops for part in top.walk() if part.name and part.in_popup}
        for popup in popups:
            if not any((part.name, part.bounds) in listed for part in popup.walk()):
                tops.append(read_window(popup, app.name, EVERYWHERE, in_popup=True))
    return tops


def _covers(top: Element, tops: Sequence[Element]) -> Iterator[Bounds]:
    """The windows that may lie over this one. Which of an app's frames owns its dialog is not known, so each may."""
    index = tops.index(top)
    for other in tops[index + 1 :]:
        if not other.in_popup:
            yield other.bounds
    for other in tops[:index]:
        if other.role == top.role and "active" not in top.states:
            yield other.bounds


class _Collector:
    """Converts windows, and makes up for the two things that a dump lacks: identities and a hit test."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.focused: str | None = None
        self.truncated = False
        self._namesakes: Counter[str] = Counter()

    def add(self, tops: Sequence[Element]) -> None:
        tree = Tree(tops, Ids(), entered={})
        self.truncated |= tree.truncated
        covers = {top.window.id: list(_covers(top, tops)) for top in tops}
        ids: dict[str | None, str | None] = {None: None}
        for node, element in tree.elements.values():
            parent = ids[node.parent]
            node_id = self._lasting_id(node, element, parent)
            ids[node.id] = node_id
            bounds = _clickable_part(node, element)
            states = node.states
            is_covered = not element.in_popup and any(holds(box, bounds.centre) for box in covers[element.window.id])
            if is_covered and "blocked" not in states:
                states += ("blocked",)
            if node.id == tree.focused and not is_covered:
                self.focused = node_id
            self.nodes.append(
                Node(node_id, node.role, node.name, bounds, parent, node.value, states, node.aliases, kind=node.kind)
            )

    def _lasting_id(self, node: Node, element: Element, parent: str | None) -> str:
        """An id that stands for a path of roles and names, and for a rank among namesakes."""
        name = node.name
        if node.role in ("window", "document"):  # Its title changes with its document, and its contents must not.
            name = ""
        elif node.role == "row":
            name = element.name  # That of its first cell.
        path = f"{parent} {node.role} {name}"
        self._namesakes[path] += 1
        return "o" + hashlib.blake2s(f"{path} {self._namesakes[path]}".encode(), digest_size=5).hexdigest()


def _clickable_part(node: Node, element: Element) -> Bounds:
    """An action aims at the centre of a node, which must therefore be a point that shows and takes the click."""
    box = node.bounds
    if node.role == "textbox" and element.paragraphs:  # Only a click on its text starts editing a shape.
        box = element.paragraphs[0].bounds
    return overlap(box, element.clip) or box
