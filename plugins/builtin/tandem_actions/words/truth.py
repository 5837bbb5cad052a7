"""Yes and no, as screens write them."""

from tandem_actions.words.text import plain

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "checked", "✓", "✔", "✅", "是"), True),
    **dict.fromkeys(("false", "no", "unchecked", "✗", "✘", "❌", "否"), False),
}


def truth_of(text: str) -> bool | None:
    """None for any other text. An icon's tooltip may repeat its column, as in `active: true`."""
    label, _, word = plain(text).rpartition(": ")
    return _TRUTHS.get(word) if not label or word in ("true", "false") else None
