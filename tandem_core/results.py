"""The results directory: a run's own files, and an episode's outcome."""

import errno
import json
import os
import platform
import re
import secrets
import threading
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from attrs import evolve, field, frozen

from tandem_core.convert import structure, unstructure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import PRIVATE_FOLDER, private_file, private_folder, write_json
from tandem_core.protocol import PROTOCOL_VERSION

__all__ = ["Episode", "read_episode"]

OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FORMAT_VERSION = 1
HEARTBEAT_SECONDS = 2.0


@frozen
class Episode:
    """The contents of `episode.json`."""

    task_id: str
    status: Literal["running", "done", "failed", "error", "interrupted"] = "running"
    stop_reason: str | None = None
    message: str = ""
    exit_code: int | None = None
    score: float | None = None
    """Set by a benchmark's evaluator, never by the agent."""
    steps: int = 0
    slow_calls: int = 0
    fast_calls: int = 0
    decisions: int = 0
    """The steps that had a target chosen."""
    ranked_decisions: int = 0
    unconfirmed_steps: int = 0
    tokens: Mapping[str, int] = field(factory=lambda: {"input": 0, "output": 0, "cached": 0})
    started: float = field(factory=time.time)
    seconds: float = 0.0
    timings: Mapping[str, float] = field(factory=dict)
    """Seconds by stage."""
    outputs: Mapping[str, Any] = field(factory=dict)
    labels: Mapping[str, str] = field(factory=dict)
    """The task's labels, and `slow_model` and `fast_model`."""
    directory: str = ""
    """Where it was written. A reader that has moved the results uses its own path."""
    format_version: int = FORMAT_VERSION
    loops: tuple[Mapping[str, str], ...] = field(default=(), kw_only=True, metadata={"omit_if_default": True})
    """The `source` of each outermost `for each`, and the `evidence` with which it ended."""

    @property
    def done(self) -> bool:
        return self.status == "done"

    def save(self) -> None:
        write_json(Path(self.directory, "episode.json"), unstructure(self))

    def scored(self, score: float | None, source: str, detail: Any = None) -> "Episode":
        """Store an evaluator's score. None means that the episode could not be scored."""
        evaluation = {"format_version": FORMAT_VERSION, "source": source, "score": score, "detail": detail}
        write_json(Path(self.directory, "evaluation.json"), evaluation)
        episode = evolve(self, score=score)
        episode.save()
        return episode


def read_episode(directory: Path) -> Episode:
    path = directory / "episode.json"
    try:
        data = json.loads(path.read_bytes())
        if data["format_version"] > FORMAT_VERSION:
            raise UsageError(f"{path} has results format {data['format_version']}. Upgrade Tandem to read it.")
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UsageError(f"{path} is not an episode's record: {error}") from error
    return evolve(structure(data, Episode, str(path)), directory=str(directory))


def folder_name(name: str) -> str:
    """A task's or a run's id as one safe path segment."""
    return re.sub(r"[^\w.@+=-]+", "_", name)[:120].strip(".") or "_"


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def run_folder(path: Path) -> None:
    """Records hold what the screen showed, so only their owner may read them. An existing `--out` keeps its mode."""
    path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    private_folder(path)
    private_folder(path / "episodes")


class RunFolder:
    """`<out>/<run_id>/`. Its heartbeat tells a run that is going from one that was killed."""

    def __init__(self, out: Path, run_id: str | None = None, **details: Any) -> None:
        self.id = folder_name(run_id or new_run_id())
        self.path = out.absolute() / self.id
        self._statuses: Counter[str] = Counter()
        self._scores: list[float] = []
        self._started = time.time()
        self._closed = threading.Event()
        self.extra: dict[str, Any] = {}
        """More for `summary.json`, such as an evaluation's table."""
        versions = {"tandem": version("tandem-core"), "protocol": PROTOCOL_VERSION, "python": platform.python_version()}
        try:
            run_folder(self.path)
            write_json(self.path / "code_version.json", {"format_version": FORMAT_VERSION, **versions, **details})
            self._write("running")
        except OSError as error:
            kind = BackendError if error.errno in OUT_OF_ROOM else UsageError
            raise kind(f"Cannot write results to {out}: {error.strerror}. Choose another --out.") from error
        self._thread = threading.Thread(target=self._beat, name="tandem-heartbeat", daemon=True)
        self._thread.start()

    def episode_path(self, task_id: str) -> Path:
        """A new folder. A task id that is taken gets a number, so that no record is overwritten."""
        path = self.path / "episodes" / folder_name(task_id)
        number = self._statuses.total()
        while path.exists():
            number += 1
            path = path.with_name(f"{folder_name(task_id)}-{number}")
        return path

    def add(self, episode: Episode) -> None:
        self._statuses[episode.status] += 1
        self._scores += [] if episode.score is None else [episode.score]
        self.log(f"{episode.task_id}: {episode.status} ({episode.stop_reason}) {episode.message}")

    def log(self, text: str) -> None:
        with (
            suppress(OSError),
            private_file(self.path / "run.log").open("a", encoding="utf-8", errors="replace") as file,
        ):
            file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text.rstrip()}\n")

    def _beat(self) -> None:
        while not self._closed.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):  # A full disk ends the episode that meets it, with a message.
                self._write("running")

    def _write(self, state: str) -> None:
        statuses = dict(self._statuses)
        scores = list(self._scores)
        head = {"format_version": FORMAT_VERSION, "run_id": self.id, "state": state, "episodes": sum(statuses.values())}
        write_json(self.path / "heartbeat.json", head | {"time": time.time(), "pid": os.getpid()})
        scoring = {"scored": len(scores), "mean_score": sum(scores) / len(scores) if scores else None}
        times = {"started": self._started, "seconds": round(time.time() - self._started, 3)}
        write_json(self.path / "summary.json", head | {"statuses": statuses} | scoring | times | self.extra)

    def close(self, state: Literal["finished", "interrupted"] = "finished") -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._thread.join()
            with suppress(OSError):
                self._write(state)
