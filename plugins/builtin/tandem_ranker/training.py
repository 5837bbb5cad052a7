"""Training the ranker's two networks on requests whose right answer is known.

    examples = [step_example(ranker, request, answer) for request, answer in labelled]
    weights = train([example for example in examples if example], [], start=ranker.weights)

An answer is the index of the right candidate in the request.
"""

from collections.abc import Sequence

from tandem_core.decision import Ranking
from tandem_core.stages import RankRequest
from tandem_ranker.matching.rules import rank_by_rules
from tandem_ranker.model import goal_features, shortlist, step_features
from tandem_ranker.model.fit import Example, average, fit, random_network
from tandem_ranker.model.network import Network
from tandem_ranker.model.vectors import DIMENSIONS
from tandem_ranker.ranker import LocalRanker
from tandem_ranker.weights import Weights

__all__ = ["Example", "goal_example", "step_example", "train"]

ENSEMBLE_SIZE = 4
"""Networks from different random starts are averaged, which steadies them on few examples."""
PRIOR_STRENGTH = 10
"""How strongly fine-tuning holds to the starting weights. It is divided by the number of examples."""


def step_example(ranker: LocalRanker, request: RankRequest, answer: int | None) -> Example | None:
    """What the step network sees of a step, or None if the ranker would not ask it.

    An `answer` of None teaches it to abstain. `ranker` lends its encoder.
    """
    if not request.candidates:
        return None
    matches = rank_by_rules(request)
    if isinstance(matches, Ranking):
        return None
    nearness = shortlist.nearness(matches)
    contenders = shortlist.contenders(matches, nearness)
    if not contenders:
        return None
    features = step_features.features(matches, nearness, contenders, ranker.encoder)
    return Example(features, contenders.index(answer) if answer in contenders else None)


def goal_example(request: RankRequest, answer: int) -> Example:
    """What the goal network sees of a request: its goal, history and candidates."""
    features, situation = goal_features.features(request)
    return Example(features, answer, situation)


def train(steps: Sequence[Example], goals: Sequence[Example], start: Weights | None) -> Weights:
    """Fine-tune `start`, or train from scratch if it is None. The same examples give the same weights.

    A network that gets no examples stays as it starts.
    """
    if start is None:
        return Weights(_step_network_from_scratch(steps), _goal_network_from_scratch(goals))
    return Weights(_fine_tune(start.step, steps, may_abstain=True), _fine_tune(start.goal, goals, may_abstain=False))


def _fine_tune(start: Network, examples: Sequence[Example], may_abstain: bool) -> Network:
    decay = PRIOR_STRENGTH / (len(examples) + 1)
    return fit(start, examples, may_abstain=may_abstain, decay=decay, toward_start=True, steps=400)


def _step_network_from_scratch(examples: Sequence[Example]) -> Network:
    starts = [random_network(step_features.NAMES, seed) for seed in range(ENSEMBLE_SIZE)]
    return average([fit(start, examples, may_abstain=True, decay=0.0003, steps=2000) for start in starts])


def _goal_network_from_scratch(examples: Sequence[Example]) -> Network:
    pairing_shape = (DIMENSIONS, goal_features.SITUATION_SIZE)
    starts = [random_network(goal_features.NAMES, seed, pairing_shape) for seed in range(ENSEMBLE_SIZE)]
    return average([fit(start, examples, may_abstain=False, decay=0.001, steps=1000) for start in starts])
