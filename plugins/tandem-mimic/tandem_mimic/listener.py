"""Hears what a person does at the browser: in a page from `watch.js`, and around it from the browser itself."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any, get_args

from attrs import define, evolve
from playwright.async_api import CDPSession, Error, Page

from tandem_browser.window import Window
from tandem_core.convert import structure
from tandem_core.errors import UsageError
from tandem_mimic.gestures import InPage, Report
from tandem_mimic.privacy import is_secret_label

_HISTORY_TRIES = 50
_BY_PAGE = ("link", "form_submit")


@define
class _Tab:
    page: Page
    session: CDPSession
    id: str
    frame: str
    entry: int | None = None
    """The id of its history's current entry."""
    requested: bool = False
    """The page has asked for the navigation that starts next."""
    started: dict[str, Any] | None = None
    """A navigation under way that the page did not ask for."""
    dialog: dict[str, Any] | None = None
    agreed_to_leave: bool = False
    blank: bool = False
    """It is a new tab that has shown only the browser's own pages."""


class Listener:
    """Runs on the browser's thread. `tell` gets each report with the id of its tab."""

    def __init__(self, tell: Callable[[Report, str], None]) -> None:
        self._tell = tell
        self._tabs: dict[Page, _Tab] = {}

    @property
    def closed(self) -> bool:
        return self._window.closed or all(page.is_closed() for page in self._tabs)

    async def prepare(self, window: Window) -> None:
        """Before the first page loads."""
        self._window = window
        window.hand_over()
        await window.context.expose_binding("__tandemMimic", self._on_report)
        await window.context.add_init_script(files("tandem_mimic").joinpath("watch.js").read_text(encoding="utf-8"))

    async def listen(self, window: Window) -> None:
        window.context.on("page", self._adopt)
        for tab in window.tabs:
            await self._adopt(tab.page)

    async def _adopt(self, page: Page) -> None:
        if not await self._window.until(lambda: any(tab.page is page for tab in self._window.tabs), 10):
            return
        known = next(tab for tab in self._window.tabs if tab.page is page)
        tab = _Tab(page, known.session, known.id, known.frame_id)
        self._tabs[page] = tab
        handlers = {
            "Page.frameRequestedNavigation": self._on_navigation_requested,
            "Page.frameStartedNavigating": self._on_navigation_started,
            "Page.frameNavigated": self._on_navigated,
            "Page.navigatedWithinDocument": self._on_navigated,
            "Page.javascriptDialogOpening": self._on_dialog_opened,
            "Page.javascriptDialogClosed": self._on_dialog_closed,
        }
        for event, handler in handlers.items():
            tab.session.on(event, partial(handler, tab))
        page.on("close", lambda _: self._tell(Report("close_tab"), tab.id))
        if page.url.startswith(("http", "file", "blob")) or await page.opener():
            self._tell(Report("popup", text=page.url), tab.id)
        else:
            tab.blank = True
        await self._on_navigated(tab, {"frameId": tab.frame})

    async def _on_report(self, source: dict[str, Any], data: Any) -> None:
        tab = self._tabs.get(source["page"])
        try:
            report = structure(data, Report, "report")
        except UsageError:  # Any page can call the binding, with anything.
            return
        if tab is None or report.kind not in get_args(InPage):
            return
        if report.kind == "upload":
            report = evolve(report, items=tuple([await _path(tab, *file) for file in enumerate(report.items)]))
        self._tell(report, tab.id)
        if report.kind != "scripted":  # Only by its input does a tab show that the person turned to it.
            self._activate(tab)

    def _activate(self, tab: _Tab) -> None:
        for known in self._window.tabs:
            if known.page is tab.page:
                self._window.activate(known)

    def _on_navigation_requested(self, tab: _Tab, event: dict[str, Any]) -> None:
        if event["frameId"] == tab.frame and event["disposition"] == "currentTab":
            tab.requested = True

    def _on_navigation_started(self, tab: _Tab, event: dict[str, Any]) -> None:
        if event["frameId"] == tab.frame:
            by_the_person = _is_history_move(event) or not tab.requested
            tab.started = event if by_the_person else None
            tab.requested = False

    async def _on_navigated(self, tab: _Tab, event: dict[str, Any]) -> None:
        if event.get("frame", {}).get("id", event.get("frameId")) != tab.frame:
            return
        started = tab.started
        agreed_to_leave = tab.agreed_to_leave
        tab.started = None
        tab.agreed_to_leave = False
        tab.requested = False
        entry, moved = await _history_entry(tab, is_history_move=bool(started and _is_history_move(started)))
        if tab.blank and entry.get("url", "").startswith(("http", "file")):
            tab.blank = False
            # A quick person's first navigation starts before the tab is listened to.
            started = started or {"navigationType": "differentDocument", "url": entry["url"]}
        if started and (report := _navigation(started, entry, moved)):
            self._tell(report, tab.id)
            self._activate(tab)
        if agreed_to_leave:  # The dialog came before the navigation, but a replay answers it after that step.
            self._tell(Report("leave", text="accept"), tab.id)

    def _on_dialog_opened(self, tab: _Tab, event: dict[str, Any]) -> None:
        tab.dialog = event

    def _on_dialog_closed(self, tab: _Tab, event: dict[str, Any]) -> None:
        dialog = tab.dialog or {"type": "alert"}
        tab.dialog = None
        if dialog["type"] == "beforeunload":
            tab.agreed_to_leave = event["result"]
            if not tab.agreed_to_leave:
                self._tell(Report("leave", text="dismiss"), tab.id)
            return
        if dialog["type"] == "prompt" and event["result"]:
            private = is_secret_label(dialog["message"])
            self._tell(Report("prompt", text=event["userInput"], private=private), tab.id)
        accepted = event["result"] or dialog["type"] == "alert"
        self._tell(Report("answer", text="accept" if accepted else "dismiss"), tab.id)


