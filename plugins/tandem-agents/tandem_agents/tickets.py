"""A delegated task's record, and the rule that a directory has one user at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import psutil
from attrs import frozen

from tandem_agents.paths import overlap
from tandem_agents.requests import Assignment
from tandem_agents.store import Records, Store
from tandem_core.errors import UsageError
from tandem_core.task import Check


@frozen
class Ticket:
    id: str
    assignment: Assignment
    review_id: str | None = None
    state: Literal["running", "checking", "unchecked", "worker_failed", "passed", "failed"] = "running"
    rounds: int = 0
    checks: tuple[Check, ...] = ()
    failure: str = ""
    """What the last check found."""

    @property
    def directory(self) -> Path:
        return Path(self.assignment.directory)


@frozen
class Claim:
    """A process's hold on a ticket's directory. It lapses when the process dies."""

    id: str
    directory: str
    pid: int
    born: float

    @property
    def live(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - self.born) < 5
        except psutil.Error:
            return False


def find_ticket(records: Records, task_id: str) -> Ticket:
    if ticket := records.get(Ticket, task_id):
        return ticket
    raise UsageError(
        f"There is no task {task_id!r}. Use an id that delegate returned; `status` lists the last ones. "
        "To check a folder, give it as `directory` (--dir)."
    )


def shown_state(records: Records, ticket: Ticket) -> str:
    held = records.get(Claim, ticket.id)
    return "interrupted" if ticket.state in ("running", "checking") and not (held and held.live) else ticket.state


def claim(records: Records, ticket: Ticket) -> None:
    """Store the ticket and take its directory, unless a task in any process is using a part of it."""
    for other in records.newest(Claim):
        if not other.live:
            records.delete(other)
        elif overlap(ticket.directory, Path(other.directory)):
            raise UsageError(f"{ticket.directory} is in use: {other.id} is at work in {other.directory}. Wait for it.")
    me = psutil.Process()
    records.put(ticket, Claim(ticket.id, str(ticket.directory), me.pid, me.create_time()))


@contextmanager
def releasing(store: Store, ticket: Ticket) -> Iterator[None]:
    """Give a claimed directory back, however the block ends."""
    try:
        yield
    finally:
        with store.transaction() as records:
            records.delete(*filter(None, [records.get(Claim, ticket.id)]))
