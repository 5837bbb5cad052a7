"""The safe defaults and the masking, on real pages in one browser."""

import http.server
import io
import json
import stat
import zipfile
from base64 import b64encode

import pytest
from PIL import Image

from tandem_core import config
from tandem_core.protocol import GuiAction
from tandem_core.runner import Runner
from tandem_core.task import Start, Task
from tandem_core.testing.scripted import ScriptedModel
from tandem_report.build import build_site

SIGN_IN = """<label>User <input id=u></label><label>Password <input id=p type=password></label>
<button onclick="m.textContent = 'Welcome ' + u.value">Sign in</button><p id=m></p>"""
DONE = {"outcome": "achieved", "checks": [{"id": "r1", "met": True, "evidence": "seen"}]}


class Model:
    """Plans the given steps, and gives up if it is asked for more."""

    takes_images = False

    def plans(self, *steps):
        self._plan = ScriptedModel({"requirements": ["it"], "steps": list(steps), "done": True})
        self.prompts = []

    def complete(self, request):
        self.prompts.append("\n".join(message.text for message in request.messages))
        if len(self.prompts) == 1:
            return self._plan.complete(request)
        return ScriptedModel(DONE if request.purpose == "verify" else {"infeasible": "no"}).complete(request)


class Browser:
    def __init__(self, runner, model):
        self.runner, self.model = runner, model

    def run(self, url, text, *plan, **task):
        self.model.plans(*plan)
        self.episode = self.runner.run(Task(text, start=Start(url), form="text" if plan else "steps", **task))
        return self.episode

    @property
    def did(self):
        if any(node.role == "dialog" for node in self.runner.screen.nodes):
            self.runner.executor.execute(GuiAction("press", keys=("Escape",)))
        return self.runner.executor.evaluate("window.did ?? []")

    @property
    def files(self):
        return [path for path in self.runner.folder.path.rglob("*") if path.is_file()]

    def leaks(self, *secrets):
        return [path.name for path in self.files if any(secret.encode() in path.read_bytes() for secret in secrets)]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    sets = {
        "session.wait_seconds": 0.4,
        "planner.use": "llm",
        "verifier.use": "llm",
        "policy.confirm_before": ["^wire"],
    }
    model = Model()
    with Runner(config.load(sets=sets), folder / "runs", given={"model": model}) as runner:
        runner.context.workspace.directory = folder
        yield Browser(runner, model)


ACT = "<script>did = []; const act = () => { did.push(1); return false }</script>"
FORM = '<form onsubmit="return act()"><label>Amount <input></label><label><input type=checkbox> Fast</label>{}</form>'


@pytest.mark.parametrize(
    ("page", "steps", "asking"),
    [
        (FORM.format("<button>Pay now</button>"), ['type "9" into Amount and press Enter'], "Pay 9"),
        (
            '<div><textarea aria-label=Message onkeydown="event.key == `Enter` && act()"></textarea><button>Send</button>',
            ['type "hi" into Message', "press Enter"],
            "Say hi to Ann",
        ),
        (
            "<button onclick=\"confirm('Delete it all?') && act()\">Tidy</button>",
            ["click Tidy", "click OK"],
            "Delete it",
        ),
        (
            '<p>Are you sure you want to delete Ann?</p><ul><li>2 orders</ul><button onclick="act()">Yes, I’m sure</button>',
            ["click Yes, I’m sure"],
            "删除 Ann",
        ),
        (
            '<button onclick="act()"><i class="fa fa-trash" style="display:block;width:9px;height:9px"></i></button>',
            ["click the first button"],
            "Get rid of it",
        ),
    ],
)
def test_a_model_acts_only_if_it_was_asked_to(browser, serve, page, steps, asking):
    url = serve(ACT + page)
    browser.run(url, "What does the page say?", *steps)
    assert (browser.did, "does not ask for" in browser.model.prompts[-1]) == ([], True)
    browser.run(url, asking, *steps)
    assert browser.did == [1]


