"""Turning a calendar to a month, and clicking a day in it. page/actions/calendar.js finds its parts."""

from datetime import date

from tandem_actions.words.dates import day_in, months_in, read_period, write_day
from tandem_browser.actions import pointer
from tandem_browser.actions.execution import Execution
from tandem_browser.document import Document
from tandem_browser.errors import Failed
from tandem_core.protocol import Node

_MAX_TURNS = 1200


class CannotTurn(Failed):
    """The calendar did not come to the month. No day has been clicked."""


def is_day(node: Node) -> bool:
    """A verb that chooses from a calendar aims at any of its days."""
    return node.name.isdecimal() and not node.options


async def choose(execution: Execution, document: Document, text: str) -> None:
    """Click the day, or the two days of a range, in the calendar that shows."""
    days = read_period(text)
    await execution.call(document, "begin")
    calendar = Calendar(execution, document, of_field=False)
    await calendar.read()
    if not days or not calendar.months:
        raise Failed("No calendar shows whose month can be read. Type the date into its field.")
    if not calendar.is_single:
        raise Failed(f'Several calendars show. Name the field: type "{text}" into FIELD')
    await calendar.pick_all(days)


def _months_between(start: date, end: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month


def _month_of(day_labels: list[str], headings: list[str]) -> date | None:
    for label in day_labels:
        if day := day_in(label):
            return day.replace(day=1)
    for heading in headings:
        if months := months_in(heading):
            return months[-1]  # The one that stands nearest to the days.
    return None


class Calendar:
    def __init__(self, execution: Execution, document: Document, of_field: bool) -> None:
        """With `of_field`, it is the one that pops up at the field that is being filled."""
        self.months: list[date] = []
        """The first day of each month that showed when it was last read. Empty if it was closed or unreadable."""
        self._execution = execution
        self._document = document
        self._of_field = of_field

    @property
    def is_single(self) -> bool:
        """Whether the months follow each other, as those of one calendar do."""
        return all(_months_between(self.months[0], month) == index for index, month in enumerate(self.months))

    async def read(self) -> bool:
        """Whether it shows."""
        found = await self._execution.call(self._document, "readCalendar", self._of_field)
        months = [_month_of(month["dayLabels"], month["headings"]) for month in found]
        self.months = [month for month in months if month] if all(months) else []
        return bool(self.months)

    async def click(self, aim: str, argument: object = None) -> bool:
        """Click the part whose point the page's call `aim` returns. False if there is no such part."""
        point = await self._execution.call(self._document, aim, argument)
        if point is None:
            return False
        await pointer.press_at(self._execution, await pointer.to_screen(self._execution, self._document, point, False))
        return True

    async def pick_all(self, days: list[date]) -> None:
        """One day, or the two ends of a range."""
        for day in days:
            await self.pick(day)

    async def pick(self, day: date) -> None:
        month = day.replace(day=1)
        await self._turn_to(month)
        if not await self.click("aimAtDay", {"month": self.months.index(month), "day": day.day}):
            raise Failed(f"The calendar does not allow {write_day(day)}.")
        await self._read_when_still()

    async def _read_when_still(self) -> None:
        await self._execution.settle()
        await self.read()

    async def _turn_to(self, month: date) -> None:
        is_far = self.months and abs(_months_between(self.months[0], month)) > 12
        if is_far and await self._execution.send(self._document.call("setCalendarYear", month.year)):
            await self._read_when_still()
        for _ in range(_MAX_TURNS):
            if month in self.months and not self._execution.settled:
                await self._read_when_still()  # The last month may still be sliding out.
            if month in self.months:
                return
            if not await self._turn_once(month):
                break
        reached = f"It stops at {write_day(self.months[0])[2:]}" if self.months else "It has closed"
        raise CannotTurn(f"The calendar cannot be turned to {write_day(month)[2:]}. {reached}.")

    async def _turn_once(self, month: date) -> bool:
        """Whether it has turned towards the month."""
        before = self.months
        if not before:
            return False
        nearest = before[0] if month < before[0] else before[-1]
        if not await self.click("aimAtArrow", _months_between(nearest, month)):
            return False
        await self.read()
        if self.months == before or not self.months:
            await self._read_when_still()
        return bool(self.months) and self.months != before and (self.months[0] > before[0]) == (month > nearest)
