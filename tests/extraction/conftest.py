import http.server
from urllib.parse import parse_qsl, urlsplit

import pytest
from attrs import evolve

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task


@pytest.fixture(scope="package")
def runner(tmp_path_factory):
    settings = config.load(sets={"record.screenshots": "never"})
    with Runner(settings, tmp_path_factory.mktemp("runs")) as runner:
        yield runner


@pytest.fixture
def run(runner, serve, monkeypatch, tmp_path):
    """run(html_or_address, steps) -> the episode, in real Chromium and with tmp_path as the working directory."""

    def run(page, steps, wait=0.25, **task):
        monkeypatch.setattr(runner.session, "_options", evolve(runner.context.session, wait_seconds=wait))
        monkeypatch.setattr(runner.context.workspace, "directory", tmp_path)
        monkeypatch.setattr("tandem_verbs.turn_page.SECOND_TRY_SECONDS", 0.1)
        return runner.run(Task(steps, start=Start(page if page.startswith("http") else serve(page)), **task))

    return run


@pytest.fixture
def site(listen):
    """site(render) -> the address of a server. `render(number)` gives the page's HTML, or a status and that."""

    def start(render):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                answer = render(int(dict(parse_qsl(address.query)).get("page", 1))) if address.path == "/" else ""
                status, html = answer if isinstance(answer, tuple) else (200, answer)
                self.send_response(status)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(f"<!doctype html>{html}".encode())

            def log_message(self, *_):
                pass

        return listen(Handler).url

    return start
