"""What became of each row: the table, the CSV and the JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from attrs import field, frozen
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tandem_core.cli.common import counted, printable
from tandem_core.cli.terminal import say
from tandem_core.files import encode, replace_file
from tandem_core.results import FORMAT_VERSION
from tandem_shell.exports import to_csv
from tandem_workflow.rows import Row

STYLES = {"done": "green", "skipped": "dim", "failed": "red", "held": "yellow", "not run": "dim"}
TOTALS = {"done": "done", "skipped": "skipped as done before", "failed": "failed", "held": "held back"}
SHOWN_ROWS = 40
EXPLAINED_HELD_ROWS = 16
RESULTS_SUFFIX = ".tandem-results.csv"


@frozen
class Outcome:
    row: Row
    status: Literal["done", "skipped", "failed", "held", "not run"]
    message: str = ""
    outputs: Mapping[str, Any] = field(factory=dict)
    record: str = ""
    """The episode's folder."""
    seconds: float | None = None
    is_repeat: bool = False
    """It is held back only because it was done from another table."""

    def output(self, name: str) -> str:
        value = self.outputs.get(name, "")
        return value if isinstance(value, str) else encode(value).decode().strip()


def _output_names(outcomes: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(name for outcome in outcomes for name in outcome.outputs))


def write_results(rows: Path, header: Sequence[str], outcomes: Sequence[Outcome]) -> Path | None:
    """The user's columns, then each row's status and outputs. None if it could not be written."""
    path = rows.with_name(f"{rows.stem}{RESULTS_SUFFIX}")
    names = _output_names(outcomes)
    headings = list(header)
    for heading in ("row", "status", *names, "message", "record"):
        while heading in headings:
            heading = f"tandem_{heading}"
        headings.append(heading)
    lines = ([*o.row.cells, str(o.row.number), o.status, *map(o.output, names), o.message, o.record] for o in outcomes)
    try:
        replace_file(path, to_csv([headings, *lines]), private=True)
    except OSError as error:
        with suppress(OSError):  # Standard error may go to the same full disk.
            say(f"Cannot write {path}: {error.strerror}. The ledger has the results: run again to write them.", "red")
        return None
    return path


def show(outcomes: Sequence[Outcome], columns: Mapping[str, int], results: Path | None, redone: bool) -> None:
    """The table, with the rows that need attention first in line for its room, then the totals and what to do next."""
    urgent = sorted(
        outcomes, key=lambda outcome: ("held", "failed", "done", "skipped", "not run").index(outcome.status)
    )
    shown = sorted(urgent[:SHOWN_ROWS], key=lambda outcome: outcome.row.number)
    inputs = list(columns)[:2]
    outputs = _output_names(shown)[:3]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Row", *inputs, "Status", *outputs, "Time"):
        table.add_column(Text(printable(heading)), overflow="fold")
    for outcome in shown:
        values = [outcome.row.cells[columns[name]] for name in inputs] + [outcome.output(name) for name in outputs]
        cells = [Text(printable(value if len(value) <= 60 else f"{value[:59]}…")) for value in values]
        cells.insert(len(inputs), Text(outcome.status, STYLES[outcome.status]))
        table.add_row(str(outcome.row.number), *cells, "" if outcome.seconds is None else f"{outcome.seconds:.2f} s")
    Console(stderr=True).print(table)
    counts = Counter(outcome.status for outcome in outcomes)
    totals = ", ".join(f"{counts[s]:,} {TOTALS.get(s, s)}" for s in STYLES if s in counts)  # type: ignore[index]
    say(f"{counted(len(outcomes), 'row')}: {totals}." + (f" All of them: {results}" if results else ""))
    _advise(outcomes, redone)


def _advise(outcomes: Sequence[Outcome], redone: bool) -> None:
    held = [outcome for outcome in outcomes if outcome.status == "held" and not outcome.is_repeat]
    repeats = [outcome for outcome in outcomes if outcome.is_repeat]
    for outcome in [*held[:EXPLAINED_HELD_ROWS], *repeats[:2]]:
        say(f"Row {outcome.row.number} (line {outcome.row.line}) is held back. {outcome.message}", "yellow")
    if held:
        number = held[0].row.number
        say(
            "A row that is held back may have been submitted, so it does not run again by itself. Look in the app. "
            f"If it is there, add --mark-done {number}; if not, add --redo {number}."
        )
    if len(held) > 1:
        say("Both take several rows, as in 3,7-9, or `held` for all that the other does not name.")
    if repeats:
        say(
            f"Rows that were done from another table: {len(repeats):,}. If this is that table under a new name, add "
            "--mark-done repeats. If they are due again, add --redo repeats."
        )
    if all(outcome.status == "skipped" for outcome in outcomes):
        say(f"Nothing was run. Row 1: {outcomes[0].message} If the rows are due again, add --redo all.", "yellow")
    if any(outcome.status in ("failed", "not run") for outcome in outcomes):
        how = "Run again without --redo, which would repeat the rest." if redone else "The same command runs them."
        say(f"Rows that failed or were not run have changed nothing. {how}")


def as_json(outcomes: Sequence[Outcome], columns: Mapping[str, int], results: Path | None) -> dict[str, Any]:
    rows = [
        {"row": o.row.number, "line": o.row.line, "variables": {name: o.row.cells[at] for name, at in columns.items()}}
        | {"status": o.status, "message": o.message, "outputs": o.outputs, "seconds": o.seconds, "record": o.record}
        for o in outcomes
    ]
    counts = Counter(outcome.status for outcome in outcomes)
    return {"format_version": FORMAT_VERSION, "statuses": counts, "results": results and str(results), "rows": rows}
