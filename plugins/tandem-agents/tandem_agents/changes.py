"""What workers changed. Each run is watched from a backup, and leaves a record of its edits."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from attrs import Factory, evolve, field, frozen

from tandem_agents import git_hooks, uncommitted
from tandem_agents.backup import Backup, Edit, Version, below, holder, refuse_if_too_large, scan, too_costly, version_of
from tandem_agents.git import git_list
from tandem_agents.paths import Generated, overlap
from tandem_agents.review_guard import ReviewGuard
from tandem_agents.store import Records
from tandem_agents.team import Result, Team, new_id, timestamp
from tandem_agents.tickets import Ticket

KEPT_RUNS = 200
MAX_LISTED = 200


@frozen
class Run:
    """One run of a worker, or of a task's checks. Names are relative to `directory`."""

    id: str
    task_id: str
    directory: str
    at: str
    protected: tuple[str, ...]
    of_checks: bool = False
    """It is a run of the checks. They often execute the worker's code, so hooks are watched, but no other files."""
    left_out: tuple[str, ...] = ()
    intended: tuple[str, ...] = ()
    repositories: tuple[uncommitted.Repository, ...] = ()
    finished: bool = False
    edits: Mapping[str, Edit] = field(default=Factory(dict), hash=False)
    tips: Mapping[str, tuple[str, ...]] = field(default=Factory(dict), hash=False)
    """The newest commits of each `.git` at the end of the run."""
    not_kept: tuple[str, ...] = ()
    """What changed and has no copy."""
    undone: tuple[str, ...] = ()
    discarded: tuple[str, ...] = ()
    """Uncommitted work that is gone, until it is restored or a person accepts that."""
    questioned: tuple[str, ...] = ()
    """The edits that a check found to be edits of itself."""
    accepted: tuple[str, ...] = ()
    """The edits that a person has seen and accepted."""


@frozen
class FileChange:
    """One path's change over one or more runs."""

    edit: Edit
    backup: Backup
    """The one that holds the path as it was."""
    name: str
    last_run: Run

    @property
    def path(self) -> Path:
        return self.backup.directory / self.name

    @property
    def last_name(self) -> str:
        """Its path relative to the last run's directory, which may differ from the first run's."""
        return self.path.relative_to(self.last_run.directory).as_posix()

    @property
    def accepted(self) -> bool:
        return self.last_name in self.last_run.accepted

    @property
    def original(self) -> Path:
        return self.backup.copy_of(self.name)

    @property
    def current(self) -> Version | None:
        return version_of(self.path)


def backup_of(team: Team, run: Run) -> Backup:
    return Backup(Path(run.directory), team.store.directory / "backups" / run.id)


def runs_in(records: Records, directory: Path) -> list[Run]:
    """The runs that could have changed something in `directory`, oldest first."""
    found = (run for run in records.newest(Run) if overlap(Path(run.directory), directory))
    return sorted(found, key=lambda run: run.at)


def runs_of(team: Team, ticket: Ticket) -> list[Run]:
    with team.store.transaction() as records:
        return [run for run in runs_in(records, ticket.directory) if run.task_id == ticket.id]


@contextmanager
def watching(team: Team, ticket: Ticket, of_checks: bool = False) -> Iterator[Run]:
    """Back the claimed directory up. After the block, record what changed and undo forbidden changes."""
    finish_interrupted(team, ticket.directory)
    run = _begin(team, ticket, of_checks)
    try:
        yield run
    finally:
        _finish(team, run)


def finish_interrupted(team: Team, directory: Path) -> None:
    """Complete the record of runs during which Tandem was killed. The caller has claimed `directory`."""
    with team.store.transaction() as records:
        unfinished = [run for run in runs_in(records, directory) if not run.finished]
    for run in unfinished:
        _finish(team, run)


