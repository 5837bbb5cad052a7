"""The lexicon of interface words: which phrases share a sense, and what kind of word each is."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, cast

from attrs import define, field, frozen

from tandem_ranker.spelling import DATA, is_han, singular, split, stem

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
    kind: Kind = "word"
    senses: set[int] = field(factory=set)
    loose: set[int] = field(factory=set)
    circles: set[int] = field(factory=set)
    joins: set[int] = field(factory=set)
    heads: int | None = None

    @property
    def main(self) -> int:
        return min(self.senses) if self.heads is None else self.heads


@frozen
class Lexicon:
    entries: dict[str, Entry]
    things: frozenset[int]
    """The senses of verbs that are also things: a call, a post."""
    openings: frozenset[str]
    """The stems that English phrases begin with."""
    words: frozenset[str]

    def find(self, words: Sequence[str]) -> Entry | None:
        if (found := self.entries.get(joined(words))) or is_han(words[0]):
            return found
        one = joined([*words[:-1], singular(words[-1])])
        return self.entries.get(one) or self.entries.get(joined([stem(word) for word in words]))


def joined(words: Sequence[str]) -> str:
    return ("" if words and is_han(words[0]) else " ").join(words)


def without_articles(words: Sequence[str]) -> list[str]:
    """The last word stays: the A of `Plan A` is no article."""
    return [w for w in words[:-1] if w not in ARTICLES] + [w for w in words[-1:] if w != "的" or len(words) == 1]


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
    members: dict[int, list[Entry]] = {}
    things: set[int] = set()
    for number, (heading, core, loose) in enumerate(lines()):
        listed = [entries.setdefault(_key(phrase), Entry()) for phrase in core]
        if heading == "thing":
            things.update(entry.main for entry in listed)
        elif heading == "circle":
            for member in (member for entry in listed for member in members[entry.main]):
                member.circles.add(number)
            for phrase in loose:
                entries.setdefault(_key(phrase), Entry()).joins.add(number)
        else:
            members[number] = listed
            listed[0].heads = number if listed[0].heads is None else listed[0].heads
            for entry in listed:
                entry.kind = entry.kind if entry.senses else cast(Kind, heading)
                entry.senses.add(number)
            for phrase in loose:
                entries.setdefault(_key(phrase), Entry()).loose.add(number)
    english = [key.split() for key in entries if key.isascii()]
    openings = frozenset(stem(words[0]) for words in english if len(words) > 1)
    return Lexicon(entries, frozenset(things), openings, frozenset(word for words in english for word in words))


@cache
def senses_of(phrases: str) -> frozenset[int]:
    """The sense that each phrase of `a, b` heads, or else its first."""
    return frozenset(lexicon().entries[phrase].main for phrase in phrases.split(", "))
