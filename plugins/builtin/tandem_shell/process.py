"""Running a program with bounded output and a deadline, at which all that it started is killed."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from tandem_core.errors import BackendError
from tandem_core.protocol import Receipt
from tandem_shell.reaping import stop_tree, watchdog

__all__ = ["OUTPUT_LIMIT", "run_process", "run_shell"]

OUTPUT_LIMIT = 12_000
"""How many characters of each output a receipt keeps, unless `limit` says otherwise."""
DRAIN_SECONDS = 0.2


class _Tail(threading.Thread):
    """Reads a pipe to its end and keeps the last `limit` characters."""

    def __init__(self, pipe: IO[bytes] | None, limit: int) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._limit = limit
        self._data = bytearray()
        self._dropped = False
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


def run_process(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: Path | str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    limit: int = OUTPUT_LIMIT,
) -> Receipt:
    """Run a program to its end. The receipt is `delivered` with its exit code, or `failed` after a timeout or no start.

    Only the last `limit` characters of each output are kept, and the receipt's message then says so. `env` replaces
    this process's environment: pass `context.child_env()`, which holds no keys.
    """
    if any("\0" in text for text in (*argv, *(env or {}).values())):
        return Receipt("failed", "a command and its values cannot hold a NUL character")
    with watchdog(os.environ if env is None else env) as (mark, env), tempfile.TemporaryFile() as given:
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
            output = _Tail(process.stdout, limit)
            errors = _Tail(process.stderr, limit)
            waiter = threading.Thread(target=process.wait, daemon=True)  # wait(timeout) would poll, and answer late.
            waiter.start()
            waiter.join(timeout)
        finally:
            timed_out = process.returncode is None
            if timed_out:
                stop_tree(process, mark)
    stdout, cut_out = output.result()
    stderr, cut_err = errors.result()
    if timed_out:
        return Receipt("failed", f"timed out after {timeout:g} s and was killed", None, stdout, stderr)
    note = f"only the last {limit:,} characters of the output were kept" if cut_out or cut_err else ""
    return Receipt("delivered", note, process.returncode, stdout, stderr)


def run_shell(command: str, **options: Any) -> Receipt:
    """`run_process` for a command line, which runs in `bash -lc`."""
    bash = shutil.which("bash")
    if bash is None:
        raise BackendError("Commands run in bash, which is not on the PATH. Install it (on Windows, Git for Windows).")
    return run_process([bash, "-lc", command], **options)
