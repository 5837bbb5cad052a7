"""`once`: one sign-in for all rows, made again when it expires."""

import http.server
import secrets
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from tandem_core.errors import TandemError, UsageError
from tandem_core.results import Episode
from tandem_core.task import Start, Task
from tandem_workflow.expiry import Expiry
from tandem_workflow.row_runner import RowResult
from tandem_workflow.rows import Row

SIGN_IN = """<title>Welcome</title><form method=post action=/login><label>User <input name=user></label>
<label>Code word <input name=word type=password></label> <button>Sign in</button></form>"""
FORM = """<title>People</title><p>Team: Blue</p><form method=post action=/add><label>User <input name=user></label>
<button>Add</button></form>"""
# It keeps the parts of its token in three places, and shows its sign-in form at any address.
SINGLE_PAGE = """<main id=main></main><script>
const token = () => [localStorage.token, sessionStorage.token, document.cookie].join();
const post = (path, body) => fetch(path, {method: "POST", body});
function draw() {
  if (token() == "a,b,token=c") {
    main.innerHTML = "<label>User <input id=who></label> <button id=add>Add</button>";
    add.onclick = () => post("/anyone", "user=" + who.value).then(() => main.append("Added"));
    return;
  }
  main.innerHTML = "<label>User <input></label> <label>Code word <input type=password></label> <button id=go>Sign in</button>";
  go.onclick = async () => {
    await post("/token", "");
    [localStorage.token, sessionStorage.token, document.cookie] = ["a", "b", "token=c"];
    draw();
  };
}
draw();
</script>"""
ONCE = 'once\ntype "ann" into User\ntype "Kiwi-123" into Code word\nclick Sign in\nend\n'
ADD = 'type "{{name}}" into User\nclick Add\n'


class App(http.server.BaseHTTPRequestHandler):
    """Names say when the session ends: `before` its row is stored, `during` the row's answer, or `after` it."""

    def do_GET(self):
        if self.path == "/single":
            self.answer(SINGLE_PAGE)
        elif self.path.startswith("/login"):
            self.answer(SIGN_IN)
        elif self.path == "/favicon.ico":
            self.answer("")
        elif self.is_signed_in():
            self.answer(FORM, renew=self.server.rotates)
        else:
            self.answer(to="/login?next=/")

    def do_POST(self):
        form = {
            name: value
            for name, [value] in parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode()).items()
        }
        server = self.server
        name = form.get("user", "")
        if self.path in ("/login", "/token"):
            server.sign_ins += 1
            is_right = form.get("word") == "Kiwi-123"
            return self.answer(to="/", renew=True) if is_right else self.answer(SIGN_IN)
        if name == "before" and server.sign_ins == 1:
            server.session = None
        if self.path != "/anyone" and not self.is_signed_in():
            return self.answer(to="/login?next=/")
        server.added.append(name)
        if name in ("during", "after"):
            server.session = None
        return self.answer(to="/login") if name == "during" else self.answer(f"Added {name}")

    def is_signed_in(self):
        return self.headers.get("Cookie") == f"id={self.server.session}"

    def answer(self, page="", to=None, renew=False):
        self.send_response(302 if to else 200)
        self.send_header("Content-Type", "text/html")
        if to:
            self.send_header("Location", to)
        if renew:
            self.server.session = secrets.token_hex()
            self.send_header("Set-Cookie", f"id={self.server.session}; HttpOnly")
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def app(listen):
    server = listen(App)
    server.added, server.sign_ins, server.session, server.rotates = [], 0, None, False
    return server


@pytest.fixture
def each(flag, app, browser):
    """each(names, steps, path) -> the rows' statuses."""

    def run(names, steps=ONCE + ADD, path=""):
        browser.reset()
        Path("rows.csv").write_text("\n".join(["name", *names.split()]))
        runner, batch = flag("each", "rows.csv", wait=0.3)
        with runner:
            rows = batch.run(runner, Task(steps, "add", Start(app.url + path), "steps"))[1]["rows"]
        return [row["status"] for row in rows]

    return run


