"""The cursor for `for each row in Invoices`.

It first lists all rows, on every page. Those are the loop's, whatever comes into the list later. Then it finds each
one again when its turn has come.
"""

from collections.abc import Sequence
from urllib.parse import urlsplit

from tandem_actions.pages import Page
from tandem_actions.pages.finding import ListLook, TableLook, look_of
from tandem_actions.pages.notices import are_placeholders
from tandem_actions.pages.page import marks_of
from tandem_actions.screen import roles
from tandem_actions.screen.lists import Listing
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_actions.words.quantities import Undecided
from tandem_core.decision import Verdict
from tandem_core.loops import Item, Loop
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_core.verbs import StepRequest
from tandem_verbs.across import page_turned_by
from tandem_verbs.loops import listings, where
from tandem_verbs.loops.cursor import BaseCursor, listed, short
from tandem_verbs.loops.earlier_runs import Cells, Columns
from tandem_verbs.loops.paging import Leg, Search, Survey
from tandem_verbs.loops.records import Missing, Record, Sighting, State
from tandem_verbs.loops.roster import Roster
from tandem_verbs.read_table import why_rows_may_come

_TWINS = "another row says the same, and nothing shows which of them has had its turn"
_UNSENT = "may be lost when the page is turned. Send it in each round, or add to the loop: on this page"


