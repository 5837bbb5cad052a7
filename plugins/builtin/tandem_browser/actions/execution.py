"""One action under way: finding its target, and waiting for what it set off."""

import contextlib
import string
from collections.abc import Awaitable
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from attrs import frozen

from tandem_browser.document import Document
from tandem_browser.errors import DocumentReplaced, Failed, Refused, Rejected
from tandem_browser.tab import PageTab
from tandem_browser.window import Window
from tandem_core.context import Context
from tandem_core.protocol import Anchor, FileRef, GuiAction, Node

T = TypeVar("T")

_SETTLE_SECONDS = 8.0  # More than the page script itself waits.
_NEW_TAB_SECONDS = 10.0
_LOAD_SECONDS = 2.0
_REQUESTED_DOWNLOAD_SECONDS = 5.0
_POSSIBLE_DOWNLOAD_SECONDS = 1.0
_MAX_REDIRECTS = 20


@frozen
class Target:
    document: Document
    number: int
    node: Node

    @property
    def for_page(self) -> dict[str, Any]:
        """As a `Target` of page/actions/target.js."""
        return {"token": self.document.token, "number": self.number, "role": self.node.role, "name": self.node.name}


def describe(anchor: Anchor | None) -> str:
    """The subject of a message: `The button "Save"`."""
    if anchor is None:
        return "The page"
    role = anchor.role or "element"
    return f'The {role} "{anchor.name[:60]}"' if anchor.name else f"The {role}"


