"""`tandem agents`: the five operations, the review guard, and the entry for a host's hooks."""

import json
import os
import sys
from typing import IO, Any

import click
from attrs import asdict

from tandem_agents import recovery
from tandem_agents.git import staged_files
from tandem_agents.host import handle
from tandem_agents.operations import OPERATIONS
from tandem_agents.paths import real
from tandem_agents.review_guard import Delivery, ReviewGuard
from tandem_agents.team import IN_WORKER, Team
from tandem_core.cli.common import printable, settings_options
from tandem_core.config import Settings
from tandem_core.convert import structure
from tandem_core.errors import BackendError, TandemError, UsageError
from tandem_core.files import encode

BACKEND_REASONS = {"auth_failed", "model_not_found", "policy_blocked", "rate_limited", "spawn_failed"}
JSON_FILE = click.File(encoding="utf-8-sig")
review_id = click.option("--review-id", help="The id that a consultation issued.")
worker = click.option("--worker", help="A configured worker other than the default one.")
session = click.option("--session", default="", help="The host's session, whose changes elsewhere count too.")


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, ())}


def _read_json(file: IO[str]) -> Any:
    try:
        return json.load(file)
    except ValueError as error:
        raise UsageError(f"{file.name} is not JSON in UTF-8: {error}.") from error


def _read_list(file: IO[str], instead: dict[str, Any]) -> Any:
    if instead:
        raise UsageError("Give either --file or arguments, not both.")
    data = _read_json(file)
    return data if isinstance(data, list) else [data]


def _show(data: Any) -> None:
    click.echo(encode(data, indent=2), nl=False)


def _perform(name: str, settings: Settings, **arguments: Any) -> None:
    kind, operation = OPERATIONS[name]
    result = operation(Team(settings), structure(_given(**arguments), kind, name))
    _show(result)
    if not result["ok"]:
        reasons = {part.get("reason") for part in result.get("tasks", [result])}
        raise SystemExit(BackendError.exit_code if reasons & BACKEND_REASONS else 1)


@click.group("agents")
def command() -> None:
    """Hand work to a second agent, check it, and ask for reviews. Results are JSON."""


@command.command()
@settings_options
def status(settings: Settings) -> None:
    """Show the workers, limits, work roots, last consultation and last tasks."""
    _perform("status", settings)


@command.command()
@click.argument("prompt", required=False)
@click.option("--dir", "directory", help="The folder that the worker may write, inside a work root.")
@click.option("--acceptance", help="How to tell that the task is finished.")
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds until the worker is killed.")
@click.option(
    "--may-change", multiple=True, metavar="PATH", help="What it may delete, revert, or edit though a check runs it."
)
@worker
@click.option("--file", "source", type=JSON_FILE, help="A JSON list of tasks to run in parallel; - for standard input.")
@review_id
@settings_options
def delegate(settings: Settings, source: IO[str] | None, review_id: str | None, **task: Any) -> None:
    """Hand one task, or a file of independent tasks, to workers."""
    tasks = _read_list(source, _given(**task)) if source else [_given(**task)]
    _perform("delegate", settings, tasks=tasks, review_id=review_id)


@command.command()
@click.argument("task_id", required=False)
@click.option("--dir", "directory", help="Check a folder in a work root, in place of a task.")
@click.option("--command", "commands", multiple=True, help="A shell command. Repeat it for several.")
@click.option("--exit-code", type=int, help="What each command must exit with.  [default: 0]")
@click.option("--contains", multiple=True, help="A text that each command's output must have.")
@click.option("--not-contains", multiple=True, help="A text that no command's output may have.")
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds for each command.")
@click.option("--file", "source", type=JSON_FILE, help="A JSON list of checks; - for standard input.")
@review_id
@settings_options
def check(
    settings: Settings,
    task_id: str | None,
    directory: str | None,
    commands: tuple[str, ...],
    source: IO[str] | None,
    review_id: str | None,
    **expected: Any,
) -> None:
    """Judge a task or a folder by commands. A task's first check freezes its criteria."""
    checks = [_given(command=command, **expected) for command in commands]
    if source:
        checks = _read_list(source, _given(commands=commands, **expected))
    elif _given(**expected) and not commands:
        raise UsageError("Name the command that this is expected of, with --command.")
    _perform("check", settings, task_id=task_id, directory=directory, checks=checks, review_id=review_id)


