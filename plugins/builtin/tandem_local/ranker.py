"""The `local` ranker: equal labels, then spelling and synonyms, and only then a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tandem_core.decision import Candidate, Ranking
from tandem_core.errors import UsageError
from tandem_core.stages import RankRequest
from tandem_local import step
from tandem_local.model_files import FILES
from tandem_local.plugin import LocalOptions

if TYPE_CHECKING:
    from tandem_local.learned import Learned

SURE_OF_STEP = 0.5
SURE_OF_LOOK_ALIKE = 0.8
SURE_OF_GOAL = 0.5


class LocalRanker:
    def __init__(self, options: LocalOptions, context: object = None, learned: "Learned | None" = None) -> None:
        self._folder = Path(options.encoder).expanduser() if options.encoder else None
        self._learned = learned
        if self._folder and not all((self._folder / name).is_file() for name in FILES):
            raise UsageError(f"ranker.encoder must be a folder that holds {' and '.join(FILES)}, not {self._folder}.")
        if options.weights:  # Read now, so that a run with weights that failed the gates never starts.
            from tandem_local.learned import Learned
            from tandem_local.weights import promoted

            self._learned = Learned(self._folder, promoted(Path(options.weights).expanduser()))

    @property
    def learned(self) -> "Learned":
        if self._learned is None:
            from tandem_local.learned import Learned

            self._learned = Learned(self._folder)
        return self._learned

    def rank(self, request: RankRequest) -> Ranking:
        candidates = request.candidates
        if not candidates:
            return Ranking.from_scores((), ())
        if not request.phrase and not request.subgoal.strip():
            beliefs = self.learned.for_goal(request)
            unsure = "the task does not say which comes next" * (max(beliefs) < SURE_OF_GOAL)
            return Ranking.from_scores(candidates, beliefs, unsure)
        queries = step.readings(request)
        if any(scores := step.equal(queries, candidates)):
            return Ranking.from_scores(candidates, scores)
        found = step.matches(queries, candidates)
        return by_rules(candidates, found) or self._by_model(candidates, found)

    def _by_model(self, candidates: Sequence[Candidate], found: Sequence[step.Match]) -> Ranking:
        near, beliefs = self.learned.for_step(found)
        scores = [0.6 * belief + 0.3 * each for belief, each in zip(beliefs, near, strict=True)]
        best = scores.index(max(scores))
        if beliefs[best] >= (SURE_OF_LOOK_ALIKE if found[best].may_be_look_alike else SURE_OF_STEP):
            return Ranking.from_scores(candidates, scores)
        reason = found[best].objection or "is not close enough in meaning"
        return Ranking.from_scores(candidates, scores, f"the nearest, {candidates[best].describe()}, {reason}")


def by_rules(candidates: Sequence[Candidate], found: Sequence[step.Match]) -> Ranking | None:
    """The ranking, if some label has all of the step's words or their synonyms."""
    certainties = [match.certainty for match in found]
    if not (surest := max(certainties)):
        return None
    scores = [
        0.6 + 0.1 * certainty + 0.09 * match.closeness if certainty else 0.3 * match.closeness
        for match, certainty in zip(found, certainties, strict=True)
    ]
    rivals = sorted((match.closeness for match in found if match.certainty == surest), reverse=True)
    # Among labels that say more than was asked, the shortest is no likelier than the others.
    tied = len(rivals) > 1 and (surest == 1 or rivals[0] - rivals[1] < 0.05)
    return Ranking.from_scores(candidates, scores, "several fit equally" * tied)
