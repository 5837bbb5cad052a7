"""The `local` ranker: equal labels, then spelling and synonyms, and only then a model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tandem_core.decision import Candidate, Ranking
from tandem_core.errors import UsageError
from tandem_core.stages import RankRequest
from tandem_ranker import step
from tandem_ranker.model_files import FILES
from tandem_ranker.objections import veto
from tandem_ranker.plugin import LocalOptions

if TYPE_CHECKING:
    from tandem_ranker.learned import Learned

SURE_WITH_RULES = 0.85
"""The belief that is needed where spelling or the lexicon accounts for the step's words."""
SURE_BY_MEANING = 0.95
SURE_OF_LINK = 0.98
"""A page has many links on related subjects, so they draw most of the wrong guesses."""
SURE_OF_LONGER_LABEL = 0.5
"""For a label that has the step's words and more. The session refuses it unless those are idle words."""
CLEAR_OF_RIVALS = 0.9
"""The best label's share of the belief that any label fits."""
SURE_OF_GOAL = 0.5


class LocalRanker:
    def __init__(self, options: LocalOptions, context: object = None, learned: "Learned | None" = None) -> None:
        self._folder = Path(options.encoder).expanduser() if options.encoder else None
        self._learned = learned
        if self._folder and not all((self._folder / name).is_file() for name in FILES):
            raise UsageError(f"ranker.encoder must be a folder that holds {' and '.join(FILES)}, not {self._folder}.")
        if options.weights:  # Read now, so that a run with weights that failed the gates never starts.
            from tandem_ranker.learned import Learned
            from tandem_ranker.weights import promoted

            self._learned = Learned(self._folder, promoted(Path(options.weights).expanduser()))

    @property
    def learned(self) -> "Learned":
        if self._learned is None:
            from tandem_ranker.learned import Learned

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
        # Beliefs order the contenders even where none is likely, and nearness orders the rest.
        total = sum(beliefs) or 1.0
        scores = [0.2 + 0.3 * (b + b / total) if b else 0.1 * n for b, n in zip(beliefs, near, strict=True)]
        best = scores.index(max(scores))
        if reason := _refusal(found, best, beliefs[best], total):
            return Ranking.from_scores(candidates, scores, f"the nearest, {candidates[best].describe()}, {reason}")
        return Ranking.from_scores(candidates, scores)


def _refusal(found: Sequence[step.Match], best: int, belief: float, total: float) -> str:
    match = found[best]
    if not match.comparison.label:
        return "has no label, or is another kind of control"
    if reason := veto(match.comparison):
        return reason
    if belief < _needed_belief(match):
        return match.objection or "is not close enough in meaning"
    if belief < CLEAR_OF_RIVALS * total or any(other is not match and match.equals(other) for other in found):
        return "is one of several that fit"
    return "is only a synonym, and the step's opposite is there" * step.undone(found, match)


def _needed_belief(match: step.Match) -> float:
    """Chosen on the development screens: python tests/bench/bench_ranker.py --development"""
    if match.certainty == 1:
        return SURE_OF_LONGER_LABEL
    if match.comparison.family == "link" and match.certainty < 3:
        return SURE_OF_LINK
    return SURE_WITH_RULES if match.certainty else SURE_BY_MEANING


def by_rules(candidates: Sequence[Candidate], found: Sequence[step.Match]) -> Ranking | None:
    """The ranking, if the best label has the step's words or their synonyms, and no others."""
    # A plain element that wraps a button, or its caption, is no rival to it.
    ranks = [(m.certainty, m.closeness * (0.9 if m.comparison.family == "other" else 1)) for m in found]
    surest, closest = max(ranks)
    best = found[ranks.index((surest, closest))]
    if not best.word_for_word or step.undone(found, best):
        return None
    scores = [0.6 + 0.1 * level + 0.09 * close if level else 0.3 * close for level, close in ranks]
    tied = sum(level == surest and closest - close < 0.05 for level, close in ranks) > 1
    return Ranking.from_scores(candidates, scores, "several fit equally" * tied)
