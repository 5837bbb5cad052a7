"""Checking the values that a model gives against what the run has shown it."""

import re
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from tandem_actions.screen.reading import shown_text
from tandem_actions.words.quantities import amounts_in, times_in
from tandem_actions.words.text import mentions, plain
from tandem_core.schema import place_of
from tandem_core.screen import Screen
from tandem_core.stages import Situation

_JUDGEMENTS = ("", "yes", "no", "true", "false", "是", "否")
_FIGURE = re.compile(r"(?<![a-z\d])(?:-[$€£¥]?)?\d+(?:[.,']\d+)*|\([$€£¥]?\d[\d.,]*\)")
_SPACED_FIGURE = re.compile(r"-?\d{1,3}(?: \d{3})+(?:[.,]\d+)?")
_DATE = re.compile(
    r"\d{1,4}[-/.年] ?\d\d?[-/.月] ?\d{1,4}|\d\d?(?:st|nd|rd|th|\.)?[ -][^\W\d]{3,10}\.?,?[ -]\d{4}"
    r"|[^\W\d]{3,10}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}"
)

Path = tuple[str | int, ...]


def unseen_values(outputs: Mapping[str, Any], derived: Collection[str], situation: Situation) -> list[str]:
    """Each value that stands nowhere in the run, with its place. A field that is `derived` need not."""
    sources = _Sources(situation)
    unseen = []
    for path, value in _values_in(outputs, ()):
        field = next(part for part in reversed(path) if isinstance(part, str))
        if field not in derived and place_of(path) not in derived and not sources.show(value):
            unseen.append(f"{place_of(path)} = {str(value)[:80]!r}")
    return unseen


def _values_in(value: Any, path: Path) -> Iterator[tuple[Path, str | float]]:
    if isinstance(value, Mapping | list):
        for part, inner in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _values_in(inner, (*path, part))
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield path, value


class _Sources:
    """The screens that the run remembers, what its steps have read, and what its commands have printed."""

    def __init__(self, situation: Situation) -> None:
        screens = {screen.digest: screen for _, screen in (*situation.seen, (0, situation.screen))}
        texts = [text for screen in screens.values() for text in _texts_of(screen)]
        for attempt in situation.history:
            if attempt.verdict:
                texts += [str(value) for _, value in _values_in(attempt.verdict.outputs, ())]
            if attempt.receipt:
                texts += [
                    attempt.receipt.stdout,
                    attempt.receipt.stderr,
                    *(file.path for file in attempt.receipt.files),
                ]
        self._text = "\n".join(map(plain, "\n".join(texts).split("\n")))
        # With a schema, code converts what the model copies. So a reading of the model's own must be the only one.
        self._is_strict = situation.task.schema is not None

    def show(self, value: str | float) -> bool:
        if not isinstance(value, str):
            return Decimal(str(value)) in self._numbers
        text = plain(value)
        if text in _JUDGEMENTS or text in self._lines or self._mentions(text):
            return True
        if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
            return Decimal(text) in self._numbers
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return any(time.day in self._days for time in times_in(text).values())
        listed = re.split(r", and |, | and |; |、", text)
        return len(listed) > 1 and all(map(self._mentions, listed))

    def _mentions(self, text: str) -> bool:
        """The quick search comes first, since there may be thousands of values."""
        return text.replace(" ", "") in self._squeezed and mentions(self._text, text)

    @cached_property
    def _lines(self) -> set[str]:
        return set(self._text.split("\n"))

    @cached_property
    def _squeezed(self) -> str:
        return "".join(self._text.split())

    @cached_property
    def _numbers(self) -> set[Decimal]:
        figures = {*_FIGURE.findall(self._text), *_SPACED_FIGURE.findall(self._text)}
        figures |= {figure.strip("()") for figure in figures}
        readings = ({amount.number for amount in amounts_in(figure).values()} for figure in figures)
        return {number for ways in readings if len(ways) == 1 or not self._is_strict for number in ways}

    @cached_property
    def _days(self) -> set[date]:
        readings = ({time.day for time in times_in(text).values()} for text in set(_DATE.findall(self._text)))
        return {day for ways in readings if len(ways) == 1 or not self._is_strict for day in ways}


def _texts_of(screen: Screen) -> Iterator[str]:
    view = screen.view
    yield from (shown_text(screen), view.url, view.title)
    yield from (text for tab in view.tabs for text in (tab.title, tab.url))
    for node in screen.nodes:
        yield from (node.name, node.url, *node.aliases, *node.options, *node.states)
