"""What git, or a coding agent, runs later on its own and outside any sandbox: hooks, and the config that names them."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

from tandem_agents.backup import Backup, Edit, below
from tandem_agents.git import git, git_list
from tandem_agents.scripts import Reach

IN_A_GIT_FOLDER = (
    *("hooks", "config", "config.worktree", "commondir", "info/attributes"),
    "rebase-merge/git-rebase-todo",
)
OF_HOSTS = (".claude/settings.json", ".claude/settings.local.json", ".codex/config.toml", ".codex/hooks.json")
OF_HOOK_MANAGERS = {"pre.commit": ".pre-commit-config.yaml", "lefthook": "lefthook.yml"}
"""For each hook manager, the config file from which its hooks take their commands."""
HARMLESS_KEYS = re.compile(
    r"core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)"
    r"|user\.(name|email)|branch\..+\.(remote|merge)|extensions\.(objectformat|refstorage)|submodule\..+\.active"
    r"|remote\..+\.fetch"
)
ADDRESS_KEYS = re.compile(r"(remote|submodule)\..+\.url")


def git_folders(names: Collection[str]) -> list[str]:
    """Repositories' own folders, whatever they are called: `.git`, a submodule's, a worktree's or a bare one."""
    folders = (name.removesuffix("HEAD") for name in names if name.rpartition("/")[2] == "HEAD")
    return [folder for folder in folders if f"{folder}objects" in names or f"{folder}commondir" in names]


def of_repositories(directory: Path, names: Collection[str]) -> list[str]:
    """The hooks and config of every repository, and each `.git` that only points at one. It runs no git."""
    dot_gits = (name for name in names if name.rpartition("/")[2] == ".git")
    pointers = [name for name in dot_gits if (directory / name).is_symlink() or (directory / name).is_file()]
    return pointers + [folder + name for folder in git_folders(names) for name in IN_A_GIT_FOLDER]


def protected(directory: Path, names: Collection[str]) -> list[str]:
    """The files and folders below `directory` that a worker may not change. They need not exist."""
    paths = {directory / name for name in (*of_repositories(directory, names), *OF_HOSTS)}
    checkouts = ((directory / name).parent for name in names if name.rpartition("/")[2] == ".git")
    for folder in {directory, *checkouts}:
        paths |= _named_by_git(folder)
    paths |= {path.resolve() for path in paths}
    inside = (path for path in paths if path.is_relative_to(directory) and path != directory)
    return sorted(path.relative_to(directory).as_posix() for path in inside)


def _named_by_git(folder: Path) -> set[Path]:
    """The hooks in force, the scripts that they run, and included config. Any of them may lie among the sources."""
    answer = git(folder, "rev-parse", "--show-toplevel", "--git-path", "hooks")
    if not answer:
        return set()
    root, hooks = (folder / line for line in answer.splitlines()[:2])
    hooks = hooks.resolve()
    # Husky's hooks in `.husky/_` run their namesakes one folder up.
    paths = {hooks.parent if hooks.name == "_" else hooks}
    reach = Reach()
    for hook in hooks.glob("*"):
        if hook.suffix != ".sample" and hook.is_file():
            paths.add(hook.resolve())
            reach.add_script(hook, [root])
            text = hook.read_text(encoding="utf-8", errors="replace")
            paths.update(root / name for sign, name in OF_HOOK_MANAGERS.items() if re.search(sign, text))
    origins = git_list(root, "config", "-z", "--list", "--show-origin", "--name-only")
    paths.update(root / origin.removeprefix("file:") for origin in origins if origin.startswith("file:"))
    return paths | {path for path in reach.judges if path.is_file()}


def undo(backup: Backup, edits: Mapping[str, Edit], names: Collection[str], aside: Path) -> list[str]:
    """Put back what was changed at or below `names`, and return its names. The changed files go below `aside`."""
    undone: list[str] = []
    for name, edit in edits.items():
        # What lay in a folder that a link has replaced comes back with the folder.
        if below(name, names) and (below(name, undone) or _could_run(backup, name, edit)):
            backup.put_back(name, edit.before, aside)
            undone.append(name)
    return undone


def _could_run(backup: Backup, name: str, edit: Edit) -> bool:
    path = backup.directory / name
    if not edit.of_a_file or (name.endswith(".sample") and not path.is_symlink()):
        return False
    if path.name == ".git" and not edit.before and not path.is_symlink():
        # A new submodule or worktree is fine if its repository lies where this can see its hooks.
        target = path.read_text(encoding="utf-8", errors="replace").removeprefix("gitdir:").strip()
        return "\0" in target or not (path.parent / target).resolve().is_relative_to(backup.directory)
    if path.name == "commondir" and edit.after:
        # A new worktree points at its own repository.
        return path.is_symlink() or path.read_bytes().strip() != b"../.." or path.parts[-3] != "worktrees"
    if path.name == "config" and edit.after and not path.is_symlink():
        return not _only_harmless_settings_differ(backup.copy_of(name), path)
    return True


def _only_harmless_settings_differ(old: Path, new: Path) -> bool:
    """As after `git init`, `git clone` or setting a branch's upstream."""

    def settings(path: Path) -> set[tuple[str, ...]]:
        entries = git_list(Path(path.anchor), "config", "-z", "--list", "--file", str(path))
        return {entry.partition("\n")[::2] for entry in entries}

    before = settings(old)
    after = settings(new)
    known = {key for key, _ in before}
    return bool(after) and all(
        HARMLESS_KEYS.fullmatch(key) or (ADDRESS_KEYS.fullmatch(key) and key not in known and "::" not in value)
        for key, value in before ^ after
    )
