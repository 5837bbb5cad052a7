"""A list of steps and the place that has been reached in it. It follows the blocks, and judges nothing."""

from collections.abc import Iterable, Iterator

from tandem_core.blocks import partners
from tandem_core.loops import Loop
from tandem_core.plan import Step


class Program:
    """As a collection, it holds the steps that stand after the place reached."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.steps = tuple(steps)
        self.place = -1
        """Of the step that was taken last."""
        self.loops: list[Loop] = []
        """Those that are running, the outermost first."""
        self.past_loops: list[Loop] = []
        self._partners = partners(self.steps)
        self._next = 0
        self._implied: Step | None = None

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps[self._next :])

    def __len__(self) -> int:
        return len(self.steps) - self._next

    def __contains__(self, step: object) -> bool:
        return step in self.steps[self._next :]

    def __bool__(self) -> bool:
        return self._upcoming() < len(self.steps)

    def _upcoming(self) -> int:
        """The place of the next step that runs."""
        place = self._next
        while place < len(self.steps):
            block = self.steps[place].block
            if block == "end" and self.steps[self._partners[place]].is_loop:
                return self._partners[place]
            if block not in ("else", "end", "once"):
                break
            place = self._partners[place] if block == "else" else place + 1
        return place

    def take(self) -> Step:
        if implied := self._implied:
            self._implied = None
            return implied
        self.place = self._upcoming()
        self._next = self.place + 1
        step = self.steps[self.place]
        if step.is_loop:
            if not self.loops or self.loops[-1].place != self.place:
                steps = self.steps[self.place : self._partners[self.place]]
                loops_before = sum(other.is_loop for other in self.steps[: self.place])
                self.loops.append(Loop(self.place, steps, loops_before))
            self.loops[-1].round = None
        return step

    def again(self, after: Step | None = None) -> None:
        """Have the last step run once more, perhaps `after` one that it needs first."""
        self._next = self.place
        self._implied = after

    def skip_block(self) -> None:
        """Go on after the block whose head was taken last, or in its `else`."""
        self._next = self._partners[self.place] + 1
        if self.steps[self.place].is_loop:
            loop = self.loops.pop()
            loop.is_finished = True
            if not self.loops:
                self.past_loops.append(loop)

    def skip_rest_of_sentence(self) -> None:
        while self._next < len(self.steps) and self.steps[self._next].skipped_with_previous:
            self._next += 1
