"""Word vectors in one space for English and Chinese. They ship with Tandem, and need no model."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from tandem_ranker.compare import WEIGHT
from tandem_ranker.spelling import DATA, is_han, singular
from tandem_ranker.terms import Term

Floats = NDArray[np.float32]
DIMENSIONS = 128


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)
    return scaled


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8], Floats]:
    """Each word's row, and each row's direction and length. The last row is zeros, for a word without a vector."""
    with np.load(DATA / "vectors.npz", allow_pickle=False) as stored:
        rows = {word: row for row, word in enumerate(stored["words"].tobytes().decode().split("\n"))}
        return rows, stored["vectors"], stored["lengths"].astype(np.float32)


def forms(term: Term) -> tuple[str, ...]:
    """The words whose vector may stand for a term, best first. A number has none: those of all numbers are alike."""
    last = term.text[-2:] if is_han(term.text) else term.stem.rpartition(" ")[2]
    return () if term.kind == "number" else (term.text, singular(term.text), term.stem, last)


@lru_cache(maxsize=50_000)
def _row(term: Term) -> int:
    rows = _table()[0]
    return next((rows[form] for form in forms(term) if form in rows), -1)


def of_terms(found: Sequence[Term]) -> Floats:
    """One unit vector a term."""
    return unit(_table()[1][list(map(_row, found))].astype(np.float32))


def weights(found: Sequence[Term]) -> Floats:
    return np.array([WEIGHT.get(term.kind, 1.0) for term in found], np.float32)


def _lengths(found: Sequence[Term]) -> Floats:
    """How much each term says about which control is meant."""
    lengths: Floats = _table()[2][list(map(_row, found))]
    return lengths


def of_text(found: Sequence[Term]) -> Floats:
    return unit(_lengths(found) @ of_terms(found))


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
        return unit(np.add.reduceat(self.vectors * _lengths(self.terms)[:, None], self.starts))
