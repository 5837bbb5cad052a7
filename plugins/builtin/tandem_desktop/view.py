"""Turns the elements that were read into the protocol's tree."""

import html
import itertools
import re
from collections.abc import Hashable, Sequence
from functools import cache

from tandem_core.protocol import Bounds, Node, State
from tandem_desktop import roles
from tandem_desktop.element import NOWHERE, Element

_TERMINALS = re.compile(r"term|rxvt|konsole|console|kitty|alacritty|tilix|ghostty|^st(-|$)", re.IGNORECASE)
_SHORTCUT = re.compile(r"\s*\((?:(?:Ctrl|Alt|Shift)\+\S.*|F\d+)\)$")
_UNNAMED_TOO = frozenset(
    {"window", "dialog", "alertdialog", "menu", "menubar", "toolbar", "tablist", "status", "alert"}
)
_DROPPED = frozenset({"separator", "scrollbar"})
_node_states = cache(roles.node_states)
_aria_role = cache(roles.aria_role)


def _plain(text: str) -> str:
    """A tooltip without its markup and its shortcut."""
    return _SHORTCUT.sub("", " ".join(html.unescape(re.sub(r"</?[a-z][^>]*>", " ", text)).split()))


class Ids:
    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}
        self._numbers = itertools.count(1)

    def of(self, key: Hashable) -> str:
        return self._ids.get(key) or self._ids.setdefault(key, f"d{next(self._numbers)}")

    def clear(self) -> None:
        self._ids.clear()


