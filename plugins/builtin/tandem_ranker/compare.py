"""A step's words set against one label, term by term."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from attrs import frozen

from tandem_core.decision import Candidate
from tandem_core.protocol import Node
from tandem_ranker.lexicon import Kind
from tandem_ranker.terms import AKIN, LIGHT, NEAR, SYNONYM, VERBS, Term, terms

Family = Literal["button", "link", "field", "list", "toggle", "option", "other"]
_ROLES: dict[Family, str] = {
    "button": "button menuitem summary",
    "link": "link a tab treeitem",
    "field": "textbox searchbox spinbutton slider input textarea",
    "list": "combobox listbox select radiogroup",
    "toggle": "checkbox switch radio menuitemcheckbox menuitemradio label",
    "option": "option li listitem",
}
_FAMILIES = {role: family for family, roles in _ROLES.items() for role in roles.split()}
ROLE_WORDS: dict[Family, str] = {
    "button": "button",
    "link": "link",
    "field": "field",
    "list": "dropdown",
    "toggle": "checkbox",
}
"""The senses of the lexicon by which a step names a kind of control."""
WEIGHT: dict[Kind, float] = {"filler": 0.02, "particle": 0.1, "part": 0.2, "look": 0.25}
"""What a term counts for. The other kinds count 1."""


def family_of(role: str) -> Family:
    """What kind of thing an accessibility role or an HTML tag is."""
    return _FAMILIES.get(role.lower(), "other")


def labels_of(node: Node) -> list[str]:
    return [label for label in (node.name, *node.aliases) if label]


def phrasings(node: Node) -> list[str]:
    """Its labels, and the parts of its name that stand alone: `New here? Sign up`, `Yes, renew`, `Pro – $9`."""
    name = node.name
    if len(name) > 120 or not re.search("[?？,，$€£¥]", name):
        return labels_of(node) or [""]
    answer = re.fullmatch(r"[^?？]+[?？]\s*(\w.*)", name) or re.match(r"(?i)(yes|no|ok|是|否|好的?)[,，]", name)
    priced = re.fullmatch(r"(.+?)\s*[-–—·(（]\s*\+?[$€£¥]\s?\d.*", name)
    return [*labels_of(node), *(found[1] for found in (answer, priced) if found)]


def content(found: Sequence[Term]) -> list[Term]:
    """The terms that carry the meaning. In a text of light terms alone, such as `View details`, those do."""
    heavy = [term for term in found if term.kind not in LIGHT]
    return heavy or [term for term in found if term.kind != "filler"] or list(found)


def words_of(found: Sequence[Term]) -> list[Term]:
    """With set phrases taken apart."""
    return [word for term in found for word in term.parts or (term,)]


def share(found: Sequence[Term], fits: Sequence[float]) -> float:
    weights = [WEIGHT.get(term.kind, 1.0) for term in found]
    return sum(weight * fit for weight, fit in zip(weights, fits, strict=True)) / (sum(weights) or 1)


class Wording:
    """What was asked for, ready to be set against many labels."""

    def __init__(self, text: str, found: tuple[Term, ...], described: bool = False) -> None:
        self.text, self.terms, self.content = text, found, content(found)
        self.described = described
        """It reads as a sentence about the target, not as a label."""
        self._keys = frozenset(key for term in found for key in term.keys)
        self._none = (0.0,) * len(found)
        self._fits: dict[Term, tuple[float, ...]] = {}

    def touches(self, shown: Sequence[Term]) -> bool:
        return not all(self._keys.isdisjoint(term.keys) for term in shown)

    def fits(self, shown: Term) -> tuple[float, ...]:
        """How well each of its terms stands for `shown`."""
        if self._keys.isdisjoint(shown.keys):
            return self._none
        if shown not in self._fits:
            self._fits[shown] = tuple(term.fit(shown) for term in self.terms)
        return self._fits[shown]

    def has_in_order(self, shown: Sequence[Term]) -> bool:
        """Whether those of the shown terms that it has stand in the same order here."""
        places = [fits.index(max(fits)) for fits in map(self.fits, shown) if any(fits)]
        return places == sorted(places)

    def align(self, shown: Sequence[Term]) -> tuple[Sequence[float], Sequence[float]]:
        """The best fit of each of its own terms, and of each shown term."""
        if not self.touches(shown):
            return self._none, (0.0,) * len(shown)
        table = [self.fits(term) for term in shown]
        asked, seen = [max(column) for column in zip(*table, strict=True)], [max(row) for row in table]
        if any(term.parts for term in (*self.terms, *shown)):
            asked, seen = _by_parts(self.terms, asked, shown, seen), _by_parts(shown, seen, self.terms, asked)
            asked, seen = _by_parts(self.terms, asked, shown, seen), _by_parts(shown, seen, self.terms, asked)
        return asked, seen


def _by_parts(found: Sequence[Term], fits: list[float], others: Sequence[Term], theirs: list[float]) -> list[float]:
    """Credit for the words inside set phrases.

    `send money` accounts for the money of `Transfer money`, and `new user` is spelled out by `Add user`.
    """
    inside = [part for other, fit in zip(others, theirs, strict=True) if fit >= NEAR for part in other.parts]
    words = [*others, *(part for other in others for part in other.parts)]

    def among(term: Term, some: Sequence[Term]) -> bool:
        return any(term.fit(other) >= SYNONYM for other in some)

    def credited(term: Term) -> bool:
        needed = [part for part in term.parts if part.kind not in ("filler", "part")]
        ordered = sum(part.kind == "qualifier" for part in needed) > 1  # low to high
        return among(term, inside) or (len(needed) > 1 and not ordered and all(among(part, words) for part in needed))

    return [SYNONYM if fit < SYNONYM and credited(term) else fit for term, fit in zip(found, fits, strict=True)]


@frozen
class Comparison:
    wording: Wording
    candidate: Candidate
    label: str
    shown: tuple[Term, ...]
    asked_fits: Sequence[float]
    shown_fits: Sequence[float]

    @classmethod
    def of(cls, wording: Wording, candidate: Candidate, label: str) -> "Comparison":
        shown = terms(label)
        asked, seen = wording.align(shown)
        if AKIN in seen or AKIN in asked:
            # Export and Download are akin, but only `Export CSV` and `Download CSV` are the same.
            agreed = any(fit > AKIN and term.kind != "filler" for term, fit in zip(shown, seen, strict=True))
            if not (agreed and AKIN in seen and AKIN in asked):
                asked, seen = ([fit * (fit != AKIN) for fit in fits] for fits in (asked, seen))
        return cls(wording, candidate, label, shown, asked, seen)

    @cached_property
    def family(self) -> Family:
        return family_of(self.candidate.target.role)

    @cached_property
    def asked_share(self) -> float:
        return share(self.wording.terms, self.asked_fits)

    @cached_property
    def shown_share(self) -> float:
        return share(self.shown, self.shown_fits)

    @cached_property
    def unshown(self) -> list[Term]:
        """The step's terms, light ones too, that neither the label nor its context has."""
        around = self.wording.align(terms(self.candidate.context))[0]
        fits = zip(self.wording.terms, self.asked_fits, around, strict=True)
        # A verb is not made true by the dialog that it stands in: Cancel in "Delete file?" is not Delete.
        return [term for term, fit, near in fits if not fit and (not near or term.kind in VERBS)]

    @cached_property
    def unasked(self) -> list[Term]:
        return [term for term, fit in zip(self.shown, self.shown_fits, strict=True) if not fit]

    @cached_property
    def missing(self) -> list[Term]:
        """What the step says and the label does not."""
        # To a switch, "turn off" says what to do with it and not which one it is.
        switching = self.family == "toggle" and not any(term.means("enable, disable") for term in self.unasked)
        # Against "Guest reviews", the details of "Guest details" are what is asked for.
        last = [term for term in self.wording.terms[-1:] if self.extra and term.means("details, view, mode, form")]
        left = [term for term in self.unshown if term in self.wording.content or term in last]
        return [term for term in left if not (switching and term.means("enable, disable"))]

    @cached_property
    def extra(self) -> list[Term]:
        """What the label says and the step does not."""
        return [term for term in content(self.shown) if term in self.unasked]

    @cached_property
    def shared(self) -> list[Term]:
        """The label's terms that the step has too."""
        return [term for term in content(self.shown) if term not in self.unasked]

    @cached_property
    def overlaps(self) -> bool:
        """Whether the two share a word, if only inside set phrases: `Background image` and `Background color`."""
        return bool(self.shared) or not set(content(words_of(self.missing))).isdisjoint(words_of(self.extra))

    @cached_property
    def weakest(self) -> float:
        """The worst fit among the shared terms."""
        return min((fit for t, fit in zip(self.shown, self.shown_fits, strict=True) if t in self.shared), default=0.0)

    @cached_property
    def verb(self) -> Term | None:
        """The verb that the label begins with, if the step has it too."""
        first = content(self.shown)[:1]
        return first[0] if first and first[0].kind in VERBS and first[0] in self.shared else None
