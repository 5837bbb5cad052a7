"""Finding one secret in a text, however a page, an address or an error has spelled it."""

import base64
import html
import json
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote, quote_plus

SHORT = 6
"""A shorter secret is found only as a whole word, or it would eat into ordinary text."""
SHORTEST_PART = 3
LONG_PART = 16
"""A piece of this length is the secret's, even if nobody has edited it."""

Span = tuple[int, int]


def squash(text: str) -> str:
    """The form of a text in which `Secret.may_be_in` looks."""
    return text.lower().replace(" ", "").replace("-", "")


def _base64(value: str) -> str:
    return base64.b64encode(value.encode(errors="replace")).decode().rstrip("=")


def _loosely(value: str) -> str:
    """Browsers differ in what they percent-encode, file names have _ for some signs, and pages group digits."""
    if value.isdecimal() and len(value) >= SHORT:
        return "[ -]?".join(value)
    return "".join(_any_form(character) for character in value)


def _any_form(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    return f"(?:{re.escape(character)}|{quote(character, safe='', errors='replace')}|[+_])"


def _whole_word(pattern: str) -> str:
    return rf"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])"


class Secret:
    """`word` finds it only as a whole word. `between` finds it only between those two texts."""

    def __init__(self, name: str, value: str, word: bool = False, between: tuple[str, str] | None = None) -> None:
        self.name = name
        self.value = value
        self.placeholder = "{{" + name + "}}"
        self.word = word or len(value) < SHORT
        self.between = between
        self.edited = False
        self._variants: set[str] = set()
        self._parts: re.Pattern[str] | None = None
        self._clue = max(re.findall("[a-z0-9]*", value.lower()), key=len)
        self._encoded_clue = _base64(value).lower()

    def may_be_in(self, squashed: str) -> bool:
        """A quick test that spares most texts the patterns. A batch may have thousands of secrets."""
        return self._parts is not None or self._clue in squashed or self._encoded_clue in squashed

    def spans(self, text: str) -> Iterator[Span]:
        """Where it stands. The spans of its parts overlap."""
        yield from (found.span() for found in self._whole.finditer(text))
        if self._parts:
            yield from (found.span(1) for found in self._parts.finditer(text))

    def is_whole_in(self, text: str) -> bool:
        return self._whole.search(text) is not None

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        value = self.value
        if self.between:
            before, after = map(re.escape, self.between)
            return re.compile(f"(?<={before}){re.escape(value)}(?={after})")
        forms = {value, " ".join(value.split()), html.escape(value), json.dumps(value)[1:-1], repr(value)[1:-1]}
        forms |= {quote(value, errors="replace"), quote_plus(value, errors="replace"), _base64(value)}
        patterns = {re.escape(form) for form in forms if form} | {_loosely(value)}
        either = "|".join(sorted(patterns, key=len, reverse=True))
        return re.compile(_whole_word(either) if self.word else either, re.IGNORECASE)

    def note_typed(self) -> None:
        """A page may now show it cut short. An address is left out, since others share its domain."""
        if not self._parts and len(self.value) > LONG_PART and not re.search(r"@.+\.|://", self.value):
            self._look_for(self._pieces(LONG_PART))

    def note_edited(self, variant: str = "") -> bool:
        """Its field now holds less or more, such as `variant`, which a page may echo. True if that is news."""
        variants = self._variants | ({variant} if len(variant) >= SHORTEST_PART else set())
        if self.edited and variants == self._variants:
            return False
        self.edited = True
        self._variants = variants
        ends = {end for size in range(SHORTEST_PART, SHORT) for end in (self.value[:size], self.value[-size:])}
        words = sorted(ends | variants, key=len, reverse=True)
        self._look_for([*(_whole_word(_loosely(word)) for word in words), *self._pieces(SHORT)])
        return True

    def forget_parts(self) -> None:
        self._parts = None
        self.edited = False

    def _pieces(self, size: int) -> list[str]:
        starts = range(len(self.value) - size + 1)
        return sorted({_loosely(self.value[start : start + size]) for start in starts})

    def _look_for(self, patterns: list[str]) -> None:
        self._parts = re.compile(f"(?=({'|'.join(patterns)}))", re.IGNORECASE)
