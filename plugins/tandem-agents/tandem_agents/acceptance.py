"""`check`: commands decide whether work is accepted."""

import time
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from tandem_agents.changes import FileChange, changed_files, listed, report, runs_of, still_discarded, watching
from tandem_agents.delegation import MAX_ROUNDS
from tandem_agents.pipelines import strict
from tandem_agents.recovery import unseen_check_edits
from tandem_agents.requests import CheckRequest
from tandem_agents.reviews import find_review, standing
from tandem_agents.team import Result, Team
from tandem_agents.tickets import claim, find_ticket, releasing
from tandem_agents.workers import OUTPUT_LIMIT, transcript
from tandem_core.errors import UsageError
from tandem_core.task import Check
from tandem_llm.fencing import tail
from tandem_shell.process import run_shell

NO_CHECKS = "Give at least one check: a command, and what its exit code and output must be."


def check(team: Team, request: CheckRequest) -> Result:
    """Run shell commands in a task's directory. All must match their exit_code, contains and not_contains.

    A task's first check freezes its criteria. If the worker edited the checks or threw away uncommitted work, only
    the user can accept it. Also says whether a review covers the work.
    """
    if bool(request.task_id) == bool(request.directory):
        raise UsageError("Give either a task id or a directory.")
    if request.task_id:
        return _check_task(team, request.task_id, request)
    directory = team.approved_directory(str(request.directory))
    if not request.checks:
        raise UsageError(NO_CHECKS)
    if request.review_id:
        with team.store.transaction() as records:
            find_review(records, request.review_id)
    edited = unseen_check_edits(team, directory, request.checks)
    result = _run(team, directory, request.checks) | _objections(edited, [])
    return result | standing(team, request.review_id, [directory], None)


def _check_task(team: Team, task_id: str, request: CheckRequest) -> Result:
    # Store the criteria before any command runs, so that interrupting the check does not allow easier ones.
    with team.store.transaction() as records:
        ticket = find_ticket(records, task_id)
        directory = team.approved_directory(ticket.assignment.directory)
        if ticket.checks and request.checks and request.checks != ticket.checks:
            commands = ", ".join(repr(check.command) for check in ticket.checks)
            raise UsageError(f"The criteria of {task_id} froze at its first check ({commands}). Leave the checks out.")
        checks = ticket.checks or request.checks
        review_id = request.review_id or ticket.review_id
        if not checks:
            raise UsageError(NO_CHECKS)
        if review_id:
            find_review(records, review_id)
        ticket = evolve(ticket, checks=checks, review_id=review_id, state="checking")
        claim(records, ticket)
    with releasing(team.store, ticket):
        with watching(team, ticket, of_checks=True):
            # Judged first, since an edited script could put itself back while it runs.
            edited = unseen_check_edits(team, directory, checks, task_id)
            result = _run(team, directory, checks)
        runs = runs_of(team, ticket)
        result |= _objections(edited, still_discarded(team, runs), task_id)
        with team.store.transaction() as records:
            records.put(evolve(ticket, state="passed" if result["ok"] else "failed", failure=_failure(result, edited)))
    reviewed = standing(team, review_id, [directory], changed_files(team, ticket))
    rounds_left = MAX_ROUNDS - ticket.rounds
    return {"task_id": task_id, **result, **report(team, ticket, runs), "rounds_left": rounds_left, **reviewed}


def _objections(edited: Sequence[FileChange], discarded: Sequence[str], task_id: str = "") -> Result:
    """What keeps work from being accepted, whatever the commands say."""
    if edited:
        author = edited[0].last_run.task_id
        hint = (
            "A worker edited what the checks run, so they prove nothing. Tell the user. They can see the edits and "
            f"accept them with `tandem agents accept {task_id or author}`, or undo them with "
            f"`tandem agents restore {author} PATH`."
        )
        return {"ok": False, "reason": "needs_person", "hint": hint, "check_edited": listed(c.name for c in edited)}
    if discarded:
        hint = (
            "The worker threw away uncommitted work. Tell the user. They can bring it back with "
            f"`tandem agents restore {task_id} --discarded`, or let it go with `tandem agents accept {task_id}`."
        )
        return {"ok": False, "reason": "needs_person", "hint": hint}
    return {}


def _failure(result: Result, edited: Sequence[FileChange]) -> str:
    """What a rejection tells the worker."""
    failed = (one for one in result["checks"] if not one["ok"])
    parts = [f"$ {one['command']}\n{one['output']}\n=> {'; '.join(one['problems'])}" for one in failed]
    for change in edited:
        remedy = f"Its original is {change.original}." if change.edit.before else "It was not there before."
        parts.append(f"{change.name} is a part of the checks, and was edited. {remedy}")
    if result.get("reason") and not edited:
        parts.append("Uncommitted work of the user's was thrown away.")
    return "\n\n".join(parts)


def _run(team: Team, directory: Path, checks: tuple[Check, ...]) -> Result:
    deadline = time.monotonic() + team.options.check_seconds
    results = []
    with team.child_env() as env:
        for one in checks:
            output = ""
            problems = ["not run: agents.check_seconds was used up"]
            left = deadline - time.monotonic()
            if left > 0:
                timeout = min(left, one.timeout_seconds or left)
                receipt = run_shell(strict(one.command), timeout=timeout, cwd=directory, env=env, limit=OUTPUT_LIMIT)
                output = tail(team.mask(transcript(receipt)))
                problems = one.problems(receipt)
            results.append({"command": one.command, "ok": not problems, "problems": problems, "output": output})
    return {"ok": all(result["ok"] for result in results), "checks": team.context.secrets.mask_data(results)}
