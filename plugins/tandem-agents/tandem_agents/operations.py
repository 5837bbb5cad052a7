"""The five operations. The command line and the MCP server both offer exactly these."""

from collections.abc import Callable
from typing import Any

from attrs import asdict

from tandem_agents.acceptance import check
from tandem_agents.consultation import Consultation, consult
from tandem_agents.delegation import MAX_ROUNDS, delegate, reject
from tandem_agents.requests import CheckRequest, ConsultRequest, DelegateRequest, RejectRequest, StatusRequest
from tandem_agents.team import Result, Team
from tandem_agents.tickets import Ticket, shown_state


def status(team: Team, request: StatusRequest) -> Result:
    """Say whether a second agent is ready: its path, model and credentials, the limits, the work roots,
    the last consultation and the last tasks."""
    options = team.options
    workers = {name: asdict(team.worker(name).status()) for name in team.worker_names}
    with team.store.transaction() as records:
        last = records.newest(Consultation, 1)
        tasks = [
            {"task_id": t.id, "directory": t.assignment.directory, "state": shown_state(records, t), "rounds": t.rounds}
            for t in records.newest(Ticket, 10)
        ]
    default = workers[options.worker]
    problems = [default["problem"]] if default["problem"] else []
    if default["credentials"] is False:
        problems.append(f"The worker {options.worker} has no credentials. Log in, or export its key.")
    if not options.work_roots:
        problems.append("agents.work_roots is not set, so delegate and check refuse.")
    limits = ("max_parallel", "max_task_seconds", "check_seconds", "consult_seconds")
    return {
        "ok": True,
        "ready": not problems,
        "problems": problems,
        "worker": options.worker,
        "workers": workers,
        "limits": {name: getattr(options, name) for name in limits} | {"reject_rounds": MAX_ROUNDS},
        "work_roots": list(options.work_roots),
        "state_dir": str(team.store.directory),
        "last_consultation": asdict(last[0]) if last else None,
        "tasks": tasks,
    }


OPERATIONS: dict[str, tuple[type, Callable[[Team, Any], Result]]] = {
    "status": (StatusRequest, status),
    "delegate": (DelegateRequest, delegate),
    "check": (CheckRequest, check),
    "reject": (RejectRequest, reject),
    "consult": (ConsultRequest, consult),
}