def _is_history_move(started: dict[str, Any]) -> bool:
    return bool(started["navigationType"].startswith(("history", "restore")))


async def _history_entry(tab: _Tab, is_history_move: bool) -> tuple[dict[str, Any], int]:
    """The current entry of the tab's history, and how far it is from the last one.

    The browser updates its history a little after it reports the navigation, so this polls.
    """
    for _ in range(_HISTORY_TRIES):
        with suppress(Error):
            history = await tab.session.send("Page.getNavigationHistory")
            ids = [entry["id"] for entry in history["entries"]]
            entry = history["entries"][history["currentIndex"]]
            moved = history["currentIndex"] - ids.index(tab.entry) if tab.entry in ids else 0
            is_updated = moved != 0 if is_history_move else entry["url"] == tab.page.url
            if is_updated:
                tab.entry = entry["id"]
                return entry, moved
        await asyncio.sleep(0.01)
    return {}, 0


def _navigation(started: dict[str, Any], entry: dict[str, Any], moved: int) -> Report | None:
    if started["navigationType"].startswith("reload"):
        return Report("reload")
    if _is_history_move(started):
        if not moved:
            return Report("other", text="history")
        return Report("back" if moved < 0 else "forward", times=abs(moved))
    # A frame of another site can send the tab somewhere without being heard to ask.
    by_frame = entry.get("transitionType") in _BY_PAGE and entry["userTypedURL"] == started["url"]
    return None if by_frame else Report("open", text=started["url"])


async def _path(tab: _Tab, index: int, name: str) -> str:
    """Where a chosen file lies. Of one that a frame took, only the name is known."""
    with suppress(Error, KeyError):
        file = await tab.session.send("Runtime.evaluate", {"expression": f"__tandemMimicFiles[{index}]"})
        path = (await tab.session.send("DOM.getFileInfo", {"objectId": file["result"]["objectId"]}))["path"]
        if PurePath(path).name == name:
            return str(path)
    return PurePath(name).name
