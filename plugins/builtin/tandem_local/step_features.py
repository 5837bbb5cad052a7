"""What the step network sees of the few candidates that rules could neither take nor turn down."""

from collections.abc import Callable, Sequence

import numpy as np

from tandem_local import vectors
from tandem_local.compare import Comparison, content
from tandem_local.objections import objection
from tandem_local.spelling import is_han
from tandem_local.step import UNRELATED, Match
from tandem_local.terms import VERBS, Term
from tandem_local.vectors import Floats

Embed = Callable[[Sequence[str]], Floats]
LOOKED_AT = 4
SYNONYMOUS = 0.6
NAMES = (
    "one",
    "asked_share",
    "shown_share",
    "asked_soft",
    "shown_soft",
    "weakest_fit",
    "nothing_missing",
    "nothing_extra",
    "missing_count",
    "extra_count",
    "nothing_shared",
    "swap",
    "swap_likeness",
    "missing_likeness",
    "extra_likeness",
    "word_cosine",
    "sentence_cosine",
    "chinese",
    "described",
    "asked_length",
    "shown_length",
    "shared_verb",
    "missing_verb",
    "extra_verb",
    "missing_known",
    "extra_known",
    "first_shared",
    "last_shared",
    "names_a_value",
    "closest",
    "lead",
)


def _likeness(some: Sequence[Term], others: Sequence[Term]) -> Floats:
    """For each of `some`, its cosine with the nearest of `others`."""
    nearest: Floats = (vectors.of_terms(some) @ vectors.of_terms(others).T).max(axis=1, initial=0)
    return nearest


def nearness(found: Sequence[Match]) -> Floats:
    """A quick order over all candidates, by shared terms and by word vectors."""
    labels = vectors.Labels([match.comparison.shown for match in found])
    cosines = labels.texts() @ vectors.of_text(found[0].comparison.wording.terms)
    mixed: Floats = (np.array([match.closeness for match in found], np.float32) + cosines.clip(0)) / 2
    return mixed


def _minimal_pair(c: Comparison) -> bool:
    """`Find a doctor` and `Find a pharmacy` embed alike. The words that differ must be alike by themselves."""
    if not (c.shared and c.missing and c.extra) or max(len(c.missing), len(c.extra)) > 2:
        return False
    return bool(_likeness(c.missing, c.extra).max() < SYNONYMOUS)


def contenders(found: Sequence[Match], near: Floats) -> list[int]:
    """The nearest candidates that nothing objects to."""
    chosen = []
    for index in np.argsort(-near, kind="stable")[: LOOKED_AT * 2].tolist():
        match = found[index]
        reason = objection(match.comparison) if match.objection == UNRELATED else match.objection
        if not reason and not _minimal_pair(match.comparison) and near[index] > max(0.1, near.max() - 0.3):
            chosen.append(index)
    return chosen[:LOOKED_AT]


def features(found: Sequence[Match], near: Floats, chosen: Sequence[int], embed: Embed) -> Floats:
    rows = []
    for index in chosen:
        lead = float(near[index] - np.delete(near, index).max(initial=0))
        rows.append([*_row(found[index].comparison, embed), lead > 0, min(lead, 0.3) * 2])
    return np.array(rows, np.float32)


def _row(c: Comparison, embed: Embed) -> list[float]:
    asked, shown = c.wording.terms, c.shown
    heavy = content(shown)
    chinese = any(is_han(term.text) for term in (*asked, *shown))
    word_cosine = float(vectors.of_text(asked) @ vectors.of_text(shown))
    # MiniLM reads English only.
    sentence_cosine = word_cosine if chinese else float(np.dot(*embed([c.wording.text, c.label])))
    swap = bool(c.missing and c.extra)
    return [
        1.0,
        c.asked_share,
        c.shown_share,
        float(np.average(np.maximum(_likeness(asked, shown), c.asked_fits), weights=vectors.weights(asked))),
        float(np.average(np.maximum(_likeness(shown, asked), c.shown_fits), weights=vectors.weights(shown))),
        c.weakest,
        not c.missing,
        not c.extra,
        min(len(c.missing), 3) / 3,
        min(len(c.extra), 3) / 3,
        not c.shared,
        swap,
        float(vectors.of_text(c.missing) @ vectors.of_text(c.extra)) if swap else 0.0,
        float(_likeness(c.missing, shown).min()) if c.missing else 1.0,
        float(_likeness(c.extra, asked).min()) if c.extra else 1.0,
        word_cosine,
        sentence_cosine,
        chinese,
        c.wording.described,
        min(len(asked), 6) / 6,
        min(len(heavy), 6) / 6,
        c.verb is not None,
        any(term.kind in VERBS for term in c.missing),
        any(term.kind in VERBS for term in c.extra),
        any(term.senses for term in c.missing),
        any(term.senses for term in c.extra),
        heavy[0] in c.shared,
        heavy[-1] in c.shared,
        c.family in ("field", "list", "toggle"),
    ]
