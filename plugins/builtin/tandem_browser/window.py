"""One browser context: its tabs, its dialog, its downloads, and the view of the tab in front."""

import asyncio
import contextlib
import itertools
import string
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import BrowserContext, Dialog, Download, Error, FileChooser, Page

from tandem_browser import pdf, script
from tandem_browser.dialogs import NativeDialog
from tandem_browser.document import Document
from tandem_browser.effects.tracker import EffectTracker
from tandem_browser.errors import DialogOpened, DocumentReplaced
from tandem_browser.options import BrowserOptions
from tandem_browser.tab import PageTab
from tandem_core.errors import BackendError
from tandem_core.protocol import Tab, View

__all__ = ["Window"]

T = TypeVar("T")

_LOAD_SECONDS = 10.0  # A script or a frame that loads for longer no longer makes the view busy.
_FRAMES_SECONDS = 5.0
_PDF_SECONDS = 60.0


def prefixes() -> Iterator[str]:
    """The prefixes of node ids, one for each document: a, b, ... z, aa, ab, ..."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_lowercase, repeat=length))


class Window:
    def __init__(self, context: BrowserContext, options: BrowserOptions, new_prefix: Callable[[], str]) -> None:
        self.context = context
        self.options = options
        self._new_prefix = new_prefix
        self.tabs: list[PageTab] = []
        self.effects = EffectTracker(context, self._watches, self.notify)
        self.tabs_opened = 0
        """How many tabs have come up, counted once they can be used."""
        self.dialog: NativeDialog | None = None
        self.downloads: list[Download] = []
        self.chooser: FileChooser | None = None
        self.closed = False
        self.fatal_error = ""
        """Why the page can no longer be used."""
        self._handed_over = False
        self._active: PageTab | None = None
        self._pages: dict[Page, asyncio.Task[None]] = {}
        self._waiters: set[asyncio.Future[None]] = set()
        self._background_tasks: set[asyncio.Task[Any]] = set()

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
            tab.previous_tab = self._active
            self._active = tab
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
        """Start a task that nobody has to await."""
        task = asyncio.create_task(work)
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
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
            turns_to_it = not self.options.attach or not self._active or await page.opener() is self._active.page
            if not page.is_closed():
                self.tabs.append(tab)
                if turns_to_it:
                    self.activate(tab)
        self.tabs_opened += 1
        self.notify()

    def _on_tab_closed(self, page: Page) -> None:
        self._pages.pop(page, None)
        self.tabs = [tab for tab in self.tabs if tab.page is not page]
        for tab in self.tabs:
            if tab.previous_tab and tab.previous_tab.page is page:
                tab.previous_tab = None
        if self.dialog and self.dialog.dialog.page is page:
            self.dialog = None
        if self._active and self._active.page is page:
            previous = self._active.previous_tab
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
        shown = self.dialog
        self.dialog = None
        if shown.dialog.type == "beforeunload" and not accept:
            self.tab.end_navigation()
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
        """Make every `until` check its condition again."""
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Wait for the browser's events to make `condition` true. False if they do not in time."""
        loop = asyncio.get_running_loop()
        deadline = monotonic() + seconds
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

    async def await_page(self, call: Awaitable[T], extra_seconds: float = 0) -> T:
        """Await a call into the page, which a dialog, a crash or an endless script would leave hanging."""
        task = asyncio.ensure_future(call)
        task.add_done_callback(self.notify)
        try:
            tab = self.tab
            if self.fatal_error:
                raise BackendError(self.fatal_error)
            timeout = self.options.script_timeout_seconds + extra_seconds
            await self._wait_for_answer(tab, lambda: task.done() or self.dialog or tab.crashed, timeout)
            if task.done():
                return task.result()
            if tab.crashed:
                self.fatal_error = "The page has crashed."
                raise BackendError(self.fatal_error)
            raise DialogOpened
        finally:
            task.cancel()

    async def _wait_for_answer(self, tab: PageTab, is_over: Callable[[], object], timeout: float) -> None:
        """The browser holds calls back during a navigation, so the timeout starts again after one."""
        while True:
            await self.until(lambda: is_over() or tab.is_navigating, timeout)
            if is_over():
                return
            if self.closed:
                raise BackendError("The browser has closed.")
            if not tab.is_navigating:
                self.fatal_error = f"The page has not answered for {timeout:g} s. A script of its own may never end."
                raise BackendError(self.fatal_error)
            await self.wait_for_navigation(tab, unless=is_over)

    async def wait_for_navigation(self, tab: PageTab, unless: Callable[[], object] = lambda: False) -> None:
        """Wait for a navigation to end, and stop one that takes too long."""

        def is_over() -> object:
            return not tab.is_navigating or self.dialog or tab not in self.tabs or unless()

        if not await self.until(is_over, self.options.navigation_timeout_seconds):
            tab.navigation_timed_out = True
            await asyncio.wait_for(tab.session.send("Page.stopLoading"), self.options.script_timeout_seconds)
            tab.end_navigation()

    async def observe(self, top_is_fresh: bool = False) -> View:
        """The view now. `top_is_fresh` says that the top document has just been read."""
        deadline = monotonic() + self.options.navigation_timeout_seconds
        while not self.dialog:
            await self.ensure_tab()
            tab = self.tab
            try:
                await self._read(tab, top_is_fresh)
                if tab is self._active:
                    break
            except DocumentReplaced:
                if monotonic() > deadline:
                    raise BackendError("The page keeps reloading, and cannot be read.") from None
                await self.until(lambda: tab is not self._active, 0.01)  # noqa: B023
            except DialogOpened:
                pass
            top_is_fresh = False
        view = self.dialog.over(self._view()) if self.dialog else self._view()
        self.effects.note_view(view)
        return view

    async def _read(self, tab: PageTab, top_is_fresh: bool) -> None:
        if not top_is_fresh:
            await self.await_page(tab.top.call("snapshot", report=True))
        if tab.top.has_frames:
            await self.await_page(tab.top.include_frames(), _FRAMES_SECONDS)
        else:
            await tab.top.include_frames()  # Without frames it makes no call that could hang.
        if tab.pdf_commit != tab.commits:
            await self._read_pdf(tab)
        if len(self.tabs) > 1:
            await asyncio.gather(*(other.read_title() for other in self.tabs if other is not tab))

    async def _read_pdf(self, tab: PageTab) -> None:
        tab.pdf_pages = []
        if any(node.role == "document" and "incomplete" in node.states for node in tab.top.nodes[:1]):
            tab.pdf_commit = tab.commits
            with contextlib.suppress(Error, OSError):  # It then stays `incomplete`.
                tab.pdf_pages = await self.await_page(pdf.read_pages(tab.page), _PDF_SECONDS)

    def _view(self) -> View:
        tab = self.tab
        facts = tab.top.facts
        if not facts or (tab.observed_commit != tab.commits and self.dialog):
            # A dialog came up before the page could be read.
            width, height = self.options.size
            return View((), url=tab.page.url, width=width, height=height, tabs=self._list_tabs())
        tab.title = facts["title"]
        tab.observed_commit = tab.commits
        documents = list(tab.top.with_descendants())
        frames_by_token = {document.token or "": document.frame for document in documents}
        shared_workers = {url for document in documents for url in document.shared_workers}
        self.effects.note_documents(frames_by_token, shared_workers)
        focused = tab.top.focused_document.focused_node
        is_busy = (
            tab.is_navigating
            or self.effects.is_pending
            or tab.is_loading(since=monotonic() - _LOAD_SECONDS)
            or any(document.facts.get("busy") for document in documents)
        )
        return View(
            pdf.with_text(tab.top.nodes, tab.pdf_pages) if tab.pdf_pages else tab.top.nodes,
            title=tab.title,
            url=tab.unreachable_url or tab.page.url,
            width=facts["width"],
            height=facts["height"],
            focused=focused.id if focused else None,
            tabs=self._list_tabs(),
            busy=is_busy,
            truncated=any(document.is_partial for document in documents),
        )

    def _list_tabs(self) -> tuple[Tab, ...]:
        return tuple(Tab(tab.id, tab.title, tab.page.url, tab is self._active) for tab in self.tabs)
