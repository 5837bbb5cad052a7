"""Whether a field has only written a typed value in its own way."""

import re

from tandem_actions.words.dates import possible_days, read_moment
from tandem_actions.words.text import holds, plain

MIN_PHONE_DIGITS = 7
MAX_COUNTRY_CODE = 4


def is_respelling(value: str, typed: str) -> bool:
    return any(same(value, typed) for same in (_same_amount, _same_moment, _same_phone, _same_but_hidden))


def _same_moment(value: str, typed: str) -> bool:
    """`2031-01-07` and `Jan 7, 2031`, or `14:30` and `2:30 PM`. Apps differ in the order of day and month."""
    ours = read_moment(plain(typed))
    theirs = read_moment(plain(value))
    if (ours.minute, ours.second) != (theirs.minute, theirs.second):
        return False
    if not ours.date_text and not theirs.date_text:
        return ours.minute is not None
    # One of the two may have words around it, such as a weekday in another language.
    if (ours.leftover and theirs.leftover) or re.search(r"\d", ours.leftover + theirs.leftover):
        return False
    return bool(possible_days(ours.parts) & possible_days(theirs.parts))


def _same_phone(value: str, typed: str) -> bool:
    """`+1 (415) 555-0100` for 4155550100. A country's code takes the place of a leading zero."""
    ours = re.sub(r"\D", "", typed).lstrip("0")
    theirs = re.sub(r"\D", "", value)
    is_long = len(ours) >= max(MIN_PHONE_DIGITS, len(theirs) - MAX_COUNTRY_CODE)
    return is_long and value.startswith("+") and theirs.endswith(ours)


def _same_but_hidden(value: str, typed: str) -> bool:
    """`•••-••-6789` for 123-45-6789."""
    shown = re.sub(r"[\s-]", "", value)
    whole = re.sub(r"[\s-]", "", typed)
    return len(shown) == len(whole) and all(a == b or a in "•*●" for a, b in zip(shown, whole, strict=True))


def _same_amount(value: str, typed: str) -> bool:
    """`1234.5` and `1.234,50 €`."""
    amount = re.fullmatch(r"\D*?(-?\d[\d.,' ]*)\D*", value)
    if not amount or not re.fullmatch(r"-?[\d.,]+", typed):
        return False
    digits = re.sub("[' ]", "", amount[1])
    return holds(digits, typed) or holds(digits.translate(str.maketrans(".,", ",.")), typed)


def figure_in(text: str) -> float | None:
    """The number in a text that has exactly one, such as `$1,200` or `73 %`."""
    figures = re.findall(r"-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?", plain(text))
    return float(figures[0].replace(",", "")) if len(figures) == 1 else None


def same_setting(shown: str, wanted: str) -> bool:
    """Whether a slider stands where it should. Either text may leave out the unit, but `2 days` is not `2 weeks`."""
    if plain(shown) == plain(wanted):
        return True
    if figure_in(wanted) is None or figure_in(shown) != figure_in(wanted):
        return False
    units = [re.sub(r"[\W\d]", "", plain(text)) for text in (shown, wanted)]
    return not all(units) or units[0] == units[1]
