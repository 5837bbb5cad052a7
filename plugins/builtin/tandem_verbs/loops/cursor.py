"""What all cursors share: closing a round, and leaving out what an earlier plan's loop has done."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, Self, TypeVar

from tandem_actions.verifier import endings, filled
from tandem_core.decision import Verdict
from tandem_core.loops import Item, Loop
from tandem_core.plan import Step
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest
from tandem_verbs.loops import where

LABEL_CHARACTERS = 80
NAMED_ITEMS = 5

Thing = TypeVar("Thing")


class BaseCursor(ABC, Generic[Thing]):
    def __init__(self, loop: Loop, earlier: Sequence[Loop]) -> None:
        self._loop = loop
        self._visits: list[tuple[int, Thing]] = []
        """Each item that has had a round, with the number of the step that began it."""
        self._left_out: list[Thing] = []
        """The items that an earlier loop has written for."""
        self._listed = 0
        """How many items there were, whether or not the loop is for them."""
        self._why_none = ""
        self._ended_at: int | None = None
        self._is_round_open = False
        self._is_resumed = False
        self._resumes = self._earlier_cursor(earlier)

    def _earlier_cursor(self, earlier: Sequence[Loop]) -> Self | None:
        """A planner writes a loop again after it has failed half way, or if it doubts that the loop has run."""
        for loop in reversed(earlier):
            cursor = loop.cursor
            is_same_job = not loop.is_finished or _writing(loop.steps) == _writing(self._loop.steps)
            if is_same_job and isinstance(cursor, type(self)) and not cursor._is_resumed:
                cursor._is_resumed = True
                return cursor
        return None

    def written_for(self, situation: Situation) -> list[Thing]:
        """The items in whose rounds something may have been written. What followed a failed round counts for it."""
        starts = [*(number for number, _ in self._visits), self._ended_at or len(situation.history)]
        rounds = (situation.history[start:end] for start, end in pairwise(starts))
        wrote = (any(map(situation.effects.may_have_written, attempts)) for attempts in rounds)
        return [*self._left_out, *(thing for (_, thing), did in zip(self._visits, wrote, strict=True) if did)]

    def advance(self, request: StepRequest) -> Item | Step | Verdict:
        if self._is_round_open:
            situation = request.situation
            if problem := filled.lost_value(situation, request.context.secrets.mask) or endings.unfinished(situation):
                return Verdict("pending", f"the last round did not go through: {problem}")
            self._close_round(situation)
            self._is_round_open = False
        return self._advance(request)

    @abstractmethod
    def _advance(self, request: StepRequest) -> Item | Step | Verdict: ...

    def _close_round(self, situation: Situation) -> None:
        """Called once the round's steps are over."""

    def _begin_round(self, request: StepRequest, thing: Thing, value: object, total: int) -> Item:
        self._visits.append((request.attempt.number, thing))
        self._is_round_open = True
        return Item(value, f"{request.step.name} {len(self._visits)} of {total} ({short(value)})")

    def _note_choice(self, values: Sequence[object], items: where.Items) -> None:
        self._listed = len(values)
        self._why_none = where.why_none(values, items)

    def _finish(self, request: StepRequest, left_out: Sequence[object]) -> Verdict:
        self._ended_at = request.attempt.number
        evidence = f"all {len(self._visits)} done" if self._visits or left_out else self._why_none
        if self._visits and len(self._visits) + len(left_out) < self._listed:
            evidence += f". The other {self._listed - len(self._visits) - len(left_out)} do not fit"
        if left_out:
            named = "; ".join(map(short, left_out[-NAMED_ITEMS:]))
            evidence += f". {len(left_out)} left out, for which an earlier loop may have written, the last: {named}"
        return Verdict("achieved", evidence)


def short(value: object) -> str:
    text = " ".join(where.summary(value).split())
    return text if len(text) <= LABEL_CHARACTERS else f"{text[: LABEL_CHARACTERS - 1]}…"


def _writing(steps: Sequence[Step]) -> list[str]:
    return [step.source for step in steps if step.traits.may_write]
