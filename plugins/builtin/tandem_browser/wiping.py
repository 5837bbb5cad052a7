"""Making a used window as good as a new one, which takes a fraction of the time that a new one does.

It is done only in the plain case: one tab, which has shown pages of one origin. Anything else gets a new context.
"""

import asyncio
import json
import re
from urllib.parse import urlsplit

from playwright.async_api import Error, Response

from tandem_browser.errors import DialogOpened
from tandem_browser.login import Login
from tandem_browser.window import Window
from tandem_core.errors import BackendError

MAX_WIPES = 200
"""Playwright remembers a tab's requests until the tab closes."""
_LEAVE_SECONDS = 2.0
_OTHER_STORAGE = "indexeddb,cache_storage,file_systems,service_workers"
# A blank page that a script has gone to keeps the origin of the page before it, and so reaches its storage.
_LEAVE = "location.replace('about:blank')"
_REFILL = """(async (wanted, local, session) => {
  if (origin !== wanted || location.href !== "about:blank") return false;
  name = "";
  for (const [storage, items] of [[localStorage, local], [sessionStorage, session]]) {
    storage.clear();
    for (const item of Object.entries(items)) storage.setItem(...item);
  }
  for (const bucket of (await navigator.storageBuckets?.keys()) ?? []) await navigator.storageBuckets.delete(bucket);
  return true;
})"""


def _may_be_cached(response: Response) -> bool:
    headers = response.headers
    control = headers.get("cache-control", "").lower()
    if re.search(r"no-store|no-cache|max-age=0\b", control):
        return False
    is_permanent_redirect = response.status in (301, 308)
    return is_permanent_redirect or "max-age" in control or "expires" in headers or "last-modified" in headers


class Wiper:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._wipes = 0
        self._origins: set[str] = set()
        self._has_cached_data = False
        """Pages and data may be one user's or out of date. Scripts, styles and images can stay in the cache."""
        window.context.on("response", self._note_response)

    def _note_response(self, response: Response) -> None:
        kind = response.request.resource_type
        if kind == "document" and not 300 <= response.status < 400:
            address = urlsplit(response.url)
            self._origins.add(f"{address.scheme}://{address.netloc.rpartition('@')[2]}")
        if kind in ("document", "fetch", "xhr") and _may_be_cached(response):
            self._has_cached_data = True

    async def wipe(self, login: Login) -> bool:
        """Leave only `login` in the window. After False the window must be closed."""
        if not self._is_plain(login):
            return False
        self._wipes += 1
        try:
            return await self._leave_page() and await self._refill(login)
        except (BackendError, DialogOpened, Error):
            return False

    def _is_plain(self, login: Login) -> bool:
        window = self._window
        if window.fatal_error or window.closed or window.dialog or window.downloads or self._wipes == MAX_WIPES:
            return False
        if window.tabs_opened != 1 or not window.tabs or window.context.service_workers:
            return False
        if window.tab.is_navigating or window.effects.is_pending or window.tab.top.facts.get("asksBeforeLeaving"):
            return False
        return len(self._origins) == 1 and self._origins.isdisjoint(login.databases)

    async def _leave_page(self) -> bool:
        """This comes first, since a page may store a draft as it is left, or on a timer."""
        window = self._window
        tab = window.tab
        commits = tab.commits
        await window.await_page(tab.session.send("Runtime.evaluate", {"expression": _LEAVE}))
        await window.until(lambda: tab.commits > commits or window.dialog, _LEAVE_SECONDS)
        return tab.commits > commits and self._is_still_alone()

    def _is_still_alone(self) -> bool:
        return len(self._window.context.pages) == 1 and len(self._origins) == 1

    async def _refill(self, login: Login) -> bool:
        window = self._window
        send = window.tab.session.send
        origin = self._origins.pop()
        arguments = [origin, login.local_storage.get(origin, {}), login.session_storage.get(origin, {})]
        calls = [
            send("Runtime.evaluate", {"expression": f"{_REFILL}(...{json.dumps(arguments)})", "awaitPromise": True}),
            send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": _OTHER_STORAGE}),
            send("Page.resetNavigationHistory"),
            *([send("Network.clearBrowserCache")] if self._has_cached_data else []),
        ]
        (refilled, *_), _ = await window.await_page(asyncio.gather(asyncio.gather(*calls), self._set_cookies(login)))
        self._has_cached_data = False
        window.chooser = None
        window.effects.forget_requests()
        return refilled["result"].get("value") is True

    async def _set_cookies(self, login: Login) -> None:
        context = self._window.context
        if await context.cookies() != login.cookies:
            await context.clear_cookies()
            await context.add_cookies(login.cookies)
