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
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 3


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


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


def _start(request: dict[str, Any]) -> subprocess.Popen[bytes]:
    with Path(request.pop("log")).open("wb") as log:
        return subprocess.Popen(
            **request,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=lambda: _prctl(PR_SET_PDEATHSIG, signal.SIGTERM),  # For when even this process is killed.
        )


def _serve() -> bool:
    """True if Tandem said goodbye, which it does only once the apps are idle."""
    children = []  # Held, or `subprocess` would collect them before `_reap` can.
    wake, alarm = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(alarm)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    while True:
        if wake in select.select([0, wake], [], [])[0]:
            if set(os.read(wake, 4096)) != {signal.SIGCHLD}:
                return False
            _reap()
        elif not (line := sys.stdin.buffer.readline()).strip():
            return bool(line)
        else:
            try:
                children.append(_start(json.loads(line)))
                _say(started=children[-1].pid)
            except (OSError, ValueError) as error:
                _say(started=None, error=str(error))


def _let_saves_finish() -> None:
    from tandem_desktop.processes import await_idle, descendants

    await_idle(lambda: descendants(os.getpid()), GRACE_SECONDS)


def _office_litter(folder: str) -> list[Path]:
    """What LibreOffice leaves unless it is quit from within: its socket, and its locks beside the user's documents."""
    import psutil

    litter = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error, OSError):
            if process.name() == "soffice.bin":
                litter += [
                    Path(path) for link in process.net_connections("unix") if "/OSL_PIPE_" in (path := str(link.laddr))
                ]
                locks = (Path(file.path).with_name(f".~lock.{Path(file.path).name}#") for file in process.open_files())
                # A lock names the settings of the instance that made it.
                litter += [lock for lock in locks if lock.exists() and Path(folder).name.encode() in lock.read_bytes()]
    return litter


def _end_descendants() -> None:
    import psutil

    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + GRACE_SECONDS
        told: set[psutil.Process] = set()
        while _reap() and time.monotonic() < deadline:
            for process in set(psutil.Process().children(recursive=True)) - told:
                told.add(process)
                with contextlib.suppress(psutil.Error):
                    process.send_signal(number)
                    process.resume()
            time.sleep(0.01)


if __name__ == "__main__":
    # Orphans become this process's children, so a program that forks into the background is ended too.
    _prctl(PR_SET_CHILD_SUBREAPER, 1)
    try:
        if not _serve():
            _let_saves_finish()
    finally:
        litter = _office_litter(sys.argv[1])
        _end_descendants()
        shutil.rmtree(sys.argv[1], ignore_errors=True)
        for path in litter:
            path.unlink(missing_ok=True)
