"""The protocol's key names as X keysyms. Nothing here needs a display."""

__all__ = ["KEYSYMS", "chord_keysyms", "keysym", "text_keysyms"]

_NAMED = {
    "Alt": 0xFFE9,
    "AltGraph": 0xFE03,
    "ArrowDown": 0xFF54,
    "ArrowLeft": 0xFF51,
    "ArrowRight": 0xFF53,
    "ArrowUp": 0xFF52,
    "Backspace": 0xFF08,
    "CapsLock": 0xFFE5,
    "ContextMenu": 0xFF67,
    "Control": 0xFFE3,
    "Delete": 0xFFFF,
    "End": 0xFF57,
    "Enter": 0xFF0D,
    "Escape": 0xFF1B,
    "Home": 0xFF50,
    "Insert": 0xFF63,
    "Meta": 0xFFEB,
    "NumLock": 0xFF7F,
    "PageDown": 0xFF56,
    "PageUp": 0xFF55,
    "Pause": 0xFF13,
    "PrintScreen": 0xFF61,
    "ScrollLock": 0xFF14,
    "Shift": 0xFFE1,
    "Space": 0x20,
    "Tab": 0xFF09,
    "\n": 0xFF0D,
    "\t": 0xFF09,
}
KEYSYMS = _NAMED | {f"F{number}": 0xFFBD + number for number in range(1, 25)}


def keysym(key: str) -> int:
    """The keysym of one character or of a W3C key value, such as `Enter`. Anything else raises ValueError."""
    if key in KEYSYMS:
        return KEYSYMS[key]
    if len(key) != 1 or ord(key) < 0x20 or 0x7F <= ord(key) < 0xA0 or 0xD800 <= ord(key) < 0xE000:
        raise ValueError(f"No key produces {key!r}.")
    return ord(key) if ord(key) < 0x100 else 0x1000000 | ord(key)


def text_keysyms(text: str) -> list[int]:
    """One keysym for each character, and one Enter for a line break of any style."""
    return [keysym(character) for character in text.replace("\r\n", "\n").replace("\r", "\n")]


def chord_keysyms(keys: tuple[str, ...]) -> list[int]:
    """A chord's keysyms. Beside a modifier a letter names its key, so Control+S is not Control+Shift+s."""
    return [keysym(key.lower() if len(keys) > 1 and len(key) == 1 and key.isascii() else key) for key in keys]
