"""A person's demonstration: a visible browser on a private display, and input from the X server."""

import http.server
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from urllib.parse import unquote, urlsplit

import mss
import pytest

from tandem_core import api
from tandem_mimic.trace import read_traces

# Each page tells the server what happened to it, so a replay can be compared with the demonstration.
HEAD = """<!doctype html><meta charset=utf-8><title>TITLE</title>
<style>body > * { position: fixed; left: 20px; width: 200px; height: 30px; margin: 0 } .b { left: 400px }</style><script>
const tell = (path) => { const call = new XMLHttpRequest(); call.open("POST", path, false); call.send() };
const did = (what) => tell("/did/" + encodeURIComponent(what));
onpointermove = (e) => { tell(`/at/${e.screenX - e.clientX},${e.screenY - e.clientY}`); onpointermove = null };
</script><body>"""
PAGES = {
    "Login": """<label style="top: 20px">User <input id=user style="width: 99px"></label>
<input id=word type=password aria-label=Password style="top: 70px">
<label style="top: 120px"><input id=keep type=checkbox> Remember me</label>
<select id=plan aria-label=Plan style="top: 170px" onchange="did(value)"><option>Free<option>Team</select>
<button style="top: 220px" onclick="did([user.value, word.value.length, keep.checked]); location = 'Board'"><b>Sign in</b></button>""",
    "Board": """<script>did("board"); onkeydown = (e) => e.altKey || !/^[kj]$|^ArrowR/.test(e.key) || (did(e.key + e.ctrlKey), false)</script>
<div style="top: 20px" draggable=true ondragstart="did('lifted')">Card</div>
<section class=b style="top: 20px; height: 90px" ondragover="return false" ondrop="did('dropped')"><h3>Done</h3><p>Empty</section>
<p style="top: 70px" ondblclick="did('twice')" oncontextmenu="did('menu'); return false">Notes</p>
<button style="top: 120px" onclick="did('named ' + prompt('New name?'))">Rename</button>
<button style="top: 170px" onclick="did('sure ' + confirm('Sure?')); alert('Fine'); did('told')">Erase</button>
<button style="top: 220px" onclick="file.click()">Attach</button><input id=file type=file hidden onchange="did(files[0].name)">
<a style="top: 270px" href=Help target=_blank>Help</a>
<style>#more a { display: none } #more:hover a { display: block }</style>
<div id=more class=b style="top: 170px" onmouseenter="did('over')"><div style="height: 30px">More</div><a href=# onclick="did('archived'); return false">Archive</a></div>
<div class=b style="top: 270px; cursor: grab" onpointerdown="setPointerCapture(event.pointerId)" onpointerup="did('moved ' + (event.x > 700))">Knob</div>""",
    "Help": """<script>did("help")</script><button style="top: 20px" onclick="did('useful')">Useful</button>""",
    "News": """<script>did("news")</script><button style="top: 20px" onclick="history.back()">Return</button>""",
}
STEPS = """type "ada" into "User"
press Tab
type "{{SECRET_1}}" into "Password"
check "Remember me"
press Tab
select "Team" in "Plan"
# Not replayed: a `click` on something that steps cannot name.
scroll down
click "Sign in"
drag "Card" to "Done"
# Check: the next drag goes in a straight line and by pixels, so it depends on the page's layout.
drag "Knob" by 300, 0
double-click "Notes"
right-click "Notes"
press ctrl+k
press j
press ArrowRight 2 times
try hover "More"
click "Archive"
click "Rename"
type "Q3 {{SECRET_1}}" into the field in the dialog
accept the dialog
click "Erase"
dismiss the dialog
accept the dialog
upload "FILE" to "Attach"
click "Help"
click "Useful"
switch to tab "Help"
close tab
ctrl+click "Help"
switch to tab "Board"
right-click "Notes"
open "SITE/News"
back
forward
reload
click "Return"
switch to tab "Help"
close tab
open "SITE/Help" in a new tab
click "Useful"
"""


