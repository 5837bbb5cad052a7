"""Handing jobs to an engine's workers, and taking their records in as they end."""

import queue
import threading
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path

from tandem_core.errors import BackendError
from tandem_core.results import Episode
from tandem_eval import run_directory
from tandem_eval.contracts import Engine, Job, Worker

Outcome = tuple[Episode, str | None]
"""An episode's record, and what went wrong around it."""


def evaluate(engine: Engine, jobs: Sequence[Job], run: Path, workers: int) -> Generator[Outcome, None, None]:
    """Yield each episode as it ends. Closing the iterator stops the workers and removes their environments."""
    waiting = deque(jobs)
    stopping = threading.Event()
    ended: queue.SimpleQueue[Outcome | BaseException] = queue.SimpleQueue()

    def serve(worker: Worker) -> None:
        try:
            while not stopping.is_set():
                try:
                    job = waiting.popleft()
                except IndexError:
                    break
                directory = run_directory.new_episode_folder(run, job)
                problem = None
                try:
                    worker.run(job, directory)
                except BackendError as error:
                    problem = str(error)
                if not stopping.is_set():
                    ended.put((run_directory.final_record(job.id, job.labels, directory, problem), problem))
        except OSError as error:
            ended.put(BackendError(f"Cannot write results to {run}: {error.strerror}. Free some room and run again."))
        except BaseException as error:
            ended.put(error)
        finally:
            worker.close()

    pool = [engine.worker() for _ in range(min(workers, len(jobs)))]
    threads = [threading.Thread(target=serve, args=(worker,), daemon=True) for worker in pool]
    try:
        for thread in threads:
            thread.start()
        for _ in jobs:
            outcome = ended.get()
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    finally:
        stopping.set()
        closers = [threading.Thread(target=worker.close, daemon=True) for worker in pool]
        for thread in closers:
            thread.start()
        for thread in closers + [thread for thread in threads if thread.is_alive()]:
            thread.join()
