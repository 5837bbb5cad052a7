"""A worker process. Jobs arrive on standard input, and each is answered with one line: why it failed, or null.

When that input closes, as it does even if the parent is killed, the worker removes its environment and ends.
"""

import json
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from tandem_core.errors import TandemError
from tandem_eval.episode import Episodes, interrupt


class _Inbox(threading.Thread):
    def __init__(self, pipe: IO[bytes], episodes: Episodes, scratch: Path) -> None:
        super().__init__(daemon=True)
        self._pipe, self._episodes, self._scratch = pipe, episodes, scratch
        self.jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def run(self) -> None:
        grace = 0.0
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                grace, payload = pickle.load(self._pipe)
                self.jobs.put(payload)
        self._episodes.stopping.set()
        interrupt()
        time.sleep(grace or 5)  # Still here: the main thread is stuck, and there may be no parent to end it.
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)
        os._exit(1)


def main(scratch: Path) -> None:
    # The pipes move aside, so that nothing that an episode prints or reads can touch them.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    episodes = Episodes()
    inbox = _Inbox(jobs, episodes, scratch)
    try:
        inbox.start()
        while True:
            payload, problem = inbox.jobs.get(), None
            try:
                episodes.run(*pickle.loads(payload))
            except TandemError as error:
                problem = str(error)
            answers.write(json.dumps(problem).encode() + b"\n")
    except (KeyboardInterrupt, BrokenPipeError):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    finally:
        episodes.close()
        if episodes.stopping.is_set():
            shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
