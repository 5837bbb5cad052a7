"""Registers the `browser` executor."""

from tandem_browser.options import BrowserOptions
from tandem_core.component import Component, Finding
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Drives Chromium or Chrome through Playwright."
    return [Component("executor", "browser", "tandem_browser.executor:BrowserExecutor", BrowserOptions, summary)]


@hookimpl
def tandem_doctor() -> list[Finding]:
    from tandem_browser.doctor import findings

    return findings()
