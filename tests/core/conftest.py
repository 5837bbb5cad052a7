import textwrap

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_core.testing import Events


@pytest.fixture
def play(tmp_path, monkeypatch):
    """play(task, executor, **given) -> (episode, events): the real session and stages over a scripted screen."""
    monkeypatch.chdir(tmp_path)

    def run(task, executor, sets=None, requirements=None, approver=None, **given):
        events = Events()
        settings = config.load(sets={"session.wait_seconds": 0} | (sets or {}))
        given = {name.replace("_", "."): part for name, part in given.items()}
        with Runner(settings, tmp_path, approver, {"executor": executor, "observer.test": events} | given) as runner:
            return runner.run(Task(task) if isinstance(task, str) else task, requirements), events

    return run


@pytest.fixture
def install(tmp_path):
    """install(name, source) -> the environment in which that plugin is installed."""

    def write(name, source, distribution=None, group="tandem", suffix=""):
        module = (distribution or name).replace("-", "_")
        info = tmp_path / "site" / f"{module}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {module}{suffix}\n")
        (info.parent / f"{module}.py").write_text(textwrap.dedent(source))
        return {"PYTHONPATH": str(info.parent)}

    return write
