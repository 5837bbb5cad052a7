"""One text as a number, a date or a truth value. What may be read in two ways is not guessed."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from tandem_actions.words.dates import read_moment
from tandem_actions.words.quantities import Time, amounts_in, times_in
from tandem_actions.words.text import plain
from tandem_actions.words.truth import truth_of
from tandem_core.schema import Mismatch

T = TypeVar("T")

SHOWN_CHARACTERS = 60

_BLANKS = ("", "-", "--", "n/a", "none", "null", "无")
_SHORT_TRUTHS = {"on": True, "y": True, "1": True, "off": False, "n": False, "0": False}
"""These mean yes and no only where a schema says that they must."""
_STATED = {".": "point", ",": "comma", "DMY": "day first", "MDY": "month first"}
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)")
_PRICE_WITH_A_POINT = re.compile(r"[-(]?(?:us)?[$£¥₹] ?-?\d{1,3},\d{3}\)?")
"""Where these signs come first, a comma sets off thousands."""


class Ambiguous(Mismatch):
    """Nothing says which of two readings is meant."""


def is_blank(text: str) -> bool:
    return plain(text) in _BLANKS


def as_boolean(text: str) -> bool:
    truth = _SHORT_TRUTHS.get(plain(text), truth_of(text))
    if truth is None:
        raise Mismatch(f"{_quoted(text)} is neither yes nor no")
    return truth


def as_time(text: str) -> str:
    moment = read_moment(plain(text[:SHOWN_CHARACTERS]))
    if moment.minute is None or moment.date_text.strip() or not _is_of_one_day(moment.minute * 60 + moment.second):
        raise Mismatch(f"{_quoted(text)} is not a time of day")
    return (datetime.min + timedelta(minutes=moment.minute, seconds=moment.second)).time().isoformat()


def _is_of_one_day(second: int) -> bool:
    return second < timedelta(days=1).total_seconds()


class Column:
    """The texts that stand for one thing in all rows. Some may show how the others are written."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = {plain(text) for text in texts}

    def number(self, text: str, whole: bool, stated: Mapping[str, Any]) -> int | float:
        """`stated` has the schema's keywords for notations."""
        readings = self._numbers(plain(text), whole)
        if not readings:
            raise Mismatch(f"{_quoted(text)} is not {'a whole number' if whole else 'a number'}")
        shown = self._whole_notations if whole else self._notations
        number = _the_one(text, readings, shown, stated, "x-decimal-mark")
        return int(number) if number == number.to_integral_value() else float(number)

    def day(self, text: str, with_time: bool, stated: Mapping[str, Any]) -> str:
        if _ISO_MOMENT.fullmatch(text):
            return text.replace(" ", "T") if with_time else text[:10]
        readings = _times(plain(text))
        if not readings:
            raise Mismatch(f"{_quoted(text)} is not a date with its full year")
        second = next(iter(readings.values())).second
        days = {order: time.day for order, time in readings.items()}
        day = _the_one(text, days, self._date_orders, stated, "x-date-order")
        if not with_time:
            return day.isoformat()
        if second is None or not _is_of_one_day(second):
            raise Mismatch(f"{_quoted(text)} has no time of day")
        return (datetime.combine(day, datetime.min.time()) + timedelta(seconds=second)).isoformat()

    def _numbers(self, text: str, whole: bool) -> dict[str, Decimal]:
        """What the text may mean, by its decimal mark."""
        readings = {mark: amount.number for mark, amount in amounts_in(text.removeprefix("#")).items()}
        if len(set(readings.values())) > 1:
            # A column that has a plain 950 does not pad 1.2 to 1.200.
            is_padded = re.search(r"[.,]\d\d0\b", text) is not None and self._has_plain_numbers
            if is_padded or _PRICE_WITH_A_POINT.fullmatch(text):
                mark = max(readings, key=lambda mark: abs(readings[mark]))
                readings = {mark: readings[mark]}
        return {mark: number for mark, number in readings.items() if not whole or number == int(number)}

    @cached_property
    def _has_plain_numbers(self) -> bool:
        return any(re.fullmatch(r"\D*[1-9]\d{0,2}\D*", text) for text in self._texts)

    @cached_property
    def _notations(self) -> set[str]:
        return _sure([self._numbers(text, whole=False) for text in self._texts])

    @cached_property
    def _whole_notations(self) -> set[str]:
        return _sure([self._numbers(text, whole=True) for text in self._texts])

    @cached_property
    def _date_orders(self) -> set[str]:
        """A month's name says nothing of the order of figures."""
        return _sure([_times(text) for text in self._texts if not re.search("[a-z]{3}", text)])


def _times(text: str) -> dict[str, Time]:
    """`Today` may be another day where the app runs."""
    return times_in(text) if any(map(str.isdigit, text)) else {}


def _sure(readings: Sequence[Mapping[str, object]]) -> set[str]:
    """The notations that some text must be read in."""
    return {next(iter(ways)) for ways in readings if len(ways) == 1}


def _the_one(text: str, readings: Mapping[str, T], shown: set[str], stated: Mapping[str, Any], keyword: str) -> T:
    meanings = set(readings.values())
    if len(meanings) > 1:
        notations = {_STATED[stated[keyword]]} if keyword in stated else shown
        meanings = {meaning for notation, meaning in readings.items() if notation in notations} or meanings
    if len(meanings) > 1:
        ways = {said: str(readings[way]).removesuffix(".0") for said, way in _STATED.items() if way in readings}
        options = ", or ".join(f'"{keyword}": "{said}" for {meaning}' for said, meaning in ways.items())
        raise Ambiguous(f"{_quoted(text)} can be read in two ways. Add to the schema {options}")
    return meanings.pop()


def _quoted(text: str) -> str:
    return f'"{text[:SHOWN_CHARACTERS]}"'
