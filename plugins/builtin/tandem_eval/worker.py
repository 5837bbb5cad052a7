"""A worker process. Jobs arrive on standard input, and each is answered with one line: why it failed, or null.

A job of None ends the worker, and so does the end of that input, which means that the parent was killed.
"""

import json
import os
import pickle
import pkgutil
import queue
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tandem_core.errors import TandemError
from tandem_eval.contracts import Handler
from tandem_eval.episode import interrupt
from tandem_shell.reaping import MARK, kill_marked, with_mark


class _Inbox(threading.Thread):
    def __init__(self, pipe: IO[bytes], scratch: Path) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self.stopping = threading.Event()
        self._scratch = scratch
        self.jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._orphaned = False
        self._parent = os.getppid()

    def run(self) -> None:
        grace = 10.0
        try:
            while message := pickle.load(self._pipe):
                grace, payload = message
                self.jobs.put(payload)
        except (EOFError, pickle.UnpicklingError):
            self._orphaned = True
        self.stopping.set()
        interrupt()
        time.sleep(grace)  # Still here: the main thread is stuck.
        self.sweep()
        os._exit(1)

    def sweep(self) -> None:
        """Do what the parent would have done."""
        if self._orphaned or os.getppid() != self._parent:
            kill_marked(os.environ[MARK].split()[-1])
            shutil.rmtree(self._scratch, ignore_errors=True)


def main(scratch: Path, mark: str) -> None:
    os.environ.update(with_mark(os.environ, mark))  # By this, all that the worker starts can be found.
    # The pipes move aside, so that nothing that an episode prints or reads can touch them.
    jobs = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    handlers: dict[str, Handler] = {}
    inbox = _Inbox(jobs, scratch)
    try:
        inbox.start()
        while True:
            job, directory, folder = pickle.loads(inbox.jobs.get())
            if job.handler not in handlers:
                handlers[job.handler] = pkgutil.resolve_name(job.handler)(inbox.stopping)
            problem = None
            try:
                handlers[job.handler].run(job, directory, folder)
            except TandemError as error:
                problem = str(error)
            with suppress(BrokenPipeError):  # The inbox is about to notice too.
                answers.write(json.dumps(problem).encode() + b"\n")
    except KeyboardInterrupt:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    finally:
        try:
            for handler in handlers.values():
                handler.close()
        finally:
            inbox.sweep()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
