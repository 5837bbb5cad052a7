"""One tab: its top document, and what the browser says of its navigations."""

import contextlib
from collections.abc import Callable
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Error, Page, Request

from tandem_browser.document import Document

_FETCHED = ("http", "file", "blob", "data")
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
        self.loads: dict[object, float] = {}
        """The scripts and frames that are loading, which the page cannot see for itself, and since when."""
        self.loaded_at = 0.0
        """When the latest of those began."""
        self._searched = -1
        self._leaving_until = 0.0
        self._started = ""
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
            "Page.frameDetached": lambda event: self._loaded(event["frameId"]),
            "Page.windowOpen": self._window_asked,
        }
        for event, handler in handlers.items():
            self.session.on(event, handler)
        self.page.on("crash", self._crash)
        self.page.on("request", self._fetching)
        self.page.on("requestfinished", self._loaded)
        self.page.on("requestfailed", self._loaded)
        # A tab's top frame has the tab's id, and the browser knows that even while the page is stuck.
        self.frame_id = (await self.session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]

    async def read_title(self) -> None:
        with contextlib.suppress(Error):
            self.title = (await self.session.send("Target.getTargetInfo"))["targetInfo"]["title"]

    async def has_unknown_popup(self, tabs: "list[PageTab]") -> bool:
        """A frame of another site opens a window without this session hearing of it."""
        known = {tab.frame_id for tab in tabs}
        targets = (await self.session.send("Target.getTargets"))["targetInfos"]
        return any(info.get("openerId") == self.frame_id and info["targetId"] not in known for info in targets)

    async def find_closed_roots(self) -> None:
        """Show the page's script the closed shadow roots that no script attached in its sight.

        This reads the whole document, so it is done once, and only when something could not be found.
        """
        if self._searched == self.commits:
            return
        self._searched = self.commits
        with contextlib.suppress(Error):
            nodes = [(await self.session.send("DOM.getDocument", {"depth": -1, "pierce": True}))["root"]]
            await self.session.send("DOM.disable")
            while nodes:
                node = nodes.pop()
                nodes += node.get("children", []) + node.get("shadowRoots", [])
                if node.get("shadowRootType") == "closed":
                    root = await self.session.send("DOM.resolveNode", {"backendNodeId": node["backendNodeId"]})
                    call = {"functionDeclaration": "function () { __tandem.noteShadow(this) }"}
                    await self.session.send("Runtime.callFunctionOn", call | {"objectId": root["object"]["objectId"]})

    def stay(self) -> None:
        self._leaving_until, self._started = 0.0, ""
        self._notify()

    def _requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self.windows_asked += 1
        elif event["url"].startswith(_FETCHED):
            if event["frameId"] == self.frame_id:
                self._leaving_until = max(self._leaving_until, monotonic() + _START_SECONDS)
            else:
                self.loads[event["frameId"]] = self.loaded_at = monotonic()

    def _fetching(self, request: Request) -> None:
        if request.resource_type in ("script", "stylesheet"):
            self.loads[request] = self.loaded_at = monotonic()

    def _loaded(self, load: object) -> None:
        if self.loads.pop(load, None):
            self._notify()

    def is_loading(self, since: float) -> bool:
        recent = (load for load, began in self.loads.items() if began >= since)
        return any(
            not isinstance(load, Request) or all(load.url not in part.workers for part in self.top.family())
            for load in recent
        )

    def _began(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self.frame_id and "samedocument" not in event["navigationType"].lower():
            self._leaving_until, self._started = float("inf"), event["url"]
            self._notify()

    def _committed(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self.frame_id:
            self.loads.clear()
            self.commits += 1
            self.moves += 1
            self.unreachable = event["frame"].get("unreachableUrl", "")
            self.stay()

    def _moved(self, event: dict[str, Any]) -> None:
        self.moves += 1
        self._loaded(event["frameId"])
        if event["frameId"] == self.frame_id and not self._started:
            self.stay()
        self._notify()

    def _stopped(self, event: dict[str, Any]) -> None:
        self._loaded(event["frameId"])
        if event["frameId"] == self.frame_id and self._started:
            self.abandoned = self._started.startswith(_FETCHED)
            self.stay()

    def _window_asked(self, _: dict[str, Any]) -> None:
        self.windows_asked += 1

    def _crash(self, _: Page) -> None:
        self.crashed = True
        self._notify()
