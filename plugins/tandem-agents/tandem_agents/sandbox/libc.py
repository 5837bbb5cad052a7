"""System calls that Python's `os` lacks."""

import ctypes
import os

PR_SET_NO_NEW_PRIVS = 38


def call(function: str, *arguments: int | bytes) -> int:
    """Call a function of the C library, and raise OSError if it fails."""
    values = (ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments)
    result: int = ctypes.CDLL(None, use_errno=True)[function](*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def forbid_new_privileges() -> None:
    """Landlock and seccomp both require this."""
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
