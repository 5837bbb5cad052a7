"""Key chords as people write them."""

import re

__all__ = ["chord", "split_modifiers", "write_chord"]

_MODIFIERS = {
    "Control": "ctrl control ctl",
    "Alt": "alt option opt",
    "Shift": "shift",
    "Meta": "meta cmd command win super",
}
_NAMED = {
    "Enter": "return 回车",
    "Escape": "esc",
    "Tab": "",
    " ": "space spacebar 空格",
    "Backspace": "退格",
    "Delete": "del",
    "Insert": "ins",
    "Home": "",
    "End": "",
    "PageUp": "pgup",
    "PageDown": "pgdn pgdown",
    "ContextMenu": "",
    "+": "plus",
    "-": "minus",
    **{f"F{number}": "" for number in range(1, 13)},
    **{f"Arrow{way}": f"{way} {way}arrow" for way in ("Up", "Down", "Left", "Right")},
}
MODIFIERS = {word: key for key, words in _MODIFIERS.items() for word in words.split()}
_KEYS = {word.lower(): key for key, words in _NAMED.items() for word in (key, *words.split())}
_PREFIX = re.compile(rf"({'|'.join(sorted(MODIFIERS, key=len, reverse=True))}) ?[-+ ] ?(?=.)", re.IGNORECASE)
_WRITTEN = {"Control": "ctrl", "Alt": "alt", "Shift": "shift", "Meta": "meta", " ": "Space", "+": "plus"}


def split_modifiers(text: str) -> tuple[tuple[str, ...], str]:
    held: list[str] = []
    while found := _PREFIX.match(text):
        held.append(MODIFIERS.get(found[1].lower(), "Control"))
        text = text[found.end() :]
    return tuple(dict.fromkeys(held)), text


def chord(text: str) -> tuple[str, ...] | None:
    """`Ctrl + S` as ("Control", "s"), or None if it names no key."""
    held, rest = split_modifiers(re.sub(r"^the (?=.+ key$)| key$|(?<=.)键$", "", text, flags=re.IGNORECASE))
    if len(rest) == 1 and rest.isascii():
        return (*held, rest.lower() if held else rest)
    key = _KEYS.get(re.sub(r"[ _-]", "", rest.lower())) or MODIFIERS.get(rest.lower())
    return (*held, key) if key else None


def write_chord(keys: tuple[str, ...]) -> str:
    """("Control", "s") as `ctrl+s`."""
    return "+".join(_WRITTEN.get(key, key) for key in keys)
