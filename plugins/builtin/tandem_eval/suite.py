"""A user's own tasks, from a TOML file: an instruction, a start and acceptance commands."""

import hashlib
import os
import re
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import Any, Literal

from attrs import evolve, field, frozen
from attrs.validators import gt, optional

from tandem_core.context import Context
from tandem_core.convert import structure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import read_toml
from tandem_core.protocol import Receipt
from tandem_core.results import Episode
from tandem_core.task import Check, Start, Task
from tandem_eval.contracts import Problem, Score, Setting, Trial
from tandem_eval.plugin import SuiteOptions
from tandem_shell.lifeline import MARK, kill_marked
from tandem_shell.process import run_shell

VERSION = 1
COMMAND_SECONDS = 60.0
MAX_COPIED_BYTES = 50_000_000


@frozen
class Entry:
    """One `[[task]]`."""

    id: str
    instruction: str
    checks: tuple[Check, ...]
    url: str | None = None
    app: str | None = None
    form: Literal["auto", "steps", "text"] = "auto"
    files: dict[str, str] = field(factory=dict)
    copy: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    teardown: tuple[str, ...] = ()
    variables: dict[str, str] = field(factory=dict)
    secrets: tuple[str, ...] = ()
    max_steps: int | None = field(default=None, validator=optional(gt(0)))
    max_seconds: float | None = field(default=None, validator=optional(gt(0)))

    def task(self, seed: int = 0) -> Task:
        variables = {"seed": str(seed)} | self.variables
        start = Start(self.url, self.app)
        return Task(self.instruction, self.id, start, self.form, variables=variables, secrets=self.secrets)


@frozen
class _File:
    task: tuple[Entry, ...]
    version: int = VERSION
    name: str = ""


def _as_list(table: Any, *keys: str) -> None:
    """Let one value stand for a list of one."""
    for key in keys:
        if isinstance(table, dict) and isinstance(table.get(key), str | dict):
            table[key] = [table[key]]


def _expand(data: dict[str, Any]) -> dict[str, Any]:
    """Write the short forms out."""
    _as_list(data, "task")
    for entry in data["task"] if isinstance(data.get("task"), list) else ():
        _as_list(entry, "checks", "copy", "setup", "teardown", "secrets")
        if isinstance(entry, dict) and isinstance(entry.get("checks"), list):
            entry["checks"] = [{"command": check} if isinstance(check, str) else check for check in entry["checks"]]
            for check in entry["checks"]:
                _as_list(check, "contains", "not_contains")
    return data


def _fault(entry: Entry) -> str | None:
    if not entry.id.strip() or "," in entry.id:
        return "needs an id, without commas"
    if not entry.instruction.strip():
        return "has an empty instruction"
    if not entry.checks or not all(check.command.strip() for check in entry.checks):
        return "needs commands under `checks`, since the agent's own word is no score"
    if any(check.timeout_seconds is not None and check.timeout_seconds <= 0 for check in entry.checks):
        return "has a check whose timeout_seconds is not above 0"
    if entry.url and entry.app:
        return "has both a url and an app; keep one"
    for name in (*entry.files, *entry.copy):
        if PurePath(name).anchor or ".." in PurePath(name).parts or "\0" in name or not name:
            return f"names the file {name!r}; write a relative path without `..`"
    return None


def parse(data: dict[str, Any], where: str) -> _File:
    if isinstance(data.get("version"), int) and data["version"] != VERSION:
        raise UsageError(f"{where} is not suite version {VERSION}. A later version needs a later Tandem.")
    suite = structure(_expand(data), _File, f"{where}: suite")
    if not suite.task:
        raise UsageError(f"{where} has no [[task]].")
    uses = Counter(entry.id for entry in suite.task)
    for entry in suite.task:
        if fault := _fault(entry) or (uses[entry.id] > 1 and "is there twice"):
            raise UsageError(f"{where}: the task {entry.id!r} {fault}.")
    return suite


