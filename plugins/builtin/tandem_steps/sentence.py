"""From one sentence to its verb, and from the verb to steps."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import Phrase, Query, Step
from tandem_core.task import Author
from tandem_core.verbs import Verb, call_verb
from tandem_core.vocabulary import Vocabulary
from tandem_steps.lexer import Sentence
from tandem_steps.match import Match, best_match

MAX_REPEATS = 100

_PREFIX = re.compile(r"(try(?: to)? |尝试 ?|ask )", re.IGNORECASE)
_TIMES = re.compile(r"(.+?) (?:(\d+) (?:times|次)|twice)", re.IGNORECASE)
_WITHIN = re.compile(
    r"(.+?)(?:,? within (\d{1,4}(?:\.\d+)?) ?(?:seconds?|secs?|s)|,? ?在? ?(?<!\d)(\d{1,4}) ?秒钟?内)", re.IGNORECASE
)
_WHOLE_SCREEN = Phrase("the screen", (Query("screen"),), selector_kind="screen")
_SECOND_ACTION = re.compile(
    r"(?: and |, ?|并且?)(?:(?:click|press|type|expect|hit|verify|wait for) \S|点击|输入|按下)", re.IGNORECASE
)


class NotAStep(UsageError):
    """The words follow no form, so they may be an instruction in plain words."""


def parse_sentence(sentence: Sentence, vocabulary: Vocabulary, author: Author) -> list[Step]:
    """Take off what any step may have, `try`, `ask`, `3 times` and `within 9 seconds`, and parse the rest."""
    words = sentence.words
    optional = False
    while prefix := _PREFIX.match(words):
        words = words[prefix.end() :]
        if prefix[1].lower() == "ask ":
            author = "model"
        else:
            optional = True
    repeats = 1
    if times := _TIMES.fullmatch(words):
        words = times[1]
        repeats = int(times[2] or 2)
        if not 0 < repeats <= MAX_REPEATS:
            raise UsageError(f"a step can be repeated 1 to {MAX_REPEATS} times")
    words, timeout = without_timeout(words)
    steps = [
        evolve(
            step,
            source=sentence.source,
            line=sentence.line,
            author=author,
            timeout=step.timeout if timeout is None else timeout,
        )
        for step in _steps_of(sentence, words, vocabulary)
    ]
    if repeats > 1 and steps[0].block:
        raise UsageError("a block cannot be repeated like a step")
    return (_tried(steps) if optional else steps) * repeats


def without_timeout(words: str) -> tuple[str, float | None]:
    within = _WITHIN.fullmatch(words)
    return (within[1], float(within[2] or within[3])) if within else (words, None)


def _tried(steps: list[Step]) -> list[Step]:
    """The steps of a sentence that starts with `try`."""
    are_alike = len({(step.verb, step.target) for step in steps}) == 1  # As in: select "A", "B" in Tags
    first = next((index for index, step in enumerate(steps) if not step.optional), None)
    if are_alike or first is None:
        return [evolve(step, optional=True) for step in steps]
    # The later ones build on the first, so all of them run or none does.
    later = [evolve(step, skipped_with_previous=True) for step in steps[first + 1 :]]
    return [*steps[:first], evolve(steps[first], optional=True), *later]


def _steps_of(sentence: Sentence, words: str, vocabulary: Vocabulary) -> Sequence[Step]:
    for macro in vocabulary.macros:
        if steps := macro.parse(sentence.written(words)):
            return [_from_macro(step, vocabulary) for step in steps]
    if _SECOND_ACTION.search(words):
        raise NotAStep("a step does one thing. Separate steps with ; or quote a label that has these words")
    found = best_match(sentence, words, vocabulary)
    if found is None:
        raise NotAStep(_advice(words, vocabulary))
    return build(*found, vocabulary)


def build(verb: Verb[Any], match: Match, vocabulary: Vocabulary) -> list[Step]:
    built = call_verb(verb, verb.build, _draft(verb, match), match, returns=(Step, list, tuple))
    return [vocabulary.define(step) for step in ([built] if isinstance(built, Step) else built)]


def _from_macro(step: Step, vocabulary: Vocabulary) -> Step:
    """A macro may bring a verb of its own, for its plugin's compiler to carry out. It gets a click's traits."""
    if step.verb in vocabulary:
        return vocabulary.define(step)
    return evolve(step, definition=type("MacroVerb", (Verb,), {"name": step.verb})())


def _draft(verb: Verb[Any], match: Match) -> Step:
    """A step with the parts that mean the same for every verb."""
    # A command's backslashes are for the shell to read.
    text = match.text("text", raw=verb.traits.runs_command) if "text" in match else None
    target = match.phrase("target") if "target" in match else None
    if "at" in match and (target is None or target.words.lower() == _WHOLE_SCREEN.words):
        target = _WHOLE_SCREEN
    return Step(
        verb.name,
        source="",
        target=target,
        destination=match.phrase("destination") if "destination" in match else None,
        template=text,
        payload=verb.payload() if verb.payload else None,
        at=_point(match.text("at")),
        to=_point(match.text("to")),
        name=match.text("name").strip("{} ") if "name" in match else None,
        negated="negated" in match,
        definition=verb,
    )


def _point(text: str) -> tuple[int, int] | None:
    if not text:
        return None
    x, y = text.strip("()").split(",")
    return int(x), int(y)


def _advice(words: str, vocabulary: Vocabulary) -> str:
    """For words that fit no form, an example that starts like them."""
    examples: dict[str, str] = {}
    for verb in vocabulary:
        for example in verb.examples:
            examples.setdefault(example.split(" ")[0], example)
    first = words.split(" ")[0].lower()
    if first in examples:
        return f"this step is written like: {examples[first]}"
    close = difflib.get_close_matches(first, examples, n=1, cutoff=0.7)
    return f"this is not a step. Did you mean: {examples[close[0]]}" if close else "this is not a step"
