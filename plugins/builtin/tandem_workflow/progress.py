"""How far a batch has come: a bar on a terminal, and a line for each row elsewhere."""

from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TimeRemainingColumn
from rich.progress import Progress as Bar
from rich.text import Text

from tandem_core.cli.common import printable
from tandem_core.context import Context
from tandem_workflow.outcomes import STYLES, Outcome


class Progress:
    def __init__(self, total: int, context: Context) -> None:
        self._console = Console(stderr=True)
        self._context = context
        self._approver = context.approver
        columns = ("Rows", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        is_hidden = not self._console.is_terminal
        self._bar = Bar(*columns, console=self._console, transient=True, disable=is_hidden, redirect_stdout=False)
        self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        self._context.approver = self._approver and self._ask
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
        self._context.approver = self._approver

    def count(self, outcome: Outcome) -> None:
        self._bar.advance(self._task)
        if outcome.status != "done" or not self._console.is_terminal:
            self.say(f"Row {outcome.row.number}: {outcome.status}. {outcome.message}".strip(), STYLES[outcome.status])

    def take_back(self) -> None:
        """A row that was counted will run again."""
        self._bar.advance(self._task, -1)

    def say(self, line: str, style: str = "yellow") -> None:
        self._console.print(Text(printable(line), style), soft_wrap=True)

    def _ask(self, question: str) -> bool:
        self._bar.stop()  # It would draw over the prompt.
        try:
            return bool(self._approver and self._approver(question))
        finally:
            self._bar.start()