def _gather(entry: Entry, folder: Path) -> dict[str, bytes]:
    """The task's files. They travel with it, so a worker on another machine needs no copy of the suite."""
    found, room = {}, MAX_COPIED_BYTES
    try:
        for source in (folder / name for name in entry.copy):
            for path in sorted(p for p in source.rglob("*") if p.is_file()) if source.is_dir() else [source]:
                if (room := room - path.stat().st_size) < 0:
                    raise UsageError(f"The task {entry.id!r} copies more than {MAX_COPIED_BYTES:,} bytes. Use `setup`.")
                found[path.relative_to(folder).as_posix()] = path.read_bytes()
    except OSError as error:
        raise UsageError(f"The task {entry.id!r} cannot copy {error.filename}: {error.strerror}.") from error
    return found | {name: text.encode() for name, text in entry.files.items()}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _address(url: str | None, *folders: Path) -> str | None:
    """A page's name stands for the file in the first of these folders that has it."""
    if url and "://" not in url:
        for path in (folder / url for folder in folders):
            if path.is_file():
                return path.as_uri()
    return url


@contextmanager
def _open(entry: Entry, files: Mapping[str, bytes], home: Path, setting: Setting) -> Iterator[Trial]:
    runner, folder = setting.runner, setting.folder
    if entry.app:
        runner.context.workspace.env["HOME"] = str(folder)
    mark = secrets.token_hex(8)  # What a command leaves in the background, such as a server, ends with the episode.
    marked = {MARK: f"{os.environ.get(MARK, '')} {mark}"}
    if not (entry.url or entry.app):  # A browser would inherit the mark, and it serves the next episode too.
        runner.context.workspace.env.update(marked)
    given = marked | {"TANDEM_SEED": str(setting.seed), "TANDEM_SUITE": str(home)}
    given |= {name: runner.context.secrets.add(name) for name in entry.secrets}

    def shell(command: str, seconds: float | None = None, **env: str) -> Receipt:
        env = runner.context.child_env() | given | env
        return run_shell(command, timeout=seconds or COMMAND_SECONDS, cwd=folder, env=env, limit=1_000_000)

    def judge(episode: Episode) -> Score:
        if entry.app:
            runner.executor.close()  # This gives the apps time to finish saving.
        values = {name: value for name, value in episode.outputs.items() if isinstance(value, str)}
        env = {re.sub(r"\W", "_", f"TANDEM_OUTPUT_{name}".upper()): v.replace("\0", "") for name, v in values.items()}
        env = {name: value[:10_000] for name, value in env.items()} | {"TANDEM_EPISODE": episode.directory}
        results = []
        for check in entry.checks:
            receipt = shell(check.command, check.timeout_seconds, **env)
            if receipt.status != "delivered":
                raise BackendError(f"The check `{check.command}` gave no verdict: {receipt.message}.")
            output = runner.context.secrets.mask(receipt.stdout + receipt.stderr)[-2000:]
            results.append({"command": check.command, "problems": check.problems(receipt), "output": output})
        return Score(float(not any(result["problems"] for result in results)), {"checks": results})

    try:
        write_files(folder, files)
        for command in entry.setup:
            receipt = shell(command)
            if problems := Check(command).problems(receipt):
                said = runner.context.secrets.mask(receipt.stderr)[-300:].strip()
                raise BackendError(f"The setup `{command}` failed: {problems[0]}. {said}".strip())
        yield Trial(evolve(entry, url=_address(entry.url, folder, home)).task(setting.seed), judge)
    finally:
        for command in () if setting.keep else entry.teardown:
            shell(command)
        kill_marked(mark)


class Suite:
    def __init__(self, options: SuiteOptions, context: Context) -> None:
        if not options.path:
            raise UsageError("Name the suite's file: --benchmark FILE.toml")
        path = Path(options.path)
        suite = parse(read_toml(path), str(path))
        self.name, self._entries, self._folder = suite.name or path.stem, suite.task, path.absolute().parent

    def problems(self) -> list[Problem]:
        return [self._problem(entry) for entry in self._entries]

    def _problem(self, entry: Entry) -> Problem:
        files = _gather(entry, self._folder)
        limits = {"session.max_steps": entry.max_steps, "session.max_seconds": entry.max_seconds}
        commands = sum(check.timeout_seconds or COMMAND_SECONDS for check in entry.checks)
        commands += COMMAND_SECONDS * (1 + len(entry.setup) + len(entry.teardown))
        contents = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        return Problem(
            entry.id,
            partial(_open, entry, files, self._folder),
            executor="desktop" if entry.app else "browser" if entry.url else "shell",
            preview=entry.task(),
            defaults={key: value for key, value in limits.items() if value},
            overhead_seconds=commands,
            version=hashlib.sha256(repr((entry, contents)).encode()).hexdigest()[:12],
        )
