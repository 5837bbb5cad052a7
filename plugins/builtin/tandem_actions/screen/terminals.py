"""Which programs are terminals. Most tell the accessibility tree nothing, and are known only by their name."""

import re

__all__ = ["TERMINALS"]

TERMINALS = re.compile(
    r"term(\b|inal|inator|inology|ite)|konsole|console|alacritty|kitty|rxvt|tilix|ghostty|guake|yakuake|^st(-|$)|终端",
    re.IGNORECASE,
)
