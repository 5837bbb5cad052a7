"""Whether a write only signs the user in."""

import re

from tandem_browser.effects.requests import Request
from tandem_core.protocol import GuiAction, View

_SIGN_IN_LABEL = re.compile(r"(sign|log) ?(in|on)\W*$|登\s?[录入陆]$", re.IGNORECASE)


def signs_in(request: Request, action: GuiAction | None, view: View) -> bool:
    """Unless its address says so outright, it takes two signs.

    One alone is not enough: a password may be a new user's, a Sign in button a visitors' book, and `/sessions` a
    conference's.
    """
    if request.is_to_sign_in:
        return True
    if action is None or not (action.action_type == "click" or action.keys == ("Enter",)):
        return False
    has_password = any("password" in node.states and node.value for node in view.nodes)
    signs = [request.may_be_to_sign_in, _button_says_sign_in(action, view), has_password]
    return signs.count(True) >= 2


def _button_says_sign_in(action: GuiAction, view: View) -> bool:
    if action.action_type == "click":
        labels = [action.target.name] if action.target else []
    else:
        labels = [node.name for node in view.nodes if node.role == "button"]
    return any(_SIGN_IN_LABEL.match(label) for label in labels)
