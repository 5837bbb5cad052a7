import pytest
from attrs import evolve

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

# Every click on a control is logged, so that a test can tell a refusal from a wrong click.
SPY = """<script>window.clicked = [];
addEventListener('click', e => clicked.push(e.target.closest('[id]')?.id ?? e.target.textContent), true)</script>"""


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    settings = config.load(sets={"record.screenshots": "never"})
    with Runner(settings, tmp_path_factory.mktemp("runs")) as runner:
        yield runner


@pytest.fixture
def on_page(runner, serve, monkeypatch):
    """on_page(html, steps) -> (episode, the ids that were clicked), in real Chromium."""

    def run(html, steps, wait=0.3, **task):
        monkeypatch.setattr(runner.session, "_options", evolve(runner.context.session, wait_seconds=wait))
        episode = runner.run(Task(steps, start=Start(serve(SPY + html)), **task))
        return episode, runner.executor.evaluate("window.clicked")

    return run
