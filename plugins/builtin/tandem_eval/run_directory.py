"""An evaluation's results directory: its lock, its finished episodes, and the conditions that they ran under."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from attrs import evolve
from filelock import FileLock, Timeout

from tandem_core.convert import Typed
from tandem_core.errors import UsageError
from tandem_core.files import PRIVATE_FILE, private_file, private_folder, write_json
from tandem_core.results import FORMAT_VERSION, Episode, read_episode, run_folder
from tandem_eval.contracts import Job
from tandem_eval.matrix import Pair

CONDITIONS = "conditions.json"
CONNECTION_OPTIONS = frozenset({"base_url", "api_key_env", "timeout_seconds", "retries", "bypass_proxy"})
"""Options that say how a model is reached. They may have to change for a run to resume."""
MODEL_TABLES = ("model.", "ranker.", "planner.", "verifier.", "requirements.")
"""The settings in which the pairs of one run may differ."""


@contextmanager
def locked(run: Path) -> Iterator[None]:
    """Only one evaluation writes to a run at a time. The system frees the lock if its holder is killed."""
    lock = FileLock(run / ".lock", blocking=False, mode=PRIVATE_FILE)
    try:
        run_folder(run)
        lock.acquire()
    except Timeout:
        raise UsageError(f"Another evaluation is writing to {run}. Wait for it, or choose another --run-id.") from None
    except OSError as error:
        raise UsageError(f"Cannot write results to {run}: {error.strerror}. Choose another --out.") from error
    try:
        yield
    finally:
        lock.release()


def episodes(run: Path) -> dict[str, Episode]:
    """The readable records by id. One that a crash left unreadable is run again."""
    found = {}
    for directory in sorted((run / "episodes").glob("*/")):
        try:
            found[directory.name] = read_episode(directory)
        except UsageError as error:
            if error.__cause__ is None:  # It is sound, but of a later format.
                raise
    return found


def _digest(value: Any) -> str:
    """Stands for a setting, which may hold something private."""
    value = value.parsed() if isinstance(value, Typed) else value
    value = float(value) if type(value) is int else value
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _conditions(pair: Pair, approve: bool) -> dict[str, str]:
    tables = {name: table for name, table in pair.settings.tables.items() if not name.startswith(("engine.", "record"))}
    values = {f"{name}.{key}": value for name, table in tables.items() for key, value in (table or {"": 1}).items()}
    values = {path: value for path, value in values.items() if path.rpartition(".")[2] not in CONNECTION_OPTIONS}
    values.pop("benchmark.suite.path", None)
    return {path.rstrip("."): _digest(value) for path, value in (values | {"--yes": approve}).items()}


def _difference(old: Mapping[str, str], new: Mapping[str, str], ignored: tuple[str, ...]) -> str | None:
    changed = (path for path in {*old, *new} if old.get(path) != new.get(path) and not path.startswith(ignored))
    return min(changed, default=None)


def check_conditions(run: Path, models: Sequence[Pair], jobs: Sequence[Job], scored: Sequence[Episode]) -> None:
    """Refuse to add episodes that could not be averaged or compared with the scored ones. Then note the conditions."""
    path = run / CONDITIONS
    try:
        stored: Any = json.loads(path.read_bytes()) if path.exists() else {"benchmark": "", "pairs": {}, "tasks": {}}
        known_pairs = dict(stored["pairs"])
        known_tasks = dict(stored["tasks"])
        benchmark = stored["benchmark"]
    except (ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} is damaged, so the run cannot resume. Choose another --run-id.") from error
    if stored.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise UsageError(f"{path} was written by a later Tandem. Upgrade to resume this run.")
    name = jobs[0].labels["benchmark"]
    new_pairs = {f"{pair.slow_model} + {pair.fast_model}": _conditions(pair, jobs[0].approve) for pair in models}
    new_tasks = {job.problem.id: job.problem.version for job in jobs}
    for labels in (episode.labels for episode in scored):
        key = f"{labels['slow_model']} + {labels['fast_model']}"
        task = labels.get("task")
        new, ignored = (new_pairs[key], ()) if key in new_pairs else (next(iter(new_pairs.values())), MODEL_TABLES)
        if benchmark != name:
            change = f"of another benchmark than {name}"
        elif setting := _difference(known_pairs.get(key, {}), new, ignored):
            change = f"for {key} with another value of {setting}"
        elif task in new_tasks and known_tasks.get(task) != new_tasks[task]:
            change = f"for another definition of the task {task}"
        else:
            continue
        raise UsageError(f"{run} holds results {change}. Undo the change, or choose another --run-id.")
    merged = {"benchmark": name, "pairs": known_pairs | new_pairs, "tasks": known_tasks | new_tasks}
    write_json(path, {"format_version": FORMAT_VERSION} | merged)


def all_pairs(run: Path, selections: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The pairs for `code_version.json`: those of earlier commands into this run, and these."""
    path = run / "code_version.json"
    try:
        earlier = json.loads(path.read_bytes()).get("pairs", []) if path.exists() else []
        return list({(pair["slow_model"], pair["fast_model"]): pair for pair in [*earlier, *selections]}.values())
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is damaged. Delete it to resume, or choose another --run-id.") from error


def new_episode_folder(run: Path, job: Job) -> Path:
    """The job's folder. An earlier attempt that was not scored moves to `attempts/`."""
    directory = run / "episodes" / job.id
    if directory.exists():
        private_folder(run / "attempts")
        names = (run / "attempts" / f"{job.id}-{number}" for number in count(1))
        directory.rename(next(name for name in names if not name.exists()))
    return private_folder(directory)


def _make_private(directory: Path) -> None:
    """A record that came from another machine has lost its modes. A kept workspace holds the task's own files."""
    for path in directory.iterdir():
        if path.name != "workspace" and not path.is_symlink():
            if path.is_dir():
                _make_private(private_folder(path))
            else:
                private_file(path)


def final_record(job_id: str, labels: Mapping[str, str], directory: Path, problem: str | None) -> Episode:
    """The record of a job that has ended. `problem` is what went wrong, if anything did."""
    with suppress(OSError):
        _make_private(directory)
    episode = Episode(job_id, labels=labels, directory=str(directory))
    with suppress(UsageError):
        episode = read_episode(directory)
    if episode.score is not None:
        episode.save()  # A record that came from another machine gets its path here.
        return episode
    problem = problem or "The evaluator gave no score."
    if episode.status in ("running", "interrupted"):
        episode = evolve(episode, status="error", stop_reason="exception", message=problem, exit_code=3)
    return episode.scored(None, labels["benchmark"], {"unscored": problem})
