"""Registers the `browser` executor."""

from typing import TYPE_CHECKING

from tandem_browser.options import BrowserOptions
from tandem_core.component import Component, Finding
from tandem_core.hookspecs import hookimpl

if TYPE_CHECKING:
    from tandem_core.context import Context


def _build(options: BrowserOptions, context: "Context") -> object:
    from tandem_browser.loop import LoopThread

    thread = None
    if context.eager:
        thread = LoopThread(context.child_env)
        thread.start_driver_early()
    # This imports Playwright, which takes long enough for the driver to boot meanwhile.
    from tandem_browser.executor import BrowserExecutor

    return BrowserExecutor(options, context, thread)


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Drives Chromium or Chrome through Playwright."
    return [Component("executor", "browser", _build, BrowserOptions, summary)]


@hookimpl
def tandem_doctor() -> list[Finding]:
    from tandem_browser.doctor import findings

    return findings()
