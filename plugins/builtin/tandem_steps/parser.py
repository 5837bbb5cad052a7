"""The one parser of the step language."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Protocol

from attrs import evolve

from tandem_core.errors import UsageError
from tandem_core.plan import Phrase, Step
from tandem_core.task import Author
from tandem_steps import grammar
from tandem_steps.keys import chord, split_modifiers
from tandem_steps.lexer import ATOM, QUOTED, Sentence, sentences
from tandem_steps.targets import phrase

MAX_STEPS = 10_000
MAX_REPEATS = 100

_PREFIX = re.compile(r"(try(?: to)? |尝试 ?|ask )", re.IGNORECASE)
_TIMES = re.compile(r"(.+?) (?:(\d+) (?:times|次)|twice)", re.IGNORECASE)
_SECOND_ACTION = re.compile(
    r"(?: and |, ?|并且?)(?:(?:click|press|type|expect|hit|verify|wait for) \S|点击|输入|按下)", re.I
)

_POINTING = ("click", "double_click", "right_click", "hover", "drag")
_PLACE = re.compile(r"(.+) at \(?(\d{1,5}, ?\d{1,5})\)?", re.IGNORECASE)
_DIALOG_BUTTONS = {"accept": "OK in the dialog", "dismiss": "Cancel in the dialog"}


class Verb(Protocol):
    """A component of the stage `verb`: more words for the language."""

    def parse(self, source: str) -> Sequence[Step] | None:
        """The steps that one written step stands for, or None if it is not this verb's."""


class NotAStep(UsageError):
    """The words follow no form, so they may be an instruction in plain words."""


def parse(
    text: str, *, verbs: Iterable[Verb] = (), known: Iterable[str] | None = None, author: Author = "user"
) -> tuple[Step, ...]:
    """Parse all of `text`. If `known` names the variables, any other `{{name}}` must come from an earlier `read`."""
    steps: list[Step] = []
    names = None if known is None else set(known)
    for sentence in sentences(text):
        try:
            for step in _prefixed(sentence, verbs, author):
                if names is not None:
                    _require_values(step, names)
                    names.add(step.name or "")
                steps.append(step)
        except UsageError as error:
            raise type(error)(f"Line {sentence.line}: `{sentence.source[:200]}`: {error}.") from None
        if len(steps) > MAX_STEPS:
            raise UsageError(f"Line {sentence.line}: there are more than the limit of {MAX_STEPS:,} steps.")
    return tuple(steps)


def _require_values(step: Step, names: set[str]) -> None:
    if missing := next((name for name in step.placeholders if name not in names), None):
        how = f"Pass --var {missing}=VALUE or --secret {missing}, or read it in an earlier step"
        raise UsageError("{{" + missing + "}} has no value. " + how)


def _prefixed(sentence: Sentence, verbs: Iterable[Verb], author: Author) -> list[Step]:
    words, optional, repeats = sentence.words, False, 1
    while prefix := _PREFIX.match(words):
        words = words[prefix.end() :]
        if prefix[1].lower() == "ask ":
            author = "model"
        else:
            optional = True
    if times := _TIMES.fullmatch(words):
        words, repeats = times[1], int(times[2] or 2)
        if not 0 < repeats <= MAX_REPEATS:
            raise UsageError(f"a step can be repeated 1 to {MAX_REPEATS} times")
    added = (verb.parse(sentence.written(words)) for verb in verbs)
    steps = next((steps for steps in added if steps is not None), None) or _built_in(sentence, words)
    marked = [
        evolve(s, source=sentence.source, line=sentence.line, author=author, optional=optional or s.optional)
        for s in steps
    ]
    return marked * repeats


def _built_in(sentence: Sentence, words: str) -> list[Step]:
    if _SECOND_ACTION.search(words):
        raise NotAStep("a step does one thing. Separate steps with ; or quote a label that has these words")
    for verb, form in grammar.FORMS:
        if found := form.fullmatch(words):
            return _build(verb, {key: value for key, value in found.groupdict().items() if value}, sentence)
    first = words.split(" ")[0].lower()
    if first in grammar.USAGE:
        raise NotAStep(f"this step is written like: {grammar.USAGE[first]}")
    close = difflib.get_close_matches(first, grammar.USAGE, n=1, cutoff=0.7)
    raise NotAStep("this is not a step" + (f". Did you mean: {grammar.USAGE[close[0]]}" if close else ""))