def _wanted(run: Run, hooks: Sequence[str]) -> Callable[[str], bool]:
    left_out = set(run.left_out)

    def wanted(name: str) -> bool:
        if below(name, hooks):
            return True
        # A check may run the programs of a virtual environment or of node_modules.
        is_program = name.rpartition("/")[0].rpartition("/")[2] in ("bin", ".bin")
        return not run.of_checks and (is_program or not below(name, left_out))

    return wanted


def _begin(team: Team, ticket: Ticket, of_checks: bool) -> Run:
    directory = ticket.directory
    listing = scan(directory)
    protected = tuple(git_hooks.protected(directory, listing))
    run = Run(new_id("run"), ticket.id, str(directory), timestamp("microseconds"), protected, of_checks)
    if not of_checks:
        run = evolve(
            run,
            left_out=tuple(too_costly(directory, listing, team.options.backup_exclude)),
            intended=ticket.assignment.may_change,
            repositories=uncommitted.repositories(directory, listing),
        )
    wanted = _wanted(run, protected)
    refuse_if_too_large(listing, wanted, team.options.max_backup_mb)
    backup = backup_of(team, run)
    try:
        backup.take(listing, wanted)
    except BaseException:
        shutil.rmtree(backup.folder, ignore_errors=True)
        raise
    with team.store.transaction() as records:
        records.put(run)
    return run


def _finish(team: Team, run: Run) -> None:
    backup = backup_of(team, run)
    listing = scan(backup.directory)
    hooks = [*run.protected, *git_hooks.of_repositories(backup.directory, listing)]
    if not run.of_checks:
        # A large cache that the worker has made, as with `npm install`, is not worth a record of each file.
        caches = too_costly(backup.directory, listing) - set(run.left_out)
        new_caches = {name for name in caches if not backup.copy_of(name).exists()}
        listing = {name: about for name, about in listing.items() if not below(name, new_caches)}
    try:
        edits, not_kept = backup.compare(listing, _wanted(run, hooks))
    except FileNotFoundError:  # The backup of an interrupted run was deleted.
        edits = {}
        not_kept = ["."]
    # A hook that went with its whole repository is restored with it.
    gone = [name for name, edit in edits.items() if name.rpartition("/")[2] == ".git" and _is_deleted_folder(edit)]
    standing = {name: edit for name, edit in edits.items() if not below(name, gone)}
    # This comes first: git is not run in the directory while its config may be the worker's.
    undone = git_hooks.undo(backup, standing, hooks, backup.folder / "undone")
    run = evolve(run, finished=True, undone=tuple(undone))
    if not run.of_checks:
        edits = {name: edit for name, edit in edits.items() if name not in undone}
        left_out = set(run.left_out)
        folders = (holder(name, left_out) or name for name in not_kept)
        run = evolve(run, edits=edits, not_kept=tuple(dict.fromkeys(folders)))
        git_folders = (name for name in {*listing, *edits} if name.rpartition("/")[2] == ".git")
        tips = {name: uncommitted.tips((backup.directory / name).parent) for name in git_folders}
        run = evolve(run, discarded=tuple(_discarded(team, run)), repositories=(), tips=tips)
        _tell_review_guard(team, run)
    with team.store.transaction() as records:
        records.put(run)
        old = [one for one in records.newest(Run, skip=KEPT_RUNS) if one.finished and not one.discarded]
        if run.of_checks and not undone:
            old.append(run)
        records.delete(*old)
    backup.keep_only(run.edits)
    for one in old:
        shutil.rmtree(backup_of(team, one).folder, ignore_errors=True)


def _is_deleted_folder(edit: Edit) -> bool:
    return bool(edit.before and edit.before.is_folder and not edit.after)


