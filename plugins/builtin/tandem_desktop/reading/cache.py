"""Replies that still hold, and a scheduler that sends only the other calls."""

from collections.abc import Generator, Iterable, Sequence
from typing import Any

from tandem_core.protocol import Bounds
from tandem_desktop.geometry import touches
from tandem_desktop.reading.atspi import Accessibility
from tandem_desktop.reading.bus import Call, Method
from tandem_desktop.tree.element import Ref

Task = Generator[Sequence[Call], list[Any], None]
"""Yields the calls that it needs next, and is sent their replies."""


class ReplyCache:
    """A reply is kept until its object sends an event or its area is redrawn.

    Neither sign would do alone: toolkits announce no moves, and nothing is drawn under another window.
    """

    def __init__(self, access: Accessibility) -> None:
        self.access = access
        self._replies: dict[Ref, dict[Method, Any]] = {}
        self._areas: dict[Ref, Bounds] = {}
        self._used: set[Ref] = set()
        self._waiting: list[tuple[Task, Sequence[Call]]] = []

    def place(self, ref: Ref, area: Bounds) -> None:
        self._areas[ref] = area

    def forget(self, refs: Iterable[Ref], damaged: Sequence[Bounds]) -> None:
        """Drop what may have changed, and what the last reading had no use for."""
        kept = (self._used & self._areas.keys()) - set(refs)
        if damaged:
            kept = {ref for ref in kept if not touches(self._areas[ref], damaged)}
        self._replies = {ref: replies for ref, replies in self._replies.items() if ref in kept}
        self._areas = {ref: self._areas[ref] for ref in kept}
        self._used = set()

    def spawn(self, task: Task) -> None:
        self._advance(task, None)

    def step(self) -> bool:
        """Send what all tasks wait for as one batch, and let them go on. False when they have all ended."""
        waiting = self._waiting
        self._waiting = []
        known = self._replies
        calls = list({call: None for _, calls in waiting for call in calls if call[1] not in known.get(call[0], ())})
        for (ref, method), reply in zip(calls, self.access.calls(calls), strict=True):
            known.setdefault(ref, {})[method] = reply
        for task, asked in waiting:
            self._used.update([ref for ref, _ in asked])
            self._advance(task, [known[ref][method] for ref, method in asked])
        return bool(self._waiting)

    def abandon(self) -> None:
        self._waiting.clear()

    def _advance(self, task: Task, replies: Any) -> None:
        try:
            self._waiting.append((task, task.send(replies)))
        except StopIteration:
            return
