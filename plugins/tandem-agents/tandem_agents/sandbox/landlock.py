"""Landlock, which limits where a process may write, create, move and delete."""

import os
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

from tandem_agents.sandbox.libc import call, forbid_new_privileges

CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
FILE_RIGHTS = 1 << 1 | 1 << 14  # write, truncate
FOLDER_RIGHTS = FILE_RIGHTS | 0b11_1111_1111 << 4  # and remove, make and move entries of every kind
DEVICES = ("/dev/null", "/dev/zero", "/dev/ptmx", "/dev/pts", "/dev/tty")


def available() -> bool:
    """Before its third version (Linux 6.2) Landlock cannot stop a file from being truncated."""
    try:
        return sys.platform == "linux" and call("syscall", CREATE_RULESET, 0, 0, 1) >= 3
    except OSError:
        return False


def confine(writable: Sequence[Path]) -> None:
    ruleset = call("syscall", CREATE_RULESET, struct.pack("=Q", FOLDER_RIGHTS), 8, 0)
    for path in filter(Path.exists, [*writable, *map(Path, DEVICES)]):
        rule = struct.pack("=Qi", FOLDER_RIGHTS if path.is_dir() else FILE_RIGHTS, os.open(path, os.O_PATH))
        call("syscall", ADD_RULE, ruleset, 1, rule, 0)
    forbid_new_privileges()
    call("syscall", RESTRICT_SELF, ruleset, 0)
