"""Steps for what words cannot reach: selectors, points, strokes, longer waits, and files of the page."""

import stat
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader

from tandem_core import config
from tandem_core.errors import UsageError
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_steps.parser import parse
from tandem_steps.render import render

PAGE = """<button id=one class=act>Save</button> <button id=two class=act data-testid='save "2"'><b id=inner>Save</b></button>
<p>Total <span class=price>42</span> today</p> <div id=box class=plain style="width:40px;height:40px;background:#ccc"></div>
<input id=field name=q> <div class=wrapper><button id=wrapped>In</button></div> <p class=error hidden>Bad</p>
<iframe srcdoc="<button id=framed onclick='parent.clicked.push(this.id)'>F</button>"></iframe>
<div style="height:2000px"></div><i id=far class=far>Far</i>"""


@pytest.mark.parametrize(
    ("step", "clicked"),
    [
        ('click css "#one"', ["one"]),
        ('click test-id "save \\"2\\""', ["inner"]),
        ('click css "#inner"', ["inner"]),
        ('click css ".plain"', ["box"]),
        ('click css ".wrapper"', ["wrapped"]),
        ('click css "#framed"', ["framed"]),
        ('click css ".far"', ["far"]),
        ('try click css ".error"; expect no css ".error"; expect css ".price" is visible', []),
    ],
)
def test_a_selector_names_a_target(on_page, step, clicked):
    episode, log = on_page(PAGE, step)
    assert (episode.message, log) == ("", clicked)


def test_selectors_type_and_read(on_page):
    episode, _ = on_page(PAGE, 'type "x" into css "[name=q]"; read css "[name=q]" as q; read css ".price" as price')
    assert episode.outputs == {"q": "x", "price": "42"}


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('try click css ".act"', "2 elements match"),
        ('click css ".error"', "matches nothing that shows"),
        ('try click css "##"', "selector"),
        ('expect no css "##"', "selector"),
        ('expect no css ".act"', "2 match"),
        ('check css "#one"', "which `check` cannot use"),
        ("click at 5000, 10", "outside"),
    ],
)
def test_nothing_is_clicked_unless_exactly_one_thing_is_meant(on_page, step, message):
    episode, log = on_page(PAGE, step)
    assert message in episode.message and log == []


def test_a_value_stays_data_and_a_model_cannot_probe_a_secret(on_page, monkeypatch):
    with pytest.raises(UsageError, match="would not stay data"):
        parse('click css "#row-{{id}}"')
    assert on_page(PAGE, "click test-id {{id}}", variables={"id": 'x"], [id="one'})[1] == []
    monkeypatch.setenv("TOKEN", "s3cret-token")
    assert "may not use a selector" in on_page(PAGE, 'ask expect no css "[value^=s]"', secrets=("TOKEN",))[0].message


def test_a_point_a_triple_click_and_a_stroke(on_page, runner):
    page = """<style>body{margin:0}</style><canvas id=pad width=200 height=100 style="display:block" aria-label=Pad></canvas>
    <p>The whole title</p><script>stroke = []; pad.onmousemove = e => e.buttons && stroke.push(`${e.offsetX},${e.offsetY}`)</script>"""
    steps = "click at 150, 50; drag Pad at 10, 10 through 50, 90 and 90, 10 and 190, 90; triple-click The whole title"
    episode, log = on_page(page, steps)
    assert episode.done and log[0] == "pad"
    corners = ["50,90", "90,10", "190,90"]
    assert [point for point in runner.executor.evaluate("stroke") if point in corners] == corners
    assert runner.executor.evaluate("getSelection().toString().trim()") == "The whole title"


def test_a_model_that_clicks_by_place_or_selector_is_held_to_the_policy(on_page):
    page = "<button id=pay style='position:fixed;left:0;top:0;width:99px;height:50px'>Delete account</button>"
    for step in ("ask click at 20, 20", 'ask click css "#pay"', "ask triple-click Delete account"):
        episode, log = on_page(page, step)
        assert "needs approval" in episode.message and log == []


