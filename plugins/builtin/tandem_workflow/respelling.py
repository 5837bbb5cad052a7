"""Recognising a cell after a spreadsheet has saved it in its own way.

A cell's meanings are strings, and two cells match if they share one. Ledgers store fingerprints of these strings, so
the form of an existing one must not change.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from tandem_actions.words.dates import Part, possible_days, read_moment

_OTHER_MONTH = re.compile(r"(\d\d?)[-./ ]+[^\W\d]{3,12}[-./ ]+(?:\d\d)?(\d\d)")
"""A day and a year around what may be a month's name in another language."""
_AMOUNT = re.compile(r"[-+($€£¥]* ?(\d[\d., ]{0,40}?) ?([-%$€£¥元)]?)")
_SCIENTIFIC = re.compile(r"[-+]?(\d(?:[.,]\d{1,20})?e[-+]?\d{1,3})")
_KEPT_DIGITS = 15
"""A spreadsheet keeps this many digits of a number."""
_LONG_NUMBER = 12
"""From this many digits on, a spreadsheet shows only the first six, with an exponent."""
_SHORTEST_CUT = 8
"""In columns of a terminal. Ann is another person than Anna, not a cut."""
_USUAL_LIMITS = (500, 512, 1000, 1024, 2000, 2048, 4000, 4096, 8000, 8192, 32_767)
_CUT_LENGTHS = (*range(1, 257), *(limit - less for limit in _USUAL_LIMITS for less in (0, 1)))
_DAY_ZERO = date(1899, 12, 30)
_MINUTES = 24 * 60


def meanings(cell: str) -> set[str]:
    """What the cell may stand for. 007 and 7 share a meaning, as do 2031-03-04, 3/4/31, 4-Mar-31 and 47911."""
    text = _tidy(cell)
    return _meanings(text) | _without_month(text, known="as a number", unknown="as a word")


def _meanings(text: str) -> set[str]:
    found = {text, text.removesuffix("...").rstrip(), *_numbers(text)}
    found.update(f"~{_sign(text)}{number}" for value in _values(text) for number in _precisions(value))
    parts, minute = _moment(text)
    for day in possible_days(parts):
        found.add(f"{_serial(day)} {minute}" if minute else _serial(day))
    if minute is not None and not parts:
        found.add(f"0 {minute}")
    if len(parts) == 2:
        found.add(_pair(parts[0].number, parts[1].number))
    return found


def respellings(cell: str) -> set[str]:
    """The meanings of all that a spreadsheet may make of the cell, which may say less or more than it did."""
    text = _tidy(cell)
    found = _meanings(text) | _without_month(text, known="as a word", unknown="as a number")
    found.add(_tidy(cell.encode("ascii", "replace").decode()))  # Saved in an encoding that lacks it.
    found.add(_tidy(cell.encode(errors="replace").decode("cp1252", "replace")))  # Opened in the wrong one.
    parts, _ = _moment(text)
    if len(parts) == 2:  # Completed with this year, or with the first of the month.
        first, second = parts
        for whole in ([first, second, Part(date.today().year)], [first, second, Part(1)], [first, Part(1), second]):
            found.update(map(_serial, possible_days(whole)))
    for day in possible_days(parts):  # Shown without its time, its year or its day.
        found |= {_serial(day), _pair(day.month, day.day), _pair(day.month, day.year)}
    return found


def _without_month(text: str, known: str, unknown: str) -> set[str]:
    """The day and the year, tagged by whether the month could be read. `4-mag-31` may be the 4th of any month."""
    parts, _ = _moment(text)
    days = possible_days(parts)
    other = _OTHER_MONTH.fullmatch(text)
    if other and not days:
        return {f"{int(other[1])} {unknown} {int(other[2])}"}
    return {f"{day.day} {known} {day.year % 100}" for day in days}


def shortenings(cell: str) -> set[str]:
    """The meanings of what is left of the cell once it has been rounded or cut.

    Even as fingerprints these give the cell away, one character after another. Never keep them of a secret.
    """
    text = _tidy(cell)
    rounded = {f"~{_sign(text)}{number}" for value in _values(text) for number in _roundings(value)}
    return rounded | set(_cuts(cell))