def test_rows_share_one_sign_in_and_what_it_read_even_if_each_page_replaces_the_cookie(each, app):
    app.rotates = True
    steps = ONCE.replace("end", "read Team as team\nend") + ADD.replace("{{name}}", "{{name}}-{{team}}")
    assert each("Ada Bob Eve", steps, path="login") == ["done"] * 3
    assert (app.added, app.sign_ins) == (["Ada-Blue", "Bob-Blue", "Eve-Blue"], 1)
    assert each("Ada Bob Eve", steps, path="login") == ["skipped"] * 3
    assert app.sign_ins == 1


def test_a_sign_in_that_is_kept_in_storage_serves_every_row(each, app):
    assert each("Ada Bob", path="single") == ["done"] * 2
    assert (app.added, app.sign_ins) == (["Ada", "Bob"], 1)


def test_an_expired_sign_in_is_made_again_and_only_a_row_that_wrote_nothing_is_run_again(each, app):
    assert each("before after Ada during Bob") == ["done", "done", "done", "held", "done"]
    assert (app.added, app.sign_ins) == (["before", "after", "Ada", "during", "Bob"], 4)


def test_a_wrong_password_is_tried_once(each, app):
    with pytest.raises(TandemError, match="still shows its sign-in form"):
        each("Ada Bob", (ONCE + ADD).replace("Kiwi", "Plum"))
    assert (app.added, app.sign_ins) == ([], 1)


def test_a_block_that_wrote_does_not_run_again_by_itself(each, app):
    with pytest.raises(TandemError, match="`once` also wrote something, with `click Add`"):
        each("after Ada", ONCE.replace("end", 'type "Header" into User; click Add; back\nend') + ADD)
    assert app.added == ["Header", "after"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [(ONCE.replace("ann", "{{name}}") + ADD, "cannot come from a column"), (ONCE, "a row has nothing to do")],
)
def test_a_block_that_cannot_serve_the_rows_is_refused(each, steps, message):
    with pytest.raises(UsageError, match=message):
        each("Ada", steps)


def test_workers_share_the_sign_in_and_keep_its_password_out_of_their_records(cli, app, tmp_path):
    names = ["Ada", "Bob", "after", "Eve", "Joy", "Kim"]
    (tmp_path / "rows.csv").write_text("\n".join(["name", *names]))
    steps = ONCE.replace("end", "read page title as title\nend") + 'expect page title is "{{title}}"\n' + ADD
    done = cli("run", steps, "--url", app.url, "--each=rows.csv", "--workers=2", "--set=session.wait_seconds=0.5")
    assert done.returncode == 0, done.stderr
    assert (sorted(app.added), app.sign_ins) == (sorted(names), 2)
    records = "".join(path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file())
    assert "Kiwi-123" not in records and app.session not in records


def follow(endings, workers=1):
    """Give an Expiry one result for each letter: done, failed or signed out. Returns it and the rows to run again."""
    expiry = Expiry()
    again = []
    for number, letter in enumerate(endings, 1):
        if expiry.is_due:
            expiry.renewed()
        result = RowResult(Episode("row", "done" if letter == "d" else "failed"), signed_out=letter == "s")
        again += expiry.note(Row(number, number, ()), result, workers, may_guess=True)
    return expiry, [row.number for row in again]


@pytest.mark.parametrize(
    ("endings", "again"), [("dffd", []), ("dfff", [2, 3, 4]), ("ffff", []), ("fdfs", [3, 4]), ("dffffffff", [2, 3, 4])]
)
def test_failures_in_a_row_bring_one_new_sign_in(endings, again):
    assert follow(endings)[1] == again


@pytest.mark.parametrize("others_ran", [True, False])
def test_a_row_that_meets_a_second_expiry_runs_again_if_that_sign_in_served_others(others_ran):
    expiry, _ = follow("ds")
    expiry.renewed()
    if others_ran:
        expiry.note(Row(1, 1, ()), RowResult(Episode("row", "done")), 1, may_guess=True)
    row = Row(2, 2, ())
    again = expiry.note(row, RowResult(Episode("row", "failed"), signed_out=True), 1, may_guess=True)
    assert again == ([row] if others_ran else [])


def test_sign_ins_that_serve_few_rows_end_the_workers_or_the_job():
    assert [follow(endings)[0].never_holds for endings in ("ss", "sss", "sdsss", "sdss")] == [False, True, False, False]
    assert [follow(endings, 3)[0].is_short_for(3) for endings in ("ds", "dsds", "dddsds")] == [False, True, False]
