"""Reading a condition. Words that only happen to fit a form would be false for ever, and so are refused."""

import re

from attrs import evolve

from tandem_core.plan import Step
from tandem_core.vocabulary import Vocabulary
from tandem_steps.lexer import Sentence
from tandem_steps.match import Match, best_match
from tandem_steps.sentence import NotAStep, build, without_timeout

_STATEMENT = re.compile(
    r"\b(?:is|are|was|were|has|have|does|contains|equals|than|and|or)\b|n['’]t\b|[<>=]|是|为|等于|大于|小于|并且|或者",
    re.IGNORECASE,
)
_ADVICE = (
    "a condition is one test, with its text in quotes. "
    'Write it like: "Out of stock", no "Error", Status is "Paid", Terms is checked, Total is more than 100'
)


def parse_condition(sentence: Sentence, words: str, vocabulary: Vocabulary) -> Step:
    """It is a step of a verb whose forms start with `if`, or else whatever `expect` takes."""
    words, timeout = without_timeout(words)
    for start in ("if", "expect") if words.isascii() else ("if", "expect", "期望"):
        if found := best_match(sentence, f"{start} {words}", vocabulary):
            step, *others = build(*found, vocabulary)
            if step.traits.asserts and not others and not _is_misread(step, found[1], words):
                return evolve(step, timeout=timeout)
    raise NotAStep(_ADVICE)


def _is_misread(step: Step, match: Match, words: str) -> bool:
    """`Status is Paid` fits the form that looks for any words on the screen."""
    if step.traits.needs_target and not step.traits.searches_screen:
        return False  # A target that is not found fails the step.
    sought = match.parts.get("target", "")
    is_bare_text = sought == words and not match.is_quoted("target")
    return is_bare_text or _STATEMENT.search(sought) is not None
