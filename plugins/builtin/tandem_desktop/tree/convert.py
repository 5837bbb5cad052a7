"""The one conversion from AT-SPI's elements to the protocol's nodes.

The desktop executor feeds it from the live bus, and OSWorld's from a dump. A rule that is added here serves both.
"""

import itertools
import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cache

from attrs import evolve

from tandem_actions.screen.terminals import TERMINALS
from tandem_core.protocol import Bounds, Node, State
from tandem_desktop import roles
from tandem_desktop.geometry import union
from tandem_desktop.tree import naming
from tandem_desktop.tree.dialogs import FILE_CHOOSER, dialog_type
from tandem_desktop.tree.element import FAR, NOWHERE, Element

__all__ = ["Ids", "Tree"]

_node_states = cache(roles.node_states)
_aria_role = cache(roles.aria_role)
EMBEDDED = "\ufffc"
"""It stands in a text for a child, such as a link."""
_PASSWORD = re.compile(r"\b(pass(word|phrase|code)?|pin)\b|密码|口令", re.IGNORECASE)


def _is_dialog(top: Element) -> bool:
    """GTK 4 gives some dialogs no role, and an app without a tree gives none at all."""
    if _aria_role(top.role) in ("dialog", "alertdialog"):
        return True
    return top.window.kind == "dialog" or (top.window.modal and bool(top.window.owner))


def _is_other_slide(element: Element) -> bool:
    """The thumbnail of a slide whose text is not in the tree, since only the open slide's is."""
    in_sorter = element.parent is not None and element.parent.role == "document-frame" and element.role == "panel"
    if not in_sorter or "selectable" not in element.states or element.is_shape:
        return False
    *_, window = element.ancestors()
    return "selected" not in element.states or not any(part.is_shape for part in window.walk())


