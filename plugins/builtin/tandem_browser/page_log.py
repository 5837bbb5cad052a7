"""Console errors and failed requests, kept until the executor puts them into the record."""

from collections import deque
from typing import Any

from playwright.async_api import BrowserContext, ConsoleMessage, Request, Response, WebError

from tandem_core.context import Context

MAX_PER_ACTION = 50
"""A page in an error loop must not fill the record."""
MAX_CHARACTERS = 1000


class PageLog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._entries: deque[tuple[str, dict[str, Any]]] = deque()

    def listen(self, browser: BrowserContext) -> None:
        browser.on("console", self._on_console)
        browser.on("weberror", self._on_exception)
        browser.on("response", self._on_response)
        browser.on("requestfailed", self._on_failure)

    def flush(self) -> None:
        """Called on the runner's thread. The browser's events come on another."""
        while self._entries:
            kind, data = self._entries.popleft()
            if "message" in data:  # Masked first, so that the cut leaves no part of a secret.
                data["message"] = self._context.secrets.mask(data["message"])[:MAX_CHARACTERS]
            self._context.emit(kind, **data)

    def _add(self, kind: str, **data: Any) -> None:
        if len(self._entries) < MAX_PER_ACTION:
            self._entries.append((kind, data))

    def _on_console(self, message: ConsoleMessage) -> None:
        # The browser logs each failed request too, which has an entry of its own.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self._add("console_error", message=message.text)

    def _on_exception(self, thrown: WebError) -> None:
        self._add("console_error", message=f"Uncaught {thrown.error.name}: {thrown.error.message}")

    def _on_response(self, response: Response) -> None:
        if response.status >= 400 and not response.url.endswith("/favicon.ico"):
            self._add_request(response.request, f"HTTP {response.status}")

    def _on_failure(self, request: Request) -> None:
        if request.failure != "net::ERR_ABORTED":  # The page has given it up, or has been left.
            self._add_request(request, request.failure or "failed")

    def _add_request(self, request: Request, reason: str) -> None:
        address = request.url.partition("?")[0]  # A query may hold tokens.
        self._add("request_failed", method=request.method, url=address[:MAX_CHARACTERS], reason=reason)
