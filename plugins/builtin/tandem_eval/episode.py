"""One episode inside a worker process: set up, run, judge, remove."""

import os
import signal
import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

from tandem_core.config import Settings
from tandem_core.errors import BackendError, TandemError
from tandem_core.hookspecs import hookimpl
from tandem_core.results import OUT_OF_ROOM, Episode, read_episode
from tandem_core.runner import Runner
from tandem_core.stages import Event
from tandem_core.task import Task
from tandem_eval.contracts import OVERTIME_SECONDS, Job, Setting, Trial

_TOTALS = ("steps", "slow_calls", "fast_calls", "decisions", "ranked_decisions", "unconfirmed_steps", "seconds")


def interrupt() -> None:
    """Unwind the main thread, even out of a blocking call."""
    os.kill(os.getpid(), signal.SIGTERM)


def _out_of_room(message: str) -> bool:
    """A full disk can surface in any stage, and only the episode's message tells of it."""
    return any(os.strerror(code) in message for code in OUT_OF_ROOM)


class _Outages:
    """Tracks whether an error now would be an outage, such as a model's server being down, or the agent's fault."""

    def __init__(self) -> None:
        self.blameless = True

    @hookimpl
    def tandem_event(self, event: Event) -> None:
        if event.kind == "start":
            self.blameless = False

    @hookimpl(wrapper=True)
    def tandem_complete(self) -> Generator[None, Any, Any]:
        self.blameless = True
        reply = yield
        self.blameless = False
        return reply

    @hookimpl(wrapper=True)
    def tandem_rank(self) -> Generator[None, Any, Any]:
        return (yield from self.tandem_complete())


class Episodes:
    """Runs jobs one after another. An executor that has `reset` stays open between jobs with equal settings."""

    def __init__(self, stopping: threading.Event) -> None:
        self._runner: Runner | None = None
        self._settings: Settings | None = None
        self._outages = _Outages()
        self._stopping = stopping
        """Set before `interrupt` is called to end the process."""

    def run(self, job: Job, directory: Path, folder: Path) -> None:
        if job.settings != self._settings:
            self.close()
        if self._runner is None:
            self._runner = Runner(job.settings, given={"wrapper.outages": self._outages})
            self._settings = job.settings
        runner = self._runner
        reusable = False
        runner.context.approver = (lambda question: True) if job.approve else None
        workspace = runner.context.workspace
        workspace.directory = folder
        workspace.env.clear()
        try:
            with job.problem.open(Setting(runner, job.seed, folder, job.keep)) as trial:
                episode = self._phases(runner, trial, job, directory)
                score = trial.judge(episode)
                episode.scored(
                    float(score.value), job.labels["benchmark"], runner.context.secrets.mask_data(score.detail)
                )
            if episode.stop_reason not in ("exception", "wall_time_limit") and runner.context.capabilities.can_reset:
                with suppress(TandemError):  # An executor that cannot reset is closed instead.
                    runner.reset()
                    reusable = True
        except Exception as error:
            text = str(error) if isinstance(error, TandemError) else f"{type(error).__name__}: {error}"
            raise BackendError(runner.context.secrets.mask(text)) from None
        finally:
            if not reusable:
                self.close()

    def _phases(self, runner: Runner, trial: Trial, job: Job, directory: Path) -> Episode:
        """Run the task and its sequels, which share one time limit, and add their figures up."""
        parts: list[Episode] = []
        task: Task | None = trial.task
        while task:
            task = evolve(task, id=job.id, labels={**task.labels, **job.labels})
            place = directory / f"phase-{len(parts) + 1}" if parts else directory
            last = self._attempt(runner, task, place, job.seconds - sum(part.seconds for part in parts))
            parts.append(last)
            if last.status == "error" and (self._outages.blameless or _out_of_room(last.message)):
                raise BackendError(last.message)
            task = None if last.stop_reason == "wall_time_limit" else trial.sequel(last)
        totals: dict[str, Any] = {name: sum(getattr(part, name) for part in parts) for name in _TOTALS}
        for name in ("tokens", "timings"):
            tables = [getattr(part, name) for part in parts]
            totals[name] = {key: sum(t.get(key, 0) for t in tables) for table in tables for key in table}
        return evolve(last, task_id=job.id, directory=str(directory), started=parts[0].started, **totals)

    def _attempt(self, runner: Runner, task: Task, directory: Path, seconds: float) -> Episode:
        # An agent that overruns is stopped and still scored. Otherwise its failure would be missing from the mean.
        overran = threading.Event()

        def stop() -> None:
            overran.set()
            interrupt()

        timer = threading.Timer(seconds + OVERTIME_SECONDS, stop)
        timer.daemon = True
        self._outages.blameless = True
        try:
            timer.start()
            return runner.run(task, directory=directory)
        except KeyboardInterrupt:
            if self._stopping.is_set() or not overran.is_set():
                raise
        finally:
            timer.cancel()
        message = "Stopped in the middle of a call, past the time limit."
        episode = read_episode(directory)
        return evolve(episode, status="failed", stop_reason="wall_time_limit", message=message, exit_code=1)

    def close(self) -> None:
        runner = self._runner
        self._runner = None
        if runner:
            runner.close()