def test_within_gives_one_step_its_own_time(on_page):
    page = "<script>let n = 0; setInterval(() => ++n == 12 && document.body.append('Ready'), 100)</script>"
    assert not on_page(page, 'expect "Ready" within 0.1 seconds', wait=5)[0].done
    assert on_page(page, 'expect "Ready" within 20 seconds', wait=0)[0].done


@pytest.mark.parametrize(
    "text",
    [
        'click css "a[href=\\"x\\"]" within 9 seconds',
        "right-click at 700, 380",
        "drag Pad through 1, 2 to 3, 4",
        "期望 “完成” 在 60 秒内",
        '截图到 "a.png"',
        "save login to login.json",
    ],
)
def test_they_are_written_down_as_they_mean(text):
    (step,) = parse(text)
    (again,) = parse(render(step))
    assert (again.verb, again.target, again.details, again.timeout) == (
        step.verb,
        step.target,
        step.details,
        step.timeout,
    )


def test_a_screenshot_and_a_pdf_that_can_then_be_read(on_page, runner, serve, tmp_path, monkeypatch):
    monkeypatch.setattr(runner.context.workspace, "directory", tmp_path)
    monkeypatch.setenv("TOKEN", "s3cret-token")
    page = "<style>body{margin:0}</style><p style='margin:0;width:300px'>s3cret-token</p><h1>Receipt</h1><p>Total: 42.50</p>"
    episode, _ = on_page(page, 'screenshot to "out/proof.png"; print to "out/receipt.pdf"', secrets=("TOKEN",))
    assert episode.done
    picture = Image.open(tmp_path / "out/proof.png")
    assert picture.format == "PNG" and max(picture.getpixel((40, 8))) < 60  # The secret is painted over.
    assert "Receipt" in PdfReader(tmp_path / "out/receipt.pdf").pages[0].extract_text()
    assert Path(episode.directory, "deliverables/proof.png").is_file()

    for address in (serve(tmp_path / "out") + "receipt.pdf", str(tmp_path / "out/receipt.pdf")):
        read = runner.run(Task('expect "Receipt"; expect no "Refund"; read Total as total', start=Start(address)))
        assert (read.message, read.outputs) == ("", {"total": "42.50"})
    assert not runner.run(Task('expect no "Receipt"')).done


def test_a_scanned_pdf_stays_unread(runner, tmp_path):
    Image.new("RGB", (200, 200), "white").save(tmp_path / "scan.pdf")
    episode = runner.run(Task('expect no "Refund" within 0 seconds', start=Start(str(tmp_path / "scan.pdf"))))
    assert "cannot be told" in episode.message


def test_a_saved_login_starts_a_later_run(on_page, runner, serve, tmp_path):
    site = serve("""<button onclick="document.cookie = 'who=ann'; localStorage.key_ = 'k1'">Sign in</button>
    <script>document.write(`${document.cookie} ${localStorage.key_}`)</script>""")
    login = tmp_path / "login.json"
    assert "needs approval" in runner.run(Task(f'ask save login to "{login}"', start=Start(site))).message
    episode = runner.run(Task(f'click Sign in; save login to "{login}"', start=Start(site)))
    assert stat.S_IMODE(login.stat().st_mode) == 0o600
    assert list(Path(episode.directory, "deliverables").iterdir()) == []
    with Runner(config.load(sets={"executor.storage_state": str(login)}), tmp_path) as later:
        assert later.run(Task('expect "who=ann k1"', start=Start(site))).done


def test_a_failure_names_its_screenshot(cli, serve, tmp_path):
    result = cli("run", "click Missing within 0 seconds", "--url", serve("<p>Empty</p>"), "--plugin", "ranker=none")
    (line,) = [line for line in result.stderr.splitlines() if line.startswith("The screen then: ")]
    assert (tmp_path / line.removeprefix("The screen then: ")).is_file()
