"""Ctrl-C that lets the rows under way finish, since a row that is cut off has to be looked up in the app."""

import os
import signal
import threading
from collections.abc import Callable
from typing import Self

GRACE_SECONDS = 10


class GentleInterrupt:
    """While `is_busy()`, the first Ctrl-C only sets `is_pending`. It is raised when the block ends, or time is up."""

    def __init__(self, is_busy: Callable[[], bool], say: Callable[[str], None]) -> None:
        self.is_pending = False
        self._is_busy = is_busy
        self._say = say
        self._ended = threading.Event()
        self._is_installed = False

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._on_signal)
            self._is_installed = True
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._ended.set()
        if self._is_installed:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.is_pending and kind is None:
            raise KeyboardInterrupt

    def _on_signal(self, *_: object) -> None:
        if self.is_pending or not self._is_busy():
            raise KeyboardInterrupt
        self.is_pending = True
        # A handler must not print, since it may have interrupted a print.
        threading.Thread(target=self._count_down, daemon=True).start()

    def _count_down(self) -> None:
        self._say(f"The rows under way get {GRACE_SECONDS} s to finish. Press Ctrl-C again to cut them off.")
        if not self._ended.wait(GRACE_SECONDS):
            os.kill(os.getpid(), signal.SIGINT)
