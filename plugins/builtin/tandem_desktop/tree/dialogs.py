"""Tells file choosers and message boxes from other dialogs, in any language. Nothing here needs a display."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from tandem_desktop.roles import aria_role

FILE_CHOOSER = "file-chooser"
"""The `kind` of a file chooser's node."""
DialogType = Literal["file-chooser", "message", "other"]

_CHOOSER_CLASS = re.compile(r"file.?(chooser|dialog|open|save|export)|TkFDialog", re.IGNORECASE)
_IN_A_MESSAGE = frozenset({"generic", "dialog", "window", "group", "img", "separator", "text", "button", "checkbox"})


def dialog_type(own_role: str, inner_roles: Iterable[str], class_names: Iterable[str], modal: bool) -> DialogType:
    """From the AT-SPI roles of a dialog and of what shows in it, and whatever class names its toolkit gives away.

    GTK 3 has roles for both. GTK 4 has neither, and Qt has none for a file chooser.
    """
    inner = Counter(inner_roles)
    if own_role == "alert":
        return "message"
    if own_role == "file-chooser" or inner["file-chooser"] or any(map(_CHOOSER_CLASS.search, class_names)):
        return "file-chooser"
    # Qt's: a folder and a file type to choose, a name to type, and two views that share one place beside a sidebar.
    has_views = inner["split-pane"] and inner["layered-pane"] and inner["list"] and inner["list"] + inner["tree"] == 2
    if has_views and inner["combo-box"] == 2 and inner["text"] == 1:
        return "file-chooser"
    kinds = Counter(aria_role(role) for role in inner.elements())
    is_plain = kinds.keys() <= _IN_A_MESSAGE and kinds["checkbox"] <= 1
    return "message" if modal and is_plain and kinds["text"] and kinds["button"] else "other"
