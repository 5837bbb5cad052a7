"""Giving a day to a field that is not a native date input, whatever format the field wants.

Nothing is guessed about the order of day and month. A field has a part for each, or states its format, or gets the
day from its own calendar. A field that does none of these is plain text, and gets the text as it was written.
"""

import re
from datetime import date

from tandem_actions.words.date_formats import format_in, write_in_format
from tandem_actions.words.date_parts import is_moment, part_named, split_into_moments, values_for
from tandem_actions.words.dates import MAX_DATE_LENGTH, read_days, read_period, split_range
from tandem_browser.actions import keys, text_fields
from tandem_browser.actions.calendars import Calendar, CannotTurn
from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.errors import Failed
from tandem_core.protocol import Node

_NUMERIC_DATE = re.compile(r"\s*\d\d?[-/.]\d\d?[-/.]\d{4}")
"""Such a date is taken to be in the field's own format."""
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MAX_DIGITS_IN_PART = 4


def may_take(node: Node, text: str) -> bool:
    """Whether the text is a date, a time or a range, and the field one that may want it in a way of its own."""
    holds_prose = "multiline" in node.states and node.role != "spinbutton"
    if holds_prose or "password" in node.states or node.kind not in ("", "number", "tel"):
        return False
    if not text:
        return "multiline" in node.states and bool(part_named(node.name))  # To clear a widget's parts.
    return len(text) <= 2 * MAX_DATE_LENGTH and all(map(is_moment, split_range(text)))


async def fill(execution: Execution, target: Target, text: str) -> None:
    facts = await execution.call(target.document, "describeDateField", target.for_page)
    node = target.node
    days = read_period(text)
    parts = split_into_moments([part_named(name) for name in facts["names"]])
    calendar = Calendar(execution, target.document, of_field=True)
    stated_format = format_in((node.name, *node.aliases))
    is_editable = "editable" in node.states
    if node.role == "button":
        await _pick_from_button(execution, target, calendar, days)
        return
    if parts:
        await _fill_parts(execution, target, parts, text)
    elif not days or (is_editable and _NUMERIC_DATE.match(text)):
        await _type_as_written(execution, target, calendar, text)
    elif is_editable and stated_format and (written := write_in_format(days, stated_format)):
        await _type_as_written(execution, target, calendar, written, days)
    else:
        await _pick_or_type(execution, target, calendar, text, days)
    await _finish(execution, target, calendar, is_half_of_range=facts["startsRange"] and len(split_range(text)) == 1)


async def _pick_from_button(execution: Execution, target: Target, calendar: Calendar, days: list[date]) -> None:
    await text_fields.click_into(execution)
    if not await calendar.read():
        await execution.send(execution.tab.page.keyboard.press("Escape"))
        raise Failed(f"{describe(execution.action.target)} opens no calendar of days. Click what it offers.")
    await calendar.pick_all(days)
    await _finish(execution, target, calendar, is_half_of_range=False)


async def _fill_parts(execution: Execution, target: Target, parts: list[list[str]], text: str) -> None:
    ends = split_range(text)
    wanted = [values_for(end, order) for end, order in zip(ends, parts, strict=False)]
    if text and (len(ends) > len(parts) or not all(wanted)):
        takes = ", ".join(parts[0]).replace("half", "AM or PM")
        advice = "Write a month by its name, as in 4 March 2031"
        raise Failed(f"{describe(execution.action.target)} is one of the parts {takes}. {advice}.")
    places = [(values, part) for values, order in zip(wanted, parts, strict=False) for part in order]
    for index, (values, part) in enumerate(places):
        if not text:
            await _clear_part(execution, target, index)
        elif part in values:
            await execution.call(target.document, "enterDatePart", index)
            await keys.type_key_by_key(execution, values[part].removesuffix("M"))  # The A of AM is enough.
    # A widget of parts takes the date as a whole when it is left.
    await execution.send(target.document.call("closeCalendar"))
    await execution.settle()


async def _clear_part(execution: Execution, target: Target, index: int) -> None:
    for _ in range(_MAX_DIGITS_IN_PART):  # Some take one digit away at a time.
        await execution.call(target.document, "enterDatePart", index)
        await execution.send(execution.tab.page.keyboard.press("Backspace"))


async def _type_as_written(
    execution: Execution, target: Target, calendar: Calendar, text: str, days: list[date] | None = None
) -> None:
    """Many a picker only previews typed text. A click on the day commits it, where Enter could send the form."""
    await text_fields.fill(execution, target, text)
    if not await calendar.read():
        return
    previewed = [day for day in days or read_days(text) if day.replace(day=1) in calendar.months]
    if len(previewed) == 1 and len(split_range(text)) == 1:
        await calendar.pick(previewed[0])
        # Other pickers have taken the day already, and the click has taken it back.
        typed = await execution.send(target.document.call("readTypedField"))
        if typed and not typed["held"]:
            await text_fields.fill(execution, target, text)


async def _pick_or_type(execution: Execution, target: Target, calendar: Calendar, text: str, days: list[date]) -> None:
    is_editable = "editable" in target.node.states
    is_iso = _ISO_DATE.fullmatch(text.strip()) is not None
    await text_fields.click_into(execution)
    if not await calendar.read() and not (is_editable and is_iso) and await calendar.click("aimAtCalendarButton"):
        await execution.settle()
        await calendar.read()
    if not calendar.months:
        holds_iso = len(days) == 1 and _ISO_DATE.fullmatch(target.node.value or "")
        await text_fields.fill(execution, target, days[0].isoformat() if holds_iso else text)
        return
    try:
        await calendar.pick_all(days)
    except CannotTurn:
        if not (is_editable and is_iso):
            raise
        await text_fields.fill(execution, target, text)


async def _finish(execution: Execution, target: Target, calendar: Calendar, is_half_of_range: bool) -> None:
    """Confirm and close a calendar that is still open, since it would cover what comes next."""
    if not is_half_of_range and await calendar.read():
        if await calendar.click("aimAtConfirmation"):
            await execution.settle()
        if await calendar.read():
            await execution.send(target.document.call("closeCalendar"))
    await execution.settle()
    # The clicks count as typing, so that the field is left and read again before its form is sent.
    await execution.send(target.document.call("beginTyping"))
