"""What a person does about a worker's changes: restore the files, or look at the changes and accept them."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from attrs import evolve

from tandem_agents import uncommitted
from tandem_agents.backup import below, is_git_object
from tandem_agents.changes import (
    FileChange,
    Run,
    finish_interrupted,
    listed,
    merged,
    runs_in,
    runs_of,
    still_discarded,
    work,
)
from tandem_agents.check_files import edited_checks
from tandem_agents.paths import real
from tandem_agents.team import Result, Team, new_id
from tandem_agents.tickets import Ticket, claim, find_ticket, releasing
from tandem_core.errors import UsageError
from tandem_core.task import Check


def unseen_check_edits(team: Team, directory: Path, checks: Sequence[Check], task_id: str = "") -> list[FileChange]:
    """Workers' edits to these checks that no person has accepted.

    Other tasks' edits count while they stand, or a new task or a check of the bare directory would pass them.
    """
    with team.store.transaction() as records:
        runs = runs_in(records, directory)
    changes = {}
    for path, change in merged(team, runs, from_accepted=True).items():
        if not change.edit.of_a_file or change.accepted or {".git", "__pycache__"} & set(path.parts):
            continue
        current = change.current
        if current == change.edit.after or (change.last_run.task_id == task_id and current != change.edit.before):
            changes[path] = change
    sources = {change.path for change in work(changes.values(), directory)}
    changes = {path: one for path, one in changes.items() if path in sources or one.edit.before}
    intended = {Path(run.directory, name) for run in runs for name in run.intended}
    edited = [changes[path] for path in edited_checks(checks, directory, changes, intended)] if changes else []
    with team.store.transaction() as records:
        for change in edited:
            run = records.get(Run, change.last_run.id) or change.last_run
            records.put(evolve(run, questioned=tuple({*run.questioned, change.last_name})))
    return edited


@contextmanager
def _holding(team: Team, task_id: str) -> Iterator[Ticket]:
    with team.store.transaction() as records:
        ticket = find_ticket(records, task_id)
        if real(ticket.directory) != ticket.directory:
            raise UsageError(f"{ticket.directory} has become a link to another folder. Remove the link first.")
        claim(records, ticket)
    with releasing(team.store, ticket):
        finish_interrupted(team, ticket.directory)
        yield ticket


def restore(team: Team, task_id: str, paths: Sequence[str] = (), only_discarded: bool = False) -> Result:
    """Undo a task's changes. What was changed again since then is restored only if `paths` names it."""
    with _holding(team, task_id) as ticket:
        runs = runs_of(team, ticket)
        if all(run.of_checks for run in runs):
            raise UsageError(f"There is no backup of {task_id}.")
        changes = list(merged(team, runs).values())
        named = [_name_in(ticket.directory, path, changes) for path in paths]
        chosen = [*named, *still_discarded(team, runs)] if only_discarded else named or ["."]
        changes = [change for change in changes if below(change.name, chosen)]
        skipped = [name for name in _changed_since(changes, runs) if name not in named]
        changes = [one for one in changes if is_git_object(one.name) or not below(one.name, skipped)]
        aside = team.store.directory / "replaced" / new_id(task_id)
        try:
            ticket.directory.mkdir(parents=True, exist_ok=True)
            restored = _put_back(changes, aside)
        except OSError as error:
            raise UsageError(
                f"Cannot restore all of {ticket.directory}: {error}. Correct that and try again."
            ) from error
        with team.store.transaction() as records:
            for run in runs:
                left = (name for name in run.discarded if not below(name, chosen) or name in skipped)
                records.put(evolve(run, discarded=tuple(left)))
            if restored and ticket.state == "passed":
                records.put(evolve(ticket, state="unchecked"))
    result: Result = {"task_id": task_id, "ok": not skipped, "restored": listed(restored)}
    if skipped:
        result |= {"skipped": listed(skipped), "hint": "These changed after the worker ended. Name one to restore it."}
    if not_kept := {name for run in runs for name in run.not_kept if below(name, chosen)}:
        result["not_kept"] = listed(not_kept)
    if aside.exists():
        result["replaced_kept_in"] = str(aside)
    return result


