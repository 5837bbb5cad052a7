"""One action under way: finding its target, and waiting for what it set off."""

import contextlib
import re
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

from tandem_browser.document import Document
from tandem_browser.errors import Failed, Refused, Rejected, Replaced
from tandem_browser.window import Window
from tandem_core.context import Context
from tandem_core.protocol import Anchor, GuiAction, Node

T = TypeVar("T")
_DRAIN_SECONDS = 8.0  # More than the page itself waits.
_WINDOW_SECONDS = 10.0
_DOWNLOAD_SECONDS = 1.0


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
    def __init__(self, window: Window, action: GuiAction, context: Context) -> None:
        self.window, self.action, self.tab, self._context = window, action, window.tab, context
        self.sent = False
        """Something has reached the page, so the action must not be repeated."""
        self.subject = action.target
        """What a refusal is about."""
        self.message = ""
        self.documents: list[Document] = [self.tab.top]
        """Where work may have been set off, innermost first."""
        self.fresh = False
        """The top document has reported since the work drained."""
        self._opened = window.opened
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
        # A field may have been named after the text beside it, and a secret in a name has been masked.
        renamed = (
            node.name and anchor.name and node.value is None and self._context.secrets.mask(node.name) != anchor.name
        )
        if (renamed and node.name != anchor.name) or anchor.role not in ("", node.role):
            raise Refused(f'has become {node.role} "{node.name[:60]}"')
        self.involve(document)
        return Target(document, int(number), node)

    def involve(self, document: Document) -> None:
        self.documents = [document]
        while document.host:
            document = document.host[0]
            self.documents.append(document)

    async def call(self, document: Document, name: str, argument: Any = None) -> Any:
        return await self.window.ask(document.call(name, argument), _DRAIN_SECONDS * (name == "settle"))

    async def send(self, work: Awaitable[T], seconds: float = 0) -> T:
        """Await something that has an effect on the page."""
        self.sent = True
        try:
            return await self.window.ask(work, seconds)
        except Refused:
            self.sent = False
            raise

    async def settle(self) -> None:
        """Return when the work that the action caused has drained, in whichever tab is then in front."""
        window, missed, downloads = self.window, "", 0
        for document in self.documents[:-1]:
            for _ in range(3):  # A frame that navigates is followed to its next document.
                with contextlib.suppress(Replaced):
                    outcome = await self.call(document, "settle")
                    missed, downloads = missed or outcome["missed"], downloads + outcome["downloads"]
                    break
        for _ in range(20):  # A page may redirect by script, again and again.
            await window.ensure_tab()
            tab = window.tab
            try:
                outcome = await window.ask(tab.top.call("settle", report=True), _DRAIN_SECONDS)
            except Replaced:
                await window.until(lambda: tab not in window.tabs, 0.01)  # noqa: B023
                continue
            missed, downloads = missed or outcome["missed"], downloads + outcome["downloads"]
            if tab.leaving:
                await window.arrive(tab)
            elif self.tab.windows_asked:
                self.tab.windows_asked = 0
                await window.until(
                    lambda: window.opened > self._opened or window.downloads or window.dialog, _WINDOW_SECONDS
                )
            elif tab is window.tab:
                self.fresh = True
                break
        if self.tab.gave_up:
            seconds = window.options.navigation_timeout_seconds
            raise Failed(f"The next page did not load within {seconds:g} s.")
        if downloads or self.tab.abandoned:
            self.fresh = False
            await window.until(lambda: window.downloads, _DOWNLOAD_SECONDS * (5 if downloads else 1))
        if self.tab.unreachable and self.navigated:
            raise Failed(f"Cannot load {self.tab.unreachable}.")
        if missed:
            raise Rejected(f"{call_it(self.subject)} {missed}.")
