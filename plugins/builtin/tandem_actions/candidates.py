"""The candidates stage: every action that a step's verb allows on the screen."""

from collections.abc import Sequence

from tandem_core.decision import Candidate
from tandem_core.protocol import Node
from tandem_core.stages import CandidateRequest


class Candidates:
    def __init__(self, options: object, context: object) -> None:
        self._last: dict[str, Candidate] = {}
        """By node id. Most of the next screen is the same nodes, and a long page has thousands."""

    def candidates(self, request: CandidateRequest) -> Sequence[Candidate]:
        step = request.attempt.step
        found = [self._candidate(step.verb, offered) for offered in step.definition.candidates(request)]
        self._last = {candidate.target.id: candidate for candidate in found}
        return found

    def _candidate(self, verb: str, offered: Node | Candidate) -> Candidate:
        if isinstance(offered, Candidate):
            return offered
        known = self._last.get(offered.id)
        return known if known and known.target is offered and known.operation == verb else Candidate(verb, offered)
