"""`select "Team" in Plan`

A native drop-down takes one action. Any other takes several: `select` opens the list, and the verbs in
`drop_downs.py` follow it up.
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
from tandem_actions.screen.fields import first_part_in
from tandem_actions.screen.layout import following, gap_right, same_line
from tandem_actions.screen.options import OPTION, guessed_options, native_options, option_for
from tandem_actions.verifier.verdicts import GONE, QUOTED_CHARACTERS, achieved_if, current
from tandem_actions.words.dates import read_period
from tandem_actions.words.text import key, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Step
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled
from tandem_core.traits import REPEATABLE, Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs import choices, days
from tandem_verbs.drop_downs import FOLLOW_UPS, after_opening, choose_unlisted, click_unless_checked

__all__ = ["FOLLOW_UPS"]

NAMED_OPTIONS = 5
OPENER_REACH = 4
"""How many nodes after its caption a custom drop-down may stand."""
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
    if node.role == "group" and (first := first_part_in(node, screen)):
        return first
    if node.role in roles.ROWS or node.role in roles.CELLS:
        inside = [inner for inner in screen.descendants(node) if inner.role == "combobox"]
        if len(inside) == 1:
            return inside[0]
    if node.role not in roles.TEXTS:
        return node
    after = neighbour(node, screen) or node
    leads_away = after.role == "link" and not after.url.startswith("javascript:") and not after.url.endswith("#")
    return after if roles.operable(after) and not roles.checkable(after) and not leads_away else node


# Choosing


def compile_choice(request: StepRequest) -> Compiled:
    step = request.step
    screen = request.screen
    node = request.attempt.target
    assert node
    if OPTION in node.id:
        return choose_unlisted(node, screen)
    if step.template is None:
        return click_unless_checked(request)
    if node.options:
        return _choose_native_option(request, node)
    if _is_date_field(node, request):
        return gui_action(request, "type", text=step.text)
    if _is_chosen(node, request):
        return Compiled()
    opener = _arrow_of(node, screen) or node
    if _is_open(opener, request.shown_text, screen) or not roles.operable(opener):
        return Compiled()
    return gui_action(request, "click", opener)


def _is_date_field(node: Node, request: StepRequest) -> bool:
    """The executor gives such a field its day, through its calendar if need be."""
    is_plain_field = node.role in ("textbox", "spinbutton") and not node.options
    if days.may_open_calendar(node, request.shown_text, request.screen):
        return len(read_period(request.shown_text)) == 2  # One day may as well be an entry of a menu.
    return is_plain_field and request.screen.view.surface == "browser" and bool(read_period(request.shown_text))


def _is_chosen(node: Node, request: StepRequest) -> bool:
    """A choice that has been made is often missing from the list, or is taken back by a click on it."""
    is_closed_field = node.role == "combobox" and "expanded" not in node.states
    return is_closed_field and choices.shows_as_chosen(node, request.shown_text, request.screen)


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
    action = attempt.action
    node = attempt.target
    assert node
    if isinstance(action, GuiAction) and action.action_type == "select":
        owner = screen.get(action.target.id if action.target else None)
        if OPTION in node.id and read_period(node.name) and not (owner and owner.options):
            return choices.read_day_back(attempt, node.name, screen)
        return _read_native_option_back(attempt, action, screen)
    if attempt.step.template is None:
        return choices.read_back(attempt, request.situation)
    if _is_date_field(node, request):
        field = current(node, screen)
        return (field and days.read_back(field, request.shown_text, screen)) or GONE
    if action is None and _is_chosen(node, request):
        return Verdict("achieved", f'it shows "{request.shown_text}" already')
    return after_opening(request)


def _read_native_option_back(attempt: Attempt, action: GuiAction, screen: Screen) -> Verdict:
    assert attempt.target
    owner = screen.get(action.target.id if action.target else None) or current(attempt.target, screen)
    if owner is None:
        return GONE
    value = owner.value or ""
    wanted = action.text or ""
    right = key(value) == key(wanted) or ("multiple" in owner.states and mentions(value, wanted))
    return achieved_if(right, f'it shows "{value[:QUOTED_CHARACTERS]}"')
