import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tandem_agents.operations import OPERATIONS
from tandem_agents.team import Team
from tandem_core import config
from tandem_core.convert import structure


class Office:
    """A work root, a state folder and a config file that names the test worker."""

    def __init__(self, path):
        self.path, self.root, self.inbox, self.config = path, path / "root", path / "prompts", path / "agents.toml"
        self.root.mkdir()
        self.inbox.mkdir()
        command = [sys.executable, "-S", str(Path(__file__).with_name("worker.py")), str(self.inbox)]
        self.tables = {
            "agents": {"work_roots": [str(self.root)], "state_dir": str(path / "state"), "worker": "command"},
            "worker.command": {"command": command, "writable": [str(self.inbox)]},
        }
        self.set()

    def set(self, table="agents", **options):
        self.tables.setdefault(table, {}).update(options)
        tables = ([f"[{name}]", *(f"{k} = {json.dumps(v)}" for k, v in t.items())] for name, t in self.tables.items())
        self.config.write_text("\n".join(line for lines in tables for line in lines))

    @property
    def team(self):
        """A new one each time, as after a restart."""
        return Team(config.load(self.config))

    @property
    def prompts(self):
        return [path.read_text() for path in sorted(self.inbox.iterdir())]

    def __call__(self, name, **arguments):
        kind, operation = OPERATIONS[name]
        return operation(self.team, structure(arguments, kind, name))

    def folder(self, name):
        (self.root / name).mkdir(parents=True, exist_ok=True)
        return self.root / name

    def task(self, prompt="DO: echo done", name="a", **more):
        directory = str(self.folder(name))
        return {"prompt": prompt, "directory": directory, "acceptance": "It works.", "timeout_seconds": 60} | more

    def delegate(self, *arguments, **more):
        return self("delegate", tasks=[self.task(*arguments, **more)])["tasks"][0]

    def argv(self, *words):
        return [sys.executable, "-m", "tandem_core", "agents", *map(str, words), "--config", str(self.config)]


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)
        return result

    return wait


class Project:
    """A git repository in the work root, with one commit."""

    def __init__(self, path):
        self.path = path
        self.git("init", "--initial-branch=main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.org")
        self.commit({"app.py": "first = 1\nsecond = 2\n", "check.sh": "grep -q fixed app.py\n", ".gitignore": ".env\n"})

    def git(self, *words):
        return subprocess.run(["git", *words], cwd=self.path, check=True, capture_output=True, text=True).stdout

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)

    def commit(self, files):
        self.write(files)
        self.git("add", *files)
        self.git("commit", "--no-verify", "-m", "A commit")

    def read(self, name):
        return (self.path / name).read_text()


@pytest.fixture
def project(office):
    return Project(office.folder("a"))
