"""One walk over what is showing, a level of the tree at a time, asking each object only what its role calls for."""

import re
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from typing import Any

from attrs import define, field

from tandem_core.protocol import Bounds
from tandem_desktop import atspi, roles
from tandem_desktop.atspi import ATTRIBUTES, CHILDREN, NAME, RELATIONS, ROLE, STATE, as_ref, method
from tandem_desktop.bus import Call, Method, Ref
from tandem_desktop.element import NOWHERE, Element, beyond
from tandem_desktop.geometry import union
from tandem_desktop.memory import Memory, Task
from tandem_desktop.scaling import ROUNDING_PIXELS, Transform

MAX_CHILDREN = 400
MAX_CHARACTERS = 1_000_000
SHEET_CHILDREN = 100_000_000
PARAGRAPH_GAP = 30
LABELLED_BY = 2

_BUTTONS = {"push-button", "toggle-button", "check-box", "radio-button", "push-button-menu", "switch"}
_MENUS = {"menu", "menu-item", "popup-menu", "check-menu-item", "radio-menu-item"}
_FIELDS = {"text", "entry", "password-text", "spin-button", "editbar", "date-editor", "terminal"}
_RANGES = {"slider", "progress-bar", "level-bar", "dial"}
_LISTS = {"table", "tree-table", "tree", "list", "list-box"}
_TABLE_PARTS = {"table-cell", "table-column-header", "table-row-header"}
_LABELLED = _FIELDS | _RANGES | _LISTS | {"combo-box"}
_PARAGRAPHS = {"paragraph", "heading"}
_DRAWINGS = ("document-presentation", "document-frame")
_DOCUMENTS = ("document-text", "document-web", *_DRAWINGS)
_CONTENTS = _FIELDS | _RANGES | _PARAGRAPHS | {"combo-box", "label", "static"}
_LEAVES = _FIELDS | _RANGES | _BUTTONS | {"label", "static", "separator", "scroll-bar", "icon", "image"}
_NAMELESS = {"filler", "separator", "viewport", "scroll-pane", "split-pane", "scroll-bar"}
_CLIPPING = _LISTS | {"scroll-pane", "viewport"}
_SELECTED = method("Selection.GetSelectedChild", "i", 0)
_CLASS_NAME = re.compile(r"(?:Gtk|Adw)[A-Z]\w+|(?:[A-Z][a-z]+){2,}(?:View|Entry)")


@cache
def _states(low: int, high: int) -> frozenset[str]:
    return roles.state_names(low | high << 32)


def states_of(reply: Any) -> frozenset[str]:
    return _states(*reply[:2]) if reply else frozenset()


def _overflows(element: Element) -> bool:
    """Whether children of it may be scrolled out of view, as opposed to being on a page that is not shown."""
    if element.role in _LISTS:
        return True
    return element.bounds is not NOWHERE and element.shown != element.bounds and bool(element.inside(*_CLIPPING))


def _is_unscaled(reported: Bounds, parent: Element) -> bool:
    """Chromium reports its own widgets in logical pixels, and a web page in the screen's."""
    return parent.transform.scale != 1 and abs(reported.width - parent.bounds.width) <= ROUNDING_PIXELS


def _reaches_edge(inner: Bounds, outer: Bounds) -> bool:
    right = outer.x + outer.width - inner.x - inner.width
    bottom = outer.y + outer.height - inner.y - inner.height
    return min(inner.x - outer.x, inner.y - outer.y, right, bottom) <= 1


def _is_parked(element: Element) -> bool:
    """Qt hides a docked panel whose tab is not chosen by moving it past the window's top left corner."""
    window = element.parent
    if window is None or window.parent or window.in_popup:
        return False
    box = element.bounds
    return box.x + box.width <= window.bounds.x and box.y + box.height <= window.bounds.y


def _entries(element: Element) -> list[Element]:
    """The children of a list that a person could scroll to. The corner of a Qt table has no place."""
    placed = (child for child in element.children if not (child.role and child.bounds is NOWHERE))
    return [child for child in placed if not child.switched_off]


