import json
import socket
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from tandem_core import api
from tandem_core.context import Context
from tandem_core.protocol import Anchor, Bounds, CliAction, GuiAction, Node, View
from tandem_osworld.executor import GuestExecutor
from tandem_osworld.gestures import Unsupported, to_code
from tandem_osworld.plugin import GuestOptions


@pytest.fixture
def run(guest, tmp_path):
    settings = {"executor.use": "osworld", "executor.base_url": guest.url, "executor.pause_seconds": 0}
    return lambda instruction: api.run(instruction, settings=settings, out=tmp_path)


@pytest.fixture
def executor(guest):
    made = GuestExecutor(GuestOptions(guest.url, pause_seconds=0), Context())
    yield made
    made.close()


def test_steps_reach_the_screen_the_shell_and_the_files(run, guest, tree):
    guest.trees.append(tree("menu"))
    episode = run('click Search; expect "Find Next"; run `printf 你好 | tee out.txt` as said; expect file "~/out.txt"')
    assert episode.done and episode.outputs == {"said": "你好"}
    assert guest.calls() == [["click", 750, 319]]
    assert Path(episode.directory, "deliverables", "out.txt").read_text() == "你好"


def test_a_receipt_has_the_commands_real_outcome(executor, guest):
    receipt = executor.execute(CliAction("printf '%s\\377' \"$V\"; echo oops >&2; exit 7", env={"V": "$(touch x)"}))
    assert (receipt.status, receipt.returncode, receipt.stdout, receipt.stderr) == (
        "delivered",
        7,
        "$(touch x)�",
        "oops\n",
    )
    long = executor.execute(CliAction("seq 100000"))
    assert long.stdout.endswith("100000\n") and "only the last" in long.message
    assert executor.execute(CliAction("sleep 100", timeout_s=0.2)).message.startswith("timed out")
    assert executor.execute(CliAction("", probe="x")).status == "rejected"


def test_an_action_without_an_answer_is_not_repeated(run, guest):
    guest.drops = True
    assert run("click Search").stop_reason == "receipt_lost"
    assert len(guest.calls()) == 1


def test_a_target_that_has_gone_is_not_clicked(executor, guest, tree):
    node = next(node for node in executor.observe().nodes if node.name == "Search")
    guest.trees.append(tree("save"))
    executor.execute(GuiAction("press", keys=("Control", "S")))
    receipt = executor.execute(GuiAction("click", Anchor(*node.bounds.centre, node.id, node.role, node.name)))
    assert receipt.status == "rejected" and guest.calls() == [["hotkey", "ctrl", "s"]]


def test_only_a_disposable_guest_runs_a_models_command_unasked(cli, guest, planning):
    sets = ["executor.use=osworld", f"executor.base_url={guest.url}"]
    sets += planning({"requirements": ["a file"], "steps": ["run `touch made`"], "done": True})
    for disposable in (False, True):
        options = [word for item in (*sets, f"executor.disposable={disposable}") for word in ("--set", item)]
        episode = json.loads(cli("run", "Please produce the file.", "--json", *options).stdout)
        assert (episode["status"] == "done") == (guest.home / "made").exists() == disposable


def test_no_guest_is_one_message(cli):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        result = cli("run", "click Save", "--plugin", "executor=osworld", "--set", f"executor.base_url={url}")
    assert result.returncode == 3 and "cannot be reached" in result.stderr and "Traceback" not in result.stderr


class Keyboard:
    """What a GTK field would make of the keys."""

    text, unicode = "", False

    def write(self, text, **_):
        assert text.isascii() and "<" not in text
        self.text += chr(int(text, 16)) if self.unicode else text
        self.unicode = False

    def hotkey(self, *keys, **_):
        self.unicode = keys == ("ctrl", "shift", "u")
        self.text += "" if self.unicode else {("shift", ","): "<"}[keys]


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from("'\"\\\n\t<{}")))
@example("'); import os; os.system('x'); ('")
@example("pyautogui.typewrite('<') pyautogui.press('<') \\u003c {command} FAIL")
def test_text_stays_text(text):
    code, keyboard = to_code(GuiAction("type", text=text), View()), Keyboard()
    exec(code, {"pyautogui": keyboard, "__builtins__": {"bytes": bytes}})
    assert keyboard.text == text
    assert not any(rewritten in code for rewritten in ("typewrite(", "press(", "<", "\n"))


@pytest.mark.parametrize("action", [GuiAction("press", keys=("'); x('",)), GuiAction("type", text="\x1b")])
def test_what_no_key_produces_is_refused(action):
    with pytest.raises(Unsupported):
        to_code(action, View())


def test_typing_stays_in_its_field_and_selects_all_only_in_a_known_one():
    field = Node("n", "textbox", "Name {secret}", Bounds(0, 0, 10, 10), states=("editable",))
    view, anchor = View((field,)), Anchor(5, 5, "n", "textbox", "Name {{PW}}")
    assert "'ctrl', 'a'" in to_code(GuiAction("type", anchor, text="x"), view)
    assert to_code(GuiAction("type", Anchor(50, 50), text=""), view) == "pyautogui.click(50, 50)"
    with pytest.raises(Unsupported, match="tab"):
        to_code(GuiAction("type", anchor, text="a\tb"), view)


def test_a_secret_in_a_background_window_is_painted_over(guest, tmp_path, monkeypatch):
    def window(x, more, inside=""):
        return f'<application><frame c:screencoord="({x}, 0)" c:size="(400, 400)" {more}>{inside}</frame></application>'

    spaces = " ".join(f'xmlns:{n[0]}="https://accessibility.ubuntu.example.org/ns/{n}"' for n in ("state", "component"))
    field = '<text c:screencoord="(500, 10)" c:size="(90, 20)">correct-horse</text>'
    windows = window(0, 's:active="true"') + window(500, "", field)
    guest.trees[:] = [f"<desktop-frame {spaces}>{windows}</desktop-frame>"]
    monkeypatch.setenv("PW", "correct-horse")
    context = Context()
    context.secrets.add("PW")
    with closing(GuestExecutor(GuestOptions(guest.url), context)) as executor:
        executor.observe()
        with Image.open(executor.screenshot(tmp_path / "shot", [])) as picture:
            assert [picture.getpixel((x, 20)) for x in (20, 520)] == [(255, 255, 255), (0, 0, 0)]
