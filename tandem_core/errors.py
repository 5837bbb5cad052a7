"""The errors that reach a user as one message and an exit code."""

from collections.abc import Iterable

__all__ = ["BackendError", "TandemError", "UsageError", "hint"]


class TandemError(Exception):
    """An expected failure. Its message names the cause and the next step."""

    exit_code = 1


class UsageError(TandemError):
    """Bad usage, config or input."""

    exit_code = 2


class BackendError(TandemError):
    """A model, a plugin or the environment failed."""

    exit_code = 3


def hint(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    import difflib

    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f" Did you mean {close[0]!r}?" if close else f" Known: {', '.join(names) or 'none'}."
