"""`read table Orders as rows` and `read table Orders across Next as rows`"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve

from tandem_actions.focus.scope import Scopes
from tandem_actions.pages import Page
from tandem_actions.screen import roles
from tandem_actions.screen.layout import detached_header
from tandem_actions.screen.lists import Listing, table_listing
from tandem_actions.screen.tables import table_rows, unmarked_body
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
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


def tables_on(screen: Screen) -> list[Node]:
    """Without those that only hold another's header."""
    tables = [node for node in screen.nodes if node.role in roles.TABLES]
    headers = {header.id for table in tables if (header := detached_header(table, screen))}
    return [table for table in tables if table.id not in headers]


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
        return tables_on(request.situation.screen)

    def verify(self, request: StepRequest) -> Verdict:
        screen = request.screen
        table = request.attempt.target
        assert table
        if is_busy(request.situation):
            return STILL_WORKING
        paging = self.payload_of(request.step)
        if paging.every_page:
            return across.read_across(request.step, paging, Rows(), table_listing(table, screen), screen)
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
        return table_rows(listing.box, screen, without=around_pager - {listing.box.id}) or []

    def records(self, rows: Sequence[Any]) -> list[Any]:
        """A column without a title is left out of a page on which it is empty."""
        columns = dict.fromkeys((name for row in rows if isinstance(row, dict) for name in row), "")
        return [columns | row if isinstance(row, dict) else row for row in rows]
