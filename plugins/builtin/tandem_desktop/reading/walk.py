"""One walk over what is showing, a level of the tree at a time, asking each object only what its role calls for."""

import re
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from typing import Any

from attrs import define, field

from tandem_core.protocol import Bounds
from tandem_desktop import roles
from tandem_desktop.geometry import union
from tandem_desktop.reading import atspi
from tandem_desktop.reading.atspi import ATTRIBUTES, CHILDREN, NAME, RELATIONS, ROLE, STATE, as_ref, method
from tandem_desktop.reading.bus import Call, Method
from tandem_desktop.reading.cache import ReplyCache, Task
from tandem_desktop.roles import CLIPPING, LISTS, MENUS, RANGES
from tandem_desktop.tree import libreoffice
from tandem_desktop.tree.element import NOWHERE, Element, Ref, beyond
from tandem_desktop.tree.scaling import ROUNDING_PIXELS, Transform

MAX_CHILDREN = 400
MAX_CHARACTERS = 1_000_000
SHEET_CHILDREN = 100_000_000
LABELLED_BY = 2

_BUTTONS = {"push-button", "toggle-button", "check-box", "radio-button", "push-button-menu", "switch"}
_FIELDS = {"text", "entry", "password-text", "spin-button", "editbar", "date-editor", "terminal"}
_TABLE_PARTS = {"table-cell", "table-column-header", "table-row-header"}
_LABELLED = _FIELDS | RANGES | LISTS | {"combo-box"}
_PARAGRAPHS = {"paragraph", "heading"}
_DOCUMENTS = ("document-text", "document-web", "document-presentation", "document-frame")
_CONTENTS = _FIELDS | RANGES | _PARAGRAPHS | {"combo-box", "label", "static"}
_LEAVES = _FIELDS | RANGES | _BUTTONS | {"label", "static", "separator", "scroll-bar", "icon", "image"}
_NAMELESS = {"filler", "separator", "viewport", "scroll-pane", "split-pane", "scroll-bar"}
_SELECTED = method("Selection.GetSelectedChild", "i", 0)
_CLASS_NAME = re.compile(r"(?:Gtk|Adw)[A-Z]\w+|(?:[A-Z][a-z]+){2,}(?:View|Entry)")


@cache
def _states(low: int, high: int) -> frozenset[str]:
    return roles.state_names(low | high << 32)


def states_of(reply: Any) -> frozenset[str]:
    return _states(*reply[:2]) if reply else frozenset()


def _overflows(element: Element) -> bool:
    """Whether children of it may be scrolled out of view, as opposed to being on a page that is not shown."""
    if element.role in LISTS:
        return True
    return element.bounds is not NOWHERE and element.shown != element.bounds and bool(element.inside(*CLIPPING))


