"""A small app in real Chromium. Each run is judged by the writes that the app's server accepted."""

import http.server
import threading
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote_plus, urlsplit

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing import Events, ScriptedModel

HEAD = """<!doctype html><meta charset=utf-8><script>
const post = (path, body = "") => fetch("/api/" + path, {method: "POST", body});
const say = (text) => void (document.querySelector("#m").textContent = text);
const otherSite = "http://localhost:" + location.port;
</script><body>"""


def handler_for(pages, stored, ending):
    class App(http.server.BaseHTTPRequestHandler):
        """The query says how to answer: `status`, `wait` or `trickle` in seconds, `reply`, `to` for a redirect, or `drop`."""

        def do_GET(self):
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            status = int(query.get("status", 303 if "to" in query else 200))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            if self.command != "GET" and status < 400 and "refuse" not in query:
                stored.append(f"{url.path.removeprefix('/api/')} {unquote_plus(body)}".strip())
            ending.wait(float(query.get("wait", 0)))
            if "drop" in query:
                return
            answer = (HEAD + pages[url.path] if url.path in pages else query.get("reply", "ok")).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(answer)))
            self.send_header("Access-Control-Allow-Origin", "*")
            if "to" in query:
                self.send_header("Location", query["to"])
            self.end_headers()
            ending.wait(float(query.get("trickle", 0)))
            self.wfile.write(answer)

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    return App


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with Runner(config.load(), tmp_path_factory.mktemp("unused")) as runner:
        browser = runner.executor
        yield SimpleNamespace(
            start=browser.start, observe=browser.observe, execute=browser.execute, screenshot=browser.screenshot
        )


@pytest.fixture
def play(chromium, listen, tmp_path):
    """play(html, steps) -> the episode, what the server `stored`, the events, the session and the model."""
    ending = threading.Event()

    def run(html, steps, replies=None, pages=None, sets=None, given=None, then=(), **task):
        stored, events = [], Events()
        server = listen(handler_for({"/": html + "<p id=m></p>"} | (pages or {}), stored, ending))
        server.handle_error = lambda *_: None
        sets = {"session.wait_seconds": 0.3, "record.screenshots": "never"} | (sets or {})
        parts = {"executor": chromium, "observer.test": events} | (given or {})
        plugins = []
        if replies is not None:
            parts["model"] = ScriptedModel(*replies)
            plugins = ["planner=llm", "verifier=llm"]
        with Runner(config.load(plugins=plugins, sets=sets), tmp_path, lambda _: True, parts) as runner:
            episode = runner.run(Task(steps, start=Start(server.url), **task))
            for more in then:
                episode = runner.run(Task(more, **task))
        return SimpleNamespace(
            episode=episode,
            done=episode.done,
            message=episode.message,
            stored=stored,
            events=events,
            session=runner.session,
            model=parts.get("model"),
        )

    yield run
    ending.set()
