"""The thread on which Playwright runs, so that the executor's callers may have an event loop of their own."""

import asyncio
import contextlib
import os
import re
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import psutil

T = TypeVar("T")

# The driver may start before every secret is known, so it gets only what it needs. The browser's own are set apart.
_FOR_THE_DRIVER = re.compile(
    r"PATH|PATHEXT|HOME|USER\w*|(LOCAL)?APPDATA|SYSTEM\w+|COMSPEC|TE?MP(DIR)?|LANG|LC_\w+|(WAYLAND_)?DISPLAY|XDG_\w+"
    r"|(DY)?LD_LIBRARY_PATH|(HTTPS?|ALL|NO)_PROXY|NODE_(OPTIONS|EXTRA_CA_CERTS)|PLAYWRIGHT_\w+_PATH|DEBUG",
    re.IGNORECASE,
)


class LoopThread:
    """`environment()` gives the variables that Playwright's driver may have. It would otherwise inherit them all."""

    def __init__(self, environment: Callable[[], dict[str, str]]) -> None:
        self._loop, self._environment = asyncio.new_event_loop(), environment
        self._children: list[psutil.Process] = []
        self._waiting: dict[tuple[str, ...], Any] = {}
        self._exec, self._loop.subprocess_exec = self._loop.subprocess_exec, self._spawn  # type: ignore[method-assign,assignment]
        # Calls that a closing page leaves unanswered are of no interest to anyone.
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = threading.Thread(target=self._loop.run_forever, name="tandem-browser", daemon=True)
        self._thread.start()

    async def _spawn(self, factory: Any, *command: str, env: dict[str, str] | None = None, **options: Any) -> Any:
        if command in self._waiting:
            return self._waiting.pop(command)
        allowed = {name: value for name, value in self._environment().items() if _FOR_THE_DRIVER.fullmatch(name)}
        allowed |= {name: value for name, value in (env or {}).items() if name.startswith("PW_")}
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        allowed["NODE_COMPILE_CACHE"] = f"{cache}/tandem/driver"
        # In a session of its own, Ctrl-C reaches only us. The driver ends with its input, however we end.
        transport, protocol = await self._exec(factory, *command, env=allowed, start_new_session=True, **options)
        self._children.append(psutil.Process(transport.get_pid()))
        return transport, protocol

    async def start_driver(self) -> None:
        """Start it as Playwright will, which is then handed this one. It loads while Python imports the rest."""
        with contextlib.suppress(Exception):  # Playwright then starts its own, and reports what is wrong.
            from playwright._impl._driver import compute_driver_executable, get_driver_env

            command = (*compute_driver_executable(), "run-driver")
            protocol = asyncio.subprocess.SubprocessStreamProtocol(2**16, self._loop)
            self._waiting[command] = await self._spawn(lambda: protocol, *command, env=get_driver_env(), stderr=None)

    def run(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(seconds)
        finally:
            future.cancel()

    def close(self, farewell: Coroutine[Any, Any, None], seconds: float) -> None:
        """Give `farewell` a chance to end the driver and the browser, then kill what is left of them."""
        processes = list(self._children)
        for child in self._children:
            with contextlib.suppress(psutil.Error):
                processes += child.children(recursive=True)
        try:
            with contextlib.suppress(Exception):
                self.run(farewell, seconds)
        finally:
            for process in processes:
                with contextlib.suppress(psutil.Error):
                    process.kill()
            with contextlib.suppress(Exception):
                self.run(self._wind_up(), 1)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(1)
            if not self._thread.is_alive():
                self._loop.close()

    async def _wind_up(self) -> None:
        for transport, protocol in self._waiting.values():
            await asyncio.subprocess.Process(transport, protocol, self._loop).wait()
            transport.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
