"""Whatever goes wrong, the reason is clear and nothing is left running."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tandem_core.errors import BackendError, UsageError
from tandem_core.task import Start
from tandem_desktop import plugin
from tandem_desktop.display import PrivateDesktop
from tandem_desktop.processes import wait_for


@pytest.mark.parametrize(
    ("button", "reason"), [("Crash", "crashed (Segmentation fault)"), ("Hang", "has hung: no answer for 3 s")]
)
def test_a_crash_or_a_hang_ends_the_run_and_the_next_one_starts_afresh(launch, survivors, button, reason):
    app = launch(timeout_seconds=3)
    episode = app.attempt(f"click {button}")
    assert (episode.status, episode.exit_code, reason in episode.message) == ("error", 3, True), episode.message
    app.run("click Count", start=Start(app=app.command))
    app.runner.close()
    assert survivors() == []


@pytest.mark.parametrize(
    ("command", "code", "reason"),
    [
        ("sleep 600", 3, "sleep showed no window"),
        ("sh -c 'setsid sleep 600 & echo no licence; exit 7'", 3, 'exit code 7, having printed "no licence"'),
        ("no-such-app x", 2, "no program 'no-such-app'"),
        ("mousepad 'x", 2, "No closing quotation"),
    ],
)
def test_an_app_that_shows_no_window(cli, survivors, command, code, reason):
    done = cli("run", "click OK", "--app", command, "--set", "executor.start_seconds=1")
    assert (done.returncode, reason in done.stdout + done.stderr) == (code, True), done.stdout + done.stderr
    assert survivors() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_tandem(tmp_path, survivors, form_command, number):
    (tmp_path / "tmp").mkdir()  # Its path is too long to hold a socket.
    command = [sys.executable, "-m", "tandem_core", "run", "click Count; wait 100", "--app", form_command]
    run = subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path / "tmp")})
    try:
        assert wait_for((tmp_path / "state.json").exists, 90)
        assert {"Xvfb", "openbox", "dbus-daemon"} <= {process.info["name"] for process in survivors()}
        (folder,) = {Path(p.cmdline()[-1]) for p in survivors() if any("supervisor.py" in word for word in p.cmdline())}
        assert folder.is_dir()
    finally:
        run.send_signal(number)
        run.wait(60)
    assert wait_for(lambda: not survivors(), 30)
    assert not folder.exists() and list((tmp_path / "tmp").iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_display_that_dies_or_hangs(launch, survivors, number):
    app = launch(timeout_seconds=2)
    next(process for process in survivors() if process.info["name"] == "Xvfb").send_signal(number)
    with pytest.raises(BackendError, match=r"display .* has died or hung"):
        wait_for(lambda: not app.executor.observe(), 30)
    assert survivors() == []


def test_a_save_is_not_cut_short(launch):
    app = launch(settle_seconds=0)
    app.do("click", app.anchor("Save slowly"))
    app.runner.close()
    assert app.state() == {"saved": True}


def test_reset_starts_afresh_in_the_new_directory(launch, tmp_path):
    app = launch()
    first = {node.id for node in app.nodes()}
    app.run("click Count", start=Start(app=app.command))
    assert len(app.executor.observe().tabs) == 1
    app.executor.reset()
    assert set(app.runner.context.workspace.env) == {"HOME"}
    app.runner.context.workspace.directory = app.folder = tmp_path / "second"
    app.folder.mkdir()
    app.run("click Count", start=Start(app=app.command))
    assert app.state() == {"count": 1}
    assert not first & {node.id for node in app.nodes()}


def test_desktops_run_side_by_side(launch):
    with ThreadPoolExecutor(2) as pool:
        apps = list(pool.map(launch, ["galculator", "galculator"]))
    apps[0].run("click 1")
    apps[1].run("click 2")
    assert [app.nodes(role="textbox")[0].value for app in apps] == ["1", "2"]


def test_attaching_closes_only_what_it_opened(launch, monkeypatch, form_command):
    with PrivateDesktop() as mine:
        for name in ("XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"):
            monkeypatch.setenv(name, mine.env[name])
        theirs = mine.launch(["galculator"])
        app = launch(None, display=mine.env["DISPLAY"])
        assert wait_for(lambda: app.nodes("7"), 60)
        app.run('click 7; expect the text box has "7"')
        app.run('type "你好" into Name', start=Start(app=form_command))
        app.runner.close()
        assert mine.processes.exit_code(theirs) is None


def test_a_private_display_admits_nobody_without_its_cookie(launch, monkeypatch, tmp_path):
    (tmp_path / "empty").touch()
    monkeypatch.setenv("XAUTHORITY", str(tmp_path / "empty"))
    with PrivateDesktop() as mine, pytest.raises(BackendError, match="Cannot open the X display"):
        launch(None, display=mine.env["DISPLAY"])


def test_missing_parts_are_named(cli, monkeypatch):
    done = cli("run", "click OK", "--app", "mousepad", env={"PATH": str(Path(sys.executable).parent)})
    assert (done.returncode, "apt-get install xvfb dbus openbox" in done.stderr) == (3, True), done.stderr
    assert plugin.tandem_doctor()[0].ok
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in plugin.tandem_doctor()[0].detail


def test_an_address_is_not_an_app(launch):
    with pytest.raises(UsageError, match="--app"):
        launch(None).executor.start(Start(url="https://example.org"))