def test_a_clients_steps_count_as_asked_for_and_its_questions_do_not(browser, serve):
    url = serve(ACT + FORM.format("<button>Pay now</button>"))
    assert browser.run(url, 'type "9" into Amount and press Enter', author="model").done
    assert browser.did == [1]
    browser.run(url, "Do not click Pay now", "click Pay now", author="model")
    assert browser.did == []


@pytest.mark.parametrize(
    ("page", "steps"),
    [
        (FORM.format("<button>Wire it</button>"), 'type "9" into Amount and press Enter'),
        (FORM.format("<input type=submit value=Wire>"), "check Fast; press shift+Enter"),
        (FORM.format("<button>Wire it</button>"), "check Fast; press Tab; press Space"),
        (FORM.format("").replace("<form", "<form id=f") + "<button form=f>Wire</button>", "press Enter in Amount"),
        (
            '<section aria-label=Box><button onclick="act()">Wire it</button> or not</section>',
            "click the Box region at 9, 9",
        ),
    ],
)
def test_confirm_before_holds_however_a_form_is_sent(browser, serve, page, steps):
    episode = browser.run(serve(ACT + page), steps)
    assert (episode.stop_reason, "confirm_before" in episode.message, browser.did) == ("refused", True, [])


def test_a_redirect_to_another_local_server_is_not_shown_to_the_model(browser, serve, listen):
    inside = serve("<title>Router</title><p>The Wi-Fi key is tulip</p><button>Restart</button>")

    class Redirect(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302)
            self.send_header("Location", inside)
            self.end_headers()

        def log_message(self, *_):
            pass

    hop = listen(Redirect).url
    home = serve(f'<a href="{hop}">Offer</a>')
    browser.run(home, f"Read the offer, which is on {hop}", "click Offer", "click Restart")
    assert "private address" in browser.model.prompts[-1]
    assert not any("tulip" in prompt or "Router" in prompt for prompt in browser.model.prompts)
    assert browser.run(home, 'click Offer; expect "tulip"').done


@pytest.mark.parametrize(
    ("password", "text", "plan", "variables"),
    [
        ("fig-Tree-1", 'type "fig-Tree-1" into Password; click Sign in', (), {}),
        ("fig-Tree-2", 'type "{{word}}" into the second textbox; click Sign in', (), {"word": "fig-Tree-2"}),
        ("fig-Tree-3", 'click Sign in; press shift+Tab; type "fig-Tree-3"', (), {}),
        ("fig-Tree-4", "Sign in with fig-Tree-4", ('type "fig-Tree-4" into Password', "click Sign in"), {}),
        ("marmalade", 'type "marmalade" into Password', (), {}),
    ],
)
def test_what_is_typed_into_a_password_field_stands_in_no_record(browser, serve, password, text, plan, variables):
    episode = browser.run(serve(SIGN_IN), text, *plan, variables=variables)
    assert episode.done, episode.message
    assert (browser.runner.executor.evaluate("p.value"), browser.leaks(password)) == (password, [])


def test_a_password_is_masked_in_a_run_that_never_reaches_its_field(browser, serve):
    steps = 'expect "Nope"; type "fig-Tree-5" into Password; type "{{second}}" into Confirm password'
    assert not browser.run(serve(SIGN_IN), steps, variables={"second": "fig-Tree-6"}).done
    assert browser.leaks("fig-Tree-5", "fig-Tree-6") == []


def test_a_password_that_the_page_says_openly_does_not_garble_it(browser, serve):
    steps = 'type "admin" into User; type "admin" into Password; click Sign in; read User as who'
    assert browser.run(serve(SIGN_IN), steps).outputs == {"who": "admin"}
    assert browser.leaks(r"\"admin\" into Password") == []


def test_a_model_does_not_type_a_variables_password_into_another_field(browser, serve):
    browser.run(serve(SIGN_IN), "Sign in", 'type "{{password}}" into User', variables={"password": "fig-Tree-7"})
    assert browser.runner.executor.evaluate("u.value") == ""
    assert not any("fig-Tree-7" in prompt for prompt in browser.model.prompts)


def test_credentials_in_the_start_address_stand_in_no_record(browser, serve):
    url = serve(SIGN_IN).replace("//", "//ann:fig%40Tree-8@") + "?token=tok-55-abcdef&page=orders"
    assert browser.run(url, "click Sign in").done
    assert browser.leaks("Tree-8", "tok-55") == []
    assert browser.leaks("page=orders")


