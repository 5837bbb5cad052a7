import csv
import http.server
import json
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest

from tandem_core.errors import UsageError
from tandem_core.task import Start, Task

ROWS = Path("rows.csv")
STEPS = 'type {{name}} into Name\nclick Add\nexpect "Added {{name}}"\nread Visits as visits'
PAGE = """<!doctype html><label>Name <input id="who" maxlength="12"></label> <button id="add">Add</button>
<p id="out"></p><p id="visits"></p><script>
visits.textContent = "Visits: " + (localStorage.visits = +(localStorage.visits ?? 0) + 1);
add.onclick = async () => out.textContent = await (await fetch("/" + who.value, {method: "POST"})).text();
</script>"""


class App(http.server.BaseHTTPRequestHandler):
    """Takes every name, but does not confirm those that begin with `bad`, and keeps `slow` waiting."""

    def do_GET(self):
        self.answer(PAGE)

    def do_POST(self):
        name = unquote(self.path[1:])
        self.server.added.append(name)
        if name == "slow":
            self.server.reached.set()
            self.server.release.wait(60)
        else:
            self.answer("Oops" if name.startswith("bad") else f"Added {name}")

    def answer(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def app(listen):
    server = listen(App)
    server.added, server.reached, server.release = [], threading.Event(), threading.Event()
    yield server
    server.release.set()


@pytest.fixture
def each(flag, app):
    """each(rows, ...) -> the exit code and each row's status."""

    def run(rows, steps=STEPS, redo=None, name="add", url=app.url, **task):
        ROWS.write_text(rows, encoding="utf-8")
        runner, batch = flag("each", ROWS, wait=0.7 if "bad" in rows else 20)
        with runner:
            code, result = batch.run(runner, Task(steps, name, Start(url), "steps", **task), redo)
        return code, [row["status"] for row in result["rows"]]

    return run


def test_each_row_runs_once_on_a_clean_page_however_the_file_changes(each, app):
    assert each("name,note\n李雷,a\n=1+1,b\n=1+1,c\n") == (0, ["done"] * 3)
    with Path("rows.tandem-results.csv").open(encoding="utf-8-sig") as file:
        results = [(row["name"], row["status"], row["visits"]) for row in csv.DictReader(file)]
    assert results == [("李雷", "done", "1"), ("'=1+1", "done", "1"), ("'=1+1", "done", "1")]
    corrected = STEPS.replace('"Added {{name}}"', '"Added"') + "\nhover Add"
    statuses = ["skipped", "skipped", "skipped", "done"]
    assert each("id;Name\n1;=1+1\n2;李雷\n3;=1+1\n4;=1+1\n", corrected) == (0, statuses)
    assert each("guest\n李雷\n", corrected.replace("{{name}}", "{{guest}}")) == (0, ["skipped"])
    assert app.added == ["李雷", "=1+1", "=1+1", "=1+1"]


def test_a_row_that_failed_after_a_click_waits_for_the_user(each, app, capsys):
    rows = "name\nbad\nfar too long for the field\n"
    for _ in range(2):
        assert each(rows) == (1, ["held", "failed"])
    assert app.added == ["bad"]
    assert "--redo 1" in capsys.readouterr().err
    assert each("name\nbad\n", redo="1") == (1, ["held"])
    assert app.added == ["bad", "bad"]


def test_another_workflow_runs_the_rows_and_another_address_asks_first(each, app):
    assert each("name\nAda\n") == (0, ["done"])
    assert each("name\nAda\n", "type {{name}} into Name", name="draft") == (0, ["done"])
    assert each("name\nAda\n", url=f"{app.url}?live") == (1, ["held"])
    assert each("name\nAda\n", url=f"{app.url}?live", redo="held") == (0, ["done"])
    assert each("name\nAda\n") == (0, ["skipped"])
    assert app.added == ["Ada", "Ada"]


def test_a_killed_run_does_not_submit_its_row_again(each, app, tmp_path):
    rows = "name\nAda\nslow\nEve\n"
    ROWS.write_text(rows)
    Path("add.txt").write_text(STEPS)
    command = [sys.executable, "-m", "tandem_core", "run", "--file", "add.txt", "--each", ROWS, "--url", app.url]
    with subprocess.Popen([*command, "--set", "session.wait_seconds=60"], stderr=subprocess.DEVNULL) as process:
        try:
            assert app.reached.wait(120)
            with pytest.raises(UsageError, match="Another run"):
                each(rows)
        finally:
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            for child in psutil.wait_procs(family, timeout=2)[1]:
                child.kill()
    with Path("rows.csv.ledger").open("ab") as ledger:
        ledger.write(b'{"job": {"na')
    again = subprocess.run([*command, "--json"], capture_output=True, encoding="utf-8", timeout=120)
    assert again.returncode == 1, again.stderr
    assert [row["status"] for row in json.loads(again.stdout)["rows"]] == ["skipped", "held", "done"]
    assert each(rows) == (1, ["skipped", "held", "skipped"])
    assert app.added == ["Ada", "slow", "Eve"]


def test_a_broken_workflow_does_not_spoil_every_row(each, app):
    steps = 'type {{name}} into Name; click Add; run "false"'
    assert each("name\n" + "".join(f"{n}\n" for n in "abcdef"), steps) == (1, ["held"] * 5 + ["not run"])


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("name\nAda\n", {"steps": "click Add"}, "use no column"),
        ("name\nAda\n", {"redo": "2"}, "from 1 to 1"),
        ("name,n\nAda,1\n", {"steps": STEPS + "\ntype {{n}}", "variables": {"n": "2"}}, "also given by a flag"),
        ("name,n\nAda,1\n,2\n", {"steps": "click Delete in the row of {{name}}"}, "line 3 has no name"),
        ("name\nAda\nBob,2\n", {}, "line 3"),
    ],
)
def test_bad_input_is_refused_before_any_row(each, app, rows, options, message):
    with pytest.raises(UsageError, match=message):
        each(rows, **options)
    assert app.added == []


