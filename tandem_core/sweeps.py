"""Asking the executor for the rest of a long list, and then to draw the node that was chosen from it."""

from collections import Counter

from attrs import evolve, frozen

from tandem_core.decision import Attempt
from tandem_core.protocol import Node, Sweep, WaitAction
from tandem_core.screen import Screen
from tandem_core.stages import Situation

MAX_SWEEPS = 8
"""How often one step asks for the same sweep while it has time."""
MAX_REVEALS = 3
LINE_REACH = 100
"""How many nodes before and after a node may stand on its line."""
WAIT_SECONDS = 0.001


@frozen
class Request:
    """A wait that asks something of the executor. It is sent even if the step has no time left."""

    action: WaitAction
    is_new: bool
    """The step has not asked for this before, so the time that it takes does not count against the step."""


def _line_of(node: Node, screen: Screen) -> list[tuple[str, str, str | None]]:
    """What stands level with the node. It changes if a list gives the node's element to another row."""
    middle = node.bounds.centre[1]
    index = screen.position[node.id]
    around = screen.nodes[max(index - LINE_REACH, 0) : index + LINE_REACH]
    level = [other for other in around if other.bounds.y <= middle < other.bounds.y + other.bounds.height]
    return [(other.id, other.name, other.value) for other in level if other.name or other.value or other is node]


class Sweeps:
    """What one step has asked for so far."""

    def __init__(self) -> None:
        self._sweeps: Counter[Sweep] = Counter()
        self._final_sweeps: set[Sweep] = set()
        self._reveals = 0
        self._revealing: Attempt | None = None
        """The attempt whose last candidate the executor has been asked to draw."""
        self._revealed: Attempt | None = None
        self._revealed_line: object = None
        self.failure = "it does not stay in its place"
        """Why the executor could not draw the last node."""

    def sweep(self, sweep: Sweep, situation: Situation) -> Request | None:
        """A step that waits may sweep again and again. Once its time is up, it gets one last look."""
        if sweep in self._final_sweeps:
            return None
        self._sweeps[sweep] += 1
        if sweep.optional or not situation.patient:
            self._final_sweeps.add(sweep)
        elif self._sweeps[sweep] > MAX_SWEEPS:
            return None
        return Request(WaitAction(WAIT_SECONDS, sweep=sweep), is_new=self._sweeps[sweep] == 1)

    def reveal(self, attempt: Attempt) -> Request | None:
        """Ask for the attempt's last candidate to be drawn."""
        self._reveals += 1
        if self._reveals > MAX_REVEALS:
            return None
        self._revealing = attempt
        self._revealed = None
        action = WaitAction(WAIT_SECONDS, reveal=attempt.chosen[-1].target.id)
        return Request(action, is_new=self._reveals == 1)

    def revealed(self, attempt: Attempt, situation: Situation) -> Attempt | None:
        """The attempt with its next candidate, if that was drawn on request and still stands as it did then."""
        screen = situation.screen
        if self._revealing:
            self._note_answer(self._revealing, situation)
            self._revealing = None
        if not self._revealed or len(self._revealed.chosen) != len(attempt.chosen) + 1:
            return None
        candidate = self._revealed.chosen[-1]
        node = screen.get(candidate.target.id)
        if node is None or _line_of(node, screen) != self._revealed_line:
            return None
        chosen = (*attempt.chosen, evolve(candidate, target=node))
        return evolve(attempt, chosen=chosen, ranked=self._revealed.ranked)

    def _note_answer(self, attempt: Attempt, situation: Situation) -> None:
        receipt = situation.observation.last_receipt
        if receipt is None:
            return
        if receipt.status != "delivered":
            self.failure = receipt.message
        elif node := situation.screen.get(receipt.message):
            *earlier, candidate = attempt.chosen
            self._revealed = evolve(attempt, chosen=(*earlier, evolve(candidate, target=node)))
            self._revealed_line = _line_of(node, situation.screen)
