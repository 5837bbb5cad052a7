"""The main job, through the command and the library."""

import asyncio
import json
import socket
from pathlib import Path

from PIL import Image

from tandem_core.api import run

FORM = """<form onsubmit="out.textContent = `Welcome, ${who.value} (${pw.value})`; history.pushState(0, '', '?p=' + encodeURIComponent(pw.value)); return false">
<label>Full name <input id=who></label><label>Password <input id=pw type=password></label>
<label>Plan <select><option>Free<option>Team</select></label><button>Create account</button></form>
<p id=out style="color:red;font-size:60px"></p>"""
STEPS = 'type "Ada" into Full name; select "Team" in Plan; click Create account; expect "Welcome, Ada"'


def test_the_command(cli, serve, tmp_path):
    result = cli("run", STEPS, "--url", serve(FORM))
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("✓") == 4 and "Saved in runs/" in result.stderr
    assert list(tmp_path.glob("runs/*/episodes/task/screenshots/000-*"))


def test_the_library_inside_a_running_event_loop(serve, tmp_path):
    async def main():
        return run(STEPS + "; read Full name as name", url=serve(FORM), out=tmp_path)

    episode = asyncio.run(main())
    assert (episode.done, episode.outputs) == (True, {"name": "Ada"})


def test_observe(cli, serve):
    targets = json.loads(cli("observe", "--url", serve(FORM), "--json").stdout)
    assert [(t["role"], t["name"]) for t in targets][-2:] == [("combobox", "Plan"), ("button", "Create account")]
    assert all(t["bounds"].keys() == {"x", "y", "width", "height"} for t in targets)


def test_an_unreachable_address(cli):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        result = cli("run", "click A", "--url", f"http://127.0.0.1:{ours.getsockname()[1]}/", "--json")
    assert result.returncode == 3 and "Traceback" not in result.stderr
    assert json.loads(result.stdout)["status"] == "error"


def test_a_secret_that_the_page_echoes_reaches_no_record(cli, serve, tmp_path):
    secret = "hunter2 &Zebra"
    steps = 'type "{{PW}}" into Password; click Create account; expect "{{PW}}"; run "echo {{PW}}; env" as env; expect "Bye"'
    result = cli(
        "run", steps, "--url", serve(FORM), "--secret", "PW", "--set", "session.wait_seconds=0", env={"PW": secret}
    )
    assert result.returncode == 1 and result.stderr.count("✓") == 4, result.stderr
    files = [path for path in (tmp_path / "runs").rglob("*") if path.is_file()]
    assert not [path for path in files if b"hunter2" in path.read_bytes()] and "hunter2" not in result.stderr
    for path in (path for path in files if Path(path).parent.name == "screenshots"):
        colours = Image.open(path).convert("RGB").getcolors(1 << 24)
        assert not [colour for _, colour in colours if colour[0] > 200 and colour[1] < 60], "the red echo shows"
