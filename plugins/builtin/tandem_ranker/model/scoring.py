"""The probability that each candidate is the one meant, by the step network or by the goal network."""

from collections.abc import Sequence

import numpy as np

from tandem_core.stages import RankRequest
from tandem_ranker.matching.matches import Match
from tandem_ranker.model import goal_features, shortlist, step_features
from tandem_ranker.model.encoder import Encoder
from tandem_ranker.model.network import Network, softmax


def score_goal(request: RankRequest, network: Network) -> list[float]:
    rows, situation = goal_features.features(request)
    return list(map(float, softmax(network.logits(rows, situation))))


def score_step(matches: Sequence[Match], network: Network, encoder: Encoder) -> tuple[list[float], list[float]]:
    """Each candidate's nearness, and its probability. What the probabilities lack of 1 is that none fits."""
    nearness = shortlist.nearness(matches)
    contenders = shortlist.contenders(matches, nearness)
    probabilities = np.zeros(len(matches))
    if contenders:
        logits = network.logits(step_features.features(matches, nearness, contenders, encoder))
        with_abstaining = np.append(logits, np.float32(0))
        probabilities[contenders] = softmax(with_abstaining)[:-1]
    return nearness.tolist(), probabilities.tolist()
