"""The learned part of the ranker: two small networks, stored as JSON."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from tandem_core.errors import UsageError
from tandem_core.files import read_text
from tandem_ranker.spelling import DATA
from tandem_ranker.vectors import Floats

FORMAT = "tandem.ranker-weights"
VERSION = 1
MAX_BYTES = 50_000_000
SHIPPED = DATA / "weights.json"
ARRAYS = ("direct", "hidden", "bias", "out", "pairing")
NO_SITUATION = np.zeros(0, np.float32)


@frozen(eq=False)
class Network:
    """A linear score plus one hidden layer, over named features, plus how well a label goes with the situation."""

    features: tuple[str, ...]
    direct: Floats
    hidden: Floats
    bias: Floats
    out: Floats
    pairing: Floats
    """From the situation to more direct weights for the first features: a flight calls for From and To."""

    def logits(self, rows: Floats, situation: Floats = NO_SITUATION) -> Floats:
        paired = rows[:, : len(self.pairing)] @ (self.pairing @ situation)
        scores: Floats = rows @ self.direct + np.tanh(rows @ self.hidden + self.bias) @ self.out + paired
        return scores

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ARRAYS}

    def stored(self) -> dict[str, Any]:
        rounded = {name: array.astype(float).round(4).tolist() for name, array in self.arrays().items()}
        return {"features": list(self.features), **rounded}

    @classmethod
    def restored(cls, data: Mapping[str, Any], features: tuple[str, ...], situation: int = 0) -> "Network":
        if tuple(data["features"]) != features:
            raise ValueError("it was trained for another version of the ranker")
        direct, hidden, bias, out, pairing = (np.array(data[name], np.float32) for name in ARRAYS)
        network = cls(features, direct, hidden, bias, out, pairing.reshape(len(pairing), situation))
        ones = np.ones((1, len(features)), np.float32), np.ones(situation, np.float32)
        if not np.isfinite(network.logits(*ones)).all():
            raise ValueError("it holds something that is not a number")
        return network


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max())
    shares: Floats = raised / raised.sum()
    return shares


def digest(stored: Mapping[str, Any]) -> str:
    """Ties a gate report to the networks that it was made for."""
    return hashlib.sha256(json.dumps(stored["networks"], sort_keys=True).encode()).hexdigest()


def read_weights(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(read_text(path, MAX_BYTES))
        if stored["format"] != FORMAT or not isinstance(stored["networks"], dict):
            raise ValueError("its format is another")
        if stored["version"] > VERSION:
            raise UsageError(f"{path} has weights format {stored['version']}. Upgrade Tandem to read it.")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UsageError(f"{path} is not a weights file from `tandem mimic train`.") from error
    return stored


def networks(stored: Mapping[str, Any], path: Path) -> tuple[Network, Network]:
    """The step network and the goal network."""
    from tandem_ranker import goal_features, step_features

    try:
        step = Network.restored(stored["networks"]["step"], step_features.NAMES)
        return step, Network.restored(stored["networks"]["goal"], goal_features.NAMES, goal_features.SITUATION)
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} cannot be used: {error}. Run `tandem mimic train` again.") from error


def promoted(path: Path) -> tuple[Network, Network]:
    """A team's own networks, if `tandem mimic gates` has passed exactly these."""
    stored = read_weights(path)
    gates = stored.get("gates")
    if not isinstance(gates, dict) or gates.get("digest") != digest(stored):
        raise UsageError(f"The weights in {path} have not been through the promotion gates. Run `tandem mimic gates`.")
    if gates.get("failed") != []:
        raise UsageError(
            f"The weights in {path} failed these promotion gates: {gates.get('failed')}. They are not loaded."
        )
    return networks(stored, path)
