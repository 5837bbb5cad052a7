"""A Qt database browser: its rows, its dialogs, and a save that saves nothing."""

import shlex
from pathlib import Path

import pytest

from tandem_desktop.acting import unsaved

RECORDS = f"/usr/bin/python3 {shlex.quote(str(Path(__file__).with_name('records_app.py')))}"


@pytest.fixture
def browse(launch, tmp_path):
    def start(rows):
        (tmp_path / "people.db").write_text("")
        return launch(f"{RECORDS} people.db {rows}")

    return start


@pytest.mark.parametrize(("rows", "incomplete"), [(4, []), (30, ["table"]), (300, ["table"])])
def test_cells_stay_in_their_rows(browse, rows, incomplete):
    app = browse(rows)
    app.run("click Yes")
    assert [role for role, _ in app.incomplete()] == incomplete
    cells = [node.name for node in app.nodes(role="cell")]
    assert cells[:8] == [f"{column} {number}" for number in range(1, 5) for column in ("Person", "City")]
    steps = 'read the first cell in the row of "Person 2" as name; read the last cell in the row of "Person 3" as city'
    assert app.run(steps) == {"name": "Person 2", "city": "City 3"}
    if incomplete:
        assert app.run('scroll down; read the last cell in the row of "Person 18" as city') == {"city": "City 18"}
    else:
        assert app.run("read the table as rows")["rows"][1] == {"name": "Person 2", "city": "City 2"}


def test_late_answers_are_awaited_and_an_empty_save_fails(browse, tmp_path, monkeypatch):
    monkeypatch.setattr(unsaved, "SAVE_SECONDS", 0.3)
    app = browse(4)
    assert "only a part of the window" in app.attempt('expect no "Person 2"').message
    app.run('click Yes; expect no "On another tab"')
    assert app.run("click Pick; double-click second.txt; read Cell text as text") == {"text": "second.txt"}

    app.run('click the last cell in the row of "Person 2"; click Cell text; press ctrl+a')
    assert "nothing was saved" in app.attempt('type "Rome"; press ctrl+s').message
    app.run("click Apply; press ctrl+s")
    assert (tmp_path / "people.db").read_text() == "id2 Rome"


def test_saving_an_unchanged_document_passes(browse):
    app = browse(4)
    app.run('click Yes; click Cell text; type "Rome"; press ctrl+z')
    assert app.do("press", keys=("Control", "s")).status == "delivered"
