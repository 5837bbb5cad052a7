"""Choosing the target of one step, as far as spelling, the lexicon and rules can tell."""

import re
from collections.abc import Sequence
from functools import cached_property

from attrs import evolve, frozen

from tandem_core.decision import Candidate
from tandem_core.plan import Query
from tandem_core.stages import RankRequest
from tandem_ranker.compare import ROLE_WORDS, Comparison, Wording, content, family_of, labels_of, phrasings
from tandem_ranker.objections import objection
from tandem_ranker.spelling import letters
from tandem_ranker.terms import INFLECTED, NEAR, SYNONYM, corrected_terms

_VALUE = r"""(?:"[^"]*"|'[^']*'|“[^”]*”)"""
_TYPING = (
    re.compile(rf"(?is)(?:type|enter|input|write|fill in|fill) (?:{_VALUE}|.+?) (?:into|in|as) (.+)"),
    re.compile(rf"(?is)(?:fill in|fill out|fill) (.+?) with .+|(?:type|enter) (.+?) {_VALUE}"),
    re.compile(r"(?is)(?:type|enter|input|write|fill in|fill out)(?: in| into)? ((?:the|an?|my|your) .+)"),
    re.compile(r"(?s)[在往向](.+?)(?:输入(?!框)|填写|填入|键入).+"),
)
_CHOOSING = re.compile(rf"(?is)(?:select|choose|pick) ({_VALUE}) (?:in|from|as) (.+)|在(.+?)选择(.+)")
_GESTURE = re.compile(r"(?is)(?:(?:double|right)[- ])?(?:click|tap|press|hover|(?:un)?check|(?:un)?tick)(?: on)? (.+)")
_PURPOSE = re.compile(r"""(?is)(\b(?:button|icon|checkbox|option|menu)|\w["”']) (?:in order to|so that|to) .+""")
_POINTING = re.compile(r"(?i)^(?:(?:click|tap|press|hit)(?: on)? )?the ")
"""What follows is still a label: the Line chart button."""
_SENTENCE = re.compile(
    r"(?i)\b(?:the|an?|my|this|these|i|it|them|me)\b(?=.)|\b(?:it|them)$|[我把将这那哪]|一[个下条份位]|^(?:打开|进入|选择)..."
)


@frozen
class Match:
    """One candidate, by the label and the reading that suit it best."""

    comparison: Comparison
    touches: bool
    """Whether they have any term in common. Most labels of a screen have none, and are looked at no further."""

    @cached_property
    def objection(self) -> str:
        return objection(self.comparison)

    @property
    def closeness(self) -> float:
        """From 0 to 1, by the terms that the two share."""
        if not self.touches:
            return 0.0
        return 0.65 * self.comparison.asked_share + 0.35 * self.comparison.shown_share

    def equals(self, other: "Match") -> bool:
        """Whether nothing tells the two apart: a namesake, or `Send invoice` beside `Send message` for Send."""
        ours, theirs = self.comparison, other.comparison
        if letters(ours.label) == letters(theirs.label):
            return ours.family == theirs.family
        both_say_more = ours.extra and theirs.extra and not (ours.missing or theirs.missing)
        return bool(both_say_more and self.certainty and other.certainty >= self.certainty)

    @cached_property
    def certainty(self) -> int:
        """3: the same words. 2: synonyms. 1: one says more than the other. 0: rules cannot tell."""
        level = _likeness(self.comparison) if self.touches else 0
        return level if level and not self.objection else 0

    @property
    def word_for_word(self) -> bool:
        """The same words or synonyms in the same order, small ones too: `Up close` is not `Close window`."""
        c = self.comparison
        idle = all(term.means("click") or term.means(ROLE_WORDS.get(c.family, "click")) for term in c.unshown)
        counted = all(term.kind == "number" for term in c.unasked)
        return self.certainty > 1 and idle and counted and c.wording.has_in_order(c.shared)


def _likeness(c: Comparison) -> int:
    if c.weakest < NEAR or _other_light_word(c):
        return 0
    if c.missing:
        return int(_describes(c))
    if c.weakest < SYNONYM:  # Confirm for Yes
        return int(not c.extra and c.family == "button" and c.verb is not None and c.verb.kind == "action")
    spelled = c.weakest >= INFLECTED
    if all(term.kind == "number" and not term.text.isalpha() for term in c.extra):
        return 2 + spelled * (not c.extra or c.label.rstrip().endswith((")", "]", "）")))
    return int(spelled and _safe_part(c))


def _describes(c: Comparison) -> bool:
    """`Send the message` for Send; `open the Invoices folder` for Invoices. One word says what sort of thing it is."""
    whole = all(term.kind == "number" for term in c.extra) and c.weakest >= SYNONYM and c.family in ("button", "link")
    return c.wording.described and whole and c.missing == c.wording.content[-1:] and c.missing[0].kind == "noun"


