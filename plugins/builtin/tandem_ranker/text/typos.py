"""Correcting the typing mistakes in a step."""

from collections.abc import Collection, Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tandem_ranker.text.lexicon import lexicon
from tandem_ranker.text.spelling import differ_by_prefix, is_known, split, stem
from tandem_ranker.text.terms import LONGEST_TEXT, Term, capitalised_words, terms, terms_of_words


def corrected_terms(text: str, labels: Sequence[str]) -> tuple[Term, ...]:
    """The terms of what a person typed, corrected toward the words on the screen, then toward the lexicon's."""
    if len(text) > LONGEST_TEXT:
        return terms(text)
    screen_terms = [term for label in labels for term in terms(label)]
    names = {term.text for term in screen_terms if term.kind == "name"}
    ordinary = {word for term in screen_terms if term.kind != "name" for word in term.text.split() if word.isalpha()}
    on_screen = names | ordinary
    # Where a mistake could be for several words, the label that is nearest as a whole decides.
    nearest = process.extractOne(text, labels, scorer=OSA.distance, processor=str.lower, score_cutoff=2)
    likeliest = ordinary.intersection(split(nearest[0])) if nearest else set()
    words: list[str] = []
    for word in split(text):
        if words and _are_one_word(words[-1], word, on_screen):
            words[-1] += word
        elif word in on_screen or word in lexicon().words or is_known(word):
            words.append(word)
        else:
            words += _corrections(word, likeliest, ordinary)
    return terms_of_words(words, capitalised_words(text))


def _are_one_word(first: str, second: str, on_screen: set[str]) -> bool:
    """`dial pad`, where the screen has Dialpad."""
    return len(first) > 2 and len(second) > 2 and first + second in on_screen and second not in on_screen


def _corrections(word: str, likeliest: set[str], ordinary: set[str]) -> list[str]:
    """The word that an unknown one stands for, or the two that it runs together: `spellcheck`."""
    corrected = _correct(_correct(word, likeliest), ordinary)
    if corrected != word or len(word) < 5:
        return [corrected]
    for cut in range(3, len(word) - 2):
        if word[:cut] in ordinary and word[cut:] in ordinary:
            return [word[:cut], word[cut:]]
    return [_correct(word, lexicon().words)]


def _correct(word: str, among: Collection[str]) -> str:
    """The one ordinary word of `among` that `word` misspells, or else `word`.

    Only a non-word is corrected, and never into a name: Carl is not a slip for Carol, nor Katrin for Karin.
    """
    if len(word) < 4 or not word.isascii() or word in among or is_known(word):
        return word
    max_distance = 1 if len(word) < 9 else 2
    near = process.extract(word, among, scorer=OSA.distance, score_cutoff=max_distance, limit=None)
    distances = {other: distance for other, distance, _ in near if _is_likely_slip(word, other)}
    best = [other for other, distance in distances.items() if distance == min(distances.values())]
    return best[0] if len({stem(other) for other in best}) == 1 else word


def _is_likely_slip(word: str, meant: str) -> bool:
    # Among words of four letters, one other letter too often makes another word or name. Only a swap counts.
    if len(word) == len(meant) == 4 and sorted(word) != sorted(meant):
        return False
    return not differ_by_prefix(word, meant)
