"""A row as a job for an engine, and what carries it out inside a worker process."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from attrs import evolve, frozen

from tandem_core.config import Settings
from tandem_core.convert import structure, unstructure
from tandem_core.errors import BackendError, TandemError
from tandem_core.files import private_file, write_json
from tandem_core.options import SessionOptions
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.task import Start
from tandem_workflow.cut_off import NO_ACTION_FILE
from tandem_workflow.row_runner import RowResult, RowRunner, RowTask

RESULT_FILE = "row.json"
OVERHEAD_SECONDS = 300.0
"""How long past its time limit a row may be inside one call, before its worker has hung."""


@frozen
class RowJob:
    handler: ClassVar[str] = "tandem_workflow.row_job:RowHandler"
    may_repeat: ClassVar[bool] = False

    row: RowTask
    settings: Settings
    workspace: Path
    approve: bool
    only_prepares: bool = False
    """Check that the row could run here, and start the browser. A worker that cannot then holds no row back."""
    keep: bool = False
    grace: float = 10.0

    @property
    def id(self) -> str:
        return self.row.task.id

    @property
    def limit(self) -> float:
        return self.settings.options("session", SessionOptions).max_seconds + OVERHEAD_SECONDS


class RowHandler:
    """All the jobs of a worker process belong to one batch, so they share a runner."""

    def __init__(self, stopping: threading.Event) -> None:
        self._open: tuple[Runner, RowRunner] | None = None

    def run(self, job: RowJob, directory: Path, folder: Path) -> None:
        if not self._open:
            approver = (lambda question: True) if job.approve else None
            runner = Runner(job.settings, approver=approver, eager=bool(job.row.task.start.url))
            self._open = runner, RowRunner(runner)
        runner, rows = self._open
        # Another machine may lack the user's folder. Files that a row saves still come back with its record.
        runner.context.workspace.directory = job.workspace if job.workspace.is_dir() else folder
        if job.only_prepares:
            runner.begin(job.row.task)
            rows.start_afresh(job.row)
            if job.row.task.start.url:
                runner.start(Start("about:blank"))
            return
        try:
            result = rows.run(job.row, lambda sent: None, directory)
        except TandemError as error:
            result = failure(job.id, directory, str(error), acted=rows.acted, exit_code=error.exit_code)
        except KeyboardInterrupt:
            if not rows.acted:
                with suppress(OSError):  # The row is then held, which is safe.
                    private_file(directory / NO_ACTION_FILE)
            raise
        try:
            write_json(directory / RESULT_FILE, unstructure(result))
        except OSError as error:
            raise BackendError(f"Cannot write the record in {directory}: {error.strerror}.") from error

    def close(self) -> None:
        if self._open:
            self._open[0].close()


def failure(task_id: str, directory: Path, message: str, acted: bool, exit_code: int) -> RowResult:
    episode = Episode(task_id, "error", "exception", message, exit_code, directory=str(directory))
    return RowResult(episode, acted=acted, wrote=acted)


def take_result(directory: Path) -> RowResult:
    """The result that a worker has left in a record, which may have been written on another machine."""
    path = directory / RESULT_FILE
    result = structure(json.loads(path.read_bytes()), RowResult, str(path))
    path.unlink()
    if result.episode.directory != str(directory):
        result = evolve(result, episode=evolve(result.episode, task_id=directory.name, directory=str(directory)))
        result.episode.save()
    return result
