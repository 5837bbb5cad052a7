"""The later parts of a `select` on a scripted drop-down. They have no forms: each only follows up the one before.

Once the list is open, `filter` types the choice if the list does not show it, `pick` clicks it, or each level of a
path in turn, and `close_list` closes a list that stays open for further choices.
"""

import re
from collections.abc import Iterable

from attrs import evolve

from tandem_actions.compiler.gestures import anchor_of, gui_action
from tandem_actions.focus.writes import (
    offers_choices,
    writes_at_once,
)
from tandem_actions.screen import roles
from tandem_actions.screen.calendars import calendar_days
from tandem_actions.screen.fields import lies_within
from tandem_actions.screen.layout import enclosing, same_column, same_line
from tandem_actions.screen.options import OPTION
from tandem_actions.verifier.verdicts import achieved_if, current, is_busy
from tandem_actions.words.dates import is_same_time, read_period
from tandem_actions.words.text import key, mentions
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled
from tandem_core.traits import REPEATABLE, Targeting
from tandem_core.verbs import StepRequest, Verb
from tandem_verbs import cells, choices

_CREATES = re.compile(r"\b(?:add|create)\b|添加|创建", re.IGNORECASE)
_BETWEEN_LEVELS = re.compile(r"\s*[/>›→]\s*")


class Filter(Verb[None]):
    """Types the choice into the open list's search box."""

    name = "filter"
    traits = evolve(REPEATABLE, fills_form=True)

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return writes_at_once(node) or not offers_choices(node)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "type", text=request.step.text, secrets=request.step.secrets)

    def verify(self, request: StepRequest) -> Verdict:
        text = request.shown_text
        options = choices.offered(request.situation, request.attempt)
        if _is_offered(text, options) or not any(_offers_to_create(option, text) for option in options):
            return _then_pick(request, text)
        advice = f'To add it, write: type "{text}" into FIELD; press Enter'
        return Verdict("pending", f'the list has no option "{text}", and offers to create one. {advice}')


class Pick(Verb[None]):
    """Clicks the choice in the open list. A user's word `pick` means `select`."""

    name = "pick"
    traits = evolve(REPEATABLE, fills_form=True)
    targeting = Targeting(
        prefers=(lambda node: node.role in roles.CHOICES, roles.operable, roles.anything),
        picks_option=True,
        by_column=True,
        guesses_plain_text=True,
    )

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        situation = request.situation
        # A path may have one name at two levels, as Beijing / Beijing has.
        picked = [part.target.id for part in _picks(request.attempt.earlier) if part.target]
        options = [node for node in choices.offered(situation, request.attempt) if node.id not in picked]
        if _is_offered(request.phrase.words, options):
            return options
        return list(calendar_days(situation.screen, request.phrase)) or options

    def compile(self, request: StepRequest) -> Compiled:
        option = request.attempt.target
        assert option
        if OPTION in option.id:
            return choose_unlisted(option, request.screen)
        return Compiled() if _would_be_unchosen(request, option) else click_unless_checked(request)

    def verify(self, request: StepRequest) -> Verdict:
        attempt = request.attempt
        assert attempt.target and request.step.target
        if OPTION in attempt.target.id:
            return choices.read_day_back(attempt, request.shown_text, request.screen)
        if request.step.target.words != request.shown_text:
            levels_left = _BETWEEN_LEVELS.split(request.shown_text)[len(_picks(attempt)) :]
            if levels_left:
                return _then_pick(request, levels_left[0])
        verdict = choices.read_back(attempt, request.situation)
        if verdict.outcome == "pending" and (editor := _editor_holding_choice(request)):
            return _then(request, LeaveCell, editor)
        if verdict.outcome == "pending" and _has_further_level(request):
            path = f"{request.shown_text} / ..."
            return Verdict(
                "pending", f'"{attempt.target.name}" only opens a further list. Name the whole path: "{path}"'
            )
        return _then_close(request, verdict) if verdict.outcome == "achieved" else verdict


