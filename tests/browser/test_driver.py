"""What tandem_browser/driver.py assumes of Playwright's internals. Run these before raising its version bound."""

import os

import psutil
import pytest
from playwright.async_api import async_playwright

from tandem_browser.driver import DriverLoop


@pytest.fixture
def loop(monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "s3cret")
    loop = DriverLoop(lambda: dict(os.environ))
    yield loop
    loop.close()


def test_playwright_starts_its_driver_through_the_event_loop(loop):
    playwright = loop.run_until_complete(async_playwright().start())
    try:
        assert loop.drivers, "Playwright no longer calls `subprocess_exec`, so its driver inherits every secret."
        (driver,) = loop.drivers
        assert "SOME_SECRET" not in driver.environ()
        assert os.getpgid(driver.pid) != os.getpgid(0), "Ctrl-C would reach the driver."
    finally:
        loop.run_until_complete(playwright.stop())


def test_playwright_takes_the_driver_that_was_started_early(loop):
    loop.run_until_complete(loop.start_driver_early())  # An ImportError here: `playwright._impl._driver` has moved.
    playwright = loop.run_until_complete(async_playwright().start())
    started = list(loop.drivers)
    loop.run_until_complete(playwright.stop())
    _, left_running = psutil.wait_procs(started, timeout=10)
    for driver in left_running:
        driver.kill()
    assert len(started) == 1, "Playwright's command for its driver is no longer the one in `start_driver_early`."
    assert not left_running
