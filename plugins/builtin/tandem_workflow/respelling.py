"""Knowing a cell again after a spreadsheet has saved it in its own way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

_MONTHS = (
    "january januar janvier enero|february februar février febrero|march märz mrz mars marzo|april avril abril"
    "|may mai mayo|june juni juin junio|july juli juillet julio|august août agosto|september septembre septiembre"
    "|october oktober octobre octubre|november novembre noviembre|december dezember décembre diciembre"
)
"""In English, German, French and Spanish."""
_MONTH_OF = {
    name[:length]: number
    for number, names in enumerate(_MONTHS.split("|"), 1)
    for name in names.split()
    for length in (3, 4, None)
}
_PART = re.compile(rf"\d{{1,4}}(?!\d)|{'|'.join(sorted(_MONTH_OF, key=len, reverse=True))}")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day)?\b|(?:星期|周).")
_BETWEEN_PARTS = re.compile(r"(?:[-/.,年月日 t]|st|nd|rd|th|de|of)*")
_TIME = re.compile(r"(上午|下午)? ?(?<!\d)(\d\d?)[:时](\d\d)(?:[:分]\d\d(?:\.\d+)?)?[分秒z]? ?([ap]m)?$")
_AMOUNT = re.compile(r"[-+($€£¥]* ?(\d[\d., ]{0,40}?) ?([%$€£¥)]?)")
_DAY_ZERO = date(1899, 12, 30)
_MINUTES = 24 * 60


def meanings(cell: str) -> set[str]:
    """What the cell may stand for. 007 and 7 share a meaning, as do 2031-03-04, 3/4/31, 4-Mar-31 and 47911."""
    text = _tidy(cell)
    parts, minute = _moment(text)
    days = [f"{day}" if not minute else f"{day} {minute}" for day in _days(parts)]
    alone = [f"0 {minute}"] if minute is not None and not parts else []
    pair = [_pair(*(value for value, _ in parts))] if len(parts) == 2 else []
    return {text, *_numbers(text), *days, *alone, *pair}


def respellings(cell: str) -> set[str]:
    """The meanings of all that a spreadsheet may make of the cell, which may say less or more than it did."""
    parts, _ = _moment(_tidy(cell))
    found = meanings(cell) | {_tidy(cell.encode("ascii", "replace").decode())}  # Saved in an encoding that lacks it.
    found.add(_tidy(cell.encode(errors="replace").decode("cp1252", "replace")))  # Opened in the wrong one.
    if len(parts) == 2:  # Completed with this year, or with the first of the month.
        (first, second), year, one = parts, (date.today().year, False), (1, False)
        for whole in ([first, second, year], [first, second, one], [first, one, second]):
            found.update(map(str, _days(whole)))
    for serial in _days(parts):  # Shown without its time, its year or its day.
        day = date.fromordinal(_DAY_ZERO.toordinal() + serial)
        found |= {str(serial), _pair(day.month, day.day), _pair(day.month, day.year)}
    return found


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().removeprefix("'").split())


def _pair(*values: int) -> str:
    return str(sorted(value % 100 for value in values))


def _numbers(text: str) -> Iterator[str]:
    """With either mark as the decimal one. A fraction may also be a time of day."""
    if not (amount := _AMOUNT.fullmatch(text)):
        return
    for point, grouping in (".,", ",."):
        digits = re.sub(rf" |[{grouping}](?=\d{{3}}|\d\d[{grouping}])", "", amount[1]).replace(point, ".")
        if re.fullmatch(r"\d+(\.\d*)?", digits) and grouping not in amount[1].partition(point)[2]:
            number = Decimal(digits)
            yield from (f"{value.normalize():f}" for value in (number, number / (100 if amount[2] == "%" else 1)))
            if number < 100_000 and number % 1:
                yield "{} {}".format(*divmod(round(number * _MINUTES * 60) // 60, _MINUTES))


def _moment(text: str) -> tuple[list[tuple[int, bool]], int | None]:
    """A date's numbers, each with whether it is a month's name, and the minute of the day. Nothing for other text."""
    minute, text = None, _WEEKDAY.sub("", text).strip()
    if time := _TIME.search(text):
        half = time[1] or time[4]
        hour = int(time[2]) % 12 + 12 * (half in ("pm", "下午")) if half else int(time[2])
        minute, text = hour * 60 + int(time[3]), text[: time.start()]
    if not _BETWEEN_PARTS.fullmatch(_PART.sub(" ", text)) or (_AMOUNT.fullmatch(text) and text.count(".") != 2):
        return [], None
    return [(_MONTH_OF.get(part) or int(part), part in _MONTH_OF) for part in _PART.findall(text)], minute


def _days(parts: Sequence[tuple[int, bool]]) -> Iterator[int]:
    """The serial number of each day that the parts may name, as nothing says which of them comes first."""
    for order in ((0, 1, 2), (2, 1, 0), (2, 0, 1)) if len(parts) == 3 else ():
        (year, named_year), (month, _), (day, named_day) = (parts[place] for place in order)
        for century in () if named_year or named_day else (1900, 2000) if year < 100 else (0,):
            with suppress(ValueError):
                yield (date(century + year, month, day) - _DAY_ZERO).days
