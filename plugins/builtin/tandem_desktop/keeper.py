"""The parent of every process on a desktop, run as a script.

It starts the commands that arrive on standard input and reports their ends on standard output. When that input
closes, as it does even if Tandem is killed, it ends all its descendants and removes the desktop's folder.
"""

import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 3


def _say(**message: object) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(1, json.dumps(message).encode() + b"\n")


def _reap() -> bool:
    """Collect the children that have ended. False once there are none left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            _say(pid=ended[0], code=os.waitstatus_to_exitcode(ended[1]))
    except ChildProcessError:
        return False
    return True


def _serve() -> None:
    children = []  # Held, or `subprocess` would collect them before `_reap` can.
    wake, alarm = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(alarm)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    while True:
        if wake in select.select([0, wake], [], [])[0]:
            if set(os.read(wake, 4096)) != {signal.SIGCHLD}:
                return
            _reap()
            continue
        if not (line := sys.stdin.buffer.readline().strip()):
            return
        request = json.loads(line)
        try:
            with Path(request.pop("log")).open("wb") as log:
                null = subprocess.DEVNULL
                children.append(subprocess.Popen(**request, stdin=null, stdout=log, stderr=log, start_new_session=True))
            _say(started=children[-1].pid)
        except (OSError, ValueError) as error:
            _say(started=None, error=str(error))


def _end_descendants() -> None:
    import psutil

    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline, told = time.monotonic() + GRACE_SECONDS, set()
        while _reap() and time.monotonic() < deadline:
            for process in set(psutil.Process().children(recursive=True)) - told:
                told.add(process)
                with contextlib.suppress(psutil.Error):
                    process.send_signal(number)
                    process.resume()
            time.sleep(0.01)


if __name__ == "__main__":
    # Orphans become this process's children, so a program that forks into the background is ended too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        _serve()
    finally:
        _end_descendants()
        shutil.rmtree(sys.argv[1], ignore_errors=True)