def _is_unscaled(reported: Bounds, parent: Element) -> bool:
    """Chromium reports its own widgets in logical pixels, and a web page in the screen's."""
    return parent.transform.scale != 1 and abs(reported.width - parent.bounds.width) <= ROUNDING_PIXELS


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
    cache: ReplyCache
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
        ref = element.ref
        parent = element.parent
        if ref in self._seen:
            return
        self._seen.add(ref)
        self.cache.place(ref, area)
        state, number = yield [(ref, STATE), (ref, ROLE)]
        element.states = states_of(state)
        role = roles.role_name(number or 0)
        role = "popup-menu" if element.gtk4 and role == "menu" else role
        visible = "visible" in element.states
        # GTK 3 takes a viewport to be out of view once it has been scrolled, and Calc a narrow frozen pane.
        unsure = element.gtk4 or role == "viewport" or "document-spreadsheet" in (role, parent and parent.role)
        showing = "showing" in element.states or not parent or (visible and unsure)
        # LibreOffice's formula bar is inside a panel that claims not to show.
        if not (showing or role == "panel" or (visible and role not in MENUS and parent and _overflows(parent))):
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
        element.role = role
        element.name = replies.get(NAME) or ""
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
        elif role in LISTS:
            self._seen_lists.append(element)
        elif element.is_shape:
            libreoffice.mark_zoomed_page(element)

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
        boxes = [document.transform.to_screen(Bounds(*place)) for place in places if place]
        libreoffice.mark_long_document(document, boxes, attributes or {})

    def _questions(self, role: str, element: Element) -> list[Method]:
        questions = [atspi.extents_of(element)]
        if role not in _NAMELESS or element.gtk4 or not element.parent:
            questions.append(NAME)
        if role in _LABELLED or "has-tooltip" in element.states:
            questions.append(atspi.DESCRIPTION)
        if role in _LABELLED:
            questions.append(RELATIONS)
        if role in _FIELDS or (role == "panel" and element.inside("root-pane")):
            questions.append(ATTRIBUTES)
        if role in LISTS or "manages-descendants" in element.states:
            questions.append(atspi.CHILD_COUNT)
        elif role == "table-cell":
            questions += [CHILDREN] if element.inside(*_DOCUMENTS) else []
        elif role == "label":  # On a web page it may hold its field.
            questions += [CHILDREN] if element.inside("document-web") else []
        elif role not in _LEAVES and (role not in MENUS or self.popups):  # Closed menus are most of a tree.
            questions.append(CHILDREN)
        return questions

    def _locate(self, element: Element, role: str, extents: Any, attributes: dict[str, str], showing: bool) -> bool:
        """Work out where it is on the screen. False if it is nowhere."""
        reported = Bounds(*extents) if extents else NOWHERE
        parent = element.parent
        element.placeholder = attributes.get("placeholder-text", "")
        if libreoffice.correct_offset(element, role, reported, attributes):
            self.origins[element.ref] = extents
        elif role == "document-web" and parent and _is_unscaled(reported, parent):
            element.transform = Transform().aligning(reported, parent.bounds)
        popup = element.gtk4 and next((p for p in self.popups if element.transform.has_size(reported, p)), None)
        if popup:  # GTK 4 places a popover at its button.
            element.transform = element.transform.aligning(reported, popup)
            element.clip = popup
            element.in_popup = True
        if reported.x > -1_000_000 and reported.width > 0 and reported.height > 0:
            element.bounds = element.transform.to_screen(reported)
            if role not in MENUS and _is_parked(element):
                return False
            self.cache.place(element.ref, self._area(element))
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
        label = next((as_ref(to[0]) for kind, to in relations or () if kind == LABELLED_BY and to), None)
        if label:
            element.label = (yield [(label, NAME)])[0] or ""

    def _hidden_combo(self, combo: Element, box: Element) -> Task:
        """LibreOffice builds a drop-down from an entry and a button, beside a hidden combo box that has the label."""
        yield from self._label(combo, (yield [(combo.ref, RELATIONS)])[0])
        if len(box.children) != 3 or box.role != "filler":
            return
        if roles.role_name((yield [(box.children[-1].ref, ROLE)])[0] or 0) == "toggle-button":
            box.role = "combo-box"
            box.label = combo.label
            if box.ref in self.lists:  # Only its list knows what is chosen.
                yield from self._choice(box, self.lists[box.ref])

    def _choice(self, element: Element, chooser: Ref) -> Task:
        (reply,) = yield [(chooser, _SELECTED)]
        chosen = as_ref(reply)
        if chosen:
            element.text = (yield [(chosen, NAME)])[0]

    def _content(self, element: Element) -> Task:
        ref = element.ref
        role = element.role
        if role in RANGES:
            value = (yield [(ref, atspi.VALUE)])[0]
            element.text = None if value is None else f"{value:g}"
        elif role == "combo-box":
            yield from self._choice(element, ref)
        elif role == "password-text":  # Qt gives only its length, and nothing more is wanted.
            (length,) = yield [(ref, atspi.LENGTH)]
            element.text = "•" * (length or 0)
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
        ref = element.ref
        box = element.shown or NOWHERE
        heights = range(box.y + 2, box.y + box.height, 10)
        for fraction in (2, 4, 8, 16, 32):  # Narrow columns end before the middle.
            hits = yield [(ref, atspi.child_at_point(element, (box.x + box.width // fraction, y))) for y in heights]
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
        refs = filter(None, map(as_ref, children[:room]))
        area = self._area(element)
        for child in element.add_children(refs, self.screen, popup_open=bool(self.popups)):
            self.cache.spawn(self.visit(child, area))
