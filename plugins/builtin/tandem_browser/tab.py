"""One tab: its top document, and what the browser says of its navigations."""

import contextlib
from collections.abc import Callable
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Error, Page

from tandem_browser.document import Document

_START_SECONDS = 1.0  # A navigation that was asked for and has not started by then was called off.


class PageTab:
    def __init__(self, tab_id: str, page: Page, session: CDPSession, top: Document, notify: Callable[[], None]) -> None:
        self.id, self.page, self.session, self.top, self._notify = tab_id, page, session, top, notify
        self.previous: PageTab | None = None
        """Where closing this tab returns to."""
        self.title = ""
        self.crashed = False
        self.commits = 0
        self.moves = 0
        """Commits, and changes of address within a document."""
        self.reported = 0
        """The commit that the last view was of."""
        self.gave_up = False
        """A navigation took too long and was stopped."""
        self.windows_asked = 0
        self.abandoned = False
        """A navigation ended without a new document, as one does that turns into a download."""
        self.unreachable = ""
        """The address that the browser's error page is about."""
        self._leaving_until = 0.0
        self._started = False
        self.frame_id = ""

    @property
    def leaving(self) -> bool:
        """While a navigation is under way the browser holds back calls into the page."""
        return monotonic() < self._leaving_until

    async def listen(self) -> None:
        handlers: dict[str, Callable[[dict[str, Any]], None]] = {
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._began,
            "Page.frameNavigated": self._committed,
            "Page.navigatedWithinDocument": self._moved,
            "Page.frameStoppedLoading": self._stopped,
            "Page.windowOpen": self._window_asked,
        }
        for event, handler in handlers.items():
            self.session.on(event, handler)
        self.page.on("crash", self._crash)
        # A tab's top frame has the tab's id, and the browser knows that even while the page is stuck.
        self.frame_id = (await self.session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]

    async def read_title(self) -> None:
        with contextlib.suppress(Error):
            self.title = (await self.session.send("Target.getTargetInfo"))["targetInfo"]["title"]

    def stay(self) -> None:
        self._leaving_until, self._started = 0.0, False
        self._notify()

    def _requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self.windows_asked += 1
        elif event["frameId"] == self.frame_id and event["url"].startswith(("http", "file", "about", "blob")):
            self._leaving_until = max(self._leaving_until, monotonic() + _START_SECONDS)

    def _began(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self.frame_id and "samedocument" not in event["navigationType"].lower():
            self._leaving_until, self._started = float("inf"), True
            self._notify()

    def _committed(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self.frame_id:
            self.commits += 1
            self.moves += 1
            self.unreachable = event["frame"].get("unreachableUrl", "")
            self.stay()

    def _moved(self, event: dict[str, Any]) -> None:
        self.moves += 1
        if event["frameId"] == self.frame_id and not self._started:
            self.stay()
        self._notify()

    def _stopped(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self.frame_id and self._started:
            self.abandoned = True
            self.stay()

    def _window_asked(self, _: dict[str, Any]) -> None:
        self.windows_asked += 1

    def _crash(self, _: Page) -> None:
        self.crashed = True
        self._notify()
