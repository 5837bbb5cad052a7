"""Each action on real GTK widgets, judged by what the app itself recorded."""

import hashlib
import signal

from attrs import evolve
from PIL import Image

from tandem_core.protocol import Anchor, WaitAction
from tandem_desktop.acting.xtest import Input
from tandem_desktop.keys import keysym
from tandem_desktop.processes import wait_for


def test_fields_take_their_labels_from_relations_and_are_filled(launch):
    app = launch()
    app.run('type "Ada <a@b.c> 你好 ß€😀" into Name; type "hunter2" into Password; check Terms; select "Team" in Plan')
    assert app.state() == {"Name": "Ada <a@b.c> 你好 ß€😀", "Password": "hunter2", "Terms": True, "Plan": "Team"}
    (password,) = app.nodes("Password", "textbox")
    assert (password.value, "password" in password.states) == ("•" * 7, True)
    app.assert_reuse_is_faithful()
    app.run('type "" into Name')
    assert app.state()["Name"] == ""
    assert app.do("select", app.anchor("Plan", "combobox"), text="Enterprise").status == "delivered"
    assert app.do("select", app.anchor("Plan", "combobox"), text="Gold").status == "failed"
    assert app.state()["Plan"] == "Enterprise"


def test_completion_neither_changes_the_text_nor_swallows_the_next_click(launch):
    app = launch()
    app.run('type "P" into City; click Count; click Count')
    assert app.state() == {"City": "P", "count": 2}


def test_targets_out_of_view_are_scrolled_to(launch):
    app = launch()
    assert "offscreen" in app.nodes("Option 27")[0].states
    app.run('click Option 27; double-click Person 11; select "Number 110" in Number')
    assert app.state() == {"option": 27, "opened": "Person 11", "Number": "Number 110"}
    app.assert_reuse_is_faithful()
    assert app.run("read table as rows")["rows"][11] == {"Who": "Person 11", "Where": "Town 11"}


def test_scrolling(launch):
    app = launch()

    def showing():
        return [n.name for n in app.nodes(role="button") if "Option" in n.name and "offscreen" not in n.states]

    pane = Anchor(*app.nodes("Option 1")[0].bounds.centre)
    app.do("scroll", pane, text="down")
    assert "Option 0" not in showing()
    app.do("scroll", pane, text="bottom")
    assert "Option 29" in showing()
    app.do("scroll", pane, text="top")
    assert "Option 0" in showing()


def test_a_long_list_is_read_in_part_says_so_and_can_be_searched(launch, form_command):
    app = launch(f"{form_command} 3000")
    view = app.executor.observe()
    assert app.incomplete() == [("table", "")]
    assert len(view.nodes) < 200
    app.run("double-click Person 2718")
    assert app.state() == {"opened": "Person 2718"}
    assert app.attempt('expect no "Person 1500"').status == "failed"


def test_the_node_limit_is_reported(launch):
    view = launch(max_nodes=10).executor.observe()
    assert view.truncated


def test_drag_hover_and_a_plain_point(launch):
    app = launch()
    app.run("hover Depot")
    assert app.state() == {"hovered": True}
    app.run("drag Parcel to Depot")
    assert app.state()["dropped"] == "parcel"
    assert app.do("click", Anchor(*app.nodes("Count")[0].bounds.centre)).status == "delivered"
    assert app.state()["count"] == 1
    app.do("type", Anchor(*app.nodes("Name", "textbox")[0].bounds.centre), text="Ada")
    assert app.do("type", Anchor(*app.nodes("City", "text")[0].bounds.centre), text="Oslo").status == "failed"
    assert app.state()["Name"] == "Ada"


def test_file_choosers(launch, tmp_path):
    (tmp_path / "my file 文.txt").write_text("x")
    (tmp_path / "out.txt.old").write_text("keep")
    (tmp_path / "again.txt").write_text("stale")
    app = launch()
    app.run('upload "my file 文.txt" to Attach; download Export to "out.txt"')
    assert app.state() == {"attached": str(tmp_path / "my file 文.txt")}
    assert [(tmp_path / name).read_text() for name in ("out.txt", "out.txt.old")] == ["exported", "keep"]
    assert [path.name for path in tmp_path.glob("runs/*/episodes/*/deliverables/*")] == ["out.txt"]
    (written,) = app.do("download", app.anchor("Export"), paths=("again.txt",)).files
    assert written.sha256 == hashlib.sha256(b"exported").hexdigest()


