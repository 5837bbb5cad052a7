"""A job outlasts a failure of its browser or its server, and its held rows are settled in one command."""

import http.server
import time
from pathlib import Path

import pytest

from tandem_core.task import Start, Task

PAGE = b"<form method=post><label>Name <input name=name></label> <button>Add</button></form>"
STEPS = 'type "{{name}}" into Name\nclick Add\nexpect "Added"'


class App(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        if self.path == "/?for=unreachable":
            return self.send_error(503)
        return self.answer(PAGE)

    def do_POST(self):
        name = self.rfile.read(int(self.headers["Content-Length"])).decode().removeprefix("name=")
        self.server.added.append(name)
        if name == "dropped" and self.server.added.count(name) == 1:
            time.sleep(1)
            self.close_connection = True
            return
        self.answer(b"Pending" if name.startswith("unclear") else b"Added")

    def answer(self, page):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, *args):
        pass


@pytest.fixture
def app(listen):
    server = listen(App)
    server.added = []
    return server


@pytest.fixture
def each(flag, app):
    def run(names, **flags):
        Path("rows.csv").write_text("\n".join(["name", *names.split()]))
        runner, batch = flag("each", "rows.csv")
        with runner:
            code, report = batch.run(runner, Task(STEPS, "add", Start(app.url + "?for={{name}}"), "steps"), **flags)
        return code, [row["status"] for row in report["rows"]]

    return run


def test_the_job_stops_only_at_a_second_failure_of_a_backend_in_a_row(each):
    statuses = ["done", "failed", "done", "failed", "failed", "not run"]
    assert each("Ada unreachable Bob unreachable unreachable Eve") == (3, statuses)


def test_a_row_that_the_browser_sent_twice_is_held(each, app):
    assert each("Ada dropped Bob") == (1, ["done", "held", "done"])
    assert app.added == ["Ada", "dropped", "dropped", "Bob"]
    assert "sent twice" in Path("rows.tandem-results.csv").read_text()


@pytest.mark.parametrize("flags", [{"mark_done": "1", "redo": "held"}, {"mark_done": "held", "redo": "2"}])
def test_held_stands_for_the_rows_that_the_other_flag_leaves(each, app, flags):
    assert each("unclear1 unclear2") == (1, ["held", "held"])
    assert each("unclear1 unclear2", **flags) == (1, ["skipped", "held"])
    assert app.added == ["unclear1", "unclear2", "unclear2"]
