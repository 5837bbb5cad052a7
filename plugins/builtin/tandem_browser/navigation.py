"""Opening addresses, moving through the history, and tabs."""

import asyncio
import re

from playwright.async_api import Error

from tandem_browser import address
from tandem_browser.act import Act
from tandem_browser.errors import Failed, Rejected, gist
from tandem_browser.tab import PageTab
from tandem_core.errors import UsageError

_CAUSES = {
    "ERR_CONNECTION_REFUSED": "nothing is listening there",
    "ERR_NAME_NOT_RESOLVED": "there is no host of that name",
    "ERR_FILE_NOT_FOUND": "there is no such file",
    "ERR_INTERNET_DISCONNECTED": "there is no network",
    "ERR_UNSAFE_PORT": "the browser refuses that port",
    "ERR_HTTP_RESPONSE_CODE_FAILURE": "the server answered with an error",
    "ERR_CERT": "its certificate is not trusted",
}


async def open_address(act: Act) -> None:
    try:
        url = address.resolve(act.action.text or "", act.directory)
    except UsageError as error:
        raise Failed(str(error)) from error
    try:
        reply = await act.send(act.tab.session.send("Page.navigate", {"url": url}))
    except Error as error:
        if "invalid URL" not in str(error):
            raise
        raise Failed(f"Cannot open {url}: {gist(error)}.") from error
    if act.tab.gave_up:
        raise Failed(
            f"Cannot open {url}: it did not answer within {act.window.options.navigation_timeout_seconds:g} s."
        )
    if reply.get("isDownload"):
        act.tab.abandoned = True
    elif code := re.sub(r"^net::", "", reply.get("errorText", "")):
        cause = next((f"{words} ({code})" for sign, words in _CAUSES.items() if code.startswith(sign)), code)
        raise Failed(f"Cannot open {url}: {cause}.")
    await act.settle()
    # An app may be served with any status. A page that offers nothing to do is only an error message.
    if act.navigated and act.status >= 400:
        view = await act.window.look(act.fresh)
        if not any(node.role in ("link", "button", "textbox") for node in view.nodes):
            raise Failed(f"Cannot open {url}: the server answered with HTTP status {act.status}.")


async def traverse(act: Act) -> None:
    session, back = act.tab.session, act.action.action_type == "back"
    asked = asyncio.gather(session.send("Page.getNavigationHistory"), act.tab.top.call("begin"))
    history, _ = await act.window.ask(asked)
    index, entries = history["currentIndex"] + (-1 if back else 1), history["entries"]
    # The blank page that a tab starts on is not somewhere that the user has been.
    if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
        raise Failed(f"This tab has no page to go {act.action.action_type} to.")
    moves = act.tab.moves
    await act.send(session.send("Page.navigateToHistoryEntry", {"entryId": entries[index]["id"]}))
    await act.window.until(lambda: act.tab.moves > moves or act.tab.leaving or act.window.dialog, 2)


async def reload(act: Act) -> None:
    moves = act.tab.moves
    await act.send(act.tab.session.send("Page.reload"))
    await act.window.until(lambda: act.tab.moves > moves or act.tab.leaving or act.window.dialog, 2)


def _named_tab(act: Act) -> PageTab:
    for tab in act.window.tabs:
        if tab.id == act.action.text:
            return tab
    raise Rejected(f"There is no tab {act.action.text}.")


async def switch_tab(act: Act) -> None:
    act.window.activate(_named_tab(act))
    act.sent = True


async def close_tab(act: Act) -> None:
    tab = _named_tab(act) if act.action.text else act.tab
    await act.send(tab.page.close())
