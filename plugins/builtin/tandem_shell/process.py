"""Running a program with bounded output and a deadline, at which all that it started is killed."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from tandem_core.errors import BackendError
from tandem_core.protocol import Receipt
from tandem_shell.lifeline import GRACE_SECONDS, kill_marked, lifeline

OUTPUT_LIMIT = 12_000
DRAIN_SECONDS = 0.2


class _Tail(threading.Thread):
    """Reads a pipe to its end and keeps the last `limit` characters."""

    def __init__(self, pipe: IO[bytes] | None, limit: int) -> None:
        super().__init__(daemon=True)
        self._pipe, self._limit, self._data, self._dropped = pipe, limit, bytearray(), False
        self.start()

    def run(self) -> None:
        assert self._pipe
        with self._pipe:
            while chunk := os.read(self._pipe.fileno(), 1 << 16):
                self._data += chunk
                self._dropped |= len(self._data) > 4 * self._limit
                del self._data[: -4 * self._limit]

    def result(self) -> tuple[str, bool]:
        self.join(DRAIN_SECONDS)  # A program left in the background may hold the pipe open for ever.
        text = bytes(self._data).decode(errors="replace")
        if not self._dropped and len(text) <= self._limit:
            return text, False
        # The cut may fall inside a secret, whose second half no mask would know.
        return re.sub(r"^\S{1,500}", "", text[-self._limit :]), True


def kill_tree(process: "subprocess.Popen[Any]", mark: str) -> None:
    """End the process and all that it started. One that has detached is known by the mark in its environment."""
    family = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    with suppress(OSError, subprocess.TimeoutExpired):  # A moment for traps to remove their lock files.
        os.killpg(process.pid, signal.SIGTERM) if os.name == "posix" else process.terminate()
        process.wait(GRACE_SECONDS)
        psutil.wait_procs(family, GRACE_SECONDS)
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    kill_marked(mark)
    process.wait()


def run_process(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    limit: int = OUTPUT_LIMIT,
) -> Receipt:
    """`delivered` with its exit code, or `failed` if it timed out or could not start."""
    if any("\0" in text for text in (*argv, *(env or {}).values())):
        return Receipt("failed", "a command and its values cannot hold a NUL character")
    with lifeline(os.environ if env is None else env) as (mark, env), tempfile.TemporaryFile() as given:
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        try:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                argv, stdin=given, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
            )
        except (OSError, ValueError) as error:
            return Receipt("failed", f"{argv[0]} could not start: {error}")
        try:
            tails = _Tail(process.stdout, limit), _Tail(process.stderr, limit)
            waiter = threading.Thread(target=process.wait, daemon=True)  # wait(timeout) would poll, and answer late.
            waiter.start()
            waiter.join(timeout)
        finally:
            if timed_out := process.returncode is None:
                kill_tree(process, mark)
    (stdout, cut_out), (stderr, cut_err) = (tail.result() for tail in tails)
    if timed_out:
        return Receipt("failed", f"timed out after {timeout:g} s and was killed", None, stdout, stderr)
    note = f"only the last {limit:,} characters of the output were kept" if cut_out or cut_err else ""
    return Receipt("delivered", note, process.returncode, stdout, stderr)


def run_shell(command: str, **options: Any) -> Receipt:
    """`run_process` for a command line."""
    bash = shutil.which("bash")
    if bash is None:
        raise BackendError("Commands run in bash, which is not on the PATH. Install it (on Windows, Git for Windows).")
    return run_process([bash, "-lc", command], **options)
