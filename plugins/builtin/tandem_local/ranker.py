"""The `local` ranker."""

from rapidfuzz import fuzz

from tandem_core.context import Context
from tandem_core.decision import Ranking
from tandem_core.stages import RankRequest
from tandem_local.plugin import LocalOptions


class LocalRanker:
    def __init__(self, options: LocalOptions, context: Context) -> None:
        self._options = options

    def rank(self, request: RankRequest) -> Ranking:
        words = (request.phrase.readings[0].label if request.phrase else request.subgoal or request.goal).casefold()
        names = [(c.target.name, *c.target.aliases) for c in request.candidates]
        scores = [max(fuzz.ratio(words, name.casefold()) for name in each) / 100 for each in names]
        return Ranking.from_scores(request.candidates, scores, "" if 1 in scores else "no label says the same")
