"""The notation in which a verb writes its forms, and how a step is matched against them.

    click on            Words, in any letter case. A hyphen may be typed as a space or left out.
    (a|b c)  [a|b]      One of these; perhaps one of these.
    (label: a|b)        The same, and the verb can ask whether it was said, and how.
    {label}             Any words, such as a target. `{label:kind}` takes only a kind in `SLOTS`.
    <name>              The verb's own synonyms of that name, or else the language's.
    a[b]                With no space before it, an element follows the last one directly.
    点_                 A Chinese word that needs a space after it.

The labels target, destination, text, name, at, to and negated fill those fields of the step.

A step is matched against every form, so no order matters. The form that leaves the fewest words to its slots wins;
of those, the one with the stricter slots; and then the one whose own words come first. Inside a form, choices
that begin with a word are tried before those that begin with a slot, and the longest first.
"""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import NamedTuple

from attrs import frozen

from tandem_steps.lexer import ATOM, QUOTED
from tandem_steps.synonyms import LONGER_WORDS

_VALUE = rf"(?:{QUOTED}|{ATOM})"
SLOTS = {
    "words": r"\S(?:.*?\S)??",  # As few as will do.
    "longest": r"\S(?:.*\S)?",  # As many as will do.
    "rest": r"\S(?:.*?\S)??",  # Whatever is left. Its form gives way to any other with as many words of its own.
    "word": r"\S+",
    "figure": r"\S*\d\S*",
    "quoted": _VALUE,  # A quoted text or a placeholder.
    "placeholder": ATOM,
    "list": rf"{_VALUE}(?:(?:, ?|,? and | ?[、和] ?| ){_VALUE})*",
    "file": rf"{_VALUE}|\S*\w\.\w+",
    "name": rf"[\w-]+|{_VALUE}",
    "number": r"\d{1,4}(?:\.\d+)?",
    "integer": r"\d{1,9}",
    "amount": rf"-?\d+(?:\.\d+)?|{ATOM}",  # A number or a placeholder.
    "sign": r"[<>!=]=|[<>=≤≥≠]",
    "point": r"\(?\d{1,5}, ?\d{1,5}\)?",
    "points": r"\(?\d{1,5}, ?\d{1,5}\)?(?:(?:,? and |,? to |, ?| ?[、和] ?| )\(?\d{1,5}, ?\d{1,5}\)?)*",
    "offset": r"-?\d{1,5}, ?-?\d{1,5}",
    "modifiers": r"(?:(?:ctrl|control|shift|alt|cmd|meta)[-+ ])+",
}
_OPEN_SLOTS = ("words", "longest", "rest", "word", "figure")


_WORD = re.compile(r"[\u3400-\u9fff]|[^ \u3400-\u9fff]+")
"""Chinese has no spaces, so each of its characters counts as a word."""
_TOKEN = re.compile(r"(?P<space> *)(?P<token>[(\[](?:\w+: )?|[)\]|]|<\w+>|\{[\w:]+\}|[^ ()\[\]|<{]+|[<{])")
_CLOSING = {"(": ")", "[": "]"}


@frozen
class Fit:
    """How one step fits one form."""

    parts: Mapping[str, str]
    """The step's words at each label."""
    rank: tuple[object, ...]
    """The lower, the better."""


@frozen
class Form:
    expression: str
    starts: tuple[str, ...]
    """A step that fits begins with one of these, in lower case."""
    groups: tuple[tuple[str, str], ...]
    """The label and the kind of each group of the expression. A labelled choice has no kind."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled on first need: to compile them all would slow every start."""
        return re.compile(self.expression, re.IGNORECASE)

    def fit(self, words: str) -> Fit | None:
        found = self.pattern.fullmatch(words)
        if not found:
            return None
        parts = {}
        in_slots = 0
        in_open_slots: list[int] = []
        gives_way = False
        for number, (label, kind) in enumerate(self.groups, 1):
            if found[number] is None:
                continue
            parts[label] = found[number].strip()
            if kind:
                starts = [word.start() for word in _WORD.finditer(words, *found.span(number))]
                in_slots += len(starts)
                in_open_slots += starts if kind in _OPEN_SLOTS else []
                gives_way |= kind == "rest"
        return Fit(parts, (in_slots, gives_way, len(in_open_slots), [-start for start in in_open_slots]))