def _discarded(team: Team, run: Run) -> list[str]:
    backup = backup_of(team, run)
    with team.store.transaction() as records:
        earlier = [one for one in runs_in(records, backup.directory) if one.task_id == run.task_id]
    own = {(name, edit.after) for one in earlier for name, edit in one.edits.items()}
    generated = Generated(backup.directory)
    return [
        name
        for name in uncommitted.discarded(backup, run.edits, run.repositories)
        if name.rpartition("/")[2] == ".git"
        or not (
            below(name, run.intended)
            or (name, run.edits[name].before) in own
            or generated.holds(backup.directory / name)
        )
    ]


def _tell_review_guard(team: Team, run: Run) -> None:
    directory = Path(run.directory)
    names = [change.name for change in work(merged(team, [run]).values(), directory)]
    ignored = set(git_list(directory, "check-ignore", "-z", "--stdin", stdin="\0".join(names))) if names else set()
    # The review guard is about what will be delivered, which an ignored file is not.
    delivered = [name for name in names if name not in ignored]
    ReviewGuard(team, directory).note(
        changed=[str(directory / name) for name in delivered if run.edits[name].after],
        deleted=[str(directory / name) for name in delivered if not run.edits[name].after],
    )


def merged(team: Team, runs: Iterable[Run], from_accepted: bool = False) -> dict[Path, FileChange]:
    """Merge the runs' edits. If someone else changed a path between two runs, only the later edits count.

    With `from_accepted`, the same holds for a path whose earlier edit a person has accepted.
    """
    changes: dict[Path, FileChange] = {}
    for run in runs:
        backup = backup_of(team, run)
        for name, edit in run.edits.items():
            known = changes.get(backup.directory / name)
            if known and known.edit.after == edit.before and not (from_accepted and known.accepted):
                change = evolve(known, edit=Edit(known.edit.before, edit.after), last_run=run)
            else:
                change = FileChange(edit, backup, name, run)
            changes[change.path] = change
    return {path: change for path, change in changes.items() if change.edit.before != change.edit.after}


def work(changes: Iterable[FileChange], directory: Path) -> list[FileChange]:
    """The changes to files, without git's own and those that tools generate."""
    generated = Generated(directory)
    return [change for change in changes if change.edit.of_a_file and not generated.holds(change.path)]


def changed_files(team: Team, ticket: Ticket) -> list[Path] | None:
    """None if the task has no record of its changes."""
    runs = [run for run in runs_of(team, ticket) if not run.of_checks]
    return [change.path for change in work(merged(team, runs).values(), ticket.directory)] if runs else None


def still_discarded(team: Team, runs: Sequence[Run]) -> list[str]:
    """A file counts as dealt with once it is no longer as the worker left it."""
    changes = {change.name: change for change in merged(team, runs).values()}
    names = dict.fromkeys(name for run in runs for name in run.discarded)
    return [
        name
        for name in names
        if name.rpartition("/")[2] == ".git" or (name in changes and changes[name].current == changes[name].edit.after)
    ]


def listed(names: Iterable[str]) -> list[str]:
    names = sorted(names)
    if len(names) <= MAX_LISTED:
        return names
    return [*names[:MAX_LISTED], f"… and {len(names) - MAX_LISTED} more"]


def report(team: Team, ticket: Ticket, runs: Sequence[Run]) -> Result:
    """What the task's worker changed, for a result."""
    changes = work(merged(team, runs).values(), ticket.directory)
    result: Result = {}
    if not all(run.of_checks for run in runs):
        result["changed"] = {
            "added": listed(change.name for change in changes if not change.edit.before),
            "modified": listed(change.name for change in changes if change.edit.before and change.edit.after),
            "deleted": listed(change.name for change in changes if not change.edit.after),
        }
    more = {
        "discarded": still_discarded(team, runs),
        "not_kept": {name for run in runs for name in run.not_kept},
        "undone": {name for run in runs for name in run.undone},
    }
    result |= {key: listed(names) for key, names in more.items() if names}
    if more["undone"]:
        result["undone_kept_in"] = [str(backup_of(team, run).folder / "undone") for run in runs if run.undone]
    masked: Result = team.context.secrets.mask_data(result)
    return masked
