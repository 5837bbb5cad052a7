"""Opening addresses, moving through the history, and tabs."""

import asyncio

from playwright.async_api import Error

from tandem_browser import address
from tandem_browser.actions.execution import Execution
from tandem_browser.errors import Failed, Rejected, short_message
from tandem_browser.tab import PageTab
from tandem_core.errors import UsageError

_START_SECONDS = 2.0
_CAUSES = {
    "ERR_CONNECTION_REFUSED": "nothing is listening there",
    "ERR_NAME_NOT_RESOLVED": "there is no host of that name",
    "ERR_FILE_NOT_FOUND": "there is no such file",
    "ERR_INTERNET_DISCONNECTED": "there is no network",
    "ERR_UNSAFE_PORT": "the browser refuses that port",
    "ERR_HTTP_RESPONSE_CODE_FAILURE": "the server answered with an error",
    "ERR_CERT": "its certificate is not trusted. For a company's own authority, set executor.ca_certificate",
    "ERR_PROXY_CONNECTION_FAILED": "the proxy does not answer. Check executor.proxy",
    "ERR_TUNNEL_CONNECTION_FAILED": "the proxy would not connect to it",
    "ERR_INVALID_AUTH_CREDENTIALS": "it asks for a login. Set executor.http_credentials and executor.sites",
}
_ADVICE_BY_STATUS = {
    401: " It wants a login: check executor.http_credentials and executor.sites.",
    407: " The proxy wants a login: write it into executor.proxy.",
}


async def open_address(execution: Execution) -> None:
    try:
        url = address.resolve(execution.action.text or "", execution.directory)
    except UsageError as error:
        raise Failed(str(error)) from error
    try:
        reply = await execution.send(execution.tab.session.send("Page.navigate", {"url": url}))
    except Error as error:
        if "invalid URL" not in str(error):
            raise
        raise Failed(f"Cannot open {url}: {short_message(error)}.") from error
    if execution.tab.navigation_timed_out:
        raise Failed(
            f"Cannot open {url}: it did not answer within {execution.window.options.navigation_timeout_seconds:g} s."
        )
    if reply.get("isDownload"):
        execution.tab.navigation_aborted = True
    elif reply.get("errorText"):
        raise Failed(f"Cannot open {url}: {_explain(reply['errorText'])}.")
    await execution.settle()
    # An app may be served with any status. A page that offers nothing to do is only an error message.
    if execution.navigated and execution.http_status >= 400:
        view = await execution.window.observe(execution.snapshot_is_fresh)
        if not any(node.role in ("link", "button", "textbox") for node in view.nodes):
            advice = _ADVICE_BY_STATUS.get(execution.http_status, "")
            raise Failed(f"Cannot open {url}: the server answered with HTTP status {execution.http_status}.{advice}")


def _explain(error_text: str) -> str:
    code = error_text.removeprefix("net::")
    for prefix, cause in _CAUSES.items():
        if code.startswith(prefix):
            return f"{cause} ({code})"
    return code


async def go_back_or_forward(execution: Execution) -> None:
    tab = execution.tab
    direction = execution.action.action_type
    calls = asyncio.gather(tab.session.send("Page.getNavigationHistory"), tab.top.call("begin"))
    history, _ = await execution.window.await_page(calls)
    entries = history["entries"]
    index = history["currentIndex"] + (-1 if direction == "back" else 1)
    # The blank page that a tab starts on is not somewhere that the user has been.
    if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
        raise Failed(f"This tab has no page to go {direction} to.")
    await _navigate(execution, "Page.navigateToHistoryEntry", {"entryId": entries[index]["id"]})


async def reload(execution: Execution) -> None:
    await _navigate(execution, "Page.reload", {})


async def _navigate(execution: Execution, command: str, parameters: dict[str, object]) -> None:
    """Send a command that returns before its navigation has begun, and wait for that."""
    tab = execution.tab
    window = execution.window
    changes_before = tab.url_changes
    await execution.send(tab.session.send(command, parameters))
    await window.until(lambda: tab.url_changes > changes_before or tab.is_navigating or window.dialog, _START_SECONDS)


def _named_tab(execution: Execution) -> PageTab:
    for tab in execution.window.tabs:
        if tab.id == execution.action.text:
            return tab
    raise Rejected(f"There is no tab {execution.action.text}.")


async def switch_tab(execution: Execution) -> None:
    execution.window.activate(_named_tab(execution))
    execution.sent = True


async def close_tab(execution: Execution) -> None:
    tab = _named_tab(execution) if execution.action.text else execution.tab
    await execution.send(tab.page.close())
