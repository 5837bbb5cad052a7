"""Finding the one verb that a written step belongs to, and what the step says in the parts of its form."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from attrs import field, frozen

from tandem_core.errors import BackendError, UsageError
from tandem_core.plan import Phrase
from tandem_core.verbs import Verb
from tandem_steps.grammar import Form, compile_form
from tandem_steps.lexer import ATOM, QUOTED, Sentence
from tandem_steps.synonyms import CHINESE, ENGLISH
from tandem_steps.targets import phrase

USUAL_LABELS = frozenset({"target", "destination", "text", "name", "at", "to", "negated"})
"""The parser puts these into the step by itself."""


@frozen
class Match:
    """The parser's side of `tandem_core.verbs.Match`, which describes the methods."""

    sentence: Sentence
    parts: Mapping[str, str]
    verb: Verb[Any] = field(eq=False)

    def __contains__(self, label: str) -> bool:
        return self._part(label) != ""

    def _part(self, label: str) -> str:
        if label not in self.parts and label not in USUAL_LABELS and label not in _labels_of(self.verb):
            raise ValueError(f"none of its forms has the label {label!r}")
        return self.parts.get(label, "")

    def text(self, label: str, raw: bool = False) -> str:
        return self.sentence.text(self._part(label), raw)

    def texts(self, label: str) -> tuple[str, ...]:
        words = self._part(label)
        items = re.findall(f"{QUOTED}|{ATOM}", words) or words.split()
        return tuple(map(self.sentence.text, items))

    def phrase(self, *labels: str, joined_by: str = " ") -> Phrase:
        target = phrase(joined_by.join(self.parts[label] for label in labels), self.sentence.text)
        if not target.words.strip():
            raise UsageError("the target is empty")
        return target

    def is_quoted(self, label: str) -> bool:
        return re.fullmatch(QUOTED, self._part(label)) is not None

    def unquoted_words(self, label: str) -> list[str]:
        return self._part(label).split()


def best_match(sentence: Sentence, words: str, verbs: Iterable[Verb[Any]]) -> tuple[Verb[Any], Match] | None:
    """`words` are the sentence's, without its prefixes."""
    may_be_chinese = not words.isascii()
    lowered = words.lower()
    fits = []
    for verb in verbs:
        for form in forms_of(verb, may_be_chinese):
            if lowered.startswith(form.starts) and (fit := form.fit(words)):
                fits.append((fit, verb))
    if not fits:
        return None
    best, verb = min(fits, key=lambda pair: pair[0].rank)
    for other, rival in fits:
        if other.rank == best.rank and rival is not verb:
            raise UsageError(f"it fits the verbs {verb.name!r} and {rival.name!r} equally")
    unused = [label for label in best.parts if label not in USUAL_LABELS and not label.startswith("_")]
    if unused and type(verb).build is Verb.build:
        usual = ", ".join(sorted(USUAL_LABELS))
        raise BackendError(
            f"The verb {verb.name!r} has no `build` to use its label {unused[0]!r}. These need none: {usual}."
        )
    return verb, Match(sentence, best.parts, verb)


@lru_cache(maxsize=256)
def _labels_of(verb: Verb[Any]) -> set[str]:
    return {label for form in forms_of(verb, chinese_too=True) for label, _ in form.groups}


@lru_cache(maxsize=256)
def forms_of(verb: Verb[Any], chinese_too: bool) -> tuple[Form, ...]:
    """Most runs use only one language."""
    languages = [(verb.english, ENGLISH), (verb.chinese if chinese_too else (), CHINESE)]
    forms = []
    for notations, shared in languages:
        if isinstance(notations, str):
            raise BackendError(f"The verb {verb.name!r} has a text for its forms. Put it in a list.")
        synonyms = tuple({**shared, **verb.synonyms}.items())
        for notation in notations:
            try:
                forms.append(compile_form(notation, synonyms))
            except ValueError as error:
                raise BackendError(f"The verb {verb.name!r} has a bad form, {notation!r}: {error}.") from None
    return tuple(forms)
