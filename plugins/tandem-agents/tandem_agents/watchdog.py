"""Leave no process of a job behind, even if Tandem itself is killed.

A small process waits on a pipe. When that closes, for whatever reason, it kills each process that carries the
job's mark in its environment and removes the job's scratch folder.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

MARK = "TANDEM_AGENTS_JOB"


@contextmanager
def watched(env: dict[str, str]) -> Iterator[tuple[Path, dict[str, str]]]:
    """Yield a scratch folder, and `env` with the mark that makes a process part of the job."""
    scratch = tempfile.mkdtemp(prefix="tandem-job-")
    argv = [sys.executable, "-P", "-m", __name__, scratch]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=env, start_new_session=True):
        yield Path(scratch), env | {MARK: scratch}


def _kill_marked(scratch: str) -> int:
    killed = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK) == scratch:
                process.kill()
                killed += 1
    return killed


if __name__ == "__main__":
    sys.stdin.read()
    # A process may fork between the scan and the kill.
    for _ in range(20):
        if not _kill_marked(sys.argv[1]):
            break
    shutil.rmtree(sys.argv[1], ignore_errors=True)
