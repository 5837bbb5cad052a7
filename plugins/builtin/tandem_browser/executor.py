"""The `browser` executor."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from playwright.async_api import Error, Playwright, async_playwright

from tandem_browser import address, downloads
from tandem_browser.act import Act, call_it
from tandem_browser.dispatch import carry_out
from tandem_browser.errors import Failed, Interrupted, Refused, Rejected, Replaced, gist
from tandem_browser.launch import Launcher
from tandem_browser.loop import LoopThread
from tandem_browser.options import BrowserOptions
from tandem_browser.screenshots import Camera
from tandem_browser.window import Window, prefixes
from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import file_ref
from tandem_core.options import RecordOptions
from tandem_core.protocol import Bounds, CliAction, FileRef, GuiAction, Receipt, View, WaitAction
from tandem_core.task import Start

T = TypeVar("T")

_FRESH_SECONDS = 0.05  # The snapshot that ends an action serves an observation that follows this soon.
_POLL_MS = 100  # Styles, values and other frames change without a mutation in the top document.
_CLOSE_SECONDS = 5.0
_BLANK = View(url="about:blank")


class BrowserExecutor:
    def __init__(self, options: BrowserOptions, context: Context, thread: LoopThread | None = None) -> None:
        self._options, self._context, self._thread = options, context, thread
        self.capabilities = Capabilities(
            surface="browser",
            can_reset=not (options.profile or options.attach),
            can_hold=True,
            resolve_address=address.address_of,
        )
        self._prefixes = prefixes()
        self._playwright: Playwright | None = None
        self._launcher: Launcher | None = None
        self._window: Window | None = None
        self._seen = _BLANK
        self._ahead: tuple[float, View] | None = None
        self._download_to: str | None = None
        self._camera = Camera()
        self._records_every_step = context.settings.options("record", RecordOptions).screenshots == "always"

    def start(self, start: Start) -> None:
        if start.app or start.tree:
            raise UsageError("The browser starts at an address. Give --url, or select another executor.")
        if not start.url:
            if self._options.attach:
                self._run(self._open())
            return
        address.resolve(start.url, self._context.workspace.directory)
        if self._window and (self._window.stuck or self._window.closed):
            self.close()
        self._run(self._clear_the_way())
        receipt = self.execute(GuiAction("open", text=start.url))
        if receipt.status != "delivered":
            raise BackendError(receipt.message)

    def observe(self) -> View:
        ahead, self._ahead = self._ahead, None
        if ahead and monotonic() - ahead[0] < _FRESH_SECONDS:
            self._seen = ahead[1]
        elif self._window:
            self._seen = self._run(self._window.look())
        return self._seen

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        picture = self._window and self._run(self._camera.take(self._window, self._seen, hide))
        if not picture:
            return None
        path = stem.with_name(stem.name + ".jpg")
        path.write_bytes(picture)
        return path

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, CliAction):
            return Receipt("failed", "The browser runs no commands.")
        if isinstance(request, WaitAction):
            return self._run(self._with_effects(self._wait(request)), request.seconds)
        return self._run(self._with_effects(self._execute(request)), self._options.download_timeout_seconds)

    def evaluate(self, script: str, arg: Any = None) -> Any:
        """Run an expression or a function in the top frame, as Playwright's `evaluate` does."""
        return self._run(self._evaluate(script, arg))

    def reset(self) -> None:
        """Go on in a fresh context of the same browser: no tabs, cookies or storage."""
        if not self.capabilities.can_reset:
            raise UsageError("A saved profile or a running browser cannot be reset. Leave out profile and attach.")
        window, self._window, self._seen, self._ahead = self._window, None, _BLANK, None
        if window and (window.stuck or window.closed):
            self.close()
        elif window:
            self._run(window.context.close())

    def with_window(self, work: Callable[[Window], Awaitable[T]]) -> T:
        """For recorders: run `work` on the executor's thread, with the browser open."""

        async def opened() -> T:
            return await work(await self._open())

        return self._run(opened())

    def node_id(self, ref: str) -> str | None:
        """The id for what `__tandem.ref(element)` gave in a page, if that document has been observed."""
        token, _, number = ref.partition(" ")
        documents = (part for tab in (self._window.tabs if self._window else ()) for part in tab.top.family())
        return next((f"{part.prefix}{number}" for part in documents if part.facts.get("token") == token), None)

    def close(self) -> None:
        thread, self._thread = self._thread, None
        try:
            if thread:
                thread.close(self._shut_down(), _CLOSE_SECONDS)
        finally:
            self._playwright = self._launcher = self._window = self._ahead = None
            self._seen, self._camera = _BLANK, Camera()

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
            raise BackendError(f"The browser failed: {gist(error)}.") from error

    async def _open(self) -> Window:
        self._ahead = None
        self._camera.discard()
        if not self._window:
            self._playwright = self._playwright or await async_playwright().start()
            self._launcher = self._launcher or Launcher(self._playwright, self._options, self._context.child_env())
            window = Window(await self._launcher.context(), self._options, self._prefixes.__next__)
            await window.open()
            self._window = window
        await self._window.ensure_tab()
        return self._window

    async def _clear_the_way(self) -> None:
        """A new episode inherits neither a dialog nor a page's wish to be stayed on, and takes no tab of the user's."""
        inherited = self._window is not None
        window = await self._open()
        self._download_to = None
        window.effects.forget_app()
        if inherited and (window.dialog or window.tab.top.facts.get("asksBeforeLeaving")):
            await window.new_tab(replacing=window.tab)
        elif self._options.attach and not inherited:
            await window.new_tab()

    async def _shut_down(self) -> None:
        if self._window and self._options.profile:
            await self._window.context.close()
        if self._launcher:
            await self._launcher.close()
        if self._playwright:
            await self._playwright.stop()

    async def _evaluate(self, script: str, arg: Any) -> Any:
        window = await self._open()
        try:
            return await window.ask(window.tab.page.evaluate(script, arg))
        except Interrupted:
            raise BackendError("The page shows a dialog, and runs no script until it is answered.") from None

    async def _with_effects(self, work: Awaitable[Receipt]) -> Receipt:
        receipt = await work
        return self._window.effects.report(receipt) if self._window else receipt

    async def _execute(self, action: GuiAction) -> Receipt:
        window = await self._open()
        messages = await window.effects.begin(action, self._seen, window.tab.top.has_frames)
        if messages is not None and not window.dialog:
            for document in window.tab.top.family():
                with contextlib.suppress(Interrupted, Replaced):
                    await window.ask(document.call("forbidMessages", messages))
        if action.action_type == "open" and "Control" in action.keys and not window.dialog:
            await window.new_tab()
        filming = self._records_every_step and self._context.journal is not None
        act = Act(window, action, self._context, reports=not filming)
        if not window.dialog:  # A download may have to be confirmed first.
            self._download_to = action.paths[0] if action.action_type == "download" and action.paths else None
        try:
            await carry_out(act)
            saved = await self._save_downloads(window)
            view = await (self._camera.look(window) if filming else window.look(act.fresh and not saved))
        except Refused as refusal:
            return Receipt("failed" if act.sent else "rejected", f"{call_it(act.subject)} {refusal}.")
        except Rejected as rejection:
            return Receipt("rejected", str(rejection))
        except Failed as failure:
            return Receipt("failed", str(failure))
        except (BackendError, Error) as error:
            if not act.sent:
                raise
            return Receipt("lost", gist(error) + ".")
        self._ahead = monotonic(), view
        return Receipt("delivered", act.message, files=saved)

    async def _save_downloads(self, window: Window) -> tuple[FileRef, ...]:
        saved = []
        while window.downloads:
            download, seconds = window.downloads.pop(0), self._options.download_timeout_seconds
            named, self._download_to = self._download_to, None
            try:
                async with asyncio.timeout(seconds):
                    saved.append(file_ref(await downloads.save(download, self._context.workspace.directory, named)))
            except TimeoutError:
                window.spawn(download.cancel())
                raise Failed(f"The download of {download.suggested_filename} took more than {seconds:g} s.") from None
        return tuple(saved)

    async def _wait(self, request: WaitAction) -> Receipt:
        seconds = request.seconds
        self._camera.discard()
        self._ahead, window, deadline = None, self._window, monotonic() + seconds
        if not window:
            await asyncio.sleep(seconds)
            return Receipt("delivered")
        if request.leave_field and window.tabs and not window.dialog:
            with contextlib.suppress(Interrupted, Replaced):
                await window.ask(window.tab.top.focused.call("leaveField"))
        if request.looking_for and window.tabs and not self._seen.busy:
            with contextlib.suppress(Interrupted):
                await window.ask(window.tab.find_closed_roots())
        while True:
            began = monotonic()
            view = await window.look()
            left = deadline - monotonic()
            if view != self._seen or window.downloads or window.effects.has_news or left <= 0:
                break
            # A page that mutates without showing it must not keep a core busy with snapshots.
            await asyncio.sleep(min(monotonic() - began, left))
            if window.dialog:
                await window.until(lambda: not window.dialog, left)
                continue
            with contextlib.suppress(Interrupted, Replaced):
                await window.ask(window.tab.top.call("changed", min(_POLL_MS, left * 1000)))
        self._ahead = monotonic(), view
        try:
            return Receipt("delivered", files=await self._save_downloads(window))
        except Failed as failure:
            return Receipt("failed", str(failure))
