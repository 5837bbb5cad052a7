"""Date formats as fields state them to people: `DD/MM/YYYY`, `mm-dd-yy`, `TT.MM.JJJJ`."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from tandem_actions.words.dates import write_day

_DAY = "dd?|tt|jj"
_MONTH = "m{1,4}"
_YEAR = "yyyy|yy|aaaa|jjjj"
_GAP = r"[-/., ]{1,2}"
_ONE_DATE = (
    rf"(?:{_YEAR}){_GAP}{_MONTH}{_GAP}(?:{_DAY})|(?:(?:{_DAY}){_GAP}{_MONTH}|{_MONTH}{_GAP}(?:{_DAY})){_GAP}(?:{_YEAR})"
)
_FORMAT = re.compile(rf"\b(?:{_ONE_DATE})(?:\W{{1,3}}(?:{_ONE_DATE}))?\b(?![ ,t]+hh?\b)", re.IGNORECASE)


def format_in(hints: Iterable[str]) -> str:
    """The format of a day or of a range that a field's label or placeholder states, or ""."""
    return next((found[0] for found in map(_FORMAT.search, hints) if found), "")


def write_in_format(days: Sequence[date], stated: str) -> str:
    """The days as the format has them. Empty if it has room for more or fewer."""
    if len(re.findall(_ONE_DATE, stated, re.IGNORECASE)) != len(days):
        return ""
    remaining = iter(days)
    return re.sub(_ONE_DATE, lambda found: _write_day(next(remaining), found[0]), stated, flags=re.IGNORECASE)


def _write_day(day: date, stated: str) -> str:
    month_name = write_day(day).split()[1]
    parts = {
        "d": str(day.day),
        "m": str(day.month),
        "mm": f"{day.month:02}",
        "mmm": month_name[:3],
        "mmmm": month_name,
        "yy": f"{day.year % 100:02}",
    }
    parts |= dict.fromkeys(("dd", "tt", "jj"), f"{day.day:02}")
    parts |= dict.fromkeys(("yyyy", "aaaa", "jjjj"), str(day.year))
    return re.sub("[a-z]+", lambda letters: parts[letters[0]], stated.lower())
