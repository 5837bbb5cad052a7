"""The families of controls, which group accessibility roles and HTML tags."""

from typing import Literal

Family = Literal["button", "link", "field", "list", "toggle", "option", "other"]

_ROLES: dict[Family, str] = {
    "button": "button menuitem summary",
    "link": "link a tab treeitem",
    "field": "textbox searchbox spinbutton slider input textarea",
    "list": "combobox listbox select radiogroup",
    "toggle": "checkbox switch radio menuitemcheckbox menuitemradio label",
    "option": "option li listitem",
}
_FAMILIES = {role: family for family, roles in _ROLES.items() for role in roles.split()}

ROLE_WORDS: dict[Family, str] = {
    "button": "button",
    "link": "link",
    "field": "field",
    "list": "dropdown",
    "toggle": "checkbox",
}
"""The lexicon's word by which a step names each family, as in `the Email field`."""


def family_of(role: str) -> Family:
    return _FAMILIES.get(role.lower(), "other")
