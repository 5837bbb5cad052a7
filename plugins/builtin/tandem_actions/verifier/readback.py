"""Rules for the steps that set something: each is read back from the next screen."""

import re

from attrs import evolve

from tandem_actions.candidates import choices
from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, gap_right, same_line
from tandem_actions.screen.reading import shown_text, toggle_state
from tandem_actions.verifier.expectations import QUOTED_CHARACTERS, achieved_if
from tandem_actions.words.text import holds, key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation

GONE = Verdict("unconfirmed", "the target left the screen before it could be read back")
PARTLY_READ = Verdict("unconfirmed", "the field shows only a part of its text, and that part is right")
RELAID = Verdict("pending", "the focused field changed the text's line breaks or indentation")
# How far, in pixels, to the left and right of its own field a widget may draw its choice.
CHOICE_REACH_LEFT = 300
CHOICE_REACH_RIGHT = 60

_PICKED_KINDS = ("date", "time", "datetime-local", "month", "week", "color")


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
    if "visual" in attempt.target.states:
        return Verdict("unconfirmed", "typed into a field that only the screenshot shows")
    node = current(attempt.target, screen)
    if node is None or "terminal" in node.states:
        return GONE
    value = node.value
    if value is None:
        value = "" if node.role == "cell" else content(node, screen)
    if "incomplete" in node.states and _shows_part_of(value, text):
        return PARTLY_READ
    return achieved_if(_has_text(node, value, text, attempt.step), f'the field holds "{value[:QUOTED_CHARACTERS]}"')


def _lines(text: str) -> list[tuple[int, str]]:
    """Each line's indentation and words. Rich text has no sure way to tell an empty line from a paragraph's end."""
    lines = [line.expandtabs(4) for line in text.splitlines() if line.strip()]
    return [(len(line) - len(line.lstrip()), plain(line)) for line in lines]


def _keeps_lines(field: Node, value: str, text: str) -> bool:
    """Whether the text's line breaks and indentation stand in the value, which may hold more before and after."""
    typed, held = _lines(text), _lines(value)
    if "multiline" not in field.states or len(typed) < 2:
        return True
    (_, first), *middle, (indent, last) = typed
    runs = (held[start : start + len(typed)] for start in range(len(held) - len(typed) + 1))
    return any(
        run[0][1].endswith(first) and run[1:-1] == middle and run[-1][0] == indent and run[-1][1].startswith(last)
        for run in runs
    )


def _shows_part_of(value: str, text: str) -> bool:
    """Whether the few lines that a field draws are lines of the text. A long line may be drawn as several."""
    if not plain(value) or _lines(value) == _lines(text) or _is_indented_anew(value, text):
        return False
    return "".join(value.split()) in "".join(text.split())


def _is_indented_anew(value: str, text: str) -> bool:
    typed = _lines(text)[1:]  # The first line starts wherever the caret was.
    held = _lines(value)
    drawn = {words for _, words in held}
    return any(words in drawn and (indent, words) not in held for indent, words in typed)


def _has_text(field: Node, value: str, text: str, step: Step) -> bool:
    if "password" in field.states:
        # Only the length shows, which a browser counts in UTF-16 units. A secret's is not known here.
        lengths = len(step.text), len(step.text.encode("utf-16-le", "replace")) // 2
        return bool(value) if step.secrets else len(value) in lengths
    if field.kind in _PICKED_KINDS:
        # The executor turns a spelled-out date into the field's own form, and fails if it cannot.
        return value.startswith(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else bool(value) == bool(text)
    if not _keeps_lines(field, value, text):
        return False
    # A spreadsheet's cell shows a formula's result, and has the formula as an alias.
    return holds(value, text) or (field.role == "cell" and any(holds(alias, text) for alias in field.aliases))


def _typed_at_caret(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    screen, before = situation.screen, situation.previous
    was = before.get(before.view.focused) if before else None
    node = screen.get(was.id) if was else None
    if was and node and _shows_its_text(node):
        value = node.value or ""
        if value != (was.value or "") and (plain(text) in plain(value) or holds(value, text)):
            if _keeps_lines(node, value, text):
                return Verdict("achieved", "the text is in the focused field")
            return RELAID
        if "incomplete" in node.states and _is_indented_anew(value, text):
            return RELAID
        if screen.view.focused == node.id and not re.search(r"[\n\t]", text) and value != text:
            return Verdict("pending", f'the focused field holds "{value[-QUOTED_CHARACTERS:]}"')
    targets = (past.target for past in situation.history if past.target)
    drawn = any("visual" in target.states or target.role == "canvas" for target in targets)
    in_field = node is not None and roles.takes_text(node)
    if screen.digest == attempt.before and screen.view.surface == "browser" and not drawn and not in_field:
        return Verdict("failed", 'nothing had the caret. Name the field: type "..." into FIELD')
    return Verdict("unconfirmed", "the text could not be read back")


def _shows_its_text(node: Node) -> bool:
    return roles.takes_text(node) and node.role != "cell" and not {"terminal", "password"} & set(node.states)


def toggled(attempt: Attempt, situation: Situation, _: str) -> Verdict:
    assert attempt.target
    node = current(attempt.target, situation.screen)
    if node is None:
        return GONE
    checked = "checked" in node.states
    right = "mixed" not in node.states and checked == (attempt.step.verb != "uncheck")
    return achieved_if(right, f"it is {toggle_state(node)}")


def selected(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    action, screen = attempt.action, situation.screen
    assert attempt.target
    if isinstance(action, GuiAction) and action.action_type == "select":
        owner = screen.get(action.target.id if action.target else None) or current(attempt.target, screen)
        if owner is None:
            return GONE
        value, wanted = owner.value or "", action.text or ""
        right = key(value) == key(wanted) or ("multiple" in owner.states and mentions(value, wanted))
        return achieved_if(right, f'it shows "{value[:QUOTED_CHARACTERS]}"')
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
    shown, asked = _text_around(owner or origin, option, screen), attempt.step.target
    if changed and (mentions(shown, option.name) or (asked and mentions(shown, asked.words))):
        return Verdict("achieved", f'it shows "{option.name}"')
    stored = any(write.state == "accepted" for write in situation.effects.writes_of(attempt.number))
    if stored and now is None and not screen.view.busy and mentions(shown_text(screen), option.name):
        return Verdict("achieved", f'the choice was stored, and "{option.name}" shows')  # But apart from its menu.
    if owner is None:
        return Verdict("pending", 'it shows ""')
    if changed and owner.role not in roles.FIELDS and (owner.name, owner.value) == (origin.name, origin.value):
        return Verdict("unconfirmed", "the choice was clicked, and its menu shows no value")
    return Verdict("pending", f'it shows "{owner.value or owner.name}"')


def _text_around(widget: Node, option: Node, screen: Screen) -> str:
    """Widgets show their choice in their value, their name, or a text drawn over or beside their own field."""
    box = widget.bounds
    beside = (
        node
        for node in screen.nodes
        if same_line(node.bounds, box) and node.role not in roles.CHOICES and node.id != option.id
        if gap_right(box, node.bounds) < CHOICE_REACH_RIGHT and gap_right(node.bounds, box) < CHOICE_REACH_LEFT
    )
    return "\n".join(text for node in beside for text in (node.name, node.value) if text)
