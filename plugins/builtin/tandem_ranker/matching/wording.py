"""A step's words, prepared once to be aligned with many labels."""

import re
from collections.abc import Sequence

from attrs import evolve

from tandem_ranker.text.terms import NEAR, SYNONYM, Term, content
from tandem_ranker.text.typos import corrected_terms

_POINTING = re.compile(r"(?i)^(?:(?:click|tap|press|hit)(?: on)? )?the ")
"""This article does not make a sentence: `the Line chart button` is still a label."""
_SENTENCE = re.compile(
    r"(?i)\b(?:the|an?|my|this|these|i|it|them|me)\b(?=.)|\b(?:it|them)$|[我把将这那哪]|一[个下条份位]|^(?:打开|进入|选择)..."
)


class Wording:
    """A fit runs from 0 to 1, and says how well one term stands for another: see `Term.fit`."""

    def __init__(self, text: str, terms: tuple[Term, ...], is_sentence: bool = False) -> None:
        self.text = text
        self.terms = terms
        self.content = content(terms)
        self.is_sentence = is_sentence
        """It describes the target, as `open my orders` does, and does not quote a label."""
        self._keys = frozenset(key for term in terms for key in term.keys)
        self._no_fits = (0.0,) * len(terms)
        self._fits: dict[Term, tuple[float, ...]] = {}

    @classmethod
    def of_step(cls, text: str, labels: Sequence[str]) -> "Wording":
        """With its typing mistakes corrected toward the screen's labels."""
        terms = corrected_terms(text, labels)
        is_sentence = bool(_SENTENCE.search(_POINTING.sub("", text)))
        if is_sentence and len(content(terms)) > 1 and terms[-1].means("settings, menu"):
            terms = (*terms[:-1], evolve(terms[-1], kind="part"))  # "the privacy settings" are called Privacy.
        return cls(text, terms, is_sentence)

    def may_fit(self, label: Sequence[Term]) -> bool:
        """A quick test that rules out most labels of a screen."""
        return not all(self._keys.isdisjoint(term.keys) for term in label)

    def fits(self, label_term: Term) -> tuple[float, ...]:
        """The fit of each of the step's terms with one term of a label."""
        if self._keys.isdisjoint(label_term.keys):
            return self._no_fits
        if label_term not in self._fits:
            self._fits[label_term] = tuple(term.fit(label_term) for term in self.terms)
        return self._fits[label_term]

    def has_in_order(self, label: Sequence[Term]) -> bool:
        """Whether the terms that it shares with the label stand in the same order in both."""
        places = [fits.index(max(fits)) for fits in map(self.fits, label) if any(fits)]
        return places == sorted(places)

    def align(self, label: Sequence[Term]) -> tuple[Sequence[float], Sequence[float]]:
        """The best fit of each of the step's terms, and of each of the label's."""
        if not self.may_fit(label):
            return self._no_fits, (0.0,) * len(label)
        table = [self.fits(term) for term in label]
        step_fits = [max(column) for column in zip(*table, strict=True)]
        label_fits = [max(row) for row in table]
        if any(term.parts for term in (*self.terms, *label)):
            for _ in range(2):  # A phrase that is credited in the first round can account for words in the second.
                new_step_fits = _credit_phrases(self.terms, step_fits, label, label_fits)
                label_fits = _credit_phrases(label, label_fits, self.terms, step_fits)
                step_fits = new_step_fits
        return step_fits, label_fits


def _credit_phrases(
    terms: Sequence[Term], fits: list[float], others: Sequence[Term], other_fits: list[float]
) -> list[float]:
    """One side's fits, raised for what the words inside set phrases account for.

    `send money` accounts for the money of `Transfer money`, and `Add user` spells out the phrase `new user`.
    """
    matched_phrases = [other for other, fit in zip(others, other_fits, strict=True) if fit >= NEAR]
    matched_words = [part for phrase in matched_phrases for part in phrase.parts]
    all_words = [*others, *(part for other in others for part in other.parts)]

    def has_synonym(term: Term, words: Sequence[Term]) -> bool:
        return any(term.fit(word) >= SYNONYM for word in words)

    def is_credited(term: Term) -> bool:
        if has_synonym(term, matched_words):
            return True
        needed = [part for part in term.parts if part.kind not in ("filler", "part")]
        order_matters = sum(part.kind == "qualifier" for part in needed) > 1  # low to high
        return len(needed) > 1 and not order_matters and all(has_synonym(part, all_words) for part in needed)

    return [SYNONYM if fit < SYNONYM and is_credited(term) else fit for term, fit in zip(terms, fits, strict=True)]
