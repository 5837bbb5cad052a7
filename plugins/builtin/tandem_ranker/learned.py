"""The ranker's part that needs numpy: the two networks and the encoder. It is imported on first need."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np

from tandem_core.stages import RankRequest
from tandem_ranker import goal_features, step_features, weights
from tandem_ranker.encoder import Encoder
from tandem_ranker.step import Match
from tandem_ranker.weights import Network, softmax


class Learned:
    def __init__(self, encoder: Path | None = None, networks: tuple[Network, Network] | None = None) -> None:
        self.encoder, self._given = Encoder(encoder), networks

    @cached_property
    def networks(self) -> tuple[Network, Network]:
        """The step network and the goal network."""
        return self._given or weights.networks(weights.read_weights(weights.SHIPPED), weights.SHIPPED)

    def using(self, networks: tuple[Network, Network]) -> "Learned":
        """With other networks, and this one's encoder and what it has embedded."""
        other = copy(self)
        other.networks = networks
        return other

    def for_goal(self, request: RankRequest) -> list[float]:
        """Each candidate's share of belief."""
        return list(map(float, softmax(self.networks[1].logits(*goal_features.features(request)))))

    def for_step(self, found: Sequence[Match]) -> tuple[list[float], list[float]]:
        """Each candidate's nearness, and its share of belief. The share that is left says that none fits."""
        near = step_features.nearness(found)
        beliefs = np.zeros(len(found))
        if chosen := step_features.contenders(found, near):
            logits = self.networks[0].logits(step_features.features(found, near, chosen, self.encoder.embed))
            beliefs[chosen] = softmax(np.append(logits, np.float32(0)))[:-1]
        return near.tolist(), beliefs.tolist()
