"""Real widget libraries in real Chromium. A page loads them from /lib/, which is this folder's node_modules."""

import http.server
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import evolve

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

LIBRARIES = Path(__file__).with_name("node_modules")


def handler_for(html):
    class Page(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("/lib"))

        def __init__(self, *arguments):
            super().__init__(*arguments, directory=LIBRARIES)

        def do_GET(self):
            if self.path.startswith("/lib/"):
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            return self.wfile.write(f"<!doctype html>{html}".encode())

        def log_message(self, *_):
            pass

    return Page


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    assert LIBRARIES.is_dir(), "Run `make setup` to install the widget libraries."
    with Runner(config.load(sets={"record.screenshots": "never"}), tmp_path_factory.mktemp("runs")) as runner:
        yield runner


@pytest.fixture
def widget(runner, listen, monkeypatch):
    """widget(html, steps, state="a JavaScript expression") -> done, message, outputs, and the widget's own `state`.

    With `html=None` the steps go on where the last ones ended, which saves loading a library again.
    """

    def run(html, steps, state="null", wait=2.0, **task):
        monkeypatch.setattr(runner.session, "_options", evolve(runner.context.session, wait_seconds=wait))
        start = Start() if html is None else Start(listen(handler_for(html)).url)
        episode = runner.run(Task(steps, start=start, **task))
        return SimpleNamespace(
            done=episode.done, message=episode.message, outputs=episode.outputs, state=runner.executor.evaluate(state)
        )

    return run
