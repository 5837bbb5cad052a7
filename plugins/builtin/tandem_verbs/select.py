"""`select "Team" in Plan`

A native drop-down takes one action. Any other takes up to three, each a step that follows up the last: `select` opens
the list, `filter` types the choice if the list does not show it, and `pick` clicks it.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from attrs import evolve
from rapidfuzz import fuzz, process

from tandem_actions.compiler.gestures import anchor_of, gui_action
from tandem_actions.focus.writes import (
    offers_choices,
    pressing_writes,
    writes_at_once,
)
from tandem_actions.screen import roles
from tandem_actions.screen.layout import following, gap_right, same_line, toggles_after
from tandem_actions.screen.options import OPTION, guessed_options, native_options, option_for
from tandem_actions.screen.reading import shown_text
from tandem_actions.verifier.verdicts import GONE, QUOTED_CHARACTERS, achieved_if, current, is_busy
from tandem_actions.words.text import key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled, Situation
from tandem_core.traits import REPEATABLE, Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote

NAMED_OPTIONS = 5
OPENER_REACH = 4
"""How many nodes after its caption a custom drop-down may stand."""
# How far, in pixels, to the left and right of its own field a widget may draw its choice.
CHOICE_REACH_LEFT = 300
CHOICE_REACH_RIGHT = 60
_CLICKS_ITS_TARGET = Traits(sets_value=True, text="option", counts_as="click")
"""`choose Pay` may press any button, so it needs the same care as a click."""


def _is_list_or_choice(node: Node) -> bool:
    return node.role in ("combobox", "listbox", "radiogroup") or node.role in roles.CHOICES


class Select(Verb[None]):
    """Without a text, as in `select Express`, the target is itself the choice."""

    name = "select"
    english = (
        "<select> [the] [option] {options:list} [option] (in|from|for|as|on|under) {target}",
        "<select> {text:longest} (in|from) {target}",
        "<select> {target}",
    )
    chinese = (
        "<in> 选择 {text}",
        "选择 {text:quoted} (在|于|作为) {target} [中|里]",
        "选择 {target}",
    )
    synonyms = {"select": "select|choose|pick"}
    examples = ('select "Team" in Plan',)
    prompt = 'select "option" in T'
    traits = evolve(REPEATABLE, fills_form=True, sets_value=True, text="option")
    targeting = Targeting(
        prefers=(_is_list_or_choice, roles.operable, roles.anything), by_column=True, by_section=True, fixed_label=True
    )

    def traits_of(self, step: Step) -> Traits:
        return _CLICKS_ITS_TARGET if step.template is None else self.traits

    def build(self, step: Step, match: Match) -> Sequence[Step]:
        return [evolve(step, template=option) for option in match.texts("options")] or [step]

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        screen = request.situation.screen
        if request.attempt.step.template is None:
            return (*screen.targets, *native_options(screen.targets, request.phrase))
        return filter(self.accepts, screen.nodes)

    def accepts(self, node: Node) -> bool:
        return node.role not in ("checkbox", "radio", "switch") and not _opens_no_list(node)

    def retarget(self, step: Step, node: Node, screen: Screen) -> Node:
        return node if step.template is None else _drop_down(node, screen)

    def may_guess(self, step: Step, node: Node) -> bool:
        return step.template is None or offers_choices(node)  # It is clicked before the choice can be looked for.

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        if step.template is None or writes_at_once(node):
            return True
        return not offers_choices(node) and pressing_writes(node, screen)

    def compile(self, request: StepRequest) -> Compiled:
        return compile_choice(request)

    def verify(self, request: StepRequest) -> Verdict:
        return verify_choice(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"select {target}" if step.template is None else f"select {quote(step.template)} in {target}"


class Filter(Verb[None]):
    """Types the choice into the open list's search box. It has no forms: it only follows up a `select`."""

    name = "filter"
    traits = evolve(REPEATABLE, fills_form=True)

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return writes_at_once(node) or not offers_choices(node)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "type", text=request.step.text, secrets=request.step.secrets)

    def verify(self, request: StepRequest) -> Verdict:
        return _then_pick(request)