@command.command()
@click.argument("task_id")
@click.option("--gaps", help="What else the worker should know about the failure.")
@settings_options
def reject(settings: Settings, **arguments: Any) -> None:
    """Send a task that failed its check back to the worker, at most twice."""
    _perform("reject", settings, **arguments)


@command.command()
@click.argument("task_id")
@click.argument("paths", nargs=-1)
@click.option("--discarded", is_flag=True, help="Only the uncommitted work that the worker threw away.")
@settings_options
def restore(settings: Settings, task_id: str, paths: tuple[str, ...], discarded: bool) -> None:
    """Undo a task's changes, or those at PATHS in its directory. What this replaces is kept."""
    result = recovery.restore(Team(settings), task_id, paths, discarded)
    _show(result)
    raise SystemExit(0 if result["ok"] else 1)


@command.command()
@click.argument("task_id")
@settings_options
def accept(settings: Settings, task_id: str) -> None:
    """See a worker's edits to the checks and the work that it threw away, and accept them. Needs a terminal."""

    def confirm(changes: str) -> bool:
        for line in changes.split("\n"):
            click.echo(printable(line), err=True)
        if not sys.stdin.isatty():
            raise UsageError("Only a person can accept this. Ask the user to run this command in a terminal.")
        return click.confirm("Accept this?", err=True)

    result = recovery.accept(Team(settings), task_id, confirm)
    _show(result)
    raise SystemExit(0 if result["ok"] else 1)


@command.command()
@click.argument("question")
@click.argument("paths", nargs=-1)
@click.option("--context", help="The plan, diff or facts that the question is about.")
@click.option("--timeout", "timeout_seconds", type=float, help="Seconds until the worker is killed.")
@worker
@settings_options
def consult(settings: Settings, **arguments: Any) -> None:
    """Ask for a read-only second opinion, and get a review id for the content of PATHS."""
    _perform("consult", settings, **arguments)


@command.group()
def guard() -> None:
    """Keep a list of changed files, and hold back a delivery that nobody has reviewed."""


@guard.command()
@click.argument("paths", nargs=-1, required=True)
@session
@settings_options
def record(settings: Settings, paths: tuple[str, ...], session: str) -> None:
    """Note that files changed. Prints a reminder at each threshold."""
    if reminder := ReviewGuard(Team(settings), real("."), session).record(paths):
        click.echo(reminder)


@guard.command("list")
@session
@settings_options
def list_changes(settings: Settings, session: str) -> None:
    """Show the unreviewed files below this folder, and the last deliveries on record."""
    team = Team(settings)
    unreviewed = ReviewGuard(team, real("."), session).pending()
    with team.store.transaction() as records:
        _show({"unreviewed": unreviewed, "deliveries": [asdict(one) for one in records.newest(Delivery, 50)]})


@guard.command()
@click.option("--staged", is_flag=True, help="Judge what git is about to commit, as a pre-commit hook.")
@session
@settings_options
def deliver(settings: Settings, staged: bool, session: str) -> None:
    """Exit 1 with REVIEW_REQUIRED the first time; after that pass with a notice."""
    team = Team(settings)
    gate = ReviewGuard(team, real("."), session).deliver(staged_files(team.context.child_env()) if staged else None)
    if gate.message:
        click.echo(gate.message, err=True)
    raise SystemExit(0 if gate.allowed else 1)


class _Hook(click.Command):
    """To a host, exit code 2 means "block". A mistake in Tandem's config must not swallow the user's prompt."""

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except TandemError as error:
            raise TandemError(str(error)) from error


@command.command(cls=_Hook)
@settings_options
def hook(settings: Settings) -> None:
    """Take one hook event of Claude Code or Codex as JSON on standard input: review guard and auto-rescue."""
    with click.open_file("-", encoding="utf-8-sig") as stdin:
        event = _read_json(stdin)
    if not isinstance(event, dict) or "hook_event_name" not in event:
        raise UsageError("A hook's input is a JSON object with hook_event_name.")
    if os.environ.get(IN_WORKER):
        return
    answer = handle(Team(settings), event)
    if answer:
        click.echo(json.dumps(answer))
