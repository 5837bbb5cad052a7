"""Which local files a model may touch without asking."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.request import url2pathname

from attrs import frozen

from tandem_core.context import Workspace
from tandem_core.plan import Step
from tandem_core.task import Task
from tandem_policy.move import Move, user_words
from tandem_policy.sites import split

# Chinese puts no space around a path, so only these characters continue one.
_PART = r"A-Za-z0-9_~/\\@%+\-"
_QUOTES = "\"'`“”‘’「」"


@frozen
class Reading:
    """What the rules need to know of an `include`, which is read before any action."""

    workspace: Workspace
    task: Task
    kind = "include"
    on_desktop = False

    @property
    def user_words(self) -> str:
        return user_words(self.task)


def _in_workspace_home(move: Move | Reading) -> bool:
    """Probes and apps see the workspace's home folder. A browser takes `~` for the user's own."""
    return move.kind in ("probe", "write") or move.on_desktop


def _home(move: Move | Reading) -> Path:
    return move.workspace.path("~") if _in_workspace_home(move) else Path.home()


def real(move: Move | Reading, name: str) -> Path:
    """The file that `name` ends up at, through `..` and links."""
    name = name if _in_workspace_home(move) else os.path.expanduser(name)  # noqa: PTH111 (Path's raises on `~nobody`)
    return Path(os.path.realpath(move.workspace.path(name)))


def from_address(address: str) -> str | None:
    parts = split(address)
    if parts.scheme != "file":
        return None
    # A browser drops `..` before it follows any link.
    path = posixpath.normpath("/" + re.sub("(?i)%2e", ".", parts.path).lstrip("/"))
    return url2pathname(path if parts.netloc in ("", "localhost") else f"//{parts.netloc}{path}")


def _spellings(move: Move | Reading, path: Path) -> set[str]:
    found = {str(path), path.as_uri(), f"file://{path}"}
    for base, prefixes in ((move.workspace.directory, ("", "./")), (_home(move), ("~/",))):
        if path.is_relative_to(base := Path(os.path.realpath(base))):
            found |= {prefix + path.relative_to(base).as_posix() for prefix in prefixes}
    return found


def _written(move: Move | Reading, spelling: str, after: str = "") -> bool:
    """Whether the user wrote this whole path. A plain word names a file only in quotes."""
    if not re.search(r"\w", spelling):
        return False
    exact = re.escape(spelling)
    if re.search(r"[./\\]", spelling):
        pattern = rf"[{_QUOTES}]?(?<![{_PART}.]){exact}/?(?![{_PART}]|\.[A-Za-z0-9])"
    else:
        pattern = rf"[{_QUOTES}]{exact}[{_QUOTES}]"
    return bool(re.search(after + pattern, move.user_words))


def named(move: Move | Reading, name: str, after: str = "") -> bool:
    """Whether the user named the file, in any spelling, or both its folder and its own name."""
    path = real(move, name)
    if any(_written(move, spelling, after) for spelling in {name, *_spellings(move, path)}):
        return True
    return _written(move, path.name, after) and any(_written(move, s) for s in _spellings(move, path.parent))


def _makes_a_file(step: Step) -> bool:
    return step.traits.text == "path" and not (step.observes or step.traits.submits)


def downloaded(move: Move, name: str) -> bool:
    """Whether this episode fetched or made the file itself."""
    history = move.request.situation.history
    receipts = [past.receipt for past in history if past.receipt and _makes_a_file(past.step)]
    return any(real(move, file.path) == real(move, name) for receipt in receipts for file in receipt.files)


def _in_plain_sight(path: Path, folder: Path) -> bool:
    """Inside the folder and not hidden. Hidden files hold keys, and settings that get run."""
    folder = Path(os.path.realpath(folder))
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)


def in_workspace(move: Move, name: str) -> bool:
    private_home = [_home(move)] if _home(move) != Path.home() else []
    return any(_in_plain_sight(real(move, name), folder) for folder in (move.workspace.directory, *private_home))


def beside_page(move: Move, name: str, start: str) -> bool:
    """Whether it is another page of the local site on which the run started."""
    first = from_address(start)
    path = real(move, name)
    return bool(first) and path.suffix in (".html", ".htm") and _in_plain_sight(path, real(move, first or "").parent)


def concerns(move: Move, start: str) -> Iterator[str]:
    """Why a model's action needs approval, as far as local files go."""
    read = list(move.paths) if move.kind == "upload" else []
    if move.address and (local := from_address(move.address)) and not beside_page(move, local, start):
        read.append(local)
    if move.kind == "probe" and not in_workspace(move, move.text):
        read.append(move.text)  # What a probe finds is copied into the results.
    # On a desktop, files are opened by typing their path into a dialog.
    if move.kind == "type" and move.on_desktop and re.search(r"/|^\.", typed := move.text.strip()):
        typed = from_address(typed) or typed
        if os.path.isfile(real(move, typed)):  # noqa: PTH113 (Path's raises on a name that is too long)
            read.append(typed)
    for name in read:
        if not named(move, name) and not downloaded(move, name):
            yield f"you did not name the file {real(move, name)}"
    if move.kind == "save" and move.text == "login":
        yield "the file would let anyone who has it sign in"
    for name in move.paths if move.kind in ("download", "save", "write") else ():
        path = real(move, name)
        # A file that the user named may be an input, so only "to FILE" or "as FILE" gives it up.
        if (
            path.is_file()
            and not downloaded(move, name)
            and not named(move, name, r"(?i:\b(?:to|as|into)\s+|[到为至成]\s*)")
        ):
            yield f"it would overwrite {path}"
        elif not in_workspace(move, name) and not named(move, name) and not _folder_named(move, path):
            yield f"{path} is hidden or outside the working directory"


def _folder_named(move: Move, path: Path) -> bool:
    return not path.name.startswith(".") and named(move, str(path.parent))
