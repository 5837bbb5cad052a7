"""What a command line, a path or the text of `open` means on a desktop."""

import os
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import unquote

from tandem_core.context import Context, Workspace
from tandem_core.errors import UsageError

__all__ = ["address_of", "document", "opening", "parse_command"]


def parse_command(command: str, context: Context) -> list[str]:
    """Split a command line as a shell would, and check that its program exists."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"Cannot read the command {command!r}: {error}.") from None
    argv = [context.workspace.expand_home(word) for word in words]
    program = next((word for word in argv if not re.match(r"\w+=", word)), None)
    if program is None:
        raise UsageError("The app's command names no program.")
    where = str(context.workspace.directory / program) if "/" in program else program
    if not shutil.which(where, path=context.child_env().get("PATH")):
        raise UsageError(f"There is no program {program!r}. Install it, or give its full path.")
    return argv if program == argv[0] else ["env", *argv]


def document(text: str, workspace: Workspace) -> Path | None:
    """The file or folder that `open` would show. None if it would run `text` as a command line."""
    path = workspace.path(unquote(text.removeprefix("file://")) if text.startswith("file://") else text)
    return path if os.access(path, os.F_OK) and (path.suffix or not shutil.which(path)) else None


def opening(text: str, context: Context) -> list[str]:
    """The command for `open`: a file or folder in its usual app, or else a program and its arguments."""
    path = document(text, context.workspace)
    if not path:
        return parse_command(text, context)
    if shutil.which("gio"):
        return ["gio", "open", str(path)]
    if shutil.which("xdg-open"):
        return ["xdg-open", str(path)]
    raise UsageError(f"Nothing here knows which app opens {text}. Name the app before it, or install xdg-utils.")


def address_of(text: str, workspace: Workspace) -> str | None:
    """The document that `open TEXT` would show, as a file address. None if it would start a program."""
    path = document(text, workspace)
    return path.as_uri() if path else None
