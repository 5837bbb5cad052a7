"""Starting, options, failures and ending."""

import asyncio
import contextlib
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
from PIL import Image

from tandem_browser.doctor import findings
from tandem_browser.launch import find_browser
from tandem_core import config
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.protocol import View
from tandem_core.runner import Runner
from tandem_core.task import Start


def eventually(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def started():
    """started() -> the processes that this test has started."""
    before = psutil.Process().children()

    def processes():
        children = [child for child in psutil.Process().children() if child not in before]
        return [process for child in children for process in (child, *child.children(recursive=True))]

    return processes


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_it_launches_late_without_secrets_in_a_running_loop_and_leaves_nothing(
    own_browser, started, monkeypatch, tmp_path
):
    monkeypatch.setenv("SHOP_PIN", "s3cret-pin")
    monkeypatch.setenv("SOME_API_KEY", "s3cret-key")
    context = Context()
    context.secrets.add("SHOP_PIN")
    page = own_browser(context, viewport="640x480")
    page.executor.start(Start())
    assert (page.view, page.executor.screenshot(tmp_path / "none", []), started()) == (
        View(url="about:blank"),
        None,
        [],
    )

    async def use():
        return page.open("Hello")

    view = asyncio.run(use())
    assert (view.width, view.height) == (640, 480)
    processes = started()
    assert len(processes) > 2
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert "s3cret" not in str(process.environ())
    switches = next(line for process in processes if "--remote-debugging-pipe" in (line := " ".join(process.cmdline())))
    playwrights, ours = (set(names.split(",")) for names in re.findall(r"--disable-features=(\S+)", switches)[-2:])
    assert playwrights < ours
    page.executor.close()
    page.executor.close()
    eventually(lambda: not any(map(is_alive, processes)))


@pytest.mark.parametrize("used", [True, False])
def test_an_eager_runner_has_one_driver_that_knows_no_secret_and_ends_with_it(
    site, started, monkeypatch, tmp_path, used
):
    monkeypatch.setenv("NOT_YET_NAMED", "s3cret")
    with Runner(config.load(), tmp_path, eager=True) as runner:
        (driver,) = started()
        assert "s3cret" not in str(driver.environ())
        if used:
            runner.start(Start(site.add("Hello")))
            assert set(started()) == {driver, *driver.children(recursive=True)}
    assert not is_alive(driver)


def test_an_unreachable_address(page, closed_port):
    url = f"http://127.0.0.1:{closed_port}/"
    with pytest.raises(BackendError, match=f"Cannot open {url}: nothing is listening"):
        page.executor.start(Start(url))
    with pytest.raises(UsageError, match="neither an address nor a file"):
        page.executor.start(Start("missing.html"))
    for text in (url, "javascript:alert(1)", "http://[", "file:///no/such/file"):
        assert page.attempt("open", text=text).status == "failed"
    with pytest.raises(BackendError, match="HTTP status 404"):
        page.open("Not found", status=404)
    page.open(f"<a href={url}>Broken</a>", status=404)
    receipt = page.attempt("click", "Broken")
    assert (receipt.status, receipt.message) == ("failed", f"Cannot load {url}.")


def test_a_missing_browser_or_login_file(own_browser, closed_port, tmp_path):
    with pytest.raises(BackendError, match="no browser at /no/chrome"):
        own_browser(executable="/no/chrome").open("")
    with pytest.raises(BackendError, match="Cannot attach"):
        own_browser(attach=str(closed_port)).open("")
    (tmp_path / "state.json").write_text("{")
    with pytest.raises(UsageError, match="as a saved login"):
        own_browser(storage_state=str(tmp_path / "state.json")).open("")


def test_pages_that_never_load_or_never_stop_and_a_browser_that_dies(own_browser, site, started):
    page = own_browser(navigation_timeout_seconds=3, script_timeout_seconds=3)
    never = site.add("", gate=threading.Event())
    page.open(f"<a href={never}>Hang</a><button onclick='for (;;);'>Spin</button>")
    for receipt in (page.attempt("click", "Hang"), page.attempt("open", text=never)):
        assert receipt.status == "failed"
        assert "within 3 s" in receipt.message
    receipt = page.attempt("click", "Spin")
    assert receipt.status == "lost"
    assert "has not answered" in receipt.message
    with pytest.raises(BackendError, match="has not answered"):
        page.executor.observe()

    page.open("<button>Again</button>")
    anchor = page.anchor("Again")
    for process in started():
        if "--remote-debugging-pipe" in process.cmdline() and not any("--type=" in word for word in process.cmdline()):
            process.kill()
    with pytest.raises(BackendError, match="The browser has closed"):
        eventually(lambda: page.attempt("click", anchor) is None)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_signal(site, how, tmp_path):
    spin = site.add("<button onclick='navigator.sendBeacon(`/spinning`); for (;;);'>Spin</button>")
    site.visits.clear()
    command = [sys.executable, "-m", "tandem_core", "run", "click Spin", "--url", spin]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as tandem:
        eventually(lambda: "/spinning" in site.visits)
        processes = psutil.Process(tandem.pid).children(recursive=True)
        tandem.send_signal(how)
        assert b"Traceback" not in tandem.communicate(timeout=60)[1]
    eventually(lambda: not any(map(is_alive, processes)))


def test_reset_forgets_and_a_saved_login_remembers(page, own_browser, tmp_path):
    login, check = (
        "<script>document.cookie = 'user=ada; max-age=999'</script>",
        "<script>document.write(document.cookie)</script>",
    )
    page.open(login)
    page.executor.reset()
    assert page.view == View(url="about:blank")
    assert page.open(check).nodes == ()

    for html in (login, check):
        keeper = own_browser(profile=str(tmp_path / "profile"))
        names = [node.name for node in keeper.open(html).nodes]
        keeper.executor.close()
    assert names == ["user=ada"]

    cookie = {"name": "user", "value": "bob", "domain": "127.0.0.1", "path": "/"}
    (tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    assert own_browser(storage_state=str(tmp_path / "state.json")).open(check).nodes[0].name == "user=bob"


def test_attaching_to_a_running_browser_leaves_it_running(own_browser, site, tmp_path):
    url = site.add("<title>Mine</title><button onclick='this.textContent = `Done`'>Go</button>")
    flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-port=0"]
    flags.append("--force-device-scale-factor=2")
    command = [find_browser(), *flags, f"--user-data-dir={tmp_path}", url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        try:
            port_file = tmp_path / "DevToolsActivePort"
            eventually(lambda: port_file.exists() and "\n" in port_file.read_text())
            port = port_file.read_text().split()[0]
            page = own_browser(attach=port)
            page.executor.start(Start())
            page.wait_for("Go")
            page.click("Go")
            assert page.names == ["Done"]
            with Image.open(page.executor.screenshot(tmp_path / "dense", [])) as picture:
                assert picture.size == (page.view.width, page.view.height)
            page.executor.close()
            assert [tab.title for tab in own_browser(attach=port).open("<title>New</title>").tabs] == ["Mine", "New"]
        finally:
            browser.terminate()


def test_a_screenshot_paints_over_what_is_to_be_hidden(page, tmp_path):
    page.open("<body style='background:white'><p>s3cret</p>")
    secret = page.node("s3cret").bounds
    with Image.open(page.executor.screenshot(tmp_path / "1.0", [secret])) as picture:
        assert picture.size == (page.view.width, page.view.height)
        area = picture.crop((secret.x, secret.y, secret.x + secret.width, secret.y + secret.height))
        assert area.convert("L").getextrema()[1] < 60 < picture.convert("L").getpixel((600, 600))


def test_a_recorder_hears_of_events_and_finds_their_nodes(own_browser, site):
    page, refs = own_browser(), []
    script = "addEventListener('click', (event) => heard(__tandem.ref(event.target)), true)"
    page.executor.with_window(lambda window: window.context.expose_function("heard", refs.append))
    page.executor.with_window(lambda window: window.context.add_init_script(script))
    page.open(f"<iframe src={site.add('<button><b>Go</b></button>', other_site=True)}></iframe>")
    page.click("Go")
    eventually(lambda: refs)
    assert page.executor.node_id(refs[0]) == page.node("Go").id


def test_doctor_launches_the_browser():
    assert [(finding.subject, finding.ok) for finding in findings() if finding.required] == [("browser", True)]
