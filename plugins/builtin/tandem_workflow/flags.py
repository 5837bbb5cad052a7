"""What this package adds to `tandem run`: `--save`, and `--each` with the flags that go with it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from tandem_core.cli.flags import Invocation, RunFlags
from tandem_core.errors import UsageError
from tandem_core.task import Resume

_FILE = click.Path(path_type=Path, dir_okay=False)
_OPTIONS = (
    click.Option(["--save"], type=_FILE, help="Write a successful run as a steps file."),
    click.Option(["--each"], type=_FILE, metavar="TABLE", help="Run once for each row of a CSV, xlsx or ods file."),
    click.Option(["--encoding"], metavar="NAME", help="With --each: the CSV's encoding, if it is not UTF-8."),
    click.Option(["--workers"], type=click.IntRange(1, 4096), help="With --each: how many rows run at a time."),
    click.Option(["--engine"], metavar="NAME", help="With --each: what runs the rows, such as ray."),
    click.Option(["--key"], multiple=True, metavar="COLUMN", help="With --each: the columns that identify a row."),
    click.Option(["--redo"], metavar="ROWS", help="Run these rows again, such as 3,7 or held, repeats or all."),
    click.Option(["--mark-done"], metavar="ROWS", help="Count these rows as done, without running them."),
)


def _run(invocation: Invocation, proceed: Callable[[], int], save: Path | None, each: Path | None, **rest: Any) -> int:
    if each and save:
        raise UsageError("Give --save or --each, not both: save the workflow first, then run it for each row.")
    if each:
        invocation.task = evolve(invocation.task, resume="no")  # The ledger answers for all that a row does.
        return _run_rows(invocation, proceed, each, **rest)
    invocation.task = evolve(invocation.task, resume=_resume(rest.pop("redo"), rest.pop("mark_done")))
    for name, value in rest.items():
        if value:
            raise UsageError(f"--{name.replace('_', '-')} goes with --each.")
    return _run_and_save(invocation, proceed, save) if save and not invocation.dry_run else proceed()


def _resume(redo: str | None, mark_done: str | None) -> Resume:
    """Without a table, the two flags are about the items of loops."""
    choices: dict[tuple[str | None, str | None], Resume] = {
        (None, None): "yes",
        (None, "held"): "mark done",
        ("held", None): "redo held",
        ("all", None): "redo all",
    }
    if (redo, mark_done) not in choices:
        raise UsageError("Without --each, give one of --redo held, --redo all and --mark-done held.")
    return choices[redo, mark_done]


def _run_and_save(invocation: Invocation, proceed: Callable[[], int], path: Path) -> int:
    from tandem_workflow.save import Saver  # Each flag imports only its own half, so that a run starts sooner.

    saver = Saver(path, invocation.runner.context)
    saver.watch(invocation.runner, invocation.task)
    code = proceed()
    saver.save(invocation.runner, invocation.result)
    return code


def _run_rows(
    invocation: Invocation,
    proceed: Callable[[], int],
    path: Path,
    key: tuple[str, ...],
    redo: str | None,
    mark_done: str | None,
    encoding: str | None,
    workers: int | None,
    engine: str | None,
) -> int:
    from tandem_workflow.batch import Batch, Parallel

    is_parallel = engine or (workers or 1) > 1
    parallel = Parallel(engine or "local", workers, invocation.yes) if is_parallel else None
    batch = Batch(path, invocation.runner.context, encoding, parallel)
    if invocation.dry_run:
        invocation.task = batch.preview(invocation.runner, invocation.task, key)
        return proceed()
    try:
        code, _ = batch.run(invocation.runner, invocation.task, redo, key, mark_done)
    finally:
        invocation.result = batch.report
    return code


FLAGS = RunFlags(_OPTIONS, _run, replaces_run=True)
