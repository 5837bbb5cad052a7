"""How well each candidate matches a step, as far as spelling and the lexicon can tell."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from attrs import frozen

from tandem_core.decision import Candidate
from tandem_core.plan import Query
from tandem_ranker.matching.comparison import Comparison
from tandem_ranker.matching.labels import labels_and_parts
from tandem_ranker.matching.objections import objection
from tandem_ranker.matching.readings import applies_to
from tandem_ranker.matching.wording import Wording
from tandem_ranker.text.roles import ROLE_WORDS
from tandem_ranker.text.spelling import letters
from tandem_ranker.text.terms import INFLECTED, NEAR, SYNONYM, content


class Certainty(IntEnum):
    NONE = 0
    """Rules cannot tell, or one of them objects."""
    PARTIAL = 1
    """One side says more than the other: Send, for `Send message`."""
    SYNONYMS = 2
    SAME_WORDS = 3


@frozen
class Match:
    """One candidate, by the label and the reading that suit it best."""

    comparison: Comparison
    shares_a_term: bool
    """Most labels of a screen share none with the step, and the rules look at them no further."""

    @cached_property
    def objection(self) -> str:
        return objection(self.comparison)

    @property
    def closeness(self) -> float:
        """From 0 to 1, by the terms that the two share."""
        if not self.shares_a_term:
            return 0.0
        return 0.65 * self.comparison.step_coverage + 0.35 * self.comparison.label_coverage

    @cached_property
    def certainty(self) -> Certainty:
        if not self.shares_a_term:
            return Certainty.NONE
        certainty = _certainty(self.comparison)
        return certainty if certainty and not self.objection else Certainty.NONE

    @property
    def word_for_word(self) -> bool:
        """The same words or synonyms in the same order, light ones too: `Up close` is not `Close window`."""
        pair = self.comparison
        role_word = ROLE_WORDS.get(pair.family, "click")
        return (
            self.certainty >= Certainty.SYNONYMS
            and all(term.means("click") or term.means(role_word) for term in pair.step_only)
            and all(term.kind == "number" for term in pair.label_only)
            and pair.wording.has_in_order(pair.shared)
        )

    def ties_with(self, other: "Match") -> bool:
        """Whether nothing tells the two apart: the same label, or `Send invoice` and `Send message` for Send."""
        ours = self.comparison
        theirs = other.comparison
        if letters(ours.label) == letters(theirs.label):
            return ours.family == theirs.family
        both_say_more = ours.extra and theirs.extra and not (ours.missing or theirs.missing)
        return bool(both_say_more) and Certainty.NONE < self.certainty <= other.certainty


def match_candidates(queries: Sequence[Query], candidates: Sequence[Candidate]) -> list[Match]:
    """A match for each candidate, in their order."""
    labels_by_candidate = [labels_and_parts(candidate.target) for candidate in candidates]
    on_screen = [label for labels in labels_by_candidate for label in labels]
    readings = [(query, Wording.of_step(query.label, on_screen)) for query in queries]
    matches = []
    for candidate, labels in zip(candidates, labels_by_candidate, strict=True):
        wordings = [wording for query, wording in reversed(readings) if applies_to(query, candidate)]
        pairs = [Comparison.of(wording, candidate, label) for wording in wordings for label in labels]
        if not pairs:  # It is another kind of control than the step names, so its label does not count.
            _, literal = readings[0]
            pairs = [Comparison.of(literal, candidate, "")]
        matches.append(_best_match(pairs))
    return matches


def opposite_is_shown(best: Match, matches: Sequence[Match]) -> bool:
    """Where `Unwatch` is on the screen, `Watch` has been done already, and no synonym of it is meant."""
    wanted = best.comparison.wording.content
    if {term.stem for term in wanted} & {term.stem for term in best.comparison.label_terms}:
        return False  # It is no mere synonym.
    labels = (content(match.comparison.label_terms) for match in matches)
    first_words = (label[0].stem for label in labels if label and len(label) == len(wanted))
    return any(word == f"un{wanted[0].stem}" or wanted[0].stem == f"un{word}" for word in first_words)


def _best_match(pairs: Sequence[Comparison]) -> Match:
    """Among one candidate's labels and the step's readings."""
    matches = [Match(pair, shares_a_term=True) for pair in pairs if any(pair.label_fits)]
    if not matches:
        return Match(pairs[0], shares_a_term=False)
    if len(matches) == 1:
        return matches[0]
    best = max(matches, key=lambda match: (match.certainty, not match.objection, match.closeness))
    # An alias must not get round an objection to the name: the icon of "Delete all" is still called delete.
    node = best.comparison.candidate.target
    by_name = [match for match in matches if match.comparison.label == node.name and match.comparison.shared]
    if best.comparison.label in node.aliases and by_name and all(match.objection for match in by_name):
        return by_name[0]
    return best


def _certainty(pair: Comparison) -> Certainty:
    """Before any objection is heard."""
    if pair.weakest_fit < NEAR or _differ_in_a_light_term(pair):
        return Certainty.NONE
    same_spelling = pair.weakest_fit >= INFLECTED
    if pair.missing:
        is_partial = _step_adds_only_a_noun(pair)
    elif pair.weakest_fit < SYNONYM:
        is_partial = _is_loose_synonym_of_a_command(pair)
    elif all(term.kind == "number" and not term.text.isalpha() for term in pair.extra):
        # A number in brackets is a count, and no part of the name: Inbox (3).
        nothing_added = not pair.extra or pair.label.rstrip().endswith((")", "]", "）"))
        return Certainty.SAME_WORDS if same_spelling and nothing_added else Certainty.SYNONYMS
    else:
        is_partial = same_spelling and _step_abbreviates_label(pair)
    return Certainty.PARTIAL if is_partial else Certainty.NONE


def _differ_in_a_light_term(pair: Comparison) -> bool:
    """New tab and New window."""
    step_kinds = {term.kind for term in pair.step_only}
    label_kinds = {term.kind for term in pair.label_only}
    return bool(step_kinds & label_kinds & {"part", "look"})


def _step_adds_only_a_noun(pair: Comparison) -> bool:
    """`send the message` for Send; `open the Invoices folder` for Invoices."""
    return (
        pair.wording.is_sentence
        and pair.family in ("button", "link")
        and pair.weakest_fit >= SYNONYM
        and all(term.kind == "number" for term in pair.extra)
        and pair.missing == pair.wording.content[-1:]
        and pair.missing[0].kind == "noun"
    )


def _is_loose_synonym_of_a_command(pair: Comparison) -> bool:
    """Confirm for Yes."""
    return not pair.extra and pair.family == "button" and pair.verb is not None and pair.verb.kind == "action"


def _step_abbreviates_label(pair: Comparison) -> bool:
    """Terms for `I accept the Terms`; Search for `Search products`; Carol for `Carol Smith`."""
    label = content(pair.label_terms)
    if pair.family == "toggle" and len(label) > 1 and (label[0].kind == "action" or len(pair.label_terms) > 3):
        return pair.operation != "click" or label[0].means("accept, remember, send, subscribe")
    begins_with_the_step = label[: len(pair.shared)] == pair.shared
    if not begins_with_the_step or pair.family == "other":
        return False
    if pair.verb and (pair.family == "button" or pair.verb.means("search")):
        return all(term.kind in ("noun", "word") for term in pair.extra)
    links_to_a_record = pair.family == "link" and all(term.kind == "name" for term in pair.shared)
    return links_to_a_record or all(term.kind in ("name", "number") for term in pair.extra)
