"""Which of a worker's edits threw away work that existed nowhere else."""

import difflib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import field, frozen

from tandem_agents.backup import Backup, Edit
from tandem_agents.git import git, git_list, repository_root

MAX_COMPARED_LINES = 200


@frozen
class Repository:
    """A git repository as it was before a worker ran. Names are relative to its root."""

    root: str
    head: str
    dirty: tuple[str, ...]
    """Tracked files with staged or unstaged changes."""
    only_staged: Mapping[str, str] = field(hash=False)
    """The blob of each file whose staged content is neither committed nor on disk."""
    tips: tuple[str, ...]


def repositories(directory: Path, names: Iterable[str]) -> tuple[Repository, ...]:
    """The one that `directory` lies in, and those below it."""
    folders = [directory, *((directory / name).parent for name in names if name.rpartition("/")[2] == ".git")]
    roots = {root for root in map(repository_root, folders) if root}
    return tuple(_describe(root) for root in sorted(roots))


def _describe(root: Path) -> Repository:
    status = git_list(root, "status", "-z", "--porcelain", "--no-renames", "-uno", "--ignore-submodules")
    staged = _blobs(root, "ls-files", "-z", "--stage") if status else {}
    partly_staged = [line[3:] for line in status if " " not in line[:2] and line[3:] in staged]
    head = (git(root, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    dirty = tuple(line[3:] for line in status)
    return Repository(str(root), head, dirty, {name: staged[name] for name in partly_staged}, tips(root))


def _blobs(root: Path, *command: str) -> dict[str, str]:
    """Each file's blob, from `ls-files --stage` or `ls-tree`."""
    entries = (entry.partition("\t") for entry in git_list(root, *command))
    return {name: max(about.split(), key=len) for about, _, name in entries}


def tips(root: Path) -> tuple[str, ...]:
    """The commits that HEAD, the branches, the tags and the stashes point at."""
    refs = git(root, "rev-list", "--no-walk", "--exclude=refs/remotes/*", "--all") or ""
    stashes = git(root, "rev-list", "--walk-reflogs", "refs/stash") or ""
    return tuple(sorted({*refs.split(), *stashes.split()}))


def discarded(backup: Backup, edits: Mapping[str, Edit], before: Sequence[Repository]) -> list[str]:
    """The files whose uncommitted content is gone, and each `.git` that has lost commits, stashes or staged work."""
    found = []
    moved = {edit.after.content for edit in edits.values() if edit.after}
    committed = {one.root: _blobs(Path(one.root), "ls-tree", "-rz", one.head) for one in before} if edits else {}
    for name, edit in edits.items():
        if not edit.before or edit.before.is_folder or edit.before.content in moved or ".git" in name.split("/")[:-1]:
            continue
        path = backup.directory / name
        repository = next((one for one in reversed(before) if path.is_relative_to(one.root)), None)
        blob = None
        if repository:
            tracked_name = path.relative_to(repository.root).as_posix()
            blob = committed[repository.root].get(tracked_name)
            if blob and tracked_name not in repository.dirty:
                continue
        old = _lines(backup.copy_of(name))
        new = _lines(path)
        if repository and blob:
            last_commit = _split(os.fsencode(git(Path(repository.root), "cat-file", "blob", blob) or ""))
            if _reverted(last_commit, old, new):
                found.append(name)
        elif old and not new:
            found.append(name)
    for repository in before:
        name = Path(os.path.relpath(repository.root, backup.directory), ".git").as_posix()
        if any(edited.startswith(f"{name}/") for edited in edits) and _lost_history(repository):
            found.append(name)
    return found


def _split(data: bytes) -> set[str]:
    return {line.strip() for line in data.decode(errors="replace").splitlines()} - {""}


def _lines(path: Path) -> set[str]:
    try:
        return {str(path.readlink())} if path.is_symlink() else _split(path.read_bytes())
    except OSError:
        return set()


def _reverted(committed: set[str], old: set[str], new: set[str]) -> bool:
    """Whether nothing is left of the user's changes to a file. A line that the worker reworded is still there."""
    added = old - committed
    removed = committed - old
    if not new or new == committed:
        return old != new
    if added & new or not removed <= new or not (added or removed):
        return False
    written = sorted(new - committed)[:MAX_COMPARED_LINES]
    return not any(difflib.get_close_matches(line, written, n=1) for line in sorted(added)[:MAX_COMPARED_LINES])


def _lost_history(before: Repository) -> bool:
    root = Path(before.root)
    if repository_root(root) != root:
        return True
    revisions = [*before.tips, *(f"^{tip}" for tip in tips(root))]
    revisions += [f"^{tip}" for tip in (git(root, "rev-list", "--no-walk", "--remotes") or "").split()]
    if before.tips and git(root, "rev-list", "-1", "--stdin", stdin="\n".join(revisions)) != "":
        return True
    staged = _blobs(root, "ls-files", "-z", "--stage")
    committed = _blobs(root, "ls-tree", "-rz", before.head) if before.only_staged else {}
    return any(staged.get(name) == committed.get(name) for name in before.only_staged)
