"""The thread on which Playwright runs, so that the executor's callers may have an event loop of their own."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import psutil

T = TypeVar("T")


class LoopThread:
    """`environment()` gives the variables for Playwright's driver, which would otherwise inherit every secret."""

    def __init__(self, environment: Callable[[], dict[str, str]]) -> None:
        self._loop = asyncio.new_event_loop()
        self._children: list[psutil.Process] = []
        spawn = self._loop.subprocess_exec

        async def spawn_clean(*arguments: Any, env: dict[str, str] | None = None, **options: Any) -> Any:
            own = {name: value for name, value in (env or {}).items() if name.startswith("PW_")}
            # In a session of its own, Ctrl-C reaches only us. The driver ends with its input, however we end.
            transport, protocol = await spawn(*arguments, env=environment() | own, start_new_session=True, **options)
            self._children.append(psutil.Process(transport.get_pid()))
            return transport, protocol

        self._loop.subprocess_exec = spawn_clean  # type: ignore[method-assign]
        # Calls that a closing page leaves unanswered are of no interest to anyone.
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = threading.Thread(target=self._loop.run_forever, name="tandem-browser", daemon=True)
        self._thread.start()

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
                self.run(_cancel_others(), 1)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join(1)
            if not self._thread.is_alive():
                self._loop.close()


async def _cancel_others() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
