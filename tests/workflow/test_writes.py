"""What rows and saved steps make of the writes that a real page sends."""

import http.server
import json
from pathlib import Path

import pytest

from tandem_core.task import Start, Task
from tandem_workflow.job import fingerprint
from tandem_workflow.matching import GIST_LENGTH

PAGE = """<!doctype html>
<form id="login"><label>User <input name="user"></label> <label>Code word <input name="word" type="password"></label>
<button>Sign in</button></form>
<label>Name <input id="who"></label> <button id="add">Add</button> <button id="more">More</button>
<label>Owner <select id="owner"><option>Nobody<option>Ann</select></label> <p id="out" role="status"></p>
<script>
const post = async (path, body) => out.textContent = await (await fetch(path, {method: "POST", body})).text();
login.onsubmit = event => { event.preventDefault(); post("/login", new URLSearchParams(new FormData(login))); };
add.onclick = () => post("/people", who.value);
who.onkeydown = event => { if (event.key == "Enter") add.click(); };
more.onclick = () => out.textContent = "No more";
owner.onchange = () => post("/owner", owner.value);
</script>"""
SIGN_IN = 'type "ann" into User\ntype "{{word}}" into Code word\nclick Sign in\nexpect "Welcome"\n'
ADD = 'type "{{name}}" into Name\nclick Add\nexpect "Added"\n'


class App(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, PAGE)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.posts.append(f"{self.path} {body}")
        if self.path == "/login":
            self.answer(*((401, "Try again") if "wrong" in body else (200, "Welcome")))
        else:
            self.answer(*{"taken": (422, "That is in use"), "crash": (500, "Oops")}.get(body, (200, "Added")))

    def answer(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def app(listen):
    server = listen(App)
    server.posts = []
    return server


@pytest.fixture
def each(flag, app):
    """each(rows, steps) -> the rows of the report."""

    def run(rows, steps, table="rows.csv"):
        Path(table).write_text(rows, encoding="utf-8")
        runner, batch = flag("each", table, wait=0.4)
        with runner:
            return batch.run(runner, Task(steps, "flow", Start(app.url), "steps"))[1]["rows"]

    return run


def statuses(rows):
    return [row["status"] for row in rows]


def test_a_refused_row_runs_again_and_one_that_broke_the_server_does_not(each, app):
    for _ in range(2):
        rows = each("name\ntaken\ncrash\n", ADD)
        assert statuses(rows) == ["failed", "held"]
        assert rows[0]["message"].endswith("Sent: POST /people 422.")
        assert rows[1]["message"].endswith("Sent: POST /people 500.")
    assert app.posts == ["/people taken", "/people crash", "/people taken"]


def test_a_row_that_a_drop_down_sent_is_held(each, app):
    for _ in range(2):
        assert statuses(each("name\nAnn\n", 'select "{{name}}" in Owner; expect "Assigned"')) == ["held"]
    assert app.posts == ["/owner Ann"]


def test_a_row_that_only_signed_in_and_looked_around_is_not_held(each):
    assert statuses(each("word\nKiwi-123\n", SIGN_IN + 'click More; expect "Archive"')) == ["failed"]


def test_rows_that_only_look_things_up_run_again_from_another_table(each):
    for table in ("monday.csv", "tuesday.csv"):
        assert statuses(each("name\nAda\n", 'type "{{name}}" into Name; read Name as found', table)) == ["done"]


@pytest.mark.parametrize("step", ['type "{{name}}\\n" into Task', 'check "{{name}}"'])
def test_a_row_is_held_where_its_writes_cannot_be_seen(flag, serve, browser, step):
    browser.reset()  # It has seen the writes of other pages.
    page = """<form onsubmit="localStorage.task = task.value; return false"><label>Task <input id="task"></label></form>
    <label><input type="checkbox" onchange="localStorage.done = 1"> Milk</label>"""
    Path("rows.csv").write_text("name\nMilk\n")
    runner, batch = flag("each", "rows.csv")
    with runner:
        _, report = batch.run(runner, Task(f'{step}; expect "Stored"', start=Start(serve(page))))
    assert statuses(report["rows"]) == ["held"]
    assert "Step 2" in report["rows"][0]["message"]


def test_a_column_that_went_into_a_password_field_stays_secret_in_every_row(each, app, state, capsys):
    words = ["Kiwi-123-first", *(f"wrong-Plum-{number}" for number in range(5)), "Pear-789-unused"]
    table = "\n".join(["word", *words])
    reports = [each(table, SIGN_IN)]
    assert statuses(reports[0]) == ["done", *["failed"] * 5, "not run"]  # Going on could lock the account.
    reports.append(each("word\nKiwi-123-first\n", SIGN_IN))
    assert statuses(reports[1]) == ["skipped"]

    files = [path for folder in (Path(), state) for path in folder.rglob("*") if path.is_file()]
    written = [path.read_text(errors="replace") for path in files if path.name != "rows.csv"]
    everything = "\n".join([*written, json.dumps(reports), capsys.readouterr().err])
    assert [word for word in words if word in everything] == []
    # Fingerprints of its beginnings would give it away one character at a time.
    assert fingerprint("kiwi-123-f")[:GIST_LENGTH] not in everything


def saved(flag, app, task, *plans, **options):
    proven = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "Added"}]}
    replies = [{"requirements": ["It is done"], "steps": steps, "done": steps is plans[-1]} for steps in plans]
    runner, saver = flag("save", "flow.txt", [*replies, proven] if plans else [], wait=0.4)
    task = Task(task, start=Start(app.url), **options)
    with runner:
        saver.watch(runner, task)
        episode = runner.run(task)
        saver.save(runner, episode)
    assert episode.done, episode.message
    return [line for line in Path("flow.txt").read_text().splitlines()[2:] if line and not line.startswith("#")]


