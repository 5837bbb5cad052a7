"""Picking the few candidates that are worth the encoder's time."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tandem_ranker.matching.matches import Match
from tandem_ranker.matching.wording import Wording
from tandem_ranker.model import vectors
from tandem_ranker.model.vectors import Floats
from tandem_ranker.text.roles import ROLE_WORDS, Family
from tandem_ranker.text.spelling import letters

MAX_CONTENDERS = 5
MIN_NEARNESS = 0.15
MARGIN = 0.4
"""How far behind the nearest candidate a contender may be."""
NARROW_MARGIN = 0.2
CHARACTER_BUDGET = 40
"""The encoder's time goes by length, so past this much text the narrow margin applies."""


def named_families(wording: Wording) -> set[Family]:
    """The kinds of control that the step's last words name, as in `the Email field`."""
    return {family for family, word in ROLE_WORDS.items() if any(term.means(word) for term in wording.terms[-3:])}


def nearness(matches: Sequence[Match]) -> Floats:
    """A quick score for every candidate: by word vectors, shared terms, letters, and the kind of control."""
    wording = matches[0].comparison.wording
    label_vectors = vectors.Labels([match.comparison.label_terms for match in matches]).text_vectors()
    cosines = label_vectors @ vectors.of_text(wording.terms)
    closeness = np.array([match.closeness for match in matches], np.float32)

    # A word can stand inside a longer one: `txtsearch`, `Newsroom`.
    labels = [letters(match.comparison.label[:60]) for match in matches]
    words = [term.stem for term in wording.content[:6] if len(term.stem) > 3]
    contains_a_word = np.array([any(word in label for word in words) for label in labels], np.float32)

    families = named_families(wording)
    is_named_family = np.array([match.comparison.family in families for match in matches], np.float32)

    best_evidence = np.maximum(cosines, np.maximum(closeness, 0.4 * contains_a_word))
    scores: Floats = 0.7 * best_evidence + 0.22 * closeness + 0.08 * is_named_family
    return scores


def contenders(matches: Sequence[Match], nearness: Floats) -> list[int]:
    """The indexes of the nearest candidates, with each label once a family. If none is near, there are none."""
    chosen: dict[tuple[str, Family], int] = {}
    for index in np.argsort(-nearness, kind="stable").tolist():
        pair = matches[index].comparison
        characters = len(pair.label) + sum(len(label) for label, _ in chosen)
        margin = NARROW_MARGIN if len(chosen) > 1 and characters > CHARACTER_BUDGET else MARGIN
        if len(chosen) == MAX_CONTENDERS or nearness[index] <= max(MIN_NEARNESS, nearness.max() - margin):
            break
        if pair.label_terms:
            chosen.setdefault((letters(pair.label), pair.family), index)
    # Plain text that repeats a control's label is its wrapper or its caption.
    uses = Counter(label for label, _ in chosen)
    return [index for (label, family), index in chosen.items() if family != "other" or uses[label] == 1]