def _build(verb: str, parts: dict[str, str], sentence: Sentence) -> list[Step]:
    if verb in _DIALOG_BUTTONS:
        verb, parts = "click", {"target": _DIALOG_BUTTONS[verb]}
    if "context" in parts:
        parts["target"] = f"{parts['context']}的{parts['target']}"
    target, at = _target(verb, parts.get("target"), sentence)
    destination, to = _target(verb, parts.get("destination"), sentence)
    text = sentence.text(parts["text"], raw=verb == "run") if "text" in parts else None
    name = sentence.text(parts["name"]).strip("{} ") if "name" in parts else None
    items = re.findall(f"{QUOTED}|{ATOM}", parts.get("items", "")) or parts.get("items", "").split()
    to = _pair(parts["by"]) if "by" in parts else to
    step = Step(verb, "", target, destination, text, at=at, to=to, name=name, negated="no" in parts)
    if verb in ("open", "run", "expect_text", "expect_value", "expect_file") and not (text or "").strip():
        raise UsageError("the quoted text is empty")
    match verb:
        case "clear":
            step = evolve(step, verb="type", template="")
        case "open" if "apart" in parts:
            step = evolve(step, arguments=("Control",))  # As for a link that is clicked with that key held.
        case "click":
            step = evolve(step, arguments=split_modifiers(parts.get("held", "") + "click")[0])
        case "press":
            return _press(step, parts, sentence)
        case "scroll":
            step = evolve(step, template=grammar.DIRECTIONS.get(parts["way"].lower(), parts["way"].lower()))
        case "select" if items:
            return [evolve(step, template=sentence.text(item)) for item in items]
        case "upload" | "download":
            step = evolve(step, arguments=tuple(sentence.text(item) for item in items))
        case "drag" if " to " in parts.get("destination", ""):
            raise UsageError('"to" stands twice. Quote the labels, as in: drag "Add to list" to "Done"')
        case "read_table" if not step.target:
            step = evolve(step, target=phrase("table", sentence.text))
        case _ if verb.startswith("expect"):
            step = _expectation(step, parts)
    return [step]


def _target(verb: str, words: str | None, sentence: Sentence) -> tuple[Phrase | None, tuple[int, int] | None]:
    """A target's phrase, and the place in it that `at 30, 55` gives."""
    if words is None:
        return None, None
    place = _PLACE.fullmatch(words) if verb in _POINTING else None
    target = phrase(place[1] if place else words, sentence.text)
    if not target.words.strip():
        raise UsageError("the target is empty")
    return target, _pair(place[2]) if place else None


def _pair(text: str) -> tuple[int, int]:
    x, y = text.split(",")
    return int(x), int(y)


def _press(step: Step, parts: dict[str, str], sentence: Sentence) -> list[Step]:
    keys = sentence.text(parts["keys"])
    chords = [chord(keys)] if chord(keys) else [chord(key) for key in re.split(r",? ", keys)]
    if all(chords):
        return [evolve(step, arguments=pressed or ()) for pressed in chords]
    if split_modifiers(keys)[0] or "{{" in keys or step.target:
        raise UsageError(f"{keys!r} is not a key. Keys are written like Enter, Escape, Tab, F2 or ctrl+s")
    return [Step("click", "", phrase(parts["keys"], sentence.text))]


def _expectation(step: Step, parts: dict[str, str]) -> Step:
    if page := parts.get("page") or parts.get("url"):
        step = evolve(step, arguments=("title" if page.lower() == "title" else "url",))
    if step.verb == "expect_equal":
        return evolve(step, verb="expect_value", arguments=(*step.arguments, "whole"))
    if step.verb not in ("expect_state", "expect_words") or not step.target:
        return step
    said = parts.get("state", "visible")
    state = next(state for state, words in grammar.STATES.items() if re.fullmatch(words, said, re.IGNORECASE))
    if state not in ("visible", "hidden"):
        return evolve(step, template=state)
    gone = (state == "hidden") != step.negated
    if re.fullmatch(QUOTED, parts["target"]) or not any(q.role or q.scope or q.ref for q in step.target.readings):
        return Step("expect_text", "", template=step.target.words, negated=gone)
    # The words may be a text ("Welcome to the table") or name an element ("the Save button").
    return Step("expect_absent", "", step.target, negated=not gone)
