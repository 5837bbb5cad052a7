"""A small network that scores each candidate from its features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import frozen

from tandem_ranker.model.vectors import Floats

ARRAYS = ("direct", "hidden", "bias", "out", "pairing")
NO_SITUATION = np.zeros(0, np.float32)


@frozen(eq=False)
class Network:
    """The score is a linear term, plus one hidden layer, plus a bilinear term of the label and the situation."""

    features: tuple[str, ...]
    direct: Floats
    """From the features to the score."""
    hidden: Floats
    bias: Floats
    out: Floats
    """From the hidden layer to the score."""
    pairing: Floats
    """The bilinear term, over the first features. It learns that a goal about flights calls for From and To."""

    def logits(self, rows: Floats, situation: Floats = NO_SITUATION) -> Floats:
        """A score for each row of features."""
        bilinear = rows[:, : len(self.pairing)] @ (self.pairing @ situation)
        scores: Floats = rows @ self.direct + np.tanh(rows @ self.hidden + self.bias) @ self.out + bilinear
        return scores

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ARRAYS}

    def to_json(self) -> dict[str, Any]:
        rounded = {name: array.astype(float).round(4).tolist() for name, array in self.arrays().items()}
        return {"features": list(self.features), **rounded}

    @classmethod
    def from_json(cls, data: Mapping[str, Any], features: tuple[str, ...], situation_size: int = 0) -> "Network":
        """Raises ValueError unless it is a sound network over these features."""
        if tuple(data["features"]) != features:
            raise ValueError("it was trained for another version of the ranker")
        arrays = {name: np.array(data[name], np.float32) for name in ARRAYS}
        arrays["pairing"] = arrays["pairing"].reshape(len(arrays["pairing"]), situation_size)
        network = cls(features, **arrays)
        # One trial finds both arrays of the wrong shape and values that are not numbers.
        trial = network.logits(np.ones((1, len(features)), np.float32), np.ones(situation_size, np.float32))
        if not np.isfinite(trial).all():
            raise ValueError("it holds something that is not a number")
        return network


def softmax(logits: Floats) -> Floats:
    exponentials = np.exp(logits - logits.max())
    probabilities: Floats = exponentials / exponentials.sum()
    return probabilities
