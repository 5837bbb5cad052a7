"""A loop while it runs. The verb of a `for each` supplies a cursor, which knows the items and where they are."""

from collections.abc import Sequence
from typing import Any, Protocol

from attrs import define, frozen

from tandem_core.decision import Round, Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest

MAX_ROUNDS = 100
"""Of a `repeat until` that does not say `at most N times`."""


@frozen
class Item:
    """What one round of a `for each` is about."""

    value: Any
    """A text, or a row's texts by their columns."""
    label: str
    """For people: `row 2 of 5: INV-7, Acme`."""


class Cursor(Protocol):
    def advance(self, request: StepRequest) -> Item | Step | Verdict:
        """The next item, or a step that leads towards it, or a verdict: `achieved` once no item is left."""

    def locate(self, situation: Situation) -> Node | Verdict:
        """Where the current item is on the screen, or why that is not known. `refuted` says that it is gone."""

    def is_in_other_item(self, node: Node, situation: Situation) -> bool:
        """Whether the node lies in one of the loop's items, and not in the current one."""

    def close(self, situation: Situation, is_done: bool) -> None:
        """The task has ended."""

    def release(self) -> None:
        """Let go of what it holds. After an error this comes without `close`."""


@define
class Loop:
    place: int
    """Of its head among the steps."""
    steps: Sequence[Step]
    """Its head and its body."""
    loops_before: int = 0
    """How many loops are written before it. That tells it from one that is written alike."""
    cursor: Cursor | None = None
    round: Round | None = None
    """None between two rounds."""
    rounds_begun: int = 0
    round_began_at: int = 0
    """The number of the step that began the latest round."""
    screen_before: str = ""
    """The digest of the screen on which that round began."""
    own_names: tuple[str, ...] = ()
    """What its body reads and had no value before it. One round must not use what the last one read."""
    is_finished: bool = False
    needs_user: bool = False
    """Set by its cursor, where no plan may get round the loop's failure."""

    @property
    def head(self) -> Step:
        return self.steps[0]

    def begin_round(self, number: int, situation: Situation, item: Item | None = None) -> None:
        if item and not self.rounds_begun:
            names = (step.name for step in self.steps[1:] if step.name)
            self.own_names = tuple(name for name in names if name not in situation.outputs)
        self.rounds_begun += 1
        self.round_began_at = number
        self.screen_before = situation.screen.digest
        if item:
            self.round = Round(number, item.label, self.head, item.value)
        else:
            self.round = Round(number, f"round {self.rounds_begun}", self.head)

    def why_not_repeat(self, situation: Situation) -> str:
        """For a `repeat until` whose condition is still not met."""
        limit = self.head.max_rounds or MAX_ROUNDS
        if self.rounds_begun >= limit:
            return f"it is still not so after {limit} rounds. To allow more, end the line with: at most N times"
        if self.head.max_rounds or situation.screen.digest != self.screen_before:
            return ""
        for attempt in situation.history[self.round_began_at :]:
            if situation.effects.may_have_written(attempt):
                stuck = f"`{attempt.first.step.source}` may have written, and the round left the screen as it was"
                return f"{stuck}. To repeat it all the same, end the line with: at most N times"
        return ""
