"""A person's demonstration: a visible browser on a private display, and input from the X server."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tandem_core import api
from tandem_mimic.trace import read_traces

PAGE = """<style>body > * { position: fixed; left: 20px; width: 200px; height: 30px; margin: 0 }</style>
<label style="top: 20px">User <input id=user style="width: 99px"></label>
<input id=word type=password aria-label=Password style="top: 70px">
<label style="top: 120px"><input id=keep type=checkbox> Remember me</label>
<select id=plan aria-label=Plan style="top: 170px"><option>Free<option>Team</select>
<button style="top: 220px" onclick="location = 'done.html?' + [user.value, word.value.length, keep.checked, plan.value]">
<b>Sign in</b></button>
<script>// The window's title tells the test where the page is on the screen, and what it has been told so far.
for (const type of ["pointermove", "pointerup", "input"]) addEventListener(type, (event) => {
  if (type === "pointermove") window.place = [event.screenX - event.clientX, event.screenY - event.clientY];
  document.title = `at ${place.join(" ")} ${user.value.length + word.value.length} ${plan.value} .`;
});</script>"""
DONE = "<title>signed in</title><script>document.write(location.search)</script>"


def xdotool(display, *arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | {"DISPLAY": display}, capture_output=True, text=True, timeout=60
    ).stdout


def title(display, pattern):
    """The title of the window that comes to match, with the pointer kept moving."""
    deadline = time.monotonic() + 90
    while not (found := xdotool(display, "search", "--name", pattern, "getwindowname")):
        assert time.monotonic() < deadline, f"no window is called {pattern}"
        xdotool(display, "mousemove", 600, 600, "sleep", 0.05, "mousemove", 601, 600)
    return found


@pytest.fixture
def start():
    with ExitStack() as stack:

        def process(command, **options):
            started = stack.enter_context(subprocess.Popen(command, text=True, **options))
            stack.callback(started.terminate)
            return started

        yield process


def test_a_demonstration_gives_traces_and_steps_that_replay(start, serve, tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text(PAGE)
    (site / "done.html").write_text(DONE)
    url = serve(site)
    server = start(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"], stdout=subprocess.PIPE
    )
    display = f":{server.stdout.readline().strip()}"
    command = [
        sys.executable,
        "-m",
        "tandem_core",
        "mimic",
        "collect",
        "--url",
        url,
        "--goal",
        "Sign in",
        "--save",
        "a.steps",
    ]
    recorder = start(command, cwd=tmp_path, env=os.environ | {"DISPLAY": display}, stderr=subprocess.PIPE)
    assert recorder.stderr.readline().startswith("Recording")
    left, top = map(int, title(display, "^at ").split()[1:3])

    def click(x, y):
        xdotool(display, "mousemove", left + x, top + y, "click", 1)

    click(100, 30)
    xdotool(display, "type", "ada")
    click(100, 85)
    xdotool(display, "type", "hunter22")
    title(display, " 11 Free ")
    click(90, 130)
    click(400, 400)
    xdotool(display, "key", "Tab", "Tab", "Tab", "Tab", "t")
    title(display, " Team ")
    xdotool(display, "click", 5, "click", 5)
    click(120, 235)
    title(display, "^signed in")
    xdotool(display, "key", "ctrl+w")
    assert recorder.wait(90) == 0
    assert "--secret SECRET_1" in recorder.stderr.read()

    steps = (tmp_path / "a.steps").read_text()
    assert steps.splitlines() == [
        "# Sign in",
        'type "ada" into "User"',
        'type "{{SECRET_1}}" into "Password"',
        'check "Remember me"',
        "# Not replayed: a click on something that steps cannot name.",
        'select "Team" in "Plan"',
        "scroll down",
        'click "Sign in"',
    ]
    records = [record for _, record in read_traces(tmp_path / "traces.jsonl")]
    unmapped = [(r["chosenAction"]["type"], r["mapping"]["status"]) for r in records if "chosenCandidateId" not in r]
    assert (len(records), unmapped) == (7, [("click", "no_target"), ("scroll", "no_target")])
    pictures = {tmp_path / r["observation"]["screenshotPath"] for r in records if "screenshotPath" in r["observation"]}
    assert pictures == set(tmp_path.glob("traces.screenshots/*"))
    assert "hunter22" not in (tmp_path / "traces.jsonl").read_text(encoding="utf-8")

    monkeypatch.setenv("SECRET_1", "hunter22")
    assert api.run(steps + 'expect "?ada,8,true,Team"', url=url, secrets=["SECRET_1"], out=tmp_path / "runs").done
