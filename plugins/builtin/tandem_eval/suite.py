"""A user's own tasks, from a TOML file: an instruction, a start and acceptance commands."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import read_toml
from tandem_core.protocol import Receipt
from tandem_core.results import Episode
from tandem_core.task import Check
from tandem_eval.contracts import Problem, Score, Setting, Trial
from tandem_eval.files import Bundle, gather
from tandem_eval.plugin import SuiteOptions
from tandem_eval.suite_file import Entry, parse
from tandem_shell.process import run_shell
from tandem_shell.reaping import MARK, kill_marked, new_mark, with_mark

COMMAND_SECONDS = 60.0
MAX_OUTPUT_CHARS = 30_000  # Linux takes 128 KiB for one environment variable.


def _address(url: str | None, *folders: Path) -> str | None:
    """A page's name stands for the file in the first of these folders that has it."""
    if url and "://" not in url:
        for path in (folder / url for folder in folders):
            if path.is_file():
                return path.as_uri()
    return url


def _variables(episode: Episode) -> dict[str, str]:
    """What the checks are told of an episode. An output that is no text, such as a number, is JSON."""
    found = {"TANDEM_EPISODE": episode.directory}
    for name, value in episode.outputs.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        found[re.sub(r"\W", "_", f"TANDEM_OUTPUT_{name}".upper())] = text.replace("\0", "")[:MAX_OUTPUT_CHARS]
    return found


@contextmanager
def _open(entry: Entry, files: Bundle, home: Path, hidden: Sequence[str], setting: Setting) -> Iterator[Trial]:
    runner = setting.runner
    folder = setting.folder
    for name in hidden:  # The other tasks' secrets are in this process's environment too.
        runner.context.secrets.api_key(name)
    if entry.app:
        runner.context.workspace.env["HOME"] = str(folder)
    mark = new_mark()  # What a command leaves in the background, such as a server, ends with the episode.
    marked = {MARK: with_mark(os.environ, mark)[MARK]}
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
        results = []
        variables = _variables(episode)
        for check in entry.checks:
            receipt = shell(check.command, check.timeout_seconds, **variables)
            if receipt.status != "delivered":
                raise BackendError(f"The check `{check.command}` gave no verdict: {receipt.message}.")
            output = runner.context.secrets.mask(receipt.stdout + receipt.stderr)[-2000:]
            results.append({"command": check.command, "problems": check.problems(receipt), "output": output})
        return Score(float(not any(result["problems"] for result in results)), {"checks": results})

    try:
        files.write(folder)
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
        self.name = suite.name or path.stem
        self._entries = suite.task
        self._folder = path.absolute().parent
        self._secrets = sorted({name for entry in suite.task for name in entry.secrets})

    def problems(self) -> list[Problem]:
        return [self._problem(entry) for entry in self._entries]

    def _problem(self, entry: Entry) -> Problem:
        files = gather(entry.id, self._folder, entry.copy, entry.files)
        limits = {"session.max_steps": entry.max_steps, "session.max_seconds": entry.max_seconds}
        commands = sum(check.timeout_seconds or COMMAND_SECONDS for check in entry.checks)
        commands += COMMAND_SECONDS * (1 + len(entry.setup) + len(entry.teardown))
        return Problem(
            entry.id,
            partial(_open, entry, files, self._folder, self._secrets),
            executor="desktop" if entry.app else "browser" if entry.url else "shell",
            preview=entry.task(),
            defaults={key: value for key, value in limits.items() if value},
            overhead_seconds=commands,
            version=hashlib.sha256(repr((entry, files.digest)).encode()).hexdigest()[:12],
        )
