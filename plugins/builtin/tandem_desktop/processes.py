"""Programs started through the supervisor, which lets none of them outlive Tandem."""

import contextlib
import json
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from tandem_core.errors import BackendError
from tandem_shell.reaping import descendants

MAX_TEMP_PATH = 30
T = TypeVar("T")
SUPERVISOR_SECONDS = 30
_STATUS = re.compile(rb"(?:\nState|ctxt_switches):\s+(\w+)")


@frozen
class Program:
    name: str
    pid: int
    log: Path

    def output(self) -> str:
        return self.log.read_text(errors="replace")


def wait_for(probe: Callable[[], T], seconds: float) -> T:
    """The first true answer of `probe`, or its last one when the time is up."""
    deadline = time.monotonic() + seconds
    while not (found := probe()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return found


def _threads(pids: Collection[int]) -> list[tuple[bytes, ...]]:
    """Each thread's state, and how often it has left a core."""
    found = []
    for pid in pids:
        with contextlib.suppress(OSError):
            found += [tuple(_STATUS.findall((t / "status").read_bytes())) for t in Path(f"/proc/{pid}/task").iterdir()]
    return found


def working(pids: Collection[int]) -> bool:
    """Whether any thread of these processes runs, or waits for a core or the disk.

    Work that passes from one to the next could slip through a single sample, so two must agree.
    """
    threads = _threads(pids)
    return any(b"R" in thread or b"D" in thread for thread in threads) or threads != _threads(pids)


def await_idle(pids: Callable[[], Collection[int]], seconds: float) -> None:
    """Wait until the processes have been idle for several samples in a row."""
    idle = 0
    deadline = time.monotonic() + seconds
    while idle < 4 and time.monotonic() < deadline:
        idle = 0 if working(pids()) else idle + 1
        time.sleep(0.01)


class Processes:
    """Owns `folder`, a private temporary folder that is removed along with the programs."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        # The buses' sockets lie in this folder, and a socket's path may have only about 100 bytes.
        short = len(tempfile.gettempdirb()) <= MAX_TEMP_PATH
        self.folder = Path(tempfile.mkdtemp(prefix="tandem-desktop-", dir=None if short else "/tmp"))
        argv = [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py")), str(self.folder)]
        pipe = subprocess.PIPE
        self._supervisor = subprocess.Popen(argv, stdin=pipe, stdout=pipe, bufsize=0, env=env, start_new_session=True)
        self.supervisor_pid = self._supervisor.pid
        self._codes: dict[int, int] = {}
        self._count = 0

    def start(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> Program:
        self._count += 1
        log = self.folder / f"{self._count}.log"
        request = {"args": list(argv), "env": dict(env), "cwd": str(cwd), "log": str(log)}
        assert self._supervisor.stdin
        with contextlib.suppress(BrokenPipeError):
            self._supervisor.stdin.write(json.dumps(request).encode() + b"\n")
        while (reply := self._read(SUPERVISOR_SECONDS)) and "started" not in reply:
            pass
        if not reply.get("started"):
            raise BackendError(f"Cannot start {argv[0]}: {reply.get('error', 'the process that starts apps is gone')}.")
        return Program(Path(argv[0]).name, reply["started"], log)

    def exit_code(self, program: Program) -> int | None:
        """None while it runs; negative if a signal ended it."""
        while self._read(0):
            pass
        return self._codes.get(program.pid)

    def describe_exit(self, program: Program) -> str:
        """How a program ended, with the last of what it printed."""
        code = self.exit_code(program) or 0
        number = -code if code < 0 else code - 128  # A launcher script passes a signal on as a code above 128.
        how = f"crashed ({signal.strsignal(number)})" if 0 < number < 32 else f"ended with exit code {code}"
        said = " ".join(program.output()[-400:].split())
        return f"{program.name} {how}" + (f', having printed "{said}"' if said else "")

    def pids(self) -> set[int]:
        """Every process started here that still runs, and all that they started."""
        return {process.pid for process in descendants(self.supervisor_pid)}

    def close(self) -> None:
        if self._supervisor.returncode is None:
            # An empty line, because a fork of this process may hold the pipe open.
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._supervisor.communicate(b"\n", SUPERVISOR_SECONDS)

    def _read(self, seconds: float) -> dict[str, Any]:
        out = self._supervisor.stdout
        assert out
        message: dict[str, Any] = json.loads((select.select([out], [], [], seconds)[0] and out.readline()) or "{}")
        if "code" in message:
            self._codes[message["pid"]] = message["code"]
        return message
