"""Word vectors in one space for English and Chinese. They ship with Tandem, and need no model."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from tandem_local.compare import WEIGHT
from tandem_local.spelling import DATA, is_han, singular
from tandem_local.terms import Term

Floats = NDArray[np.float32]


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)
    return scaled


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    """Each word's row. The last row is zeros, for a word without a vector."""
    with np.load(DATA / "vectors.npz", allow_pickle=False) as stored:
        words, vectors = stored["words"].tobytes().decode().split("\n"), stored["vectors"]
    return {word: row for row, word in enumerate(words)}, np.vstack([vectors, np.zeros_like(vectors[:1])])


@lru_cache(maxsize=50_000)
def _row(text: str, stem: str) -> int:
    rows = _table()[0]
    nearest = (text, singular(text), stem, text[-2:] if is_han(text) else stem.rpartition(" ")[2])
    return next((rows[form] for form in nearest if form in rows), -1)


def of_terms(found: Sequence[Term]) -> Floats:
    """One row a term. A number has none, because the vectors of all numbers are alike."""
    rows = [-1 if term.kind == "number" else _row(term.text, term.stem) for term in found]
    return unit(_table()[1][rows].astype(np.float32))


def weights(found: Sequence[Term]) -> Floats:
    return np.array([WEIGHT.get(term.kind, 1.0) for term in found], np.float32)


def of_text(found: Sequence[Term]) -> Floats:
    return unit(weights(found) @ of_terms(found))


class Labels:
    """The terms of many labels in one matrix, so that a screen takes a few array operations."""

    def __init__(self, labels: Sequence[Sequence[Term]]) -> None:
        padded = [label or (Term("", "", "filler"),) for label in labels]
        self.terms = [term for label in padded for term in label]
        self.starts = np.cumsum([0, *(len(label) for label in padded[:-1])])
        self.vectors, self.weights = of_terms(self.terms), weights(self.terms)

    def mean(self, values: Floats) -> Floats:
        """From a value for each term to its weighted mean for each label."""
        totals = np.add.reduceat(values * self.weights, self.starts)
        return np.asarray(totals / np.add.reduceat(self.weights, self.starts), np.float32)

    def best(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts)

    def texts(self) -> Floats:
        return unit(np.add.reduceat(self.vectors * self.weights[:, None], self.starts))