class Execution:
    def __init__(self, window: Window, action: GuiAction, context: Context, takes_snapshot: bool = True) -> None:
        """With `takes_snapshot`, the round trip that ends the wait also reads the page."""
        self.window = window
        self.action = action
        self.tab = window.tab
        """The tab that was in front when the action began."""
        self.subject = action.target
        """What a refusal is about."""
        self.documents: list[Document] = [self.tab.top]
        """Where work may have been set off, innermost first."""

        self.sent = False
        """Something has reached the page, so the action must not be repeated."""
        self.press_is_guarded = False
        """The page was told to check the press as it lands."""
        self.settled = False
        """The page's work is over, and nothing has been sent since."""
        self.snapshot_is_fresh = False
        """The top document was read as it settled."""
        self.message = ""
        self.files: tuple[FileRef, ...] = ()
        """Both for the receipt."""
        self.http_status = 0
        """Of the page that it settled on."""
        self.typed_field: dict[str, Any] | None = None
        """After `settle(read_typed_field=True)`: what that field holds, if it is still there."""

        self._context = context
        self._takes_snapshot = takes_snapshot
        self._started_at = monotonic()
        self._tabs_opened_before = window.tabs_opened
        self._commits_before = self.tab.commits
        self._last_load_awaited_at = self._started_at
        self._load_deadline = 0.0
        # What the next `settle` call takes to the page, and what such calls have brought back.
        self._deferred_call: dict[str, Any] | None = None
        self._deferred_result: Any = None
        self._reads_typed_field = False
        self._why_press_missed = ""
        self._page_is_leaving = False
        self._downloads_requested = 0
        self.tab.begin_action()

    @property
    def directory(self) -> Path:
        return self._context.workspace.directory

    @property
    def navigated(self) -> bool:
        return self.tab.commits > self._commits_before

    def find(self, anchor: Anchor | None) -> Target:
        """The node as it was last observed. The page checks that it is still so."""
        self.subject = anchor
        if not anchor or not anchor.id:
            raise Failed(f"To {self.action.action_type}, the browser needs an element and not a point.")
        target = self._look_up(anchor.id)
        node = target.node
        accepted_names = ("", node.name, self._context.secrets.mask(node.name))
        if anchor.name not in accepted_names or anchor.role not in ("", node.role):
            raise Refused(f'has become {node.role} "{node.name[:60]}"')
        self.act_in(target.document)
        return target

    def _look_up(self, node_id: str) -> Target:
        prefix = node_id.rstrip(string.digits)
        digits = node_id.removeprefix(prefix)
        for document in self.tab.top.with_descendants():
            if document.prefix == prefix and digits and int(digits) in document.nodes_by_number:
                return Target(document, int(digits), document.nodes_by_number[int(digits)])
        raise Refused("is no longer on the page")

    def act_in(self, document: Document) -> None:
        """The action takes place in this document, so it and those around it have to settle."""
        self.documents = [document]
        while document.host:
            document = document.host.document
            self.documents.append(document)

    async def call(self, document: Document, name: str, argument: Any = None) -> Any:
        """Make a call into the page script that is safe to repeat."""
        return await self.window.await_page(document.call(name, argument))

    async def send(self, work: Awaitable[T], extra_seconds: float = 0) -> T:
        """Await something that has an effect on the page."""
        self.sent = True
        self.settled = False
        self.snapshot_is_fresh = False
        try:
            return await self.window.await_page(work, extra_seconds)
        except Refused:
            self.sent = False
            raise

    async def perform(self, document: Document, name: str, argument: Any) -> Any:
        """Make a call that has an effect. In the top document, the same round trip also settles."""
        if document.host or self.window.tab is not self.tab:
            return await self.send(document.call(name, argument))
        self.sent = True
        self._deferred_call = {"name": name, "argument": argument}
        try:
            await self.settle()
        except Refused:
            self.sent = False
            raise
        return self._deferred_result

    async def settle(self, read_typed_field: bool = False) -> None:
        """Return when the work that the action caused is over, in whichever tab is then in front."""
        self._reads_typed_field = read_typed_field
        self.typed_field = None
        await self._settle_frames()
        await self._settle_front_tab()
        if self.tab.navigation_timed_out:
            raise Failed(f"The next page did not load within {self.window.options.navigation_timeout_seconds:g} s.")
        await self._wait_for_download_to_begin()
        if self.tab.unreachable_url and self.navigated:
            raise Failed(f"Cannot load {self.tab.unreachable_url}.")
        if self._why_press_missed and self.press_is_guarded:
            raise Rejected(f"{describe(self.subject)} {self._why_press_missed}.")

    async def _settle_frames(self) -> None:
        frames = self.documents[:-1]
        for document in frames:
            # A frame that navigates is followed to its next document.
            if not await self._settle_document(document):
                await self._settle_document(document)
        if frames and not self.tab.page.is_closed() and await self.tab.has_unknown_popup(self.window.tabs):
            self.tab.expects_new_tab = True

    async def _settle_front_tab(self) -> None:
        window = self.window
        for _ in range(_MAX_REDIRECTS):  # A page may redirect by script, again and again.
            await window.ensure_tab()
            tab = window.tab
            if not await self._settle_document(tab.top):
                await window.until(lambda: tab not in window.tabs, 0.01)  # noqa: B023
                continue
            has_waited = await self._wait_for_browser(tab)
            if not has_waited and not self._page_is_leaving:
                self.settled = True
                self.snapshot_is_fresh = self._takes_snapshot
                return

    async def _settle_document(self, document: Document) -> bool:
        """False if the document went away meanwhile."""
        request = {"reading": self._reads_typed_field, "first": self._deferred_call}
        self._deferred_call = None
        call = document.call("settle", request, report=self._takes_snapshot and not document.host)
        try:
            outcome = await self.window.await_page(call, _SETTLE_SECONDS)
        except DocumentReplaced:
            return False
        self._deferred_result = outcome.get("value", self._deferred_result)
        self.http_status = outcome["status"]
        self._why_press_missed = self._why_press_missed or outcome["missed"]
        self._downloads_requested += outcome["downloads"]
        self._page_is_leaving = outcome["departing"]
        if document is self.documents[0]:
            self.typed_field = outcome["typed"]
        return True

    async def _wait_for_browser(self, tab: PageTab) -> bool:
        """Wait for what the page script cannot see. True if there was something, so that the page must settle again."""
        window = self.window
        if tab.is_navigating:
            await window.wait_for_navigation(tab)
            return True
        if self.tab.expects_new_tab:
            self.tab.expects_new_tab = False
            await window.until(
                lambda: window.tabs_opened > self._tabs_opened_before or window.downloads or window.dialog,
                _NEW_TAB_SECONDS,
            )
            return True
        if tab is self.tab and not self.navigated and tab.last_load_began_at > self._last_load_awaited_at:
            return await self._wait_for_loads()
        return tab is not window.tab

    async def _wait_for_loads(self) -> bool:
        """Wait for the scripts, styles and frames that the action made the page load. False once time is up."""
        self._last_load_awaited_at = self.tab.last_load_began_at
        self._load_deadline = self._load_deadline or monotonic() + _LOAD_SECONDS
        await self.window.until(
            lambda: not self.tab.is_loading(since=self._started_at) or self.window.dialog,
            self._load_deadline - monotonic(),
        )
        with contextlib.suppress(DocumentReplaced):
            await self.call(self.tab.top, "frame")  # A script runs a moment after it has arrived.
        return monotonic() < self._load_deadline

    async def _wait_for_download_to_begin(self) -> None:
        if not self._downloads_requested and not self.tab.navigation_aborted:
            return
        timeout = _REQUESTED_DOWNLOAD_SECONDS if self._downloads_requested else _POSSIBLE_DOWNLOAD_SECONDS
        await self.window.until(lambda: self.window.downloads, timeout)
        self.snapshot_is_fresh = False
        self._downloads_requested = 0
        self.tab.navigation_aborted = False
