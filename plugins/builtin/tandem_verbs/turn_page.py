"""Turning one page of a table or a list. Nobody writes this step: other steps make it with `turn`."""

from collections.abc import Iterable

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.pages import Page, find_again, page_of
from tandem_actions.pages.notices import are_placeholders, says_there_are_none
from tandem_actions.pages.page import marks_of, shows_the_same_rows
from tandem_actions.screen import roles
from tandem_actions.screen.lists import Listing
from tandem_actions.verifier.verdicts import STILL_WORKING, current, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import Effect, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import StepRequest, Verb

SECOND_TRY_SECONDS = 1.0


@frozen(eq=False)
class Turn:
    page: Page | None = None
    control: Node | None = None
    if_turned: Step | None = None
    if_stayed: Step | None = None
    """The follow-ups."""
    seems_last: bool = False
    """The page is shorter than the one before it, so it is no surprise if nothing follows."""
    earlier_effects: int = 0
    """How many effects the earlier parts of the same step have had."""
    is_second_try: bool = False


def turn(page: Page, control: Node, **more: object) -> Step:
    """The step that clicks `page.next` or `page.back`. `more` are further fields of `Turn`.

    Its verdict is `achieved` once other rows show, and `unconfirmed` if there are none that way.
    """
    target = Phrase(control.name, (Query(ref=control.id) if page.grows else Query(),))
    payload = evolve(Turn(page, control), **more)  # type: ignore[arg-type]
    return Step(TurnPage.name, f"turn the page with {roles.called(control)}", target, payload=payload)


class TurnPage(Verb[Turn]):
    name = "turn_page"
    payload = Turn
    traits = Traits(may_write=False, may_repeat=True, submits=False)
    targeting = Targeting(prefers=(roles.anything,))

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        """The control has been chosen, but the page may have drawn it anew since."""
        control = self.payload_of(request.attempt.step).control
        return filter(None, [control and current(control, request.situation.screen)])

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "click", screenshot=False)

    def verify(self, request: StepRequest) -> Verdict:
        if is_busy(request.situation):
            return STILL_WORKING
        turning = self.payload_of(request.step)
        before = turning.page
        assert before
        listing = find_again(before, request.screen)
        marks = marks_of(listing, request.screen) if listing else ()
        are_the_same = listing is not None and shows_the_same_rows(before, listing, request.screen)
        if not (are_the_same or are_placeholders(marks)):
            return _turned(turning)
        effects = request.situation.effects.of_step(request.attempt.number)[turning.earlier_effects :]
        if failed := next((effect for effect in effects if effect.state in ("rejected", "unknown")), None):
            return Verdict("failed", f"another page could not be loaded: {failed}")
        if request.screen.view.busy or any(effect.state == "pending" for effect in effects):
            return Verdict("pending", "another page is still loading. To wait longer, add: within 60 seconds")
        if listing and are_the_same:
            return _on_the_same_rows(request, turning, listing, effects)
        return _on_no_rows(request, turning, listing)


def _turned(turning: Turn) -> Verdict:
    return Verdict("achieved", "other rows show", follow_up=turning.if_turned)


def _stayed(turning: Turn) -> Verdict:
    return Verdict("unconfirmed", "no other rows came", follow_up=turning.if_stayed)


def _promises_more(turning: Turn) -> bool:
    assert turning.page
    position = turning.page.position
    return (position.is_last if turning.control is turning.page.next else position.is_first) is False


def _on_the_same_rows(request: StepRequest, turning: Turn, listing: Listing, effects: list[Effect]) -> Verdict:
    """A control may stay enabled where it leads nowhere. But the rows may also be slow to come."""
    before = turning.page
    assert before and turning.control
    screen = request.screen
    previous = request.situation.previous
    is_redrawn = previous is not None and not any(previous.get(item.id) for item in listing.items)
    if _promises_more(turning):
        if is_redrawn and page_of(listing, screen).position.place != before.position.place:
            return _turned(turning)  # Two pages may have the same rows.
    elif turning.seems_last or (is_redrawn and any(effect.status for effect in effects)):
        return _stayed(turning)
    stuck = f'it says "{before.position}", but {roles.called(turning.control)} brings no other rows'
    if request.situation.patient:
        return Verdict("pending", stuck)
    # A page may ignore a click that comes too soon after the last one, or before its script has started.
    if not (effects or is_redrawn or turning.is_second_try):
        again = evolve(request.step, payload=evolve(turning, is_second_try=True), timeout=SECOND_TRY_SECONDS)
        return Verdict("unconfirmed", "nothing happened", follow_up=again)
    return Verdict("failed", stuck) if _promises_more(turning) else _stayed(turning)


def _on_no_rows(request: StepRequest, turning: Turn, listing: Listing | None) -> Verdict:
    """Some lists have an empty page after their last. A sign-in page or an error is no such end."""
    assert turning.page and turning.control
    screen = request.screen
    previous = request.situation.previous
    known = {node.name for node in previous.nodes} if previous else set()
    is_announced = says_there_are_none(node for node in screen.nodes if node.name not in known)
    may_be_the_end = turning.control is turning.page.next and not _promises_more(turning)
    has_waited = turning.seems_last or not request.situation.patient
    if may_be_the_end and has_waited and (is_announced or _is_an_empty_table(listing, screen)):
        return _stayed(turning)
    return Verdict("pending", f"after a click on {roles.called(turning.control)}, no rows show")


def _is_an_empty_table(listing: Listing | None, screen: Screen) -> bool:
    """A notice in it may be an error."""
    if listing is None or listing.box is None:
        return False
    return not any(node.role in ("cell", "gridcell") for node in screen.descendants(listing.box))