def test_a_path_is_typed_only_into_a_file_chooser(launch):
    app = launch()
    assert app.do("download", app.anchor("New pad"), paths=("ls\n",)).status == "rejected"
    assert app.do("download", app.anchor("New pad"), paths=("out.txt",)).status == "failed"
    assert app.state() == {}


def test_keys_go_only_to_the_window_that_they_were_meant_for(survivors, launch):
    app = launch()
    app.executor.observe()
    (form,) = (process for process in survivors() if "form_app.py" in process.cmdline()[-1])
    form.send_signal(signal.SIGUSR1)
    assert wait_for(lambda: app.executor.execute(WaitAction(0.1)) and app.front() == "Pad", 30)
    for late in (app.do("type", text="x"), app.do("press", keys=("x",)), app.do("click", Anchor(5, 5))):
        assert (late.status, '"Pad" has come to the front' in late.message) == ("rejected", True)
    app.run("close tab")
    app.do("press", app.anchor("New pad"), keys=("Shift",))
    assert app.do("type", text="\n" + "\t" * 5000 + "x").status == "failed"
    assert "x" not in app.state().get("Pad", "")


def test_an_open_popover_blocks_the_window_under_it(launch):
    app = launch()
    app.run("click More")
    assert app.do("click", app.anchor("Option 0")).status == "rejected"
    assert app.state() == {}
    app.run("click Erase; click Option 0")
    assert app.state() == {"erased": True, "option": 0}


def test_an_action_that_has_begun_is_not_offered_for_another_try(launch, monkeypatch):
    monkeypatch.setattr(Input, "_lend", lambda _, symbols: ord("b") in symbols and keysym("no such key"))
    app = launch()
    app.run("click Name")
    assert (app.do("type", text="a\nb").status, app.state()) == ("failed", {"Name": "a"})


def test_a_modal_dialog_blocks_what_is_behind_it(launch):
    app = launch()
    count = app.anchor("Count")
    assert "still open" in app.attempt("click Ask").message
    assert "blocked" in app.nodes("Count")[0].states
    assert app.do("click", count).status == "rejected"
    app.run('expect "Really?"; click Yes')
    assert app.state() == {"answer": True}


def test_nothing_is_done_for_a_changed_or_covered_target_or_for_bad_input(launch):
    app = launch()
    start, count, name = app.anchor("Start"), app.anchor("Count"), app.anchor("Name", "textbox")
    app.do("click", start)
    refused = {
        "has changed": app.do("click", start),
        "is gone": app.do("click", evolve(count, id="d99999")),
        "outside the screen": app.do("click", Anchor(5000, 5)),
        "does not take text": app.do("type", count, text="x"),
        "holds one line": app.do("type", name, text="a\tb"),
        "No key produces": app.do("type", name, text="a\x07"),
        "'Hyper'": app.do("press", keys=("Control", "Hyper")),
        "no back button": app.do("back"),
        "no program": app.do("open", text="no-such-program"),
        "no file": app.do("upload", count, paths=("missing.txt",)),
    }
    app.run("click Cover")
    refused['covered by the window "Cover"'] = app.do("click", count)
    for reason, receipt in refused.items():
        assert (receipt.status, reason in receipt.message) == ("rejected", True), receipt.message
    assert app.state() == {}


def test_a_screenshot_hides_what_it_is_told_to_and_secrets_in_the_background(launch, tmp_path, monkeypatch):
    monkeypatch.setenv("PW", "correct-horse")
    app = launch()
    city, name = (app.nodes(label, "textbox")[0].bounds for label in ("City", "Name"))
    first = app.executor.screenshot(tmp_path / "first", [city])
    app.run('type "{{PW}}" into Name; open galculator', secrets=("PW",))
    for path, box in ((first, city), (app.executor.screenshot(tmp_path / "second", []), name)):
        with Image.open(path) as picture:
            assert picture.size == (1920, 1080)
            assert max(picture.getpixel(box.centre)) < 10
            assert max(picture.getpixel((box.centre[0], box.y + box.height + 12))) > 100


def test_a_button_pressed_by_a_key_has_acted_when_the_step_ends(launch):
    app = launch()
    app.do("press", app.anchor("Count"), keys=("Enter",))
    assert app.state() == {"count": 1}
