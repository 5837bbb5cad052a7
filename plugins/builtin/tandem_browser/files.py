"""Uploading and downloading."""

import math
from pathlib import Path

from tandem_browser import pointer
from tandem_browser.act import Act, call_it
from tandem_browser.errors import Failed

_CHOOSER_SECONDS = 3.0
_PATIENCE_SECONDS = 2


async def upload(act: Act) -> None:
    paths = [act.directory / Path(path).expanduser() for path in act.action.paths]
    for path in paths:
        if not path.is_file():
            raise Failed(f"There is no file {path} to upload.")
    window, anchor, field = act.window, act.action.target, None
    if anchor and anchor.id:
        target = act.find(anchor)
        field = await window.ask(target.document.element("fileInput", target.for_page))
    if not field:
        window.chooser = None
        await pointer.click(act)
        await act.settle()
        await window.until(lambda: window.chooser, _CHOOSER_SECONDS)
        if not window.chooser:
            raise Failed(f"{call_it(anchor)} did not ask for a file. Name the file field or the button that opens it.")
        field = window.chooser.element
        await act.call(act.documents[0], "begin")
    if len(paths) > 1 and not await window.ask(field.evaluate("input => input.multiple")):
        raise Failed(f"{call_it(anchor)} takes one file, not {len(paths)}.")
    await act.send(field.set_input_files(paths))


async def download(act: Act) -> None:
    """The executor saves what has been downloaded after any action. This one insists that something is."""
    window = act.window
    await pointer.click(act)
    await act.settle()
    shown = act.tab is not window.tab or act.navigated
    seconds = window.options.navigation_timeout_seconds
    # The browser shows a text, a picture or a PDF where it would save any other file.
    if not window.downloads and shown and await act.call(window.tab.top, "saveShown"):
        await window.until(lambda: window.downloads, seconds)
        page = window.tab.page
        await act.send(page.go_back(wait_until="commit") if act.tab is window.tab else page.close())
    # A page that prepares a file is busy while it does.
    for waited in range(math.ceil(seconds)):
        if await window.until(lambda: window.downloads or window.dialog, 1):
            return
        if waited >= _PATIENCE_SECONDS and not (await window.look()).busy:
            break
    raise Failed(f"{call_it(act.action.target)} was clicked, but nothing was downloaded.")