class Tree:
    """`nodes`, and in `elements` what each of them was made from."""

    def __init__(self, tops: Sequence[Element], ids: Ids, entered: dict[Hashable, tuple[str, str]]) -> None:
        self.tops = tops
        self.nodes: list[Node] = []
        self.elements: dict[str, tuple[Node, Element]] = {}
        self.focused: str | None = None
        self._ids, self._entered = ids, entered
        windows = [top for top in tops if not top.in_popup]
        modal = [i for i, top in enumerate(windows) if top.window.modal or "modal" in top.states]
        self._behind = windows[: max(modal, default=0)]
        # An open menu swallows any click outside it.
        menu = any(e.in_popup and "menu-item" in e.role for top in tops for e in top.walk())
        for top in tops:
            self._add(top, None, top in self._behind or menu)

    def _emit(
        self, element: Element, parent: str | None, role: str, name: str, blocked: bool, value: str | None = None
    ) -> str:
        states: tuple[State, ...] = _node_states(element.role, element.states)
        if not element.shown:
            states += ("offscreen",)
        if blocked:
            states += ("blocked",)
        if "password" in states:
            value = "•" * len(value or "")
        aliases: tuple[str, ...] = ()
        if element.cell:
            shown, typed = self._entered.get(element.key, (None, ""))
            aliases = (typed,) if shown == value != typed else ()
        elif role != "text":
            others = (element.placeholder, element.name if role != "combobox" else "", _plain(element.description))
            aliases = tuple(dict.fromkeys(text for other in others if (text := other.strip()) and text != name))
        node = Node(self._ids.of(element.key), role, name, element.bounds, parent, value, states, aliases)
        self._keep(node, element)
        return node.id

    def _keep(self, node: Node, element: Element) -> None:
        self.nodes.append(node)
        self.elements[node.id] = node, element
        if "focused" in element.states and "blocked" not in node.states:
            self.focused = node.id

    def _group(self, key: Hashable, role: str, members: Sequence[Element], parent: str | None, blocked: bool) -> None:
        """A node that the toolkit has no object for, around `members`."""
        first, last = members[0].bounds, members[-1].bounds
        bounds = Bounds(first.x, first.y, last.x + last.width - first.x, last.y + last.height - first.y)
        states: tuple[State, ...] = ("blocked",) if blocked else () if members[0].shown else ("offscreen",)
        node = Node(self._ids.of((role, key)), role, "", bounds, parent, states=states)
        self.nodes.append(node)
        self.elements[node.id] = node, members[0]
        for member in members:
            self._add(member, node.id, blocked)

    def _add(self, element: Element, parent: str | None, blocked: bool) -> None:
        if element.cell:
            self._emit(element, parent, "cell", element.name, blocked, element.text)
            return
        if not element.role:
            if not element.parent:
                self._add_opaque(element, blocked)
            return
        role = _aria_role(element.role, element.states)
        if element.in_popup or (role == "menubar" and not any(top in self._behind for top in element.ancestors())):
            blocked = False
        children = [child for child in element.children if child.role]
        name = " ".join((element.label or element.name).split())
        if role in _DROPPED:
            return
        if element.bounds is NOWHERE or (role == "menuitem" and not name and children) or element.role == "root-pane":
            role, name = "generic", ""
        if role == "combobox":
            self._add_combo(element, parent, name, blocked)
        elif element.role == "document-text":
            text = "\n".join(part.text or "" for part in element.walk() if part.role in ("paragraph", "heading"))
            element.states |= {"multi-line"}
            editable = Element(element.ref, element.window, role="text", states=element.states, name=name)
            editable.bounds, editable.clip = element.bounds, element.clip
            parent = self._emit(editable, parent, "textbox", "Document", blocked, text)
            self.elements[parent] = self.nodes[-1], element
            self._add_all(element, children, parent, blocked)
        elif element.role == "paragraph" and any(a.role == "document-text" for a in element.ancestors()):
            if text := (element.text or "").strip():
                self._keep(
                    Node(self._ids.of(element.key), "text", text, element.bounds, parent, None, ("blocked",) * blocked),
                    element,
                )
            if "focused" in element.states:
                self.focused = next(self._ids.of(a.key) for a in element.ancestors() if a.role == "document-text")
        elif role in ("textbox", "spinbutton", "slider", "progressbar"):
            self._emit(element, parent, role, name, blocked, element.text)
        elif role in ("button", "checkbox", "radio", "switch"):
            self._emit(element, parent, role, name or self._button_name(element), blocked)
        elif role in ("menuitem", "tab"):
            self._emit(element, parent, role, name, blocked)
            if role == "menuitem" and children and children[0].role != "popup-menu":
                self._group(element.key, "menu", children, parent, False)
            else:
                self._add_all(element, children, parent, blocked)
        elif role in ("text", "heading", "cell"):
            self._add_text(element, parent, role, name, blocked)
        else:
            scrolls = element.role == "scroll-pane"
            if role == "window" and element.parent:
                role = "generic"
            if role == "generic" and name and children:
                role = "group"
            if name or scrolls or role not in ("generic", "img"):
                parent = self._emit(element, parent, role, name, blocked)
            self._add_all(element, children, parent, blocked)

    def _add_all(self, element: Element, children: Sequence[Element], parent: str | None, blocked: bool) -> None:
        if element.role not in ("table", "tree-table"):
            for child in children:
                self._add(child, parent, blocked)
            return
        for _, members in itertools.groupby(children, lambda child: child.cell[0] if child.cell else child.row):
            row = list(members)
            self._group(
                (element.name, element.ref, row[0].cell[0]) if row[0].cell else row[0].key, "row", row, parent, blocked
            )

    def _add_text(self, element: Element, parent: str | None, role: str, name: str, blocked: bool) -> None:
        parts = [(part.text or part.name).strip() for part in element.walk() if part.role]
        if role == "cell" and element.children:  # GTK draws an icon and a text in one cell; Writer, paragraphs.
            name = " ".join(dict.fromkeys(filter(None, parts[1:]))) or (
                "" if element.children[0].role == "paragraph" else name
            )
        else:
            name = parts[0] or name
        if name or role == "cell":
            self._emit(element, parent, role, name, blocked)

    def _add_combo(self, element: Element, parent: str | None, name: str, blocked: bool) -> None:
        field = next((part for part in element.walk() if part.role in ("text", "entry") and not part.in_popup), None)
        value = field.text if field else element.text
        if value is None:  # Qt has only the name, which is the choice.
            value = element.name
        if name == value and not element.label:
            name = ""
        if field:
            field.label = field.label or field.name or name
            self._add(field, parent, blocked)
            start = field.bounds.x + field.bounds.width
            box = element.bounds
            element.bounds = Bounds(start, box.y, max(1, box.x + box.width - start), box.height)
        self._emit(element, parent, "combobox", name, blocked, value)
        for child in element.children:
            if child.in_popup:
                self._add(child, parent, False)

    def _add_opaque(self, top: Element, blocked: bool) -> None:
        """A window that offers no tree."""
        states: tuple[State, ...] = ("editable", "terminal") if _TERMINALS.search(top.window.app) else ()
        role = "textbox" if states else "window"
        node = Node(
            self._ids.of(top.key), role, top.window.title, top.bounds, None, None, states + ("blocked",) * blocked
        )
        self._keep(node, top)
        self.focused = node.id

    def _button_name(self, element: Element) -> str:
        """Its label, else its tooltip, which GTK may hang on the tool item around it, else its icon's name."""
        inside = [part for part in element.walk() if part.name.strip()]
        labels = [part.name for part in inside if part.role == "label"]
        around = [a for a in itertools.islice(element.ancestors(), 1) if len(a.children) == 1]
        texts = [" ".join(labels), element.description, *(a.name or a.description for a in around)]
        return _plain(next(filter(None, (*texts, *(part.name for part in inside))), ""))
