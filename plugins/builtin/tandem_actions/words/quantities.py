"""Putting two numbers or two dates in order. A text with several readings is compared only if all of them agree."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from tandem_actions.words.dates import MAX_DATE_LENGTH, read_moment
from tandem_actions.words.text import plain

_AMOUNT = re.compile(
    r"""
    (?P<minus> - )? \+? [ ]? (?P<before> [a-z]{0,2}[$€£¥₹₩₽] | (?:[a-z]{3}|kr\.?)(?=[ ]) )? [ ]? (?P<late_minus> - )?
    (?P<digits> \d (?:[\d.,' ]*\d)? | \.\d+ ) [ ]? (?P<after> [^\W\d]+\.? (?:[ ][^\W\d]+)? | [%$€£¥₹₩₽] | °[cf]? )?
    """,
    re.VERBOSE,
)
_SCALES = re.compile(r"(?:[kmbt]|bn|mn|mio|thousand|million|billion|lakh|crore|cr|dr|[ap]m)\b|[万亿千百]")
"""Words after a number that change what it is worth, or say that it is no amount."""
_NOTATIONS = {
    "point": re.compile(r"(?P<whole>\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?P<part>\d+))?"),
    "comma": re.compile(r"(?P<whole>\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(?P<part>\d+))?"),
}
"""By the decimal mark."""
_DATE_ORDERS = {"year first": (0, 1, 2), "day first": (2, 1, 0), "month first": (2, 0, 1)}
_TODAY = ("today", "今天", "今日")
_FIRST_FULL_YEAR = 1000
_SHOWN_CHARACTERS = 60


class Undecided(ValueError):
    """Two texts cannot be compared. The message says why."""


class Amount(NamedTuple):
    number: Decimal
    unit: str


class Time(NamedTuple):
    day: date
    second: int | None
    """Of the day."""


def amounts_in(text: str) -> dict[str, Amount]:
    """What the text is worth in each notation that it follows."""
    in_brackets = re.fullmatch(r"\((.+)\)", text)  # As accountants write a negative amount.
    found = _AMOUNT.fullmatch(in_brackets[1] if in_brackets else text)
    if not found or _SCALES.match(found["after"] or "") or (in_brackets and in_brackets[1].isdecimal()):
        return {}
    sign = "-" if in_brackets or found["minus"] or found["late_minus"] else ""
    unit = found["before"] or (found["after"] or "").removesuffix("s")
    amounts = {}
    for notation, pattern in _NOTATIONS.items():
        if parts := pattern.fullmatch(found["digits"]):
            whole = re.sub(r"\D", "", parts["whole"])
            amounts[notation] = Amount(Decimal(f"{sign}{whole or 0}.{parts['part'] or 0}"), unit)
    return amounts


def times_in(text: str) -> dict[str, Time]:
    """The day that the text names in each order of its parts."""
    if text in _TODAY:
        return dict.fromkeys(_DATE_ORDERS, Time(date.today(), None))
    with_figures = text.replace("midnight", "0:00").replace("noon", "12:00").replace(" at ", " ")
    moment = read_moment(with_figures[:MAX_DATE_LENGTH])
    if moment.leftover or len(moment.parts) != 3 or len(text) > MAX_DATE_LENGTH:
        return {}
    second = None if moment.minute is None else moment.minute * 60 + moment.second
    times = {}
    for order, places in _DATE_ORDERS.items():
        year, month, day = (moment.parts[place] for place in places)
        if year.number >= _FIRST_FULL_YEAR and not day.is_month_name:
            with suppress(ValueError):
                times[order] = Time(date(year.number, month.number, day.number), second)
    return times


def _readings(text: str) -> dict[str, Any]:
    text = plain(text)
    return times_in(text) or amounts_in(text)


def notations_of(column: Iterable[str]) -> frozenset[str]:
    """Those that some text of a column must be read in: 25/04/2031 shows that 03/04/2031 is in April."""
    readings = map(_readings, set(column))
    return frozenset(next(iter(ways)) for ways in readings if len(ways) == 1)


def _values(text: str, shown: frozenset[str]) -> set[Any]:
    readings = _readings(text)
    if not readings:
        raise Undecided(f'"{text[:_SHOWN_CHARACTERS]}" is neither a number nor a date with its full year')
    readings = {way: value for way, value in readings.items() if way in shown} or readings
    if "point" in readings and "," in text and "comma" not in shown:
        return {readings["point"]}  # Hardly anyone means 1.2 by 1,200.
    return set(readings.values())


def is_date(text: str) -> bool:
    return bool(times_in(plain(text)))


def is_quantity(text: str) -> bool:
    return bool(_readings(text))


def orders(left: str, right: str, shown: frozenset[str] = frozenset()) -> set[int]:
    """For each way to read the two: -1 if the left is less or earlier, 0 if they are equal, and otherwise 1.

    `shown` are the notations of the left one's column.
    """
    found = set()
    for ours in _values(left, shown):
        for theirs in _values(right, frozenset()):
            if type(ours) is not type(theirs):
                raise Undecided(f'of "{left}" and "{right}", one is a date and the other a number')
            if isinstance(ours, Amount) and ours.unit and theirs.unit not in ("", ours.unit):
                raise Undecided(f'"{left}" and "{right}" are in different units')
            has_times = isinstance(ours, Time) and None not in (ours.second, theirs.second)
            one, other = (ours, theirs) if has_times else (ours[0], theirs[0])
            found.add((one > other) - (one < other))
    return found


def why_ambiguous(left: str, right: str, shown: frozenset[str] = frozenset()) -> str:
    text = left if len(_values(left, shown)) > 1 else right
    meanings = sorted(str(value[0]) for value in _values(text, frozenset()))
    return f'"{text}" may mean {" or ".join(meanings)}'
