"""A text as terms: words and set phrases, each with the senses that the lexicon gives it."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

from attrs import evolve, frozen

from tandem_ranker.text.lexicon import Kind, joined, lexicon, senses_of, without_articles
from tandem_ranker.text.spelling import dictionary, is_han, plain, singular, split, stem

LIGHT: frozenset[Kind] = frozenset({"filler", "part", "look", "particle"})
"""The kinds of term that say little about which control is meant."""
VERBS: frozenset[Kind] = frozenset({"action", "risky"})
WEIGHT: dict[Kind, float] = {"filler": 0.02, "particle": 0.1, "part": 0.2, "look": 0.25}
"""What a light term counts for. The other kinds count 1."""
LONGEST_PHRASE = 6
LONGEST_TEXT = 300

# Fits: how well one term stands for another.
SAME = 1.0
INFLECTED = 0.95
SYNONYM = 0.9
NEAR = 0.8
RELATED = 0.6
AKIN = 0.5


@frozen(cache_hash=True)
class Term:
    text: str
    stem: str
    kind: Kind
    senses: frozenset[int] = frozenset()
    """Terms that share a sense are synonyms."""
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
        """An index for `fit`: two terms that share no key do not fit."""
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
            return 0.0 if self.kind == shown.kind == "filler" else SYNONYM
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
        return RELATED if second in dictionary().common.get(first, "").split() else 0.0


@lru_cache(maxsize=20_000)
def terms(text: str) -> tuple[Term, ...]:
    """The terms of a text. What lies past `LONGEST_TEXT` becomes one term, so that it still counts as a difference."""
    head = text[:LONGEST_TEXT]
    rest = text[LONGEST_TEXT:]
    found = terms_of_words(split(head), capitalised_words(head))
    return (*found, Term(rest, rest, "name")) if rest else found


def content(found: Sequence[Term]) -> list[Term]:
    """The terms that carry the meaning. In a text of light terms alone, such as `View details`, those do."""
    heavy = [term for term in found if term.kind not in LIGHT]
    return heavy or [term for term in found if term.kind != "filler"] or list(found)


def any_means(found: Sequence[Term], phrases: str) -> bool:
    return any(term.means(phrases) for term in found)


def of_kind(found: Sequence[Term], *kinds: Kind) -> list[Term]:
    return [term for term in found if term.kind in kinds]


def capitalised_words(text: str) -> set[str]:
    """In lower case. A capital tells the name Mark from the verb."""
    return {word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]+", plain(text))}


def terms_of_words(words: Sequence[str], capitalised: Collection[str] = ()) -> tuple[Term, ...]:
    """Group words into terms. A term's neighbours can change its kind."""
    words = without_articles(words)
    found: list[Term] = []
    start = 0
    while start < len(words):
        length = _term_length(words, start)
        term = _term(tuple(words[start : start + length]), words[start] in capitalised)
        if term.kind in VERBS and _is_object(term, found):
            term = evolve(term, kind="noun")
        if found and _is_modifier(found[-1], term):
            found[-1] = evolve(found[-1], kind="noun")
        found.append(term)
        start += length
    return tuple(found)


def _is_object(verb: Term, before: Sequence[Term]) -> bool:
    """The call of `End call` is a thing, and that of `Save and call` is not."""
    follows_a_verb = any(earlier.kind in (*VERBS, "look") for earlier in before) and not before[-1].means("and")
    return follows_a_verb and (verb.text.endswith("tion") or not verb.senses.isdisjoint(lexicon().things))


def _is_modifier(term: Term, following: Term) -> bool:
    """The bar of `Bar chart` is no part of an interface."""
    return term.kind == "part" and following.kind in ("noun", "word") and term.text not in ("button", "按钮")


def _term_length(words: Sequence[str], start: int) -> int:
    """How many words the term at `start` takes: the longest phrase of the lexicon, or a Chinese word."""
    if stem(words[start]) not in lexicon().openings and not is_han(words[start]):
        return 1
    for end in range(min(start + LONGEST_PHRASE, len(words)), start + 1, -1):
        # "Save as" is a phrase of its own, but "Save as draft" saves a draft.
        if lexicon().find(words[start:end]) and (words[end - 1] != "as" or end == len(words)):
            return end - start
    pair = words[start : start + 2]
    if not is_han(pair[0]) or joined(pair) not in dictionary().common:
        return 1
    # The lexicon's word wins the character that it shares with the dictionary's.
    overlapping = words[start + 1 : start + 3]
    return 1 if len(overlapping) == 2 and lexicon().find(overlapping) else len(pair)


@lru_cache(maxsize=50_000)
def _term(words: tuple[str, ...], capitalised: bool) -> Term:
    text = joined(words)
    root = joined([stem(word) for word in words])
    if entry := lexicon().find(words):
        return Term(
            text,
            root,
            entry.kind,
            senses=frozenset(entry.senses),
            loose=frozenset(entry.loose),
            circles=frozenset(entry.circles),
            joins=frozenset(entry.joins),
            parts=_parts(words),
        )
    is_a_letter = len(text) == 1 and text.isascii() and text.isalpha()
    if is_a_letter or any(map(str.isdigit, text)):
        bare = re.sub(r"^0+(?=\d)|(?<=\d)(st|nd|rd|th|\.0+)$", "", text)  # 02, 2nd and 2.0 are all 2.
        return Term(text, bare, "number")
    if not text[0].isalpha():
        return Term(text, text, "particle")
    known = dictionary()
    is_a_name = root not in known.common or (capitalised and text in known.names)
    if is_a_name and not is_han(text):
        return Term(text, singular(text), "name")
    return Term(text, root, "word")


def _parts(words: tuple[str, ...]) -> tuple[Term, ...]:
    """The words of a set phrase. A Chinese phrase of four characters or more is split after the second."""
    if is_han(words[0]):
        return terms_of_words(words[:2]) + terms_of_words(words[2:]) if len(words) > 3 else ()
    return tuple(_term((word,), False) for word in words) if len(words) > 1 else ()
