"""The ranker's first two stages, which need no model: equal labels, then the same words or their synonyms."""

from collections.abc import Sequence

from tandem_core.decision import Candidate, Ranking
from tandem_core.plan import Query
from tandem_core.stages import RankRequest
from tandem_ranker.matching.labels import labels_of
from tandem_ranker.matching.matches import Certainty, Match, match_candidates, opposite_is_shown
from tandem_ranker.matching.readings import applies_to, readings
from tandem_ranker.operations import kind_of
from tandem_ranker.text.spelling import letters

TIE_MARGIN = 0.05


def rank_by_rules(request: RankRequest) -> Ranking | list[Match]:
    """The ranking if rules can tell. Otherwise a match for each candidate, for the model to score."""
    queries = readings(request)
    scores = _equality_scores(queries, request.candidates)
    if any(scores):
        return Ranking.from_scores(request.candidates, scores)
    matches = match_candidates(queries, request.candidates)
    return _rank_by_terms(request.candidates, matches) or matches


def _equality_scores(queries: Sequence[Query], candidates: Sequence[Candidate]) -> list[float]:
    """Near 1 for a candidate whose label equals a reading, and 0 for the rest."""
    scores = [0.0] * len(candidates)
    for reading_number, query in enumerate(queries):
        wanted = letters(query.label)
        if not wanted:
            continue
        too_long = 2 * len(query.label) + 20  # Such a label is not worth splitting into words.
        for index, candidate in enumerate(candidates):
            for label in labels_of(candidate.target):
                if len(label) < too_long and letters(label) == wanted and applies_to(query, candidate):
                    penalty = _penalty(label, candidate, query, reading_number)
                    scores[index] = max(scores[index], 1 - penalty / 1000)
    return scores


def _penalty(label: str, candidate: Candidate, query: Query, reading_number: int) -> int:
    """Orders equal labels: a literal reading first, then a name before an alias, then the exact spelling."""
    penalty = 4 * reading_number
    if label != candidate.target.name:
        penalty += 2
    if label != query.label:
        penalty += 1
    if query.role is None and kind_of(candidate.operation) == "type":
        penalty += 1  # `Search` is the button rather than the field.
    return penalty


def _rank_by_terms(candidates: Sequence[Candidate], matches: Sequence[Match]) -> Ranking | None:
    """The ranking, if the best label has the step's words or their synonyms, and no others."""
    ranks = [(match.certainty, _closeness(match)) for match in matches]
    top_certainty, top_closeness = max(ranks)
    best = matches[ranks.index((top_certainty, top_closeness))]
    if not best.word_for_word or opposite_is_shown(best, matches):
        return None
    scores = [_score(certainty, closeness) for certainty, closeness in ranks]
    leaders = sum(
        certainty == top_certainty and top_closeness - closeness < TIE_MARGIN for certainty, closeness in ranks
    )
    return Ranking.from_scores(candidates, scores, "several fit equally" if leaders > 1 else "")


def _closeness(match: Match) -> float:
    """A plain element that wraps a button, or its caption, is no rival to the button."""
    return match.closeness * 0.9 if match.comparison.family == "other" else match.closeness


def _score(certainty: Certainty, closeness: float) -> float:
    """From 0 to 1, by certainty first and closeness second."""
    if certainty == Certainty.NONE:
        return 0.3 * closeness
    return 0.6 + 0.1 * certainty + 0.09 * closeness
