"""Reading typed values back once more, after the focus has left them and before the form is sent."""

from collections.abc import Callable, Iterator
from itertools import chain

from tandem_actions.screen import roles
from tandem_actions.screen.reading import shown_text
from tandem_actions.verifier.verdicts import current
from tandem_actions.words.spelled import is_respelling
from tandem_actions.words.text import holds, key, mentions, plain
from tandem_core.decision import Attempt
from tandem_core.protocol import GuiAction, Node
from tandem_core.stages import Situation

SHOWN_CHARACTERS = 100
_LIST_ADVICE = 'To choose from its list, write: select "..." in FIELD. To add a tag, press Enter after typing it'
_LOST = "no longer holds what was typed"


def may_send(attempt: Attempt) -> bool:
    """Whether the step does more than go on filling the form."""
    step = attempt.step
    if not step.traits.may_write or step.traits.fills_form:
        return False
    if step.traits.keyboard:
        return True
    node = attempt.target
    return node is None or not (roles.takes_text(node) or roles.checkable(node))


def lost_value(situation: Situation, mask: Callable[[str], str]) -> str:
    """The first field that the app has changed since it was typed into, in words."""
    for attempt in _unsent(situation):
        assert attempt.target
        field = current(attempt.target, situation.screen)
        typed = mask(attempt.step.text)
        if field and not _still_has(field, typed, attempt, situation):
            value = (field.value or "")[:SHOWN_CHARACTERS]
            lost = f'"{field.name}" {_LOST}: the app has made "{value}" of "{typed[:SHOWN_CHARACTERS]}"'
            searches_a_list = field.role == "combobox" and attempt.step.traits.types and not field.options
            return f"{lost}. {_LIST_ADVICE}" if searches_a_list else lost
    return ""


def _unsent(situation: Situation) -> Iterator[Attempt]:
    """The last typing into each field, since the run last pressed anything."""
    touched: set[str] = set()
    reported = False
    for attempt in chain(reversed(situation.history), reversed(situation.earlier)):
        first = attempt.first
        reported |= attempt.verdict is not None and _LOST in attempt.verdict.evidence
        if not first.delivered or first.step.observes:
            continue
        if may_send(first) or (first.step.traits.types and first.target is None):
            return
        # A model that has been told of the change may accept it. A user's value is not a model's to give up.
        accepted = reported and first.step.author == "model"
        passed = attempt.verdict is not None and attempt.verdict.outcome == "achieved"
        if first.target and first.target.id not in touched:
            touched.add(first.target.id)
            if attempt is first and passed and not accepted and _fills(first, situation):
                yield first


def _fills(attempt: Attempt, situation: Situation) -> bool:
    """Whether the step put a value into a field, and did not just give a command through a drop-down."""
    if not (isinstance(attempt.action, GuiAction) and attempt.action.action_type == "select"):
        return attempt.step.traits.types
    return attempt.step.template is not None and not situation.effects.writes_of(attempt.number)


def _still_has(field: Node, typed: str, attempt: Attempt, situation: Situation) -> bool:
    value = field.value
    if isinstance(attempt.action, GuiAction) and attempt.action.action_type == "select":
        option = attempt.action.text or ""
        return value is None or mentions(value, option) or key(value) == key(option)
    if value is None or field.role == "cell" or "editable" not in field.states or "incomplete" in field.states:
        return True
    if attempt.verdict and value and value == attempt.verdict.read_back:
        return True
    if attempt.step.secrets or "password" in field.states:
        return bool(value) == bool(typed)
    if holds(value, typed) or key(value) == key(typed) or (attempt.verdict and value == attempt.verdict.read_back):
        return True
    if not value:  # A field for tags turns its text into a chip.
        return mentions(shown_text(situation.screen), typed) and not _showed_before(typed, attempt, situation)
    # The app may add a unit or a prefix, or write the value in its own way.
    return mentions(value, typed) or is_respelling(value, typed)


def _showed_before(typed: str, attempt: Attempt, situation: Situation) -> bool:
    before = next((screen for number, screen in situation.seen if number == attempt.number), None)
    now = shown_text(situation.screen)
    return before is not None and plain(shown_text(before)).count(plain(typed)) >= plain(now).count(plain(typed))
