"""What each role is good for."""

from tandem_core.protocol import Node

__all__ = ["CONTROLS", "FIELDS", "ROWS", "checkable", "operable", "takes_text"]

FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"})
TOGGLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
MENU_ITEMS = frozenset({"menuitem", "menuitemcheckbox", "menuitemradio"})
CHOICES = MENU_ITEMS | {"option", "treeitem", "radio"}
BUTTONS = MENU_ITEMS | {"button", "link", "tab", "option", "treeitem"}
CONTROLS = FIELDS | TOGGLES | BUTTONS
CELLS = frozenset({"cell", "gridcell", "rowheader", "columnheader"})
TABLES = frozenset({"table", "grid", "treegrid"})
ROWS = frozenset({"row", "listitem", "article"})
POPUPS = frozenset({"dialog", "alertdialog", "menu", "listbox"})
TEXTS = CELLS | {"text", "heading", "term", "definition", "listitem", "paragraph", "caption"}
GROUPS = frozenset({"region", "group", "radiogroup", "form", "tabpanel", "article", "complementary", "generic"})
_OPERABLE_STATES = frozenset({"clickable", "editable", "draggable", "file", "visual", "checked", "unchecked"})

# What a role word covers: first roles that fit strictly, then the roles and states that people loosely call so.
_WORDS: dict[str, tuple[set[str] | frozenset[str], set[str] | frozenset[str]]] = {
    "button": ({"button"}, BUTTONS | {"radio", "switch", "clickable"}),
    "link": ({"link"}, BUTTONS | {"clickable"}),
    "textbox": ({"textbox", "searchbox", "spinbutton"}, FIELDS | TOGGLES | {"editable", "file"}),
    "editor": (set(), {"multiline"}),
    "picker": (FIELDS, set()),
    "checkbox": ({"checkbox", "menuitemcheckbox"}, TOGGLES),
    "radio": ({"radio", "menuitemradio"}, set()),
    "switch": ({"switch"}, {"checkbox", "button"}),
    "combobox": ({"combobox"}, {"listbox", "button", "clickable"}),
    "option": ({"option"}, CHOICES | TOGGLES | {"listitem", "clickable"}),
    "menuitem": (MENU_ITEMS, BUTTONS | {"clickable"}),
    "menu": ({"menu", "menubar"}, BUTTONS | {"combobox", "navigation", "clickable"}),
    "tab": ({"tab"}, BUTTONS | {"clickable"}),
    "img": ({"img", "image"}, BUTTONS | {"clickable"}),
    "text": (TEXTS, set()),
    "cell": (CELLS, set()),
    "row": ({"row"}, ROWS),
    "listitem": ({"listitem", "article"}, CHOICES | GROUPS | {"row"}),
    "list": ({"list", "listbox", "tree"}, {"combobox"}),
    "table": (TABLES, set()),
    "dialog": ({"dialog", "alertdialog"}, {"window"}),
    "region": (GROUPS - {"generic"}, set()),
    "navigation": ({"navigation"}, {"complementary"}),
    "status": ({"status", "alert"}, set()),
}


def anything(node: Node) -> bool:
    return True


def operable(node: Node) -> bool:
    return node.role in CONTROLS or not _OPERABLE_STATES.isdisjoint(node.states)


def checkable(node: Node) -> bool:
    return node.role in TOGGLES or "checked" in node.states or "unchecked" in node.states


def unfolds(node: Node) -> bool:
    return "collapsed" in node.states or "expanded" in node.states


def unchecked(node: Node) -> bool:
    return "checked" not in node.states and "mixed" not in node.states and not has_unknown_state(node)


def has_unknown_state(node: Node) -> bool:
    """Whether it is a drawn switch or checkbox that may be on or off."""
    return node.kind == "unknown-state"


def is_entry(node: Node) -> bool:
    """Whether it is a box that is pressed or dragged as one, and has the name of a text in it."""
    return node.kind == "entry"


def called(node: Node) -> str:
    """For a message: `the button "Save"`, or `the unnamed textbox`."""
    role = "element" if node.role == "generic" else node.role
    name = node.name or next(iter(node.aliases), "")
    return f'the {role} "{name}"' if name else f"the unnamed {role}"


def takes_text(node: Node) -> bool:
    return node.role in FIELDS or "editable" in node.states


def with_role(nodes: list[Node], word: str | None, loosely: bool = True) -> list[Node]:
    """The nodes that the role word fits strictly or, if there are none, loosely."""
    if word is None:
        return nodes
    strict, loose = _WORDS.get(word, ({word}, set()))
    found = [node for node in nodes if node.role in strict]
    if found or not loosely:
        return found
    return [
        node for node in nodes if node.role in loose or "visual" in node.states or not loose.isdisjoint(node.states)
    ]
