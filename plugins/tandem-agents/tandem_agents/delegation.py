"""`delegate` and `reject`: hand tasks to workers, and hand a failed one back."""

from itertools import combinations
from multiprocessing.pool import ThreadPool

from attrs import evolve

from tandem_agents.fence import fence, tail
from tandem_agents.paths import overlap
from tandem_agents.requests import DelegateRequest, RejectRequest
from tandem_agents.reviews import standing
from tandem_agents.team import Outcome, Result, Team, new_id
from tandem_agents.tickets import Ticket, claim, find_ticket, releasing, shown_state
from tandem_core.errors import TandemError, UsageError

MAX_ROUNDS = 2

TASK = """\
Do this task on your own. Nobody can answer questions while you work.
Your directory is {directory}. Write nothing outside it, and do not start other agents.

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

    Returns a task_id for each. `ok` means that the worker ended, not that its work is right: check it next.
    """
    tickets = []
    for task in request.tasks:
        directory = str(team.approved_directory(task.directory))
        task = evolve(task, directory=directory, worker=team.choose(task.worker, task.timeout_seconds))
        task = evolve(task, prompt=team.mask(task.prompt), acceptance=team.mask(task.acceptance))
        tickets.append(Ticket(new_id("task"), task, request.review_id))
    for one, other in combinations(tickets, 2):
        if overlap(one.directory, other.directory):
            raise UsageError(f"{one.directory} and {other.directory} overlap. Give each task a directory of its own.")
    reviewed = standing(team, request.review_id)
    with team.store.transaction() as records:
        for ticket in tickets:
            claim(records, ticket)
    # Unlike an executor's, this pool's threads do not keep an interrupted process alive.
    with ThreadPool(min(team.options.max_parallel, len(tickets))) as pool:
        results = pool.map(lambda ticket: _work(team, ticket), tickets, chunksize=1)
    return {"ok": all(result["ok"] for result in results), "tasks": results, **reviewed}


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
    feedback = REDO.format(round=ticket.rounds, rounds=MAX_ROUNDS, failure=fence("the checks' output", ticket.failure))
    if request.gaps:
        feedback += f"\n# Notes from the agent that gave you the task\n{request.gaps}\n"
    return _work(team, ticket, feedback) | {"round": ticket.rounds, "rounds_left": MAX_ROUNDS - ticket.rounds}


def _work(team: Team, ticket: Ticket, feedback: str = "") -> Result:
    task = ticket.assignment
    prompt = TASK.format(directory=task.directory, prompt=task.prompt, acceptance=task.acceptance)
    with releasing(team.store, ticket):
        try:
            # A task that waited for its turn may find its directory replaced.
            directory = team.approved_directory(task.directory)
            worker = str(task.worker)
            outcome = team.send(
                worker, prompt, task.timeout_seconds, directory=directory, instruction=task.prompt, feedback=feedback
            )
        except (TandemError, OSError) as error:  # The other tasks' results must not be lost with this one.
            outcome = Outcome(team.mask(str(error)), "spawn_failed", 0, 0.0, "")
        with team.store.transaction() as records:
            records.put(evolve(ticket, state="worker_failed" if outcome.reason else "unchecked", failure=""))
    said = {} if outcome.reason else {"worker_said": tail(outcome.text)}
    return {"task_id": ticket.id, "directory": task.directory, **outcome.report(), **said}
