"""Dates and times that stand in a small field for each part: the day, the month, the year, the hour and so on."""

import re
from collections.abc import Sequence

from tandem_actions.words.dates import possible_days, read_moment
from tandem_actions.words.text import plain

_DAY = ("day", "month", "year")
_TIME = ("hour", "minute")
_NAMES = {
    "day": "day|dd|tag|jour|día|日",
    "month": "month|mm|monat|mois|mes|月",
    "year": "year|yyyy|jahr|année|año|年",
    "hour": "hours?|hh|时",
    "minute": "minutes?|分",
    "second": "seconds?|秒",
    "half": "meridiem|am/pm",
}
_PATTERNS = {part: re.compile(rf"(?:{words})\s*(?:[,*(]|$)") for part, words in _NAMES.items()}


def part_named(name: str) -> str:
    """Which part a field's name or placeholder says that it holds, as `month, Due date` does. Otherwise ""."""
    return next((part for part, pattern in _PATTERNS.items() if pattern.match(plain(name))), "")


def split_into_moments(parts: Sequence[str]) -> list[list[str]]:
    """The leading parts, cut into whole dates or times. A range has two."""
    moments: list[list[str]] = [[]]
    for part in parts:
        if not part:
            break
        if part in moments[-1]:
            moments.append([])
        moments[-1].append(part)
    whole = []
    for moment in moments:
        if not (set(_DAY) <= set(moment) or set(_TIME) <= set(moment)):
            break
        whole.append(moment)
    return whole


def is_moment(text: str) -> bool:
    """Whether the text is nothing but a date with its full year, a time, or both."""
    moment = read_moment(plain(text))
    if moment.leftover:
        return False
    has_year = any(part.number >= 1000 for part in moment.parts)
    return has_year and bool(possible_days(moment.parts)) if moment.parts else moment.minute is not None


def values_for(text: str, order: Sequence[str]) -> dict[str, str]:
    """What the parts in this order must hold to say the text. Empty if they have no room for it."""
    if not is_moment(text):
        return {}
    moment = read_moment(plain(text))
    numbers: dict[str, int] = {}
    days = possible_days(moment.parts)
    if len(days) == 1:
        (day,) = days
        numbers = {"day": day.day, "month": day.month, "year": day.year}
    elif days:
        # 04/05/2031 can only be meant in the order in which the parts stand.
        in_order = [part for part in order if part in _DAY]
        if in_order[-1:] != ["year"]:
            return {}
        numbers = {part: written.number for part, written in zip(in_order, moment.parts, strict=False)}
    values = {}
    if moment.minute is not None:
        hour, minute = divmod(moment.minute, 60)
        numbers |= {"hour": hour, "minute": minute}
        if "second" in order or moment.second:
            numbers["second"] = moment.second
        if "half" in order:
            numbers["hour"] = hour % 12 or 12
            values["half"] = "AM" if hour < 12 else "PM"
    values |= {part: f"{number:02}" for part, number in numbers.items()}
    return values if set(values) <= set(order) else {}
