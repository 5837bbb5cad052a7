"""An evaluation as it goes: a line for each episode, a progress bar and the run's summary."""

import shlex
import time
from collections.abc import Sequence
from contextlib import closing

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from tandem_core.cli.common import printable
from tandem_core.cli.terminal import say
from tandem_core.results import Episode, RunFolder
from tandem_eval import table
from tandem_eval.contracts import Engine, Job
from tandem_eval.evaluation import evaluate

TABLE_SECONDS = 2.0


def _line(episode: Episode, problem: str | None) -> Text:
    labels = episode.labels
    name = f"{labels['task']} (seed {labels['seed']}, {labels['slow_model']} + {labels['fast_model']})"
    if episode.score is None:
        return Text(printable(f"? {name}: unscored. {problem}"), "yellow")
    ending = 'false "done"' if table.false_done(episode) else episode.stop_reason
    mark, style = ("✓", "green") if episode.score == 1 else ("✗", "red")
    return Text(printable(f"{mark} {name}: score {episode.score:g}, {ending}, {episode.seconds:.1f} s"), style)


def run_jobs(
    folder: RunFolder, records: dict[str, Episode], engine: Engine | None, jobs: Sequence[Job], workers: int | None
) -> None:
    """Run the jobs into `records`, with a progress bar, and keep the run's summary up to date."""

    def publish() -> float:
        folder.extra = {"planned": planned, "pairs": table.summarise(records.values())}
        return time.monotonic()

    for episode in records.values():
        folder.add(episode)
    planned = len(records) + len(jobs)
    finished = False
    published = publish()
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True)
    progress = Progress(*columns, TimeRemainingColumn(), console=console, transient=True, refresh_per_second=2)
    try:
        if engine:
            with progress, closing(evaluate(engine, jobs, folder.path, workers or engine.capacity())) as outcomes:
                solved = sum(episode.score == 1 for episode in records.values())
                bar = progress.add_task("", total=planned, completed=len(records))
                for episode, problem in outcomes:
                    records[episode.task_id] = episode
                    folder.add(episode)
                    if problem:
                        folder.log(f"{episode.task_id}: {problem}")
                    solved += episode.score == 1
                    progress.update(bar, advance=1, description=f"{solved} solved")
                    console.print(Text(f"[{len(records)}/{planned}]"), _line(episode, problem))
                    published = publish() if time.monotonic() - published > TABLE_SECONDS else published
        finished = True
    finally:
        publish()
        folder.close("finished" if finished else "interrupted")
        if not finished:
            say(f"To resume, repeat the command with --run-id {shlex.quote(folder.id)}.")