class Pick(Verb[None]):
    """Clicks the choice in the open list. It has no forms either, and a user's word `pick` means `select`."""

    name = "pick"
    traits = evolve(REPEATABLE, fills_form=True)
    targeting = Targeting(
        prefers=(lambda node: node.role in roles.CHOICES, roles.operable, roles.anything),
        picks_option=True,
        by_column=True,
        guesses_plain_text=True,
    )

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        return _choices(request.situation, request.attempt)

    def compile(self, request: StepRequest) -> Compiled:
        return _click_unless_checked(request)

    def verify(self, request: StepRequest) -> Verdict:
        return _read_choice_back(request.attempt, request.situation)


FOLLOW_UPS = (Filter, Pick)
"""The verbs for the later parts of a `select`."""


# Finding the list and its choices


def _opens_no_list(node: Node) -> bool:
    """A column's header, or the link that sorts it, may bear the name of the drop-down that is meant."""
    if node.role == "columnheader":
        return not roles.operable(node)
    opens = roles.unfolds(node) or "#" in node.url
    return node.role == "link" and not opens and node.url.startswith(("http:", "https:", "file:"))


def neighbour(node: Node, screen: Screen) -> Node | None:
    """The next control or text, if one follows closely."""
    return next((n for n in islice(following(node, screen), OPENER_REACH) if roles.operable(n) or n.name), None)


def _drop_down(node: Node, screen: Screen) -> Node:
    """For a caption, the custom drop-down that follows it. For a row or a cell, the only one in it."""
    if roles.operable(node):
        return node
    if node.role in roles.ROWS or node.role in roles.CELLS:
        inside = [inner for inner in screen.descendants(node) if inner.role == "combobox"]
        if len(inside) == 1:
            return inside[0]
    if node.role not in roles.TEXTS:
        return node
    after = neighbour(node, screen) or node
    return after if roles.operable(after) and not roles.checkable(after) and after.role != "link" else node


def _choices(situation: Situation, attempt: Attempt) -> list[Node]:
    """What can be picked from the list that the step's first part opened or pointed at."""
    screen = situation.screen
    first = attempt.first
    assert first.target
    owner = screen.get(first.target.id)
    if owner and not first.delivered and "expanded" not in owner.states:
        return list(screen.descendants(owner)) or toggles_after(owner, screen)
    new = _appeared(screen, situation.previous) if first.delivered else []
    if any(node.role in roles.CHOICES for node in new):
        return new
    # Options of a list that stood open elsewhere on the screen are not this one's, unless there are no others.
    return [*new, *(node for node in screen.nodes if node.role in roles.CHOICES and node.role != "radio")]


def _appeared(screen: Screen, previous: Screen | None) -> list[Node]:
    earlier = (previous or screen).position
    return [node for node in screen.nodes if node.id not in earlier and not roles.takes_text(node)]


# Choosing


def compile_choice(request: StepRequest) -> Compiled:
    step = request.step
    screen = request.screen
    node = request.attempt.target
    assert node
    if OPTION in node.id and (owner := screen.get(node.parent)):
        return Compiled(GuiAction("select", anchor_of(owner, screen), text=node.name))
    if step.template is None:
        return _click_unless_checked(request)
    if node.options:
        return _choose_native_option(request, node)
    opener = _arrow_of(node, screen) or node
    if _is_open(opener, request.shown_text, screen) or not roles.operable(opener):
        return Compiled()
    return gui_action(request, "click", opener)


def _choose_native_option(request: StepRequest, node: Node) -> Compiled:
    text = request.shown_text
    found = option_for(text, node.options) or guessed_options(text, node.options)
    if len(found) == 1:
        anchor = anchor_of(node, request.screen)
        return Compiled(GuiAction("select", anchor, text=found[0], secrets=request.step.secrets))
    nearest = process.extract(text, node.options, scorer=fuzz.WRatio, processor=plain, limit=NAMED_OPTIONS)
    near = found or [option for option, _, _ in nearest]
    count = "several options" if found else "no option"
    advice = f'Nearest: {"; ".join(near)}. Did you mean "{near[0]}"?'
    return Compiled(problem=f'"{node.name}" has {count} "{text}". {advice}')


