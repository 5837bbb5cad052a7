"""Questions to git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tandem_core.errors import UsageError

DELETED = "deleted"
"""Stands for the digest of a file that is gone."""
TIMEOUT_SECONDS = 120
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_REGULAR_FILE_MODES = ("100644", "100755")


def git(folder: Path, *arguments: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str | None:
    """What git prints in `folder`, or None if it fails or is not installed. It writes nothing, not even its index."""
    if env is None:
        env = {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}
    argv = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            argv, cwd=folder, env=env, input=os.fsencode(stdin), capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return os.fsdecode(done.stdout) if done.returncode == 0 else None


def git_list(folder: Path, *arguments: str, stdin: str = "") -> list[str]:
    """The entries that a command with `-z` prints."""
    return [entry for entry in (git(folder, *arguments, stdin=stdin) or "").split("\0") if entry]


def repository_root(folder: Path) -> Path | None:
    root = git(folder, "rev-parse", "--show-toplevel")
    return Path(root.rstrip("\r\n")).resolve() if root else None


def deleted_files(path: Path) -> list[Path]:
    """The files at or below `path` that the last commit has and the next will lack."""
    root = repository_root(next(folder for folder in (path, *path.parents) if folder.is_dir()))
    if root is None:
        return []
    names = git_list(root, "diff", "-z", "--no-renames", "--name-only", "--diff-filter=D", "HEAD", "--")
    return [root / name for name in names if (root / name).is_relative_to(path) and not (root / name).exists()]


def staged_files(env: Mapping[str, str]) -> dict[str, str | None]:
    """The staged files. Each maps to None if it is staged as it is on disk, and else to a mark of its content."""

    def ask(*arguments: str) -> str:
        answer = git(Path(), *arguments, env=env)
        if answer is None:
            raise UsageError("--staged needs git, and a working directory inside a repository.")
        return answer

    root = Path(ask("rev-parse", "--show-toplevel").rstrip("\r\n")).resolve()
    diff = ("diff", "-z", "--no-renames", "--no-relative")
    edited_since = set(ask(*diff, "--name-only").split("\0"))
    fields = ask(*diff, "--cached", "--raw", "--no-abbrev").split("\0")
    staged: dict[str, str | None] = {}
    for about, name in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, status = about.split()
        if status == "D":
            staged[str(root / name)] = DELETED
        elif name in edited_since or (mode not in _REGULAR_FILE_MODES and not (root / name).is_file()):
            staged[str(root / name)] = blob  # No review has seen this content.
        else:
            staged[str(root / name)] = None
    return staged
