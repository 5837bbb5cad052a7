"""Keeping a write that was delivered from being sent again, whatever gesture would send it."""

import contextlib
from collections import deque
from collections.abc import Callable, Sequence

from playwright.async_api import BrowserContext, Error, Route
from playwright.async_api import Request as NetworkRequest

from tandem_browser.effects.requests import Request, body_of, endpoint, identity

REMEMBERED_REQUESTS = 500
_EVERYTHING = "**/*"


class RepeatBlocker:
    """Intercepts requests, so it covers forms, frames and reloads. That is slow, so it is on only when needed."""

    def __init__(self, context: BrowserContext, on_stop: Callable[[str, str], None]) -> None:
        self._context = context
        self._on_stop = on_stop
        self._sent: deque[NetworkRequest] = deque(maxlen=REMEMBERED_REQUESTS)
        self._forbidden: set[object] = set()

    def note(self, request: NetworkRequest) -> None:
        if request.method != "GET":
            self._sent.append(request)

    async def forbid(self, same: Sequence[Request], similar: Sequence[Request], keep_earlier: bool) -> None:
        was_on = bool(self._forbidden)
        if not keep_earlier:
            self._forbidden = set()
        self._forbidden |= {endpoint(write.method, write.url, write.body) for write in similar}
        for write in same:
            # A script's idea of a body is not always what goes over the network.
            bodies = [body_of(sent) for sent in self._sent if (sent.method, sent.url) == (write.method, write.url)]
            self._forbidden |= {identity(write.method, write.url, body) for body in bodies or [write.body]}
        if self._forbidden and not was_on:
            await self._context.route(_EVERYTHING, self._block_or_pass)
        elif was_on and not self._forbidden:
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
