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
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import psutil

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
GRACE_SECONDS = 3


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def _say(**message: object) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(1, json.dumps(message).encode() + b"\n")


def _reap() -> None:
    """Collect the children that have ended."""
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if not pid:
                return
            _say(pid=pid, code=os.waitstatus_to_exitcode(status))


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
            continue
        line = sys.stdin.buffer.readline()
        if not line.strip():
            return bool(line)
        try:
            children.append(_start(json.loads(line)))
            _say(started=children[-1].pid)
        except (OSError, ValueError) as error:
            _say(started=None, error=str(error))


def _shut_down(folder: str, apps_are_idle: bool) -> None:
    # Imported only now, since the desktop waits for this script to start.
    from tandem_desktop.processes import await_idle
    from tandem_shell.reaping import descendants, stop

    me = os.getpid()
    leftovers = []
    try:
        if not apps_are_idle:  # Let a save finish.
            await_idle(lambda: [process.pid for process in descendants(me)], GRACE_SECONDS)
        leftovers = _office_leftovers(descendants(me), folder)
    finally:
        stop(lambda: descendants(me), GRACE_SECONDS)
        _reap()
        shutil.rmtree(folder, ignore_errors=True)
        for path in leftovers:
            path.unlink(missing_ok=True)


def _office_leftovers(processes: "list[psutil.Process]", folder: str) -> list[Path]:
    """What LibreOffice leaves unless it is quit from within: its socket, and its locks beside the user's documents."""
    import psutil

    found = []
    for process in processes:
        with contextlib.suppress(psutil.Error, OSError):
            if process.name() == "soffice.bin":
                sockets = (str(link.laddr) for link in process.net_connections("unix"))
                found += [Path(path) for path in sockets if "/OSL_PIPE_" in path]
                locks = (Path(file.path).with_name(f".~lock.{Path(file.path).name}#") for file in process.open_files())
                # A lock names the settings of the instance that made it.
                found += [lock for lock in locks if lock.exists() and Path(folder).name.encode() in lock.read_bytes()]
    return found


if __name__ == "__main__":
    # Orphans become this process's children, so a program that forks into the background is ended too.
    _prctl(PR_SET_CHILD_SUBREAPER, 1)
    said_goodbye = False
    try:
        said_goodbye = _serve()
    finally:
        _shut_down(sys.argv[1], apps_are_idle=said_goodbye)
