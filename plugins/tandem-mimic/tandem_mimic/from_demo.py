"""Trace records from bundled tasks, which run the same every time."""

import tomllib
from collections.abc import Iterator
from importlib.resources import as_file, files
from pathlib import Path

from tandem_core.config import Settings
from tandem_core.errors import BackendError
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_mimic import from_results
from tandem_mimic.trace import Record


def records(settings: Settings, trace_folder: Path, results: Path) -> Iterator[list[Record]]:
    """Each task's records. The runs are kept in `results`, for their screenshots."""
    with as_file(files("tandem_mimic") / "demo") as site, Runner(settings, results) as runner:
        for task in tomllib.loads((site / "tasks.toml").read_text(encoding="utf-8"))["task"]:
            start = Start((site / f"{task['site']}.html").as_uri())
            episode = runner.run(Task(task["steps"], task["site"], start, form="steps"))
            if not episode.done:
                raise BackendError(f"The demo task {task['goal']!r} failed: {episode.message}")
            found = from_results.read_trace(Path(episode.directory), trace_folder, "deterministic_demo").records()
            yield [record | {"taskGoal": task["goal"], "group": f"demo/{task['site']}"} for record in found]
