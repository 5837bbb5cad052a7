"""The thread on which Playwright runs, so that the executor's callers may have an event loop of their own."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from tandem_browser.driver import DriverLoop
from tandem_shell.reaping import descendants, stop

T = TypeVar("T")

_DRIVER_START_SECONDS = 60


class LoopThread:
    def __init__(self, child_env: Callable[[], dict[str, str]]) -> None:
        self._loop = DriverLoop(child_env)
        # Calls that a closing page leaves unanswered are of no interest to anyone.
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = threading.Thread(target=self._loop.run_forever, name="tandem-browser", daemon=True)
        self._thread.start()

    def start_driver_early(self) -> None:
        # If this fails, Playwright starts a driver when it needs one, and reports what is wrong.
        with contextlib.suppress(Exception):
            self.run(self._loop.start_driver_early(), _DRIVER_START_SECONDS)

    def run(self, work: Coroutine[Any, Any, T], timeout: float) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result(timeout)
        finally:
            future.cancel()

    def close(self, shut_down: Coroutine[Any, Any, None], timeout: float) -> None:
        """Give `shut_down` a chance to end the driver and the browser, then kill what is left of them."""
        processes = list(self._loop.drivers)
        for driver in self._loop.drivers:
            processes += descendants(driver.pid)
        try:
            with contextlib.suppress(Exception):
                self.run(shut_down, timeout)
        finally:
            stop(lambda: processes)
            self._stop_loop()

    def _stop_loop(self) -> None:
        with contextlib.suppress(Exception):
            self.run(self._finish_tasks(), timeout=1)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(1)
        if not self._thread.is_alive():
            self._loop.close()

    async def _finish_tasks(self) -> None:
        await self._loop.reap_unused_drivers()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
