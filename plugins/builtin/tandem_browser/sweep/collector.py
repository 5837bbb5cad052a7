"""Going down a list from its top, and joining what is drawn at each stop to the lines before.

Each stop must draw the last lines of the one before it again, with the same texts. That proves that no line lies
between two stops, and that the rows have not changed meanwhile.
"""

import re
from time import monotonic

from tandem_browser.errors import Refused
from tandem_browser.options import BrowserOptions
from tandem_browser.sweep.lines import ALIGNED, Cell, Line, gaps_between, longest_run, pitch_of, texts_in
from tandem_browser.sweep.scroller import NUDGE, ROWS_CHANGED, Scroller

_NOT_BY_SCROLLING = "scrolling does not bring the rest. It may lie on other pages, or behind a button"
_MAX_NOTICE_LINES = 3
_TRIES_AT_A_STOP = 5
_STOPS_BEFORE_FORECAST = 20
_ESTIMATE_MARGIN = 1.1


class Found(Exception):
    """The text that was sought shows in a list that may be too long to have whole."""

    def __init__(self, line: Line, cell: Cell) -> None:
        self.line = line
        self.cell = cell


class Collector:
    """A line's `y` is where it lies while the list is scrolled to its top."""

    def __init__(self, scroller: Scroller, options: BrowserOptions, until: str) -> None:
        self._scroller = scroller
        self._options = options
        self._sought = re.compile(rf"(?<![\w-]){re.escape(until)}(?![\w-])", re.IGNORECASE) if until else None
        self._started_at = monotonic()
        self._header: list[Line] = []
        self._body: list[Line] = []
        self._footer: list[Line] = []
        self._pinned: set[tuple[int, tuple[str, ...]]] = set()
        self._searched = 0
        self._loads = 0
        self._stops = 0
        self._is_too_long = False
        self._first_load_is_distinct = False
        self._max_top = 0.0
        """The scroller's, when the last lines were joined."""
        self._drift = 0.0
        """How far the lines have moved since, as they do in a list that measures its rows while it draws them."""
        self._drawn_above = 0.0
        """How far above its view the list was last seen to draw."""
        # What a finished stop looks like. One that looks emptier may still be drawing.
        self._fewest_texts = float("inf")
        self._widest_gap = 0
        self.loaded_above = 0.0
        """By how many pixels the list has grown at its top."""

    async def collect(self) -> list[Line]:
        """All lines. Raises `Refused` if they cannot be had for certain."""
        self._check_length()
        await self._go_to_top()
        await self._scroller.find_columns()
        await self._read_first_stop()
        first_lines = list(self._body)
        while not await self._is_at_end():
            self._check_limits()
            await self._read_next_stop()
        self._check_limits()
        if "below" in self._scroller.missing_sides:
            raise Refused(_NOT_BY_SCROLLING)
        if self._ends_in_empty_room() or any(line.is_placeholder for line in self._body):
            raise Refused("some of its rows did not load")
        if not await self._starts_with(first_lines, settle=False) and not await self._starts_with(first_lines, True):
            raise Refused(ROWS_CHANGED)
        return [*self._header, *self._body, *self._footer_below_body()]

    def _ends_in_empty_room(self) -> bool:
        """Whether the list keeps room for more rows, and shows none in it."""
        position = self._scroller.position
        box = self._scroller.region[0].bounds
        last_bottom = self._body[-1].bottom - self._drift - position.top
        return last_bottom < position.view_top and box.y + box.height > position.view_top + position.view_height / 2

    async def _starts_with(self, first_lines: list[Line], settle: bool) -> bool:
        again = self._scrolling(await self._scroller.read(0, settle))
        pairs = zip(first_lines[:-_MAX_NOTICE_LINES] or first_lines[:1], again, strict=False)
        return bool(again) and all(old.texts == new.texts for old, new in pairs)

    def _footer_below_body(self) -> list[Line]:
        return [line.moved(self._body[-1].bottom - self._footer[0].y) for line in self._footer]

    async def _go_to_top(self) -> None:
        """A chat loads its history when its top is reached."""
        scroller = self._scroller
        max_top = scroller.position.max_top
        await scroller.move(0, 0, settle=True)
        while scroller.position.top >= 1 or "above" in scroller.missing_sides:
            if scroller.position.max_top <= max_top + self.loaded_above and scroller.position.top < 1:
                raise Refused(_NOT_BY_SCROLLING)
            self.loaded_above = scroller.position.max_top - max_top
            self._note_load()
            if self._sought:
                self._search([line.moved(scroller.position.top) for line in scroller.lines])
            await scroller.move(NUDGE, 0, settle=False)  # Only a scroll that moves is heard.
            await scroller.move(0, 0, settle=True)

    async def _read_first_stop(self) -> None:
        scroller = self._scroller
        lines = await scroller.read(0, settle=True)
        nudged = await scroller.read(NUDGE, settle=False)
        has_moved = scroller.position.top >= 1
        await scroller.move(0, 0, settle=False)
        if has_moved:
            self._pinned = {(line.y, line.texts) for line in lines} & {(line.y, line.texts) for line in nudged}
        self._body = self._scrolling(lines)
        if not self._body:
            raise Refused("its rows do not move when it is scrolled")
        for line in filter(self._stays_in_view, lines):
            (self._header if line.is_header or line.y <= self._body[0].y else self._footer).append(line)
        self._max_top = scroller.position.max_top
        self._first_load_is_distinct = self._is_distinct()
        self._learn_from(self._body)

    def _stays_in_view(self, line: Line) -> bool:
        return line.is_header or (line.y, line.texts) in self._pinned

    def _scrolling(self, lines: list[Line]) -> list[Line]:
        """The lines of the body, at their places in the whole list."""
        position = self._scroller.position
        body = [line for line in lines if not self._stays_in_view(line)]
        is_table = bool(body) and body[0].row is not None
        max_gap = pitch_of(body) * 0.9 if is_table else position.view_height / 2
        return [line.moved(position.top + self._drift) for line in longest_run(body, max_gap)]

    def _learn_from(self, settled: list[Line]) -> None:
        self._fewest_texts = min([self._fewest_texts, *(len(line.texts) for line in settled)])
        self._widest_gap = max([self._widest_gap, *gaps_between(settled)])

    def _looks_unfinished(self, lines: list[Line]) -> bool:
        if any(line.is_placeholder or len(line.texts) < self._fewest_texts for line in lines):
            return True
        # A list may draw only once the scrolling has paused.
        if not lines or lines[-1].texts == self._body[-1].texts:
            return True
        return max(gaps_between(lines), default=0) > self._widest_gap + ALIGNED

    async def _is_at_end(self) -> bool:
        """Whether the last line is in view, and nothing more comes."""
        scroller = self._scroller
        position = scroller.position
        view_bottom = position.top + position.view_top + position.view_height
        ends_in_view = self._body[-1].bottom - self._drift < view_bottom and "below" not in scroller.missing_sides
        if not (position.is_at_bottom or ends_in_view):
            return False
        count = len(self._body)
        if not await self._read_at(position.top, settle=True):
            raise Refused(ROWS_CHANGED)
        if scroller.position.max_top <= position.max_top + ALIGNED and len(self._body) == count:
            return scroller.position.is_at_bottom or "below" not in scroller.missing_sides
        return False

    async def _read_next_stop(self) -> None:
        """Go as far as leaves the last two lines drawn. If they are not, wait longer, and then go less far."""
        position = self._scroller.position
        start = position.top
        top = self._body[-2:][0].y - self._drift - position.view_top + self._drawn_above
        top = min(max(top, start + position.view_height / 2), position.max_top)
        self._stops += 1
        for attempt in range(_TRIES_AT_A_STOP):
            if await self._read_at(top, settle=attempt > 0):
                return
            if attempt:
                top = (start + top) / 2
        raise Refused(ROWS_CHANGED)

    async def _read_at(self, top: float, settle: bool) -> bool:
        """Join the lines that are drawn there. False if they do not continue those that are known."""
        try:
            lines = self._scrolling(await self._scroller.read(top, settle))
        except Refused as refusal:
            if settle or str(refusal) != ROWS_CHANGED:
                raise
            return False
        if not settle and self._looks_unfinished(lines):
            return False
        position = self._scroller.position
        has_grown = position.max_top > self._max_top + ALIGNED
        was_near_end = top + position.view_height * 3 > self._max_top
        view_top = position.top + position.view_top + self._drift
        if not lines or not self._join(lines, has_grown):
            return False
        if settle:
            self._learn_from(lines)
        self._drawn_above = min(max(view_top - lines[0].bottom, 0), position.view_height)
        if was_near_end and position.max_top > self._max_top + pitch_of(lines):
            self._note_load()
        self._max_top = position.max_top
        return True

    def _join(self, lines: list[Line], has_grown: bool) -> bool:
        body = self._body
        # The last lines may have been a notice, such as "Loading", that has given way to more rows.
        may_drop = _MAX_NOTICE_LINES if has_grown or body[-1].is_placeholder else 0
        for kept in range(len(body), max(len(body) - may_drop - 1, 0), -1):
            last = body[kept - 1]
            index = self._index_of(last, lines)
            if index is None:
                continue
            overlap = zip(reversed(body[max(kept - index - 1, 0) : kept]), lines[index::-1], strict=False)
            if any(old.texts != new.texts for old, new in overlap):
                continue
            shift = last.y - lines[index].y
            self._drift += shift
            body[kept:] = [line.moved(shift) for line in lines[index + 1 :]]
            self._searched = min(self._searched, kept)
            return True
        return False

    def _index_of(self, known: Line, lines: list[Line]) -> int | None:
        """Where a known line is among those drawn. A list may have moved it, to correct its estimates."""
        alike = [index for index, line in enumerate(lines) if line.texts == known.texts]
        in_place = [index for index in alike if abs(lines[index].y - known.y) <= ALIGNED]
        if in_place:
            return in_place[0]
        # A line that has moved alone, as by a new order, does not have the same line before it.
        return alike[0] if len(alike) == 1 and alike[0] > 0 else None

    def _is_distinct(self) -> bool:
        texts = [line.texts for line in self._body if not line.is_placeholder]
        return len(set(texts)) == len(texts)

    def _note_load(self) -> None:
        self._loads += 1
        if self._loads > self._options.max_loads:
            loads = self._options.max_loads
            raise Refused(f"it may have no end: it loaded more rows over {loads} times. Raise executor.max_loads")
        # A server that pages by offset sends a row twice, and skips another, if its data changes between two loads.
        if self._first_load_is_distinct and not self._is_distinct():
            raise Refused("its rows repeat as more of them load")

    def _check_length(self) -> None:
        """Refuse at once what the scroll bar shows to be too long. A search may still find its row in time."""
        scroller = self._scroller
        lines = [line for line in scroller.lines if not line.is_header]
        estimate = scroller.position.max_top / pitch_of(lines)
        self._is_too_long = len(lines) > 2 and estimate > self._options.max_rows * _ESTIMATE_MARGIN
        if self._is_too_long and not self._sought:
            raise Refused(self._too_many_rows())

    def _too_many_rows(self) -> str:
        return f"it has more than {self._options.max_rows:,} rows. Filter it, or raise executor.max_rows"

    def _check_limits(self) -> None:
        if self._sought and (self._loads or self._is_too_long):
            self._search(self._body[self._searched :])
            self._searched = len(self._body)
        if len(self._body) > self._options.max_rows:
            raise Refused(self._too_many_rows())
        position = self._scroller.position
        timeout = self._options.sweep_timeout_seconds
        seconds = monotonic() - self._started_at
        can_forecast = self._stops > _STOPS_BEFORE_FORECAST and not self._sought
        is_hopeless = can_forecast and seconds * position.max_top > 2 * timeout * position.top
        if seconds > timeout or is_hopeless:
            advice = "Filter it, or raise executor.sweep_timeout_seconds"
            raise Refused(f"scrolling through it takes more than {timeout:g} s. {advice}")

    def _search(self, lines: list[Line]) -> None:
        assert self._sought
        for line in lines:
            for cell in line.cells:
                if any(map(self._sought.search, texts_in(cell.nodes))):
                    raise Found(line, cell)
