"""Fitting one network to choices among candidates, with numpy alone."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from tandem_ranker.model.network import NO_SITUATION, Network
from tandem_ranker.model.vectors import Floats

HIDDEN_UNITS = 16
BATCH_SIZE = 128
LEARNING_RATE = 0.02
MEAN_DECAY = 0.9
SQUARE_DECAY = 0.99
"""Adam's two betas."""


@frozen(eq=False)
class Example:
    """One choice among candidates, as a network sees it."""

    features: Floats
    """A row for each candidate."""
    answer: int | None
    """The right row, or None where none is."""
    situation: Floats = NO_SITUATION


def random_network(features: tuple[str, ...], seed: int, pairing_shape: tuple[int, int] = (0, 0)) -> Network:
    random = np.random.default_rng(seed)
    return Network(
        features,
        direct=np.zeros(len(features), np.float32),
        hidden=random.normal(0, 0.15, (len(features), HIDDEN_UNITS)).astype(np.float32),
        bias=np.zeros(HIDDEN_UNITS, np.float32),
        out=random.normal(0, 0.15, HIDDEN_UNITS).astype(np.float32),
        pairing=np.zeros(pairing_shape, np.float32),
    )


def average(networks: Sequence[Network]) -> Network:
    """One network whose score is the mean of theirs. Its hidden layer is theirs side by side."""
    return Network(
        networks[0].features,
        direct=np.mean([network.direct for network in networks], axis=0),
        hidden=np.hstack([network.hidden for network in networks]),
        bias=np.hstack([network.bias for network in networks]),
        out=(np.hstack([network.out for network in networks]) / len(networks)).astype(np.float32),
        pairing=np.mean([network.pairing for network in networks], axis=0),
    )


def fit(
    start: Network,
    examples: Sequence[Example],
    *,
    may_abstain: bool,
    decay: float,
    steps: int,
    toward_start: bool = False,
) -> Network:
    """Adam, with a rate that falls to zero. Weight `decay` pulls toward zero, or else `toward_start`."""
    if not examples:
        return start
    random = np.random.default_rng(0)
    arrays = start.arrays()
    network = Network(start.features, **{name: array.copy() for name, array in arrays.items()})
    priors = {name: array if toward_start else np.zeros_like(array) for name, array in arrays.items()}
    means = {name: np.zeros_like(array) for name, array in arrays.items()}
    squares = {name: np.zeros_like(array) for name, array in arrays.items()}
    for step in range(1, steps + 1):
        drawn = random.choice(len(examples), min(BATCH_SIZE, len(examples)), replace=False)
        gradients = _gradients(network, [examples[index] for index in drawn], may_abstain)
        rate = LEARNING_RATE * (1 - step / (steps + 1))
        for name, array in network.arrays().items():
            gradient = gradients[name] + decay * (array - priors[name])
            means[name] += (1 - MEAN_DECAY) * (gradient - means[name])
            squares[name] += (1 - SQUARE_DECAY) * (gradient**2 - squares[name])
            spread = np.sqrt(squares[name] / (1 - SQUARE_DECAY**step)) + 1e-8
            array -= rate * means[name] / (1 - MEAN_DECAY**step) / spread
    return network


def _gradients(network: Network, batch: Sequence[Example], may_abstain: bool) -> dict[str, Floats]:
    """The gradients of the mean cross-entropy. Abstaining is one more choice, whose score is always 0."""
    # The candidates of all examples are stacked in one matrix. `starts` is each example's first row.
    rows = np.vstack([example.features for example in batch])
    sizes = [len(example.features) for example in batch]
    starts = np.cumsum([0, *sizes[:-1]])
    situations = np.stack([example.situation for example in batch])

    # Forward, as in `Network.logits`, and then a softmax within each example.
    activations = np.tanh(rows @ network.hidden + network.bias)
    paired_features = rows[:, : len(network.pairing)]
    bilinear = (paired_features * np.repeat(situations @ network.pairing.T, sizes, axis=0)).sum(axis=1)
    exponentials = np.exp((rows @ network.direct + activations @ network.out + bilinear).clip(-30, 30))
    totals = np.add.reduceat(exponentials, starts) + (1 if may_abstain else 0)
    probabilities = exponentials / np.repeat(totals, sizes)

    # Backward.
    targets = np.zeros_like(probabilities)
    for start, example in zip(starts, batch, strict=True):
        if example.answer is not None:
            targets[start + example.answer] = 1
    error = (probabilities - targets) / len(batch)
    hidden_error = np.outer(error, network.out) * (1 - activations**2)
    return {
        "direct": error @ rows,
        "hidden": rows.T @ hidden_error,
        "bias": hidden_error.sum(axis=0),
        "out": error @ activations,
        "pairing": np.add.reduceat(paired_features * error[:, None], starts).T @ situations,
    }
