"""How an action ends early."""

import re


class Rejected(Exception):
    """Nothing was done, so the action may be tried again."""


class Refused(Rejected):
    """The page's script turned an action down. The message lacks its subject: "is disabled"."""


class Failed(Exception):
    """The action went wrong, and trying again would not help."""


class DialogOpened(Exception):
    """A native dialog opened. Until it is answered its page runs no script."""


class DocumentReplaced(Exception):
    """The document went away in the middle of a call."""


def short_message(error: Exception) -> str:
    """Playwright's message without the name of the call and the log."""
    lines = str(error).strip().splitlines()
    line = lines[0] if lines else type(error).__name__
    return re.sub(r"^\w+\.\w+: (Protocol error \(.*?\): )?", "", line).rstrip(".")