class CloseList(Verb[None]):
    """A list for several choices stays open, and would cover what the next step needs."""

    name = "close_list"
    traits = evolve(REPEATABLE, fills_form=True)

    def compile(self, request: StepRequest) -> Compiled:
        owner = _owner(request)
        dialog = enclosing(owner, request.screen, ("dialog", "alertdialog")) if owner else None
        if owner is None or dialog is None or "blocked" in owner.states:
            return gui_action(request, "press", keys=("Escape",))
        # Escape may close the dialog too. A click beside the list closes only that.
        inside = request.screen.descendants(dialog)
        title = next((node for node in inside if node.role in ("heading", "text") and not roles.operable(node)), None)
        return gui_action(request, "click", title) if title else Compiled()

    def verify(self, request: StepRequest) -> Verdict:
        pick = request.attempt.earlier
        owner = _owner(request)
        before = request.situation.previous
        assert pick and pick.target
        choice = pick.target.name
        was = before.get(owner.id) if before and owner else None
        if owner and before and was and choices.has_chosen(was, choice, before):
            is_kept = choices.has_chosen(owner, choice, request.screen)
            return achieved_if(is_kept, f'it shows "{choice}"' if is_kept else f'it dropped "{choice}" as it closed')
        return Verdict("achieved", f'"{choice}" is selected')


class OpenCell(Verb[None]):
    """Many a grid shows a cell's drop-down only at a double click."""

    name = "open_cell"
    traits = evolve(REPEATABLE, fills_form=True)

    def compile(self, request: StepRequest) -> Compiled:
        assert request.attempt.target
        return gui_action(request, "click" if request.attempt.target.role == "combobox" else "double_click")

    def verify(self, request: StepRequest) -> Verdict:
        return after_opening(request)


class LeaveCell(Verb[None]):
    """Some grids take the choice only once the cell's drop-down is left. Enter would open it again."""

    name = "leave_cell"
    traits = evolve(REPEATABLE, fills_form=True)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "press", keys=("Tab",))

    def verify(self, request: StepRequest) -> Verdict:
        cell = request.attempt.first.target
        pick = request.attempt.earlier
        assert cell and pick and pick.target
        return cells.read_back(cell, pick.target.name, request.screen)


FOLLOW_UPS = (Filter, Pick, CloseList, OpenCell, LeaveCell)


def after_opening(request: StepRequest) -> Verdict:
    """A verdict with the part that comes next, now that the list has been clicked."""
    attempt = request.attempt
    situation = request.situation
    text = request.shown_text
    options = choices.offered(situation, attempt)
    first_level = _BETWEEN_LEVELS.split(text)[0]
    if _is_offered(text, options):
        return _then_pick(request, text)
    if option := next((node for node in options if node.role == "option" and is_same_time(node.name, text)), None):
        return _then_pick(request, option.name)
    # In a tree, a click on a branch would choose that.
    if _is_offered(first_level, [node for node in options if node.role != "treeitem"]) and not read_period(text):
        return _then_pick(request, first_level)
    is_open = attempt.delivered or (attempt.target is not None and "expanded" in attempt.target.states)
    if not is_open or any(calendar_days(request.screen, Phrase.literal(text))):
        return _then_pick(request, text)
    if is_busy(situation):
        return Verdict("pending", "the list is still opening")
    if field := choices.search_box(attempt, situation):
        return _then(request, Filter, field)
    if opener := _opener_in_cell(request):
        return _then(request, OpenCell, opener)
    return _then_pick(request, text)


def choose_unlisted(option: Node, screen: Screen) -> Compiled:
    """For a node that was made for a native option or a calendar's day. The executor finds that through its parent."""
    owner = screen.get(option.parent)
    assert owner
    return Compiled(GuiAction("select", anchor_of(owner, screen), text=option.name))


def click_unless_checked(request: StepRequest) -> Compiled:
    assert request.attempt.target
    return Compiled() if "checked" in request.attempt.target.states else gui_action(request, "click")


