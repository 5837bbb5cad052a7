"""`tandem mcp` through the official client, with a real browser."""

import base64
import http.server
import io
import json
import signal
import subprocess
import sys
import time

import jsonschema
import psutil
import pytest
from PIL import Image

from tandem_core.files import read_lines

FORM = """<title>Join</title><label>Full name <input id=n></label> <label>Password <input type=password id=p></label>
<label>Plan <select id=s><option>Free<option>Team</select></label> <label>Photo <input type=file></label>
<button onclick="o.textContent = `Welcome ${n.value}, ${s.value} ${p.value}`">Save</button> <p id=o></p>
<button onclick="o.textContent = 'Deleted'">Delete</button>"""


def episodes(session):
    return sorted(session.folder.glob("runs/*/episodes/*"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_tools_are_listed_with_those_of_other_plugins(mcp):
    tools = mcp.tools()
    names = ("act", "observe", "run", "status", "delegate", "check", "reject", "consult")
    assert list(tools) == [f"tandem_{name}" for name in names]
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
    task = tools["tandem_delegate"].input_schema["properties"]["tasks"]["items"]
    assert {"timeout_seconds", "acceptance"} <= set(task["required"])


def test_the_page_stays_open_between_calls_and_each_is_recorded(mcp, serve):
    assert 'textbox "Full name"' in mcp.call("tandem_act", steps=f"open {serve(FORM)}")
    typed = mcp.call("tandem_act", steps='type "Zoë 李" into Full name; select "Team" in Plan')
    assert typed.startswith('1 ok: type "Full name"\n2 ok: select "Plan"\nDone.\n')
    assert "Welcome Zoë 李, Team" in mcp.call("tandem_act", steps='click Save\nexpect "Welcome"')
    assert "Welcome Zoë 李, Team" in mcp.call("tandem_observe")
    last = episodes(mcp)[-1]
    assert json.loads((last / "episode.json").read_text())["status"] == "done"
    assert {row["author"] for row in read_lines(last / "events.jsonl") if row["kind"] == "step"} == {"model"}


def test_a_screenshot_comes_only_on_request(mcp, serve):
    mcp.call("tandem_act", steps=f"open {serve(FORM)}")
    assert len(mcp.start("tandem_observe").result().content) == 1
    _, picture = mcp.start("tandem_observe", screenshot=True).result().content
    assert Image.open(io.BytesIO(base64.b64decode(picture.data))).get_format_mimetype() == picture.mime_type


def test_a_failed_step_ends_the_call_and_shows_the_screen(mcp, serve):
    answer = mcp.call("tandem_act", failed=True, steps=f"open {serve(FORM)}; click Launch rocket; click Delete")
    assert "2 failed: click Launch rocket" in answer
    assert 'button "Delete"' in answer
    assert "Deleted" not in answer


def test_values_are_returned_and_a_long_page_is_cut(mcp, serve):
    rows = "".join(f"<p>Remark number {n} of many</p>" for n in range(900))
    page = serve(f"<label>Total <input value=42></label>{rows}<p>The walrus is here</p>")
    answer = mcp.call("tandem_run", instruction=f"open {page}; read Total as total")
    assert 'total = "42"' in answer
    assert len(answer) < 4300
    assert "walrus" in mcp.call("tandem_observe", about="walrus")
    assert "number 700 " in mcp.call("tandem_observe", max_chars=100_000)


@pytest.mark.parametrize(
    "step", ['run "touch made"', "open file://{folder}/private.txt", 'upload "{folder}/private.txt" to Photo']
)
@pytest.mark.parametrize(("tool", "argument"), [("tandem_act", "steps"), ("tandem_run", "instruction")])
def test_steps_are_a_models_and_nobody_approves_them(mcp, serve, tool, argument, step):
    (mcp.folder / "private.txt").write_text("for my eyes")
    answer = mcp.call(tool, failed=True, **{argument: f"open {serve(FORM)}\n{step.format(folder=mcp.folder)}"})
    assert "needs approval" in answer
    assert "for my eyes" not in answer
    assert not (mcp.folder / "made").exists()


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("tandem_act", {}, "steps is missing"),
        ("tandem_act", {"steps": ["click Save"]}, "must be text"),
        ("tandem_act", {"steps": " "}, "empty"),
        ("tandem_act", {"steps": "frobnicate the page"}, "frobnicate"),
        ("tandem_observe", {"screenshot": "false"}, "true or false"),
        ("tandem_run", {"instruction": "Book me a table for two"}, "slow model"),
        ("tandem_akt", {}, "tandem_act"),
        ("tandem_check", {"directory": ".", "checks": [{"command": "true"}]}, "No work roots"),
    ],
)
def test_bad_calls_get_a_message(mcp, tool, arguments, message):
    assert message in mcp.call(tool, failed=True, **arguments)


def test_a_cancelled_call_does_nothing_more(mcp, serve):
    mcp.call("tandem_act", steps=f"open {serve(FORM)}")
    before = len(episodes(mcp))
    call = mcp.start("tandem_act", steps="wait 2 seconds; click Delete")
    until(lambda: len(episodes(mcp)) > before)
    call.cancel()
    assert "Deleted" not in mcp.call("tandem_observe")


