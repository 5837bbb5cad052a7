"""`across Next`: going back to a listing's first page, and reading every page from there.

The step runs as a chain of follow-ups, in which `ReadPage` and `TurnPage` take turns.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from attrs import evolve, frozen
from rapidfuzz import fuzz

from tandem_actions.focus.matching import exact
from tandem_actions.pages import Page, joining, page_of
from tandem_actions.pages.finding import ListLook, TableLook, look_of
from tandem_actions.pages.wording import Way, way_named
from tandem_actions.screen import roles
from tandem_actions.screen.lists import Listing
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_actions.words.text import key
from tandem_core import selectors
from tandem_core.decision import Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Phrase, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.traits import OBSERVES, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import words_of
from tandem_verbs.turn_page import turn
from tandem_verbs.wording import part

MAX_PAGES = 2_000
MAX_ROWS = 200_000
NEAR_SPELLING = 75

SYNONYMS = {
    "across": "[across ((every_page: [all] [the|its] pages|every page) | {next})]",
    "翻页": "[(every_page: [的] (所有|全部) (页|页面|分页)|跨页|翻页) | (通过|用) {next} 翻页]",
}


@frozen
class Across:
    every_page: bool = False
    next: Phrase | None = None
    """The words for the control that turns the page. Without any, it must be plain to see which that is."""

    @classmethod
    def said_in(cls, match: Match) -> "Across":
        if "next" not in match:
            return cls("every_page" in match)
        phrase = match.phrase("next")
        if PLACEHOLDER.search(phrase.words):
            raise UsageError("write the name of the control that turns the page, and not a variable")
        if _ways_named(phrase) & {Way.FIRST, Way.PREVIOUS, Way.LAST}:
            raise UsageError("every page is read, from the first on, so name the way forward, as in: across Next")
        return cls(True, phrase)

    def render(self) -> str:
        return part("across", words_of(self.next) or "all pages") if self.every_page else ""


def reads_every_page(step: Step) -> bool:
    return isinstance(step.payload, Across) and step.payload.every_page


class Reader(Protocol):
    """What differs between tables and lists."""

    def why_partial(self, listing: Listing, screen: Screen, loads_more: bool) -> Verdict | None:
        """The failure, if the tree holds only a part of this page. With `loads_more`, rows below are not missed."""

    def read(self, listing: Listing, page: Page, screen: Screen) -> Sequence[Any]:
        """The page's rows, in any form that `records` takes."""

    def records(self, rows: Sequence[Any]) -> list[Any]:
        """The output, from the rows of all pages."""


@frozen(eq=False)
class Walk:
    """How far the step has come."""

    written: Step
    reader: Reader
    next: Phrase | None
    look: TableLook | ListLook
    pages: tuple[Sequence[Any], ...] = ()
    """The rows of each page that has been read."""
    last: Page | None = None
    """The page that was read last."""
    turns: int = 0
    visited: tuple[int, ...] = ()
    """A hash of each page's rows: first of those on the way back, then of those that were read."""
    highest_number: int = 0
    """Of the pages that any pager has offered."""
    keeps_its_pager: bool = False
    """A control that led nowhere was disabled and not removed, so the last page has a pager too."""
    is_at_start: bool = False
    is_at_end: bool = False
    """Each says that a click that way has led nowhere."""


@frozen
class Visit:
    walk: Walk | None = None


def read_across(step: Step, across: Across, reader: Reader, listing: Listing, screen: Screen) -> Verdict:
    walk = Walk(step, reader, across.next, look_of(listing, screen))
    return Verdict("achieved", follow_up=_visit(walk))


def _visit(walk: Walk) -> Step:
    written = walk.written
    return Step(ReadPage.name, written.source, destination=walk.next, payload=Visit(walk), timeout=written.timeout)


class ReadPage(Verb[Visit]):
    name = "read_page"
    payload = Visit
    traits = evolve(OBSERVES, needs_target=False)

    def verify(self, request: StepRequest) -> Verdict:
        walk = self.payload_of(request.step).walk
        assert walk
        if walk.is_at_end:
            return _finish(walk)
        if is_busy(request.situation):
            return STILL_WORKING
        screen = request.screen
        listing = walk.look.find(screen)
        if listing is None:
            return Verdict("pending", "the rows have left the screen")
        page = page_turned_by(walk.next, listing, screen)
        if walk.last is None:
            if walk.next and (mistake := _misnamed(walk.next, page, screen)):
                return Verdict("pending", mistake)
            if page.back and not walk.is_at_start:
                return _go_back(request, walk, page)
            if page.is_stranded:
                return Verdict("pending", "a later page is open, and no control leads back. Open the first page")
        return _read(request, walk, listing, page)


def page_turned_by(control: Phrase | None, listing: Listing, screen: Screen) -> Page:
    """`control` is what the user has written after `across`."""
    if control is None:
        return page_of(listing, screen)
    return page_of(listing, screen, _named_by(control, screen), _means_any_next(control))


def _means_any_next(phrase: Phrase) -> bool:
    return bool(_ways_named(phrase) & {Way.NEXT, Way.MORE})


def _ways_named(phrase: Phrase) -> set[Way | None]:
    return set() if phrase.selector_kind else {way_named(query.label) for query in phrase.readings}


def _named_by(phrase: Phrase, screen: Screen) -> list[Node]:
    if phrase.selector:
        return list(filter(None, map(screen.get, selectors.selection_of(phrase, screen.view).nodes)))
    return exact(phrase, Targeting(), screen.nodes, screen)[0]


