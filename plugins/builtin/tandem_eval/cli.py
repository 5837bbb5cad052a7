"""`tandem eval`."""

import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from rich.console import Console

from tandem_core import config, registry
from tandem_core.cli.common import printable
from tandem_core.cli.run import offer_report
from tandem_core.cli.terminal import say
from tandem_core.component import close_component
from tandem_core.context import Context
from tandem_core.convert import unstructure
from tandem_core.errors import BackendError
from tandem_core.options import SessionOptions
from tandem_core.results import RunFolder, folder_name, new_run_id
from tandem_eval import matrix, run_directory, table
from tandem_eval.contracts import Benchmark, Engine
from tandem_eval.progress import run_jobs

F = TypeVar("F", bound=Callable[..., Any])


def _names(_context: object, _option: object, given: Sequence[str]) -> list[str]:
    names = [name.strip() for text in given for name in text.replace("，", ",").split(",")]
    if given and not any(names):
        raise click.BadParameter("it names nothing")
    return list(dict.fromkeys(filter(None, names)))


def _list(flag: str, metavar: str, text: str) -> Callable[[F], F]:
    return click.option(flag, multiple=True, metavar=metavar, callback=_names, help=text)


def _component(stage: str, name: str, settings: config.Settings) -> Any:
    component = registry.find(stage, name)
    return partial(component.build, settings.options(f"{stage}.{name}", component.options), Context())


@click.command()
@click.option(
    "--benchmark", required=True, metavar="NAME", help="miniwob, desktop, a plugin's, or a suite's TOML file."
)
@_list("--tasks", "A,B", "Only these tasks; * and ? are wildcards.")
@click.argument("more_tasks", nargs=-1, metavar="", callback=_names)
@click.option("--seeds", type=click.IntRange(1), default=1, show_default=True, help="Episodes for each task.")
@click.option(
    "--first-seed", type=click.IntRange(0), default=0, show_default=True, help="The seeds count up from here."
)
@_list("--slow-model", "A,B", "Profiles from [slow_models], or models' names.")
@_list("--fast-model", "X,Y", "Profiles from [fast_models], or rankers' names.")
@click.option("--plugin", "plugins", multiple=True, metavar="[STAGE=]NAME", help="Select a plugin's components.")
@click.option("--set", "sets", multiple=True, metavar="SECTION.KEY=VALUE", help="Set one option.")
@click.option("--config", "file", type=click.Path(path_type=Path, dir_okay=False), help="A TOML config file.")
@click.option("--execution-mode", type=click.Choice(["stage", "step"]), help="Several steps a plan, or one.")
@click.option("--max-steps", type=click.IntRange(1), help="Stop an episode after this many steps.")
@click.option("--timeout", "max_seconds", type=click.FloatRange(0, min_open=True), help="Seconds for an episode.")
@click.option("--engine", default="local", show_default=True, metavar="NAME", help="What runs the episodes.")
@click.option("--workers", type=click.IntRange(1, 4096), help="Episodes at a time.  [default: by the cores]")
@click.option("--run-id", metavar="ID", help="Name the run. The same id again resumes it.")
@click.option("--out", type=click.Path(path_type=Path), default="runs", show_default=True, help="Where the results go.")
@click.option("--yes", is_flag=True, help="Approve whatever the policy would ask about, such as a model's commands.")
@click.option("--keep", is_flag=True, help="Keep each episode's working folder or guest.")
@click.option("--list", "list_tasks", is_flag=True, help="Print the tasks' names and run nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print summary.json in place of the table.")
@click.option("--open", "open_report", is_flag=True, help="Open the run's report afterwards.")
def command(**options: Any) -> None:
    """Run a benchmark for every pair of a slow and a fast model.

    \b
    tandem eval --benchmark miniwob --tasks 'click-*' --slow-model kimi,minimax --fast-model local,kev

    Exit codes: 0 every episode has a score, whatever it is; 2 bad usage or input; 3 some could not be scored.
    """
    name = options["benchmark"]
    sets = list(options["sets"])
    if name.lower().endswith(".toml") or (f"benchmark.{name}" not in registry.installed() and Path(name).is_file()):
        sets.append(f"benchmark.suite.path={name}")
        name = "suite"
    sets += [f"session.{key}={options[key]}" for key in ("execution_mode", "max_steps", "max_seconds") if options[key]]
    load = partial(config.load, options["file"], options["plugins"], sets)
    models = matrix.pairs(load, options["slow_model"], options["fast_model"])
    benchmark: Benchmark = _component("benchmark", name, models[0].settings)()
    problems = matrix.select(benchmark, options["tasks"] + options["more_tasks"])
    if options["list_tasks"]:
        click.echo("\n".join(printable(problem.id) for problem in problems))
        return
    seeds = range(options["first_seed"], options["first_seed"] + options["seeds"])
    jobs = list(matrix.jobs(benchmark.name, problems, seeds, models, options["yes"], options["keep"]))
    build_engine = _component("engine", options["engine"], models[0].settings)
    selections = [
        {"slow_model": pair.slow_model, "fast_model": pair.fast_model, "plugins": matrix.preflight(pair, problems)}
        for pair in models
    ]
    details = {"benchmark": benchmark.name, "engine": options["engine"]}
    details["session"] = unstructure(jobs[0].settings.options("session", SessionOptions))
    run_id = folder_name(options["run_id"] or new_run_id())
    run = options["out"].absolute() / run_id
    with run_directory.locked(run), ExitStack() as stack:
        records = run_directory.episodes(run)
        scored = {key: episode for key, episode in records.items() if episode.score is not None}
        run_directory.check_conditions(run, models, jobs, list(scored.values()))
        waiting = [job for job in jobs if job.id not in scored]
        for job in waiting:
            records.pop(job.id, None)
        engine: Engine | None = build_engine() if waiting else None
        stack.callback(close_component, engine)
        say(f"{run_id}: {len(jobs)} episodes, {len(jobs) - len(waiting)} of them already scored.")
        folder = RunFolder(options["out"], run_id, pairs=run_directory.all_pairs(run, selections), **details)
        run_jobs(folder, records, engine, waiting, options["workers"])
    if options["as_json"]:
        click.echo((run / "summary.json").read_bytes(), nl=False)
    else:
        Console().print(*table.tables(folder.extra["pairs"]))
    offer_report(run, options["open_report"])
    if missing := sum(records[job.id].score is None for job in jobs):
        raise BackendError(
            f"{missing} of {len(jobs)} episodes could not be scored; run.log says why. "
            f"To try them again, repeat the command with --run-id {shlex.quote(run_id)}."
        )
