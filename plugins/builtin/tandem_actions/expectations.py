"""Rules for the steps that only look: `expect` and `read`."""

from rapidfuzz import fuzz, process

from tandem_actions import roles
from tandem_actions.matching import exact
from tandem_actions.reading import shown_text, table_rows, value_of
from tandem_actions.text import affirms, holds, key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.protocol import Node
from tandem_core.stages import Situation

STILL_WORKING = Verdict("pending", "the screen is still changing")
INCOMPLETE = Verdict("failed", "the screen is too large to read whole, so this cannot be told")


def _verdict(passed: bool, evidence: str) -> Verdict:
    return Verdict("achieved" if passed else "pending", evidence)


def _busy(situation: Situation) -> bool:
    return situation.screen.view.busy and situation.patient


def _own_typing(situation: Situation) -> set[str]:
    """Fields that still hold what this run typed before it pressed something. They prove nothing about the result."""
    typed: set[str] = set()
    pressed = False
    for attempt in reversed(situation.history):
        node, step = attempt.first.target, attempt.first.step
        pressed |= step.verb in ("click", "press") and bool(situation.screen.view.url)
        if node and step.verb in ("type", "select") and (pressed or step.author != situation.task.author):
            now = situation.screen.get(node.id)
            if now and now.value and (step.secrets or holds(now.value, step.text)):
                typed.add(node.id)
    return typed


def expect_text(attempt: Attempt, situation: Situation, wanted: str) -> Verdict:
    screen = situation.screen
    if attempt.step.negated:
        if mentions(shown_text(screen), wanted, inflected=True):
            return _verdict(False, f'"{wanted}" is on the screen')
        return STILL_WORKING if _busy(situation) else INCOMPLETE if screen.view.truncated else _verdict(True, "absent")
    typed = _own_typing(situation)
    text = shown_text(screen, typed)
    if affirms(text, wanted):
        # What was there before the action may be about to go.
        stale = _busy(situation) and situation.previous and affirms(shown_text(situation.previous, typed), wanted)
        return STILL_WORKING if stale else _verdict(True, f'"{wanted}" is on the screen')
    if situation.patient:
        return _verdict(False, "")
    if typed and mentions(shown_text(screen), wanted):
        return _verdict(
            False, f'"{wanted}" stands only in a field that this run filled. For that: expect FIELD has "..."'
        )
    nearest = process.extractOne(wanted, text.split("\n"), scorer=fuzz.WRatio, processor=plain, score_cutoff=70)
    alerts = [n.id for n in screen.nodes if n.role == "alert"]
    said = [n.name or n.value for n in screen.nodes if (n.id in alerts or n.parent in alerts) and (n.name or n.value)]
    notes = [f'. The nearest text is "{nearest[0][:160]}"'] if nearest else []
    notes += [f'. An alert says "{str(said[0])[:160]}"'] if said else []
    return _verdict(False, f'"{wanted}" is not on the screen' + "".join(notes))


def expect_absent(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    """Negated, this expects the element or text to be there."""
    screen, phrase = situation.screen, attempt.step.target
    assert phrase
    found = bool(exact(phrase, "hover", screen.nodes, screen)[0])
    if attempt.step.negated:
        found = found or affirms(shown_text(screen, _own_typing(situation)), phrase.words)
        return _verdict(found, f'"{phrase.words}" is {"not " * (not found)}on the screen')
    labels = (query.label for query in phrase.readings if not query.scope and query.ordinal is None)
    text = shown_text(screen)
    if found or any(
        mentions(text, label, inflected=True) or mentions(text, label.removesuffix("s")) for label in labels
    ):
        return _verdict(False, f'"{phrase.words}" is on the screen')
    return STILL_WORKING if _busy(situation) else INCOMPLETE if screen.view.truncated else _verdict(True, "absent")


def _value(attempt: Attempt, situation: Situation) -> str | None:
    step, view = attempt.step, situation.screen.view
    if attempt.target and step.target:
        node = attempt.target
        return node.name if "visual" in node.states else value_of(node, step.target, situation.screen)
    return view.title if "title" in step.arguments else view.url


def _no_value(attempt: Attempt) -> Verdict:
    return _verdict(False, f"{attempt.chosen[0].describe()} was found, but no value that plainly belongs to it")


def expect_value(attempt: Attempt, situation: Situation, wanted: str) -> Verdict:
    step, value = attempt.step, _value(attempt, situation)
    if value is None:
        return _no_value(attempt)
    found = holds(value, wanted) or (
        "whole" not in step.arguments and (mentions if step.negated else affirms)(value, wanted)
    )
    before = situation.previous
    unmoved = before and attempt.target and before.get(attempt.target.id) == attempt.target
    if found != step.negated and _busy(situation) and (step.negated or unmoved):
        return STILL_WORKING
    return _verdict(found != step.negated, f'it has "{value[:200]}"')


def has_state(node: Node, state: str, situation: Situation) -> bool:
    match state:
        case "enabled":
            return "disabled" not in node.states
        case "unchecked":
            return not {"checked", "mixed"} & set(node.states)
        case "selected":
            return "selected" in node.states or "checked" in node.states
        case "focused":
            return situation.screen.view.focused == node.id
        case _:
            return state in node.states


def expect_state(attempt: Attempt, situation: Situation, state: str) -> Verdict:
    assert attempt.target
    state = attempt.step.template or ""
    if state == "empty" and (value := _value(attempt, situation)) is None:
        return _no_value(attempt)
    if (
        state in ("enabled", "disabled")
        and not roles.operable(attempt.target)
        and "disabled" not in attempt.target.states
    ):
        return _verdict(False, f"{attempt.chosen[0].describe()} is not a control")
    has = not key(value or "") if state == "empty" else has_state(attempt.target, state, situation)
    before = situation.previous
    if _busy(situation) and before and before.get(attempt.target.id) == attempt.target:
        return STILL_WORKING
    return _verdict(has != attempt.step.negated, f"{attempt.chosen[0].describe()} is {'not ' * (not has)}{state}")


def read(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    assert attempt.target
    if _busy(situation):
        return STILL_WORKING
    if attempt.step.verb == "read_table":
        if situation.screen.view.truncated:
            return INCOMPLETE
        rows = table_rows(attempt.target, situation.screen)
        return Verdict("achieved", f"{len(rows)} rows", outputs={attempt.step.name or "": rows})
    if (value := _value(attempt, situation)) is None:
        return _no_value(attempt)
    return Verdict("achieved", f'it has "{value[:200]}"', outputs={attempt.step.name or "": value})


RULES = {
    "expect_text": expect_text,
    "expect_absent": expect_absent,
    "expect_value": expect_value,
    "expect_state": expect_state,
    "read": read,
    "read_table": read,
}
