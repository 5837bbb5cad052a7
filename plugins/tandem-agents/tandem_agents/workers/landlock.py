"""Run a program that may write only where it is told: `python landlock.py WRITABLE... -- PROGRAM ARGUMENT...`.

Landlock is part of Linux and needs neither root nor a helper program. The limit passes to every child.
"""

import ctypes
import os
import struct
import sys
from pathlib import Path

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PR_SET_NO_NEW_PRIVS = 38
FILE_RIGHTS = 1 << 1 | 1 << 14  # write, truncate
FOLDER_RIGHTS = FILE_RIGHTS | 0b11_1111_1111 << 4  # and remove, make and move entries of every kind
DEVICES = ("/dev/null", "/dev/zero", "/dev/ptmx", "/dev/pts", "/dev/tty", "/dev/shm")


def available() -> bool:
    """Before its third version (Linux 6.2) Landlock cannot stop a file from being truncated."""
    return sys.platform == "linux" and int(ctypes.CDLL(None).syscall(CREATE_RULESET, None, ctypes.c_long(0), 1)) >= 3


def _confine(writable: list[str]) -> None:
    libc = ctypes.CDLL(None, use_errno=True)

    def call(function: str, *arguments: int | bytes) -> int:
        result: int = libc[function](*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
        if result < 0:
            sys.exit(f"The sandbox could not be set up: {os.strerror(ctypes.get_errno())}")
        return result

    ruleset = call("syscall", CREATE_RULESET, struct.pack("=Q", FOLDER_RIGHTS), 8, 0)
    for path in filter(Path.exists, map(Path, (*writable, *DEVICES))):
        rule = struct.pack("=Qi", FOLDER_RIGHTS if path.is_dir() else FILE_RIGHTS, os.open(path, os.O_PATH))
        call("syscall", ADD_RULE, ruleset, 1, rule, 0)
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("syscall", RESTRICT_SELF, ruleset, 0)


if __name__ == "__main__":
    split = sys.argv.index("--")
    _confine(sys.argv[1:split])
    os.execv(sys.argv[split + 1], sys.argv[split + 1 :])