@pytest.mark.parametrize(
    ("kind", "edit"),
    [("text", "press Backspace"), ("password", "press Home; press Delete"), ("text", 'press ArrowLeft; type "x"')],
)
def test_an_echo_of_an_edited_secret_is_masked(browser, serve, monkeypatch, kind, edit):
    secret = "Qu1nce-" + b64encode(f"{len(edit)}{kind}".encode()).decode()[:7]
    monkeypatch.setenv("KEY", secret)
    page = f"<label>API key <input type={kind} oninput=\"m.textContent = 'Echo: ' + value\"></label><p id=m></p>"
    steps = f'type "{{{{KEY}}}}" into API key; {edit}; read Echo as echo'
    episode = browser.run(serve(page), steps, secrets=("KEY",), author="model")
    assert "{{KEY}}" in episode.outputs["echo"]
    assert browser.leaks("u1nce", secret[7:-1]) == []


BOXES = '<input maxlength=1 style="width:30px;height:30px" oninput="nextElementSibling?.focus()">' * 6
DRAWN = """<input aria-label=Code style="color:transparent;width:300px"
oninput="o.innerHTML = [...value].map(digit => `<div style='width:30px'>${digit}</div>`).join('')"><div id=o style=display:flex></div>"""


@pytest.mark.parametrize(("page", "boxes"), [(BOXES, "input"), (DRAWN, "#o div")])
def test_a_code_in_six_boxes_is_hidden_in_the_tree_and_the_picture(browser, serve, monkeypatch, page, boxes):
    monkeypatch.setenv("CODE", "480913")
    steps = 'type "{{CODE}}" into the first textbox; press Backspace'
    episode = browser.run(serve(page), steps, secrets=("CODE",), author="model")
    assert episode.done, episode.message
    assert not any(character.isdigit() for n in browser.runner.screen.nodes for character in n.name + (n.value or ""))
    script = f"[...document.querySelectorAll('{boxes}')].map(box => box.getBoundingClientRect().toJSON())"
    places = browser.runner.executor.evaluate(script)[:5]
    pictures = sorted(browser.runner.folder.path.glob(f"episodes/{episode.task_id}/screenshots/*"))
    for path in pictures[1:]:
        picture = Image.open(path).convert("L")
        digits = [picture.crop((box["left"] + 2, box["top"] + 4, box["left"] + 7, box["bottom"] - 4)) for box in places]
        assert max(digit.getextrema()[1] for digit in digits) < 60
    assert (len(places), len(pictures)) == (5, 3)


def test_a_download_that_holds_a_secret_is_not_copied(browser, serve, monkeypatch):
    monkeypatch.setenv("KEY", "Damson-4471")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "<c>Damson-4471</c>" * 9)
    files = {
        "a.txt": b"key=Damson-4471",
        "b.zip": packed.getvalue(),
        "c.csv": "Damson-4471".encode("utf-16"),
        "d.txt": b"x",
    }
    page = "".join(
        f'<a download={n} href="data:;base64,{b64encode(data).decode()}">{n}</a> ' for n, data in files.items()
    )
    episode = browser.run(serve(page), "; ".join(f'download "{name}"' for name in files), secrets=("KEY",))
    assert episode.done, episode.message
    assert [path.name for path in browser.files if path.parent.name == "deliverables"] == ["d.txt"]
    assert (browser.runner.context.workspace.directory / "a.txt").read_bytes() == files["a.txt"]


def test_records_and_reports_are_private(browser, serve, tmp_path):
    browser.run(serve(SIGN_IN), "click Sign in")
    run = browser.runner.folder.path
    build_site([run], tmp_path / "site")
    paths = [path for root in (run, tmp_path / "site") for path in (root, *root.rglob("*")) if path.name[0] != "."]
    assert {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in paths} == {(True, 0o700), (False, 0o600)}
    assert all(json.loads(line) for path in run.rglob("*.jsonl") for line in path.read_text().splitlines())
