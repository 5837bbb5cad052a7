"""`tandem run`."""

import shlex
import tempfile
from collections.abc import Callable, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from tandem_core import config
from tandem_core.blocks import depths
from tandem_core.cli.common import approver, settings_options
from tandem_core.cli.flags import Invocation, RunFlags, with_plugin_flags
from tandem_core.cli.main import ExtensibleCommand, tandem
from tandem_core.cli.terminal import Terminal, conclude, say
from tandem_core.convert import unstructure
from tandem_core.errors import UsageError
from tandem_core.files import encode, read_text
from tandem_core.results import Episode
from tandem_core.runner import RecordError, Runner
from tandem_core.schema import read_schema
from tandem_core.task import Check, Start, Task

FILE = click.Path(path_type=Path, dir_okay=False)


def _variables(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as NAME=VALUE")
    values: dict[str, str] = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        if values.setdefault(name.strip(), value) != value:
            raise click.BadParameter(f"{name.strip()} is given two values. Keep one")
    return values


def _reading_the_file(command: Callable[..., Any]) -> Callable[..., Any]:
    """A steps file may say where it starts. That selects the executor, so it is read before the settings."""

    @wraps(command)
    def read(instruction: str | None, steps_file: Path | None, **options: Any) -> Any:
        if (instruction is None) == (steps_file is None):
            raise UsageError("Give either an instruction or --file STEPS.")
        text = read_text(steps_file) if steps_file else instruction or ""
        if options["url"] is None and options["app"] is None:
            start = Start.written_in(text)
            options |= {"url": start.url, "app": start.app}
        return command(text, steps_file, **options)

    return read


class _RunCommand(ExtensibleCommand):
    def for_arguments(self, arguments: Sequence[str]) -> click.Command:
        return with_plugin_flags(self, arguments)


@click.command(cls=_RunCommand)
@click.argument("instruction", required=False)
@click.option("--file", "steps_file", type=FILE, help="A steps file.")
@click.option("--url", help="Start in a browser at this address.")
@click.option("--app", metavar="COMMAND", help="Start this program on a private desktop.")
@_reading_the_file
@settings_options
@click.option("--execution-mode", type=click.Choice(["stage", "step"]), help="Several steps a plan, or one.")
@click.option("--max-steps", type=click.IntRange(1), help="Stop after this many steps.")
@click.option("--var", "variables", multiple=True, metavar="NAME=VALUE", callback=_variables, help="Fill {{NAME}}.")
@click.option("--secret", "secrets", multiple=True, metavar="NAME", help="Fill {{NAME}} from the environment, masked.")
@click.option("--check", "checks", multiple=True, metavar="COMMAND", help="Must exit with 0 for the run to be done.")
@click.option("--schema", type=FILE, help="A JSON Schema that the outputs are typed by and must fit.")
@click.option("--yes", is_flag=True, help="Approve whatever the policy would ask about.")
@click.option("--out", type=click.Path(path_type=Path), default="runs", help="Where the results go.  [default: runs]")
@click.option("--json", "as_json", is_flag=True, help="Print episode.json, and nothing else, on standard output.")
@click.option("--dry-run", is_flag=True, help="Parse the steps, show the first target and change nothing.")
@click.option("--open", "open_report", is_flag=True, help="Open the run's report afterwards.")
def command(instruction: str, steps_file: Path | None, settings: config.Settings, **options: Any) -> None:
    """Carry out steps or, with a slow model, an instruction in plain words.

    \b
    tandem run 'type "Ada" into Name; click Save; expect "Saved"' --url https://example.org

    Exit codes: 0 done and verified, 1 not done, 2 bad usage or input, 3 a backend or the environment failed.
    """
    task = Task(
        instruction,
        id=steps_file.stem if steps_file else "task",
        start=Start(options["url"], options["app"]),
        file=str(steps_file or ""),
        form="steps" if steps_file else "auto",
        variables=options["variables"],
        secrets=options["secrets"],
        checks=tuple(map(Check, options["checks"])),
        schema=options["schema"] and read_schema(options["schema"]),
        resume="yes",
    )
    click.get_current_context().exit(run_task(task, settings, **options))


def run_task(
    task: Task,
    settings: config.Settings,
    out: Path,
    yes: bool = False,
    as_json: bool = False,
    dry_run: bool = False,
    open_report: bool = False,
    plugin_flags: Sequence[RunFlags] = (),
    **values: Any,
) -> int:
    """Run with the terminal's display and prompts, and return the exit code. `values` are the plugins' flags'."""
    invocation = None
    try:
        with Runner(settings, out, approver(yes or dry_run), eager=bool(task.start.url)) as runner:
            invocation = Invocation(runner, task, dry_run, yes=yes)
            proceed: Callable[[], int] = partial(_run_once, invocation, as_json)
            for flags in sorted(plugin_flags, key=lambda flags: not flags.replaces_run):
                proceed = flags.around(proceed, invocation, values)
            code = proceed()
    finally:
        # Whatever goes wrong afterwards, the caller must learn what was done.
        if as_json and invocation and invocation.result is not None:
            click.echo(encode(unstructure(invocation.result), indent=2), nl=False)
    if runner.folder:
        offer_report(runner.folder.path, open_report)
    return code


def _run_once(invocation: Invocation, as_json: bool) -> int:
    runner = invocation.runner
    if "observer.terminal" not in runner.pipeline.parts:  # A plugin's flag may proceed more than once.
        runner.pipeline.attach("observer.terminal", Terminal(invocation.dry_run))
    try:
        episode = _dry_run(runner, invocation.task) if invocation.dry_run else runner.run(invocation.task)
    except RecordError as error:
        invocation.result = error.episode
        raise
    invocation.result = episode
    if not invocation.dry_run:
        conclude(episode, outputs=not as_json)
    return episode.exit_code or 0


def _dry_run(runner: Runner, task: Task) -> Episode:
    runner.begin(task)
    steps = runner.session.agenda.given.steps
    for number, (step, depth) in enumerate(zip(steps, depths(steps), strict=True), 1):
        origin = f"  ({step.where})" if step.file else ""
        say(runner.context.secrets.mask(f"{number:>4}  {'  ' * depth}{step.source}{origin}"))
    with tempfile.TemporaryDirectory() as scratch:
        episode = runner.run(task, directory=Path(scratch, task.id), dry_run=True)
    if episode.exit_code:
        conclude(episode)
    say("Dry run: nothing was changed.")
    return episode


def offer_report(run: Path, open_it: bool) -> None:
    """Say where a run is and how to watch it, or open its report."""
    run = run.relative_to(Path.cwd()) if run.is_relative_to(Path.cwd()) else run
    words = ["report", str(run), "--out", str(run / "report"), "--open"]
    say(f"Saved in {run}" + ("" if open_it else f"\nWatch it: tandem {shlex.join(words)}"))
    if open_it:
        tandem.main(words, prog_name="tandem", standalone_mode=False)