def _roundings(value: Decimal) -> Iterator[Decimal]:
    """The value with each smaller number of digits. A Decimal keeps its precision: 20 may be 19.99, and 20.00 not."""
    digits = len(value.as_tuple().digits)
    for rounding in (ROUND_HALF_UP, ROUND_DOWN):
        exact = Context(prec=digits + 1, rounding=rounding)
        last_place = value.adjusted() - digits + 1
        for place in range(last_place + 1, max(value.adjusted(), 0) + 1):
            yield value.quantize(Decimal(f"1e{place}"), context=exact)
    if digits > _KEPT_DIGITS:  # Passed through a floating-point number.
        yield Decimal(repr(float(value)))
        yield Decimal(float(value)).to_integral_value()


def _precisions(value: Decimal) -> Iterator[Decimal]:
    """The value as it is written, and without the zeros that a spreadsheet puts in place of lost digits."""
    yield value
    digits = len(value.as_tuple().digits)
    for least, kept in ((_KEPT_DIGITS + 1, _KEPT_DIGITS), (_LONG_NUMBER, 6)):
        shorter = Context(prec=kept).plus(value)
        if digits >= least and shorter == value:
            yield shorter


def _cuts(cell: str) -> Iterator[str]:
    for length in _CUT_LENGTHS:
        if length >= len(cell):
            return
        kept = cell[:length]
        width = length + sum(unicodedata.east_asian_width(character) == "W" for character in kept)
        # Customer 1 is the neighbour of Customer 10. Only a long number loses its end.
        is_neighbour = cell[length - 1 :].isdigit() and not (length >= _LONG_NUMBER and kept[-_LONG_NUMBER:].isdigit())
        if width >= _SHORTEST_CUT and not is_neighbour:
            yield _tidy(kept)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().removeprefix("'").replace("\u2212", "-").split())


def _pair(*values: int) -> str:
    return str(sorted(value % 100 for value in values))


def _sign(text: str) -> str:
    return "-" if re.match(r"[$€£¥ ]*[-(]", text) or text.endswith("-") else ""


def _values(text: str) -> Iterator[Decimal]:
    """The number without its sign, with either mark as the decimal one. A percentage is also its hundredth."""
    scientific = _SCIENTIFIC.fullmatch(text)
    if scientific:
        yield Decimal(scientific[1].replace(",", "."))
    amount = _AMOUNT.fullmatch(text)
    if not amount:
        return
    for point, grouping in (".,", ",."):
        digits = re.sub(rf" |[{grouping}](?=\d{{3}}|\d\d[{grouping}])", "", amount[1]).replace(point, ".")
        if re.fullmatch(r"\d+(\.\d*)?", digits) and grouping not in amount[1].partition(point)[2]:
            yield Decimal(digits)
            if amount[2] == "%":
                yield Decimal(digits).scaleb(-2)


def _numbers(text: str) -> Iterator[str]:
    """The value, however many zeros it is written with. A fraction may also be a time of day."""
    for number in _values(text):
        yield f"{_sign(text)}{number.normalize():f}"
        if number < 100_000 and number % 1:
            yield f"{_sign(text)}{Context(prec=_KEPT_DIGITS).normalize(number):f}"  # 0.1 as 0.10000000000000001
            day, minute = divmod(round(number * _MINUTES * 60) // 60, _MINUTES)
            yield f"{_sign(text)}{day} {minute}"


def _moment(text: str) -> tuple[Sequence[Part], int | None]:
    """A date's parts and the minute of the day. Nothing for an amount or any other text."""
    moment = read_moment(text)
    is_amount = _AMOUNT.fullmatch(moment.date_text) and moment.date_text.count(".") != 2
    if moment.leftover or is_amount:
        return (), None
    return moment.parts, moment.minute


def _serial(day: date) -> str:
    """The number that a spreadsheet stores for the day."""
    return str((day - _DAY_ZERO).days)
