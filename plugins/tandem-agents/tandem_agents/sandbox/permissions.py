"""Where mounts are not allowed: keep chmod, chown and setxattr inside the writable folders, with seccomp.

The kernel holds each such call until a supervising process has looked at its path.
"""

import ctypes
import errno
import os
import re
import struct
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tandem_agents.sandbox.libc import call, forbid_new_privileges


class Signature(NamedTuple):
    """Which of a system call's arguments name its file."""

    descriptor: int | None
    path: int | None
    flags: int | None = None
    follows_links: bool = True


BY_PATH = Signature(None, 0)
BY_LINK = Signature(None, 0, follows_links=False)
BY_DESCRIPTOR = Signature(0, None)
FCHMODAT = Signature(0, 1)
FCHMODAT2 = Signature(0, 1, flags=3)
FCHOWNAT = Signature(0, 1, flags=4)
SECCOMP = {"x86_64": 317, "aarch64": 277}
CALLS = {
    "x86_64": {
        90: BY_PATH,  # chmod
        91: BY_DESCRIPTOR,  # fchmod
        92: BY_PATH,  # chown
        93: BY_DESCRIPTOR,  # fchown
        94: BY_LINK,  # lchown
        188: BY_PATH,  # setxattr
        189: BY_LINK,  # lsetxattr
        190: BY_DESCRIPTOR,  # fsetxattr
        260: FCHOWNAT,
        268: FCHMODAT,
        452: FCHMODAT2,
    },
    "aarch64": {
        5: BY_PATH,  # setxattr
        6: BY_LINK,  # lsetxattr
        7: BY_DESCRIPTOR,  # fsetxattr
        52: BY_DESCRIPTOR,  # fchmod
        53: FCHMODAT,
        54: FCHOWNAT,
        55: BY_DESCRIPTOR,  # fchown
        452: FCHMODAT2,
    },
}
AT_FDCWD = -100
AT_SYMLINK_NOFOLLOW = 0x100
PATH_MAX = 4096
BPF_LOAD = 0x20
BPF_JUMP_IF_EQUAL = 0x15
BPF_RETURN = 0x06
RETURN_ALLOW = 0x7FFF0000
RETURN_NOTIFY = 0x7FC00000
SET_MODE_FILTER = 1
FLAG_NEW_LISTENER = 8
IOCTL_RECEIVE = 0xC0502100
IOCTL_SEND = 0xC0182101
FLAG_CONTINUE = 1
NOTIFICATION = struct.Struct("=QIIiIQ6Q")
RESPONSE = struct.Struct("=QqiI")


def confine(writable: Sequence[Path]) -> None:
    """Returns in a child process. The caller's own process supervises it, and exits with its status."""
    machine = os.uname().machine
    if machine not in CALLS:
        raise OSError(errno.ENOSYS, f"on {machine} it needs user namespaces")
    listener = _install_filter(SECCOMP[machine], CALLS[machine])
    child = os.fork()
    if child == 0:
        os.close(listener)
        return
    threading.Thread(target=_supervise, args=(listener, CALLS[machine], writable), daemon=True).start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(code if code >= 0 else 128 - code)


def _install_filter(seccomp: int, numbers: Collection[int]) -> int:
    instructions = [(BPF_LOAD, 0, 0, 0)]
    for number in numbers:
        instructions += [(BPF_JUMP_IF_EQUAL, 0, 1, number), (BPF_RETURN, 0, 0, RETURN_NOTIFY)]
    instructions.append((BPF_RETURN, 0, 0, RETURN_ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *one) for one in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    forbid_new_privileges()
    return call("syscall", seccomp, SET_MODE_FILTER, FLAG_NEW_LISTENER, program)


def _supervise(listener: int, calls: dict[int, Signature], writable: Sequence[Path]) -> None:
    while True:
        with suppress(OSError):  # The caller may be interrupted or killed while it waits.
            buffer = ctypes.create_string_buffer(NOTIFICATION.size)
            call("ioctl", listener, IOCTL_RECEIVE, ctypes.addressof(buffer))
            request, pid, _, number, _, _, *arguments = NOTIFICATION.unpack(buffer.raw)
            if _allowed(pid, calls[number], arguments, writable):
                call("ioctl", listener, IOCTL_SEND, RESPONSE.pack(request, 0, 0, FLAG_CONTINUE))
            else:
                call("ioctl", listener, IOCTL_SEND, RESPONSE.pack(request, 0, -errno.EPERM, 0))


def _allowed(pid: int, signature: Signature, arguments: Sequence[int], writable: Sequence[Path]) -> bool:
    try:
        file = _file(pid, signature, arguments)
    except (OSError, OverflowError, RuntimeError, ValueError):
        return False
    return any(file.is_relative_to(folder) for folder in writable)


def _file(pid: int, signature: Signature, arguments: Sequence[int]) -> Path:
    """The real path of the file that a call is about."""
    descriptor = AT_FDCWD if signature.descriptor is None else ctypes.c_int(arguments[signature.descriptor]).value
    base = Path(f"/proc/{pid}/cwd" if descriptor == AT_FDCWD else f"/proc/{pid}/fd/{descriptor}")
    name = "" if signature.path is None else _read_string(pid, arguments[signature.path])
    path = base / re.sub(r"^/proc/self/", f"/proc/{pid}/", name)
    flags = 0 if signature.flags is None else arguments[signature.flags]
    follows_links = signature.follows_links and not flags & AT_SYMLINK_NOFOLLOW
    if name and not follows_links and path.is_symlink():
        return path.parent.resolve() / path.name
    return path.resolve()


def _read_string(pid: int, address: int) -> str:
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        memory.seek(address)
        return os.fsdecode(memory.read(PATH_MAX).partition(b"\0")[0])
