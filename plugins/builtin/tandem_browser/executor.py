"""The `browser` executor."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from attrs import evolve
from playwright.async_api import Error, Playwright, async_playwright

from tandem_actions.screen.picture import save_screenshot
from tandem_browser import address
from tandem_browser.actions import downloads, hovering
from tandem_browser.actions.dispatch import carry_out
from tandem_browser.actions.execution import Execution, describe
from tandem_browser.company import CompanyNetwork
from tandem_browser.errors import DialogOpened, DocumentReplaced, Failed, Refused, Rejected, short_message
from tandem_browser.launch import Launcher
from tandem_browser.login import Login, read_login, renewed, restore_session_storage, saved_login
from tandem_browser.loop import LoopThread
from tandem_browser.options import BrowserOptions
from tandem_browser.page_log import PageLog
from tandem_browser.screenshots import Screenshots
from tandem_browser.selectors import with_selections
from tandem_browser.sweep.sweeper import Sweeper
from tandem_browser.window import Window, prefixes
from tandem_browser.wiping import Wiper
from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import file_ref
from tandem_core.protocol import Bounds, CliAction, FileRef, GuiAction, Receipt, View, WaitAction
from tandem_core.task import Start

__all__ = ["BrowserExecutor"]

T = TypeVar("T")

_FRESH_SECONDS = 0.05  # The snapshot that ends an action serves an observation that follows this soon.
_POLL_MS = 100  # Styles, values and other frames change without a mutation in the top document.
_CLOSE_SECONDS = 5.0
_BLANK = View(url="about:blank")


class BrowserExecutor:
    def __init__(self, options: BrowserOptions, context: Context, thread: LoopThread | None = None) -> None:
        self._options = options
        self._context = context
        self._thread = thread
        self.capabilities = Capabilities(
            surface="browser",
            can_reset=not (options.has_profile or options.attach),
            features=frozenset(
                {"hold", "hover", "triple click", "drag path", "screenshot", "pdf", "login", "selectors"}
            ),
            can_sweep=True,
            resolve_address=address.address_of,
        )
        self._company = CompanyNetwork(options, context.secrets)
        self._page_log = PageLog(context)
        self._prefixes = prefixes()
        self._sweeper = Sweeper(self._prefixes.__next__)
        self._playwright: Playwright | None = None
        self._launcher: Launcher | None = None
        self._window: Window | None = None
        self._wiper: Wiper | None = None
        self._restored: Login | None = None
        """What the next window begins with. Only such a window is wiped and watched for resends."""
        self._last_view = _BLANK
        """What `observe` last returned."""
        self._next_view: View | None = None
        """The view that ended the last action or wait, for the observation that follows it."""
        self._next_view_at = 0.0
        self._download_to: str | None = None
        self._selectors: tuple[str, ...] = ()
        self._screenshots = Screenshots()

    def start(self, start: Start) -> None:
        self._sweeper.forget()
        if start.app or start.tree:
            raise UsageError("The browser starts at an address. Give --url, or select another executor.")
        if not start.url:
            if self._options.attach:
                self._run(self._open_window())
            return
        address.resolve(start.url, self._context.workspace.directory)
        if self._window and (self._window.fatal_error or self._window.closed):
            self.close()
        self._run(self._prepare_for_episode())
        receipt = self.execute(GuiAction("open", text=start.url))
        if receipt.status != "delivered":
            raise BackendError(receipt.message)

    def observe(self) -> View:
        self._page_log.flush()
        next_view = self._next_view
        self._next_view = None
        if next_view is not None and monotonic() - self._next_view_at < _FRESH_SECONDS:
            self._last_view = next_view
        elif self._window:
            self._last_view = self._sweeper.completed(self._run(self._window.observe()))
        if self._selectors:
            return self._with_selections()
        return self._last_view

    def _with_selections(self) -> View:
        window = self._window or self._run(self._open_window())
        self._last_view, view = self._run(with_selections(window, self._last_view, self._selectors))
        return view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        if hide:  # A secret in a swept list may show at another place than its node's.
            hide = [*hide, *self._sweeper.bounds_of_lists(self._last_view)]
        picture = self._window and self._run(self._screenshots.take(self._window, self._last_view, hide))
        if not picture:
            return None
        path = stem.with_name(stem.name + ".jpg")
        path.write_bytes(picture)
        return path

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, CliAction):
            return Receipt("failed", "The browser runs no commands.")
        if isinstance(request, GuiAction):
            self._selectors = ()
            self._sweeper.forget()
            if request.action_type == "save" and request.text == "screenshot":
                return save_screenshot(self._context, request.paths[0])
        if isinstance(request, WaitAction) and (request.sweep or request.reveal):
            lists = len(request.sweep.regions) if request.sweep else 1
            return self._run(self._with_effects(self._sweep(request)), lists * self._options.sweep_timeout_seconds)
        if isinstance(request, WaitAction):
            self._selectors = request.selectors or self._selectors
            return self._run(self._with_effects(self._wait(request)), request.seconds)
        return self._run(self._with_effects(self._execute(request)), self._options.download_timeout_seconds)

    def evaluate(self, script: str, arg: Any = None) -> Any:
        """Run an expression or a function in the top frame, as Playwright's `evaluate` does."""
        return self._run(self._evaluate(script, arg))

    def reset(self) -> None:
        """Go on in a fresh context of the same browser: no tabs, cookies or storage."""
        if not self.capabilities.can_reset:
            raise UsageError("A saved profile or a running browser cannot be reset. Leave out profile and attach.")
        window = self._window
        self._restored = None
        self._forget_window()
        if window and (window.fatal_error or window.closed):
            self.close()
        elif window:
            try:
                self._run(window.context.close())
            except BackendError:  # The driver has gone. The next window starts another.
                self.close()

    def login(self) -> Login:
        """The cookies and the storage as they are now."""
        return self.with_window(read_login)

    def renewed(self, login: Login) -> Login:
        if not self._window or self._window.dialog:
            return login
        with contextlib.suppress(DialogOpened, BackendError):  # The page is being replaced, or the next call will tell.
            return self._run(renewed(self._window, login))
        return login

    def restore(self, login: Login | None) -> None:
        """Like `reset`, but it goes on with `login`, and in the same context where that can be cleaned."""
        login = login or saved_login(self._options)
        if self._wiper and self._run(self._wiper.wipe(login)):
            self._forget_page()
        else:
            self.reset()
        self._restored = login

    def with_window(self, work: Callable[[Window], Awaitable[T]]) -> T:
        """For recorders: run `work` on the executor's thread, with the browser open."""

        async def opened() -> T:
            return await work(await self._open_window())

        return self._run(opened())

    def node_id(self, ref: str) -> str | None:
        """The id for what `__tandem.ref(element)` gave in a page, if that document has been observed."""
        token, _, number = ref.partition(" ")
        for tab in self._window.tabs if self._window else ():
            for document in tab.top.with_descendants():
                if document.token == token:
                    return f"{document.prefix}{number}"
        return None

    def close(self) -> None:
        thread = self._thread
        self._thread = None
        try:
            if thread:
                thread.close(self._shut_down(), _CLOSE_SECONDS)
        finally:
            self._forget_window()
            self._playwright = None
            self._launcher = None
            self._screenshots = Screenshots()

    def _forget_window(self) -> None:
        self._window = None
        self._wiper = None
        self._forget_page()

    def _forget_page(self) -> None:
        self._last_view = _BLANK
        self._next_view = None
        self._sweeper.forget()

    def _keep_for_next_observation(self, view: View) -> None:
        self._next_view = view
        self._next_view_at = monotonic()

    def _run(self, work: Coroutine[Any, Any, T], extra_seconds: float = 0) -> T:
        """Each wait inside has a deadline of its own. This one is for a driver that has itself stopped answering."""
        self._thread = self._thread or LoopThread(self._context.child_env)
        seconds = 120 + 3 * (self._options.navigation_timeout_seconds + self._options.script_timeout_seconds)
        try:
            return self._thread.run(work, seconds + extra_seconds)
        except TimeoutError:
            self.close()
            raise BackendError("The browser has stopped answering.") from None
        except Error as error:
            raise BackendError(f"The browser failed: {short_message(error)}.") from error

    async def _open_window(self) -> Window:
        self._next_view = None
        self._screenshots.discard()
        if not self._window:
            self._playwright = self._playwright or await async_playwright().start()
            self._launcher = self._launcher or Launcher(
                self._playwright, self._options, self._context.child_env(), self._company
            )
            window = Window(await self._launcher.context(self._restored), self._options, self._prefixes.__next__)
            self._page_log.listen(window.context)
            await window.open()
            self._window = window
            if self._restored:
                await restore_session_storage(window, self._restored)
                self._wiper = Wiper(window)
                if not self._company.http_credentials:  # Answering a challenge sends a request twice too.
                    await window.effects.resends.listen(window.tab.session)
        await self._window.ensure_tab()
        return self._window

    async def _prepare_for_episode(self) -> None:
        """Take a new tab if the old one shows a dialog, would ask before it is left, or is the user's own."""
        was_open = self._window is not None
        window = await self._open_window()
        self._download_to = None
        window.effects.forget_app()
        if was_open and (window.dialog or window.tab.top.facts.get("asksBeforeLeaving")):
            await window.new_tab(replacing=window.tab)
        elif self._options.attach and not was_open:
            await window.new_tab()
        elif was_open:
            await hovering.move_pointer_away(window)

    async def _shut_down(self) -> None:
        if self._window and self._options.has_profile:
            await self._window.context.close()
        if self._launcher:
            await self._launcher.close()
        if self._playwright:
            await self._playwright.stop()

    async def _evaluate(self, script: str, arg: Any) -> Any:
        window = await self._open_window()
        try:
            return await window.await_page(window.tab.page.evaluate(script, arg))
        except DialogOpened:
            raise BackendError("The page shows a dialog, and runs no script until it is answered.") from None

    async def _with_effects(self, work: Awaitable[Receipt]) -> Receipt:
        receipt = await work
        return self._window.effects.report(receipt) if self._window else receipt

    async def _execute(self, action: GuiAction) -> Receipt:
        window = await self._open_window()
        messages = await window.effects.begin(action, self._last_view, window.tab.top.has_frames, bool(window.dialog))
        if messages is not None and not window.dialog:
            for document in window.tab.top.with_descendants():
                with contextlib.suppress(DialogOpened, DocumentReplaced):
                    await window.await_page(document.call("forbidMessages", messages))
        if action.action_type == "open" and "Control" in action.keys and not window.dialog:
            await window.new_tab()
        records_every_step = self._context.record.screenshots == "always" and self._context.journal is not None
        takes_screenshot = action.screenshot and records_every_step
        execution = Execution(window, action, self._context, takes_snapshot=not takes_screenshot)
        if not window.dialog:  # A download may have to be confirmed first.
            self._download_to = action.paths[0] if action.action_type == "download" and action.paths else None
        try:
            await carry_out(execution)
            saved = await self._save_downloads(window)
            if takes_screenshot:
                view = await self._screenshots.observe(window)
            else:
                view = await window.observe(top_is_fresh=execution.snapshot_is_fresh and not saved)
        except Refused as refusal:
            return Receipt("failed" if execution.sent else "rejected", f"{describe(execution.subject)} {refusal}.")
        except Rejected as rejection:
            return Receipt("rejected", str(rejection))
        except Failed as failure:
            return Receipt("failed", str(failure))
        except (BackendError, Error) as error:
            if not execution.sent:
                raise
            return Receipt("lost", short_message(error) + ".")
        self._keep_for_next_observation(view)
        return Receipt("delivered", execution.message, files=(*execution.files, *saved))

    async def _save_downloads(self, window: Window) -> tuple[FileRef, ...]:
        saved = []
        seconds = self._options.download_timeout_seconds
        while window.downloads:
            download = window.downloads.pop(0)
            named = self._download_to
            self._download_to = None
            try:
                async with asyncio.timeout(seconds):
                    saved.append(file_ref(await downloads.save(download, self._context.workspace.directory, named)))
            except TimeoutError:
                window.spawn(download.cancel())
                raise Failed(f"The download of {download.suggested_filename} took more than {seconds:g} s.") from None
        return tuple(saved)

    async def _sweep(self, request: WaitAction) -> Receipt:
        window = await self._open_window()
        if request.reveal:
            return await self._sweeper.reveal(request.reveal)
        assert request.sweep
        await self._sweeper.sweep(window, request.sweep)
        return Receipt("delivered")

    async def _wait(self, request: WaitAction) -> Receipt:
        seconds = request.seconds
        self._screenshots.discard()
        self._next_view = None
        window = self._window
        deadline = monotonic() + seconds
        if not window:
            await asyncio.sleep(seconds)
            return Receipt("delivered")
        if request.leave_field and window.tabs and not window.dialog:
            with contextlib.suppress(DialogOpened, DocumentReplaced):
                await window.await_page(window.tab.top.focused_document.call("leaveField"))
        if request.hover and window.tabs and not window.dialog:
            over = request.hover.over and await self._sweeper.drawn_id(request.hover.over)
            await hovering.bring_up(window, evolve(request.hover, over=over), self._context)
        if request.looking_for and window.tabs and not self._last_view.busy:
            with contextlib.suppress(DialogOpened):
                await window.await_page(window.tab.find_closed_roots())
        view = await self._wait_for_change(window, deadline)
        self._keep_for_next_observation(view)
        try:
            return Receipt("delivered", files=await self._save_downloads(window))
        except Failed as failure:
            return Receipt("failed", str(failure))

    async def _wait_for_change(self, window: Window, deadline: float) -> View:
        """The first view that differs from the last one observed, or else the view at the deadline."""
        while True:
            began = monotonic()
            view = self._sweeper.completed(await window.observe())
            seconds_left = deadline - monotonic()
            if view != self._last_view or window.downloads or window.effects.has_unreported or seconds_left <= 0:
                return view
            # A page that mutates without showing it must not keep a core busy with snapshots.
            await asyncio.sleep(min(monotonic() - began, seconds_left))
            if window.dialog:
                await window.until(lambda: not window.dialog, seconds_left)
                continue
            with contextlib.suppress(DialogOpened, DocumentReplaced):
                await window.await_page(window.tab.top.call("changed", min(_POLL_MS, seconds_left * 1000)))
