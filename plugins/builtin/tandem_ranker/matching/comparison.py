"""A step's words set against one label, term by term."""

from collections.abc import Sequence
from functools import cached_property

from attrs import frozen

from tandem_core.decision import Candidate
from tandem_ranker.matching.wording import Wording
from tandem_ranker.operations import OperationKind, kind_of
from tandem_ranker.text.roles import Family, family_of
from tandem_ranker.text.terms import AKIN, VERBS, WEIGHT, Term, any_means, content, terms


@frozen
class Comparison:
    """For the step `delete the old files` and the label `Remove all files`:

    - `shared` is remove and files, in the label's words.
    - `missing` is old, and `extra` is all.
    - `step_only` and `label_only` are those two again, with any light terms: see `content`.
    """

    wording: Wording
    candidate: Candidate
    label: str
    label_terms: tuple[Term, ...]
    step_fits: Sequence[float]
    label_fits: Sequence[float]

    @classmethod
    def of(cls, wording: Wording, candidate: Candidate, label: str) -> "Comparison":
        label_terms = terms(label)
        step_fits, label_fits = wording.align(label_terms)
        if AKIN in label_fits or AKIN in step_fits:
            # Export and Download are akin. That counts only if another word agrees: `Export CSV`, `Download CSV`.
            fits = zip(label_terms, label_fits, strict=True)
            another_agrees = any(fit > AKIN and term.kind != "filler" for term, fit in fits)
            if not (another_agrees and AKIN in label_fits and AKIN in step_fits):
                step_fits = _without_akin(step_fits)
                label_fits = _without_akin(label_fits)
        return cls(wording, candidate, label, label_terms, step_fits, label_fits)

    @cached_property
    def family(self) -> Family:
        return family_of(self.candidate.target.role)

    @property
    def operation(self) -> OperationKind:
        return kind_of(self.candidate.operation)

    @cached_property
    def step_coverage(self) -> float:
        """How much of the step the label accounts for, from 0 to 1."""
        return _coverage(self.wording.terms, self.step_fits)

    @cached_property
    def label_coverage(self) -> float:
        """How much of the label the step accounts for."""
        return _coverage(self.label_terms, self.label_fits)

    @cached_property
    def step_only(self) -> list[Term]:
        """The step's terms, light ones too, that neither the label nor its context has."""
        context_fits, _ = self.wording.align(terms(self.candidate.context))
        fits = zip(self.wording.terms, self.step_fits, context_fits, strict=True)
        # The context supplies no verb: Cancel in the dialog "Delete file?" is not Delete.
        return [term for term, in_label, in_context in fits if not in_label and (not in_context or term.kind in VERBS)]

    @cached_property
    def label_only(self) -> list[Term]:
        """The label's terms, light ones too, that the step lacks."""
        return [term for term, fit in zip(self.label_terms, self.label_fits, strict=True) if not fit]

    @cached_property
    def missing(self) -> list[Term]:
        """What the step says and the label does not."""
        needed = list(self.wording.content)
        if self.extra:
            # "Details" is a light word, but it is all that tells `Guest details` from `Guest reviews`.
            needed += [term for term in self.wording.terms[-1:] if term.means("details, view, mode, form")]
        missing = [term for term in self.step_only if term in needed]
        if self.family == "toggle" and not any_means(self.label_only, "enable, disable"):
            # "Turn off" says what to do with a switch, not which switch it is.
            return [term for term in missing if not term.means("enable, disable")]
        return missing

    @cached_property
    def extra(self) -> list[Term]:
        """What the label says and the step does not."""
        return [term for term in content(self.label_terms) if term in self.label_only]

    @cached_property
    def shared(self) -> list[Term]:
        """The label's terms that the step has too."""
        return [term for term in content(self.label_terms) if term not in self.label_only]

    @cached_property
    def overlaps(self) -> bool:
        """Whether the two share a word, if only inside set phrases: `Background image` and `Background color`."""
        if self.shared:
            return True
        return not set(content(_single_words(self.missing))).isdisjoint(_single_words(self.extra))

    @cached_property
    def weakest_fit(self) -> float:
        """The worst fit among the shared terms."""
        fits = zip(self.label_terms, self.label_fits, strict=True)
        return min((fit for term, fit in fits if term in self.shared), default=0.0)

    @cached_property
    def verb(self) -> Term | None:
        """The verb that the label begins with, if the step has it too."""
        first = next(iter(content(self.label_terms)), None)
        return first if first and first.kind in VERBS and first in self.shared else None


def _without_akin(fits: Sequence[float]) -> list[float]:
    return [0.0 if fit == AKIN else fit for fit in fits]


def _coverage(side: Sequence[Term], fits: Sequence[float]) -> float:
    weights = [WEIGHT.get(term.kind, 1.0) for term in side]
    return sum(weight * fit for weight, fit in zip(weights, fits, strict=True)) / (sum(weights) or 1)


def _single_words(side: Sequence[Term]) -> list[Term]:
    """With set phrases taken apart."""
    return [word for term in side for word in term.parts or (term,)]
