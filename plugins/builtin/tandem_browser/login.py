"""What a browser holds of a sign-in: its cookies and its storage."""

import asyncio
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen
from playwright.async_api import Route

from tandem_browser.errors import short_message
from tandem_browser.options import BrowserOptions
from tandem_browser.window import Window
from tandem_core.errors import UsageError

_CREDENTIAL = re.compile(r"token|auth|sess|jwt|oidc", re.IGNORECASE)
_READ_STORAGE = """() => {
  try {
    return [origin, { ...localStorage }, { ...sessionStorage }];
  } catch {
    return [origin, {}, {}]; // A blank page has no storage.
  }
}"""
_WRITE_SESSION_STORAGE = "items => Object.entries(items).forEach(item => sessionStorage.setItem(...item))"

Items = Mapping[str, str]


@frozen(repr=False)
class Login:
    """It is as good as a password, so it is never written to a record."""

    cookies: list[Any] = field(factory=list)
    """As Playwright lists them."""
    local_storage: Mapping[str, Items] = field(factory=dict)
    session_storage: Mapping[str, Items] = field(factory=dict)
    databases: Mapping[str, Any] = field(factory=dict)
    """These three are by origin. The last is IndexedDB."""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Login":
        """From Playwright's storage state, which lacks the session storage."""
        sites = state.get("origins", [])
        local = {site["origin"]: {item["name"]: item["value"] for item in site["localStorage"]} for site in sites}
        databases = {site["origin"]: site["indexedDB"] for site in sites if site.get("indexedDB")}
        return cls(state.get("cookies", []), local, databases=databases)

    def as_state(self) -> dict[str, Any]:
        sites = [
            {
                "origin": origin,
                "localStorage": [{"name": name, "value": value} for name, value in items.items()],
                "indexedDB": self.databases.get(origin, []),
            }
            for origin, items in self.local_storage.items()
        ]
        return {"cookies": self.cookies, "origins": sites}


def saved_login(options: BrowserOptions) -> Login:
    """What a new context begins with, unless it is given another login."""
    if not options.storage_state:
        return Login()
    path = Path(options.storage_state).expanduser()
    try:
        return Login.from_state(json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UsageError(f"Cannot use {path} as a saved login: {short_message(error)}.") from error


async def read_login(window: Window) -> Login:
    origin, _, session = await window.await_page(window.tab.page.evaluate(_READ_STORAGE))
    state = await window.await_page(window.context.storage_state(indexed_db=True))
    return evolve(Login.from_state(state), session_storage={origin: session} if session else {})


async def renewed(window: Window, login: Login) -> Login:
    """`login` with the present values of its credentials. Some apps replace them whenever a page loads."""
    reading = asyncio.gather(window.context.cookies(), window.tab.page.evaluate(_READ_STORAGE))
    present_cookies, (origin, local, session) = await window.await_page(reading)
    credentials = {_place(c): c for c in present_cookies if c["httpOnly"] or _CREDENTIAL.search(c["name"])}
    return evolve(
        login,
        cookies=[credentials.get(_place(cookie), cookie) for cookie in login.cookies],
        local_storage=_renewed_storage(login.local_storage, origin, local),
        session_storage=_renewed_storage(login.session_storage, origin, session),
    )


def _place(cookie: Mapping[str, Any]) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _renewed_storage(storage: Mapping[str, Items], origin: str, present: Items) -> Mapping[str, Items]:
    if origin not in storage:
        return storage
    credentials = {name: present[name] for name in storage[origin] if name in present and _CREDENTIAL.search(name)}
    return {**storage, origin: {**storage[origin], **credentials}}


async def restore_session_storage(window: Window, login: Login) -> None:
    """It belongs to a tab, so the tab visits each origin. The server is not asked, and the app's code does not run."""

    async def answer_blank(route: Route) -> None:
        await route.fulfill(body="", content_type="text/html")

    page = window.tab.page
    for origin, items in login.session_storage.items():
        await page.route("**/*", answer_blank)
        await page.goto(origin)
        await page.evaluate(_WRITE_SESSION_STORAGE, items)
        await page.goto("about:blank")
        await page.unroute("**/*", answer_blank)
        await window.tab.session.send("Page.resetNavigationHistory")
