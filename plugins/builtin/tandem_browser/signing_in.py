"""Whether a write only signs the user in."""

import re

from tandem_browser.requests import Request
from tandem_core.protocol import GuiAction, View

_SIGN_IN_LABEL = re.compile(r"(sign|log) ?(in|on)\W*$|登\s?[录入陆]$", re.IGNORECASE)
_GOES_ON = re.compile(r"continue|next|enter|unlock|继续|下一步|进入", re.IGNORECASE)


def signs_in(request: Request, action: GuiAction | None, view: View) -> bool:
    """A password alone may be a new user's, a button alone a visitors' book, and `/sessions` a conference's."""
    if request.is_to_sign_in:
        return True
    return action is not None and request.may_be_to_sign_in + _signs_of_signing_in(action, view) >= 2


def _signs_of_signing_in(action: GuiAction, view: View) -> int:
    """How many of these hold: the button says Sign in, and a password has been filled in."""
    if action.action_type == "click":
        labels = [action.target.name] if action.target else []
    elif action.keys == ("Enter",):
        labels = [node.name for node in view.nodes if node.role == "button"]
    else:
        return 0
    # On a form with no more than a name and a password, Continue signs in too.
    fields = [node for node in view.nodes if "editable" in node.states]
    is_bare = len(fields) <= 2 and sum("password" in node.states for node in fields) == 1
    says_so = any(_SIGN_IN_LABEL.match(label) or (is_bare and _GOES_ON.fullmatch(label)) for label in labels)
    return says_so + any("password" in node.states and bool(node.value) for node in view.nodes)
