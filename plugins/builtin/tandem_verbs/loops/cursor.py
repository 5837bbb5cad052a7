"""What all cursors share: closing a round, and leaving out what an earlier plan or an earlier run has done."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Generic, Self, TypeVar

from attrs import define

from tandem_actions.verifier import endings, filled
from tandem_core.decision import Verdict
from tandem_core.loops import Item, Loop
from tandem_core.plan import Step
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest
from tandem_verbs.loops import where
from tandem_verbs.loops.checkpoint import Checkpoint, Past
from tandem_verbs.loops.earlier_runs import Cells, Columns, Outcome

LABEL_CHARACTERS = 80
NAMED_ITEMS = 5
_HELD_ADVICE = "Look in the app, and run it again with --mark-done held or --redo held"

Thing = TypeVar("Thing")


@define
class _Round(Generic[Thing]):
    number: int
    """Of the step that began it."""
    thing: Thing
    label: str
    ended_at: int | None = None
    """The number of its last step, if it has reached its end."""
    is_gone: bool = False

    def outcome(self, situation: Situation) -> Outcome | None:
        """None while effects are pending. Only a server's answer or a command shows that the work will last."""
        attempts = situation.history[self.number : self.ended_at]
        effects = [effect for attempt in attempts for effect in situation.effects.of_step(attempt.number)]
        if any(effect.state == "pending" for effect in effects):
            return None
        writing = list(filter(situation.effects.may_have_written, attempts))
        if not writing:
            return "untouched"
        states = {effect.state for effect in effects if effect.kind == "write"}
        has_run = any(attempt.step.traits.runs_command for attempt in writing)
        is_stored = ("accepted" in states or has_run) and "unknown" not in states
        return "done" if is_stored and self.ended_at else "held"


class BaseCursor(ABC, Generic[Thing]):
    def __init__(self, loop: Loop, earlier: Sequence[Loop]) -> None:
        self._loop = loop
        self._visits: list[tuple[int, Thing]] = []
        """Each item that has had a round, with the number of the step that began it."""
        self._left_out: list[Thing] = []
        """The items that an earlier loop has written for."""
        self._unwanted = 0
        """How many items the loop is not for."""
        self._why_none = ""
        self._ended_at: int | None = None
        self._is_round_open = False
        self._is_resumed = False
        self._checkpoint: Checkpoint | None = None
        self._past = Past()
        self._done_before = 0
        """How many of its items an earlier run has done."""
        self._held: list[str] = []
        """The labels of those that an earlier run may have begun."""
        self._rounds: list[_Round[Thing]] = []
        """Those whose outcome is not known yet."""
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
            self._rounds[-1].is_gone = self._close_round(situation)
            self._rounds[-1].ended_at = len(situation.history)
            self._is_round_open = False
        self._note_rounds(request.situation)
        return self._advance(request)

    def close(self, situation: Situation, is_done: bool) -> None:
        self._note_rounds(situation)
        if self._checkpoint:
            self._checkpoint.close(is_done)

    def release(self) -> None:
        if self._checkpoint:
            self._checkpoint.release()

    def _note_rounds(self, situation: Situation) -> None:
        """A round stays held while a write of its own, such as one behind an Undo button, is still to come."""
        rounds, self._rounds = self._rounds, []
        for round in rounds:
            if outcome := round.outcome(situation):
                self._note(round, outcome)
            else:
                self._rounds.append(round)

    def _note(self, round: _Round[Thing], outcome: Outcome) -> None:
        if self._checkpoint:
            self._checkpoint.note(round.number, outcome, round.label, self._as_seen(round.thing), round.is_gone)

    def _still_due(
        self,
        request: StepRequest,
        items: Sequence[Cells],
        columns: Columns,
        labels: Sequence[str],
        wanted: list[bool],
    ) -> list[bool]:
        """`wanted`, without the items that a run which did not finish has done or may have begun."""
        task = request.situation.task
        is_inner = any(round.name for round in request.attempt.rounds)
        if task.resume == "no" or is_inner or not _writing(self._loop.steps):
            return wanted
        self._checkpoint = Checkpoint(self._loop, task, items, columns, wanted)
        self._past = self._checkpoint.past()
        outcomes = self._past.outcomes
        held = (labels[place] for place, outcome in sorted(outcomes.items()) if outcome == "held")
        self._held = [*held, *self._past.cut_off]
        self._done_before = sum(outcome == "done" for outcome in outcomes.values())
        self._unwanted -= sum(not wanted[place] for place in outcomes)
        return [is_wanted and place not in outcomes for place, is_wanted in enumerate(wanted)]

    @abstractmethod
    def _advance(self, request: StepRequest) -> Item | Step | Verdict: ...

    @abstractmethod
    def _as_seen(self, thing: Thing) -> list[Cells]:
        """What the item said before its round, and since."""

    @abstractmethod
    def _close_round(self, situation: Situation) -> bool:
        """Called once the round's steps are over. Returns whether its item is known to have left the list."""

    def _begin_round(self, request: StepRequest, thing: Thing, value: object, total: int, label: str) -> Item:
        self._visits.append((request.attempt.number, thing))
        self._is_round_open = True
        self._rounds.append(_Round(request.attempt.number, thing, label))
        self._note(self._rounds[-1], "held")
        return Item(value, f"{request.step.name} {len(self._visits)} of {total} ({label})")

    def _note_choice(self, values: Sequence[object], items: where.Items, wanted: list[bool]) -> None:
        self._unwanted = wanted.count(False)
        self._why_none = where.why_none(values, items)

    def _finish(self, request: StepRequest, left_out: Sequence[str]) -> Verdict:
        self._ended_at = request.attempt.number
        earlier_run = f"the unfinished run of {time.strftime('%Y-%m-%d %H:%M', time.localtime(self._past.began))}"
        if self._held:
            self._loop.needs_user = True
            # The user's word is for all of them, so none may go unnamed.
            held = f"{len(self._held)} held back, for which {earlier_run} may have written: {'; '.join(self._held)}"
            before = f", {self._done_before} done before" if self._done_before else ""
            return Verdict("failed", f"{len(self._visits)} done{before}, and {held}. {_HELD_ADVICE}")
        has_had_any = self._visits or left_out or self._done_before
        evidence = f"all {len(self._visits)} done" if has_had_any else self._why_none
        if has_had_any and self._unwanted:
            evidence += f". The other {self._unwanted} {'does' if self._unwanted == 1 else 'do'} not fit"
        if self._done_before:
            evidence += f". Left out {self._done_before} that {earlier_run} has done"
        if left_out:
            named = "; ".join(left_out[-NAMED_ITEMS:])
            evidence += f". {len(left_out)} left out, for which an earlier loop may have written, the last: {named}"
        return Verdict("achieved", evidence)


def listed(labels: Sequence[str]) -> str:
    return "; ".join([*labels[:NAMED_ITEMS], *(["..."] if labels[NAMED_ITEMS:] else [])])


def short(value: object) -> str:
    text = " ".join(where.summary(value).split())
    return text if len(text) <= LABEL_CHARACTERS else f"{text[: LABEL_CHARACTERS - 1]}…"


def _writing(steps: Sequence[Step]) -> list[str]:
    return [step.source for step in steps if step.traits.may_write]