def test_calls_at_the_same_time_take_turns(mcp, serve):
    url = serve(FORM)
    steps = 'open {0}; type "{1}" into Full name; click Save; expect "Welcome {1}"'
    calls = [mcp.start("tandem_act", steps=steps.format(url, name)) for name in ("Ada", "Grace", "Mary")]
    assert [call.result().is_error for call in calls] == [False] * 3


def test_a_browser_that_died_is_replaced(mcp, serve):
    mcp.call("tandem_act", steps=f"open {serve(FORM)}")
    (server,) = (child for child in psutil.Process().children() if child.cwd() == str(mcp.folder))
    next(child for child in server.children(recursive=True) if "chrom" in child.name().lower()).kill()
    until(lambda: mcp.start("tandem_observe").result().is_error)
    assert "Join" in mcp.call("tandem_act", steps=f"open {serve(FORM)}")


def test_the_users_start_secret_and_approval(connect, serve):
    mcp = connect("--url", serve(FORM), "--secret", "PIN", "--yes", env={"PIN": "hunter2-pin"}, mode="legacy")
    answers = [
        mcp.call("tandem_act", steps='type "{{PIN}}" into Password; click Save; run "echo hello; touch made" as said')
    ]
    assert "{{PIN}}" in answers[0].partition("Done.")[2]
    assert 'said = "hello"' in answers[0]
    assert (mcp.folder / "made").exists()
    answers += [mcp.call("tandem_observe"), mcp.call("tandem_act", steps=f"open {serve(FORM)}")]
    assert "only where the run started" in mcp.call("tandem_act", failed=True, steps='type "{{PIN}}" into Password')
    assert "hunter2" not in "".join(answers)


def test_a_desktop_app_stays_open_between_calls(connect):
    mcp = connect("--app", "galculator")
    mcp.call("tandem_act", steps="click 7; click *")
    assert '"42"' in mcp.call("tandem_act", steps='click 6; click =; expect "42"')


def test_delegation_and_a_plugin_that_prints(connect, tmp_path):
    (site := tmp_path / "site" / "noisy-1.dist-info").mkdir(parents=True)
    (site / "METADATA").write_text("Name: noisy\nVersion: 1")
    (site / "entry_points.txt").write_text("[tandem.mcp]\nnoisy = noisy")
    (site.parent / "noisy.py").write_text(
        "from tandem_core.options import NoOptions\n"
        "from tandem_mcp.tools import Answer, Tool, hookimpl\n"
        "print('noise', end='', flush=True)\n"
        "@hookimpl\n"
        "def tandem_mcp_tools():\n"
        "    return [Tool('noisy', 'Prints.', NoOptions, lambda _: Answer(str(print('noise', end='', flush=True))))]"
    )
    (work := tmp_path / "work").mkdir()
    sets = [f"agents.work_roots={work}", "agents.worker=command", "worker.command.command=tee,prompt.txt"]
    mcp = connect(*(f"--set={one}" for one in sets), env={"PYTHONPATH": str(site.parent)}, read_timeout_seconds=60)
    assert mcp.call("noisy") == "None"
    task = {"prompt": "Keep this.", "directory": str(work), "acceptance": "It is kept.", "timeout_seconds": 60}
    task_id = json.loads(mcp.call("tandem_delegate", tasks=[task]))["tasks"][0]["task_id"]
    mcp.call("tandem_check", failed=True, task_id=task_id, checks=[{"command": "grep -q 'Round 1' prompt.txt"}])
    mcp.call("tandem_reject", task_id=task_id)
    mcp.call("tandem_check", task_id=task_id)
    assert json.loads(mcp.call("tandem_consult", failed=True, question="Sound?"))["ok"] is False
    assert json.loads(mcp.call("tandem_status"))["tasks"][0]["state"] == "passed"


@pytest.mark.parametrize(
    "end", [lambda server: server.stdin.close(), lambda server: server.send_signal(signal.SIGTERM)]
)
def test_it_ends_mid_call_and_leaves_nothing_running(tmp_path, serve, end):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    act = {"name": "tandem_act", "arguments": {"steps": f"open {serve(FORM)}" + "; wait 0.2 seconds" * 500}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": act},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "tandem_core", "mcp"], cwd=tmp_path, text=True, **pipes) as server:
        print(*(json.dumps({"jsonrpc": "2.0"} | one) for one in messages), sep="\n", file=server.stdin, flush=True)
        until(lambda: any(path.stat().st_size for path in tmp_path.glob("runs/*/episodes/*/traj.jsonl")))
        children = psutil.Process(server.pid).children(recursive=True)
        end(server)
        server.wait(50)
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in server.stdout)
        assert "Traceback" not in server.stderr.read()
    until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert json.loads(next(tmp_path.glob("runs/*/episodes/*/episode.json")).read_text())["status"] == "interrupted"


def test_what_a_call_left_in_a_field_is_saved_when_the_server_closes(listen, connect_briefly):
    stored = []

    class App(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"""<input aria-label=Notes onchange="fetch('/save', {method: 'POST', body: value})">""")

        def do_POST(self):
            stored.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.do_GET()

    with connect_briefly("--url", listen(App).url) as session:
        session.call("tandem_act", steps='type "milk" into Notes')
        assert stored == []
    assert stored == [b"milk"]
