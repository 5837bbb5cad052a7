"""What the step network sees of the few candidates that rules could neither take nor turn down."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import fuzz

from tandem_local import vectors
from tandem_local.compare import Comparison, content
from tandem_local.objections import objection
from tandem_local.spelling import is_han
from tandem_local.step import UNRELATED, Match
from tandem_local.terms import VERBS, Term
from tandem_local.vectors import Floats

Embed = Callable[[Sequence[str]], Floats]
LOOKED_AT = 3
FAR = 0.28
SYNONYMOUS = 0.9
_SIDE = ("none", "count", "leads", "ends", "verb", "light_verb", "noun", "qualifier", "unknown", "part", "likeness")
NAMES = (
    *("one", "asked_share", "shown_share", "asked_soft", "shown_soft", "weakest_fit", "spelling", "characters"),
    *("word_cosine", "sentence_cosine", "nothing_shared", "shared_count", "shared_verb", "shared_action"),
    *("swap", "swap_words", "swap_sentence", "swap_spelling", "swap_at_start", "swap_at_end"),
    *("covered", "covered_early", "covered_verb", "covered_last", "described_swap", "numbers_extra"),
    *("chinese", "described", "asked_length", "shown_length", "button", "names_a_value"),
    *(f"missing_{name}" for name in _SIDE),
    *(f"extra_{name}" for name in _SIDE),
    *("closest", "lead", "cosine_lead", "missing_elsewhere"),
)


def _likeness(some: Sequence[Term], others: Sequence[Term]) -> Floats:
    """For each of `some`, its cosine with the nearest of `others`."""
    nearest: Floats = (vectors.of_terms(some) @ vectors.of_terms(others).T).max(axis=1, initial=0)
    return nearest


def nearness(found: Sequence[Match]) -> Floats:
    """A quick order over all candidates, by shared terms and by word vectors."""
    labels = vectors.Labels([match.comparison.shown for match in found])
    cosines = labels.texts() @ vectors.of_text(found[0].comparison.wording.terms)
    closeness = np.array([match.closeness for match in found], np.float32)
    mixed: Floats = (closeness + np.maximum(cosines, closeness)) / 2  # Names and numbers have no vectors.
    return mixed


def _minimal_pair(c: Comparison) -> bool:
    """`Line chart` and `Bar chart` embed alike. The words that differ must be synonyms by themselves."""
    if not (c.shared and c.missing and c.extra) or (c.wording.described and len(c.missing + c.extra) > 2):
        return False
    verbs = c.family == "button" and c.extra == content(c.shown)[:1] and c.missing == c.wording.content[:1]
    return not verbs and bool(_likeness(c.missing, c.extra).max() < SYNONYMOUS)


def contenders(found: Sequence[Match], near: Floats) -> list[int]:
    """The nearest candidates that nothing objects to. If none is near, the encoder is not needed."""
    chosen = []
    for index in np.argsort(-near, kind="stable")[: LOOKED_AT * 2].tolist():
        match = found[index]
        if near[index] <= max(FAR, near.max() - 0.3):
            break
        reason = objection(match.comparison) if match.objection == UNRELATED else match.objection
        if not reason and match.comparison.shown and not _minimal_pair(match.comparison):
            chosen.append(index)
    return chosen[:LOOKED_AT]


def features(found: Sequence[Match], near: Floats, chosen: Sequence[int], embed: Embed) -> Floats:
    rows = [_row(found[index].comparison, embed) for index in chosen]
    cosines = [row[NAMES.index("sentence_cosine")] for row in rows]
    # A word of the step that another label has is part of this screen's language, and so no paraphrase.
    spoken = {term.stem for match in found if match.objection != UNRELATED for term in match.comparison.shown}
    for place, (index, row) in enumerate(zip(chosen, rows, strict=True)):
        lead = float(near[index] - np.delete(near, index).max(initial=0))
        cosine_lead = cosines[place] - max([0.35, *cosines[:place], *cosines[place + 1 :]])
        elsewhere = any(term.stem in spoken for term in found[index].comparison.missing)
        row += [lead > 0, min(lead, 0.3) * 2, cosine_lead, elsewhere]
    return np.array(rows, np.float32)


def _side(left: Sequence[Term], light: Sequence[Term], whole: Sequence[Term], other: Sequence[Term]) -> list[float]:
    """The terms that one side has alone, as `_SIDE` names them."""
    heavy, kinds, light_kinds = content(whole), {term.kind for term in left}, {term.kind for term in light}
    return [
        not left,
        min(len(left), 3) / 3,
        heavy[0] in left,
        heavy[-1] in left,
        bool(kinds & VERBS),
        "look" in light_kinds,
        "noun" in kinds,
        "qualifier" in kinds,
        "name" in kinds,
        "part" in light_kinds,
        float(_likeness(left, other).min()) if left else 1.0,
    ]


def _soft(some: Sequence[Term], fits: Sequence[float], others: Sequence[Term]) -> float:
    return float(np.average(np.maximum(_likeness(some, others), fits), weights=vectors.weights(some)))


def _row(c: Comparison, embed: Embed) -> list[float]:
    asked, shown = c.wording.terms, c.shown
    chinese = any(is_han(term.text) for term in (*asked, *shown))

    def alike(one: Sequence[Term], other: Sequence[Term]) -> list[float]:
        """By word vectors, by MiniLM, which reads English only, and by spelling."""
        texts = [" ".join(t.text for t in side if t.kind != "filler") or side[0].text for side in (one, other)]
        by_words = float(vectors.of_text(one) @ vectors.of_text(other))
        return [by_words, by_words if chinese else float(np.dot(*embed(texts))), fuzz.token_sort_ratio(*texts) / 100]

    word_cosine, sentence_cosine, spelling = alike(asked, shown)
    letters = [set("".join(term.text for term in content(side))) for side in (asked, shown)]
    swap = bool(c.missing and c.extra and c.shared)
    heavy = content(shown)
    # A description says more than the label that it describes.
    covered = c.wording.described and bool(c.shared) and all(term.kind == "number" for term in c.extra)
    return [
        1.0,
        c.asked_share,
        c.shown_share,
        _soft(asked, c.asked_fits, shown),
        _soft(shown, c.shown_fits, asked),
        c.weakest,
        spelling,
        chinese * len(letters[0] & letters[1]) / len(letters[0]),
        word_cosine,
        sentence_cosine,
        not c.shared,
        min(len(c.shared), 3) / 3,
        c.verb is not None,
        any(term.kind in VERBS for term in c.shared),
        swap,
        *(alike(c.missing, c.extra) if swap else (0.0, 0.0, 0.0)),
        swap and heavy[0] in c.extra and c.wording.content[0] in c.missing,
        swap and heavy[-1] in c.extra and c.wording.content[-1] in c.missing,
        covered,
        covered and c.wording.content[0] not in c.missing,
        covered and c.verb is not None,
        covered and c.wording.content[-1] not in c.missing,
        swap and c.wording.described,
        any(term.kind == "number" for term in c.extra),
        chinese,
        c.wording.described,
        min(len(asked), 6) / 6,
        min(len(heavy), 6) / 6,
        c.family == "button",
        c.family in ("field", "list", "toggle"),
        *_side(c.missing, c.unshown, asked, shown),
        *_side(c.extra, c.unasked, shown, asked),
    ]