def _is_offered(text: str, options: Iterable[Node]) -> bool:
    return any(key(node.name) == key(text) for node in options)


def _offers_to_create(option: Node, text: str) -> bool:
    return _CREATES.search(option.name) is not None and mentions(option.name, text)


def _picks(attempt: Attempt | None) -> list[Attempt]:
    """The parts of the step, up to this one, that clicked an option."""
    if attempt is None:
        return []
    earlier = _picks(attempt.earlier)
    return [*earlier, attempt] if attempt.step.verb == Pick.name else earlier


def _owner(request: StepRequest) -> Node | None:
    origin = request.attempt.first.target
    return current(origin, request.screen) if origin else None


def _would_be_unchosen(request: StepRequest, option: Node) -> bool:
    """In a list for several choices, a click takes a choice back. Some lists call the highlighted option selected."""
    owner = _owner(request)
    screen = request.screen
    if owner and owner.role == "combobox" and choices.shows_as_chosen(owner, option.name, screen):
        return True
    takes_several = any("multiple" in outer.states for outer in screen.ancestors(option))
    return (
        takes_several and "selected" in option.states and bool(owner and choices.has_chosen(owner, option.name, screen))
    )


def _has_further_level(request: StepRequest) -> bool:
    before = request.situation.previous
    option = request.attempt.target
    assert option
    new = [node for node in request.screen.nodes if before and node.id not in before.position]
    return option.id in request.screen.position and any(node.role == option.role for node in new)


def _opener_in_cell(request: StepRequest) -> Node | None:
    """What to press next where the step is aimed at a grid's cell: the cell again, and then the drop-down in it."""
    attempt = request.attempt
    cell = _owner(request)
    if cell is None or cell.role != "gridcell" or (attempt.target and attempt.target.role == "combobox"):
        return None
    inside = request.screen.descendants(cell)
    drop_down = next((node for node in inside if node.role == "combobox" and "expanded" not in node.states), None)
    has_opened = any(node.name for node in choices.appeared(request.situation, attempt))
    return drop_down or (None if attempt.earlier or has_opened else cell)


def _editor_holding_choice(request: StepRequest) -> Node | None:
    cell = _owner(request)
    option = request.attempt.target
    if cell is None or option is None or not cells.is_grid_cell(cell, request.screen) or is_busy(request.situation):
        return None
    editors = (node for node in request.screen.descendants(cell) if node.role == "combobox")
    return next((node for node in editors if "expanded" not in node.states and node.value == option.name), None)


def _then(request: StepRequest, verb: type[Verb[None]], node: Node) -> Verdict:
    target = Phrase(node.name, (Query(ref=node.id),))
    return Verdict("achieved", follow_up=evolve(request.step, verb=verb.name, target=target))


def _then_pick(request: StepRequest, option: str) -> Verdict:
    return Verdict("achieved", follow_up=evolve(request.step, verb=Pick.name, target=Phrase.literal(option)))


def _then_close(request: StepRequest, verdict: Verdict) -> Verdict:
    """Close the list if this step opened it, unless it has buttons, such as Apply, that a later step may press."""
    owner = _owner(request)
    if owner is None or owner.role != "combobox":
        return verdict
    if request.screen.view.surface != "browser" or not request.attempt.first.delivered:
        return verdict
    assert request.attempt.target
    option = request.attempt.target.bounds
    new = choices.appeared(request.situation, request.attempt)
    option_shows = any(node.id == request.attempt.target.id for node in new)
    # A drop-down that does not tell its state is open while the option still shows.
    is_open = "expanded" in owner.states if roles.unfolds(owner) else option_shows
    if not is_open:
        return verdict
    buttons = [node.bounds for node in new if node.role == "button" and not same_line(node.bounds, owner.bounds)]
    if any(same_column(button, option) and not lies_within(button, owner.bounds) for button in buttons):
        return verdict
    return evolve(verdict, follow_up=evolve(request.step, verb=CloseList.name, target=None))
