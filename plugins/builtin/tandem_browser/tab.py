"""One tab: its top document, and what the browser says of its navigations."""

import contextlib
from collections.abc import Callable
from time import monotonic
from typing import Any

from playwright.async_api import CDPSession, Error, Page, Request

from tandem_browser.document import Document

_FETCHED_SCHEMES = ("http", "file", "blob", "data")
_START_SECONDS = 1.0  # A navigation that was asked for and has not started by then was called off.


class PageTab:
    def __init__(self, tab_id: str, page: Page, session: CDPSession, top: Document, notify: Callable[[], None]) -> None:
        self.id = tab_id
        self.page = page
        self.session = session
        self.top = top
        self._notify = notify
        self.previous_tab: PageTab | None = None
        """Where closing this tab returns to."""
        self.title = ""
        self.crashed = False
        self.commits = 0
        """How many documents it has loaded."""
        self.url_changes = 0
        """Commits, and changes of address within a document."""
        self.observed_commit = 0
        """The commit that the last view was of."""
        self.navigation_timed_out = False
        """A navigation took too long and was stopped."""
        self.expects_new_tab = False
        """The page has asked for one."""
        self.navigation_aborted = False
        """A navigation ended without a new document, as one does that turns into a download."""
        self.unreachable_url = ""
        """The address that the browser's error page is about."""
        self.loads: dict[object, float] = {}
        """The scripts and frames that are loading, which the page cannot see for itself, and since when."""
        self.last_load_began_at = 0.0
        """When the latest of those began."""
        self.pdf_pages: list[str] = []
        self.pdf_commit = -1
        """The texts of the PDF that it shows, and the commit that they were read for."""
        self._searched_commit = -1
        self._navigating_until = 0.0
        self._navigating_to = ""
        self.frame_id = ""

    @property
    def is_navigating(self) -> bool:
        """While a navigation is under way the browser holds back calls into the page."""
        return monotonic() < self._navigating_until

    def begin_action(self) -> None:
        """Forget what the last action led to."""
        self.expects_new_tab = False
        self.navigation_aborted = False
        self.navigation_timed_out = False

    async def listen(self) -> None:
        handlers: dict[str, Callable[[dict[str, Any]], None]] = {
            "Page.frameRequestedNavigation": self._on_navigation_requested,
            "Page.frameStartedNavigating": self._on_navigation_started,
            "Page.frameNavigated": self._on_committed,
            "Page.navigatedWithinDocument": self._on_url_changed,
            "Page.frameStoppedLoading": self._on_stopped_loading,
            "Page.frameDetached": lambda event: self._end_load(event["frameId"]),
            "Page.windowOpen": self._on_window_open,
        }
        for event, handler in handlers.items():
            self.session.on(event, handler)
        self.page.on("crash", self._on_crash)
        self.page.on("request", self._on_request)
        self.page.on("requestfinished", self._end_load)
        self.page.on("requestfailed", self._end_load)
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
        """Show the page's script the closed shadow roots that it has not seen being attached.

        This reads the whole document, so it is done once, and only when something could not be found.
        """
        if self._searched_commit == self.commits:
            return
        self._searched_commit = self.commits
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

    def end_navigation(self) -> None:
        self._navigating_until = 0.0
        self._navigating_to = ""
        self._notify()

    def _on_navigation_requested(self, event: dict[str, Any]) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self.expects_new_tab = True
        elif event["url"].startswith(_FETCHED_SCHEMES):
            if event["frameId"] == self.frame_id:
                self._navigating_until = max(self._navigating_until, monotonic() + _START_SECONDS)
            else:
                self._begin_load(event["frameId"])

    def _on_request(self, request: Request) -> None:
        if request.resource_type in ("script", "stylesheet"):
            self._begin_load(request)

    def _begin_load(self, load: object) -> None:
        self.last_load_began_at = monotonic()
        self.loads[load] = self.last_load_began_at

    def _end_load(self, load: object) -> None:
        if self.loads.pop(load, None):
            self._notify()

    def is_loading(self, since: float) -> bool:
        """Whether a load that began since then is still under way."""
        recent = [load for load, began_at in self.loads.items() if began_at >= since]
        return any(not self._is_shared_worker(load) for load in recent)

    def _is_shared_worker(self, load: object) -> bool:
        """The browser never says that such a script has arrived."""
        documents = self.top.with_descendants()
        return isinstance(load, Request) and any(load.url in document.shared_workers for document in documents)

    def _on_navigation_started(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self.frame_id and "samedocument" not in event["navigationType"].lower():
            self._navigating_until = float("inf")
            self._navigating_to = event["url"]
            self._notify()

    def _on_committed(self, event: dict[str, Any]) -> None:
        if event["frame"]["id"] == self.frame_id:
            self.loads.clear()
            self.commits += 1
            self.url_changes += 1
            self.unreachable_url = event["frame"].get("unreachableUrl", "")
            self.end_navigation()

    def _on_url_changed(self, event: dict[str, Any]) -> None:
        self.url_changes += 1
        self._end_load(event["frameId"])
        if event["frameId"] == self.frame_id and not self._navigating_to:
            self.end_navigation()
        self._notify()

    def _on_stopped_loading(self, event: dict[str, Any]) -> None:
        self._end_load(event["frameId"])
        if event["frameId"] == self.frame_id and self._navigating_to:
            self.navigation_aborted = self._navigating_to.startswith(_FETCHED_SCHEMES)
            self.end_navigation()

    def _on_window_open(self, _: dict[str, Any]) -> None:
        self.expects_new_tab = True

    def _on_crash(self, _: Page) -> None:
        self.crashed = True
        self._notify()
