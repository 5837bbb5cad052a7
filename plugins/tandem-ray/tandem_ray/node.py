"""What runs on a node: episodes in a process of their own, each record handed back as an archive."""

import shutil
import threading
from pathlib import Path

from tandem_core.errors import BackendError
from tandem_eval.contracts import AnyJob
from tandem_eval.local import LocalWorker


class EpisodeHost:
    """A Ray actor. It lasts for many episodes, so that they can share a browser."""

    def __init__(self) -> None:
        self._worker = LocalWorker()
        self._busy = threading.Lock()

    def run(self, job: AnyJob) -> tuple[bytes, str | None]:
        """The zipped record, and what went wrong around it."""
        directory = self._worker.scratch / job.id
        problem = None
        with self._busy:
            directory.mkdir()
            try:
                self._worker.run(job, directory)
            except BackendError as error:
                problem = str(error)
            archive = Path(shutil.make_archive(str(self._worker.scratch / "record"), "zip", directory))
            shutil.rmtree(directory, ignore_errors=True)
            return archive.read_bytes(), problem

    def close(self) -> None:
        self._worker.close()
        with self._busy:  # An interrupted `run` may have written more since.
            self._worker.close()
