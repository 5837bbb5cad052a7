"""The default engine: worker processes on this machine, each replaced when it crashes or hangs."""

import json
import os
import pickle
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_core.options import NoOptions
from tandem_eval.contracts import AnyJob
from tandem_shell.reaping import new_mark, stop_tree

__all__ = ["LocalWorker", "default_workers"]

MAX_DEFAULT_WORKERS = 4


def default_workers() -> int:
    """How many episodes this machine runs at a time unless the user says."""
    return min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)


class _Process:
    """A worker process, whose temporary files all go to a folder inside `root`."""

    def __init__(self, root: Path) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="", dir=root))
        self.grace = 10.0
        self._mark = new_mark()
        self._ending = threading.Lock()
        self._log = self.scratch / "worker.log"
        env = os.environ | {"TMPDIR": str(self.scratch)}
        argv = [sys.executable, "-P", "-m", "tandem_eval.worker", str(root), self._mark]
        pipe = subprocess.PIPE
        with self._log.open("wb") as log:
            # In a session of its own, Ctrl-C reaches it once, through `end`, and cannot cut its clean-up short.
            self._child = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=log, env=env, start_new_session=True)

    def ask(self, payload: bytes) -> bytes:
        """The answer, or nothing if the process has ended."""
        assert self._child.stdin and self._child.stdout
        with suppress(OSError, ValueError):
            self._child.stdin.write(pickle.dumps((self.grace, payload)))
            self._child.stdin.flush()
            return self._child.stdout.readline()
        return b""

    def last_words(self) -> str:
        with suppress(OSError):
            return "".join(self._log.read_text(errors="replace").strip().splitlines()[-1:])[:300]
        return ""

    def end(self) -> int:
        """Let it clean up, then end whatever is left. Returns its exit code."""
        assert self._child.stdin and self._child.stdout
        with self._ending:
            if not self._child.stdout.closed:
                with suppress(OSError), self._child.stdin:
                    self._child.stdin.write(pickle.dumps(None))
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(self.grace)
                stop_tree(self._child, self._mark)
                self._child.stdout.close()
                shutil.rmtree(self.scratch, ignore_errors=True)
        return self._child.returncode


class LocalWorker:
    """A `Worker` that runs episodes in a child process. Another engine can run one on each of its machines."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self.scratch = Path(tempfile.mkdtemp(prefix="tandem-"))
        """Removed with the worker, even if this process is killed during an episode."""
        self._closed = False
        self._lock = threading.Lock()

    def _started(self) -> _Process:
        with self._lock:
            if self._closed:
                raise BackendError("The run was interrupted.")
            self._process = self._process or _Process(self.scratch)
            return self._process

    def run(self, job: AnyJob, directory: Path) -> None:
        process = self._started()
        folder = directory / "workspace" if job.keep else process.scratch / f"home-{secrets.token_hex(3)}"
        folder.mkdir(parents=True)
        process.grace = job.grace
        hung = threading.Event()

        def give_up() -> None:
            hung.set()
            process.end()

        watchdog = threading.Timer(job.limit, give_up)
        watchdog.daemon = True
        watchdog.start()
        try:
            answer = process.ask(pickle.dumps((job, directory, folder)))
        finally:
            watchdog.cancel()
        if not answer or hung.is_set():
            said = process.last_words()
            code = process.end()
            self._process = None
            if hung.is_set():
                raise BackendError(f"The episode hung, and was stopped after {job.limit:g} s.")
            raise BackendError(f"The worker ended with exit code {code}. {said}".strip())
        if not job.keep:
            shutil.rmtree(folder, ignore_errors=True)
        if problem := json.loads(answer):
            raise BackendError(problem)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            process = self._process
        if process:
            process.end()
        shutil.rmtree(self.scratch, ignore_errors=True)


class LocalEngine:
    heeds_may_repeat = True

    def __init__(self, options: NoOptions, context: Context) -> None:
        pass

    def capacity(self) -> int:
        return default_workers()

    def worker(self) -> LocalWorker:
        return LocalWorker()
