"""A task and the table that it runs for, checked before any row runs."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from tandem_core.blocks import needed_names, part_of
from tandem_core.errors import UsageError
from tandem_core.one_time_codes import secret_behind
from tandem_core.passwords import password_variables
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.runner import Runner
from tandem_core.stages import KeepsLogin
from tandem_core.task import Task
from tandem_steps.includes import with_includes
from tandem_workflow.job import Job, Site, fingerprint
from tandem_workflow.ledger import Entry
from tandem_workflow.matching import gists
from tandem_workflow.outcomes import RESULTS_SUFFIX
from tandem_workflow.rows import Row, Table, key_columns
from tandem_workflow.table_file import read_table


@frozen
class Work:
    task: Task
    steps: tuple[Step, ...]
    """Empty for an instruction in plain words."""
    table: Table
    columns: Mapping[str, int]
    """Where each variable's column is."""
    key: tuple[int, ...]
    job: Job
    site: Site

    @property
    def remembered(self) -> dict[str, int]:
        """The columns that the ledger knows a row by: the variables', then the rest of the key."""
        rest = {self.table.header[place]: place for place in self.key if place not in self.columns.values()}
        return {**self.columns, **rest}

    def values(self, row: Row) -> dict[str, str]:
        return {name: row.cells[place] for name, place in self.columns.items()}

    def task_for(self, row: Row) -> Task:
        variables = {**self.task.variables, **self.values(row)}
        return evolve(self.task, id=f"{self.task.id}-row-{row.number}", variables=variables, part="rest")

    def task_before_once(self, row: Row) -> Task:
        """The row's task, with blanks for what `once` has yet to read. It can be checked but not run."""
        task = self.task_for(row)
        blanks = {step.name: "" for step in part_of(self.steps, "once") if step.name}
        return evolve(task, variables={**blanks, **task.variables})

    @property
    def has_once(self) -> bool:
        return any(step.block == "once" for step in self.steps)

    def once_before(self, row: Row) -> Task:
        """The `once` block. Of the row it takes only what the start address needs."""
        cells = {name: value if name in self._in_address else "" for name, value in self.values(row).items()}
        variables = {**self.task.variables, **cells}
        return evolve(self.task, id=f"{self.task.id}-once", variables=variables, part="once", checks=())

    @property
    def _in_address(self) -> set[str]:
        return self.columns.keys() & PLACEHOLDER.findall(self.task.start.url or "")

    @property
    def rows_have_addresses(self) -> bool:
        """Whether a column says where its row begins."""
        return bool(self._in_address)

    def entry_for(self, row: Row, plain: Collection[str]) -> Entry:
        """A new entry. `plain` names the cells that are known to be no secrets."""
        cells = {name: row.cells[place] for name, place in self.remembered.items()}
        return Entry(
            self.job,
            {name: fingerprint(cell) for name, cell in cells.items()},
            gists={name: gists(cell, may_be_secret=name not in plain) for name, cell in cells.items()},
            key=tuple(name for name, place in self.remembered.items() if place in self.key),
        )

    def likely_passwords(self) -> set[int]:
        """The columns that are called a password, or are typed into a field that is. No row need have run."""
        places = {heading: place for place, heading in enumerate(self.table.header)} | dict(self.columns)
        return {places[name] for name in password_variables(self.steps, places)}


def prepare(runner: Runner, task: Task, path: Path, key: Sequence[str], encoding: str | None) -> Work:
    for name in task.secrets:
        runner.context.secrets.add(name)
    task = with_includes(task, runner.context)
    names = PLACEHOLDER.findall(task.text)
    # Parsed as if every name had a value: which of them the table must supply is found from the steps.
    steps = runner.pipeline.given_steps(evolve(task, variables=dict.fromkeys(names, "")))
    if part_of(steps, "once"):
        _check_once(runner, task, steps)
    used = _used_names(task, steps)
    needed = [name for name in used if name not in task.variables]
    if not needed:
        raise UsageError("The steps use no column, so every row would do the same. Write {{column}} in a step.")
    _refuse_shared_files(part_of(steps, "rest"), task)
    if path.name.endswith(RESULTS_SUFFIX):
        raise UsageError(f"{path} holds results, and its rows would all run again. Give the original file.")
    table = read_table(path, needed, encoding)
    for name in used:
        if name not in needed and table.column(name) is not None:
            raise UsageError(f"{name} is a column of {path} and is also given by a flag. Remove one of the two.")
    columns = {name: table.column(name) or 0 for name in needed}
    _refuse_blank_targets(path, steps, table, columns)
    places = tuple(key_columns(path, table, key))
    return Work(task, steps, table, columns, places, Job.of(task, steps), Site.of(task, steps))


def _used_names(task: Task, steps: tuple[Step, ...]) -> list[str]:
    """The names that need a value from outside, as no earlier `read` gives them one."""
    used = PLACEHOLDER.findall(task.start.url or task.start.app or "")
    used += needed_names(steps) if steps else PLACEHOLDER.findall(task.instruction)
    read = {step.name for step in steps}
    used += [name for check in task.checks for name in PLACEHOLDER.findall(check.command) if name not in read]
    return [name for name in dict.fromkeys(used) if secret_behind(name) not in task.secrets]


def _refuse_shared_files(steps: Sequence[Step], task: Task) -> None:
    for step in steps:
        varies = set(PLACEHOLDER.findall(step.template or "")) - set(task.variables)
        if step.traits.replaces_file and not varies:
            raise UsageError(
                f"With `{step.source}`, each row would replace the last one's file. Put a {{{{column}}}} into its "
                "name, or leave the step out: the results file has what each row has read."
            )


def _check_once(runner: Runner, task: Task, steps: tuple[Step, ...]) -> None:
    once = part_of(steps, "once")
    if len(once) == len(steps):
        raise UsageError("Every step is inside `once`, so a row has nothing to do. Put its steps after the `end`.")
    for name in needed_names(once):
        if name not in task.variables and secret_behind(name) not in task.secrets:
            raise UsageError(
                "`once` runs before any row, so {{" + name + "}} cannot come from a column. "
                f"Give it with --var {name}=... or --secret {name}, or move its step below the block."
            )
    if runner.context.capabilities.can_reset and not isinstance(runner.executor, KeepsLogin):
        raise UsageError(
            f"The {runner.pipeline.name_of('executor')} starts anew for each row, and keeps nothing of `once`. "
            "Remove `once` and its `end`, so that each row does those steps."
        )


def _refuse_blank_targets(path: Path, steps: tuple[Step, ...], table: Table, columns: Mapping[str, int]) -> None:
    """Without its value, `Delete in the row of {{name}}` would mean some other element."""
    named = {name: s for s in steps for p in s.phrases for name in PLACEHOLDER.findall(p.words) if name in columns}
    for name, step in named.items():
        if row := next((row for row in table.rows if not row.cells[columns[name]]), None):
            raise UsageError(
                f"{path}: line {row.line} has no {name}, which names the target of `{step.source}`. "
                "Fill it in or remove the row."
            )
