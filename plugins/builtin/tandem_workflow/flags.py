"""What this package adds to `tandem run`: `--save`, and `--each` with the flags that go with it."""

from collections.abc import Callable
from pathlib import Path

import click

from tandem_core.cli.flags import Invocation, RunFlags
from tandem_core.errors import UsageError

_FILE = click.Path(path_type=Path, dir_okay=False)
_OPTIONS = (
    click.Option(["--save"], type=_FILE, help="Write a successful run as a steps file."),
    click.Option(
        ["--each"], type=_FILE, metavar="ROWS.csv", help="Run once for each row, with the columns as variables."
    ),
    click.Option(["--key"], multiple=True, metavar="COLUMN", help="With --each: the columns that identify a row."),
    click.Option(
        ["--redo"], metavar="ROWS", help="With --each: run these rows again, such as 3,7 or held, repeats or all."
    ),
    click.Option(["--mark-done"], metavar="ROWS", help="With --each: count these rows as done, without running them."),
)


def _run(
    invocation: Invocation,
    proceed: Callable[[], int],
    save: Path | None,
    each: Path | None,
    key: tuple[str, ...],
    redo: str | None,
    mark_done: str | None,
) -> int:
    if each and save:
        raise UsageError("Give --save or --each, not both: save the workflow first, then run it for each row.")
    if each:
        return _run_rows(invocation, proceed, each, key, redo, mark_done)
    for flag, value in {"--key": key, "--redo": redo, "--mark-done": mark_done}.items():
        if value:
            raise UsageError(f"{flag} goes with --each.")
    return _run_and_save(invocation, proceed, save) if save and not invocation.dry_run else proceed()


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
) -> int:
    from tandem_workflow.batch import Batch

    batch = Batch(path, invocation.runner.context)
    if invocation.dry_run:
        invocation.task = batch.preview(invocation.runner, invocation.task, key)
        return proceed()
    try:
        code, _ = batch.run(invocation.runner, invocation.task, redo, key, mark_done)
    finally:
        invocation.result = batch.report
    return code


FLAGS = RunFlags(_OPTIONS, _run, replaces_run=True)
