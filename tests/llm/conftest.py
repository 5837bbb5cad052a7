import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing import ScriptedModel

HOME = """<title>Hotel</title><h1>Rooms</h1>
<table><tr><th>Room<th>Price<th>
<tr><td>Attic<td>85 euros<td><a href="book.html?Attic">Select</a>
<tr><td>Garden<td>120 euros<td><a href="book.html?Garden">Select</a></table>
<button>Idle</button>"""
BOOK = """<title>Booking</title>
<form onsubmit="event.preventDefault(); result.textContent = `Booked ${location.search.slice(1)} for ${guest.value}`">
<label>Guest <input id="guest"></label> <button>Reserve</button></form><p id="result" role="status"></p>"""


class Scripted(ScriptedModel):
    @property
    def prompts(self):
        return ["\n".join(message.text for message in request.messages) for request in self.requests]

    @property
    def purposes(self):
        return [request.purpose for request in self.requests]


@pytest.fixture
def scripted():
    return Scripted


@pytest.fixture
def hotel(serve, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    for name, html in {"index.html": HOME, "book.html": BOOK}.items():
        (site / name).write_text(f"<!doctype html>{html}", encoding="utf-8")
    return serve(site)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    """One Chromium for all these tests."""
    with Runner(config.load(), tmp_path_factory.mktemp("unused")) as runner:
        yield runner.executor


class Lent:
    def __init__(self, executor):
        self.start, self.observe = executor.start, executor.observe
        self.execute, self.screenshot = executor.execute, executor.screenshot


@pytest.fixture
def run(browser, hotel, tmp_path, monkeypatch):
    """run(instruction, model, ...) -> the episode, on the hotel's site unless `url` says otherwise."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))  # Commands run in a login shell, whose profile may be slow.

    def start(instruction, model, *, url=hotel, sets=None, plugins=(), given=None, approver=None, **task):
        sets = {"session.wait_seconds": 0.3, "record.screenshots": "never"} | (sets or {})
        settings = config.load(plugins=["planner=llm", "verifier=llm", *plugins], sets=sets)
        parts = {"model": model, "executor": Lent(browser)} | (given or {})
        with Runner(settings, tmp_path / "runs", approver, parts) as runner:
            return runner.run(Task(instruction, start=Start(url), **task))

    return start