def _misnamed(phrase: Phrase, page: Page, screen: Screen) -> str:
    """A control that is absent may mean that there is only one page. A slip of the pen must not."""
    if _means_any_next(phrase) or _named_by(phrase, screen):
        return ""
    if phrase.selector and (problem := selectors.selection_of(phrase, screen.view).problem):
        return problem
    near = (node for node in screen.targets if fuzz.ratio(key(node.name), key(phrase.words)) >= NEAR_SPELLING)
    if meant := page.next or next(near, None):
        return f'nothing fits "{phrase.words}". Did you mean {roles.called(meant)}?'
    return ""


def _go_back(request: StepRequest, walk: Walk, page: Page) -> Verdict:
    assert page.back
    if hash(page.marks) in walk.visited or walk.turns >= MAX_PAGES:
        return Verdict("failed", f"{roles.called(page.back)} leads to no first page")
    walk = evolve(walk, look=page.look, turns=walk.turns + 1, visited=(*walk.visited, hash(page.marks)))
    return _turn(request, walk, page, page.back, if_stayed=evolve(walk, is_at_start=True))


def _read(request: StepRequest, walk: Walk, listing: Listing, page: Page) -> Verdict:
    screen = request.screen
    before = walk.last
    if before is None:
        walk = evolve(walk, turns=0, visited=())
    elif hash(page.marks) in walk.visited and page.position.place in (None, 1, before.position.place):
        return _come_round(walk, page)
    if partial := walk.reader.why_partial(listing, screen, page.grows):
        return partial
    count = len(listing.items)
    problem = joining.gap_between(before, page, count) if before else joining.shortfall(page, count)
    if problem := problem or page.problem:
        return Verdict("pending", problem)  # The pager may be drawn later than the rows.
    if walk.keeps_its_pager and not page.pager and not page.position.is_last:
        return Verdict("pending", f"page {walk.turns + 1} has no pager, so it is not known whether more follow")
    earlier = walk.pages[:-1] if before and joining.has_grown(before, page) else walk.pages
    pages = (*earlier, walk.reader.read(listing, page, screen))
    visited = (*walk.visited, hash(page.marks))
    walk = evolve(walk, look=page.look, pages=pages, last=page, turns=walk.turns + 1, visited=visited)
    keeps_its_pager = walk.keeps_its_pager or any("disabled" in part.states for part in page.pager)
    walk = evolve(walk, highest_number=max(walk.highest_number, page.highest_number), keeps_its_pager=keeps_its_pager)
    if page.next is None:
        return _finish(walk)
    if excess := _past_the_limit(walk, page):
        return Verdict("failed", f"{excess}. Filter the list, or show more rows a page")
    seems_last = before is not None and not page.grows and len(page.marks) < len(before.marks)
    return _turn(request, walk, page, page.next, evolve(walk, is_at_end=True), seems_last)


def _come_round(walk: Walk, page: Page) -> Verdict:
    """Next may lead from the last page to the first."""
    assert walk.last
    number = walk.visited.index(hash(page.marks)) + 1
    if number == 1 and walk.last.position.is_last is not False:
        return _finish(walk)
    return Verdict("failed", f"after page {walk.turns} came the rows of page {number} again")


def _past_the_limit(walk: Walk, page: Page) -> str:
    position = page.position
    count = sum(map(len, walk.pages))
    expected_pages = (position.rows or 0) * walk.turns / max(count, 1)
    if max(walk.turns + 1, position.pages or 0, expected_pages) > MAX_PAGES:
        return f"it has more than the limit of {MAX_PAGES:,} pages"
    if max(count, position.rows or 0) > MAX_ROWS:
        return f"it has more than the limit of {MAX_ROWS:,} rows"
    return ""


def _turn(
    request: StepRequest, walk: Walk, page: Page, control: Node, if_stayed: Walk, seems_last: bool = False
) -> Verdict:
    step = turn(
        page,
        control,
        if_turned=_visit(walk),
        if_stayed=_visit(if_stayed),
        seems_last=seems_last,
        earlier_effects=len(request.situation.effects.of_step(request.attempt.number)),
    )
    return Verdict("achieved", follow_up=evolve(step, timeout=walk.written.timeout))


def _finish(walk: Walk) -> Verdict:
    assert walk.last
    numbered = [[(number, row) for row in rows] for number, rows in enumerate(walk.pages, 1)]
    total = walk.last.position.rows
    if sum(map(len, numbered)) == total:
        kept = [entry for page in numbered for entry in page]
    else:
        kept = joining.without_pinned(numbered, [list(map(repr, rows)) for rows in walk.pages])
    records = walk.reader.records([row for _, row in kept])
    if problem := joining.repeated_record(records, [number for number, _ in kept]):
        return Verdict("failed", problem)
    if len(records) < (claimed := total or walk.last.claimed_rows):
        return Verdict("failed", f"it says that it has {claimed:,} rows, but its pages hold only {len(records):,}")
    if walk.turns < walk.highest_number and len(records) != total and not walk.is_at_end:
        return Verdict("failed", f"it has a page {walk.highest_number}, but no way leads on from page {walk.turns}")
    evidence = f"{len(records)} rows from {walk.turns} {'page' if walk.turns == 1 else 'pages'}"
    return Verdict("achieved", evidence, outputs={walk.written.name or "": records})
