"""The errors that reach a user as one message and an exit code."""


class TandemError(Exception):
    """An expected failure. Its message names the cause and the next step."""

    exit_code = 1


class UsageError(TandemError):
    """Bad usage, config or input."""

    exit_code = 2


class BackendError(TandemError):
    """A model, a plugin or the environment failed."""

    exit_code = 3
