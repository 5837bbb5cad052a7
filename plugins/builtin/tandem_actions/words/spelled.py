"""Whether a field has only written a typed value in its own way."""

import calendar
import re

from tandem_actions.words.text import holds, plain

MIN_PHONE_DIGITS = 7
MAX_COUNTRY_CODE = 4
_MONTHS = {name.casefold(): str(number) for number, name in enumerate(calendar.month_abbr) if name}


def is_respelling(value: str, typed: str) -> bool:
    return any(same(value, typed) for same in (_same_figures, _same_time, _same_phone, _same_but_hidden))


def _same_time(value: str, typed: str) -> bool:
    return _time(typed) is not None and _time(typed) == _time(value)


def _time(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d\d?)(?::(\d\d)(?::00)?)? ?(?:([ap])\.?m\.?)?", plain(text))
    if not found or not (found[2] or found[3]):
        return None
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3] == "p" else 0)
    return hour, int(found[2] or 0)


def _same_phone(value: str, typed: str) -> bool:
    """`+1 (415) 555-0100` for 4155550100. A country's code takes the place of a leading zero."""
    ours = re.sub(r"\D", "", typed).lstrip("0")
    theirs = re.sub(r"\D", "", value)
    is_long = MIN_PHONE_DIGITS <= len(ours) >= len(theirs) - MAX_COUNTRY_CODE
    return is_long and value.startswith("+") and theirs.endswith(ours)


def _same_but_hidden(value: str, typed: str) -> bool:
    """`•••-••-6789` for 123-45-6789."""
    shown = re.sub(r"[\s-]", "", value)
    whole = re.sub(r"[\s-]", "", typed)
    return len(shown) == len(whole) and all(a == b or a in "•*●" for a, b in zip(shown, whole, strict=True))


def _same_figures(value: str, typed: str) -> bool:
    """`2031-01-07` and `Jan 7, 2031`, or `1234.5` and `1.234,50 €`."""
    ours, theirs = _date_parts(typed), _date_parts(value)
    if ours and theirs:
        # Apps differ in the order of day and month, except after a year.
        years_first = all(re.match(r"\d{4}", text) for text in (typed, value))
        return ours == theirs if years_first else sorted(ours) == sorted(theirs)
    amount = re.fullmatch(r"\D*?(-?\d[\d.,' ]*)\D*", value)
    if not amount or not re.fullmatch(r"-?[\d.,]+", typed):
        return False
    digits = re.sub("[' ]", "", amount[1])
    return holds(digits, typed) or holds(digits.translate(str.maketrans(".,", ",.")), typed)


def _date_parts(text: str) -> list[int]:
    """The day, month and year as they are written. Empty if the text is not a date."""
    words = re.findall(r"\d+|[a-z]+", plain(text))
    numbers = [word if word.isdecimal() else _MONTHS.get(word[:3], "") for word in words]
    parts = [int(number) % 100 for number in numbers if number and len(number) <= 4]
    return parts if len(parts) == 3 else []
