"""GTK 3, GTK 4 and Qt: scales, the check under the pointer, dialogs, and what their trees leave out."""

import shlex
from pathlib import Path

import pytest

from tandem_core.protocol import WaitAction
from tandem_desktop.reading import reader
from tandem_desktop.tree.scaling import Transform

SEATS = f"/usr/bin/python3 {shlex.quote(str(Path(__file__).with_name('seats_app.py')))}"


def dialogs(app):
    return [(node.role, node.kind, "modal" in node.states) for node in app.nodes() if "dialog" in node.role]


@pytest.mark.parametrize(
    ("scale", "toolkit", "incomplete"),
    [
        ("GDK_SCALE=2", "gtk3", ["canvas"]),
        ("GDK_SCALE=2", "gtk4", ["canvas", "list"]),
        ("QT_SCALE_FACTOR=1.5", "qt", ["canvas", "list"]),
    ],
)
def test_a_scaled_window_is_operated_and_says_what_it_asks_and_hides(launch, tmp_path, scale, toolkit, incomplete):
    app = launch(f"{scale} {SEATS} {toolkit}")
    app.run('click Seat 22; click Seat 1; click Seat 36; type "hunter2" into Password')
    assert (tmp_path / "pressed.txt").read_text().splitlines() == ["Seat 22", "Seat 1", "Seat 36"]
    assert [node.value for node in app.nodes() if "password" in node.states] == ["•" * 7]
    assert [role for role, _ in app.incomplete()] == incomplete, "an empty spacer hides nothing"
    assert app.attempt('expect no "Drawn words"').status == "failed"
    app.do("click", app.anchor("Ask"))
    assert dialogs(app) == [("alertdialog", "", True)]
    app.run("click No")
    app.do("click", app.anchor("Pick"))
    assert dialogs(app) == [("dialog", "file-chooser", True)]


def test_a_click_that_would_miss_is_refused(launch, tmp_path, monkeypatch):
    app = launch(f"GDK_SCALE=2 {SEATS} gtk3")
    covered = app.do("click", app.anchor("Below"))
    assert (covered.status, covered.message) == ("rejected", 'the target is covered by the button "Above"')
    for wrong in (Transform(), Transform(2, 0, -60)):
        monkeypatch.setattr(reader, "fit", lambda *_, wrong=wrong: wrong)
        app.executor.forget()
        seat = app.anchor("Seat 22")
        for receipt in (app.do("click", seat), app.do("drag", seat, destination=app.anchor("Seat 23"))):
            assert (receipt.status, "coordinates do not match" in receipt.message) == ("rejected", True)
    assert not (tmp_path / "pressed.txt").exists()


def test_saved_files_and_a_late_dialog_are_seen(launch, tmp_path):
    app = launch(f"{SEATS} gtk3")
    (tmp_path / "other.txt").write_text("not the app's work")
    saved = app.do("click", app.anchor("Seat 2"))
    assert [(e.kind, e.state, e.label) for e in saved.effects] == [("write", "accepted", "pressed.txt")]
    assert not saved.sees_writes
    assert app.do("hover", app.anchor("Seat 3")).effects == app.executor.execute(WaitAction(0.01)).effects == ()
    assert not app.executor.observe().busy
    assert "still open" in app.attempt("press ctrl+s").message
