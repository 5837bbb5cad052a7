"""Nothing of one row reaches the next, although most rows run in the same tab."""

import http.server
import json
from pathlib import Path

import pytest

from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_workflow.batch import Batch

PAGE = """<!doctype html><label>Note <input id="note"></label> <button id="go">Leave</button> <p id="out"></p><script>
const database = () => new Promise(done => indexedDB.open("drafts").onsuccess = event => done(event.target.result));
const leave = {
  nothing() {},
  storage() { localStorage.draft = sessionStorage.draft = name = "x"; document.cookie = "draft=x"; },
  async stores() { await database(); await caches.open("drafts"); },
  leaving() { onpagehide = () => leave.storage(); setInterval(leave.storage, 1); },
  history() { history.pushState("x", "", "#x"); },
  cache() { return fetch("/cached"); },
  tab() { open("about:blank"); },
  question() { onbeforeunload = event => event.preventDefault(); },
};
go.onclick = async () => { await leave[note.value](); out.textContent = "Left"; };
(async () => {
  const stores = [...await indexedDB.databases(), ...await caches.keys()];
  const found = [...Object.keys(localStorage), ...Object.keys(sessionStorage), ...stores, document.cookie, name];
  found.push(note.value, history.length > 3 && "history");
  out.textContent = "Found: " + (found.filter(Boolean).join() || "nothing");
})();
</script>"""


class App(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Cache-Control", "max-age=600" if self.path == "/cached" else "no-cache")
        self.end_headers()
        self.wfile.write(PAGE.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def app(listen):
    server = listen(App)
    server.paths = []
    return server


def test_no_kind_of_leftover_reaches_the_next_row(flag, app):
    kinds = ["storage", "stores", "leaving", "history", "cache", "cache", "tab", "question", "nothing"]
    Path("rows.csv").write_text("\n".join(["kind", *kinds]))
    runner, batch = flag("each", "rows.csv", wait=5)
    steps = 'expect "Found:"; read Found as found; type {{kind}} into Note; click Leave'
    with runner:
        rows = batch.run(runner, Task(steps, start=Start(app.url)))[1]["rows"]
    assert [(row["status"], row["outputs"]) for row in rows] == [("done", {"found": "nothing"})] * len(kinds)
    assert app.paths.count("/cached") == 2


def test_what_a_row_left_on_another_site_is_gone_too(flag, app, listen):
    other = listen(App)
    other.paths = []
    Path("rows.csv").write_text("kind\nstorage\nnothing\n")
    runner, batch = flag("each", "rows.csv", wait=5)
    steps = f'open {other.url}; expect "Found: nothing"; type {{{{kind}}}} into Note; click Leave; open {app.url}'
    with runner:
        assert batch.run(runner, Task(steps, start=Start(app.url)))[0] == 0


def test_plain_rows_share_a_context_and_only_a_failure_has_a_picture(app, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("text\nFound\nFound\nAbsent\n")
    contexts = set()

    class Watcher:
        def notify(self, event):
            async def note(window):
                contexts.add(window.context)

            if event.kind == "end":
                runner.executor.with_window(note)

    settings = config.load(sets={"session.wait_seconds": 0.5})
    with Runner(settings, given={"observer.contexts": Watcher()}) as runner:
        task = Task('expect "{{text}}"', start=Start(app.url))
        rows = Batch(Path("rows.csv"), runner.context).run(runner, task)[1]["rows"]
    assert len(contexts) == 1
    assert [len(list(Path(row["record"], "screenshots").iterdir())) for row in rows] == [0, 0, 1]
    end = json.loads(Path(rows[2]["record"], "events.jsonl").read_text().splitlines()[-1])
    assert Path(rows[2]["record"], end["screenshot"]["path"]).is_file()