def _safe_part(c: Comparison) -> bool:
    """Terms for `I accept the Terms`; Search for `Search products`; Carol for `Carol Smith`."""
    heavy = content(c.shown)
    if c.family == "toggle" and len(heavy) > 1 and (heavy[0].kind == "action" or len(c.shown) > 3):
        return c.candidate.operation != "click" or heavy[0].means("accept, remember, send, subscribe")
    if heavy[: len(c.shared)] != c.shared or c.family == "other":
        return False
    if c.verb and (c.family == "button" or c.verb.means("search")):
        return all(term.kind in ("noun", "word") for term in c.extra)
    record = c.family == "link" and all(term.kind == "name" for term in c.shared)
    return record or all(term.kind in ("name", "number") for term in c.extra)


def _other_light_word(c: Comparison) -> bool:
    """Light terms can be all that differs: New tab and New window."""
    return bool({term.kind for term in c.unshown} & {term.kind for term in c.unasked} & {"part", "look"})


def readings(request: RankRequest) -> list[Query]:
    """The ways to read the target's words, the most literal first."""
    if request.phrase:
        usable = [query for query in request.phrase.readings if query.label and query.ordinal is None]
        return [query for query in usable if not query.scope] or [Query(request.phrase.words)]
    step = request.subgoal.strip()[:1000]
    for pattern in _TYPING * any(candidate.operation == "type" for candidate in request.candidates):
        if found := pattern.fullmatch(step):
            return [Query(next(filter(None, found.groups())), "textbox")]
    if found := _CHOOSING.fullmatch(step):
        option, owner = (found[1], found[2]) if found[1] else (found[4], found[3])
        return [Query(option, "option"), Query(owner, "combobox"), Query(option), Query(owner)]
    step = _PURPOSE.sub(r"\1", step)
    return [Query(step), *([Query(found[1])] if (found := _GESTURE.fullmatch(step)) else ())]


def _suits(query: Query, candidate: Candidate) -> bool:
    """`Copy link` may be read as the link Copy, but not as the button Copy."""
    role = candidate.target.role
    if query.role in (None, role) or (query.role == "textbox" and candidate.operation == "type"):
        return True
    return family_of(role) == family_of(query.role or "") != "other"


def equal(queries: Sequence[Query], candidates: Sequence[Candidate]) -> list[float]:
    """Above 0 for a candidate whose label equals a reading. A name beats an alias, and a literal reading the rest."""
    scores = [0.0] * len(candidates)
    for number, query in enumerate(queries):
        wanted = letters(query.label)
        for index, candidate in enumerate(candidates):
            for label in labels_of(candidate.target):
                if (
                    len(label) < 2 * len(query.label) + 20
                    and letters(label) == wanted != ""
                    and _suits(query, candidate)
                ):
                    blemishes = (label != query.label) + 2 * (label != candidate.target.name) + 4 * number
                    blemishes += query.role is None and candidate.operation == "type"
                    scores[index] = max(scores[index], 1 - blemishes / 1000)
    return scores


def _wording(words: str, on_screen: Sequence[str]) -> Wording:
    found, described = corrected_terms(words, on_screen), bool(_SENTENCE.search(_POINTING.sub("", words)))
    if described and len(content(found)) > 1 and found[-1].means("settings, menu"):
        found = (*found[:-1], evolve(found[-1], kind="part"))  # "the privacy settings" are called Privacy.
    return Wording(words, found, described)


def matches(queries: Sequence[Query], candidates: Sequence[Candidate]) -> list[Match]:
    labels = [phrasings(candidate.target) for candidate in candidates]
    on_screen = [label for each in labels for label in each]
    wordings = [(query, _wording(query.label, on_screen)) for query in queries]
    found = []
    for candidate, each in zip(candidates, labels, strict=True):
        usable = [wording for query, wording in reversed(wordings) if _suits(query, candidate)]
        if usable:
            found.append(_best([Comparison.of(wording, candidate, label) for wording in usable for label in each]))
        else:
            found.append(Match(Comparison.of(wordings[0][1], candidate, ""), False))
    return found


def undone(found: Sequence[Match], best: Match) -> bool:
    """Where `Unwatch` is on the screen, `Watch` has been done, and no synonym of it is meant."""
    asked = best.comparison.wording.content
    if {term.stem for term in asked} & {term.stem for term in best.comparison.shown}:
        return False
    labels = (content(match.comparison.shown) for match in found)
    firsts = (label[0].stem for label in labels if label and len(label) == len(asked))
    return any(first == f"un{asked[0].stem}" or asked[0].stem == f"un{first}" for first in firsts)


def _best(comparisons: Sequence[Comparison]) -> Match:
    touching = [Match(c, True) for c in comparisons if any(c.shown_fits)]
    if len(touching) < 2:
        return touching[0] if touching else Match(comparisons[0], False)
    best = max(touching, key=lambda match: (match.certainty, not match.objection, match.closeness))
    # An alias must not get round an objection to the name: the icon of "Delete all" is still called delete.
    node = best.comparison.candidate.target
    named = [match for match in touching if match.comparison.label == node.name and match.comparison.shared]
    overruled = best.comparison.label in node.aliases and named and all(match.objection for match in named)
    return named[0] if overruled else best
