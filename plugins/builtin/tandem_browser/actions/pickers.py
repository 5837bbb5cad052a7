"""Dates and times as people write them, in the form that their fields take."""

import contextlib
import re
import unicodedata
from datetime import datetime

FORMS = {
    "date": "a date as YYYY-MM-DD, such as 2031-04-25",
    "time": "a time as HH:MM, such as 14:30",
    "datetime-local": "a date and time as YYYY-MM-DDTHH:MM, such as 2031-04-25T14:30",
    "month": "a month as YYYY-MM, such as 2031-04",
    "week": "a week as YYYY-Www, such as 2031-W17",
    "color": "a colour as #rrggbb, such as #3366ff",
    "range": "a number from {min} to {max}, in steps of {step}",
}
"""What each kind of input that is not typed into takes."""

_DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
_TIMES = ("%H:%M", "%I:%M %p", "%I %p")
_PATTERNS = {
    "date": ("%Y-%m-%d", _DATES),
    "time": ("%H:%M", _TIMES),
    "datetime-local": ("%Y-%m-%dT%H:%M", tuple(f"{date} {time}" for date in _DATES for time in _TIMES)),
    "month": ("%Y-%m", ("%Y %m", "%m %Y", "%B %Y", "%b %Y")),
}


def readings(kind: str, text: str) -> list[str]:
    """The values that `text` may mean: two for 04/05/2031. What fits no pattern is left for the browser to judge."""
    form, patterns = _PATTERNS.get(kind, ("", ()))
    words = unicodedata.normalize("NFKC", text)
    words = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\d)(?=[ap]m\b)|[-/.,年月日]", " ", words, flags=re.I)
    found = set()
    for pattern in patterns:
        with contextlib.suppress(ValueError):
            found.add(datetime.strptime(" ".join(words.split()), pattern).strftime(form))
    return sorted(found) or [text.strip()]
