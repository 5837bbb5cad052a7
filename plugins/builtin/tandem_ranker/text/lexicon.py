"""The lexicon of interface words: which phrases share a sense, and what kind of word each is."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, cast

from attrs import define, field, frozen

from tandem_ranker.paths import DATA
from tandem_ranker.text.spelling import is_han, singular, split, stem

Kind = Literal[
    "filler",  # says nothing about the target: please, click, of
    "part",  # a part of any interface: button, page, details
    "look",  # a verb that changes little: open, view, choose
    "particle",  # to, from, on, off
    "action",
    "risky",  # an action that is hard to take back
    "qualifier",  # tells a thing from its neighbours: all, not, billing, Monday
    "number",  # and codes, such as C5
    "noun",
    "name",  # not in the lexicon, and no ordinary word either
    "word",
]
ARTICLES = frozenset({"the", "a", "an", "my", "your", "our", "their", "its", "this", "these", "those", "me", "i", "的"})


@define
class Entry:
    """What the lexicon says of one phrase. A sense or a circle is the number of its line: see `Term` for each."""

    kind: Kind = "word"
    senses: set[int] = field(factory=set)
    loose: set[int] = field(factory=set)
    circles: set[int] = field(factory=set)
    joins: set[int] = field(factory=set)
    heads: int | None = None
    """The first sense whose line begins with this phrase."""

    @property
    def main_sense(self) -> int:
        return min(self.senses) if self.heads is None else self.heads


@frozen
class Lexicon:
    entries: dict[str, Entry]
    things: frozenset[int]
    """The senses of verbs that are also things: a call, a post."""
    openings: frozenset[str]
    """The stems that English phrases begin with."""
    words: frozenset[str]
    """Every English word of every phrase."""

    def find(self, words: Sequence[str]) -> Entry | None:
        """The entry for the phrase as it is written, or else in the singular, or else by its stems."""
        entry = self.entries.get(joined(words))
        if entry or is_han(words[0]):
            return entry
        in_singular = joined([*words[:-1], singular(words[-1])])
        return self.entries.get(in_singular) or self.entries.get(joined([stem(word) for word in words]))


def joined(words: Sequence[str]) -> str:
    separator = "" if words and is_han(words[0]) else " "
    return separator.join(words)


def without_articles(words: Sequence[str]) -> list[str]:
    """The last word stays: the A of `Plan A` is no article."""
    if len(words) < 2:
        return list(words)
    kept = [word for word in words[:-1] if word not in ARTICLES]
    return kept if words[-1] == "的" else [*kept, words[-1]]


def lines() -> Iterator[tuple[str, list[str], list[str]]]:
    """Each line's heading, the phrases before its `~`, and those after."""
    heading = ""
    for line in (DATA / "lexicon.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line.strip("[]")
        elif line and not line.startswith("# "):
            core, _, loose = line.partition(" ~ ")
            yield heading, core.split(", "), loose.split(", ") if loose else []


def _key(phrase: str) -> str:
    if phrase.isalpha():
        return phrase.replace("的", "")
    return joined(without_articles(split(phrase)))


@cache
def lexicon() -> Lexicon:
    entries: dict[str, Entry] = {}
    synonyms: dict[int, list[Entry]] = {}  # By sense.
    things: set[int] = set()

    def entry_for(phrase: str) -> Entry:
        return entries.setdefault(_key(phrase), Entry())

    for number, (heading, core, loose) in enumerate(lines()):
        listed = list(map(entry_for, core))
        if heading == "thing":
            things.update(entry.main_sense for entry in listed)
        elif heading == "circle":
            for entry in listed:
                for synonym in synonyms[entry.main_sense]:
                    synonym.circles.add(number)
            for phrase in loose:
                entry_for(phrase).joins.add(number)
        else:
            synonyms[number] = listed
            if listed[0].heads is None:
                listed[0].heads = number
            for entry in listed:
                if not entry.senses:  # A phrase's first sense decides its kind.
                    entry.kind = cast(Kind, heading)
                entry.senses.add(number)
            for phrase in loose:
                entry_for(phrase).loose.add(number)
    english = [key.split() for key in entries if key.isascii()]
    openings = frozenset(stem(words[0]) for words in english if len(words) > 1)
    return Lexicon(entries, frozenset(things), openings, frozenset(word for words in english for word in words))


@cache
def senses_of(phrases: str) -> frozenset[int]:
    """The main sense of each phrase in `a, b`."""
    return frozenset(lexicon().entries[phrase].main_sense for phrase in phrases.split(", "))
