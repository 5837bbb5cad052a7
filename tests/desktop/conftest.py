import json
import os
import shlex
import uuid
from pathlib import Path

import psutil
import pytest
from attrs import evolve

from tandem_core import config
from tandem_core.protocol import Anchor, GuiAction
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

FORM = f"/usr/bin/python3 {shlex.quote(str(Path(__file__).with_name('form_app.py')))}"


class App:
    """A running app, to be driven by steps or by single actions."""

    def __init__(self, command, folder, options):
        sets = [f"executor.{key}={value}" for key, value in options.items()]
        settings = config.load(plugins=["executor=desktop"], sets=[*sets, "record.screenshots=never"])
        self.folder, self.runner = folder, Runner(settings, out=folder / "runs")
        self.runner.context.workspace.directory = folder
        self.runner.context.workspace.env["HOME"] = str(folder)
        self.executor = self.runner.executor
        self.command = command

    def attempt(self, steps, **task):
        return self.runner.run(Task(steps, **task))

    def run(self, steps, **task):
        episode = self.attempt(steps, **task)
        assert episode.status == "done", episode.message
        return episode.outputs

    def nodes(self, name=None, role=None):
        return [n for n in self.executor.observe().nodes if name in (None, n.name) and role in (None, n.role)]

    def incomplete(self):
        return [(node.role, node.name) for node in self.nodes() if "incomplete" in node.states]

    def anchor(self, name=None, role=None):
        (node,) = self.nodes(name, role)
        return Anchor(*node.bounds.centre, node.id, node.role, node.name)

    def do(self, action_type, target=None, **fields):
        return self.executor.execute(GuiAction(action_type, target, **fields))

    def front(self):
        """The front window's title, found without an observation."""
        return self.executor._parts[0].screen.active().title

    def state(self):
        path = self.folder / "state.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def assert_reuse_is_faithful(self):
        """What was kept from earlier looks equals a first look."""
        kept = self.executor.observe().nodes
        self.executor.forget()
        fresh = self.executor.observe().nodes
        # Status bars, and whether a toolbar's buttons are enabled, change on timers of their own between the looks.
        bars = {node.id for node in (*kept, *fresh) if node.role == "status"}
        tools = set()
        for node in (*kept, *fresh):
            if node.role == "toolbar" or node.parent in tools:
                tools.add(node.id)

        def steady(node):
            return evolve(node, states=tuple(s for s in node.states if s != "disabled")) if node.id in tools else node

        kept, fresh = map(steady, kept), map(steady, fresh)
        assert {node for node in set(kept) ^ set(fresh) if not {node.id, node.parent} & bars} == set()


@pytest.fixture
def form_command():
    return FORM


@pytest.fixture
def launch(tmp_path):
    apps = []

    def start(command=FORM, **options):
        apps.append(app := App(command, tmp_path, options))
        app.runner.start(Start(app=command))
        return app

    yield start
    for app in apps:
        app.runner.close()


@pytest.fixture
def survivors(monkeypatch):
    """survivors() lists the live processes that were started since the test began, by a mark in their environment."""
    mark = uuid.uuid4().hex
    monkeypatch.setenv("TANDEM_TEST_MARK", mark)

    def marked():
        found = psutil.process_iter(["environ", "status", "name"])
        return [p for p in found if (p.info["environ"] or {}).get("TANDEM_TEST_MARK") == mark and p.pid != os.getpid()]

    return marked