@cache
def compile_form(notation: str, synonyms: tuple[tuple[str, str], ...]) -> Form:
    """Raises ValueError for a mistake in the notation."""
    translator = _Translator(dict(synonyms))
    whole = translator.translate(notation, attached=False)
    # The groups were numbered as they were met, and choices have been sorted since.
    order = [int(number) for number in re.findall(r"\(\?P<g(\d+)>", whole.expression)]
    return Form(whole.expression, whole.starts, tuple(translator.groups[number] for number in order))


class _Piece(NamedTuple):
    """A part of a form, as a regular expression."""

    expression: str
    starts: tuple[str, ...]
    is_optional: bool = False


class _Translator:
    """Turns the notation into a regular expression. An element is `attached` if no space stands before it."""

    def __init__(self, synonyms: Mapping[str, str]) -> None:
        self._synonyms = synonyms
        self.groups: list[tuple[str, str]] = []

    def translate(self, notation: str, attached: bool) -> _Piece:
        tokens = [(found["token"], not found["space"]) for found in _TOKEN.finditer(notation)]
        tokens.reverse()
        piece = self._choice(tokens, attached)
        if tokens:
            raise ValueError(f"{tokens[-1][0]} closes nothing in {notation!r}")
        return piece

    def _choice(self, tokens: list[tuple[str, bool]], attached: bool) -> _Piece:
        options = [self._sequence(tokens, attached)]
        while tokens and tokens[-1][0] == "|":
            tokens.pop()
            options.append(self._sequence(tokens, attached))
        options.sort(key=lambda option: ("" in option.starts, -len(option.expression), option.expression))
        starts = tuple(start for option in options for start in option.starts)
        return _Piece(
            f"(?:{'|'.join(option.expression for option in options)})",
            starts,
            any(option.is_optional for option in options),
        )

    def _sequence(self, tokens: list[tuple[str, bool]], attached: bool) -> _Piece:
        expression = ""
        starts: tuple[str, ...] = ()
        is_optional = True
        while tokens and tokens[-1][0] not in ("|", ")", "]"):
            token, has_no_space = tokens.pop()
            element = self._element(token, tokens, has_no_space if expression else attached)
            expression += element.expression
            if is_optional:  # All before it may be left out, so it may come first.
                starts += element.starts
                is_optional = element.is_optional
        return _Piece(expression, starts, is_optional)

    def _element(self, token: str, tokens: list[tuple[str, bool]], attached: bool) -> _Piece:
        if token in ("<", "{"):
            raise ValueError(f"{token} is never closed")
        if token[0] in _CLOSING:
            return self._brackets(token, tokens, attached)
        if token[0] == "<":
            if token[1:-1] not in self._synonyms:
                raise ValueError(f"there are no synonyms named {token}")
            return self.translate(self._synonyms[token[1:-1]], attached)
        if token[0] == "{":
            return self._slot(token, attached)
        sure_start = re.split("[-'_]", token.lower())[0]
        return _Piece(_literal(token, attached), (sure_start,))

    def _brackets(self, opening: str, tokens: list[tuple[str, bool]], attached: bool) -> _Piece:
        expression, starts, is_optional = self._choice(tokens, attached)
        if not tokens or tokens.pop()[0] != _CLOSING[opening[0]]:
            raise ValueError(f"{opening[0]} is never closed")
        if label := opening[1:].removesuffix(": "):
            expression = self._group(label, "", expression)
        if opening[0] == "[":
            return _Piece(f"{expression}?", starts, is_optional=True)
        return _Piece(expression, starts, is_optional)

    def _slot(self, token: str, attached: bool) -> _Piece:
        label, _, kind = token[1:-1].partition(":")
        kind = kind or "words"
        if kind not in SLOTS:
            raise ValueError(f"{token} names no kind of slot. The kinds are {', '.join(SLOTS)}")
        gap = "" if attached else " ?"
        return _Piece(gap + self._group(label, kind, SLOTS[kind]), starts=("",))

    def _group(self, label: str, kind: str, expression: str) -> str:
        self.groups.append((label, kind))
        return f"(?P<g{len(self.groups) - 1}>{expression})"


def _literal(word: str, attached: bool) -> str:
    """An English word stands between spaces or quotes. A Chinese word or a mark needs no space."""
    if word in (",", ":") or not word.isascii():
        not_longer = "".join(f"(?!{longer})" for longer in LONGER_WORDS.get(word, ()))
        return ("" if attached else " ?") + not_longer + re.escape(word).replace("_", " ")
    before = "" if attached else r"(?:^| |(?<=\x02))"
    spelling = re.escape(word).replace(r"\-", "[-‐‑– ]?").replace("'", "['’]")
    return rf"{before}{spelling}(?![^ \x00])"
