import json
import shutil
from collections import deque
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tandem_browser.launch import find_browser
from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.stages import ModelReply
from tandem_core.task import Start, Task
from tandem_report.build import build_site

HOSTILE = "</script><img src=x onerror=window.hacked=1>"
PAGE = """<!doctype html><meta charset="utf-8"><title>Notes</title>
<label>备注 <input id="note"></label>
<button style="position: absolute; left: 400px; top: 300px; width: 160px; height: 40px"
  onclick="result.textContent = 'Saved ' + note.value">Save</button>
<button>&lt;/script>&lt;img src=x onerror=window.hacked=1></button><p id="result"></p>"""
ACHIEVED = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": f"It says Saved {HOSTILE}"}]}


class Scripted:
    takes_images = False

    def __init__(self):
        self.replies = deque()

    def complete(self, request):
        return ModelReply(json.dumps(self.replies.popleft()), input_tokens=400, output_tokens=50)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """One real run. `good` and `bad` are the same task under two slow models; `plain` is a user's unscored steps."""
    root, model = tmp_path_factory.mktemp("recorded"), Scripted()
    (root / "page.html").write_text(PAGE, encoding="utf-8")
    start = Start((root / "page.html").as_uri())
    sets = {"session.always_rank": True, "session.wait_seconds": 0.1}
    settings = config.load(plugins=["planner=llm", "verifier=llm"], sets=sets)
    plan = {"requirements": ["The note is saved"], "goal": f"Save {HOSTILE}", "done": True}
    with Runner(settings, root / "runs", given={"model": model}) as runner:
        for name, slow, last, verdict in (
            ("good", "big", "click Save", ACHIEVED),
            ("bad", "small", 'run "touch refused"', {"infeasible": f"No way {HOSTILE}"}),
        ):
            model.replies += [plan | {"steps": ['type "你好，世界" into 备注', last]}, verdict]
            labels = {"slow_model": slow, "benchmark": "notes", "task": "save", "seed": "1"}
            episode = runner.run(Task(f"保存一条备注 {HOSTILE}", name, start, "text", labels=labels))
            assert episode.done == (name == "good"), episode.message
            episode.scored(float(episode.done), "test")
        steps = 'type "x" into 备注\nclick Save\nexpect "Saved x"'
        assert runner.run(Task(steps, "plain", start, "steps", labels={"slow_model": "big"})).done
    return runner.folder.path


@pytest.fixture
def run(recorded, tmp_path):
    """A copy of the run that a test may damage."""
    return Path(shutil.copytree(recorded, tmp_path / "runs" / "first"))


@pytest.fixture
def edit():
    def change(path, **fields):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))

    return change


@pytest.fixture(scope="module")
def chromium(recorded):
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


class Viewer:
    """A built site in Chromium, which must raise no error and ask for nothing outside its own folder."""

    def __init__(self, page, out):
        self.page, self.out, self.faults, self.requests = page, out, [], []
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("request", lambda request: self.requests.append(request.url))

    def build(self, *results):
        build_site(results, self.out)
        return self.open()

    def open(self, place=""):
        self.page.goto((self.out / "index.html").as_uri() + place)
        self.page.wait_for_selector("main > *")
        return self.page

    def episode(self, name, step=""):
        key = self.page.evaluate("name => report.episodes.find(episode => episode.name === name).id", name)
        self.page.goto("about:blank")
        return self.open(f"#/episode/{key}/{step}")


@pytest.fixture
def viewer(chromium, tmp_path):
    with chromium.new_context(viewport={"width": 1400, "height": 900}) as context:
        viewer = Viewer(context.new_page(), tmp_path / "site")
        yield viewer
        assert viewer.faults == []
        assert all(url.startswith(viewer.out.as_uri()) for url in viewer.requests)
