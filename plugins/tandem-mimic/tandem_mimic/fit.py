"""Fitting one small network to choices among candidates, with numpy alone."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from tandem_ranker.vectors import Floats
from tandem_ranker.weights import NO_SITUATION, Network

BATCH = 128
LEARNING_RATE = 0.02


@frozen(eq=False)
class Example:
    features: Floats
    """A row for each candidate."""
    right: int | None
    """The right row, or None where none is."""
    situation: Floats = NO_SITUATION


def blank(names: tuple[str, ...], width: int, seed: int, pairing: tuple[int, int] = (0, 0)) -> Network:
    random = np.random.default_rng(seed)
    hidden, out = (random.normal(0, 0.15, shape).astype(np.float32) for shape in ((len(names), width), width))
    direct, bias, paired = (np.zeros(shape, np.float32) for shape in (len(names), width, pairing))
    return Network(names, direct, hidden, bias, out, paired)


def averaged(networks: Sequence[Network]) -> Network:
    """One network whose score is the mean of theirs."""
    hidden, bias = np.hstack([n.hidden for n in networks]), np.hstack([n.bias for n in networks])
    direct, out = np.mean([n.direct for n in networks], axis=0), np.hstack([n.out for n in networks]) / len(networks)
    pairing = np.mean([n.pairing for n in networks], axis=0)
    return Network(networks[0].features, direct, hidden, bias, out.astype(np.float32), pairing)


def _gradients(network: Network, batch: Sequence[Example], may_abstain: bool) -> dict[str, Floats]:
    """Of the mean cross-entropy. Abstaining is one more choice, whose score is always 0."""
    rows = np.vstack([example.features for example in batch])
    sizes = [len(example.features) for example in batch]
    starts = np.cumsum([0, *sizes[:-1]])
    active = np.tanh(rows @ network.hidden + network.bias)
    situations, senses = np.stack([example.situation for example in batch]), rows[:, : len(network.pairing)]
    paired = (senses * np.repeat(situations @ network.pairing.T, sizes, axis=0)).sum(axis=1)
    raised = np.exp((rows @ network.direct + active @ network.out + paired).clip(-30, 30))
    error = raised / np.repeat(np.add.reduceat(raised, starts) + may_abstain, sizes)
    error[[start + e.right for start, e in zip(starts, batch, strict=True) if e.right is not None]] -= 1
    error /= len(batch)
    inner = np.outer(error, network.out) * (1 - active**2)
    return {
        "direct": error @ rows,
        "hidden": rows.T @ inner,
        "bias": inner.sum(axis=0),
        "out": error @ active,
        "pairing": np.add.reduceat(senses * error[:, None], starts).T @ situations,
    }


def fit(
    start: Network, examples: Sequence[Example], *, may_abstain: bool, pull: float, anchored: bool, steps: int = 400
) -> Network:
    """Adam, from `start`. `pull` draws the weights toward `start` if `anchored`, and else toward zero."""
    if not examples:
        return start
    origin, random = start.arrays(), np.random.default_rng(0)
    network = Network(start.features, **{name: array.copy() for name, array in origin.items()})
    moments = {name: (np.zeros_like(array), np.zeros_like(array)) for name, array in origin.items()}
    for step in range(1, steps + 1):
        batch = [examples[index] for index in random.choice(len(examples), min(BATCH, len(examples)), replace=False)]
        gradients = _gradients(network, batch, may_abstain)
        for name, array in network.arrays().items():
            gradient = gradients[name] + pull * (array - origin[name] * anchored)
            mean, square = moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            rate = LEARNING_RATE * (1 - step / (steps + 1))
            array -= rate * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return network