def _name_in(directory: Path, given: str, changes: Sequence[FileChange]) -> str:
    path = directory / Path(given).expanduser()
    name = path.relative_to(directory).as_posix() if path.is_relative_to(directory) else given
    if not any(below(change.name, [name]) for change in changes):
        raise UsageError(f"The worker changed nothing at {given}. Give a path relative to {directory}.")
    return name


def _unit(name: str) -> str:
    """A repository's own files fit only each other, so they are restored together."""
    folder, inside, _ = f"/{name}".partition("/.git/")
    return f"{folder}/.git".removeprefix("/") if inside else name


def _changed_since(changes: Sequence[FileChange], runs: Sequence[Run]) -> list[str]:
    """Even `git status` rewrites the index, so a repository counts as changed only if its commits have."""
    files = (change for change in changes if change.edit.of_a_file and _unit(change.name) == change.name)
    found = [change.name for change in files if change.current not in (change.edit.before, change.edit.after)]
    touched = {_unit(change.name) for change in changes if change.current != change.edit.before}
    last = next(run for run in reversed(runs) if not run.of_checks)
    for name, tips in last.tips.items():
        if name in touched and tips != uncommitted.tips(Path(last.directory, name).parent):
            found.append(name)
    return found


def _put_back(changes: Sequence[FileChange], aside: Path) -> set[str]:
    restored = set()
    new_folders = []
    for change in sorted(changes, key=lambda change: change.name):
        current = change.current
        if current == change.edit.before:
            continue
        if change.edit.before is None and current and current.is_folder:
            new_folders.append(change.path)
            continue
        change.backup.put_back(change.name, change.edit.before, aside)
        if change.edit.of_a_file:
            restored.add(_unit(change.name))
    for folder in reversed(new_folders):
        with suppress(OSError):  # One that holds newer files stays.
            folder.rmdir()
    return restored


def accept(team: Team, task_id: str, confirm: Callable[[str], bool]) -> Result:
    """Show a person what keeps a task from passing, and record it if they agree."""
    with _holding(team, task_id) as ticket:
        found = {one.path: one for one in unseen_check_edits(team, ticket.directory, ticket.checks, task_id)}
        runs = runs_of(team, ticket)
        for path, change in merged(team, runs).items():  # Those that the checks of a bare directory found.
            if change.last_name in change.last_run.questioned and not change.accepted:
                found.setdefault(path, change)
        edited = [change for change in found.values() if change.current != change.edit.before]
        discarded = still_discarded(team, runs)
        if not edited and not discarded:
            raise UsageError(f"Nothing of {task_id} waits for a person. Check it with `tandem agents check`.")
        parts = [f"A worker edited the check:\n{_diff(change)}" for change in edited]
        parts += [f"The worker discarded uncommitted work in {name}" for name in discarded]
        if not confirm(team.mask("\n".join(parts))):
            return {"task_id": task_id, "ok": False}
        with team.store.transaction() as records:
            records.put(*(evolve(run, discarded=()) for run in runs))
            for change in edited:
                run = records.get(Run, change.last_run.id) or change.last_run
                records.put(evolve(run, accepted=(*run.accepted, change.last_name)))
    return {"task_id": task_id, "ok": True, "accepted": listed({*discarded, *(change.name for change in edited)})}


def _diff(change: FileChange) -> str:
    def lines(path: Path) -> list[str]:
        link = [f"(a link to {path.readlink()})"] if path.is_symlink() else []
        return link + (path.read_text(encoding="utf-8", errors="replace").splitlines() if path.is_file() else [])

    diff = difflib.unified_diff(lines(change.original), lines(change.path), "before", str(change.path), lineterm="")
    return "\n".join(diff) or f"{change.path}: its permissions or line endings changed"
