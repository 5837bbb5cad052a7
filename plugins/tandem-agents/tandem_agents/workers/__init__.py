"""The stage `worker`: what a worker plugin implements."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

from attrs import field, frozen

from tandem_core.config import Settings
from tandem_core.options import SessionOptions
from tandem_core.protocol import Receipt
from tandem_shell.process import run_process

__all__ = ["Job", "Reason", "Reply", "Worker", "WorkerStatus", "failure", "locate", "transcript"]

Reason = Literal[
    "auth_failed",
    "backup_failed",
    "empty_response",
    "hooks_changed",
    "interrupted",
    "invalid_answer",
    "model_not_found",
    "not_done",
    "policy_blocked",
    "rate_limited",
    "spawn_failed",
    "timeout",
    "unknown",
    "unsupported",
    "work_discarded",
]

HINTS: dict[Reason, str] = {
    "auth_failed": "The worker's credentials were refused or are missing. See `status`.",
    "backup_failed": "The directory could not be backed up, so no worker was started. `tail` says why.",
    "hooks_changed": "The worker changed hooks or config that would run unconfined. `undone` lists what was put back.",
    "empty_response": "The worker twice ended without an answer or a change. Word the request differently.",
    "interrupted": "Tandem was stopped while the worker ran. The directory may hold partial work.",
    "invalid_answer": "The answer lacks a required part. Read `tail`, and ask again if it is worth it.",
    "model_not_found": "The provider does not know the worker's model. See `status`.",
    "not_done": "The run ended without finishing. `tail` says where it stopped.",
    "policy_blocked": "The provider's content policy refused the prompt. Reword it and try once more.",
    "rate_limited": "The provider is limiting requests. Wait before the next one.",
    "spawn_failed": "The worker could not start. `tail` says why.",
    "timeout": "The worker and its children were killed at the deadline. Ask for less, or allow more time.",
    "unknown": "The worker failed. Read `tail`.",
    "unsupported": "This worker cannot do that. Choose another.",
    "work_discarded": (
        "The worker threw away uncommitted work: see `discarded`. Tell the user. "
        "`tandem agents restore TASK_ID --discarded` brings it back."
    ),
}

_SIGNS: dict[Reason, str] = {
    "policy_blocked": r"(content|usage|safety)[ _]polic|content.filter|invalid.prompt|flagged",
    "rate_limited": r"(status|http|error|code)\W*429|rate.?limit|too many requests|usage.limit|quota",
    "model_not_found": r"model.not.found|unknown model|model\b.{0,80}\b(not exist|not found|not supported)",
    "auth_failed": r"(status|http|error|code)\W*40[13]|unauthorized|api.?key|not logged in|authenticat",
}
_NAMES_A_PROVIDER = re.compile(r"api.?(key|error)|not logged in|/login|usage.limit|\w+_error\b", re.IGNORECASE)
_TEST_OUTPUT = re.compile(
    r"\b(FAIL|FAILED|PASS|PASSED)\b|^(not )?ok\b|[✓✔✗✕✘]|测试|断言"
    r"|(?i:assert|\bexpected\b|\btests?\b|\btest_|[._](test|spec)\b|\d+ (passed|failed|passing|failing))",
    re.MULTILINE,
)
LAST_LINES = 5
OUTPUT_LIMIT = 4_000_000


@frozen
class Job:
    """One request to a worker."""

    prompt: str
    """The request with the rules around it, for a worker that reads prose."""
    instruction: str
    """The request as the caller wrote it."""
    directory: Path
    read_only: bool
    timeout_seconds: float
    scratch: Path
    """An empty folder for this job alone, removed afterwards."""
    env: Mapping[str, str] = field(hash=False)
    """For every process of the job. It holds no API key, and a mark by which stray processes are found."""
    settings: Settings = field(hash=False)
    answer_schema: Mapping[str, Any] | None = field(default=None, hash=False)
    feedback: str = ""
    """After a rejection: what failed. The prompt already ends with it."""
    protected: tuple[Path, ...] = ()
    """Hooks and config in the directory, for a sandbox to keep read-only. A change to them is undone in any case."""

    def run(self, argv: Sequence[str], env: Mapping[str, str], stdin: str = "") -> Receipt:
        """Run a program in the job's directory. At the deadline its whole tree is killed."""
        merged = {**self.env, **env}
        return run_process(
            argv, timeout=self.timeout_seconds, cwd=self.directory, env=merged, stdin=stdin, limit=OUTPUT_LIMIT
        )


@frozen
class Reply:
    """The worker's last words or, with a `reason`, what went wrong."""

    text: str
    reason: Reason | None = None
    log: str = ""


@frozen
class WorkerStatus:
    """What `tandem agents status` shows of a worker."""

    path: str | None
    model: str | None
    credentials: bool | None
    """None where the worker needs none that Tandem knows of."""
    sandbox: str
    problem: str = ""
    """Why no job can start."""


class Worker(Protocol):
    """A component of the stage `worker`."""

    def status(self) -> WorkerStatus:
        """Whether it could take a job. It starts none."""

    def run(self, job: Job) -> Reply:
        """Return by the job's deadline. Several threads call this at once."""


def api_keys(settings: Settings) -> dict[str, str]:
    """The environment variables that hold keys."""
    named = settings.options("session", SessionOptions).key_variables
    return {name: value for name, value in os.environ.items() if name.endswith("_API_KEY") or name in named}


def locate(command: Sequence[str]) -> str | None:
    """The program's absolute path, found before the working directory becomes one that a worker writes."""
    found = shutil.which(Path(command[0]).expanduser()) if command else None
    return found and str(Path(found).absolute())


def failure(receipt: Receipt, error: str = "") -> Reply | None:
    """The typed failure of a worker's process, or None if it ended well. `error` is one that it reported itself."""
    if receipt.status == "delivered" and receipt.returncode == 0 and not error:
        return None
    said = error or receipt.stderr.strip() or receipt.stdout.strip()
    reason: Reason
    if receipt.status == "delivered":
        complaint = (error or _own_complaint(receipt))[-2000:]
        reason = next((name for name, sign in _SIGNS.items() if re.search(sign, complaint, re.I)), "unknown")
    else:
        reason = "timeout" if receipt.message.startswith("timed out") else "spawn_failed"
    ending = f"exit code {receipt.returncode}" if receipt.status == "delivered" else receipt.message
    return Reply(f"{said}\n({ending})".strip(), reason, transcript(receipt))


def _own_complaint(receipt: Receipt) -> str:
    """What a program said of its provider as it gave up, as opposed to the output of the work that it did."""
    lines = (receipt.stderr.strip() or receipt.stdout.strip()).splitlines()
    ending = "\n".join(lines[-LAST_LINES:])
    if _TEST_OUTPUT.search(ending):
        return ""
    if _NAMES_A_PROVIDER.search(ending):
        return ending
    # A bare "401" or "429" could be any server's. It is the provider's only if the worker got nowhere.
    return "" if receipt.stdout.strip() or _TEST_OUTPUT.search(receipt.stderr) else ending


def transcript(receipt: Receipt) -> str:
    """All that a process printed, for a reply's `log`."""
    return f"{receipt.stdout}\n{receipt.stderr}"
