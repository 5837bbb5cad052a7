"""Reading a date or a time of day, however a person, an app or a spreadsheet has written it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from attrs import frozen

from tandem_actions.words.text import plain

MAX_DATE_LENGTH = 60

# In English, German, French and Spanish.
_MONTH_NAMES = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_PART = re.compile(rf"\d{{1,4}}(?!\d)|{'|'.join(sorted(_MONTHS, key=len, reverse=True))}")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day)?\b|(?:星期|周).")
_SEPARATORS = re.compile(r"(?:[-/.,年月日 t]|st|nd|rd|th|de|of)*")
_TIME = re.compile(
    r"""
    (?P<chinese_half> 上午|下午 )? [ ]? (?<!\d) (?P<hour> \d\d? )
    (?: [:时] (?P<minute> \d\d ) (?: [:分] (?P<second> \d\d ) (?:\.\d+)? )? [分秒z]? | (?= [ ]? [ap]\.?m ) )
    [ ]? (?: (?P<half> [ap] ) \.?m\.? )? $
    """,
    re.VERBOSE,
)
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_RANGE_JOINT = re.compile(r"\s+(?:to|until|through|-)\s+|\s*[–—~→至到]\s*", re.IGNORECASE)
_MONTH_AND_YEAR = re.compile(
    rf"""
    \b (?P<name_before> {"|".join(_MONTHS)} ) [ ,.]* (?:de[ ])? (?P<year_after> [12]\d{{3}} ) \b
    | \b (?P<year_before> [12]\d{{3}} ) [ ,.]* (?P<name_after> {"|".join(_MONTHS)} ) \b
    | \b (?P<year_of_number> [12]\d{{3}} ) [ ]? [年/.-] [ ]? (?P<number> 1[0-2] | 0?[1-9] ) (?![\d/.-])
    """,
    re.VERBOSE,
)
_ORDERS = ((0, 1, 2), (2, 1, 0), (2, 0, 1))
"""Where the year, the month and the day may stand among a date's three parts."""


class Part(NamedTuple):
    """One of a date's numbers."""

    number: int
    is_month_name: bool = False


@frozen
class Moment:
    date_text: str
    """The text without its weekday and its time."""
    parts: tuple[Part, ...]
    """The numbers and months' names in that, as they are written. A whole date has three."""
    leftover: str
    """What else is in it. Empty if that is only separators, so that the text is nothing but a date or a time."""
    minute: int | None
    """Of the day. None if the text ends in no time."""
    second: int


def read_moment(text: str) -> Moment:
    """`text` is in lower case, with single spaces."""
    text = _WEEKDAY.sub("", text).strip()
    minute = None
    second = 0
    time = _TIME.search(text)
    if time:
        minute = _hour(time) * 60 + int(time["minute"] or 0)
        second = int(time["second"] or 0)
        text = text[: time.start()]
    parts = tuple(Part(_MONTHS[word], True) if word in _MONTHS else Part(int(word)) for word in _PART.findall(text))
    rest = _PART.sub(" ", text)
    return Moment(text, parts, "" if _SEPARATORS.fullmatch(rest) else rest, minute, second)


def is_same_time(one: str, other: str) -> bool:
    """Whether both are nothing but one time of day, as `14:30` and `2:30 PM` are."""
    moment = read_moment(plain(one))
    return moment.minute is not None and not moment.date_text and moment == read_moment(plain(other))


def _hour(time: re.Match[str]) -> int:
    hour = int(time["hour"])
    half = time["chinese_half"] or time["half"]
    if not half:
        return hour
    return hour % 12 + (12 if half in ("p", "下午") else 0)


def possible_days(parts: Sequence[Part]) -> set[date]:
    """Each day that three parts may name, as nothing says which of them comes first, nor in which century."""
    days: set[date] = set()
    if len(parts) != 3:
        return days
    for order in _ORDERS:
        year, month, day = (parts[place] for place in order)
        if year.is_month_name or day.is_month_name:
            continue
        for century in (1900, 2000) if year.number < 100 else (0,):
            with suppress(ValueError):
                days.add(date(century + year.number, month.number, day.number))
    return days


def read_days(text: str) -> list[date]:
    """The days that a text may name if it is nothing but a date with its full year: two for 04/05/2031."""
    if len(text) > MAX_DATE_LENGTH or not _YEAR.search(text):
        return []
    moment = read_moment(plain(text))
    return [] if moment.leftover or moment.minute is not None else sorted(possible_days(moment.parts))


def split_range(text: str) -> list[str]:
    """The two ends of `200 to 650`, or else only the text."""
    ends = _RANGE_JOINT.split(text.strip())
    return ends if len(ends) == 2 else [text]


def read_period(text: str) -> list[date]:
    """The day that a text names beyond doubt, or the two days of a range. Otherwise empty."""
    readings = [read_days(end) for end in split_range(text)]
    return [days[0] for days in readings] if all(len(days) == 1 for days in readings) else []


def months_in(text: str) -> list[date]:
    """The first day of each month that a calendar's heading names, as in `March 2031` or `2031年3月`."""
    months = []
    for found in _MONTH_AND_YEAR.finditer(plain(text)):
        year = found["year_after"] or found["year_before"] or found["year_of_number"]
        month = int(found["number"]) if found["number"] else _MONTHS[found["name_before"] or found["name_after"]]
        months.append(date(int(year), month, 1))
    return months


def day_in(label: str) -> date | None:
    """The one day that a label names among other words, as in `Choose Monday, October 28th, 2030`."""
    words = re.findall(r"\d+|[^\W\d]+", plain(label))
    parts = [Part(_MONTHS[w], True) if w in _MONTHS else Part(int(w)) for w in words if w in _MONTHS or w.isdecimal()]
    days = possible_days(parts) if _YEAR.search(label) else set()
    return days.pop() if len(days) == 1 else None


def shows_day(value: str, day: date) -> bool:
    """Whether a field's text may be that day, in any order of its parts, and with or without its year or a time."""
    parts = read_moment(plain(value)).parts
    if len(parts) == 2 and any(part.is_month_name for part in parts):
        parts = (*parts, Part(day.year))
    return day in possible_days(parts)


def write_day(day: date) -> str:
    return f"{day.day} {_MONTH_NAMES[day.month - 1].split()[0].title()} {day.year}"