def _hides_rows(element: Element) -> bool:
    """Qt and GTK 4 call a row hidden once it is scrolled away. Rows that a filter hides leave the list partly empty."""
    children = _entries(element)
    shown = [child.bounds for child in children if child.role]
    if not shown or len(shown) == len(children):
        return False
    used = union(shown)
    slack = 2 * max(box.height for box in shown)
    has_columns = len({box.x for box in shown}) > 1 and element.role != "list"
    fills_height = used.height >= element.bounds.height - slack
    return fills_height or (has_columns and used.width >= element.bounds.width - slack)


@define
class Walk:
    memory: Memory
    screen: Bounds
    popups: Sequence[Bounds]
    max_nodes: int
    rows: Mapping[Ref, Sequence[Ref]]
    """For a long list, children to read although they are out of view."""
    lists: Mapping[Ref, Ref]
    """For the button of a LibreOffice drop-down, the list that it once opened."""
    truncated: bool = False
    sheets: list[Element] = field(factory=list)
    long_lists: list[Element] = field(factory=list)
    origins: dict[Ref, Any] = field(factory=dict)
    """The extents, as reported, of the objects from which the places of the others are worked out."""
    _seen_lists: list[Element] = field(factory=list)
    _seen: set[Ref] = field(factory=set)

    def visit(self, element: Element, area: Bounds) -> Task:
        """`area` is where a change to it would be drawn, until its own place is known."""
        ref, parent = element.ref, element.parent
        if ref in self._seen:
            return
        self._seen.add(ref)
        self.memory.place(ref, area)
        state, number = yield [(ref, STATE), (ref, ROLE)]
        element.states, role = states_of(state), roles.role_name(number or 0)
        role = "popup-menu" if element.gtk4 and role == "menu" else role
        visible = "visible" in element.states
        # GTK 3 takes a viewport to be out of view once it has been scrolled, and Calc a narrow frozen pane.
        unsure = element.gtk4 or role == "viewport" or "document-spreadsheet" in (role, parent and parent.role)
        showing = "showing" in element.states or not parent or (visible and unsure)
        # LibreOffice's formula bar is inside a panel that claims not to show.
        if not (showing or role == "panel" or (visible and role not in _MENUS and parent and _overflows(parent))):
            if role == "combo-box" and parent:
                yield from self._hidden_combo(element, parent)
            elif role in _TABLE_PARTS and not element.gtk4:
                place = (yield [(ref, atspi.EXTENTS)])[0]
                element.switched_off = role != "table-cell" or (bool(place) and 0 in place[2:])
            return
        questions = self._questions(role, element)
        replies = dict(zip(questions, (yield [(ref, question) for question in questions]), strict=True))
        if not self._locate(element, role, replies[questions[0]], replies.get(ATTRIBUTES) or {}, showing):
            element.switched_off = role in _TABLE_PARTS and not element.gtk4
            return
        element.role, element.name = role, replies.get(NAME) or ""
        if element.gtk4 and _CLASS_NAME.fullmatch(element.name):
            element.class_name = element.name
            element.name = ""
        element.description = replies.get(atspi.DESCRIPTION) or ""
        if role in _LABELLED:
            yield from self._label(element, replies[RELATIONS])
        if role in _CONTENTS:
            yield from self._content(element)
        if atspi.CHILD_COUNT in replies:
            yield from self._list(element, replies[atspi.CHILD_COUNT] or 0)
        elif role in _BUTTONS and (not element.name or element.gtk4 or "expanded" in element.states):
            description, children = yield [(ref, atspi.DESCRIPTION), (ref, CHILDREN)]
            element.description = description or ""
            self._descend(element, children)
        elif role == "table-cell" and CHILDREN not in replies and not element.name:
            # GTK keeps the text in a child, beside one for the icon.
            parts = filter(None, map(as_ref, (yield [(ref, CHILDREN)])[0] or ()))
            element.name = " ".join(dict.fromkeys(filter(None, (yield [(part, NAME) for part in parts]))))
        else:
            self._descend(element, replies.get(CHILDREN))
        if role == "document-text":
            yield from self._check_whole(element)
        elif role in _LISTS:
            self._seen_lists.append(element)
        elif element.is_shape and parent and parent.role in _DRAWINGS and parent.children[0] is element:
            # The first shape is the page. Those on a part of it that is zoomed out of view are left out.
            parent.incomplete = _reaches_edge(element.bounds, parent.bounds)

    def finish(self) -> None:
        """Call once every task has ended."""
        for element in self._seen_lists:
            if not element.incomplete and _hides_rows(element):
                element.incomplete = True
                shown = [bool(child.role) for child in _entries(element) if child.role != "table-row-header"]
                element.missing = "below" if shown == sorted(shown, reverse=True) else ""

    def _check_whole(self, document: Element) -> Task:
        """Writer offers only the paragraphs in view. Following their links to the others corrupts its tree."""
        ends = document.children[:1] + document.children[-1:]
        attributes, *places = yield [(document.ref, ATTRIBUTES), *((end.ref, atspi.EXTENTS) for end in ends)]
        view = document.bounds
        boxes = [document.transform.to_screen(Bounds(*place)) for place in places if place]
        room = [min(box.y - view.y, view.y + view.height - box.y - box.height) for box in boxes]
        several_pages = (attributes or {}).get("total-pages", "1") != "1"
        document.incomplete = several_pages or min(room, default=0) < PARAGRAPH_GAP * document.transform.scale

    def _questions(self, role: str, element: Element) -> list[Method]:
        questions = [element.extents()]
        if role not in _NAMELESS or element.gtk4 or not element.parent:
            questions.append(NAME)
        if role in _LABELLED or "has-tooltip" in element.states:
            questions.append(atspi.DESCRIPTION)
        if role in _LABELLED:
            questions.append(RELATIONS)
        if role in _FIELDS or (role == "panel" and element.inside("root-pane")):
            questions.append(ATTRIBUTES)
        if role in _LISTS or "manages-descendants" in element.states:
            questions.append(atspi.CHILD_COUNT)
        elif role == "table-cell":
            questions += [CHILDREN] if element.inside(*_DOCUMENTS) else []
        elif role == "label":  # On a web page it may hold its field.
            questions += [CHILDREN] if element.inside("document-web") else []
        elif role not in _LEAVES and (role not in _MENUS or self.popups):  # Closed menus are most of a tree.
            questions.append(CHILDREN)
        return questions

    def _locate(self, element: Element, role: str, extents: Any, attributes: dict[str, str], showing: bool) -> bool:
        """Work out where it is on the screen. False if it is nowhere."""
        reported = Bounds(*extents) if extents else NOWHERE
        parent = element.parent
        element.placeholder = attributes.get("placeholder-text", "")
        if role == "root-pane" and parent and element.transform.has_size(reported, parent.bounds):
            # LibreOffice's own widgets may not count the menu bar above them. The GTK widgets among them do.
            element.transform = element.transform.aligning(reported, parent.bounds)
            self.origins[element.ref] = extents
        elif role == "document-web" and parent and _is_unscaled(reported, parent):
            element.transform = Transform().aligning(reported, parent.bounds)
        elif attributes.get("toolkit") == "gtk" and (pane := element.inside("root-pane")) and pane.parent:
            element.transform = pane.parent.transform
        popup = element.gtk4 and next((p for p in self.popups if element.transform.has_size(reported, p)), None)
        if popup:  # GTK 4 places a popover at its button.
            element.transform = element.transform.aligning(reported, popup)
            element.clip = popup
            element.in_popup = True
        if reported.x > -1_000_000 and reported.width > 0 and reported.height > 0:
            element.bounds = element.transform.to_screen(reported)
            if role not in _MENUS and _is_parked(element):
                return False
            self.memory.place(element.ref, self._area(element))
            return True
        if parent and role == "viewport" and parent.role == "scroll-pane" and not element.gtk4:
            element.bounds = parent.bounds
            return True
        # GTK 3 does not say where something is that is scrolled away.
        if parent and _overflows(parent) and (role == "table-cell" or (reported.width > 1 and reported.height > 1)):
            element.bounds = beyond(element.clip)
            return True
        return showing and not element.gtk4 and role in ("page-tab", "filler", "panel", "menu", "popup-menu")

    def _area(self, element: Element) -> Bounds:
        """Where a change to it would be drawn."""
        return element.shown or next(filter(None, (outer.shown for outer in element.ancestors())), self.screen)

    def _label(self, element: Element, relations: Any) -> Task:
        if label := next((as_ref(to[0]) for kind, to in relations or () if kind == LABELLED_BY and to), None):
            element.label = (yield [(label, NAME)])[0] or ""

    def _hidden_combo(self, combo: Element, box: Element) -> Task:
        """LibreOffice builds a drop-down from an entry and a button, beside a hidden combo box that has the label."""
        yield from self._label(combo, (yield [(combo.ref, RELATIONS)])[0])
        if len(box.children) != 3 or box.role != "filler":
            return
        if roles.role_name((yield [(box.children[-1].ref, ROLE)])[0] or 0) == "toggle-button":
            box.role, box.label = "combo-box", combo.label
            if box.ref in self.lists:  # Only its list knows what is chosen.
                yield from self._choice(box, self.lists[box.ref])

    def _choice(self, element: Element, chooser: Ref) -> Task:
        if chosen := as_ref((yield [(chooser, _SELECTED)])[0]):
            element.text = (yield [(chosen, NAME)])[0]

    def _content(self, element: Element) -> Task:
        ref, role = element.ref, element.role
        if role in _RANGES:
            value = (yield [(ref, atspi.VALUE)])[0]
            element.text = None if value is None else f"{value:g}"
        elif role == "combo-box":
            yield from self._choice(element, ref)
        elif role == "password-text":  # Qt gives only its length, and nothing more is wanted.
            element.text = "•" * ((yield [(ref, atspi.LENGTH)])[0] or 0)
        elif role in _FIELDS or role in _PARAGRAPHS or (role in ("label", "static") and not element.name):
            question = atspi.TEXT
            # GTK 4's entries answer nothing unless they are told where their text ends.
            if (role == "text" and "multi-line" in element.states) or (element.gtk4 and role in _FIELDS):
                length = (yield [(ref, atspi.LENGTH)])[0] or 0
                element.incomplete = length > MAX_CHARACTERS
                if element.incomplete or element.gtk4:
                    question = method("Text.GetText", "ii", 0, min(length, MAX_CHARACTERS))
            element.text = (yield [(ref, question)])[0]

    def _list(self, element: Element, count: int) -> Task:
        if count > SHEET_CHILDREN:
            self.sheets.append(element)
            return
        size = yield [(element.ref, atspi.ROW_COUNT), (element.ref, atspi.COLUMN_COUNT)]
        columns = atspi.children_per_row(count, *size)
        if count <= MAX_CHILDREN:
            self._descend(element, (yield [(element.ref, CHILDREN)])[0])
        else:
            self._descend(element, (yield from self._rows_in_view(element, count, columns)))
        for index, child in enumerate(element.children):
            child.row = index // columns

    def _rows_in_view(self, element: Element, count: int, columns: int) -> Generator[Sequence[Call], list[Any], Any]:
        element.incomplete = True
        self.long_lists.append(element)
        ref, box = element.ref, element.shown or NOWHERE
        heights = range(box.y + 2, box.y + box.height, 10)
        for fraction in (2, 4, 8, 16, 32):  # Narrow columns end before the middle.
            hits = yield [(ref, element.hit_test((box.x + box.width // fraction, y))) for y in heights]
            if any(as_ref(hit) not in (None, ref) for hit in hits):
                break
        indexes = yield [(hit, atspi.INDEX) for hit in set(map(as_ref, hits)) if hit]
        rows = sorted({0, *(index // columns for index in indexes if index is not None and index >= 0)})
        if rows[-1] == len(rows) - 1 and not self.rows.get(ref):
            element.missing = "below"
        wanted = [index for row in rows for index in range(row * columns, min(count, (row + 1) * columns))]
        return [*(yield [(ref, atspi.child_at(index)) for index in wanted]), *self.rows.get(ref, ())]

    def _descend(self, element: Element, children: Sequence[Any] | None) -> None:
        if not children:
            return
        room = max(0, self.max_nodes - len(self._seen))
        self.truncated |= len(children) > room
        in_popup, clip, area = element.in_popup, element.clip, self._area(element)
        if element.role in _MENUS or (element.role == "combo-box" and self.popups):
            in_popup, clip = element.role in _MENUS or in_popup, self.screen
        if element.role in _CLIPPING:
            clip = element.shown or NOWHERE
            if element.role == "list" and element.parent and element.parent.role == "combo-box":
                in_popup = element.in_popup = bool(self.popups)
        for ref in filter(None, map(as_ref, children[:room])):
            child = Element(ref, element.window, element, clip=clip, transform=element.transform, in_popup=in_popup)
            child.gtk4 = element.gtk4
            element.children.append(child)
            self.memory.spawn(self.visit(child, area))
