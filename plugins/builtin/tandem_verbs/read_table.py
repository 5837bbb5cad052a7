"""`read table Orders as rows` and `read table Orders across Next as rows`"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve

from tandem_actions.focus.scope import Scopes
from tandem_actions.pages import Page
from tandem_actions.pages.notices import are_placeholders, says_it_has_failed, says_it_is_loading, says_there_are_none
from tandem_actions.pages.page import marks_of
from tandem_actions.screen.headers import is_made_up
from tandem_actions.screen.layout import content, enclosing, following, rows_of
from tandem_actions.screen.lists import Listing, table_listing
from tandem_actions.screen.split_tables import tables_on
from tandem_actions.screen.tables import header_titles, table_rows, unmarked_body
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_actions.words.text import key
from tandem_core.decision import Verdict
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest
from tandem_core.traits import OBSERVES, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.targets import parse_target
from tandem_verbs import across
from tandem_verbs.across import Across
from tandem_verbs.looking import cannot_tell, partial_listing
from tandem_verbs.wording import write_name


def _tables_under(title: str, tables: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """A table without a name of its own goes by the heading or the section that it stands under."""
    scopes = Scopes(screen)
    yield scopes.within(Query(title), tables) if scopes.is_exact(Query(title)) else []
    # A page's only table also goes by the menu entry or the tab that is open.
    own = [table for table in tables if not _is_a_menu(table, screen)]
    entries = (node for node in screen.nodes if node.role in ("link", "tab") and "selected" in node.states)
    yield own if len(own) == 1 and not own[0].name and any(key(node.name) == key(title) for node in entries) else []


def _is_a_menu(table: Node, screen: Screen) -> bool:
    return enclosing(table, screen, ("navigation",)) is not None


def _is_layout(table: Node, of_records: Sequence[Node], screen: Screen) -> bool:
    """Whether a table without headers lies in or around one that has them."""
    return any(table in screen.ancestors(other) or other in screen.ancestors(table) for other in of_records)


class ReadTable(Verb[Across]):
    name = "read_table"
    english = (
        "<read> [the] table <across> <as> {name:name}",
        "<read> [the] table {target} <across> <as> {name:name}",
        "<read> (target: {title} table) <across> <as> {name:name}",
    )
    chinese = ("<read> 表格 <翻页> <as> {name:name}", "<read> 表格 {target} <翻页> <as> {name:name}")
    synonyms = across.SYNONYMS
    examples = ("read table Orders as rows", "read table Invoices across Next as rows")
    prompt = "read table T [across Next] as name (across reads all its pages)"
    payload = Across
    traits = OBSERVES
    targeting = Targeting(guesses_plain_text=True, fixed_label=True, fallback=_tables_under)

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, target=step.target or parse_target("table"), payload=Across.said_in(match))

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        """A menu, a pager or a whole page may be laid out as a table. Such a one is meant only if it is named."""
        screen = request.situation.screen
        target = request.attempt.step.target
        if target is not None and target.words not in ("table", "the table"):
            return tables_on(screen)
        tables = [table for table in tables_on(screen) if not _is_a_menu(table, screen)]
        of_records = [table for table in tables if any(header_titles(table, screen))]
        return [table for table in tables if table in of_records or not _is_layout(table, of_records, screen)]

    def verify(self, request: StepRequest) -> Verdict:
        screen = request.screen
        table = request.attempt.target
        assert table
        if is_busy(request.situation):
            return STILL_WORKING
        listing = table_listing(table, screen)
        if doubt := why_rows_may_come(listing, request):
            return Verdict("pending", doubt)
        paging = self.payload_of(request.step)
        if paging.every_page:
            return across.read_across(request.step, paging, Rows(), listing, screen)
        if partial := _why_partial(table, screen):
            return partial
        rows = table_rows(table, screen)
        if rows is None:
            return _SHEET_TOO_LARGE
        return Verdict("achieved", f"{len(rows)} rows", outputs={request.step.name or "": rows})

    def render(self, step: Step, target: str, destination: str) -> str:
        table = "table" if target == "the table" else f"table {target}"
        return f"read {table}{self.payload_of(step).render()} as {write_name(step.name)}"


_SHEET_TOO_LARGE = cannot_tell("the sheet is too large to read whole: its data may run past the cells in view")


def why_rows_may_come(listing: Listing, request: StepRequest) -> str:
    """A table is often drawn before its rows. It is empty if it says so, or if it stays so."""
    assert listing.box
    screen = request.screen
    if screen.view.surface != "browser" or not are_placeholders(marks_of(listing, screen)):
        return ""
    rows = [row for row in rows_of(listing.box, screen) if row[-1].role != "columnheader"]
    notice = " ".join(filter(None, (content(cell, screen) for row in rows for cell in row)))
    if not listing.items and says_there_are_none(following(listing.box, screen)):
        return ""
    if says_it_is_loading(notice) or says_it_has_failed(notice):
        return f'in place of rows, it says "{notice[:80]}"'
    return "it has no rows yet" if request.situation.patient and not notice else ""


def _why_partial(table: Node, screen: Screen, loads_more: bool = False) -> Verdict | None:
    if unmarked_body(table, screen):
        return Verdict("failed", "only its header is a table, and the page does not mark the cells of its rows")
    return partial_listing([table], screen, loads_more)


class Rows:
    """The `Reader` for tables."""

    def why_partial(self, listing: Listing, screen: Screen, loads_more: bool) -> Verdict | None:
        assert listing.box
        is_a_sheet = screen.view.surface == "desktop" and table_rows(listing.box, screen) is None
        return _SHEET_TOO_LARGE if is_a_sheet else _why_partial(listing.box, screen, loads_more)

    def read(self, listing: Listing, page: Page, screen: Screen) -> Sequence[Any]:
        assert listing.box
        around_pager = {outer.id for control in page.pager for outer in screen.ancestors(control)}
        return table_rows(listing.box, screen, only={item.id for item in listing.items} - around_pager) or []

    def records(self, rows: Sequence[Any]) -> list[Any]:
        """A column without a title is left out of a page on which it is empty."""
        rows = [_named_like(rows[0], row) for row in rows]
        columns = dict.fromkeys((name for row in rows if isinstance(row, dict) for name in row), "")
        return [columns | row if isinstance(row, dict) else row for row in rows]


def _named_like(first: Any, row: Any) -> Any:
    """A column without a title keeps the name that the first page has given it."""
    if not (isinstance(first, dict) and isinstance(row, dict) and len(first) == len(row)):
        return row
    are_alike = all(a == b or (is_made_up(a) and is_made_up(b)) for a, b in zip(first, row, strict=True))
    return dict(zip(first, row.values(), strict=True)) if are_alike else row
