import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tandem_agents.host import handle
from tandem_agents.recovery import restore
from tandem_agents.review_guard import ReviewGuard
from tandem_core.errors import UsageError


def test_the_state_of_the_first_release_opens_and_its_task_goes_on(office):
    dump = (Path(__file__).parent / "released/state-0.1.0.sql").read_text()
    (office.path / "state").mkdir()
    with closing(sqlite3.connect(office.path / "state/state.sqlite")) as connection:
        connection.executescript(dump.replace("/tmp/tandem-sample", str(office.path)))
    folder = office.folder("a")
    (folder / "out").write_text("41\n")
    (folder / "new.py").write_text("x\n")

    status = office("status")
    (task,) = status["tasks"]
    assert (task["state"], status["last_consultation"]["ok"]) == ("failed", True)
    assert ReviewGuard(office.team, folder).pending() == [str(folder / "new.py")]
    assert "without a review" in ReviewGuard(office.team, folder).deliver().message
    assert handle(office.team, {"hook_event_name": "PostToolUse", "session_id": "s"}) == {}
    with pytest.raises(UsageError, match="no backup"):
        restore(office.team, task["task_id"])

    first = office("check", task_id=task["task_id"])
    assert (first["ok"], first["stale"], first["review"]["not_covered"]) == (False, False, [str(folder / "new.py")])
    assert office("reject", task_id=task["task_id"])["changed"]["modified"] == ["out"]
    assert office("check", task_id=task["task_id"])["ok"]
