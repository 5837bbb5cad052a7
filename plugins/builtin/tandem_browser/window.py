"""One browser context: its tabs, its dialog, its downloads, and the view of the tab in front."""

import asyncio
import contextlib
import itertools
import string
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Dialog, Download, Error, FileChooser, Page

from tandem_browser import script
from tandem_browser.dialogs import NativeDialog
from tandem_browser.document import Document
from tandem_browser.effects import EffectTracker
from tandem_browser.errors import Interrupted, Replaced
from tandem_browser.options import BrowserOptions
from tandem_browser.tab import PageTab
from tandem_core.errors import BackendError
from tandem_core.protocol import Tab, View

T = TypeVar("T")
_LOAD_SECONDS = 10.0


def prefixes() -> Iterator[str]:
    """a, b, ... z, aa, ab, ..."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_lowercase, repeat=length))


class Window:
    def __init__(self, context: BrowserContext, options: BrowserOptions, new_prefix: Callable[[], str]) -> None:
        self.context, self.options, self._new_prefix = context, options, new_prefix
        self.tabs: list[PageTab] = []
        self.effects = EffectTracker(context, self._watches, self.notify)
        self.opened = 0
        """How many tabs have come up, counted once they can be used."""
        self.dialog: NativeDialog | None = None
        self.downloads: list[Download] = []
        self.chooser: FileChooser | None = None
        self.closed = False
        self.stuck = ""
        """Why the page can no longer be used."""
        self._handed_over = False
        self._active: PageTab | None = None
        self._pages: dict[Page, asyncio.Task[None]] = {}
        self._waiters: set[asyncio.Future[None]] = set()
        self._chores: set[asyncio.Task[Any]] = set()

    async def open(self) -> None:
        await asyncio.gather(self.effects.listen(), self.context.add_init_script(script.source()))
        self.context.on("dialog", self._on_dialog)
        self.context.on("close", self._on_close)
        self.context.on("page", self._on_page)
        for page in self.context.pages:
            await self._on_page(page)
        await self.ensure_tab()
        if self.options.attach:  # The browser lists the tab that was used last first.
            order = [info["targetId"] for info in (await self.tab.session.send("Target.getTargets"))["targetInfos"]]
            self._active = min(self.tabs, key=lambda tab: order.index(tab.frame_id))

    async def ensure_tab(self) -> None:
        if not self.tabs and not self.closed:
            await self.new_tab()

    async def new_tab(self, replacing: PageTab | None = None) -> None:
        if replacing:
            await replacing.page.close()
        page = await self.context.new_page()
        await self._on_page(page)
        self.activate(next(tab for tab in self.tabs if tab.page is page))

    @property
    def tab(self) -> PageTab:
        if self.closed or not self._active:
            raise BackendError("The browser has closed.")
        return self._active

    def _watches(self, page: Page) -> bool:
        """In the user's own browser, what happens in their other tabs is not the run's doing."""
        return not self.options.attach or (self._active is not None and self._active.page is page)

    def activate(self, tab: PageTab) -> None:
        if tab is not self._active:
            tab.previous, self._active = self._active, tab
            self._show_active()

    def _show_active(self) -> None:
        if self._active and not self._handed_over:
            self.spawn(self._active.page.bring_to_front())

    def hand_over(self) -> None:
        """Leave the focus and file choosers to a person. While anyone listens for choosers, the browser shows none."""
        self._handed_over = True
        for page in self._pages:
            page.remove_listener("filechooser", self._on_chooser)

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start something whose end nobody need wait for."""
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        return task

    def _on_page(self, page: Page) -> asyncio.Task[None]:
        if page not in self._pages:
            page.on("download", self._on_download)
            if not self._handed_over:
                page.on("filechooser", self._on_chooser)
            page.on("close", self._on_tab_closed)
            self._pages[page] = asyncio.create_task(self._adopt(page))
        return self._pages[page]

    async def _adopt(self, page: Page) -> None:
        with contextlib.suppress(Error):  # A tab may close as soon as it has opened.
            session = await self.context.new_cdp_session(page)
            top = Document(page.main_frame, self._new_prefix, self.options.max_nodes, self.effects, session)
            tab = PageTab(f"tab-{self._new_prefix()}", page, session, top, self.notify)
            session.on("Page.javascriptDialogClosed", self._on_dialog_closed)
            await tab.listen()
            self.spawn(session.send("Page.enable"))  # A page that shows a dialog answers only after it.
            # In the user's own browser, a tab that they open is not ours to turn to.
            ours = not self.options.attach or not self._active or await page.opener() is self._active.page
            if not page.is_closed():
                self.tabs.append(tab)
                if ours:
                    self.activate(tab)
        self.opened += 1
        self.notify()

    def _on_tab_closed(self, page: Page) -> None:
        self._pages.pop(page, None)
        self.tabs = [tab for tab in self.tabs if tab.page is not page]
        for tab in self.tabs:
            if tab.previous and tab.previous.page is page:
                tab.previous = None
        if self.dialog and self.dialog.dialog.page is page:
            self.dialog = None
        if self._active and self._active.page is page:
            previous = self._active.previous
            self._active = previous if previous in self.tabs else next(reversed(self.tabs), None)
            self._show_active()
        self.notify()

    def _on_dialog(self, dialog: Dialog) -> None:
        self.dialog = NativeDialog(dialog, self._new_prefix(), dialog.default_value)
        self.notify()

    def _on_dialog_closed(self, _: Any) -> None:
        """Someone at a visible window may answer it."""
        self.dialog = None
        self.notify()

    async def answer(self, accept: bool) -> None:
        assert self.dialog
        shown, self.dialog = self.dialog, None
        if shown.dialog.type == "beforeunload" and not accept:
            self.tab.stay()
        with contextlib.suppress(Error):  # It has gone by itself.
            await (shown.dialog.accept(shown.answer) if accept else shown.dialog.dismiss())

    def _on_download(self, download: Download) -> None:
        self.downloads.append(download)
        self.notify()

    def _on_chooser(self, chooser: FileChooser) -> None:
        self.chooser = chooser
        self.notify()

    def _on_close(self, _: BrowserContext) -> None:
        self.closed = True
        self.notify()

    def notify(self, *_: object) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Wait for the browser's events to make `condition` true."""
        loop, deadline = asyncio.get_running_loop(), monotonic() + seconds
        while not condition():
            if self.closed or monotonic() >= deadline:
                return False
            waiter = loop.create_future()
            self._waiters.add(waiter)
            # Some conditions come true by time alone.
            timer = loop.call_later(min(deadline - monotonic(), 0.25), self.notify)
            try:
                await waiter
            finally:
                timer.cancel()
                self._waiters.discard(waiter)
        return True

    async def ask(self, call: Awaitable[T], seconds: float = 0) -> T:
        """Await a call into the page, which a dialog, a crash or an endless script would leave hanging."""
        task = asyncio.ensure_future(call)
        task.add_done_callback(self.notify)
        try:
            tab = self.tab
            if self.stuck:
                raise BackendError(self.stuck)

            def over() -> object:
                return task.done() or self.dialog or tab.crashed

            patience = self.options.script_timeout_seconds + seconds
            while not await self.until(lambda: over() or tab.leaving, patience) or not over():
                if self.closed:
                    raise BackendError("The browser has closed.")
                if not tab.leaving:
                    self.stuck = f"The page has not answered for {patience:g} s. A script of its own may never end."
                    raise BackendError(self.stuck)
                await self.arrive(tab, over)
            if task.done():
                return task.result()
            if tab.crashed:
                self.stuck = "The page has crashed."
                raise BackendError(self.stuck)
            raise Interrupted
        finally:
            task.cancel()

    async def arrive(self, tab: PageTab, unless: Callable[[], object] = bool) -> None:
        """Wait for a navigation to end, and end one that takes too long."""
        seconds = self.options.navigation_timeout_seconds
        if not await self.until(lambda: not tab.leaving or self.dialog or tab not in self.tabs or unless(), seconds):
            tab.gave_up = True
            await asyncio.wait_for(tab.session.send("Page.stopLoading"), self.options.script_timeout_seconds)
            tab.stay()

    async def look(self, fresh: bool = False) -> View:
        """The view now. `fresh` says that the top document has just reported."""
        deadline = monotonic() + self.options.navigation_timeout_seconds
        while not self.dialog:
            await self.ensure_tab()
            tab = self.tab
            try:
                if not fresh:
                    await self.ask(tab.top.call("snapshot", report=True))
                await (self.ask(tab.top.assemble(), 5) if tab.top.has_frames else tab.top.assemble())
                if len(self.tabs) > 1:
                    await asyncio.gather(*(other.read_title() for other in self.tabs if other is not tab))
                if tab is self._active:
                    break
            except Replaced:
                if monotonic() > deadline:
                    raise BackendError("The page keeps reloading, and cannot be read.") from None
                await self.until(lambda: tab is not self._active, 0.01)  # noqa: B023
            except Interrupted:
                pass
            fresh = False
        view = self.dialog.over(self._view()) if self.dialog else self._view()
        self.effects.note_view(view)
        return view

    def _view(self) -> View:
        tab = self.tab
        top, facts = tab.top, tab.top.facts
        if not facts or (tab.reported != tab.commits and self.dialog):
            width, height = self.options.size  # A dialog came up before the page could be read.
            return View((), url=tab.page.url, width=width, height=height, tabs=self._list_tabs())
        tab.title, tab.reported = facts["title"], tab.commits
        inner, family = top.focused, list(top.family())
        documents = {part.facts.get("token", ""): part.frame for part in family}
        self.effects.note_documents(documents, {url for part in family for url in part.workers})
        return View(
            top.nodes,
            title=facts["title"],
            url=tab.unreachable or tab.page.url,
            width=facts["width"],
            height=facts["height"],
            focused=f"{inner.prefix}{inner.facts['focused']}" if inner.facts.get("focused") else None,
            tabs=self._list_tabs(),
            busy=tab.leaving
            or self.effects.is_pending
            or tab.is_loading(monotonic() - _LOAD_SECONDS)
            or any(part.facts.get("busy") for part in family),
            truncated=any(part.is_partial for part in family),
        )

    def _list_tabs(self) -> tuple[Tab, ...]:
        return tuple(Tab(tab.id, tab.title, tab.page.url, tab is self._active) for tab in self.tabs)
