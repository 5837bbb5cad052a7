import http.server
import json
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing import ScriptedModel
from tandem_workflow.save import Saver

# Every click on a control is logged, so that a test can tell a refusal from a wrong click.
SPY = """<script>window.clicked = [];
addEventListener('click', e => clicked.push(e.target.closest('[id]')?.id ?? e.target.textContent), true)</script>"""


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """One Chromium for all these tests."""
    with Runner(config.load(), tmp_path_factory.mktemp("unused")) as runner:
        yield runner.executor


@pytest.fixture
def run(browser, tmp_path, monkeypatch):
    """run(address, instruction) -> the episode. `replies` script a slow model, and `save` is as --save."""
    monkeypatch.chdir(tmp_path)

    def run(address, instruction, replies=(), save=None, wait=0.2, **fields):
        sets = {"session.wait_seconds": wait, "record.screenshots": "never"}
        settings = config.load(plugins=["planner=llm", "verifier=llm"] if replies else [], sets=sets)
        lent = {name: getattr(browser, name) for name in ("start", "observe", "execute", "screenshot", "capabilities")}
        run.model = ScriptedModel(*replies)
        given = {"executor": SimpleNamespace(**lent)} | ({"model": run.model} if replies else {})
        task = Task(instruction, start=Start(address), **fields)
        with Runner(settings, tmp_path / "runs", given=given) as runner:
            saver = save and Saver(tmp_path / save, runner.context)
            if saver:
                saver.watch(runner, task)
            episode = runner.run(task)
            if saver:
                saver.save(runner, episode)
        return episode

    return run


@pytest.fixture
def on_page(run, browser, serve):
    """on_page(html, steps) -> (episode, the ids that were clicked)."""

    def on_page(html, steps, **options):
        return run(serve(SPY + html), steps, **options), browser.evaluate("clicked")

    return on_page


class Invoices:
    """An app whose pages the server draws. `reminded` is what its database knows."""

    def __init__(self, rows, size=100, then="stay", pager="links", button="Remind", asks=False, rejects=()):
        self.rows = [
            {"id": number, "Invoice": row[0], "Customer": row[1], "Status": row[2]} for number, row in enumerate(rows)
        ]
        self.reminded = []
        self.size = size
        self.then = then
        """What a reminder does to its row: stay, vanish, mark, or sink to the end."""
        self.pager = pager
        self.button = button
        self.asks = asks
        self.rejects = rejects
        self.url = ""

    def remind(self, number):
        row = next(row for row in self.rows if row["id"] == number)
        self.reminded.append(number)
        if self.then in ("vanish", "sink"):
            self.rows.remove(row)
        if self.then == "sink":
            self.rows.append(row)
        if self.then == "mark":
            row["Status"] = "Reminded"

    def _form(self, row, page):
        asks = """onsubmit="return confirm('Send it?')\"""" if self.asks else ""
        return f"<form method=post action='/?id={row['id']}&page={page}' {asks}><button>{self.button}</button></form>"

    def page(self, query):
        page = int(query.get("page", 1))
        if "open" in query:
            row = next(row for row in self.rows if row["Invoice"] == query["open"])
            return f"<h1>{row['Invoice']}</h1>{self._form(row, 1)}"
        rows = "".join(
            f"<tr><td><a href='/?open={row['Invoice']}'>{row['Invoice']}</a><td>{row['Customer']}"
            f"<td>{row['Status']}<td>{self._form(row, page)}"
            for row in self.rows[(page - 1) * self.size : page * self.size]
        )
        back = f"<a href='/?page={page - 1}'>Previous</a>" if page > 1 and self.pager == "links" else ""
        onward = f"<a href='/?page={page + 1}'>Next</a>" if page * self.size < len(self.rows) else ""
        pager = f"<nav aria-label=Pagination>{back} {onward}</nav>"
        return f"<h1>Invoices</h1><table><tr><th>Invoice<th>Customer<th>Status<th>{rows}</table>{pager}"


@pytest.fixture
def invoices(listen):
    def start(rows, **options):
        app = Invoices(rows, **options)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                query = dict(parse_qsl(urlsplit(self.path).query))
                self._answer(200, json.dumps(app.rows) if "json" in query else f"<!doctype html>{app.page(query)}")

            def do_POST(self):
                query = dict(parse_qsl(urlsplit(self.path).query))
                if int(query["id"]) in app.rejects:
                    return self._answer(422, f"<!doctype html><p role=alert>No address</p>{app.page(query)}")
                app.remind(int(query["id"]))
                return self._answer(303, "", Location=f"/?page={query.get('page', 1)}")

            def _answer(self, status, body, **headers):
                self.send_response(status)
                for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        app.url = listen(Handler).url
        return app

    return start