class RowCursor(BaseCursor[Record]):
    def __init__(self, loop: Loop, earlier: Sequence[Loop]) -> None:
        super().__init__(loop, earlier)
        self._roster: Roster | None = None
        self._look: TableLook | ListLook | None = None
        self._address = ""
        """Of the screen on which the loop began."""
        self._is_paged = False
        self._grows = False
        """Its further rows are added to those that show."""
        self._unsent: Step | None = None
        """A step that has filled in a row, in a round that sent nothing."""
        self._survey: Survey | None = None
        """The one that has been asked for last, until its rows are taken."""
        self._whole_list: Sequence[Sighting] | None = None
        """The rows of all pages, if those have been listed since the last round."""
        self._search = Search(Leg.ONWARD, "")
        self._found: tuple[object, Listing | None] = (None, None)
        self._seen: tuple[object, list[Sighting]] = (None, [])
        """Both for the latest screen, since each round asks for them several times."""
        self._in_doubt: Record | None = None

    def advance(self, request: StepRequest) -> Item | Step | Verdict:
        if self._roster and self._roster.has_twins and is_busy(request.situation):
            return STILL_WORKING  # Twins are told apart by counting them.
        return super().advance(request)

    def _advance(self, request: StepRequest) -> Item | Step | Verdict:
        survey, self._survey = self._survey, None
        try:
            if survey and _has_just_passed(request.situation):
                self._take_survey(request, survey.rows)
            if self._roster is None and (not_yet := self._list_rows(request)):
                return not_yet
            outcome = self._next_row(request)
            if isinstance(outcome, Step) and self._unsent and not self._grows:
                return Verdict("failed", f"what `{self._unsent.source}` has entered {_UNSENT}")
            return outcome
        except Undecided as reason:
            return Verdict("failed", str(reason))

    # Listing the rows

    def _list_rows(self, request: StepRequest) -> Step | Verdict | None:
        step = request.step
        screen = request.screen
        assert step.target
        listing = listings.find(step.target, step.name or "", step.payload.columns, screen)
        if isinstance(listing, str):
            return Verdict("pending", listing)
        if _is_loading(listing, screen) or (screen.view.busy and not listing.items):
            return Verdict("pending", "its rows are still loading")
        if listing.is_table and (doubt := why_rows_may_come(listing, request)):
            return Verdict("pending", doubt)
        self._address = self._address or screen.view.url
        if listing.items:
            self._look = look_of(listing, screen)
            page = page_turned_by(step.payload.next, listing, screen)
            if page.problem and not step.payload.this_page_only:
                return Verdict("pending", f"{page.problem}. For only the rows that show, write: on this page")
            # A control that is named and not found is for the survey to judge.
            may_have_pages = page.next or page.back or page.is_stranded or step.payload.next
            self._is_paged = bool(may_have_pages) and not step.payload.this_page_only
            self._grows = self._is_paged and page.grows
        if self._is_paged:
            return self._ask_for_survey(step, listing, screen)
        if partial := listings.why_partial(listing, screen):
            return partial
        self._enrol(request, self._sightings(listing, screen))
        return None

    def _ask_for_survey(self, head: Step, listing: Listing, screen: Screen) -> Step:
        self._survey = Survey()
        return self._survey.step(head, listing, screen)

    def _take_survey(self, request: StepRequest, rows: list[Sighting]) -> None:
        self._whole_list = rows
        self._search = Search(Leg.BACK, self._address)
        if self._roster:
            self._roster.forget_elements()
        else:
            self._enrol(request, rows)

    def _enrol(self, request: StepRequest, rows: list[Sighting]) -> None:
        if request.step.secrets:
            raise Undecided("a loop cannot choose its rows by a secret")
        values = listings.values_of(rows)
        wanted = where.wanted(values, request.step.payload)
        self._note_choice(values, request.step.payload, wanted)
        roster = Roster(rows, values, wanted)
        columns = Columns(roster.columns, tuple(roster.naming))
        labels = [_label_of(record) for record in roster.records]
        due = self._still_due(request, [row.texts for row in rows], columns, labels, wanted)
        for record, is_due in zip(roster.records, due, strict=True):
            record.state = record.state if is_due else State.UNWANTED
        if isinstance(self._resumes, RowCursor) and self._resumes._roster:
            done = self._resumes._roster.may_be(self._resumes.written_for(request.situation), rows)
            if isinstance(done, Record):
                raise Undecided(f"an earlier loop has done the row ({_label_of(done)}), but {_TWINS}")
            self._left_out = [record for record in roster.waiting if any(record.latest is row for row in done)]
            for record in self._left_out:
                record.state = State.BEGUN
        self._roster = roster

    # Finding the next one

    def _next_row(self, request: StepRequest) -> Item | Step | Verdict:
        assert self._roster
        screen = request.screen
        if not self._roster.waiting:
            return self._finish(request, [_label_of(record) for record in self._left_out])
        listing = self._listing(screen)
        if problem := self._why_unusable(listing, request.situation):
            return Verdict("pending", problem)
        is_going_back = self._search.leg is Leg.BACK
        if is_going_back and (step := self._search.way_back(self._page(listing, screen), request.situation)):
            self._roster.forget_elements()
            return step
        rows = self._sightings(listing, screen) if listing else []
        partial = listing and listings.why_partial(listing, screen, loads_more=self._grows)
        rows_if_whole = None if partial else rows
        whole_list = self._whole_list if self._is_paged else rows_if_whole
        found = self._roster.next_among(rows, whole_list)
        while isinstance(found, tuple) and not self._is_still_wanted(request.step, *found, rows):
            found[0].state = State.UNWANTED
            found = self._roster.next_among(rows, whole_list)
        if isinstance(found, tuple):
            return self._give_turn(request, *found, rows)
        if not self._roster.waiting:
            return self._next_row(request)
        if is_busy(request.situation):
            return STILL_WORKING
        return partial or self._look_further(request, listing, found)

    def _why_unusable(self, listing: Listing | None, situation: Situation) -> str:
        screen = situation.screen
        if listing and any("blocked" in item.states for item in listing.items):
            return "the list is behind a dialog. End the loop's steps with one that closes it"
        if listing and _is_loading(listing, screen):
            return "its rows are still loading"
        # A page of a list may be gone with its last row.
        may_be_emptied = self._is_paged and urlsplit(screen.view.url).path == urlsplit(self._address).path
        if listing is None and not (may_be_emptied or situation.history[-1].first.step.implied):
            return "the list is not on the screen. End the loop's steps with one that returns to it, such as: back"
        return ""

    def _is_still_wanted(self, head: Step, record: Record, row: Sighting, rows: list[Sighting]) -> bool:
        """A row may have changed since it was listed, as when someone has paid an overdue invoice."""
        assert self._roster
        if (row.texts, row.controls) == (record.latest.texts, record.latest.controls):
            return True
        record.value = record.value | listings.values_of(rows)[rows.index(row)]
        records = self._roster.records
        wanted = where.wanted([other.value for other in records], head.payload)
        return wanted[records.index(record)]

    def _give_turn(self, request: StepRequest, record: Record, row: Sighting, rows: list[Sighting]) -> Item:
        assert self._roster
        total = len(self._visits) + len(self._roster.waiting)
        self._roster.begin(record, row, rows)
        self._whole_list = None
        self._search = Search(Leg.ONWARD, self._address)
        return self._begin_round(request, record, record.value, total, _label_of(record))

    def _look_further(
        self, request: StepRequest, listing: Listing | None, in_doubt: Record | None
    ) -> Item | Step | Verdict:
        """No row on this page is surely one that is waiting."""
        assert self._roster
        if self._is_paged and in_doubt and listing and self._whole_list is None:
            return self._ask_for_survey(request.step, listing, request.screen)  # Twins are counted on all pages.
        self._in_doubt = in_doubt or self._in_doubt
        if self._is_paged:
            if step := self._search.way_on(self._page(listing, request.screen), request.situation):
                self._roster.forget_elements()
                return step
            if self._search.leg is Leg.BACK:
                return self._next_row(request)
        if self._in_doubt and self._in_doubt.state is State.WAITING:
            return Verdict("failed", f"stopped before the row ({_label_of(self._in_doubt)}), since {_TWINS}")
        missing = self._roster.waiting
        named = listed([_label_of(record) for record in missing])
        evidence = f"{len(self._visits)} done, but {len(missing)} left the list or changed before their turn: {named}"
        return Verdict("failed" if self._is_paged or not request.situation.patient else "pending", evidence)

    # The row that is having its turn

    def locate(self, situation: Situation) -> Node | Verdict:
        assert self._roster
        screen = situation.screen
        began_at, record = self._visits[-1]
        listing = self._listing(screen)
        rows = self._sightings(listing, screen) if listing else []
        found = self._roster.follow(record, rows, _has_acted(situation, began_at))
        if isinstance(found, Sighting) and (node := screen.get(found.id)):
            return node
        if listing and (partial := listings.why_partial(listing, screen, loads_more=self._grows)):
            return partial
        if found is Missing.IN_DOUBT:
            return Verdict("pending", "it is not certain which row is this one, since the list has changed")
        return Verdict("pending", "this row is no longer on the screen", refuted=True)

    def is_in_other_item(self, node: Node, situation: Situation) -> bool:
        listing = self._listing(situation.screen)
        around = {outer.id for outer in (node, *situation.screen.ancestors(node))}
        row = next((item for item in listing.items if item.id in around), None) if listing else None
        return row is not None and row != self.locate(situation)

    def _close_round(self, situation: Situation) -> bool:
        found = self.locate(situation)  # What the row says now must not be taken for another row.
        began_at, record = self._visits[-1]
        self._unsent = _left_unsent(situation, began_at)
        # What it said on the way, such as an empty form, the next row may say too.
        del record.sightings[1:-1]
        return isinstance(found, Verdict) and found.refuted and not self._is_paged

    def _as_seen(self, thing: Record) -> list[Cells]:
        return [sighting.texts for sighting in thing.sightings]

    # The screen

    def _listing(self, screen: Screen) -> Listing | None:
        if self._look and self._found[0] is not screen.nodes:
            self._found = screen.nodes, self._look.find(screen)
        return self._found[1]

    def _page(self, listing: Listing | None, screen: Screen) -> Page | None:
        return page_turned_by(self._loop.head.payload.next, listing, screen) if listing and listing.items else None

    def _sightings(self, listing: Listing, screen: Screen) -> list[Sighting]:
        if self._seen[0] is not screen.nodes:
            self._seen = screen.nodes, listings.sightings(listing, screen)
        return self._seen[1]


