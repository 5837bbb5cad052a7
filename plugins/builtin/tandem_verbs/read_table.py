"""`read table Orders as rows`"""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from tandem_actions.focus import incomplete
from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.screen.layout import detached_header
from tandem_actions.screen.tables import table_rows, unmarked_body
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node, Sweep
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest
from tandem_core.traits import OBSERVES, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.targets import parse_target
from tandem_verbs.looking import cannot_tell
from tandem_verbs.wording import write_name


def _tables_under(title: str, tables: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """A table without a name of its own goes by the heading or the section that it stands under."""
    scopes = Scopes(screen)
    yield scopes.within(Query(title), tables) if scopes.is_exact(Query(title)) else []


class ReadTable(Verb[None]):
    name = "read_table"
    english = ("<read> [the] table [{target}] <as> {name:name}", "<read> (target: {title} table) <as> {name:name}")
    chinese = ("<read> 表格 <as> {name:name}", "<read> 表格 {target} <as> {name:name}")
    examples = ("read table Orders as rows",)
    traits = OBSERVES
    targeting = Targeting(guesses_plain_text=True, fixed_label=True, fallback=_tables_under)

    def build(self, step: Step, match: Match) -> Step:
        return step if step.target else evolve(step, target=parse_target("table"))

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        screen = request.situation.screen
        tables = [node for node in screen.nodes if node.role in roles.TABLES]
        headers = {header.id for table in tables if (header := detached_header(table, screen))}
        return (table for table in tables if table.id not in headers)

    def verify(self, request: StepRequest) -> Verdict:
        screen = request.screen
        table = request.attempt.target
        assert table
        if is_busy(request.situation):
            return STILL_WORKING
        body = unmarked_body(table, screen)
        if body:
            return Verdict("failed", "only its header is a table, and the page does not mark the cells of its rows")
        if screen.view.truncated:
            return cannot_tell(incomplete.too_large(screen), Sweep())
        if problem := incomplete.reading_problem(table, screen):
            sweep = incomplete.sweep_to_read(table, screen)
            return Verdict("failed", f"{problem}, so it cannot be read whole", sweep=sweep)
        rows = table_rows(table, screen)
        if rows is None:
            return cannot_tell("the sheet is too large to read whole: its data may run past the cells in view")
        return Verdict("achieved", f"{len(rows)} rows", outputs={request.step.name or "": rows})

    def render(self, step: Step, target: str, destination: str) -> str:
        table = "table" if target == "the table" else f"table {target}"
        return f"read {table} as {write_name(step.name)}"
