"""Ending a command's processes, also when Tandem itself is killed. They are known by a mark in their environment."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import psutil

MARK = "TANDEM_PROCESS_TREE"
MAX_SWEEPS = 20
GRACE_SECONDS = 0.5


def with_mark(env: Mapping[str, str], mark: str) -> dict[str, str]:
    """Earlier marks stay, since one tree may lie inside another."""
    return {**env, MARK: f"{env.get(MARK, '')} {mark}"}


def _marked(mark: str) -> list[psutil.Process]:
    return [p for p in psutil.process_iter(["environ"]) if mark in (p.info["environ"] or {}).get(MARK, "")]


def kill_marked(mark: str) -> None:
    for _ in range(MAX_SWEEPS):  # A process may fork between the scan and the kill.
        if not (marked := _marked(mark)):
            return
        for process in marked:
            with suppress(psutil.Error):
                process.kill()


@contextmanager
def lifeline(env: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a mark and `env` with it. If Tandem dies before the block ends, all that carries the mark is killed."""
    mark = secrets.token_hex(8)
    marked = with_mark(env, mark)
    if os.name != "posix":
        yield mark, marked
        return
    # A shell does the waiting, because it starts in a millisecond. Python starts only if the pipe breaks.
    argv = ["/bin/sh", "-c", 'read _ || exec "$@"', "sh", sys.executable, "-P", "-m", __name__, mark]
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, env=env, start_new_session=True
    ) as watcher:
        try:
            yield mark, marked
        finally:
            watcher.communicate(b"\n")


@contextmanager
def enclosure(env: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """A `lifeline` whose processes also end with the block, after a moment to tidy up."""
    with lifeline(env) as (mark, marked):
        try:
            yield mark, marked
        finally:
            if left := _marked(mark):
                for process in left:
                    with suppress(psutil.Error):
                        process.terminate()
                psutil.wait_procs(left, GRACE_SECONDS)
                kill_marked(mark)


if __name__ == "__main__":
    kill_marked(sys.argv[1])
