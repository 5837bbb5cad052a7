"""`tandem mimic`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from attrs import asdict, evolve

from tandem_core.cli.common import printable, settings_options
from tandem_core.config import Settings
from tandem_core.errors import UsageError
from tandem_core.files import encode, replace_file

if TYPE_CHECKING:
    from tandem_mimic.split import Unit
    from tandem_mimic.trace import TraceFile
    from tandem_ranker.ranker import LocalRanker

FILE = click.Path(path_type=Path, dir_okay=False)
_GATE_WORDS = {True: "pass", False: "FAIL", None: "not measured"}
json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")


def _say(text: str) -> None:
    click.echo(printable(text), err=True)


def _refuse_overwriting(out: Path, inputs: tuple[Path, ...]) -> None:
    if any(out.resolve() == path.resolve() for path in inputs):
        raise UsageError(f"{out} is also an input. Choose another --out.")


def _save(path: Path, data: Any) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, encode(data))
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error


def _shipped_ranker(settings: Settings) -> "LocalRanker":
    """With the shipped weights, and the encoder that the configuration names."""
    from tandem_ranker.plugin import LocalOptions
    from tandem_ranker.ranker import LocalRanker

    component = settings.component("ranker")
    if not component or component.options is not LocalOptions:
        raise UsageError("Only the local ranker has weights to train. Add --plugin ranker=local.")
    return LocalRanker(evolve(settings.options("ranker", LocalOptions), weights=None))


@click.group()
def command() -> None:
    """Collect traces, then measure and train a ranker on them.

    \b
    tandem mimic collect runs --out traces.jsonl
    tandem mimic dataset traces.jsonl --out rows
    tandem mimic train rows/train.jsonl --out weights.json
    tandem mimic gates weights.json rows/test.jsonl
    """


@command.command()
@click.argument("results", nargs=-1, type=click.Path(path_type=Path, exists=True, file_okay=False))
@click.option("--demo", is_flag=True, help="Run the bundled tasks, and collect those.")
@click.option("--url", help="Open a visible browser here, and record what you do.")
@click.option("--goal", default="", help="With --url: the task that you will do, in your words.")
@click.option("--save", type=FILE, help="With --url: the steps file.  [default: a new file beside --out]")
@click.option("--secret", "secrets", multiple=True, metavar="NAME", help="With --url: mask this variable's value.")
@click.option("--out", type=FILE, default="traces.jsonl", help="The file to append to.  [default: traces.jsonl]")
@settings_options
def collect(results: tuple[Path, ...], demo: bool, url: str | None, out: Path, settings: Settings, **more: Any) -> None:
    """Append traces from RESULTS folders, the demo tasks or a demonstration."""
    from tandem_core.results import read_episode
    from tandem_mimic import from_demo, from_results
    from tandem_mimic.trace import TraceFile

    if [bool(results), demo, bool(url)].count(True) != 1:
        raise UsageError("Give one source: results folders, --demo, or --url for a demonstration.")
    if any(more.values()) and not url:
        raise UsageError("--goal, --save and --secret go with --url.")
    traces = TraceFile(out)
    if url:
        _demonstration(url, traces, settings, **more)
    if demo:
        for records in from_demo.records(settings, out.parent, out.with_suffix(".runs")):
            traces.append(records)
    for folder in [folder for path in results for folder in from_results.episodes(path)]:
        episode = read_episode(folder)
        if from_results.ranked_by_jev(episode):
            _say(f"Left out {folder}: Jev ranked in it, and its terms forbid training on its output.")
        elif episode.status == "running":
            _say(f"Left out {folder}: it has not ended.")
        else:
            from_results.collect(folder, traces)
    click.echo(f"Added {traces.added} steps to {out}.")


def _demonstration(
    url: str, traces: "TraceFile", settings: Settings, goal: str, save: Path | None, secrets: tuple[str, ...]
) -> None:
    from tandem_core.runner import Runner
    from tandem_mimic.from_person import Demonstration, visible

    if not goal.strip():
        raise UsageError('Say what you will do with --goal "...". A ranker learns from the task and your actions.')
    if save:
        _refuse_overwriting(traces.path, (save,))
    with Runner(visible(settings)) as runner:
        demonstration = Demonstration(runner, traces, goal, _say)
        demonstration.watch(url, secrets)
    if demonstration.steps:
        save = save or traces.path.with_name(f"{traces.path.stem}-{demonstration.id[:6]}.steps")
        _say(f"Replay it: {demonstration.save(save, url)}")


@command.command()
@click.argument("traces", nargs=-1, required=True, type=FILE)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="rows",
    help="A folder for train.jsonl and test.jsonl, or one .jsonl file for all rows.  [default: rows]",
)
@click.option("--holdout", type=click.FloatRange(0, 1), help="The share of the rows to hold out.  [default: 0.25]")
@click.option(
    "--split-by",
    type=click.Choice(["group", "task"]),
    help="Hold out whole apps and sites, or whole tasks.  [default: group, if that comes near the share]",
)
@click.option("--max-candidates", type=click.IntRange(2), default=100, show_default=True, help="In one row.")
def dataset(
    traces: tuple[Path, ...], out: Path, holdout: float | None, split_by: "Unit | None", max_candidates: int
) -> None:
    """Turn TRACES into decision rows, and hold some out."""
    from tandem_mimic.dataset import to_rows
    from tandem_mimic.jsonl import write_objects
    from tandem_mimic.split import split

    one_file = out.suffix == ".jsonl"
    found = list(to_rows(traces, out.parent if one_file else out, max_candidates))
    rows = [row for row in found if row]
    if not rows:
        raise UsageError(f"There is no usable step in {', '.join(map(str, traces))}. A failed run gives none.")
    sides = split(rows, holdout, split_by)
    parts = {out: rows} if one_file else {out / "train.jsonl": sides.training, out / "test.jsonl": sides.test}
    for path in parts:
        _refuse_overwriting(path, traces)
    for path, part in parts.items():
        write_objects(path, (row.stored() for row in part))
        click.echo(f"{path}: {len(part)} rows, {len({row.group for row in part})} groups")
    click.echo(", ".join(f"{count} {status}" for status, count in Counter(row.mapping for row in rows).most_common()))
    if len(found) > len(rows):
        _say(f"Left out {len(found) - len(rows)} steps that failed, or whose run did.")
    if one_file or holdout == 0:
        return
    if not sides.test:
        advice = " Try --split-by task." if split_by == "group" else ""
        _say(f"Nothing is held out, as all rows are of one {split_by or 'task'}.{advice}")
    elif sides.unit == "task" and not split_by:
        _say("No choice of whole groups comes near the share, so whole tasks are held out, as with --split-by task.")


@command.command("eval")
@click.argument("rows", nargs=-1, required=True, type=FILE)
@click.option("--goal-only", is_flag=True, help="Hide each row's subgoal from the ranker.")
@settings_options
@json_option
def evaluate(rows: tuple[Path, ...], goal_only: bool, settings: Settings, as_json: bool) -> None:
    """Score the selected ranker on ROWS. No browser or desktop is touched."""
    from contextlib import closing
    from functools import partial

    from tandem_core.pipeline import Pipeline
    from tandem_mimic import evaluate as scoring
    from tandem_mimic.rows import read_rows

    read = [evolve(row, subgoal="") if goal_only else row for row in read_rows(rows)]
    with closing(Pipeline(settings, only=("model", "ranker"))) as pipeline:
        scores = scoring.evaluate(partial(pipeline.call, "ranker"), read)
        report = {"ranker": pipeline.selection["ranker"]["use"], **scores}
    if as_json:
        click.echo(encode(report, indent=2), nl=False)
    else:
        click.echo(printable(scoring.table(report)))


@command.command()
@click.argument("rows", nargs=-1, required=True, type=FILE)
@click.option("--out", type=FILE, default="weights.json", help="The weights file.  [default: weights.json]")
@click.option("--from-scratch", is_flag=True, help="Start from nothing, not from the shipped weights.")
@settings_options
def train(rows: tuple[Path, ...], out: Path, from_scratch: bool, settings: Settings) -> None:
    """Fit the local ranker's weights to ROWS."""
    from tandem_mimic import train as training
    from tandem_mimic.rows import read_rows

    _refuse_overwriting(out, rows)
    read = read_rows(rows)
    _save(out, training.train(read, _shipped_ranker(settings), from_scratch))
    click.echo(f"Trained on {len(read)} rows. Next: tandem mimic gates {out} HELD_OUT_ROWS")


