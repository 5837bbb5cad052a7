"""Steps and commands, end to end, also on pages from elsewhere."""

import importlib.util
import json
from pathlib import Path

import pytest
from PIL import Image

from tandem_core import config
from tandem_core.files import read_lines
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

MINIWOB = Path(importlib.util.find_spec("miniwob").origin).parent / "html"
DOCS = Path("/usr/share/doc/python3.11/html")


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(config.load(sets=["record.screenshots=never"]), tmp_path_factory.mktemp("runs")) as opened:
        yield opened


def test_demo(cli, tmp_path):
    result = cli("demo")
    assert result.returncode == 0, result.stderr
    (record,) = tmp_path.glob("runs/*/episodes/demo/episode.json")
    assert json.loads(record.read_text())["outputs"]["account"].startswith("T-")
    assert list(record.parent.glob("screenshots/*.jpg"))


def test_a_missing_browser_is_one_message(cli):
    result = cli("run", "click Go", "--url", "about:blank", "--set", "executor.executable=/no/chrome")
    assert result.returncode == 3
    assert "no browser at /no/chrome" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_wizard_is_never_clicked_on_a_stale_screen(runner, site):
    url = site.add("""<p id=o>Step 1</p><button onclick="const n = +o.textContent.at(-1);
        setTimeout(() => o.textContent = `Step ${n + 1}`, 300)">Next</button>""")
    episode = runner.run(Task('click Next; click Next; expect "Step 3"', start=Start(url)))
    assert episode.done, episode.message


def test_a_late_error_is_no_success(runner, site):
    refusal = site.add("Error: taken", delay=0.3, Content_Type="text/plain")
    url = site.add(f"""<button onclick="setTimeout(async () => this.after(await (await fetch('{refusal}')).text()), 700)">
        Save</button>""")
    episode = runner.run(Task('click Save; expect no "Error"', start=Start(url)))
    assert (episode.status, episode.steps) == ("failed", 2)


def test_a_drop_down_whose_options_come_late_and_a_confirmation(runner, site):
    url = site.add("""<label id=l>Size</label><div role=combobox aria-labelledby=l id=c onclick="setTimeout(show, 100)">Pick</div>
        <button onclick="confirm('Order?') && this.after(`Ordered ${c.textContent}`)">Order</button><script>
        const show = () => document.body.insertAdjacentHTML("beforeend", `<ul role=listbox
            onclick="c.textContent = event.target.textContent; this.remove()"><li role=option>S<li role=option>M</ul>`)</script>""")
    episode = runner.run(Task('select "M" in Size; click Order; click OK; expect "Ordered M"', start=Start(url)))
    assert episode.done, episode.message


@pytest.mark.parametrize(
    ("task", "steps"),
    [
        ("login-user", 'type "{0}" into Username; type "{1}" into Password; click Login'),
        ("click-link", 'click "{0}"'),
        ("click-dialog", "click Close"),
        ("click-collapsible", "click the first tab; click Submit"),
    ],
)
def test_miniwob(runner, serve, task, steps):
    runner.start(Start(f"{serve(MINIWOB)}miniwob/{task}.html"))
    goal = runner.executor.evaluate("""() => { Math.seedrandom("1"); core.EPISODE_MAX_TIME = 1e6;
        core.startEpisodeReal(); return core.getUtterance() }""")
    episode = runner.run(Task(steps.format(*goal.split('"')[1::2])))
    assert episode.done, episode.message
    assert runner.executor.evaluate("WOB_RAW_REWARD_GLOBAL") == 1


def test_python_s_documentation(runner):
    assert DOCS.is_dir(), "Install Debian's python3.11-doc."
    steps = 'click Library Reference; click "bisect — Array bisection algorithm"; expect "insort_left"; back; back'
    episode = runner.run(Task(steps + '; expect "Parts of the documentation"', start=Start(str(DOCS / "index.html"))))
    assert episode.done, episode.message


def test_each_picture_shows_its_own_step_and_no_secret(site, tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "s3cret-pin")
    html = """<body onclick="paint()" oninput="paint()" onscroll="paint()" style="height: 300vh"><div style="position: fixed">
        <button>Now</button> <button onclick="event.stopPropagation(); setTimeout(paint, 40)">Soon</button>
        <select aria-label=Size><option>S<option>L</select> <input aria-label=Code onbeforeinput="once = !event.data[1]">
        <a href="?" onclick="event.stopPropagation()">Again</a></div><script>let once = true;
        const paint = () => once && (document.body.style.background = `rgb(${++sessionStorage.n * 10} 200 0)`);
        sessionStorage.n ??= -1; paint()</script>"""
    steps = ["click Now", "click Soon", 'select "L" in Size', "scroll down", "click Again"] * 3
    steps += ['type "{{PIN}}" into Code', "click Now"]
    with Runner(config.load(), tmp_path) as filming:
        episode = filming.run(Task("\n".join(steps), start=Start(site.add(html)), secrets=("PIN",)))
    assert episode.done, episode.message
    events = [row for row in read_lines(Path(episode.directory, "events.jsonl")) if row.get("screenshot")]
    assert len(events) == 1 + 2 * len(steps)
    code = next(row["chosen"][0]["bounds"] for row in events if row.get("verb") == "type")
    for row in events:
        done = row["step"] - (row["kind"] == "action")
        with Image.open(Path(episode.directory, row["screenshot"]["path"])) as picture:
            assert round(picture.getpixel((900, 600))[0] / 10) == done, row
            field = picture.convert("L").crop((code["x"], code["y"], code["x"] + 80, code["y"] + code["height"]))
            assert (field.getextrema()[1] < 60) == (done >= len(steps) - 1), row