def test_a_write_that_was_rejected_and_redone_is_not_saved(flag, app):
    first = ['type "taken" into Name', "click Add"]
    second = ['type "Ada" into Name', "click Add", 'expect "Added"']
    steps = saved(flag, app, "Add someone", first, second)
    assert app.posts == ["/people taken", "/people Ada"]
    assert steps == ['type "Ada" into "Name"', 'click "Add"', 'expect "Added"']


def test_a_repair_replaces_the_step_whose_write_was_rejected(flag, app):
    flow = 'type "taken" into Name\nclick Add\nexpect "Added"'
    steps = saved(flag, app, flow, ['type "Ada" into Name', "press Enter"])
    assert steps == ['type "taken" into Name', 'type "Ada" into "Name"', "press Enter", 'expect "Added"']


PASSWORDS = ["Kiwi-123", "more"]
"""The second is a word that the page shows too, so it cannot be masked everywhere."""


@pytest.mark.parametrize("password", PASSWORDS)
def test_a_password_in_a_step_is_saved_by_name(flag, app, capsys, password):
    steps = saved(flag, app, SIGN_IN.replace("{{word}}", password))
    assert steps[1] == 'type "{{PASSWORD}}" into Code word'
    said = capsys.readouterr().err
    assert "--secret PASSWORD" in said
    assert password not in said


@pytest.mark.parametrize("password", PASSWORDS)
def test_a_password_that_a_model_typed_is_saved_by_name(flag, app, capsys, password):
    plan = SIGN_IN.replace("{{word}}", password).splitlines()
    steps = saved(flag, app, f"Sign in as ann with {password}", plan)
    assert steps[1] == 'ask type "{{PASSWORD}}" into "Code word"'
    assert password not in Path("flow.txt").read_text() + capsys.readouterr().err


def test_a_password_in_a_variable_is_not_in_the_command_for_a_replay(flag, app, capsys):
    saved(flag, app, SIGN_IN, variables={"word": "more"})
    assert capsys.readouterr().err.strip().endswith("--secret word")


def test_a_dry_run_shows_no_password(cli, app):
    done = cli("run", 'type "ann" into User; type "Kiwi-123" into Password', "--url", app.url, "--dry-run")
    assert done.returncode == 0, done.stderr
    assert 'type "{{PASSWORD}}" into Password' in done.stderr
