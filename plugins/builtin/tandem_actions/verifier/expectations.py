"""Rules for the steps that only look: `expect` and `read`."""

from collections.abc import Collection, Iterator

from rapidfuzz import fuzz, process

from tandem_actions.focus import incomplete
from tandem_actions.focus.matching import exact
from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, has_children
from tandem_actions.screen.reading import Reading, passages, reading_of, shown_text
from tandem_actions.screen.tables import table_rows, unmarked_body
from tandem_actions.words.text import affirms, holds, key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation

STILL_WORKING = Verdict("pending", "the screen is still changing")
ABSENT_SO_FAR = Verdict("unconfirmed", "absent so far, but the screen is still working; raise session.wait_seconds")
INCOMPLETE = Verdict("failed", "the screen is too large to read whole, so this cannot be told")
QUOTED_CHARACTERS = 200
MIN_LIKENESS = 70
"""How like the expected text, out of 100, another must be for a failure to name it."""


def achieved_if(passed: bool, evidence: str) -> Verdict:
    """Otherwise pending, as the screen may yet change."""
    return Verdict("achieved" if passed else "pending", evidence)


def _busy(situation: Situation) -> bool:
    return situation.screen.view.busy and situation.patient


def _own_typing(situation: Situation) -> set[str]:
    """Fields that still hold what this run typed before it pressed something. They prove nothing about the result."""
    typed: set[str] = set()
    pressed = False
    for attempt in reversed(situation.history):
        node, step = attempt.first.target, attempt.first.step
        pressed |= step.verb in ("click", "press") and situation.screen.view.surface == "browser"
        if node and step.verb in ("type", "select") and (pressed or step.author != situation.task.author):
            # A form that is sent back is a new page, whose fields have new ids.
            same = (
                n for n in situation.screen.targets if n.id == node.id or (n.role, n.name) == (node.role, node.name)
            )
            typed |= {now.id for now in same if now.value and (step.secrets or holds(now.value, step.text))}
    return typed


def _printed(attempt: Attempt, situation: Situation) -> str:
    """The output of a command that the user ran just before. A model's command could print anything."""
    last = next((past for past in reversed(situation.history) if not past.step.observes), None)
    if last and last.receipt and last.step.verb == "run" and last.step.author == attempt.step.author == "user":
        return f"\n{last.receipt.stdout}\n{last.receipt.stderr}"
    return ""


def _cannot_tell(problem: str) -> Verdict:
    return Verdict("failed", f"{problem}, so this cannot be told")


def _absent(situation: Situation, phrase: Phrase | None = None) -> Verdict:
    if _busy(situation):
        return STILL_WORKING
    if situation.screen.view.truncated:
        return INCOMPLETE
    if problem := incomplete.absence_problem(situation.screen, phrase):
        return _cannot_tell(problem)
    return ABSENT_SO_FAR if situation.screen.view.busy else achieved_if(True, "absent")


def _says(screen: Screen, wanted: str, leave_out: Collection[str] = ()) -> bool:
    """The end of one paragraph and the start of the next make no phrase, unless the phrase has lines itself."""
    return affirms(shown_text(screen, leave_out), wanted) and (
        "\n" in wanted.strip() or affirms(passages(screen, leave_out), wanted)
    )


def expect_text(attempt: Attempt, situation: Situation, wanted: str) -> Verdict:
    screen, printed = situation.screen, _printed(attempt, situation)
    if attempt.step.negated:
        if mentions(shown_text(screen) + printed, wanted, inflected=True):
            return achieved_if(False, f'"{wanted}" is on the screen')
        return _absent(situation)
    typed = _own_typing(situation)
    if _says(screen, wanted, typed) or affirms(printed, wanted):
        # What was there before the action may be about to go.
        stale = _busy(situation) and situation.previous and _says(situation.previous, wanted, typed)
        return STILL_WORKING if stale else achieved_if(True, f'"{wanted}" is on the screen')
    if situation.patient:
        return achieved_if(False, "")
    text = shown_text(screen, typed) + printed
    if affirms(text, wanted):
        return achieved_if(False, f'"{wanted}" runs across separate paragraphs. Expect each part by itself')
    if typed and mentions(shown_text(screen), wanted):
        advice = next(_alert(screen), 'For that: expect FIELD has "..."')
        return achieved_if(False, f'"{wanted}" stands only in a field that this run filled. {advice}')
    return achieved_if(False, ". ".join([f'"{wanted}" is not on the screen', *_instead(wanted, text, screen)]))


def _instead(wanted: str, text: str, screen: Screen) -> Iterator[str]:
    """What the screen says in place of the expected text."""
    lines = [line[:QUOTED_CHARACTERS] for line in text.split("\n")]
    if nearest := process.extractOne(wanted, lines, scorer=fuzz.WRatio, processor=plain, score_cutoff=MIN_LIKENESS):
        yield f'The nearest text is "{nearest[0]}"'
    yield from _alert(screen)
    if problem := incomplete.absence_problem(screen):
        yield f"It may be there unseen: {problem}"


def _alert(screen: Screen) -> Iterator[str]:
    alerts = (content(node, screen) for node in screen.nodes if node.role == "alert")
    if said := next(filter(None, alerts), None):
        yield f'An alert says "{said[:QUOTED_CHARACTERS]}"'