def test_a_damaged_ledger_is_not_taken_for_an_empty_one(each, tmp_path):
    (tmp_path / "rows.csv.ledger").write_text("garbage\n")
    with pytest.raises(UsageError, match=r"Line 1 of .* is damaged"):
        each("name\nAda\n")


def test_a_dry_run_shows_the_first_row_and_keeps_no_ledger(cli, app, tmp_path):
    (tmp_path / ROWS).write_text("name\nAda\n")
    done = cli("run", STEPS, "--each", ROWS, "--url", app.url, "--dry-run")
    assert done.returncode == 0, done.stderr
    assert (app.added, [path.name for path in tmp_path.iterdir()]) == ([], ["rows.csv"])


def test_rows_that_a_spreadsheet_has_respelled_are_held_back(each, app):
    assert each("name\n007\n2031-03-04\n1.50\n") == (0, ["done"] * 3)
    assert each("name\n7\n4-Mar-31\n1.5\n70\n") == (1, ["held"] * 3 + ["done"])
    assert app.added == ["007", "2031-03-04", "1.50", "70"]


def test_a_repair_that_was_saved_under_another_name_does_not_run_the_rows_again(each, app):
    assert each("name\nAda\n") == (0, ["done"])
    assert each("name\nAda\n", STEPS.replace("into Name", "into the field"), name="add-2") == (1, ["held"])
    assert app.added == ["Ada"]


def test_rows_are_not_called_done_for_a_last_action_that_never_ran(each, app):
    assert each("name\nAda\n") == (0, ["done"])
    assert each("name\nAda\n", STEPS.replace("click Add", "click Remove")) == (1, ["held"])


def test_the_results_are_not_taken_for_rows(flag):
    runner, batch = flag("each", "rows.tandem-results.csv")
    with runner, pytest.raises(UsageError, match="holds results"):
        batch.run(runner, Task(STEPS))
