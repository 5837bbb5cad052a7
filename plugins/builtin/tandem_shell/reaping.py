"""Ending processes with all that they started, also when Tandem itself is killed.

A process that has detached from its parent is still known by a mark in its environment.
"""

import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

import psutil

__all__ = ["MARK", "descendants", "process_scope", "stop"]

MARK = "TANDEM_PROCESS_TREE"
GRACE_SECONDS = 0.5
KILL_SECONDS = 3.0
"""How long to wait for a killed process, which may be stuck on a disk."""
POLL_SECONDS = 0.005


def stop(find: Callable[[], Iterable[psutil.Process]], grace_seconds: float = 0) -> None:
    """End the processes that `find` lists. It is asked until it lists none alive, since they may fork meanwhile.

    With `grace_seconds`, they are first asked to end, in the order listed, and have that long to tidy up.
    """
    if grace_seconds:
        asked = list(find())
        if not asked:
            return
        for process in asked:
            with suppress(psutil.Error):
                process.terminate()
                process.resume()  # A stopped process would not hear it.
        deadline = time.monotonic() + grace_seconds
        while any(map(_is_alive, asked)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
    deadline = time.monotonic() + KILL_SECONDS
    while _kill(find()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def _kill(processes: Iterable[psutil.Process]) -> bool:
    """Whether any of them was alive and could be killed."""
    killed = False
    for process in processes:
        was_alive = _is_alive(process)
        with suppress(psutil.Error):
            process.kill()
            killed |= was_alive
    return killed


def _is_alive(process: psutil.Process) -> bool:
    """Unlike psutil's `wait`, this leaves a child's exit code for its owner to collect."""
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(pid: int) -> list[psutil.Process]:
    """A process's children, theirs and so on. Empty if it has gone."""
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def new_mark() -> str:
    return secrets.token_hex(8)


def with_mark(env: Mapping[str, str], mark: str) -> dict[str, str]:
    """Earlier marks stay, since one tree may lie inside another."""
    return {**env, MARK: f"{env.get(MARK, '')} {mark}"}


def _marked(mark: str) -> list[psutil.Process]:
    everything = psutil.process_iter(["environ"])
    return [process for process in everything if mark in (process.info["environ"] or {}).get(MARK, "")]


def _group(leader: int) -> Iterator[psutil.Process]:
    if os.name != "posix":
        return
    for process in psutil.process_iter():
        with suppress(OSError):
            if os.getpgid(process.pid) == leader:
                yield process


def kill_marked(mark: str) -> None:
    stop(lambda: _marked(mark))


def stop_tree(child: "subprocess.Popen[bytes]", mark: str) -> None:
    """End a child that leads a session of its own, and all that it started."""
    # The family is noted now, since it cannot be traced once the child has gone. The child comes first, so that a
    # shell does not go on to its next command when the present one ends.
    family = []
    if child.returncode is None:
        with suppress(psutil.Error):
            family = [psutil.Process(child.pid), *descendants(child.pid)]
    stop(lambda: dict.fromkeys([*family, *_group(child.pid), *_marked(mark)]), GRACE_SECONDS)
    child.wait()


@contextmanager
def watchdog(env: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a mark and `env` with it. If Tandem dies before the block ends, all that carries the mark is killed."""
    mark = new_mark()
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
def process_scope(env: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield a mark and `env` with it. All that is started in that environment ends with the block, or with Tandem."""
    with watchdog(env) as (mark, marked):
        try:
            yield mark, marked
        finally:
            stop(lambda: _marked(mark), GRACE_SECONDS)


if __name__ == "__main__":
    kill_marked(sys.argv[1])
