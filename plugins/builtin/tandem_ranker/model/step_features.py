"""What the step network sees of the few candidates that rules could neither take nor turn down.

Weights files store the names of the features, so the names and their order are part of that format.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from tandem_ranker.matching.comparison import Comparison
from tandem_ranker.matching.matches import Certainty, Match
from tandem_ranker.matching.objections import RULES
from tandem_ranker.matching.wording import Wording
from tandem_ranker.model import vectors
from tandem_ranker.model.encoder import Encoder
from tandem_ranker.model.shortlist import MIN_NEARNESS, named_families
from tandem_ranker.model.vectors import Floats
from tandem_ranker.text.spelling import is_han, letters
from tandem_ranker.text.terms import VERBS, Term, content, terms

Features = dict[str, float]

SYNONYM_COSINE = 0.9
_SIDE = ("none", "count", "leads", "ends", "verb", "light_verb", "noun", "qualifier", "unknown", "part", "likeness")
NAMES = (
    *("one", "asked_share", "shown_share", "asked_soft", "shown_soft", "weakest_fit", "spelling", "characters"),
    *("word_cosine", "sentence_cosine", "nothing_shared", "shared_count", "shared_verb", "shared_action"),
    *("swap", "swap_words", "swap_spelling", "swap_at_start", "swap_at_end"),
    *("covered", "covered_early", "covered_verb", "covered_last", "described_swap", "numbers_extra"),
    *("chinese", "described", "asked_length", "shown_length", "button", "names_a_value"),
    *(f"missing_{name}" for name in _SIDE),
    *(f"extra_{name}" for name in _SIDE),
    *("minimal_pair", "part_of", "synonyms", "same_words", "named_kind", "other_kind", "inside", "link", "plain"),
    *(rule.name for rule in RULES),
    *("near", "closest", "lead", "cosine_lead", "cosine_best", "missing_elsewhere", "alone"),
)


def features(matches: Sequence[Match], nearness: Floats, contenders: Sequence[int], encoder: Encoder) -> Floats:
    """A row for each contender, in the order of `NAMES`."""
    rows = {index: _own_features(matches[index], encoder) for index in contenders}
    screen_stems = {term.stem for match in matches if match.shares_a_term for term in match.comparison.label_terms}
    for index, row in rows.items():
        rivals = [other for other in contenders if other != index]
        lead = float(nearness[index] - nearness[rivals].max(initial=MIN_NEARNESS))
        cosine_lead = row["sentence_cosine"] - max([-1, *(rows[rival]["sentence_cosine"] for rival in rivals)])
        row |= {
            "near": _standardised(nearness[index]),
            "closest": lead > 0,
            "lead": lead * 3,
            "cosine_lead": cosine_lead,
            "cosine_best": cosine_lead > 0,
            # A word of the step that another label has is this screen's own word, and so no paraphrase.
            "missing_elsewhere": any(term.stem in screen_stems for term in matches[index].comparison.missing),
            "alone": not rivals,
        }
    return np.array([[row[name] for name in NAMES] for row in rows.values()], np.float32)


def _own_features(match: Match, encoder: Encoder) -> Features:
    """Those that do not depend on the other candidates."""
    pair = match.comparison
    return {
        "one": 1.0,  # The bias.
        "part_of": match.certainty == Certainty.PARTIAL,
        "synonyms": match.certainty == Certainty.SYNONYMS,
        "same_words": match.certainty == Certainty.SAME_WORDS,
        **_similarity(pair, encoder),
        **_shared(pair),
        **_swapped(pair),
        **_shape(pair),
        **_unmatched("missing", pair.missing, pair.step_only, pair.wording.terms, pair.label_terms),
        **_unmatched("extra", pair.extra, pair.label_only, pair.label_terms, pair.wording.terms),
        **{rule.name: rule.applies(pair) for rule in RULES},
    }


def _similarity(pair: Comparison, encoder: Encoder) -> Features:
    """The two texts as wholes: by the lexicon, by letters, by word vectors and by the encoder."""
    step = pair.wording.terms
    label = pair.label_terms
    step_vector, label_vector = encoder.embed([(_corrected_text(pair.wording), "step"), (pair.label, pair.family)])
    is_chinese = any(is_han(term.text) for term in (*step, *label))
    step_stems = "".join(term.stem for term in pair.wording.content)
    return {
        "asked_share": pair.step_coverage,
        "shown_share": pair.label_coverage,
        "asked_soft": _soft_coverage(step, pair.step_fits, label),
        "shown_soft": _soft_coverage(label, pair.label_fits, step),
        "spelling": _spelling_ratio(step, label),
        "inside": fuzz.partial_ratio(step_stems, letters(pair.label)) / 100,
        "chinese": is_chinese,
        "characters": len(_characters(step) & _characters(label)) / len(_characters(step)) if is_chinese else 0.0,
        "word_cosine": _standardised(_cosine(step, label)),
        "sentence_cosine": _standardised(float(np.dot(step_vector, label_vector))),
    }


def _shared(pair: Comparison) -> Features:
    """The terms that both have. A label is covered if a sentence has all of it: `please save my work` and Save."""
    is_covered = pair.wording.is_sentence and bool(pair.shared) and all(term.kind == "number" for term in pair.extra)
    return {
        "weakest_fit": pair.weakest_fit,
        "nothing_shared": not pair.shared,
        "shared_count": min(len(pair.shared), 3) / 3,
        "shared_verb": pair.verb is not None,
        "shared_action": any(term.kind in VERBS for term in pair.shared),
        "covered": is_covered,
        "covered_early": is_covered and pair.wording.content[0] not in pair.missing,
        "covered_verb": is_covered and pair.verb is not None,
        "covered_last": is_covered and pair.wording.content[-1] not in pair.missing,
    }


def _swapped(pair: Comparison) -> Features:
    """A swap shares some terms, and has others in place of the rest: `Line chart` and `Bar chart`."""
    is_swap = bool(pair.shared and pair.missing and pair.extra)
    step = pair.wording.content
    label = content(pair.label_terms)
    return {
        "swap": is_swap,
        "swap_words": _cosine(pair.missing, pair.extra) if is_swap else 0.0,
        "swap_spelling": _spelling_ratio(pair.missing, pair.extra) if is_swap else 0.0,
        "swap_at_start": is_swap and label[0] in pair.extra and step[0] in pair.missing,
        "swap_at_end": is_swap and label[-1] in pair.extra and step[-1] in pair.missing,
        "described_swap": is_swap and pair.wording.is_sentence,
        "minimal_pair": is_swap and _is_minimal_pair(pair),
    }


def _is_minimal_pair(pair: Comparison) -> bool:
    """Whether the swapped terms are no synonyms. Two verbs for one button, or a long paraphrase, are let off."""
    if pair.wording.is_sentence and len(pair.missing + pair.extra) > 2:
        return False
    differ_in_first_term = pair.extra == content(pair.label_terms)[:1] and pair.missing == pair.wording.content[:1]
    if pair.family == "button" and differ_in_first_term:
        return False
    return bool(_nearest_cosines(pair.missing, pair.extra).max() < SYNONYM_COSINE)


def _shape(pair: Comparison) -> Features:
    """The form of the step and of the label, and the kind of control."""
    named = named_families(pair.wording)
    return {
        "described": pair.wording.is_sentence,
        "asked_length": min(len(pair.wording.terms), 6) / 6,
        "shown_length": min(len(content(pair.label_terms)), 6) / 6,
        "numbers_extra": any(term.kind == "number" for term in pair.extra),
        "button": pair.family == "button",
        "link": pair.family == "link",
        "plain": pair.family == "other",
        "names_a_value": pair.family in ("field", "list", "toggle"),
        "named_kind": pair.family in named,
        "other_kind": bool(named) and pair.family not in named,
    }


def _unmatched(
    prefix: str, unmatched: Sequence[Term], with_light: Sequence[Term], side: Sequence[Term], other_side: Sequence[Term]
) -> Features:
    """The terms that one side has alone. `with_light` is the same with the light terms."""
    kinds = {term.kind for term in unmatched}
    light_kinds = {term.kind for term in with_light}
    side_content = content(side)
    values = {
        "none": not unmatched,
        "count": min(len(unmatched), 3) / 3,
        "leads": side_content[0] in unmatched,
        "ends": side_content[-1] in unmatched,
        "verb": bool(kinds & VERBS),
        "light_verb": "look" in light_kinds,
        "noun": "noun" in kinds,
        "qualifier": "qualifier" in kinds,
        "unknown": "name" in kinds,
        "part": "part" in light_kinds,
        "likeness": float(_nearest_cosines(unmatched, other_side).min()) if unmatched else 1.0,
    }
    return {f"{prefix}_{name}": value for name, value in values.items()}


def _standardised(cosine: float) -> float:
    """Roughly centred, and spread from -2 to 2."""
    return (cosine - 0.6) * 5


def _corrected_text(wording: Wording) -> str:
    """The step's text, with any typing mistakes corrected."""
    corrected = [term.text for term in wording.terms]
    return wording.text if corrected == [term.text for term in terms(wording.text)] else " ".join(corrected)


def _cosine(one: Sequence[Term], other: Sequence[Term]) -> float:
    return float(vectors.of_text(one) @ vectors.of_text(other))


def _nearest_cosines(some: Sequence[Term], others: Sequence[Term]) -> Floats:
    """For each of `some`, its cosine with the nearest of `others`."""
    nearest: Floats = (vectors.of_terms(some) @ vectors.of_terms(others).T).max(axis=1, initial=0)
    return nearest


def _soft_coverage(side: Sequence[Term], fits: Sequence[float], other_side: Sequence[Term]) -> float:
    """How much of one side the other accounts for, by the lexicon or else by word vectors."""
    return float(np.average(np.maximum(_nearest_cosines(side, other_side), fits), weights=vectors.weights(side)))


def _spelling_ratio(one: Sequence[Term], other: Sequence[Term]) -> float:
    def text(side: Sequence[Term]) -> str:
        return " ".join(term.text for term in side if term.kind != "filler") or side[0].text

    return fuzz.token_sort_ratio(text(one), text(other)) / 100


def _characters(side: Sequence[Term]) -> set[str]:
    return set("".join(term.text for term in content(side)))
