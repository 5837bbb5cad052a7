"""A loop's way through the pages of its list: reading them all, and then turning to the one that has a row."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from attrs import evolve

from tandem_actions.pages import Page
from tandem_actions.screen.lists import Listing
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_steps.render import quote
from tandem_verbs import across
from tandem_verbs.loops import listings
from tandem_verbs.loops.records import Sighting
from tandem_verbs.open import Open
from tandem_verbs.turn_page import turn


class Survey:
    """The `Reader` with which a step gathers the rows of all pages for a loop."""

    def __init__(self) -> None:
        self.rows: list[Sighting] = []

    def step(self, head: Step, listing: Listing, screen: Screen) -> Step:
        written = evolve(head, source="list the rows of all pages")
        paging = across.Across(every_page=True, next=head.payload.next)
        follow_up = across.read_across(written, paging, self, listing, screen).follow_up
        assert follow_up
        return follow_up

    def why_partial(self, listing: Listing, screen: Screen, loads_more: bool) -> Verdict | None:
        return listings.why_partial(listing, screen, loads_more)

    def read(self, listing: Listing, page: Page, screen: Screen) -> Sequence[Any]:
        return listings.sightings(listing, screen)

    def records(self, rows: Sequence[Any]) -> list[Any]:
        self.rows = list(rows)
        return listings.values_of(rows)


class Leg(Enum):
    ONWARD = auto()
    """From wherever the last round has left off, to the last page."""
    BACK = auto()
    FROM_START = auto()
    """From the first page to the last. A row that is not met on this leg is not in the list."""


class Search:
    """One search for the next row. Rows move up as others go, so it may lie on an earlier page."""

    def __init__(self, leg: Leg, first_address: str) -> None:
        self.leg = leg
        self._first_address = first_address
        self._has_reopened = False
        self._has_turned = False
        self._seen: set[object] = set()

    def way_back(self, page: Page | None, situation: Situation) -> Step | None:
        """The next step towards the first page. None once that shows, or if nothing leads there."""
        has_stayed = self._has_stayed(situation)
        if page and page.back and not has_stayed and self._is_new(page):
            self._has_turned = True
            return turn(page, page.back)
        has_no_control = page is None or page.is_stranded or not (page.back or page.next or self._seen)
        if has_no_control and self._first_address and not self._has_reopened:
            self._has_reopened = True
            return Step(Open.name, f"open {quote(self._first_address)}", template=self._first_address)
        self._begin(Leg.FROM_START)
        return None

    def way_on(self, page: Page | None, situation: Situation) -> Step | None:
        """The step to the next page. None on the last, where the leg ends."""
        has_stayed = self._has_stayed(situation)
        if page and page.next and not has_stayed and self._is_new(page):
            self._has_turned = True
            return turn(page, page.next)
        if self.leg is Leg.ONWARD:
            self._begin(Leg.BACK)
        return None

    def _begin(self, leg: Leg) -> None:
        self.leg = leg
        self._seen.clear()

    def _has_stayed(self, situation: Situation) -> bool:
        """Whether the turn that was asked for last has led nowhere."""
        verdict = situation.history[-1].verdict if self._has_turned else None
        self._has_turned = False
        return verdict is not None and verdict.outcome == "unconfirmed"

    def _is_new(self, page: Page) -> bool:
        """Next may lead from the last page to the first."""
        mark = page.marks, page.position
        is_new = mark not in self._seen and len(self._seen) < across.MAX_PAGES
        self._seen.add(mark)
        return is_new
