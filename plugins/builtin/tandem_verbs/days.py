"""Reading a day or a range back from a date picker, which writes it in its own way."""

import re

from tandem_actions.screen.calendars import calendar_days
from tandem_actions.screen.fields import date_part_of, dates_from, end_of_range, text_of_date
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, achieved_if
from tandem_actions.words.date_parts import values_for
from tandem_actions.words.dates import read_days, read_period, shows_day, split_range
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen


def may_open_calendar(node: Node, text: str, screen: Screen) -> bool:
    """Whether the text is a day or a range, and the node a button that only opens something."""
    is_opener = node.role == "button" and "collapsed" in node.states
    return is_opener and screen.view.surface == "browser" and bool(read_period(text))


def read_back(field: Node, text: str, screen: Screen) -> Verdict | None:
    """None if the text is not a date, and the field has no parts for one."""
    ends = split_range(text)
    if dates := dates_from(field, screen)[: len(ends)]:
        shown = " to ".join(text_of_date(parts, screen) for parts in dates)
        is_right = len(dates) == len(ends) and all(map(_parts_hold, dates, ends)) if text else not shown
        return achieved_if(is_right, f'the field holds "{shown}"')
    if not all(map(read_days, ends)):
        return None
    values = split_range(field.value or field.name)
    second = end_of_range(field, screen)
    if len(values) < len(ends) and second:
        values.append(second.value or "")
    days = read_period(text)
    is_right = len(values) == len(days) and all(map(shows_day, values, days))
    # A field may part the numbers that were typed by signs of its own.
    is_right = is_right or (not days and _numbers_in(" ".join(values)) == _numbers_in(text))
    shown = " to ".join(values) if field.value or field.role == "button" else ""
    evidence = f'the field holds "{shown[:QUOTED_CHARACTERS]}"'
    if not is_right and second and len(ends) == 1 and (not second.name or second.parent == field.parent):
        evidence += f'. If it starts a range, give both days at once: type "{text} to ..." into it'
    return achieved_if(is_right, evidence)


def awaits_end_of_range(field: Node, text: str, screen: Screen) -> bool:
    """Many a range shows its first day only once the second is picked. Its calendar stays open for that."""
    is_one_day = len(read_period(text)) == 1 and "editable" in field.states
    return is_one_day and end_of_range(field, screen) is not None and any(calendar_days(screen, Phrase.literal(text)))


def _numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def _parts_hold(parts: list[Node], text: str) -> bool:
    held = {date_part_of(part): part.value or "" for part in parts}
    wanted = values_for(text, list(held))
    return bool(wanted) and all(held[part].lstrip("0").upper() == value.lstrip("0") for part, value in wanted.items())
