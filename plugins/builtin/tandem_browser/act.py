"""One action under way: finding its target, and waiting for what it set off."""

import contextlib
import re
from collections.abc import Awaitable
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from attrs import frozen

from tandem_browser.document import Document
from tandem_browser.errors import Failed, Refused, Rejected, Replaced
from tandem_browser.tab import PageTab
from tandem_browser.window import Window
from tandem_core.context import Context
from tandem_core.protocol import Anchor, GuiAction, Node

T = TypeVar("T")
_DRAIN_SECONDS = 8.0  # More than the page itself waits.
_WINDOW_SECONDS = 10.0
_DOWNLOAD_SECONDS = 1.0
_LOAD_SECONDS = 2.0


@frozen
class Target:
    document: Document
    number: int
    node: Node

    @property
    def for_page(self) -> dict[str, Any]:
        token = self.document.facts["token"]
        return {"token": token, "number": self.number, "role": self.node.role, "name": self.node.name}


def call_it(anchor: Anchor | None) -> str:
    return f'The {anchor.role or "element"} "{anchor.name[:60]}"'.replace(' ""', "") if anchor else "The page"


class Act:
    def __init__(self, window: Window, action: GuiAction, context: Context, reports: bool = True) -> None:
        """With `reports`, the round trip that ends the wait also brings the view."""
        self.window, self.action, self.tab, self._context = window, action, window.tab, context
        self._reports = reports
        self.sent = False
        """Something has reached the page, so the action must not be repeated."""
        self.subject = action.target
        """What a refusal is about."""
        self.message = ""
        self.guarded = False
        """The page was told to check the press."""
        self.documents: list[Document] = [self.tab.top]
        """Where work may have been set off, innermost first."""
        self.settled = False
        """The work has drained, and nothing has been sent since."""
        self.fresh = False
        """And the top document has reported."""
        self.status = 0
        """The HTTP status of the page that it settled on."""
        self.typed: dict[str, Any] | None = None
        """After `settle(reading=True)`: what the field that was typed into holds, if it is still there."""
        self._opened = window.opened
        self._missed = ""
        self._first: dict[str, Any] | None = None
        self._value: Any = None
        self._departing = self._reading = False
        self._downloads_asked = 0
        self._began = self._loads_seen = monotonic()
        self._loads_until = 0.0
        self._commits = self.tab.commits
        self.tab.windows_asked, self.tab.abandoned, self.tab.gave_up = 0, False, False

    @property
    def directory(self) -> Path:
        return self._context.workspace.directory

    @property
    def navigated(self) -> bool:
        return self.tab.commits > self._commits

    def find(self, anchor: Anchor | None) -> Target:
        """The node as it was last observed. The page checks that it is still so."""
        self.subject = anchor
        if not anchor or not anchor.id:
            raise Failed(f"To {self.action.action_type}, the browser needs an element and not a point.")
        prefix, number = re.fullmatch(r"(\D*)(.*)", anchor.id, re.S).groups()  # type: ignore[union-attr]
        document = next((part for part in self.tab.top.family() if part.prefix == prefix), None)
        node = document.rows.get(int(number)) if document and number.isdecimal() else None
        if not document or not node:
            raise Refused("is no longer on the page")
        names = ("", node.name, self._context.secrets.mask(node.name))
        if anchor.name not in names or anchor.role not in ("", node.role):
            raise Refused(f'has become {node.role} "{node.name[:60]}"')
        self.involve(document)
        return Target(document, int(number), node)

    def involve(self, document: Document) -> None:
        self.documents = [document]
        while document.host:
            document = document.host[0]
            self.documents.append(document)

    async def call(self, document: Document, name: str, argument: Any = None) -> Any:
        return await self.window.ask(document.call(name, argument))

    async def send(self, work: Awaitable[T], seconds: float = 0) -> T:
        """Await something that has an effect on the page."""
        self.sent, self.settled, self.fresh = True, False, False
        try:
            return await self.window.ask(work, seconds)
        except Refused:
            self.sent = False
            raise

    async def perform(self, document: Document, name: str, argument: Any) -> Any:
        """Make a call that has an effect, and settle. In the top document one round trip does both."""
        if document.host or self.window.tab is not self.tab:
            return await self.send(document.call(name, argument))
        self.sent, self._first = True, {"name": name, "argument": argument}
        try:
            await self.settle()
        except Refused:
            self.sent = False
            raise
        return self._value

    async def settle(self, reading: bool = False) -> None:
        """Return when the work that the action caused has drained, in whichever tab is then in front."""
        window, self._reading, self.typed = self.window, reading, None
        for document in self.documents[:-1]:
            # A frame that navigates is followed to its next document.
            if not await self._drain(document):
                await self._drain(document)
        if len(self.documents) > 1 and not self.tab.page.is_closed() and await self.tab.has_unknown_popup(window.tabs):
            self.tab.windows_asked += 1
        for _ in range(20):  # A page may redirect by script, again and again.
            await window.ensure_tab()
            tab = window.tab
            if not await self._drain(tab.top):
                await window.until(lambda: tab not in window.tabs, 0.01)  # noqa: B023
            elif not await self._follow(tab) and not self._departing:
                self.settled, self.fresh = True, self._reports
                break
        if self.tab.gave_up:
            raise Failed(f"The next page did not load within {window.options.navigation_timeout_seconds:g} s.")
        if self._downloads_asked or self.tab.abandoned:
            await window.until(lambda: window.downloads, _DOWNLOAD_SECONDS * (5 if self._downloads_asked else 1))
            self.fresh, self._downloads_asked, self.tab.abandoned = False, 0, False
        if self.tab.unreachable and self.navigated:
            raise Failed(f"Cannot load {self.tab.unreachable}.")
        if self._missed and self.guarded:
            raise Rejected(f"{call_it(self.subject)} {self._missed}.")

    async def _drain(self, document: Document) -> bool:
        """False if the document went away meanwhile."""
        request, self._first = {"reading": self._reading, "first": self._first}, None
        try:
            call = document.call("settle", request, report=self._reports and not document.host)
            outcome = await self.window.ask(call, _DRAIN_SECONDS)
        except Replaced:
            return False
        self._value, self.status = outcome.get("value", self._value), outcome["status"]
        self._missed = self._missed or outcome["missed"]
        self._downloads_asked += outcome["downloads"]
        self._departing = outcome["departing"]
        if document is self.documents[0]:
            self.typed = outcome["typed"]
        return True

    async def _follow(self, tab: PageTab) -> bool:
        """Wait for what only the browser can see. False if there was nothing."""
        window = self.window
        if tab.leaving:
            await window.arrive(tab)
        elif self.tab.windows_asked:
            self.tab.windows_asked = 0
            await window.until(
                lambda: window.opened > self._opened or window.downloads or window.dialog, _WINDOW_SECONDS
            )
        elif tab is self.tab and not self.navigated and tab.loaded_at > self._loads_seen:
            self._loads_seen = tab.loaded_at
            self._loads_until = self._loads_until or monotonic() + _LOAD_SECONDS
            await window.until(
                lambda: not tab.is_loading(self._began) or window.dialog, self._loads_until - monotonic()
            )
            with contextlib.suppress(Replaced):
                await self.call(tab.top, "frame")  # A script runs a moment after it has arrived.
            return monotonic() < self._loads_until
        else:
            return tab is not window.tab
        return True
