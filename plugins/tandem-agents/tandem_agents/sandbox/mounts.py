"""A private view of the file system, in which all is read-only except the folders that are named."""

import os
import struct
from collections.abc import Sequence
from pathlib import Path

from tandem_agents.sandbox.libc import call

CLONE_NEWNS = 0x20000
CLONE_NEWUSER = 0x10000000
MS_BIND = 0x1000
MS_REC = 0x4000
MS_PRIVATE = 0x40000
OPEN_TREE = 428
MOVE_MOUNT = 429
MOUNT_SETATTR = 442
AT_FDCWD = -100
AT_RECURSIVE = 0x8000
OPEN_TREE_CLONE = 1
MOVE_MOUNT_F_EMPTY_PATH = 4
MOUNT_ATTR_RDONLY = 1
PR_CAPBSET_DROP = 24
CAP_SYS_ADMIN = 21


def available() -> bool:
    """Whether private mounts are allowed here. A child process tries, since a failed attempt cannot be undone."""
    child = os.fork()
    if child == 0:
        try:
            confine([], [])
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def confine(writable: Sequence[Path], read_only: Sequence[Path]) -> None:
    directory = Path.cwd()
    _enter_namespace()
    call("mount", b"none", b"/", 0, MS_REC | MS_PRIVATE, 0)
    # Copies of the writable mounts are taken first, and put back on top of the read-only ones.
    copies = {
        path: call("syscall", OPEN_TREE, AT_FDCWD, bytes(path), OPEN_TREE_CLONE | AT_RECURSIVE | os.O_CLOEXEC)
        for path in sorted(set(writable))
    }
    _make_read_only(Path("/"))
    for path, copy in copies.items():
        call("syscall", MOVE_MOUNT, copy, b"", AT_FDCWD, bytes(path), MOVE_MOUNT_F_EMPTY_PATH)
    # A mount point cannot be renamed, so `.git` cannot be swapped for a copy with other hooks.
    for folder in sorted({path.parent for path in read_only if path.parent.name == ".git"}):
        _bind(folder)
    for path in sorted(read_only):
        _bind(path)
        _make_read_only(path)
    os.chdir(directory)  # The old working directory lies in the mount underneath.
    call("prctl", PR_CAPBSET_DROP, CAP_SYS_ADMIN, 0, 0, 0)  # Or a program run by root could undo all this.


def _enter_namespace() -> None:
    user = os.geteuid()
    group = os.getegid()
    try:
        call("unshare", CLONE_NEWNS)
    except PermissionError:
        call("unshare", CLONE_NEWUSER | CLONE_NEWNS)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _bind(path: Path) -> None:
    call("mount", bytes(path), bytes(path), 0, MS_BIND | MS_REC, 0)


def _make_read_only(path: Path) -> None:
    attributes = struct.pack("=4Q", MOUNT_ATTR_RDONLY, 0, 0, 0)
    call("syscall", MOUNT_SETATTR, AT_FDCWD, bytes(path), AT_RECURSIVE, attributes, len(attributes))
