"""Sliders that are not native. The thumb is dragged until the slider says the value, and arrow keys do the rest."""

import contextlib
import math
from typing import Any

from tandem_actions.words.spelled import figure_in, same_setting
from tandem_browser.actions import pointer
from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.document import Document
from tandem_browser.errors import Failed, Refused
from tandem_core.protocol import Node

_MAX_MOVES = 24
_OPPOSITE_KEYS = {"ArrowRight": "ArrowLeft", "ArrowLeft": "ArrowRight", "ArrowUp": "ArrowDown", "ArrowDown": "ArrowUp"}
_MAX_KEYS = 300
_FIRST_MOVE_PIXELS = 8


def needs_gestures(node: Node, text: str) -> bool:
    """A native slider is given its number directly, unless it shows words or hides behind a drawn thumb."""
    if node.role != "slider":
        return False
    is_thumb = max(node.bounds.width, node.bounds.height) < 2 * min(node.bounds.width, node.bounds.height)
    return node.kind != "range" or is_thumb or not (_is_number(text) and _is_number(node.value or ""))


def _is_number(text: str) -> bool:
    return text.strip().lstrip("-").replace(".", "", 1).isdecimal()


async def set_value(execution: Execution, target: Target, text: str) -> None:
    facts = await execution.call(target.document, "enterSlider", target.for_page)
    slider = _Slider(execution, target.document, facts)
    name = describe(execution.action.target)
    before = slider.shown
    if same_setting(before, text):
        return
    wanted = figure_in(text)
    if wanted is None or figure_in(before) is None:
        await slider.step_through(text)
    else:
        _require_within_limits(name, facts, wanted)
        await slider.move_to(wanted)
    if same_setting(slider.shown, text):
        return
    nearest = slider.nearest_to(wanted)
    await slider.restore(before)
    outcome = "It was put back" if slider.shown == before else f"It now shows {slider.shown}"
    raise Failed(f"{name} does not stop at {text}. It came no nearer than {nearest}. {outcome}.")


def _require_within_limits(name: str, facts: dict[str, Any], wanted: float) -> None:
    lowest = figure_in(facts["min"] or "")
    highest = figure_in(facts["max"] or "")
    # The limits are in the units of `aria-valuenow`, which may only count the slider's stops.
    if lowest is None or highest is None or figure_in(facts["number"]) != figure_in(facts["shown"]):
        return
    if not lowest <= wanted <= highest:
        raise Failed(f"{name} takes a number from {lowest:g} to {highest:g}. It was left as it was.")


class _Slider:
    def __init__(self, execution: Execution, document: Document, facts: dict[str, Any]) -> None:
        self.shown: str = facts["shown"]
        self._seen: list[str] = [self.shown]
        self._execution = execution
        self._document = document
        self._is_vertical: bool = facts["isVertical"]
        self._track_length: float = facts["trackLength"]

    @property
    def _value(self) -> float:
        figure = figure_in(self.shown)
        return math.nan if figure is None else figure

    async def _read(self) -> None:
        self.shown = (await self._execution.call(self._document, "readSlider"))["shown"]
        self._seen.append(self.shown)

    def nearest_to(self, wanted: float | None) -> str:
        figures = {figure: shown for shown in self._seen if (figure := figure_in(shown)) is not None}
        if wanted is None or not figures:
            return self.shown
        return figures[min(figures, key=lambda figure: abs(figure - wanted))]

    async def restore(self, shown: str) -> None:
        figure = figure_in(shown)
        await (self.step_through(shown) if figure is None else self.move_to(figure))

    async def move_to(self, wanted: float) -> None:
        # A drag is one change however far it goes, where each key is a change that the page may save.
        if self._track_length and self._value != wanted:
            await self._drag_to(wanted)
        if self._value != wanted and await self._execution.call(self._document, "focusSlider"):
            await self._step_to(wanted)

    async def _drag_to(self, wanted: float) -> None:
        execution = self._execution
        start = None
        with contextlib.suppress(Refused):  # The other thumb of a range may lie on this one.
            start = await pointer.aim(execution, execution.action.target, press=False)
        if start is None:
            return
        mouse = execution.tab.page.mouse
        await execution.send(mouse.move(*start))
        await execution.send(mouse.down())
        try:
            await self._search_with_pointer(start, wanted)
        finally:
            await execution.send(mouse.up())
        await execution.settle()
        await self._read()

    async def _search_with_pointer(self, start: pointer.Point, wanted: float) -> None:
        """The scale need not be linear, nor run from left to right, so it is learnt from the values on the way."""
        values = {0.0: self._value}
        offset: float | None = math.copysign(_FIRST_MOVE_PIXELS, wanted - self._value)
        while offset is not None and len(values) <= _MAX_MOVES:
            x, y = start
            point = (x, y - offset) if self._is_vertical else (x + offset, y)
            await self._execution.send(self._execution.tab.page.mouse.move(*point))
            await self._read()
            values[offset] = self._value
            offset = _next_offset(values, wanted, self._track_length)

    async def _press(self, key: str) -> bool:
        """Whether the key changed the value."""
        before = self.shown
        await self._execution.send(self._execution.tab.page.keyboard.press(key))
        await self._read()
        if self.shown == before:
            await self._execution.settle()
            await self._read()
        return self.shown != before

    async def _step_to(self, wanted: float) -> None:
        rising = wanted > self._value
        horizontal = "ArrowRight" if rising else "ArrowLeft"
        vertical = "ArrowUp" if rising else "ArrowDown"
        for key in (vertical, horizontal) if self._is_vertical else (horizontal, vertical):
            for _ in range(_MAX_KEYS):
                before = self._value
                moved = await self._press(key)
                has_arrived = self._value >= wanted if rising else self._value <= wanted
                if has_arrived:
                    if abs(self._value - wanted) > abs(before - wanted):
                        await self._press(_OPPOSITE_KEYS[key])
                    return
                if not moved or (self._value > before) != rising:
                    break

    async def step_through(self, text: str) -> None:
        """For stops that are words: go to one end, and from there to the other, until it says the text."""
        if not await self._execution.call(self._document, "focusSlider"):
            return
        for key in ("ArrowUp", "ArrowDown") if self._is_vertical else ("ArrowRight", "ArrowLeft"):
            for _ in range(_MAX_KEYS):
                if same_setting(self.shown, text) or not await self._press(key):
                    break


def _next_offset(values: dict[float, float], wanted: float, track_length: float) -> float | None:
    """Where to move the pointer, given the value at each offset so far. None once no place would be better."""
    if wanted in values.values() or any(map(math.isnan, values.values())):
        return None
    farthest = max(values, key=abs)
    slope = (values[farthest] - values[0]) / farthest
    if not slope:  # Its stops lie further apart.
        return farthest * 2 if abs(farthest) < track_length else None
    too_low = [offset for offset, value in values.items() if value < wanted]
    too_high = [offset for offset, value in values.items() if value > wanted]
    if too_low and too_high:
        low = max(too_low, key=lambda offset: offset * slope)
        high = min(too_high, key=lambda offset: offset * slope)
        share = (wanted - values[low]) / (values[high] - values[low])
        # Guesses that creep up on a stop from one side would take many moves.
        offset = low + (high - low) * min(max(share, 0.1), 0.9)
        return offset if abs(high - low) > 1 else None
    nearest = min(values, key=lambda offset: (abs(values[offset] - wanted), -abs(offset)))
    step = (wanted - values[nearest]) / slope
    offset = nearest + math.copysign(max(abs(step), 1), step)
    offset = min(max(offset, -track_length), track_length)
    return None if offset in values else offset
