"""A suite's TOML file: its keys, their short forms and what is refused."""

from collections import Counter
from pathlib import PurePath
from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import gt, optional

from tandem_core.convert import structure
from tandem_core.errors import UsageError
from tandem_core.task import Check, Start, Task

VERSION = 1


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
class SuiteFile:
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


def parse(data: dict[str, Any], where: str) -> SuiteFile:
    if isinstance(data.get("version"), int) and data["version"] != VERSION:
        raise UsageError(f"{where} is not suite version {VERSION}. A later version needs a later Tandem.")
    suite = structure(_expand(data), SuiteFile, f"{where}: suite")
    if not suite.task:
        raise UsageError(f"{where} has no [[task]].")
    uses = Counter(entry.id for entry in suite.task)
    for entry in suite.task:
        fault = _fault(entry)
        if not fault and uses[entry.id] > 1:
            fault = "is there twice"
        if fault:
            raise UsageError(f"{where}: the task {entry.id!r} {fault}.")
    return suite
