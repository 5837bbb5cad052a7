"""Where rows run: what a schedule needs of that, and the plain case of this process."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Protocol

from tandem_core.errors import TandemError
from tandem_core.runner import Runner
from tandem_workflow.row_runner import RowResult, RowRunner, RowTask
from tandem_workflow.rows import Row
from tandem_workflow.tracker import Tracker


class Workers(Protocol):
    size: int
    """How many rows may run at a time. It may be lowered."""

    @property
    def running(self) -> int: ...

    @property
    def has_room(self) -> bool:
        """Whether a row can start now."""

    def prepare(self, task: RowTask) -> None:
        """Begin to get ready for rows like this one. It comes first, and does not wait."""

    def start(self, row: Row, task: RowTask) -> None: ...

    def wait(self) -> tuple[Row, RowResult | None] | None:
        """Wait until a row has ended or there is room for one. A row that another run took first has no result."""

    def close(self) -> None:
        """Cut off the rows that are running."""


class _Taken(TandemError):
    """Another run has begun the same row from another table."""


class ThisProcess:
    """One row at a time. It is claimed only at its first action, so one that is cut off before that is not held."""

    size = 1

    def __init__(self, runner: Runner, tracker: Tracker) -> None:
        self._runner = runner
        self._rows = RowRunner(runner)
        self._tracker = tracker
        self._next: tuple[Row, RowTask] | None = None
        self._was_taken = False

    @property
    def running(self) -> int:
        return 1 if self._next else 0

    @property
    def has_room(self) -> bool:
        return not self._next

    def prepare(self, task: RowTask) -> None:
        pass

    def start(self, row: Row, task: RowTask) -> None:
        self._next = row, task

    def wait(self) -> tuple[Row, RowResult | None]:
        assert self._next
        row, task = self._next
        self._was_taken = False
        record = self._runner.open_folder().episode_path(task.task.id)
        result = self._rows.run(task, partial(self._claim, row, record), record)
        self._next = None
        return row, None if self._was_taken else result

    def _claim(self, row: Row, record: Path, sent: Mapping[str, bool]) -> None:
        if not self._tracker.claim(row, sent, record):
            self._was_taken = True
            raise _Taken("Another run has begun this row.")

    def close(self) -> None:
        pass
