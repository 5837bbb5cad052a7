"""What the step network sees of the few candidates that rules could neither take nor turn down."""

from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz import fuzz

from tandem_ranker import vectors
from tandem_ranker.compare import ROLE_WORDS, Comparison, Wording, content
from tandem_ranker.encoder import Kind
from tandem_ranker.objections import RULES
from tandem_ranker.spelling import is_han, letters
from tandem_ranker.step import Match
from tandem_ranker.terms import VERBS, Term, terms
from tandem_ranker.vectors import Floats

Embed = Callable[[Sequence[tuple[str, Kind]]], Floats]
LOOKED_AT = 5
READ_CHARACTERS = 40
"""The encoder's time goes by length, so past this much text it is given only close rivals."""
FAR = 0.15
SYNONYMOUS = 0.9
_SIDE = ("none", "count", "leads", "ends", "verb", "light_verb", "noun", "qualifier", "unknown", "part", "likeness")
NAMES = (
    *("one", "asked_share", "shown_share", "asked_soft", "shown_soft", "weakest_fit", "spelling", "characters"),
    *("word_cosine", "sentence_cosine", "nothing_shared", "shared_count", "shared_verb", "shared_action"),
    *("swap", "swap_words", "swap_spelling", "swap_at_start", "swap_at_end"),
    *("covered", "covered_early", "covered_verb", "covered_last", "described_swap", "numbers_extra"),
    *("chinese", "described", "asked_length", "shown_length", "button", "names_a_value"),
    *(f"missing_{name}" for name in _SIDE),
    *(f"extra_{name}" for name in _SIDE),
    *(
        "minimal_pair",
        "part_of",
        "synonyms",
        "same_words",
        "named_kind",
        "other_kind",
        "inside",
        "link",
        "plain",
        *(rule.__name__.lstrip("_") for rule, _ in RULES),
    ),
    *("near", "closest", "lead", "cosine_lead", "cosine_best", "missing_elsewhere", "alone"),
)


def _likeness(some: Sequence[Term], others: Sequence[Term]) -> Floats:
    """For each of `some`, its cosine with the nearest of `others`."""
    nearest: Floats = (vectors.of_terms(some) @ vectors.of_terms(others).T).max(axis=1, initial=0)
    return nearest


def _named_kinds(wording: Wording) -> set[str]:
    return {family for family, word in ROLE_WORDS.items() if any(term.means(word) for term in wording.terms[-3:])}


def nearness(found: Sequence[Match]) -> Floats:
    """A quick order over all candidates: by word vectors, shared terms, letters, and the kind of control."""
    wording = found[0].comparison.wording
    cosines = vectors.Labels([match.comparison.shown for match in found]).texts() @ vectors.of_text(wording.terms)
    closeness = np.array([match.closeness for match in found], np.float32)
    labels = [letters(match.comparison.label[:60]) for match in found]
    # `txtsearch` and `Newsroom` hold a word without being it.
    words = [term.stem for term in wording.content[:6] if len(term.stem) > 3]
    inside = np.array([any(word in label for word in words) for label in labels], np.float32)
    named = _named_kinds(wording)
    kind = np.array([match.comparison.family in named for match in found], np.float32)
    mixed: Floats = 0.7 * np.maximum(cosines, np.maximum(closeness, 0.4 * inside)) + 0.22 * closeness + 0.08 * kind
    return mixed


def _minimal_pair(c: Comparison) -> bool:
    """`Line chart` and `Bar chart`: they differ in words that are no synonyms by themselves."""
    if not (c.shared and c.missing and c.extra) or (c.wording.described and len(c.missing + c.extra) > 2):
        return False
    verbs = c.family == "button" and c.extra == content(c.shown)[:1] and c.missing == c.wording.content[:1]
    return not verbs and bool(_likeness(c.missing, c.extra).max() < SYNONYMOUS)


def contenders(found: Sequence[Match], near: Floats) -> list[int]:
    """The nearest candidates, each label of a kind once. If none is near, the encoder is not needed."""
    chosen: dict[tuple[str, str], int] = {}
    for index in np.argsort(-near, kind="stable").tolist():
        c = found[index].comparison
        costly = len(chosen) > 1 and len(c.label) + sum(len(label) for label, _ in chosen) > READ_CHARACTERS
        if near[index] <= max(FAR, near.max() - (0.2 if costly else 0.4)) or len(chosen) == LOOKED_AT:
            break
        if c.shown:
            chosen.setdefault((letters(c.label), c.family), index)
    return [i for (label, kind), i in chosen.items() if kind != "other" or sum(label == o for o, _ in chosen) == 1]


def features(found: Sequence[Match], near: Floats, chosen: Sequence[int], embed: Embed) -> Floats:
    rows = [_row(found[index], embed) for index in chosen]
    cosines = [row[NAMES.index("sentence_cosine")] for row in rows]
    # A word of the step that another label has is part of this screen's language, and so no paraphrase.
    spoken = {term.stem for match in found if match.touches for term in match.comparison.shown}
    for place, (index, row) in enumerate(zip(chosen, rows, strict=True)):
        lead = float(near[index] - near[[other for other in chosen if other != index]].max(initial=FAR))
        cosine_lead = cosines[place] - max([-1, *cosines[:place], *cosines[place + 1 :]])
        elsewhere = any(term.stem in spoken for term in found[index].comparison.missing)
        row += [_spread(near[index]), lead > 0, lead * 3, cosine_lead, cosine_lead > 0, elsewhere, len(chosen) == 1]
    return np.array(rows, np.float32)


def _spread(cosine: float) -> float:
    return (cosine - 0.6) * 5


def _as_meant(wording: Wording) -> str:
    """With its typing mistakes mended."""
    mended = [term.text for term in wording.terms]
    return wording.text if mended == [term.text for term in terms(wording.text)] else " ".join(mended)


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


def _row(match: Match, embed: Embed) -> list[float]:
    c = match.comparison
    asked, shown = c.wording.terms, c.shown
    chinese = any(is_han(term.text) for term in (*asked, *shown))

    def alike(one: Sequence[Term], other: Sequence[Term]) -> list[float]:
        """By word vectors and by spelling."""
        texts = [" ".join(t.text for t in side if t.kind != "filler") or side[0].text for side in (one, other)]
        return [float(vectors.of_text(one) @ vectors.of_text(other)), fuzz.token_sort_ratio(*texts) / 100]

    word_cosine, spelling = alike(asked, shown)
    sentence_cosine = float(np.dot(*embed([(_as_meant(c.wording), "step"), (c.label, c.family)])))
    characters = [set("".join(term.text for term in content(side))) for side in (asked, shown)]
    swap = bool(c.missing and c.extra and c.shared)
    heavy, named = content(shown), _named_kinds(c.wording)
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
        chinese * len(characters[0] & characters[1]) / len(characters[0]),
        _spread(word_cosine),
        _spread(sentence_cosine),
        not c.shared,
        min(len(c.shared), 3) / 3,
        c.verb is not None,
        any(term.kind in VERBS for term in c.shared),
        swap,
        *(alike(c.missing, c.extra) if swap else (0.0, 0.0)),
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
        _minimal_pair(c),
        *(match.certainty == level for level in (1, 2, 3)),
        c.family in named,
        bool(named) and c.family not in named,
        fuzz.partial_ratio("".join(term.stem for term in c.wording.content), letters(c.label)) / 100,
        c.family == "link",
        c.family == "other",
        *(rule(c) for rule, _ in RULES),
    ]
