"""What runs on a node: one episode, in a process of its own, whose record is handed back as an archive."""

import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from tandem_core.errors import BackendError
from tandem_eval.contracts import Job
from tandem_eval.local import LocalWorker


def run_episode(job: Job) -> tuple[bytes, str | None]:
    """The zipped record, and what went wrong around it."""
    worker, pool, problem = LocalWorker(), ThreadPoolExecutor(1), None
    try:
        directory = worker.scratch / job.id
        directory.mkdir()
        running = pool.submit(worker.run, job, directory)
        while not running.done():  # In short waits, since Ray's cancellation does not break into a blocking call.
            wait([running], 0.2)
        try:
            running.result()
        except BackendError as error:
            problem = str(error)
        return Path(shutil.make_archive(str(worker.scratch / "record"), "zip", directory)).read_bytes(), problem
    finally:
        worker.close()
        pool.shutdown()