def expect_absent(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    """Negated, this expects the element or text to be there."""
    screen, phrase = situation.screen, attempt.step.target
    assert phrase
    found = bool(exact(phrase, "hover", screen.nodes, screen)[0])
    there = f'"{phrase.words}" is on the screen'
    if attempt.step.negated:
        found = found or _says(screen, phrase.words, _own_typing(situation))
        return achieved_if(found, there if found else f'"{phrase.words}" is not on the screen')
    text = shown_text(screen)
    labels = (query.label for query in phrase.readings if not query.scope and query.ordinal is None)
    written = (mentions(text, label, inflected=True) or mentions(text, label.removesuffix("s")) for label in labels)
    return achieved_if(False, there) if found or any(written) else _absent(situation, phrase)


def _reading(attempt: Attempt, situation: Situation) -> Reading | None:
    step, view = attempt.step, situation.screen.view
    if attempt.target and step.target:
        node = attempt.target
        return Reading(node.name) if "visual" in node.states else reading_of(node, step.target, situation.screen)
    return Reading(view.title if "title" in step.arguments else view.url)


def _partial(reading: Reading, situation: Situation) -> Verdict | None:
    """The failure of a step that needs all of a value, if the tree holds only a part of it."""
    for source in reading.sources:
        if problem := incomplete.reading_problem(source, situation.screen):
            return STILL_WORKING if _busy(situation) else _cannot_tell(problem)
    return None


def _no_value(attempt: Attempt) -> Verdict:
    return achieved_if(False, f"{attempt.chosen[0].describe()} was found, but no value that plainly belongs to it")


def _parted(value: str, wanted: str, attempt: Attempt, situation: Situation) -> str:
    """Where the value is all the text in a box, that text by its passages."""
    node, screen = attempt.target, situation.screen
    if node and "\n" not in wanted.strip() and has_children(node, screen) and value == content(node, screen):
        return passages(screen, inside=node)
    return value


def expect_value(attempt: Attempt, situation: Situation, wanted: str) -> Verdict:
    step, reading = attempt.step, _reading(attempt, situation)
    if reading is None:
        return _no_value(attempt)
    value = reading.text
    found = holds(value, wanted)
    needs_all = "whole" in step.arguments or (step.negated and not mentions(value, wanted))
    if needs_all and (partial := _partial(reading, situation)):
        return partial
    if not found and "whole" not in step.arguments:
        found = mentions(value, wanted) if step.negated else affirms(_parted(value, wanted, attempt, situation), wanted)
    passed = found != step.negated
    if passed and _busy(situation) and (step.negated or _unmoved(attempt, situation)):
        return STILL_WORKING
    if passed and step.negated and situation.screen.view.busy:
        return ABSENT_SO_FAR
    return achieved_if(passed, f'it has "{value[:QUOTED_CHARACTERS]}"')


def _unmoved(attempt: Attempt, situation: Situation) -> bool:
    """Whether the target is just as it was before the last action."""
    before, node = situation.previous, attempt.target
    return before is not None and node is not None and before.get(node.id) == node


def has_state(node: Node, state: str, situation: Situation) -> bool:
    match state:
        case "enabled":
            return "disabled" not in node.states
        case "unchecked":
            return roles.unchecked(node)
        case "selected":
            return "selected" in node.states or "checked" in node.states
        case "focused":
            return situation.screen.view.focused == node.id
        case _:
            return state in node.states


def expect_state(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    node, state, described = attempt.target, attempt.step.template or "", attempt.chosen[0].describe()
    assert node
    if state in ("enabled", "disabled") and not roles.operable(node) and "disabled" not in node.states:
        return achieved_if(False, f"{described} is not a control")
    if state != "empty":
        has = has_state(node, state, situation)
    elif reading := _reading(attempt, situation):
        has = not key(reading.text)
        if has and (partial := _partial(reading, situation)):
            return partial
    else:
        return _no_value(attempt)
    if _busy(situation) and _unmoved(attempt, situation):
        return STILL_WORKING
    return achieved_if(has != attempt.step.negated, f"{described} is {state}" if has else f"{described} is not {state}")


def read(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    if _busy(situation):
        return STILL_WORKING
    reading = _reading(attempt, situation)
    if reading is None:
        return _no_value(attempt)
    if partial := _partial(reading, situation):
        return partial
    value = reading.text
    return Verdict("achieved", f'it has "{value[:QUOTED_CHARACTERS]}"', outputs={attempt.step.name or "": value})


def read_table(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    assert attempt.target
    if _busy(situation):
        return STILL_WORKING
    body = unmarked_body(attempt.target, situation.screen)
    if problem := incomplete.reading_problem(body or attempt.target, situation.screen):
        return Verdict("failed", f"{problem}, so it cannot be read whole")
    if body:
        return Verdict("failed", "only its header is a table, and the page does not mark the cells of its rows")
    rows = None if situation.screen.view.truncated else table_rows(attempt.target, situation.screen)
    if rows is None:
        return INCOMPLETE
    return Verdict("achieved", f"{len(rows)} rows", outputs={attempt.step.name or "": rows})


RULES = {
    "expect_text": expect_text,
    "expect_absent": expect_absent,
    "expect_value": expect_value,
    "expect_state": expect_state,
    "read": read,
    "read_table": read_table,
}
