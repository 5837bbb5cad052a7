"""Reading typed values back once more, after the focus has left them and before the form is sent."""

import calendar
import re
from collections.abc import Callable, Iterator
from itertools import chain

from tandem_actions import roles
from tandem_actions.readback import current
from tandem_actions.reading import shown_text
from tandem_actions.text import holds, key, mentions, plain
from tandem_core.decision import Attempt
from tandem_core.protocol import Node
from tandem_core.stages import Situation

QUOTED_CHARACTERS = 100
_LOST = "no longer holds what was typed"
_MONTHS = {name.casefold(): str(number) for number, name in enumerate(calendar.month_abbr) if name}
_FILLING = frozenset({"type", "select", "filter", "pick", "check", "uncheck", "scroll", "hover", "upload", "wait"})


def may_send(attempt: Attempt) -> bool:
    """Whether the step does more than go on filling the form."""
    step, node = attempt.step, attempt.target
    if step.observes or step.verb in _FILLING:
        return False
    if step.verb == "press":
        return step.arguments[-1:] != ("Tab",)
    return node is None or not (roles.takes_text(node) or roles.checkable(node))


def lost_value(situation: Situation, mask: Callable[[str], str]) -> str:
    """The first field that the app has changed since it was typed into, in words."""
    for attempt in _unsent(situation):
        assert attempt.target
        field = current(attempt.target, situation.screen)
        typed = mask(attempt.step.text)
        if field and not _still_has(field, typed, attempt, situation):
            value = (field.value or "")[:QUOTED_CHARACTERS]
            return f'"{field.name}" {_LOST}: the app has made "{value}" of "{typed[:QUOTED_CHARACTERS]}"'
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
        if may_send(first) or (first.step.verb == "type" and first.target is None):
            return
        # A model that has been told of the change may accept it. A user's value is not a model's to give up.
        accepted = reported and first.step.author == "model"
        passed = attempt.verdict is not None and attempt.verdict.outcome == "achieved"
        if first.target and first.target.id not in touched:
            touched.add(first.target.id)
            if first.step.verb == "type" and attempt is first and passed and not accepted:
                yield first


def _still_has(field: Node, typed: str, attempt: Attempt, situation: Situation) -> bool:
    value = field.value
    if value is None or field.role == "cell" or "editable" not in field.states or "incomplete" in field.states:
        return True
    if attempt.step.secrets or "password" in field.states:
        return bool(value) == bool(typed)
    if holds(value, typed) or key(value) == key(typed) or value == _read_back(attempt):
        return True
    if not value:  # A field for tags turns its text into a chip.
        return mentions(shown_text(situation.screen), typed) and not _showed_before(typed, attempt, situation)
    # The app may add a unit or a prefix, or write a date or a number in its own way.
    return mentions(value, typed) or _same_figures(value, typed)


def _read_back(attempt: Attempt) -> str | None:
    """The value that passed when the step was verified."""
    assert attempt.verdict
    found = re.fullmatch(r'the field holds "(.*)"', attempt.verdict.evidence, re.DOTALL)
    return found[1] if found else None


def _showed_before(typed: str, attempt: Attempt, situation: Situation) -> bool:
    before = next((screen for number, screen in situation.seen if number == attempt.number), None)
    now = shown_text(situation.screen)
    return before is not None and plain(shown_text(before)).count(plain(typed)) >= plain(now).count(plain(typed))


def _same_figures(value: str, typed: str) -> bool:
    """`2031-01-07` and `Jan 7, 2031`, or `1234.5` and `1.234,50 €`."""
    ours, theirs = _date_parts(typed), _date_parts(value)
    if ours and theirs:
        # Apps differ in the order of day and month, except after a year.
        years_first = all(re.match(r"\d{4}", text) for text in (typed, value))
        return ours == theirs if years_first else sorted(ours) == sorted(theirs)
    amount = re.fullmatch(r"\D*?(-?\d[\d.,' ]*)\D*", value)
    if not amount or not re.fullmatch(r"-?[\d.,]+", typed):
        return False
    digits = re.sub("[' ]", "", amount[1])
    return holds(digits, typed) or holds(digits.translate(str.maketrans(".,", ",.")), typed)


def _date_parts(text: str) -> list[int]:
    """The day, month and year as they are written. Empty if the text is not a date."""
    words = re.findall(r"\d+|[a-z]+", plain(text))
    numbers = [word if word.isdecimal() else _MONTHS.get(word[:3], "") for word in words]
    parts = [int(number) % 100 for number in numbers if number and len(number) <= 4]
    return parts if len(parts) == 3 else []
