"""What a scripted drop-down offers, and what it shows as chosen."""

from tandem_actions.screen import roles
from tandem_actions.screen.fields import chips_of, count_of_choices
from tandem_actions.screen.layout import gap_right, same_line, toggles_after
from tandem_actions.screen.reading import shown_text
from tandem_actions.verifier.verdicts import GONE, current
from tandem_actions.words.dates import read_period, shows_day, split_range
from tandem_actions.words.text import key, mentions
from tandem_core.decision import Attempt, Verdict
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_verbs import cells, days

# How far, in pixels, to the left and right of its own field a widget may draw its choice.
CHOICE_REACH_LEFT = 300
CHOICE_REACH_RIGHT = 60


def offered(situation: Situation, attempt: Attempt) -> list[Node]:
    """What can be picked from the list that the step's first part opened or pointed at."""
    screen = situation.screen
    first = attempt.first
    assert first.target
    owner = screen.get(first.target.id)
    if owner and not first.delivered and "expanded" not in owner.states:
        return list(screen.descendants(owner)) or toggles_after(owner, screen)
    new = appeared(situation, attempt)
    if any(node.role in roles.CHOICES for node in new):
        return new
    # Options of a list that stood open elsewhere on the screen are not this one's, unless there are no others.
    options = [node for node in screen.nodes if node.role in roles.CHOICES and node.role != "radio"]
    labels = [inner for option in options if not option.name for inner in screen.descendants(option)]
    return [*new, *options, *labels]


def appeared(situation: Situation, attempt: Attempt) -> list[Node]:
    """What has come up since the step began."""
    screen = situation.screen
    before = next((seen for number, seen in situation.seen if number == attempt.number), screen)
    return [node for node in screen.nodes if node.id not in before.position and not roles.takes_text(node)]


def has_chosen(widget: Node, choice: str, screen: Screen) -> bool:
    """Whether the widget shows the choice as a chip, or among others in its value."""
    return key(choice) in map(key, (*chips_of(widget, screen), *(widget.value or "").split(", ")))


def shows_as_chosen(widget: Node, choice: str, screen: Screen) -> bool:
    """The same, where it cannot be only text that was typed to search the list."""
    if "editable" in widget.states or screen.view.surface != "browser":
        return key(choice) in map(key, chips_of(widget, screen))
    return has_chosen(widget, choice, screen)


def _counts_fewer(before: Node, now: Node) -> bool:
    """Whether a widget that says only `3 selected` has lost a choice."""
    earlier, later = (count_of_choices(node.value or node.name) or 0 for node in (before, now))
    return later < earlier and (later > 0 or earlier == 1)


def search_box(attempt: Attempt, situation: Situation) -> Node | None:
    """The focused field, if it is the list's. One that has merely kept the focus from an earlier step is not."""
    screen = situation.screen
    field = screen.get(screen.view.focused)
    if field is None or "editable" not in field.states or "readonly" in field.states:
        return None
    assert attempt.target
    is_part_of_list = attempt.target.id in (node.id for node in (field, *screen.ancestors(field)))
    had_the_focus = situation.previous is not None and situation.previous.view.focused == field.id
    return field if is_part_of_list or not had_the_focus else None


def read_back(attempt: Attempt, situation: Situation) -> Verdict:
    screen = situation.screen
    option = attempt.target
    origin = attempt.first.target
    assert option and origin
    now = screen.get(option.id)
    owner = current(origin, screen)
    if cells.is_grid_cell(origin, screen) and attempt.earlier and not now:
        return cells.read_back(origin, option.name, screen)
    if owner and attempt.earlier and _counts_fewer(origin, owner):
        return Verdict("failed", f'"{option.name}" was chosen already, and the click has taken it back')
    if now and {"checked", "selected"} & set(now.states):
        return Verdict("achieved", f'"{option.name}" is selected')
    if attempt.action is None and owner and shows_as_chosen(owner, option.name, screen):
        return Verdict("achieved", f'it shows "{option.name}" already')
    if now and roles.checkable(now):
        if owner and shows_as_chosen(owner, option.name, screen):
            return Verdict("achieved", f'it shows "{option.name}"')  # The option's checkbox is only an ornament.
        return Verdict("pending", f'"{option.name}" is not checked')
    changed = screen.digest != attempt.before
    if not attempt.earlier or (owner is None and changed):
        return Verdict("achieved" if changed else "unconfirmed", "the choice was clicked, and cannot be read back")
    shown = _text_around(owner or origin, option, screen)
    asked = attempt.step.target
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
    texts = [text for node in beside for text in (node.name, node.value) if text]
    return "\n".join([*texts, *chips_of(widget, screen)])


def read_day_back(attempt: Attempt, text: str, screen: Screen) -> Verdict:
    """After a click in a calendar. The executor has seen to it that the day's own cell was hit."""
    origin = attempt.first.target
    owner = current(origin, screen) if origin and attempt.earlier else None
    if owner and roles.operable(owner):
        return days.read_back(owner, text, screen) or GONE
    wanted = read_period(text)
    shown = (end for node in screen.nodes for end in split_range(node.value or node.name))
    if any(shows_day(end, wanted[-1]) for end in shown):
        return Verdict("achieved", f'it shows "{text}"')
    return Verdict("unconfirmed", "the day was clicked, and no field shows it")
