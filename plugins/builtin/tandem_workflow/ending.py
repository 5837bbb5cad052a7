"""The expectation that closes a saved workflow, so that a replay with no model to judge it can still fail."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, landmarks, texts_of
from tandem_actions.screen.reading import shown_text
from tandem_actions.words.text import affirms, holds, mentions
from tandem_core.decision import Attempt
from tandem_core.plan import PLACEHOLDER, substitute
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_verbs.expect_value import Comparison
from tandem_workflow.variables import Variables

MAX_TEXT = 120
MAX_CANDIDATES = 300
_CALENDAR = (
    r"\b(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?|(?:Jan|Febr?)(?:uary)?|Mar(?:ch)?|Apr(?:il)?"
    r"|May|June?|July?|Aug(?:ust)?|Oct(?:ober)?|(?:Sept?|Nov|Dec)(?:ember)?|[AP]M)\b|(?:星期|周)[一二三四五六日天]|[上下]午"
)
_VOLATILE = re.compile(
    _CALENDAR + r"|[\w.+-]+@[\w.-]*\w|(?:[A-Za-z#$€£¥]|[-/.:,](?=\w))*\d(?:[A-Za-z\d]|[-/.:,](?=\w))*%?"
)


def proves(attempt: Attempt, before: Screen | None) -> bool:
    """Whether an expectation after the last action could have failed without that action."""
    step = attempt.step
    node = attempt.target
    if before is None or not step.traits.asserts:
        return step.traits.asserts
    if step.traits.searches_screen:
        return mentions(shown_text(before), step.text) == step.negated
    if isinstance(step.payload, Comparison) and step.payload.page:
        was = step.payload.page.of(before.view)
        return (holds(was, step.text) if step.payload.whole else mentions(was, step.text)) == step.negated
    if node is None:
        return True
    # The value of a label or a box stands in other nodes, so only a control can be seen to be as it was.
    return _state(node) not in map(_state, before.targets) or node.role not in roles.CONTROLS


def _state(node: Node) -> object:
    return node.role, node.name, node.value, set(node.states) - {"offscreen"}


def success_texts(end: Situation, earlier: Iterable[Screen], cited: str, variables: Variables) -> list[str]:
    """The lasting parts of a text that the last action brought onto the screen, with their placeholders.

    New text counts if the verdict cites it, the page announces it, it repeats a variable, or it is all that is new.
    """
    screen = end.screen
    values = end.task.variables
    typed = {a.target.id for a in end.history if a.target and a.step.traits.types}
    before = "\n".join(shown_text(old, typed) for old in earlier)
    known = set(before.split("\n"))
    fields = {node.id for node in screen.nodes if roles.takes_text(node)}
    now = shown_text(screen, fields)
    new = [text for text in dict.fromkeys(now.split("\n")) if text.strip() and text not in known and "{{" not in text]
    announced = _texts_in(screen, ("status", "alert"))
    headings = _texts_in(screen, ("heading",))
    outputs = [value for value in end.outputs.values() if isinstance(value, str)]
    cells = {variables.restore(text, "message") for text in _records(end)} if values else set()
    best: tuple[int, list[str]] = (0, [])
    for text in new[:MAX_CANDIDATES]:
        template = variables.restore(text, "message", unsure="\n")
        for cell in sorted(cells, key=len, reverse=True):  # Another row would bring its own.
            template = re.sub(rf"(?<!\w){re.escape(cell)}(?!\w)", _only_placeholders, template)
        stretches = _lasting_parts(template, [value for value in outputs if mentions(text, value)])
        shown = {part: substitute(part, values) for part in stretches}
        # Of "Invoice 1234 saved" neither half will do alone: an error may well say "Invoice" too.
        parts = [part for part, words in shown.items() if affirms(now, words) and not mentions(before, words)]
        if parts := sorted(parts, key=len, reverse=True)[:2]:
            # Any verdict cites the values, and an error may repeat them too.
            quoted = mentions(cited, shown[parts[0]]) and not PLACEHOLDER.fullmatch(parts[0])
            signs = [
                (4, quoted),
                (3, text in announced),
                (2, "{{" in template),
                (1, text in headings),
                (1, len(new) == 1),
            ]
            score = sum(weight for weight, present in signs if present)
            best = max(best, (score, parts), key=lambda pair: pair[0])
    return best[1]


def vanished(end: Situation, variables: Variables) -> str | None:
    """What named a row that the run acted in and that is now gone, as after a deletion."""
    now = shown_text(end.screen)
    gone = (
        text
        for text in _records(end, cards=True)
        if variables.is_named(text) and not mentions(now, text, inflected=True)
    )
    text = max(gone, key=variables.weight, default=None)
    return text and variables.restore(variables.standing_in(text) or text, "record")


def _records(end: Situation, cards: bool = False) -> Iterator[str]:
    """The texts of the rows in which the run did something."""
    targets = {attempt.number: attempt.first.target for attempt in end.history}
    for number, screen in end.seen:
        node = targets.get(number)
        if not (node and screen.get(node.id)):
            continue
        if row := enclosing(node, screen, roles.ROWS):
            yield from (text for text in texts_of(row, screen) if text != node.name)
        elif cards:
            yield from (text for text, _ in landmarks(node, screen))


def _only_placeholders(cell: re.Match[str]) -> str:
    if PLACEHOLDER.fullmatch(cell[0]) or cell.string[: cell.start()].endswith("{{"):
        return cell[0]
    opening = PLACEHOLDER.match(cell[0])
    return f"{opening[0]}\n" if opening else "\n"


def _texts_in(screen: Screen, kinds: Sequence[str]) -> set[str]:
    holders = (node for node in screen.nodes if node.role in kinds)
    return {inner.name for node in holders for inner in (node, *screen.descendants(node))}


def _lasting_parts(template: str, outputs: Sequence[str]) -> Iterator[str]:
    """The stretches between numbers, dates, codes, addresses and values that were read, which differ next time."""
    breaks = "|".join([*(re.escape(value) for value in outputs if value), _VOLATILE.pattern])
    marked = re.sub(f"{PLACEHOLDER.pattern}|{breaks}", lambda found: found[0] if found[1] else "\n", template)
    for stretch in marked.split("\n"):
        part = stretch if len(stretch) <= MAX_TEXT else re.split(r"[.!。！] ?", stretch)[0]
        part = part.strip(" .,:;!()-–—·。，：！（）")
        letters = re.findall(r"\w", part)
        if len(part) <= MAX_TEXT and len(letters) >= (2 if not part.isascii() else 4):
            yield part
