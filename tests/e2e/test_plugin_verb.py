"""The plugin guide's `long-press`, taken from the guide, everywhere that a step works."""

import json
import re
from pathlib import Path

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing import ScriptedExecutor, ScriptedModel, samples
from tandem_workflow.save import Saver

GUIDE = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
SOURCE = re.search(r"long_press.py <<'END'\n(.*?)\nEND", GUIDE, re.DOTALL)[1]
PAGE = """<button onmousedown="t = Date.now()"
  onmouseup="this.after(Date.now() - t > 400 ? 'Recording started' : 'Too short')">Record</button>"""


@pytest.fixture
def long_press():
    module = {"__name__": "long_press"}
    exec(SOURCE, module)
    return module["LongPress"]


@pytest.fixture
def installed(tmp_path):
    info = tmp_path / "site/long_press-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: long-press\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tandem]\nlong-press = long_press\n")
    (info.parent / "long_press.py").write_text(SOURCE, encoding="utf-8")
    return {"PYTHONPATH": str(info.parent)}


def planned_and_saved(verb, url, folder, step="long-press Record for 0.6 seconds"):
    plan = {"steps": [step], "done": True}
    verdict = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "Recording started"}]}
    model = ScriptedModel(plan, verdict)
    settings = config.load(plugins=["planner=llm", "verifier=llm"])
    with Runner(settings, folder / "planned", given={"model": model, "verb.long-press": verb}) as runner:
        task = Task("Start a recording", start=Start(url))
        saver = Saver(folder / "flow.txt", runner.context)
        saver.watch(runner, task)
        episode = runner.run(task)
        saver.save(runner, episode)
    assert episode.done
    assert "long-press T [for 2 seconds]" in model.requests[0].messages[0].text
    return (folder / "flow.txt").read_text()


def test_it_is_planned_saved_replayed_and_reported(long_press, installed, serve, cli, tmp_path):
    saved = planned_and_saved(long_press(), serve(PAGE), tmp_path)
    assert 'long-press "Record" for 0.6 seconds\nexpect "Recording started"' in saved

    assert cli("run", "--file", "flow.txt", env=installed).returncode == 2  # Installing it has changed nothing.
    replay = cli("run", "--file", "flow.txt", "--plugin", "long-press", "--save", "again.txt", "--json", env=installed)
    assert json.loads(replay.stdout)["status"] == "done"
    assert "tandem run --file again.txt --plugin verb=long-press" in replay.stderr

    assert cli("report", "runs", "--out", "report").returncode == 0  # The report needs no plugin.
    files = [path for path in (tmp_path / "report").rglob("*.js*") if path.is_file()]
    assert any("for 0.6 seconds" in path.read_text(encoding="utf-8") for path in files)


def test_a_verb_that_renders_less_than_it_means_is_saved_as_it_was_written(long_press, serve, tmp_path):
    class Forgetful(long_press):
        def render(self, step, target, destination):
            return f"long-press {target}"

    step = "long-press Record for 0.5 seconds 2 times"
    assert planned_and_saved(Forgetful(), serve(PAGE), tmp_path, step).splitlines().count(step) == 1


@pytest.mark.parametrize(
    ("step", "message"), [("长按 Cancel", "lacks the feature `hold`"), ("long press Cancel for 99 seconds", "at most")]
)
def test_it_never_becomes_a_plain_click(long_press, tmp_path, step, message):
    page = ScriptedExecutor(samples.SIGN_UP)
    with Runner(config.load(), tmp_path, given={"executor": page, "verb.long-press": long_press()}) as runner:
        assert message in runner.run(Task(step)).message
    assert page.actions == []
