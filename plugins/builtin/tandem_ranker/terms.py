"""A text as terms: words and set phrases, each with the senses that the lexicon gives it."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

from attrs import evolve, frozen
from rapidfuzz import process
from rapidfuzz.distance import OSA

from tandem_ranker.lexicon import Kind, joined, lexicon, senses_of, without_articles
from tandem_ranker.spelling import correct, dictionary, is_han, is_known, plain, singular, split, stem

LIGHT: frozenset[Kind] = frozenset({"filler", "part", "look", "particle"})
VERBS: frozenset[Kind] = frozenset({"action", "risky"})
LONGEST_PHRASE = 6
LONGEST_TEXT = 300

SAME, INFLECTED, SYNONYM, NEAR, RELATED, AKIN = 1.0, 0.95, 0.9, 0.8, 0.6, 0.5
"""How well one term stands for another."""


@frozen(cache_hash=True)
class Term:
    text: str
    stem: str
    kind: Kind
    senses: frozenset[int] = frozenset()
    loose: frozenset[int] = frozenset()
    """Senses that it has only sometimes."""
    circles: frozenset[int] = frozenset()
    """Groups of senses that can stand for one another when the rest of the words agree."""
    joins: frozenset[int] = frozenset()
    """Circles of verbs that it can stand in, though it is usually a noun: file a claim, place a bid."""
    parts: tuple["Term", ...] = ()
    """The words of a set phrase."""

    @cached_property
    def keys(self) -> frozenset[int | str]:
        """Two terms that share no key do not fit."""
        own: set[int | str] = {self.stem, *self.senses, *self.loose, *self.circles, *self.joins}
        own.update(dictionary().common.get(self.stem, "").split())
        return frozenset(own.union(*(part.keys for part in self.parts if part.kind not in LIGHT)))

    def means(self, phrases: str) -> bool:
        """Whether it has the sense of one of these phrases of the lexicon, given as `a, b`."""
        return not self.senses.isdisjoint(senses_of(phrases))

    def fit(self, shown: "Term") -> float:
        """How well this term of a step stands for a term on the screen."""
        if self.text == shown.text:
            return SAME
        if self.stem == shown.stem and (self.kind == "number" or singular(self.text) == singular(shown.text)):
            return INFLECTED
        if not self.senses.isdisjoint(shown.senses):
            return SYNONYM * (self.kind != "filler" or shown.kind != "filler")
        if not self.loose.isdisjoint(shown.senses):
            return NEAR
        if not self.senses.isdisjoint(shown.loose):
            return RELATED
        if self.circles & (shown.circles | shown.joins) or self.joins & shown.circles:
            return AKIN
        if self.senses and shown.senses:
            return 0.0  # The lexicon knows both, and keeps them apart.
        if self.stem == shown.stem:
            return NEAR
        first, second = sorted((self.stem, shown.stem))
        return RELATED * (second in dictionary().common.get(first, "").split())


def _length(words: Sequence[str], start: int) -> int:
    """How many words the term at `start` takes: the longest phrase of the lexicon, or a Chinese word."""
    if stem(words[start]) not in lexicon().openings and not is_han(words[start]):
        return 1
    for end in range(min(start + LONGEST_PHRASE, len(words)), start + 1, -1):
        # "Save as" is a phrase of its own, but "Save as draft" saves a draft.
        if lexicon().find(words[start:end]) and (words[end - 1] != "as" or end == len(words)):
            return end - start
    pair, overlapping = words[start : start + 2], words[start + 1 : start + 3]
    known = is_han(pair[0]) and joined(pair) in dictionary().common
    return len(pair) if known and not (len(overlapping) == 2 and lexicon().find(overlapping)) else 1


def _parts(words: tuple[str, ...]) -> tuple[Term, ...]:
    if not is_han(words[0]):
        return tuple(_term((word,), False) for word in words) if len(words) > 1 else ()
    return _terms(words[:2], ()) + _terms(words[2:], ()) if len(words) > 3 else ()


@lru_cache(maxsize=50_000)
def _term(words: tuple[str, ...], capitalised: bool) -> Term:
    text, root = joined(words), joined([stem(word) for word in words])
    if entry := lexicon().find(words):
        senses, loose, circles, joins = map(frozenset, (entry.senses, entry.loose, entry.circles, entry.joins))
        return Term(text, root, entry.kind, senses, loose, circles, joins, _parts(words))
    known = dictionary()
    if any(map(str.isdigit, text)) or (len(text) == 1 and text.isascii() and text.isalpha()):
        return Term(text, re.sub(r"^0+(?=\d)|(?<=\d)(st|nd|rd|th|\.0+)$", "", text), "number")
    if not text[0].isalpha():
        return Term(text, text, "particle")
    ordinary = is_han(text) or (root in known.common and not (capitalised and text in known.names))
    return Term(text, root, "word") if ordinary else Term(text, singular(text), "name")


def _terms(words: Sequence[str], capitals: Collection[str]) -> tuple[Term, ...]:
    found: list[Term] = []
    words, start = without_articles(words), 0
    while start < len(words):
        length = _length(words, start)
        term = _term(tuple(words[start : start + length]), words[start] in capitals)
        if term.kind in VERBS and _is_object(term, found):
            term = evolve(term, kind="noun")
        if (
            found
            and found[-1].kind == "part"
            and term.kind in ("noun", "word")
            and found[-1].text not in ("button", "按钮")
        ):
            found[-1] = evolve(found[-1], kind="noun")  # The bar of `Bar chart` is no part of an interface.
        found.append(term)
        start += length
    return tuple(found)


def _is_object(term: Term, before: Sequence[Term]) -> bool:
    """The call of `End call` is a thing, and that of `Save and call` is not."""
    governed = any(earlier.kind in (*VERBS, "look") for earlier in before) and not before[-1].means("and")
    return governed and (term.text.endswith("tion") or not term.senses.isdisjoint(lexicon().things))


def _capitals(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]+", plain(text))}


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[Term, ...]:
    """The terms of a text. What lies past `LONGEST_TEXT` becomes one term, so that it still counts as a difference."""
    head, rest = text[:LONGEST_TEXT], text[LONGEST_TEXT:]
    return _terms(split(head), _capitals(head)) + ((Term(rest, rest, "name"),) if rest else ())


def corrected_terms(text: str, labels: Sequence[str]) -> tuple[Term, ...]:
    """The terms of what a person typed, with slips mended toward the words on the screen, then the lexicon's."""
    if len(text) > LONGEST_TEXT:
        return terms(text)
    on_screen = [term for label in labels for term in terms(label)]
    names = {term.text for term in on_screen if term.kind == "name"}
    ordinary = {word for term in on_screen if term.kind != "name" for word in term.text.split() if word.isalpha()}
    shown = names | ordinary
    # Where a slip could be for several words, the label that is nearest as a whole decides.
    nearest = process.extractOne(text, labels, scorer=OSA.distance, processor=str.lower, score_cutoff=2)
    likeliest = ordinary.intersection(split(nearest[0])) if nearest else set()
    mended: list[str] = []
    for word in split(text):
        halves = ([word[:cut], word[cut:]] for cut in range(3, len(word) - 2))
        if mended and min(len(word), len(mended[-1])) > 2 and mended[-1] + word in shown and word not in shown:
            mended[-1] += word  # "dial pad" for Dialpad
        elif word in shown or word in lexicon().words or is_known(word):
            mended.append(word)
        elif (fixed := correct(correct(word, likeliest), ordinary)) != word or len(word) < 5:
            mended.append(fixed)
        else:
            apart = [two for two in halves if ordinary.issuperset(two)]
            mended += apart[0] if apart else [correct(word, lexicon().words)]
    return _terms(mended, _capitals(text))
