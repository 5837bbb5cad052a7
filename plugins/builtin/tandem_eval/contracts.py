"""What a benchmark and an engine implement, and the job that passes between them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar, Protocol

from attrs import field, frozen

from tandem_core.config import Settings
from tandem_core.options import SessionOptions
from tandem_core.results import Episode
from tandem_core.runner import Runner
from tandem_core.task import Task

__all__ = ["AnyJob", "Benchmark", "Engine", "Job", "Problem", "Score", "Setting", "Trial", "Worker"]

OVERTIME_SECONDS = 5.0
"""How long after its time limit an agent that is inside a call is stopped."""
_PLAIN_WORDS = Task("An instruction in plain words.", form="text")


@frozen
class Score:
    """An evaluator's verdict, from 0 to 1. One that cannot tell raises instead."""

    value: float = field()
    detail: Any = None

    @value.validator
    def _in_range(self, _: object, value: float) -> None:
        if not 0 <= value <= 1:
            raise ValueError(f"a score lies between 0 and 1, and {value} does not")


@frozen
class Trial:
    """An environment that is ready: what the agent is told, and how the outcome is judged."""

    task: Task
    judge: Callable[[Episode], Score]
    sequel: Callable[[Episode], Task | None] = lambda episode: None
    """For a task in phases: given how the last one ended, sets up the next."""


@frozen
class Setting:
    """Where one episode takes place."""

    runner: Runner
    seed: int
    folder: Path
    """Empty, and already the runner's workspace."""
    keep: bool = False
    """Leave in place whatever could be looked at afterwards."""


@frozen
class Problem:
    """One task of a benchmark. It is pickled to a worker, perhaps on another machine, so it carries its own data."""

    id: str
    open: Callable[[Setting], AbstractContextManager[Trial]]
    """Sets the environment up, and removes it on the way out."""
    executor: str = "browser"
    preview: Task = _PLAIN_WORDS
    """The task as far as it is known beforehand, so that a planner that cannot read it says so at once."""
    defaults: Mapping[str, Any] = field(factory=dict, hash=False)
    """Settings by `SECTION.KEY`, for where the user has set nothing."""
    overhead_seconds: float = 120.0
    """How long setting up, judging and removing may take together."""
    version: str = "1"
    """Changes with the task's definition, so that a resumed run does not mix two of them."""


class Benchmark(Protocol):
    """A component of the stage `benchmark`. Its `name` labels the results."""

    name: str

    def problems(self) -> Sequence[Problem]:
        """Every task, quickly and without setting any up."""


class Handler(Protocol):
    """Carries out jobs inside a worker process. It is built once, with an Event that is set when the process ends."""

    def run(self, job: Any, directory: Path, folder: Path) -> None:
        """Leave the record in `directory`. `folder` is empty, and is there to work in."""

    def close(self) -> None: ...


class AnyJob(Protocol):
    """What an engine may know of a job, which is an evaluation's `Job` or a row of `--each`. It can be pickled."""

    handler: ClassVar[str]
    """The class of its `Handler`, as `module:name`."""
    may_repeat: ClassVar[bool]
    """Whether it may start again after its worker is lost."""

    @property
    def id(self) -> str: ...

    @property
    def keep(self) -> bool:
        """Keep the folder that it worked in."""

    @property
    def limit(self) -> float:
        """The seconds after which it has hung."""

    @property
    def grace(self) -> float:
        """The seconds that it gets to clean up when it is interrupted."""


@frozen
class Job:
    """One episode of an evaluation."""

    handler: ClassVar[str] = "tandem_eval.episode:Episodes"
    may_repeat: ClassVar[bool] = True

    id: str
    problem: Problem
    seed: int
    settings: Settings
    labels: Mapping[str, str] = field(hash=False)
    approve: bool = False
    keep: bool = False

    @property
    def seconds(self) -> float:
        """The agent's own time limit."""
        return self.settings.options("session", SessionOptions).max_seconds

    @property
    def limit(self) -> float:
        """The seconds after which the episode has hung."""
        return self.seconds + OVERTIME_SECONDS + self.problem.overhead_seconds

    @property
    def grace(self) -> float:
        """The seconds that an interrupted episode gets to remove its environment."""
        return min(self.problem.overhead_seconds / 4, 300.0)


class Worker(Protocol):
    """Runs one episode at a time."""

    def run(self, job: AnyJob, directory: Path) -> None:
        """Leave the episode's record in `directory`. BackendError says why it could not be scored."""

    def close(self) -> None:
        """Interrupt a running episode and remove its environment. Another thread may call it, and more than once."""


class Engine(Protocol):
    """A component of the stage `engine`: what runs the episodes. A `close()`, if it has one, is called at the end.

    `--each` takes only an engine that says `heeds_may_repeat = True`, since a row must never be started twice.
    """

    def capacity(self) -> int:
        """How many workers to use unless the user says."""

    def worker(self) -> Worker:
        """A new worker. Each is then used by a thread of its own."""