class Ids:
    """Gives each element one id for as long as it lasts. Pass the same one to every `Tree` of a desktop."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}
        self._numbers = itertools.count(1)

    def of(self, key: Hashable) -> str:
        if key not in self._ids:
            self._ids[key] = f"d{next(self._numbers)}"
        return self._ids[key]

    def clear(self) -> None:
        self._ids.clear()


class Tree:
    """The nodes for `tops`: an element for each of an app's windows, from the bottom up, and then its popups.

    `entered` holds, for a cell that was typed into, what it then showed and what the formula bar did.
    `starting` says that the app has not been operated yet, except in its dialogs.
    """

    def __init__(
        self, tops: Sequence[Element], ids: Ids, entered: Mapping[Hashable, tuple[str, str]], starting: bool = False
    ) -> None:
        self.tops = tops
        self.parts = [part for top in tops for part in top.walk() if part.role]
        """Every element that shows, except a sheet's cells."""
        self.elements: dict[str, tuple[Node, Element]] = {}
        """By id and in reading order, each node and the element that it was made from."""
        self.focused: str | None = None
        self._ids = ids
        self._entered = entered
        windows = [top for top in tops if not top.in_popup]
        modal = [index for index, top in enumerate(windows) if top.window.modal or "modal" in top.states]
        self._behind = {top.window.id for top in windows[: max(modal, default=0)]}
        self._menu_open = any(part.in_popup and "menu" in part.role for part in self.parts)
        self._popovers = {part.window.id: part for part in self.parts if part.is_popover}
        for top in tops:
            # An app that asks something as it starts may load its document only after the answer.
            if starting and top.window.id in self._behind and not _is_dialog(top):
                top.incomplete = True
            self._add(top, None)
        self.nodes = tuple(node for node, _ in self.elements.values())
        named = {element.key for node, element in self.elements.values() if "incomplete" in node.states}
        self.truncated = any(part.incomplete and part.key not in named for part in self.parts)
        """A part is missing, and no node says which."""

    def labelled(self, label: str) -> Element | None:
        return next((part for part in self.parts if part.label == label), None)

    def _blocked(self, element: Element) -> bool:
        """An open menu or popover swallows any click outside it. A menu leaves the menu bar free."""
        if element.in_popup:
            return False
        popover = self._popovers.get(element.window.id)
        if popover and popover not in (element, *element.ancestors()):
            return True
        by_menu = self._menu_open and element.role != "menu-bar" and not element.inside("menu-bar")
        return by_menu or element.window.id in self._behind

    def _emit(
        self,
        element: Element,
        parent: str | None,
        role: str,
        name: str,
        value: str | None = None,
        states: Sequence[State] | None = None,
        key: Hashable = None,
        bounds: Bounds | None = None,
        kind: str = "",
    ) -> str:
        """Add a node and return its id. A `key` is for a node that is not the element's own, such as a cell's row."""
        found = list(_node_states(element.role, element.states) if states is None else states)
        if element.incomplete and role not in ("row", "canvas"):
            found.append("incomplete")
            kind = element.missing
        if not element.shown:
            found.append("offscreen")
        if self._blocked(element):
            found.append("blocked")
        if "password" in found:
            value = "•" * len(value or "")
        others = (element.placeholder, element.label and element.name, naming.short_tooltip(element))
        aliases = {naming.tidy(other): None for other in others if other and role not in ("row", "menu", "text")}
        kept = tuple(alias for alias in aliases if alias and alias not in (name, value))
        node_id = self._ids.of(key or element.key)
        node = Node(node_id, role, name, bounds or element.bounds, parent, value, tuple(found), kept, kind=kind)
        self.elements[node.id] = node, element
        # In Qt the chosen tab of every tab bar claims the focus.
        is_false_claim = role == "tab" and self.focused is not None
        if "focused" in element.states and "blocked" not in found and key is None and not is_false_claim:
            self.focused = node.id
        return node.id

    def _add(self, element: Element, parent: str | None) -> None:
        if not element.role:
            if not element.parent:
                self._add_treeless(element)
            return
        role = _aria_role(element.role, element.states)
        name = naming.tidy(element.label or element.name)
        if role in ("separator", "scrollbar"):
            return
        if not element.parent and not element.in_popup and _is_dialog(element):
            self._add_children(element, self._add_dialog(element, name))
        elif element.bounds is NOWHERE or element.role in ("root-pane", "document-spreadsheet"):
            self._add_children(element, parent)
        elif element.role == "document-text":
            self._add_document(element, parent)
        elif element.paragraphs and role != "cell":
            self._add_editor(element, parent, name)
        elif element.role in ("paragraph", "heading") and (document := element.inside("document-text")):
            self._add_paragraph(element, parent, document)
        elif role in ("textbox", "spinbutton", "slider", "progressbar"):
            self._add_field(element, parent, role, name or naming.wrapper_name(element))
        elif role in ("button", "checkbox", "radio", "switch"):
            self._add_button(element, parent, role)
        elif role == "combobox":
            self._add_combo(element, parent, name)
        elif role in ("text", "heading"):
            self._add_text(element, parent, role)
        elif role in ("menuitem", "tab"):
            self._add_opener(element, parent, role, name)
        elif role in ("cell", "columnheader", "treeitem") or (role == "listitem" and not element.children):
            self._add_item(element, parent, role)
        else:
            self._add_container(element, parent, role, name)

    def _add_children(self, element: Element, parent: str | None) -> None:
        for child in naming.reading_order([child for child in element.children if child.role]):
            self._add(child, parent)

    def _add_paragraph(self, paragraph: Element, parent: str | None, document: Element) -> None:
        text = (paragraph.text or "").strip()
        if text:
            self._emit(paragraph, parent, "text", text, states=())
        if "focused" in paragraph.states and not self._blocked(paragraph):
            self.focused = self._ids.of(document.key)

    def _add_dialog(self, top: Element, name: str) -> str:
        parts = [part for part in top.walk() if part.role and part is not top and not part.in_popup]
        classes = [top.window.role, top.window.app, *(part.class_name for part in parts)]
        modal = top.window.modal or "modal" in top.states
        found = dialog_type(top.role, (part.role for part in parts), classes, modal)
        # A file chooser waits for an answer even where it leaves the app's window free.
        states: tuple[State, ...] = ("modal",) if modal or found == "file-chooser" else ()
        role = "alertdialog" if found == "message" else "dialog"
        key = None if top.role else ("dialog", top.key)
        kind = FILE_CHOOSER if found == "file-chooser" else ""
        return self._emit(top, None, role, name, states=states, key=key, kind=kind)

    def _add_text(self, element: Element, parent: str | None, role: str) -> None:
        """Add a label or a heading. On a web page it may hold links and fields, and repeat its text in children."""
        text = (element.text or element.name).replace(EMBEDDED, " ").strip()
        repeats_children = any(child.role == "static" for child in element.children)
        if role == "heading" and repeats_children:
            parent = self._emit(element, parent, role, "")
        elif text and not repeats_children:
            self._emit(element, parent, role, text)
        self._add_children(element, parent)

    def _add_field(self, field: Element, parent: str | None, role: str, name: str) -> None:
        states = _node_states(field.role, field.states)
        # GTK 4 does not say that a plain entry hides its text, and hands that text out.
        is_plain_entry = field.gtk4 and field.role == "text" and "multiline" not in states
        if is_plain_entry and _PASSWORD.search(f"{name} {field.placeholder}"):
            states += ("password",)
        self._emit(field, parent, role, name, field.text, states)

    def _add_editor(self, editor: Element, parent: str | None, name: str) -> None:
        """One field for all its paragraphs, since selecting all in one of them selects the others too."""
        paragraphs = editor.paragraphs
        value = "\n".join(paragraph.text or "" for paragraph in paragraphs)
        name = name or naming.wrapper_name(editor)
        # Impress's outline, like Writer, offers only the paragraphs in view.
        cut_off = any(not child.role for child in editor.children)
        editor.incomplete = cut_off or editor.role == "document-presentation"
        node_id = self._emit(editor, parent, "textbox", name, value, ("editable", "multiline"))
        for paragraph in paragraphs:
            text = (paragraph.text or "").strip()
            if text:
                self._emit(paragraph, node_id, "text", text, states=(), key=paragraph.key)
        # A shape's paragraph claims the focus long after it had it.
        is_stale = editor.is_shape and "selected" not in editor.states
        if (
            any("focused" in paragraph.states for paragraph in paragraphs)
            and not is_stale
            and not self._blocked(editor)
        ):
            self.focused = node_id

    def _add_button(self, button: Element, parent: str | None, role: str) -> None:
        if "expandable" not in button.states or button.role != "toggle-button" or button.gtk4:
            self._emit(button, parent, role, naming.button_name(button))
            self._add_popups(button, parent)
            return
        # GTK's expander is a button around all that it reveals. Only the start of its header takes a click.
        box = button.bounds
        header = evolve(button, bounds=Bounds(box.x, box.y, min(box.width, 40), min(box.height, 16)), children=[])
        self._emit(header, parent, role, naming.button_name(header))
        for part in button.children:
            if part.name != button.name:
                self._add(part, parent)

    def _add_container(self, element: Element, parent: str | None, role: str, name: str) -> None:
        if element.drawn or element.role in roles.CANVASES:
            self._add_canvas(element, parent, name)
            return
        if role == "tree" and any(child.role == "table-cell" for child in element.children):
            role = "treegrid"
        if role in ("table", "treegrid"):
            self._add_table(element, parent, role, name)
            return
        is_inner_window = element.in_popup or (element.parent and element.role != "dialog")
        if role in ("window", "dialog") and is_inner_window:
            role = "generic"
            name = ""
        elif role == "list" and element.in_popup:
            role = "listbox"
        if role == "generic" and name:
            role = "group" if any(child.role for child in element.children) else "img"
        if _is_other_slide(element):
            self._emit(element, parent, role, name, states=(*_node_states(element.role, element.states), "incomplete"))
        elif name or role not in ("generic", "img") or element.role == "scroll-pane":
            parent = self._emit(element, parent, role, name)
        self._add_children(element, parent)

    def _add_canvas(self, element: Element, parent: str | None, name: str) -> None:
        """Add an area that the app draws itself, such as an icon view. One with a list inside becomes a group."""
        if element.holds_list:
            self._add_children(element, self._emit(element, parent, "group", name, states=("scrollable",)))
            return
        if element.incomplete:  # OCR can read the canvas, but not what is scrolled out of it.
            parent = self._emit(element, parent, "document", "", states=(), key=("scrolled", element.key))
        states: tuple[State, ...] = ("scrollable",) if element.children else ()
        self._emit(element, parent, "canvas", name, states=(*states, "incomplete") if element.drawn else states)
        if element.role not in roles.CANVASES:
            self._add_children(element, parent)

    def _add_opener(self, element: Element, parent: str | None, role: str, name: str) -> None:
        """Add a tab or a menu item. Its page or submenu becomes a sibling, since a click on the item misses it."""
        children = [child for child in element.children if child.role]
        opens_menu = role == "menuitem" and children and "menu" in children[0].role and children[0].role != "popup-menu"
        if name or not opens_menu:
            # Qt puts an item's shortcut after a tab.
            self._emit(element, parent, role, naming.tidy(element.name.split("\t")[0]) or naming.button_name(element))
        if opens_menu:
            box = union([child.bounds for child in children])
            parent = self._emit(children[0], parent, "menu", "", states=(), key=("menu", element.key), bounds=box)
        if not (element.gtk4 and role == "menuitem"):
            self._add_children(element, parent)

    def _add_item(self, element: Element, parent: str | None, role: str) -> None:
        owner = self.elements[parent][0].role if parent else ""
        states = _node_states(element.role, element.states - {"editable"})
        if owner == "listbox":
            role = "option"
        elif "selectable" in element.states or role == "columnheader":
            states += ("clickable",)
        self._emit(element, parent, role, naming.content(element), states=states)

    def _add_table(self, table: Element, parent: str | None, role: str, name: str) -> None:
        shown = [child for child in table.children if child.role]
        if shown and shown[0].cell:
            self._add_sheet(table, self._emit(table, parent, role, name, key=(table.window.id, name)))
            return
        if any(child.role == "table-row" for child in shown) and not table.in_popup:  # A web page's has its own rows.
            self._add_children(table, self._emit(table, parent, role, name))
            return
        # Qt offers an empty corner, and the headers of rows whose cells it leaves out.
        shown = [child for child in shown if child.bounds is not NOWHERE or child.children]
        rows = [list(row) for _, row in itertools.groupby(shown, lambda child: child.row)]
        rows = [row for row in rows if row[-1].role != "table-row-header"]
        if table.in_popup or (rows and all(len(row) == 1 and "selectable" in row[0].states for row in rows)):
            parent = self._emit(table, parent, "listbox", name)
            for child in shown:
                self._add(child, parent)
            return
        parent = self._emit(table, parent, role, name)
        for row in rows:
            box = union([cell.bounds for cell in row])
            row_id = self._emit(row[0], parent, "row", "", states=(), key=("row", row[0].key), bounds=box)
            for cell in row:
                if cell.role == "table-row-header" and cell.name.isdigit():
                    # The row's number selects the row. It is none of its cells, so it must not count as the first.
                    self._emit(cell, row_id, "button", cell.name)
                else:
                    self._add(cell, row_id)

    def _add_sheet(self, table: Element, parent: str) -> None:
        states: tuple[State, ...] = ("editable", "blocked") if self._blocked(table) else ("editable",)
        focused = "focused" in table.states and "blocked" not in states
        if focused:
            self.focused = parent
        for number, cells in itertools.groupby(table.children, lambda cell: cell.cell and cell.cell[0]):
            row = list(cells)
            first = row[0].bounds
            last = next(cell.bounds for cell in reversed(row) if cell.bounds.y == first.y)
            row_id = self._emit(row[0], parent, "row", "", states=(), key=(parent, number), bounds=union([first, last]))
            for cell in row:
                node = self._cell_node(cell, row_id, states)
                self.elements[node.id] = node, cell
                if focused and cell.name == table.text:
                    self.focused = node.id

    def _cell_node(self, cell: Element, row_id: str, states: tuple[State, ...]) -> Node:
        """The cell's last node is used again if nothing has changed, since a sheet shows a thousand of them."""
        aliases: tuple[str, ...] = ()
        if cell.text and cell.key in self._entered:
            shown, typed = self._entered[cell.key]
            if cell.text == shown and shown != typed:
                aliases = (typed,)
        if cell.bounds.y == FAR:
            states += ("offscreen",)
        node = cell.node
        if not node or (node.value, node.states, node.aliases) != (cell.text, states, aliases):
            node = Node(self._ids.of(cell.key), "cell", cell.name, cell.bounds, row_id, cell.text, states, aliases)
            cell.node = node
        return node

    def _add_document(self, document: Element, parent: str | None) -> None:
        """Writer offers only the paragraphs in view."""
        document.label = "Document"
        paragraphs = [part.text or "" for part in document.walk() if part.role in ("paragraph", "heading")]
        states: tuple[State, ...] = ("editable" if "editable" in document.states else "readonly", "multiline")
        node_id = self._emit(document, parent, "textbox", document.label, "\n".join(paragraphs), states)
        self._add_children(document, node_id)

    def _add_combo(self, combo: Element, parent: str | None, name: str) -> None:
        """Add a drop-down. An editable one becomes two nodes, its field and its arrow, which take different clicks."""
        field = next((part for part in combo.walk() if part.role in ("text", "entry") and not part.in_popup), None)
        value = field.text if field else combo.text
        if not combo.label and (value is None or combo.name == value):  # Its name is only its choice.
            value = combo.name or value
            name = ""
        name = name or naming.wrapper_name(combo)
        if field:
            field.label = field.label or name
            self._add(field, parent)
            box = combo.bounds
            start = field.bounds.x + field.bounds.width
            combo = evolve(combo, bounds=Bounds(start, box.y, max(1, box.x + box.width - start), box.height))
            # The plain name goes to the field alone, so that typing into it is never a tie.
            combo.label = naming.tidy(field.label).rstrip(":")
            combo.name = combo.label
            name = f"{combo.label} list" if combo.label else ""
        states = [state for state in _node_states(combo.role, combo.states) if state != "editable"]
        self._emit(combo, parent, "combobox", name, value, states)
        self._add_popups(combo, parent)

    def _add_popups(self, owner: Element, parent: str | None) -> None:
        for child in owner.children:
            if not owner.in_popup and any(part.in_popup and part.role for part in child.walk()):
                self._add(child, parent)

    def _add_treeless(self, top: Element) -> None:
        title = top.window.title
        if TERMINALS.search(top.window.app):
            self.focused = self._emit(top, None, "textbox", title, states=("editable", "incomplete", "terminal"))
        else:
            parent = self._add_dialog(top, title) if _is_dialog(top) else None
            self._emit(top, parent, "canvas", title, states=("incomplete",))