def _label_of(record: Record) -> str:
    """What the row said when it was listed, without its buttons and ticks."""
    return short([text for texts in record.sightings[0].texts.values() for text in texts] or record.value)


def _has_acted(situation: Situation, since: int) -> bool:
    """Whether a row may have been changed after the step of that number. The running step counts once it is sent."""
    is_sent = bool(situation.seen) and situation.seen[-1][0] > len(situation.history)
    return is_sent or any(past.first.delivered and past.step.traits.may_write for past in situation.history[since:])


def _left_unsent(situation: Situation, since: int) -> Step | None:
    """The step with which a round has ended on a tick or a field of its row, unless something was sent."""
    attempts = situation.history[since:]
    acting = [attempt for attempt in attempts if attempt.first.delivered and not attempt.step.observes]
    if not acting or any(situation.effects.writes_of(attempt.number) for attempt in attempts):
        return None
    last = acting[-1].first
    fills = last.step.traits.fills_form or (last.target is not None and roles.checkable(last.target))
    return last.step if last.step.items and fills else None


def _is_loading(listing: Listing, screen: Screen) -> bool:
    marks = marks_of(listing, screen)
    return bool(marks) and are_placeholders(marks)


def _has_just_passed(situation: Situation) -> bool:
    """Whether the last step is one that a loop has asked for, and has passed."""
    last = situation.history[-1]
    return last.first.step.implied and last.verdict is not None and last.verdict.passed
