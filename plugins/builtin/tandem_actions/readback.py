"""Rules for the steps that set something: each is read back from the next screen."""

import re

from attrs import evolve

from tandem_actions import roles
from tandem_actions.candidates import choices
from tandem_actions.layout import content, same_line
from tandem_actions.text import holds, key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation

GONE = Verdict("unconfirmed", "the target left the screen before it could be read back")


def current(node: Node, screen: Screen) -> Node | None:
    """The node now, also if the page has drawn it anew in the same place."""
    if found := screen.get(node.id):
        return found
    same = [
        n for n in screen.targets if (n.role, n.name) == (node.role, node.name) and same_line(n.bounds, node.bounds)
    ]
    return same[0] if len(same) == 1 else None


def typed(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    screen = situation.screen
    if attempt.target is None:
        return _typed_at_caret(attempt, situation, text)
    node = current(attempt.target, screen)
    if node is None or "terminal" in node.states:
        return GONE
    value = node.value if node.value is not None else content(node, screen) if node.role != "cell" else ""
    if "password" in node.states:
        right = (
            bool(value)
            if attempt.step.secrets
            else len(value) in (len(attempt.step.text), len(attempt.step.text.encode("utf-16-le", "replace")) // 2)
        )
    elif node.kind in ("date", "time", "datetime-local", "month", "week", "color"):
        # The executor turns a spelled-out date into the field's own form, and fails if it cannot.
        right = bool(value) == bool(text) and (not re.fullmatch(r"\d{4}-\d\d-\d\d", text) or value.startswith(text))
    else:
        right = holds(value, text) or (node.role == "cell" and any(holds(alias, text) for alias in node.aliases))
    return Verdict("achieved" if right else "pending", f'the field holds "{value[:200]}"')


def _typed_at_caret(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    screen, before = situation.screen, situation.previous
    was = before.get(before.view.focused) if before else None
    node = screen.get(was.id) if was else None
    changed = screen.digest != attempt.before
    if (
        was
        and node
        and roles.takes_text(node)
        and node.role != "cell"
        and not {"terminal", "password"} & set(node.states)
    ):
        value = node.value or ""
        if value != (was.value or "") and (plain(text) in plain(value) or holds(value, text)):
            return Verdict("achieved", "the text is in the focused field")
        if screen.view.focused == node.id and not re.search(r"[\n\t]", text) and value != text:
            return Verdict("pending", f'the focused field holds "{value[-200:]}"')
    drawn = any(
        past.target and ("visual" in past.target.states or past.target.role == "canvas") for past in situation.history
    )
    if not changed and screen.view.url and not drawn and not (node and roles.takes_text(node)):
        return Verdict("failed", 'nothing had the caret. Name the field: type "..." into FIELD')
    return Verdict("unconfirmed", "the text could not be read back")


def toggled(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    assert attempt.target
    node = current(attempt.target, situation.screen)
    if node is None:
        return GONE
    checked = "checked" in node.states
    right = "mixed" not in node.states and checked == (attempt.step.verb != "uncheck")
    return Verdict("achieved" if right else "pending", f"it is {'checked' if checked else 'unchecked'}")


def selected(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    action, screen = attempt.action, situation.screen
    assert attempt.target
    if isinstance(action, GuiAction) and action.action_type == "select":
        owner = screen.get(action.target.id if action.target else None) or current(attempt.target, screen)
        if owner is None:
            return GONE
        value, wanted = owner.value or "", action.text or ""
        right = key(value) == key(wanted) or ("multiple" in owner.states and mentions(value, wanted))
        return Verdict("achieved" if right else "pending", f'it shows "{value[:200]}"')
    if attempt.step.template is None:
        return picked(attempt, situation, text)
    step = attempt.step
    if attempt.delivered and not any(key(text) == key(node.name) for node in choices(situation, attempt)):
        field = screen.get(screen.view.focused)
        if screen.view.busy and situation.patient:
            return Verdict("pending", "the list is still opening")
        if field and "editable" in field.states and "readonly" not in field.states:
            search = evolve(step, verb="filter", target=Phrase(field.name, (Query(ref=field.id),)))
            return Verdict("achieved", follow_up=search)
    return filtered(attempt, situation, text)


def filtered(attempt: Attempt, _: Situation, text: str) -> Verdict:
    return Verdict("achieved", follow_up=evolve(attempt.step, verb="pick", target=Phrase.literal(text)))


def picked(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    screen, option, origin = situation.screen, attempt.target, attempt.first.target
    assert option and origin
    now, owner = screen.get(option.id), current(origin, screen)
    if now and {"checked", "selected"} & set(now.states):
        return Verdict("achieved", f'"{option.name}" is selected')
    if now and roles.checkable(now):
        return Verdict("pending", f'"{option.name}" is not checked')
    changed = screen.digest != attempt.before
    if not attempt.earlier or (owner is None and changed):
        return Verdict("achieved" if changed else "unconfirmed", "the choice was clicked, and cannot be read back")
    # Widgets show the choice in their value, their name, or a text drawn over or beside their own field.
    box = (owner or origin).bounds
    beside = [n for n in screen.nodes if same_line(n.bounds, box) and n.role not in roles.CHOICES and n is not now]
    near = [n for n in beside if n.bounds.x < box.x + box.width + 60 and n.bounds.x + n.bounds.width > box.x - 300]
    shown = "\n".join(text for n in near for text in (n.name, n.value) if text)
    if changed and (
        mentions(shown, option.name) or mentions(shown, attempt.step.target.words if attempt.step.target else "")
    ):
        return Verdict("achieved", f'it shows "{option.name}"')
    if (
        changed
        and owner
        and owner.role not in roles.FIELDS
        and (owner.name, owner.value) == (origin.name, origin.value)
    ):
        return Verdict("unconfirmed", "the choice was clicked, and its menu shows no value")
    return Verdict("pending", f'it shows "{(owner and (owner.value or owner.name)) or ""}"')
