"""Keeping a write that was delivered from being sent again, whatever gesture would send it."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable, Sequence

from playwright.async_api import BrowserContext, Error, Route
from playwright.async_api import Request as NetworkRequest

from tandem_browser.effects.requests import Request, body_of, endpoint, identity

REMEMBERED_REQUESTS = 500
FROZEN_SECONDS = 0.5
_EVERYTHING = "**/*"


class RepeatBlocker:
    """Intercepts requests, so it covers forms, frames and reloads. That is slow, so it is on only when needed."""

    def __init__(self, context: BrowserContext, on_stop: Callable[[str, str], None]) -> None:
        self._context = context
        self._on_stop = on_stop
        self._sent: deque[NetworkRequest] = deque(maxlen=REMEMBERED_REQUESTS)
        self._forbidden: set[object] = set()
        self._routing: asyncio.Task[object] | None = None
        """Set while requests are intercepted."""

    def note(self, request: NetworkRequest) -> None:
        if request.method != "GET":
            self._sent.append(request)

    def forbid(self, same: Sequence[Request], similar: Sequence[Request], keep_earlier: bool) -> None:
        if not keep_earlier:
            self._forbidden = set()
        self._forbidden |= {endpoint(write.method, write.url, write.body) for write in similar}
        for write in same:
            # A script's idea of a body is not always what goes over the network.
            bodies = [body_of(sent) for sent in self._sent if (sent.method, sent.url) == (write.method, write.url)]
            self._forbidden |= {identity(write.method, write.url, body) for body in bodies or [write.body]}

    async def intercept_if_needed(self, is_frozen: bool) -> None:
        """A page that `is_frozen` by its dialog confirms no such change until the dialog has been answered."""
        if self._forbidden:
            self._routing = self._routing or asyncio.create_task(self._context.route(_EVERYTHING, self._block_or_pass))
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(self._routing), FROZEN_SECONDS if is_frozen else None)
        elif self._routing and not is_frozen:
            self._routing = None
            await self._context.unroute(_EVERYTHING, self._block_or_pass)

    async def _block_or_pass(self, route: Route) -> None:
        request = route.request
        parts = request.method, request.url, body_of(request)
        with contextlib.suppress(Error):  # Its page has gone.
            if endpoint(*parts) in self._forbidden or identity(*parts) in self._forbidden:
                self._on_stop(request.method, request.url)
                await route.abort("aborted")
            else:
                await route.fallback()
