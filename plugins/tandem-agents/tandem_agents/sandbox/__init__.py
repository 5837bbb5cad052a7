"""The `command` worker's sandbox: run a program that may write only where it is told.

It is built from parts of Linux that need neither root nor a helper program, and its limits pass to every child.
Only the standard library is used here, because the program is started without site packages.
"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tandem_agents.sandbox import landlock, mounts, permissions

SHARED_MEMORY = Path("/dev/shm")
_START = "import sys; sys.path.append(sys.argv[1]); from tandem_agents.sandbox import main; main(*sys.argv[2:])"


def confined(argv: Sequence[str], writable: Iterable[Path], read_only: Iterable[Path]) -> list[str]:
    """The command line that runs `argv` in the sandbox. `read_only` are exceptions inside `writable`."""
    lists = [json.dumps([str(path) for path in paths]) for paths in (writable, read_only)]
    return [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parents[2]), *lists, *argv]


def _existing(paths: str) -> list[Path]:
    return [Path(path) for path in json.loads(paths) if Path(path).exists()]


def main(writable_json: str, read_only_json: str, *argv: str) -> None:
    writable = _existing(writable_json)
    if SHARED_MEMORY.exists():
        writable.append(SHARED_MEMORY.resolve())
    try:
        # Landlock covers neither chmod nor exceptions inside a writable folder. Read-only mounts cover both.
        if mounts.available():
            mounts.confine(writable, _existing(read_only_json))
        else:
            permissions.confine(writable)
        landlock.confine(writable)
        os.execv(argv[0], argv)
    except OSError as error:
        sys.exit(f"The sandbox could not start {argv[0]}: {error.strerror}")
