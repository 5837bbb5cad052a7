"""Rows side by side, on the workers of an engine.

The workers never touch the ledgers. A row is claimed before it is handed to one, so it is held if its worker, or this
process, is lost at any moment after that.
"""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from tandem_core.errors import BackendError
from tandem_core.files import private_folder
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_eval.contracts import Engine, Worker
from tandem_workflow.cut_off import CUT_OFF
from tandem_workflow.row_job import RowJob, take_result
from tandem_workflow.row_runner import RowResult, RowTask
from tandem_workflow.rows import Row
from tandem_workflow.tracker import Tracker


@frozen
class _Answer:
    worker: Worker
    job: RowJob
    row: Row | None
    """None for a job that only prepares the worker."""
    directory: Path
    error: Exception | None


class Pool:
    """Each call to a worker waits on a thread of its own. All else happens on the caller's."""

    def __init__(
        self, engine: Engine, size: int, runner: Runner, tracker: Tracker, approve: bool, warn: Callable[[str], None]
    ) -> None:
        self.size = size
        self.running = 0
        self._engine = engine
        self._runner = runner
        self._tracker = tracker
        self._approve = approve
        self._warn = warn
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._given_up = 0
        self._answers: queue.SimpleQueue[_Answer] = queue.SimpleQueue()
        self._taken: list[Row] = []

    @property
    def has_room(self) -> bool:
        return bool(self._idle) and self.running < self.size

    def prepare(self, task: RowTask) -> None:
        for _ in range(self.size):
            self._workers.append(self._engine.worker())
            self._prepare(self._workers[-1], self._job(task))

    def _job(self, task: RowTask) -> RowJob:
        context = self._runner.context
        return RowJob(task, context.settings, context.workspace.directory, self._approve)

    def _prepare(self, worker: Worker, job: RowJob) -> None:
        # It leaves no record, so any folder that exists will do.
        self._hand_over(worker, evolve(job, only_prepares=True), None, self._runner.open_folder().path)

    def start(self, row: Row, task: RowTask) -> None:
        directory = self._runner.open_folder().episode_path(task.task.id)
        if self._tracker.claim(row, {}, directory):
            # The worker that was used last comes first, so a pool that is cut down to one row keeps to one browser.
            self._hand_over(self._idle.pop(), self._job(task), row, directory)
        else:
            self._taken.append(row)
        self.running += 1

    def _hand_over(self, worker: Worker, job: RowJob, row: Row | None, directory: Path) -> None:
        def call() -> None:
            try:
                worker.run(job, private_folder(directory))
            except Exception as error:
                self._answers.put(_Answer(worker, job, row, directory, error))
            else:
                self._answers.put(_Answer(worker, job, row, directory, None))

        threading.Thread(target=call, daemon=True).start()

    def wait(self) -> tuple[Row, RowResult | None] | None:
        if self._taken:
            self.running -= 1
            return self._taken.pop(), None
        answer = self._answers.get()
        if answer.error and not isinstance(answer.error, BackendError | OSError):
            raise answer.error
        if answer.row is None:
            self._note_prepared(answer)
            return None
        self.running -= 1
        if answer.error:
            result = _lost(answer)
            self._prepare(answer.worker, answer.job)
        else:
            result = take_result(answer.directory)
            self._idle.append(answer.worker)
        self._runner.open_folder().add(result.episode)
        return answer.row, result

    def _note_prepared(self, answer: _Answer) -> None:
        if not answer.error:
            self._idle.insert(0, answer.worker)
            return
        self._given_up += 1
        if self._given_up == len(self._workers):
            raise BackendError(f"No worker could start. {answer.error}")
        self._warn(f"A worker could not start, so the others take its rows. {answer.error}")

    def close(self) -> None:
        closers = [threading.Thread(target=worker.close, daemon=True) for worker in self._workers]
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join()


def _lost(answer: _Answer) -> RowResult:
    """It counts as a failed row and not as a backend's error, since the other rows can go on."""
    message = f"{CUT_OFF} {answer.error}"
    episode = Episode(answer.directory.name, "failed", "receipt_lost", message, 1, directory=str(answer.directory))
    with suppress(OSError):  # The ledger has what matters.
        episode.save()
    return RowResult(episode, acted=True, wrote=True)
