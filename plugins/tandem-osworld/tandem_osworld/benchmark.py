"""The benchmarks `osworld` and `osworld2`: the user's own DesktopEnv, tasks and evaluators."""

import hashlib
import json
import pkgutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import read_text
from tandem_core.results import Episode
from tandem_core.task import Task
from tandem_eval.contracts import Problem, Score, Setting, Trial
from tandem_osworld.agent import address_of, last_action
from tandem_osworld.executor import GuestExecutor
from tandem_osworld.plugin import BenchmarkOptions

OVERHEAD_SECONDS = 1800.0
ARGUMENTS = {"action_space": "pyautogui", "headless": True, "require_a11y_tree": False}
"""The executor reads the tree itself, so the environment need not."""


def _number(result: Any) -> float:
    """An evaluator gives a number, or a dict with one. Anything else raises, and leaves the episode unscored."""
    return float(result["score"] if isinstance(result, dict) else result)


def _score(value: float, detail: Any) -> Score:
    return Score(min(max(round(value, 6), 0.0), 1.0), detail)


class _Attempt:
    """One task in a guest that has been reset for it."""

    def __init__(self, env: Any, task: Any, options: BenchmarkOptions) -> None:
        self._env = env
        self._task = task
        self._options = options
        self._phases: list[dict[str, Any]] = list(getattr(task, "get_phases", list)() or ())
        self._results: list[Any] = []

    def _told(self, instruction: str) -> Task:
        today = getattr(self._task, "task_current_date", None)
        return Task(f"Today is {today}.\n{instruction}" if today else instruction, form="text")

    def trial(self) -> Trial:
        instruction = self._task["instruction"] if isinstance(self._task, dict) else self._task.instruction
        return Trial(
            self._told(self._phases[0]["instruction"] if self._phases else instruction), self.judge, self.sequel
        )

    def _evaluate(self, episode: Episode, evaluator: Callable[[], Any]) -> float:
        self._env.step(last_action(episode), 0)  # The evaluators look at the last action.
        time.sleep(self._options.score_seconds)
        self._results.append(evaluator())
        return _number(self._results[-1])

    def sequel(self, episode: Episode) -> Task | None:
        if not self._phases:
            return None
        env = self._env
        phase, *later = self._phases
        score = self._evaluate(episode, partial(phase["evaluate"], env))
        least = phase.get("gate_min_score")
        gated = (least is not None and score < least) or (phase.get("gate") and score <= 0)
        self._phases = [] if gated else later
        if not self._phases:
            return None
        env.action_history.clear()
        later[0]["setup"](
            env.setup_controller, use_proxy=bool(getattr(self._task, "proxy", False) and env.enable_proxy)
        )
        time.sleep(later[0].get("pause_after_setup_seconds", 5) or 0)
        env.instruction = later[0]["instruction"]
        return self._told(env.instruction)

    def judge(self, episode: Episode) -> Score:
        if self._phases:  # The time ran out in the middle of this one.
            self._evaluate(episode, partial(self._phases[0]["evaluate"], self._env))
        elif not self._results:
            self._evaluate(episode, self._env.evaluate)
        # A phase's score is already its share of the whole.
        return _score(sum(map(_number, self._results)), {"results": self._results, "last_action": last_action(episode)})


def _resolve(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        advice = "Set the benchmark's `checkout`, and install OSWorld's requirements beside Tandem."
        raise BackendError(f"Cannot import {name}: {error}. {advice}") from error


@contextmanager
def _open(options: BenchmarkOptions, load: Callable[[], Any], setting: Setting) -> Iterator[Trial]:
    executor = setting.runner.executor
    if not isinstance(executor, GuestExecutor):
        raise UsageError("OSWorld's benchmarks run on the executor `osworld`. Select no other.")
    with ExitStack() as stack:
        if options.checkout:
            stack.enter_context(chdir(options.checkout))  # OSWorld finds its settings and its images from there.
            sys.path.insert(0, options.checkout)
            stack.callback(sys.path.remove, options.checkout)
        task = load()
        arguments = ARGUMENTS | {"cache_dir": str(setting.folder)} | options.arguments
        kind = _resolve(options.environment)
        env = kind.__new__(kind)  # The constructor boots the guest, so one that is interrupted must be closed too.
        try:
            env.__init__(**arguments)
        except BaseException:
            with suppress(Exception):
                env.close()
            raise
        if not setting.keep:
            stack.callback(env.close)
        env.reset(task_config=task)
        time.sleep(options.start_seconds)
        executor.connect(address_of(env), disposable=True)
        yield _Attempt(env, task, options).trial()


def _task_class(path: str) -> Any:
    return _resolve("task_loader:load_task_from_file")(path)


class OSWorld:
    name = "osworld"
    folder = "evaluation_examples/examples"
    pattern = "*.json"
    defaults: ClassVar[dict[str, float]] = {"session.max_steps": 100}

    def __init__(self, options: BenchmarkOptions, context: Context) -> None:
        table = f"benchmark.{self.name}"
        if not (options.checkout or options.tasks):
            raise UsageError(f"Say where OSWorld is: --set {table}.checkout=FOLDER")
        checkout = options.checkout and str(Path(options.checkout).expanduser().absolute())
        self._options = evolve(options, checkout=checkout)
        self._folder = Path(options.tasks or Path(checkout, self.folder)).expanduser().absolute()
        self._files = sorted(self._folder.rglob(self.pattern))
        if checkout and not Path(checkout).is_dir():
            raise UsageError(f"{table}.checkout is {checkout}, which is not a folder.")
        if not self._files:
            raise UsageError(f"There is no {self.pattern} in {self._folder}. Name the task folder in {table}.tasks.")

    def _loader(self, path: Path, text: str) -> Callable[[], Any]:
        try:
            task = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not valid JSON: {error}.") from error
        for key in ("id", "instruction", "evaluator"):
            if not (isinstance(task, dict) and task.get(key)):
                raise UsageError(f"{path} is not an OSWorld task: it has no {key!r}.")
        return partial(json.loads, text)

    def problems(self) -> list[Problem]:
        return [self._problem(path) for path in self._files]

    def _problem(self, path: Path) -> Problem:
        text = read_text(path)
        return Problem(
            path.relative_to(self._folder).with_suffix("").as_posix(),
            partial(_open, self._options, self._loader(path, text)),
            executor="osworld",
            defaults=self.defaults,
            overhead_seconds=OVERHEAD_SECONDS + self._options.start_seconds + self._options.score_seconds,
            version=hashlib.sha256(text.encode()).hexdigest()[:12],
        )


class OSWorld2(OSWorld):
    name = "osworld2"
    folder = "evaluation_examples/task_class"
    pattern = "task_*.py"
    defaults: ClassVar[dict[str, float]] = {"session.max_steps": 500, "session.max_seconds": 4 * 3600.0}

    def _loader(self, path: Path, text: str) -> Callable[[], Any]:
        return partial(_task_class, str(path))