@command.command()
@click.argument("weights", type=FILE)
@click.argument("rows", nargs=-1, required=True, type=FILE)
@click.option("--strict", is_flag=True, help="Fail a gate that the rows hold nothing to measure by.")
@settings_options
@json_option
def gates(weights: Path, rows: tuple[Path, ...], strict: bool, settings: Settings, as_json: bool) -> None:
    """Check WEIGHTS against the promotion gates on held-out ROWS, and write the verdict into the file.

    Exit codes: 0 passed, 1 failed.
    """
    from tandem_mimic.gates import check, verdict, with_verdict
    from tandem_mimic.rows import read_rows
    from tandem_ranker.weights import read_weights

    stored = read_weights(weights)
    results = check(stored, weights, read_rows(rows), _shipped_ranker(settings))
    _save(weights, with_verdict(stored, results, strict))
    outcome = verdict(results, strict)
    passed = not outcome["failed"]
    if as_json:
        report = {"format_version": 1, "passed": passed, **outcome, "gates": [asdict(gate) for gate in results]}
        click.echo(encode(report, indent=2), nl=False)
    else:
        for gate in results:
            click.echo(printable(f"{_GATE_WORDS[gate.passed]:<13} {gate.name:<18} {gate.detail}"))
        if passed and outcome["unmeasured"]:
            click.echo(f"No gate failed, but nothing is known of {' and '.join(outcome['unmeasured'])}.")
        click.echo(f"Use them with --set ranker.weights={weights}" if passed else "These weights will not be loaded.")
    click.get_current_context().exit(0 if passed else 1)
