import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.stages import ModelReply
from tandem_workflow.batch import Batch
from tandem_workflow.save import Saver


class Scripted:
    takes_images = False

    def __init__(self, replies):
        self.replies = list(replies)

    def complete(self, request):
        reply = self.replies.pop(0)
        return ModelReply(json.dumps(reply(request.messages[-1].text) if callable(reply) else reply))


@pytest.fixture(autouse=True)
def state(tmp_path_factory, monkeypatch):
    """The folder of the sites' ledgers. Ports are used again, so each test has its own."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One Chromium for a module's tests, lent without its `close`."""
    with Runner(config.load(), tmp_path_factory.mktemp("unused")) as runner:
        names = ("start", "observe", "execute", "screenshot", "reset", "login", "renewed", "restore")
        yield SimpleNamespace(**{name: getattr(runner.executor, name) for name in names})


@pytest.fixture
def flag(browser, tmp_path, monkeypatch):
    """flag("save" or "each", path, replies) -> a runner and the flag's component. Replies script a slow model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))  # Commands run in a login shell, which must not read a real profile.

    def start(name, path, replies=(), approver=None, wait=0.2):
        sets = {"session.wait_seconds": wait, "record.screenshots": "never"}
        settings = config.load(plugins=["planner=llm", "verifier=llm"] if replies else [], sets=sets)
        given = {"executor": browser} | ({"model": Scripted(replies)} if replies else {})
        runner = Runner(settings, tmp_path / "runs", approver, given)
        return runner, {"save": Saver, "each": Batch}[name](Path(path), runner.context)

    return start
