"""Uploading and downloading."""

import contextlib
import math
from pathlib import Path

from playwright.async_api import ElementHandle

from tandem_browser.actions import pointer
from tandem_browser.actions.execution import Execution, Target, describe
from tandem_browser.errors import DialogOpened, DocumentReplaced, Failed

_BUTTON_ROLES = ("button", "link", "menuitem")
_CHOOSER_SECONDS = 3.0
_MIN_DOWNLOAD_WAIT_SECONDS = 2


async def upload(execution: Execution) -> None:
    paths = [execution.directory / Path(path).expanduser() for path in execution.action.paths]
    for path in paths:
        if not path.is_file():
            raise Failed(f"There is no file {path} to upload.")
    window = execution.window
    anchor = execution.action.target
    target = execution.find(anchor) if anchor and anchor.id else None
    field = await window.await_page(target.document.element("fileInput", target.for_page)) if target else None
    # A click on a drop zone need not do anything, while a button in one may ask for another kind of file.
    drops_first = target is not None and target.node.role not in _BUTTON_ROLES
    if not field and target and drops_first and await _drop_files(execution, target, paths):
        return
    field = field or await _field_behind_chooser(execution)
    if not field:
        raise Failed(f"{describe(anchor)} was clicked, but no file chooser opened. {await _advice(execution)}")
    if len(paths) > 1 and not await window.await_page(field.evaluate("input => input.multiple")):
        raise Failed(f"{describe(anchor)} takes one file, not {len(paths)}.")
    await execution.send(field.set_input_files(paths))


async def _field_behind_chooser(execution: Execution) -> ElementHandle | None:
    """Click the target, and return the file input whose chooser that opens."""
    window = execution.window
    document = execution.documents[0]
    window.chooser = None
    await execution.call(document, "offerFiles", True)
    try:
        await pointer.click(execution)
        await execution.settle()
        await window.until(lambda: window.chooser, _CHOOSER_SECONDS)
    finally:
        with contextlib.suppress(DialogOpened, DocumentReplaced):
            await execution.call(document, "offerFiles", False)
    if not window.chooser:
        return None
    await execution.call(document, "begin")
    return window.chooser.element


async def _drop_files(execution: Execution, target: Target, paths: list[Path]) -> bool:
    """Whether the target lies in a drop zone, and that took the files. A detached input carries them to the page."""
    window = execution.window
    frame = target.document.frame
    created = frame.evaluate_handle("Object.assign(document.createElement('input'), {type: 'file', multiple: true})")
    carrier = (await window.await_page(created)).as_element()
    assert carrier
    await window.await_page(carrier.set_input_files(paths))
    request = {"number": target.number, "input": carrier}
    was_taken = await execution.send(frame.evaluate("request => __tandem.dropFiles(request)", request))
    execution.sent = bool(was_taken)
    return execution.sent


async def _advice(execution: Execution) -> str:
    nodes = (await execution.window.observe()).nodes
    fields = [node.name for node in nodes if "file" in node.states and node.name and "blocked" not in node.states]
    if fields:
        return f'The page has the file field "{fields[0][:60]}". Upload to that, if it is the one meant.'
    return "If it opens a dialog or a menu, `click` it first, and then upload to the button in there."


async def download(execution: Execution) -> None:
    """Click, and fail unless a download begins. The executor saves it, as it does after any action."""
    window = execution.window
    await pointer.click(execution)
    await execution.settle()
    opened_a_page = execution.tab is not window.tab or execution.navigated
    seconds = window.options.navigation_timeout_seconds
    # The browser shows a text, a picture or a PDF where it would save any other file.
    if not window.downloads and opened_a_page and await execution.call(window.tab.top, "saveShown"):
        await window.until(lambda: window.downloads, seconds)
        page = window.tab.page
        await execution.send(page.go_back(wait_until="commit") if execution.tab is window.tab else page.close())
    # A page that prepares a file is busy while it does.
    for waited in range(math.ceil(seconds)):
        if await window.until(lambda: window.downloads or window.dialog, 1):
            return
        if waited >= _MIN_DOWNLOAD_WAIT_SECONDS and not (await window.observe()).busy:
            break
    raise Failed(f"{describe(execution.action.target)} was clicked, but nothing was downloaded.")
