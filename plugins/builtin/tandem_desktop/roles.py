"""AT-SPI's roles and states in the terms of Tandem's tree. Names are hyphenated, as in OSWorld's XML."""

from collections.abc import Set

from tandem_core.protocol import Anchor, Bounds, Node, State

__all__ = [
    "CANVASES",
    "CLIPPING",
    "LISTS",
    "MENUS",
    "RANGES",
    "aria_role",
    "fits_text",
    "is_still",
    "node_states",
    "role_name",
    "state_names",
]

# Both lists are in the order of AT-SPI's enums, so a number from the bus is an index.
_ROLES = """
invalid accelerator-label alert animation arrow calendar canvas check-box check-menu-item color-chooser column-header
combo-box date-editor desktop-icon desktop-frame dial dialog directory-pane drawing-area file-chooser filler
focus-traversable font-chooser frame glass-pane html-container icon image internal-frame label layered-pane list
list-item menu menu-bar menu-item option-pane page-tab page-tab-list panel password-text popup-menu progress-bar
push-button radio-button radio-menu-item root-pane row-header scroll-bar scroll-pane separator slider spin-button
split-pane status-bar table table-cell table-column-header table-row-header tearoff-menu-item terminal text
toggle-button tool-bar tool-tip tree tree-table unknown viewport window extended header footer paragraph ruler
application autocomplete editbar embedded entry chart caption document-frame heading page section redundant-object form
link input-method-window table-row tree-item document-spreadsheet document-presentation document-text document-web
document-email comment list-box grouping image-map notification info-bar level-bar title-bar block-quote audio video
definition article landmark log marquee math rating timer static math-fraction math-root subscript superscript
description-list description-term description-value footnote content-deletion content-insertion mark suggestion
push-button-menu switch
"""
_STATES = """
invalid active armed busy checked collapsed defunct editable enabled expandable expanded focusable focused has-tooltip
horizontal iconified modal multi-line multiselectable opaque pressed resizable selectable selected sensitive showing
single-line stale transient vertical visible manages-descendants indeterminate required truncated animated invalid-entry
supports-autocompletion selectable-text is-default visited checkable has-popup read-only
"""
ROLE_NAMES = tuple(_ROLES.split())
STATE_NAMES = tuple(_STATES.split())

_BY_ARIA = {
    "alert": "notification info-bar",
    "alertdialog": "alert",
    "application": "application",
    "article": "article comment",
    "button": "button push-button push-button-menu toggle-button",
    "cell": "table-cell",
    "checkbox": "check-box",
    "columnheader": "column-header table-column-header",
    "combobox": "combo-box",
    "dialog": "dialog file-chooser color-chooser font-chooser",
    "document": "document-frame document-spreadsheet document-presentation document-text document-web document-email",
    "form": "form",
    "group": "grouping calendar",
    "heading": "heading",
    "img": "icon image image-map animation chart canvas drawing-area desktop-icon",
    "link": "link",
    "list": "list description-list",
    "listbox": "list-box",
    "listitem": "list-item",
    "log": "log",
    "menu": "popup-menu",
    "menubar": "menu-bar",
    "menuitem": "menu menu-item",  # What AT-SPI calls a menu is the item that opens one.
    "menuitemcheckbox": "check-menu-item",
    "menuitemradio": "radio-menu-item",
    "progressbar": "progress-bar level-bar",
    "radio": "radio-button",
    "region": "landmark",
    "row": "table-row",
    "rowheader": "row-header table-row-header",
    "scrollbar": "scroll-bar",
    "separator": "separator",
    "slider": "slider dial rating",
    "spinbutton": "spin-button",
    "status": "status-bar",
    "switch": "switch",
    "tab": "page-tab",
    "table": "table",
    "tablist": "page-tab-list",
    "text": "label static caption accelerator-label paragraph",
    "textbox": "text entry password-text editbar date-editor terminal",
    "toolbar": "tool-bar",
    "tooltip": "tool-tip",
    "tree": "tree",
    "treegrid": "tree-table",
    "treeitem": "tree-item",
    "window": "frame window internal-frame",
}
ARIA_ROLES = {name: aria for aria, names in _BY_ARIA.items() for name in names.split()}

MENUS = frozenset({"menu", "menu-item", "popup-menu", "check-menu-item", "radio-menu-item"})
LISTS = frozenset({"table", "tree-table", "tree", "list", "list-box"})
RANGES = frozenset({"slider", "progress-bar", "level-bar", "dial"})
"""These hold a number in place of a text."""
CLIPPING = LISTS | {"scroll-pane", "viewport"}
"""These show only the part of their children that lies within their own bounds."""
CANVASES = ("canvas", "drawing-area", "directory-pane", "page")
"""What these show is drawn, and is not in the tree. A `page` is one of a PDF."""

_CHECKABLE = frozenset({"check-box", "check-menu-item", "radio-button", "radio-menu-item", "switch", "toggle-button"})
_SAME: dict[str, State] = {
    "expanded": "expanded",
    "indeterminate": "mixed",
    "invalid-entry": "invalid",
    "modal": "modal",
    "required": "required",
    "selected": "selected",
}


def role_name(number: int) -> str:
    """The name of a role that the bus gives as a number."""
    return ROLE_NAMES[number] if number < len(ROLE_NAMES) else "unknown"


def state_names(bits: int) -> frozenset[str]:
    """The names of the states that the bus gives as bits."""
    return frozenset(name for index, name in enumerate(STATE_NAMES) if bits >> index & 1)


def aria_role(role: str, states: Set[str] = frozenset()) -> str:
    """The ARIA role for an AT-SPI role; `generic` for one that only lays others out."""
    if role == "paragraph" and "editable" in states:
        return "textbox"
    return ARIA_ROLES.get(role, "generic")


def node_states(role: str, states: Set[str]) -> tuple[State, ...]:
    """A node's states from its AT-SPI role and states. Write OSWorld's `multi_line` as `multi-line`."""
    found: set[State] = {ours for theirs, ours in _SAME.items() if theirs in states}
    aria = aria_role(role, states)
    if not states & {"enabled", "sensitive"}:
        found.add("disabled")
    if "checked" in states or (role == "toggle-button" and "pressed" in states):
        found.add("checked")
    elif (role in _CHECKABLE or "checkable" in states) and "mixed" not in found:
        found.add("unchecked")
    if "expandable" in states and "expanded" not in states:
        found.add("collapsed")
    if role == "terminal":
        found |= {"terminal", "editable", "multiline"}
    elif aria in ("textbox", "spinbutton", "combobox", "cell") and "editable" in states and "read-only" not in states:
        found.add("editable")
    elif aria == "textbox":
        found.add("readonly")
    if aria == "textbox" and "multi-line" in states:
        found.add("multiline")
    if role == "password-text":
        found.add("password")
    if role == "scroll-pane":
        found.add("scrollable")
    return tuple(sorted(found))


def fits_text(box: Bounds) -> bool:
    """Whether an area is large enough to show a word, unlike an icon, a handle or a gap."""
    return box.width >= 60 and box.height >= 20


def is_still(anchor: Anchor, node: Node) -> bool:
    """Whether a node has the role and the name that it was chosen by. A name with a secret in it has been masked."""
    return anchor.role == node.role and (anchor.name == node.name or "{{" in anchor.name)
