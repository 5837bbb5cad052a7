"""The weights file: the ranker's two networks as JSON, with the verdict of the promotion gates."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from tandem_core.errors import UsageError
from tandem_core.files import read_text
from tandem_ranker.model import goal_features, step_features
from tandem_ranker.model.network import Network
from tandem_ranker.paths import DATA

__all__ = ["FORMAT", "SHIPPED", "VERSION", "Weights", "digest", "read_weights"]

FORMAT = "tandem.ranker-weights"
VERSION = 1
SHIPPED = DATA / "weights.json"
MAX_BYTES = 50_000_000


@frozen(eq=False)
class Weights:
    """What `tandem_ranker.training` makes, and `LocalRanker.with_weights` takes."""

    step: Network
    """Chooses the target of one step."""
    goal: Network
    """Chooses the next target from the whole task and the history."""

    @classmethod
    def shipped(cls) -> "Weights":
        return cls.from_json(read_weights(SHIPPED), SHIPPED)

    @classmethod
    def promoted(cls, path: Path) -> "Weights":
        """A user's own weights. Raises UsageError unless `tandem mimic gates` has passed exactly these."""
        stored = read_weights(path)
        gates = stored.get("gates")
        if not isinstance(gates, dict) or gates.get("digest") != digest(stored):
            raise UsageError(
                f"The weights in {path} have not been through the promotion gates. Run `tandem mimic gates`."
            )
        if gates.get("failed") != []:
            raise UsageError(
                f"The weights in {path} failed these promotion gates: {gates.get('failed')}. They are not loaded."
            )
        return cls.from_json(stored, path)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], path: Path) -> "Weights":
        """From what `read_weights` gave, whatever the gates said. `path` is for the error message."""
        try:
            step = Network.from_json(stored["networks"]["step"], step_features.NAMES)
            goal = Network.from_json(stored["networks"]["goal"], goal_features.NAMES, goal_features.SITUATION_SIZE)
        except (ValueError, LookupError, TypeError) as error:
            raise UsageError(f"{path} cannot be used: {error}. Run `tandem mimic train` again.") from error
        return cls(step, goal)

    def to_json(self, trained_on: Mapping[str, Any]) -> dict[str, Any]:
        """The contents of a weights file. `trained_on` describes the training rows, for the gates."""
        networks = {"step": self.step.to_json(), "goal": self.goal.to_json()}
        return {"format": FORMAT, "version": VERSION, "trained_on": trained_on, "networks": networks}

    def has_same_step_network(self, other: "Weights") -> bool:
        """Training leaves it as it was if rules settle every step of the rows."""
        return all(np.array_equal(array, other.step.arrays()[name]) for name, array in self.step.arrays().items())


def read_weights(path: Path) -> dict[str, Any]:
    """The contents of a weights file. Raises UsageError for another kind of file, or for a newer format."""
    try:
        stored: dict[str, Any] = json.loads(read_text(path, MAX_BYTES))
        if stored["format"] != FORMAT or not isinstance(stored["networks"], dict):
            raise ValueError("its format is another")
        if stored["version"] > VERSION:
            raise UsageError(f"{path} has weights format {stored['version']}. Upgrade Tandem to read it.")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UsageError(f"{path} is not a weights file from `tandem mimic train`.") from error
    return stored


def digest(stored: Mapping[str, Any]) -> str:
    """A hash of a file's networks, which ties the gates' verdict to them."""
    return hashlib.sha256(json.dumps(stored["networks"], sort_keys=True).encode()).hexdigest()
