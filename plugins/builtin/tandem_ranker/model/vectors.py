"""Word vectors in one space for English and Chinese. They ship with Tandem, and need no model."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from tandem_ranker.paths import DATA
from tandem_ranker.text.spelling import is_han, singular
from tandem_ranker.text.terms import WEIGHT, Term

Floats = NDArray[np.float32]
DIMENSIONS = 128


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6)
    return scaled


@frozen
class _Table:
    """The last row is zeros, for a word without a vector."""

    rows: dict[str, int]
    directions: NDArray[np.int8]
    lengths: Floats
    """How much each word says about which control is meant."""


@cache
def _table() -> _Table:
    with np.load(DATA / "vectors.npz", allow_pickle=False) as stored:
        words = stored["words"].tobytes().decode().split("\n")
        rows = {word: row for row, word in enumerate(words)}
        return _Table(rows, stored["vectors"], stored["lengths"].astype(np.float32))


def forms(term: Term) -> tuple[str, ...]:
    """The words whose vector may stand for a term, best first."""
    if term.kind == "number":
        return ()  # The vectors of all numbers are alike.
    last_word = term.text[-2:] if is_han(term.text) else term.stem.rpartition(" ")[2]
    return term.text, singular(term.text), term.stem, last_word


@lru_cache(maxsize=50_000)
def _row(term: Term) -> int:
    rows = _table().rows
    return next((rows[form] for form in forms(term) if form in rows), -1)


def of_terms(terms: Sequence[Term]) -> Floats:
    """One unit vector a term."""
    return unit(_table().directions[list(map(_row, terms))].astype(np.float32))


def of_text(terms: Sequence[Term]) -> Floats:
    """One unit vector for all the terms."""
    return unit(_lengths(terms) @ of_terms(terms))


def weights(terms: Sequence[Term]) -> Floats:
    return np.array([WEIGHT.get(term.kind, 1.0) for term in terms], np.float32)


def _lengths(terms: Sequence[Term]) -> Floats:
    lengths: Floats = _table().lengths[list(map(_row, terms))]
    return lengths


class Labels:
    """The terms of many labels in one matrix, so that a screen takes a few array operations."""

    def __init__(self, labels: Sequence[Sequence[Term]]) -> None:
        padded = [label or (Term("", "", "filler"),) for label in labels]
        self.terms = [term for label in padded for term in label]
        self.starts = np.cumsum([0, *(len(label) for label in padded[:-1])])
        self.vectors = of_terms(self.terms)
        self.weights = weights(self.terms)

    def mean(self, values: Floats) -> Floats:
        """From a value for each term to its weighted mean for each label."""
        totals = np.add.reduceat(values * self.weights, self.starts)
        return np.asarray(totals / np.add.reduceat(self.weights, self.starts), np.float32)

    def max(self, values: Floats) -> Floats:
        """From a value for each term to its maximum for each label."""
        return np.maximum.reduceat(values, self.starts)

    def text_vectors(self) -> Floats:
        """`of_text` for each label."""
        return unit(np.add.reduceat(self.vectors * _lengths(self.terms)[:, None], self.starts))