def _click_unless_checked(request: StepRequest) -> Compiled:
    assert request.attempt.target
    return Compiled() if "checked" in request.attempt.target.states else gui_action(request, "click")


def _arrow_of(field: Node, screen: Screen) -> Node | None:
    """On a desktop, a drop-down that takes text is a field and then an arrow. Only the arrow opens the list."""
    if field.role != "textbox" or screen.view.surface != "desktop" or field.id not in screen.position:
        return None
    arrow = next(following(field, screen), None)
    if arrow is None or arrow.role != "combobox" or not same_line(field.bounds, arrow.bounds):
        return None
    return arrow if gap_right(field.bounds, arrow.bounds) == 0 and arrow.value == field.value else None


def _is_open(drop_down: Node, choice: str, screen: Screen) -> bool:
    """Whether its list shows already, so that a click would close it."""
    inside = screen.descendants(drop_down) if drop_down.id in screen.position else ()  # It may be only drawn.
    box = drop_down.bounds
    hanging_below = (node for node in inside if node.bounds.centre[1] > box.y + box.height)
    return (
        "expanded" in drop_down.states
        or any(node.role in roles.CHOICES for node in inside)
        or any(key(node.name) == key(choice) for node in hanging_below)
    )


# After each action: reading the choice back, or going on to the next part


def verify_choice(request: StepRequest) -> Verdict:
    """The verdict if the choice has been made. If the list has only been opened, one with the next part."""
    attempt = request.attempt
    screen = request.screen
    if isinstance(attempt.action, GuiAction) and attempt.action.action_type == "select":
        return _read_native_option_back(attempt, attempt.action, screen)
    if attempt.step.template is None:
        return _read_choice_back(attempt, request.situation)
    wanted = key(request.shown_text)
    if not attempt.delivered or any(key(node.name) == wanted for node in _choices(request.situation, attempt)):
        return _then_pick(request)
    if is_busy(request.situation):
        return Verdict("pending", "the list is still opening")
    if field := _search_box(attempt, request.situation):
        search_box = Phrase(field.name, (Query(ref=field.id),))
        return Verdict("achieved", follow_up=evolve(attempt.step, verb=Filter.name, target=search_box))
    return _then_pick(request)


def _search_box(attempt: Attempt, situation: Situation) -> Node | None:
    """The focused field, if it is the list's. One that has merely kept the focus from an earlier step is not."""
    screen = situation.screen
    field = screen.get(screen.view.focused)
    if field is None or "editable" not in field.states or "readonly" in field.states:
        return None
    assert attempt.target
    is_part_of_list = attempt.target.id in (node.id for node in (field, *screen.ancestors(field)))
    had_the_focus = situation.previous is not None and situation.previous.view.focused == field.id
    return field if is_part_of_list or not had_the_focus else None


def _then_pick(request: StepRequest) -> Verdict:
    return Verdict(
        "achieved", follow_up=evolve(request.step, verb=Pick.name, target=Phrase.literal(request.shown_text))
    )


def _read_native_option_back(attempt: Attempt, action: GuiAction, screen: Screen) -> Verdict:
    assert attempt.target
    owner = screen.get(action.target.id if action.target else None) or current(attempt.target, screen)
    if owner is None:
        return GONE
    value = owner.value or ""
    wanted = action.text or ""
    right = key(value) == key(wanted) or ("multiple" in owner.states and mentions(value, wanted))
    return achieved_if(right, f'it shows "{value[:QUOTED_CHARACTERS]}"')


def _read_choice_back(attempt: Attempt, situation: Situation) -> Verdict:
    screen = situation.screen
    option = attempt.target
    origin = attempt.first.target
    assert option and origin
    now = screen.get(option.id)
    owner = current(origin, screen)
    if now and {"checked", "selected"} & set(now.states):
        return Verdict("achieved", f'"{option.name}" is selected')
    if now and roles.checkable(now):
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
    return "\n".join(text for node in beside for text in (node.name, node.value) if text)
