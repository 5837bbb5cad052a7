"""What to call an element that has no name of its own, and the order in which a person reads its children."""

import html
import re
from collections.abc import Sequence

from tandem_desktop.geometry import as_read
from tandem_desktop.roles import aria_role
from tandem_desktop.tree.element import FAR, NOWHERE, Element

MAX_TOOLTIP = 48
"""A longer description is a sentence of help, which nobody would call a control by."""
_SHORTCUT = re.compile(r"\s*\((?:(?:Ctrl|Alt|Shift)\+\S.*|F\d+)\)$")
_CONTROLS = ("textbox", "combobox", "spinbutton", "button", "checkbox", "radio", "slider", "table", "treegrid")


def tidy(text: str) -> str:
    return " ".join(text.split())


def tooltip(text: str) -> str:
    """Without its markup and its shortcut."""
    return _SHORTCUT.sub("", tidy(html.unescape(re.sub(r"</?[a-z][^>]*>", " ", text)))) if text else ""


def short_tooltip(element: Element) -> str:
    text = tooltip(element.description)
    return text if len(text) <= MAX_TOOLTIP else ""


def wrapper_name(element: Element) -> str:
    """The name or tooltip of the nearest wrapper that holds no other control. Toolbars hang them there."""
    own = set(element.walk())
    for outer in element.ancestors():
        if outer.role not in ("panel", "filler", "scroll-pane", "viewport", "combo-box"):
            break
        if outer.role != "combo-box" and any(aria_role(e.role) in _CONTROLS for e in outer.walk() if e not in own):
            break
        own = set(outer.walk())
        own_name = "" if outer.role == "combo-box" else outer.name  # A combo box's name is its choice.
        name = tidy(outer.label or own_name) or short_tooltip(outer)
        if name:
            return name
    return ""


def button_name(button: Element) -> str:
    inside = [part for part in button.walk() if part.role and part.name.strip() and part is not button]
    inside = [part for part in inside if part.in_popup == button.in_popup]
    label = tidy(" ".join(part.name for part in inside if part.role == "label"))
    return (
        (label if button.gtk4 else "")
        or tooltip(button.name)
        or label
        or short_tooltip(button)
        or wrapper_name(button)
        or next((tidy(part.name) for part in inside), tooltip(button.description))
    )


def content(element: Element) -> str:
    """The text in a list's cell or row. Writer keeps it in paragraphs."""
    parts = [part for part in element.walk() if part.role and part.role not in ("icon", "image")]
    inner = [tidy(part.text or part.name) for part in parts[1:]]
    in_writer = any(part.role == "paragraph" for part in parts)  # There a cell's own name is its address.
    return " ".join(dict.fromkeys(filter(None, inner))) or ("" if in_writer else tidy(element.text or element.name))


def reading_order(elements: Sequence[Element]) -> Sequence[Element]:
    """Toolkits list children in the order in which they were added, or its reverse."""
    if len(elements) < 2 or any(element.bounds is NOWHERE or element.bounds.y == FAR for element in elements):
        return elements
    return as_read(elements, lambda element: element.bounds)
