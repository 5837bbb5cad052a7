"""What every operation shares: the options, the store, and the one way to send a job to a worker."""

import os
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import platformdirs
from attrs import evolve, frozen

from tandem_agents.options import AgentsOptions
from tandem_agents.paths import activity, existing_directory, inside, overlap, real
from tandem_agents.store import Store
from tandem_agents.workers import HINTS, Job, Reason, Reply, Worker, api_keys
from tandem_core import registry
from tandem_core.config import Settings
from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_llm.fencing import tail
from tandem_shell.reaping import process_scope

IN_WORKER = "TANDEM_WORKER"
KEPT_LOGS = 200

Result = dict[str, Any]
"""What an operation answers, as JSON. It always has `ok`."""


def new_id(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(8)}"


def timestamp(precision: str = "seconds") -> str:
    return datetime.now(UTC).isoformat(timespec=precision)


@frozen
class Outcome:
    text: str
    reason: Reason | None
    attempts: int
    seconds: float
    log: str

    def report(self) -> Result:
        failure = {"reason": self.reason, "hint": HINTS[self.reason], "tail": tail(self.text)} if self.reason else {}
        return {"ok": not self.reason, **failure, "attempts": self.attempts, "seconds": self.seconds, "log": self.log}


class Team:
    def __init__(self, settings: Settings, context: Context | None = None) -> None:
        self.options = settings.options("agents", AgentsOptions)
        self.settings = settings
        self.context = context or Context(settings=settings)
        self.store = Store(real(self.options.state_dir or platformdirs.user_state_path("tandem") / "agents"))
        self._workers: dict[str, Worker] = {}
        self._lock = threading.Lock()
        for name in api_keys(settings):
            self.context.secrets.api_key(name)

    @property
    def worker_names(self) -> list[str]:
        configured = (name.removeprefix("worker.") for name in self.settings.tables if name.startswith("worker."))
        return list(dict.fromkeys([self.options.worker, *configured]))

    def worker(self, name: str) -> Worker:
        if name not in self.worker_names:
            raise UsageError(f"The worker {name!r} is not configured. Choose from: {', '.join(self.worker_names)}.")
        with self._lock:
            if name not in self._workers:
                component = registry.find("worker", name)
                options: Any = self.settings.options(f"worker.{name}", component.options)
                self._workers[name] = component.build(options, self.context)
            return self._workers[name]

    def choose(self, name: str | None, seconds: float) -> str:
        """The worker for a new job, once it is clear that the job may be sent."""
        if os.environ.get(IN_WORKER):
            raise UsageError("A worker cannot hand work on. Do the task yourself.")
        if seconds > self.options.max_task_seconds:
            raise UsageError(f"timeout_seconds is at most {self.options.max_task_seconds:g} (agents.max_task_seconds).")
        name = name or self.options.worker
        self.worker(name)
        return name

    def approved_directory(self, path: str) -> Path:
        """The real path of a directory that the user has approved for commands."""
        roots = [real(root) for root in self.options.work_roots]
        if not roots:
            raise UsageError(
                "No work roots are configured, so no command may run. The user approves a folder with "
                '`work_roots = ["/absolute/path"]` under [agents] in their own tandem.toml.'
            )
        directory = real(path)
        if not any(inside(directory, root) for root in roots):
            raise UsageError(f"{directory} is outside the work roots ({', '.join(map(str, roots))}). Choose another.")
        if overlap(directory, self.store.directory):
            raise UsageError(f"{directory} overlaps Tandem's state in {self.store.directory}. Choose a narrower one.")
        return existing_directory(directory)

    def mask(self, text: str) -> str:
        return self.context.secrets.mask(text)

    @contextmanager
    def child_env(self) -> Iterator[dict[str, str]]:
        """An environment without keys. What is started in it ends with the block, in the background or not."""
        for name in self.worker_names:
            self.worker(name)  # Only a worker that has been built has named its keys.
        with process_scope(self.context.child_env()) as (_, env):
            yield env

    def send(
        self,
        worker: str,
        prompt: str,
        seconds: float,
        *,
        directory: Path | None = None,
        instruction: str = "",
        feedback: str = "",
        answer_schema: Mapping[str, Any] | None = None,
        protected: tuple[Path, ...] = (),
    ) -> Outcome:
        """Run one job, and once more if it came back empty. A job that asks for an answer is read-only."""
        started = time.monotonic()
        read_only = answer_schema is not None
        written = None if read_only else directory
        before = written and activity(written)
        logs: list[str] = []
        with tempfile.TemporaryDirectory(prefix="tandem-", ignore_cleanup_errors=True) as name, self.child_env() as env:
            scratch = Path(name)
            env = env | {IN_WORKER: "1"}
            prompt, instruction, feedback = map(self.mask, (prompt + feedback, instruction, feedback))
            place = directory or scratch
            job = Job(
                prompt, instruction, place, read_only, seconds, scratch, env, self.settings, answer_schema, feedback
            )
            job = evolve(job, protected=protected)
            for _ in range(2):
                left = max(seconds - (time.monotonic() - started), 0.001)
                try:
                    reply = self.worker(worker).run(evolve(job, timeout_seconds=left))
                except Exception as error:  # A plugin's crash fails this job only, and the other jobs go on.
                    reply = Reply(f"{type(error).__name__}: {error}", "unknown")
                logs.append(reply.log)
                # A worker that changed files without a word did work, which must not be done twice.
                if reply.reason or reply.text.strip() or (written and activity(written)) != before:
                    break
            else:
                reply = evolve(reply, reason="empty_response")
        elapsed = round(time.monotonic() - started, 2)
        return Outcome(self.mask(reply.text), reply.reason, len(logs), elapsed, str(self._keep_log("\n".join(logs))))

    def _keep_log(self, text: str) -> Path:
        folder = self.store.directory / "logs"
        self.store.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(exist_ok=True)
        path = folder / f"{new_id(f'{datetime.now(UTC):%Y%m%d-%H%M%S}')}.log"
        path.write_text(self.mask(text), encoding="utf-8", errors="replace")
        for old in sorted(folder.iterdir())[:-KEPT_LOGS]:
            with suppress(OSError):
                old.unlink()
        return path
