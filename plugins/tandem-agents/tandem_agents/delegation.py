"""`delegate` and `reject`: hand tasks to workers, and hand a failed one back."""

from itertools import combinations
from multiprocessing.pool import ThreadPool
from pathlib import Path

from attrs import evolve

from tandem_agents.changes import changed_files, merged, report, runs_of, watching, work
from tandem_agents.paths import overlap, real
from tandem_agents.requests import DelegateRequest, RejectRequest
from tandem_agents.reviews import find_review, standing
from tandem_agents.team import Outcome, Result, Team, new_id
from tandem_agents.tickets import Ticket, claim, find_ticket, releasing, shown_state
from tandem_agents.workers import Reason
from tandem_core.errors import TandemError, UsageError
from tandem_llm.fencing import fence_verbatim, tail

MAX_ROUNDS = 2

TASK = """\
Do this task on your own. Nobody can answer questions while you work.
Your directory is {directory}. Write nothing outside it, and do not start other agents.
It may hold the user's uncommitted work: do not reset, clean, stash or delete that. Leave git's hooks and config alone.

# Task
{prompt}

# It is finished when
{acceptance}

Commands will check the result. End with a short account of what you changed and what you could not do.
"""
REDO = """
# Round {round} of {rounds}: your earlier work is in the directory, and it failed its checks
Correct the work. The checks are fixed; do not edit or weaken what they run.
{failure}
"""


def delegate(team: Team, request: DelegateRequest) -> Result:
    """Hand independent tasks to a second agent, in parallel. Each may write only its own directory.

    Returns a task_id for each, and the files that it changed. `ok` means that the worker ended, not that its work
    is right: check it next.
    """
    tickets = []
    for task in request.tasks:
        directory = str(team.approved_directory(task.directory))
        task = evolve(task, directory=directory, worker=team.choose(task.worker, task.timeout_seconds))
        task = evolve(task, prompt=team.mask(task.prompt), acceptance=team.mask(task.acceptance))
        task = evolve(task, may_change=tuple(_name_inside(Path(directory), path) for path in task.may_change))
        tickets.append(Ticket(new_id("task"), task, request.review_id))
    for one, other in combinations(tickets, 2):
        if overlap(one.directory, other.directory):
            raise UsageError(f"{one.directory} and {other.directory} overlap. Give each task a directory of its own.")
    with team.store.transaction() as records:
        if request.review_id:
            find_review(records, request.review_id)
        for ticket in tickets:
            claim(records, ticket)
    # Unlike an executor's, this pool's threads do not keep an interrupted process alive.
    with ThreadPool(min(team.options.max_parallel, len(tickets))) as pool:
        results = pool.map(lambda ticket: _work(team, ticket), tickets, chunksize=1)
    changed = [path for ticket in tickets for path in changed_files(team, ticket) or ()]
    reviewed = standing(team, request.review_id, [ticket.directory for ticket in tickets], changed)
    return {"ok": all(result["ok"] for result in results), "tasks": results, **reviewed}


def _name_inside(directory: Path, given: str) -> str:
    path = real(given, directory)
    if directory not in path.parents:
        raise UsageError(f"may_change takes files and folders inside {directory}, and {given!r} is not one.")
    return path.relative_to(directory).as_posix()


def reject(team: Team, request: RejectRequest) -> Result:
    """Send a task whose last check failed back to its worker, with the failure. After two rounds, ask the user."""
    with team.store.transaction() as records:
        ticket = find_ticket(records, request.task_id)
        if ticket.state != "failed":
            state = shown_state(records, ticket)
            raise UsageError(f"Only a task whose last check failed can be rejected, and {ticket.id} is {state}.")
        if ticket.rounds >= MAX_ROUNDS:
            hint = f"It still fails after {MAX_ROUNDS} rounds. Stop, show the user the failure and ask how to go on."
            return {"task_id": ticket.id, "ok": False, "reason": "needs_person", "hint": hint, "tail": ticket.failure}
        team.approved_directory(ticket.assignment.directory)
        team.choose(ticket.assignment.worker, ticket.assignment.timeout_seconds)
        ticket = evolve(ticket, state="running", rounds=ticket.rounds + 1)
        claim(records, ticket)
    feedback = REDO.format(
        round=ticket.rounds, rounds=MAX_ROUNDS, failure=fence_verbatim("the checks' output", ticket.failure)
    )
    if request.gaps:
        feedback += f"\n# Notes from the agent that gave you the task\n{request.gaps}\n"
    return _work(team, ticket, feedback) | {"round": ticket.rounds, "rounds_left": MAX_ROUNDS - ticket.rounds}


def _work(team: Team, ticket: Ticket, feedback: str = "") -> Result:
    with releasing(team.store, ticket):
        outcome = _send(team, ticket, feedback)
        with team.store.transaction() as records:
            records.put(evolve(ticket, state="worker_failed" if outcome.reason else "unchecked", failure=""))
        changes = report(team, ticket, runs_of(team, ticket))
    said = {} if outcome.reason else {"worker_said": tail(outcome.text)}
    return {"task_id": ticket.id, "directory": ticket.assignment.directory, **outcome.report(), **said, **changes}


def _send(team: Team, ticket: Ticket, feedback: str) -> Outcome:
    """Run the worker under a backup. What it did to the directory outranks what it says."""
    task = ticket.assignment
    prompt = TASK.format(directory=task.directory, prompt=task.prompt, acceptance=task.acceptance)
    stage: Reason = "spawn_failed"
    try:
        # A task that waited for its turn may find its directory replaced.
        directory = team.approved_directory(task.directory)
        stage = "backup_failed"
        with watching(team, ticket) as run:
            stage = "unknown"
            outcome = team.send(
                str(task.worker),
                prompt,
                task.timeout_seconds,
                directory=directory,
                instruction=task.prompt,
                feedback=feedback,
                protected=tuple(directory / name for name in run.protected),
            )
    except (TandemError, OSError) as error:  # The other tasks' results must not be lost with this one.
        return Outcome(team.mask(str(error)), stage, 0, 0.0, "")
    run = runs_of(team, ticket)[-1]
    if run.discarded:
        return evolve(outcome, reason="work_discarded")
    if run.undone:
        return evolve(outcome, reason="hooks_changed")
    if outcome.reason == "auth_failed" and work(merged(team, [run]).values(), directory):
        return evolve(outcome, reason="unknown")  # It did work, so its own credentials were accepted.
    return outcome