class Site(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = urlsplit(self.path).path[1:]
        self.answer(HEAD.replace("TITLE", name) + PAGES.get(name, ""))

    def do_POST(self):
        _, kind, what = self.path.split("/")
        getattr(self.server, kind).append(unquote(what))
        self.answer("")

    def answer(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


class Person:
    def __init__(self, display, site):
        self.display, self.site, self.heard = display, site, 0

    def do(self, *arguments):
        command, env = ["xdotool", *map(str, arguments)], os.environ | {"DISPLAY": self.display}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60).stdout

    def until(self, condition, what):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"{what} did not come; the site has {self.site.did}"
            time.sleep(0.02)

    def find_the_page(self):
        self.until(
            lambda: self.do("mousemove", 900, 600, "sleep", 0.05, "mousemove", 901, 600) or self.site.at, "a page"
        )
        self.left, self.top = map(int, self.site.at[0].split(","))

    def move(self, x, y):
        self.do("mousemove", self.left + x, self.top + y)

    def click(self, x, y, *how):
        self.move(x, y)
        self.do("click", *(how or [1]))

    def sees(self, *effects):
        self.until(lambda: self.site.did[self.heard :][: len(effects)] == list(effects), effects)
        self.heard += len(effects)
        self.looks()

    def in_window(self, title):
        self.until(lambda: title in self.do("getactivewindow", "getwindowname"), title)
        self.looks()

    def picture(self):
        with mss.MSS(display=self.display) as screen:
            return screen.grab({"left": self.left, "top": self.top - 20, "width": 1000, "height": 300}).rgb

    def looks(self, changed_from=None):
        """People act on a screen that has come to rest, and the browser ignores keys on a dialog that has not."""
        seen = []

        def still():
            seen.append(self.picture())
            return len(seen) > 8 and len(set(seen[-8:])) == 1 and seen[-1] != changed_from

        self.until(still, "a still screen")

    def answers(self, x, y, *keys):
        before = self.picture()
        self.click(x, y)
        self.looks(changed_from=before)
        self.do(*keys)

    def visits(self, page, key="ctrl+l"):
        self.do("key", key)
        self.looks()
        self.do("type", f"127.0.0.1:{self.site.server_port}/{page}\n")


@pytest.fixture
def start():
    with ExitStack() as stack:

        def process(command, **options):
            started = stack.enter_context(subprocess.Popen(command, text=True, **options))
            stack.callback(started.terminate)
            return started

        yield process


@pytest.fixture
def site():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.did, server.at = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def sign_in(person):
    person.click(100, 30)
    person.do("type", "adx")
    person.do("key", "BackSpace", "a", "Tab")
    person.do("type", "hunter22")
    person.click(90, 130)
    person.do("key", "Tab", "t")
    person.sees("Team")
    person.click(400, 400)
    person.do("click", 5, "click", 5)
    person.click(120, 235)
    person.sees("ada,8,true", "board")


def work_the_board(person, file):
    person.move(40, 30)
    person.do("mousedown", 1, "mousemove_relative", 20, 0, "sleep", 0.05, "mousemove_relative", 20, 0)
    person.sees("lifted")
    for x in (300, 490, 495, 500):
        person.move(x, 105)
        person.looks()
    person.do("mouseup", 1)
    person.sees("dropped")
    person.move(420, 280)
    person.do("mousedown", 1, "mousemove_relative", 150, 0, "sleep", 0.05, "mousemove_relative", 150, 0, "mouseup", 1)
    person.sees("moved true")
    person.click(40, 78, "--repeat", 2, "--delay", 30, 1)
    person.click(40, 78, 3)
    person.do("key", "ctrl+k", "j", "Right", "Right")
    person.sees("twice", "menu", "ktrue", "jfalse", "ArrowRightfalse", "ArrowRightfalse")
    person.looks()
    person.move(420, 180)
    person.sees("over")
    person.click(420, 208)
    person.sees("archived")
    person.answers(100, 135, "type", "Q3 hunter22\n")
    person.sees("named Q3 hunter22")
    person.answers(100, 185, "key", "Escape")
    person.sees("sure false")
    person.do("key", "Return")
    person.sees("told")
    person.click(100, 235)
    person.in_window("Open File")
    person.do("type", f"{file}")
    person.looks()
    person.do("key", "alt+o")
    person.sees(file.name)


def use_the_tabs(person):
    person.click(40, 278)
    person.sees("help")
    person.click(100, 35)
    person.sees("useful")
    person.do("key", "ctrl+w")
    person.in_window("Board")
    person.click(40, 278, 2)
    person.sees("help")
    person.click(40, 78, 3)
    person.sees("menu")
    person.visits("News")
    person.sees("news")
    person.do("key", "alt+Left")
    person.sees("board")
    person.do("key", "alt+Right")
    person.sees("news")
    person.do("key", "F5")
    person.sees("news")
    person.click(100, 35)
    person.sees("board")
    person.do("key", "ctrl+2", "ctrl+w")
    person.in_window("Board")
    person.visits("Help", "ctrl+t")
    person.sees("help")
    person.click(100, 35)
    person.sees("useful")


def test_a_demonstration_gives_traces_and_steps_that_replay(start, site, tmp_path, monkeypatch):
    (file := tmp_path / "plan.txt").write_text("Go")
    url = f"http://127.0.0.1:{site.server_port}/"
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x1000x24"]
    display = f":{start(screen, stdout=subprocess.PIPE).stdout.readline().strip()}"
    env = os.environ | {"DISPLAY": display}
    start(["openbox"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    options = ["--url", f"{url}Login", "--goal", "Tidy up", "--save", "a.steps"]
    command = [sys.executable, "-m", "tandem_core", "mimic", "collect", *options]
    recorder = start(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE)
    assert recorder.stderr.readline().startswith("Recording")
    person = Person(display, site)
    person.find_the_page()
    sign_in(person)
    work_the_board(person, file)
    use_the_tabs(person)
    person.do("key", "ctrl+shift+w")
    assert recorder.wait(90) == 0
    assert "tandem run --file a.steps --secret SECRET_1" in recorder.stderr.read()

    steps = (tmp_path / "a.steps").read_text()
    assert steps.partition("\n\n")[2] == STEPS.replace("SITE/", url).replace("FILE", str(file))
    records = [record for _, record in read_traces(tmp_path / "traces.jsonl")]
    pictures = {tmp_path / r["observation"]["screenshotPath"] for r in records if "screenshotPath" in r["observation"]}
    assert pictures == set(tmp_path.glob("traces.screenshots/*"))
    assert "hunter22" not in (tmp_path / "traces.jsonl").read_text(encoding="utf-8") + steps
    unmapped = [r["chosenAction"]["type"] for r in records if r["mapping"]["status"] != "matched_candidate"]
    assert unmapped == ["click", "scroll", "press_key", "press_key", "press_key"]

    monkeypatch.setenv("SECRET_1", "hunter22")
    shown, site.did = site.did, []
    episode = api.run(steps, secrets=["SECRET_1"], out=tmp_path / "runs")
    assert episode.done, episode.message
    assert site.did == shown
