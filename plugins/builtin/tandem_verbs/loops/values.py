"""The cursor for `for each name in {{names}}` and `for each size in "S", "M", "L"`."""

import csv
import json
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

from tandem_actions.words.quantities import Undecided
from tandem_core.decision import Verdict
from tandem_core.loops import Item, Loop
from tandem_core.protocol import Node
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest
from tandem_verbs.loops import where
from tandem_verbs.loops.cursor import BaseCursor, short
from tandem_verbs.loops.earlier_runs import Cells, Columns

MAX_VALUES = 100_000
_WHOLE_VALUE = Columns(("value",))


class ValueCursor(BaseCursor[Any]):
    def __init__(self, loop: Loop, earlier: Sequence[Loop]) -> None:
        super().__init__(loop, earlier)
        self._waiting: deque[Any] | None = None

    def _advance(self, request: StepRequest) -> Item | Verdict:
        if self._waiting is None:
            try:
                self._waiting = deque(self._choose(request))
            except Undecided as reason:
                return Verdict("failed", str(reason))
        if not self._waiting:
            return self._finish(request, list(map(short, self._left_out)))
        total = len(self._visits) + len(self._waiting)
        value = self._waiting.popleft()
        return self._begin_round(request, value, value, total, short(value))

    def _choose(self, request: StepRequest) -> list[Any]:
        items: where.Items = request.step.payload
        if request.step.secrets:
            raise Undecided("a loop cannot go over a secret, or choose its items by one")
        values = list(items.values) or _split(request.step.text, _is_printed(request))
        if len(values) > MAX_VALUES:
            raise Undecided(f"the list has more than the limit of {MAX_VALUES:,} items")
        wanted = where.wanted(values, items)
        self._note_choice(values, items, wanted)
        cells = [self._as_seen(value)[0] for value in values]
        labels = list(map(short, values))
        chosen = list(compress(values, self._still_due(request, cells, _WHOLE_VALUE, labels, wanted)))
        for value in self._resumes.written_for(request.situation) if self._resumes else ():
            if value in chosen:
                chosen.remove(value)
                self._left_out.append(value)
        return chosen

    def _as_seen(self, thing: Any) -> list[Cells]:
        return [{"value": thing}]

    def _close_round(self, situation: Situation) -> bool:
        return True  # A value cannot change, so no other will ever be mistaken for it.

    def locate(self, situation: Situation) -> Verdict:
        return Verdict("failed", "the loop's item is a value, and no row of the screen")

    def is_in_other_item(self, node: Node, situation: Situation) -> bool:
        return False


def _is_printed(request: StepRequest) -> bool:
    """Whether the list is what a command printed."""
    name = request.step.placeholders[0]
    made_by = (past.step for past in reversed(request.situation.history) if past.step.name == name)
    return next((step.traits.runs_command for step in made_by), False)


def _split(text: str, is_printed: bool) -> list[Any]:
    """A JSON array, or a value on each line, or one line with commas. A command's only line is one value."""
    with suppress(ValueError, RecursionError):
        # Numbers stay as they are written.
        if isinstance(listed := json.loads(text, parse_float=str, parse_int=str), list):
            return listed
    lines = text.strip().splitlines()
    if len(lines) == 1 and not is_printed:
        try:
            lines = next(csv.reader([lines[0].replace("，", ",")], skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise Undecided(f"the list cannot be split at its commas: {error}") from error
    return [line.strip() for line in lines if line.strip()]
