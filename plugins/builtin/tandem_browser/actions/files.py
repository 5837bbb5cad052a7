"""Uploading and downloading."""

import math
from pathlib import Path

from tandem_browser.actions import pointer
from tandem_browser.actions.execution import Execution, describe
from tandem_browser.errors import Failed

_CHOOSER_SECONDS = 3.0
_MIN_DOWNLOAD_WAIT_SECONDS = 2


async def upload(execution: Execution) -> None:
    paths = [execution.directory / Path(path).expanduser() for path in execution.action.paths]
    for path in paths:
        if not path.is_file():
            raise Failed(f"There is no file {path} to upload.")
    window = execution.window
    anchor = execution.action.target
    field = None
    if anchor and anchor.id:
        target = execution.find(anchor)
        field = await window.await_page(target.document.element("fileInput", target.for_page))
    if not field:
        window.chooser = None
        await pointer.click(execution)
        await execution.settle()
        await window.until(lambda: window.chooser, _CHOOSER_SECONDS)
        if not window.chooser:
            raise Failed(f"{describe(anchor)} did not ask for a file. Name the file field or the button that opens it.")
        field = window.chooser.element
        await execution.call(execution.documents[0], "begin")
    if len(paths) > 1 and not await window.await_page(field.evaluate("input => input.multiple")):
        raise Failed(f"{describe(anchor)} takes one file, not {len(paths)}.")
    await execution.send(field.set_input_files(paths))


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
