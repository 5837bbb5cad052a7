"""The `local` ranker: equal labels first, then spelling and synonyms, and only then a model."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tandem_core.decision import Candidate, Ranking
from tandem_core.errors import UsageError
from tandem_core.stages import RankRequest
from tandem_ranker.matching.matches import Certainty, Match, opposite_is_shown
from tandem_ranker.matching.objections import veto
from tandem_ranker.matching.rules import rank_by_rules
from tandem_ranker.model.encoder_files import FILES
from tandem_ranker.plugin import LocalOptions

# Whatever needs numpy is imported on first use, because most steps are settled by rules.
if TYPE_CHECKING:
    from tandem_ranker.model.encoder import Encoder
    from tandem_ranker.weights import Weights

__all__ = ["LocalRanker"]

# The probability that the model must give its first choice.
# They were chosen on the development screens: python tests/bench/bench_ranker.py --development
THRESHOLD_WITH_RULES = 0.85
"""Where spelling or the lexicon accounts for the step's words."""
THRESHOLD_BY_MEANING = 0.95
THRESHOLD_FOR_LINKS = 0.98
"""A page has many links on related subjects, so they draw most of the wrong guesses."""
THRESHOLD_FOR_PARTIAL = 0.5
"""For a label that has the step's words and more. The session refuses it unless those are idle words."""
THRESHOLD_FOR_GOALS = 0.5
MIN_SHARE = 0.9
"""The first choice's share of the probability that any label fits."""


class LocalRanker:
    """Chooses a step's target, or abstains. Given no step, it orders the candidates by the goal and the history."""

    def __init__(self, options: LocalOptions, context: object = None) -> None:
        self._folder = Path(options.encoder).expanduser() if options.encoder else None
        if self._folder and not all((self._folder / name).is_file() for name in FILES):
            raise UsageError(f"ranker.encoder must be a folder that holds {' and '.join(FILES)}, not {self._folder}.")
        if options.weights:  # Read now, so that a run with weights that failed the gates never starts.
            from tandem_ranker.weights import Weights

            self.weights = Weights.promoted(Path(options.weights).expanduser())

    @cached_property
    def weights(self) -> "Weights":
        """Those that the options name, or else the shipped ones."""
        from tandem_ranker.weights import Weights

        return Weights.shipped()

    @cached_property
    def encoder(self) -> "Encoder":
        from tandem_ranker.model.encoder import Encoder

        return Encoder(self._folder)

    def with_weights(self, weights: "Weights") -> "LocalRanker":
        """A ranker with these weights, which need not have passed the gates. It shares this one's encoder."""
        other = copy(self)
        other.encoder = self.encoder
        other.weights = weights
        return other

    def rank(self, request: RankRequest) -> Ranking:
        if not request.candidates:
            return Ranking.from_scores((), ())
        if not request.phrase and not request.subgoal.strip():
            return self._rank_by_goal(request)
        outcome = rank_by_rules(request)
        if isinstance(outcome, Ranking):
            return outcome
        return self._rank_by_model(request.candidates, outcome)

    def _rank_by_goal(self, request: RankRequest) -> Ranking:
        from tandem_ranker.model.scoring import score_goal

        probabilities = score_goal(request, self.weights.goal)
        reason = "the task does not say which comes next" if max(probabilities) < THRESHOLD_FOR_GOALS else ""
        return Ranking.from_scores(request.candidates, probabilities, reason)

    def _rank_by_model(self, candidates: Sequence[Candidate], matches: Sequence[Match]) -> Ranking:
        from tandem_ranker.model.scoring import score_step

        nearness, probabilities = score_step(matches, self.weights.step, self.encoder)
        total = sum(probabilities) or 1.0
        # The model's contenders come first, even where none is likely. Nearness orders the rest.
        scores = [
            0.2 + 0.3 * (probability + probability / total) if probability else 0.1 * near
            for probability, near in zip(probabilities, nearness, strict=True)
        ]
        best = scores.index(max(scores))
        reason = _reason_to_abstain(matches[best], matches, probabilities[best], total)
        if reason:
            return Ranking.from_scores(candidates, scores, f"the nearest, {candidates[best].describe()}, {reason}")
        return Ranking.from_scores(candidates, scores)


def _reason_to_abstain(best: Match, matches: Sequence[Match], probability: float, total: float) -> str:
    """Why the model's first choice is not acted on, as the end of a sentence about it. Empty if it is."""
    if not best.comparison.label:
        return "has no label, or is another kind of control"
    if reason := veto(best.comparison):
        return reason
    if probability < _threshold(best):
        return best.objection or "is not close enough in meaning"
    if probability < MIN_SHARE * total or any(other is not best and best.ties_with(other) for other in matches):
        return "is one of several that fit"
    if opposite_is_shown(best, matches):
        return "is only a synonym, and the step's opposite is there"
    return ""


def _threshold(match: Match) -> float:
    if match.certainty == Certainty.PARTIAL:
        return THRESHOLD_FOR_PARTIAL
    if match.comparison.family == "link" and match.certainty < Certainty.SAME_WORDS:
        return THRESHOLD_FOR_LINKS
    return THRESHOLD_BY_MEANING if match.certainty == Certainty.NONE else THRESHOLD_WITH_RULES
