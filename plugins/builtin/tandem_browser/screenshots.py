"""Pictures of the tab in front."""

import asyncio
import base64
import contextlib
import io
from collections.abc import Sequence

from playwright.async_api import Error

from tandem_browser.errors import DialogOpened, DocumentReplaced
from tandem_browser.window import Window
from tandem_core.protocol import Bounds, View

_QUALITY = 70
_MARGIN = 2


class Screenshots:
    """Drawing and encoding a frame take longer than most steps, so they overlap with reading the page.

    They never overlap with the next action. The browser copies whichever frame is newest when it gets round to it,
    and on a busy machine that would often be the next step's.
    """

    def __init__(self) -> None:
        self._capture: asyncio.Task[bytes | None] | None = None
        self._captured_view: View | None = None

    async def observe(self, window: Window) -> View:
        """The view now, with its picture begun."""
        if window.dialog or not window.tabs:
            return await window.observe()
        tab = window.tab
        commits = tab.commits
        fresh = False
        self._capture = window.spawn(_capture(window))
        try:
            await asyncio.sleep(0)  # The picture is asked for first, and the page is read after its frame.
            with contextlib.suppress(DialogOpened, DocumentReplaced):
                await window.await_page(tab.top.call("frame", report=True))
                fresh = tab is window.tab
            view = await window.observe(fresh)
            if fresh and tab is window.tab and tab.commits == commits and not window.dialog:
                self._captured_view = view
            return view
        finally:
            if self._captured_view is None:
                self.discard()

    def discard(self) -> None:
        """Drop the picture under way. If its page goes, it never arrives, and the tab would be taken for stuck."""
        if self._capture:
            self._capture.cancel()
        self._capture = None
        self._captured_view = None

    async def take(self, window: Window, view: View, hide: Sequence[Bounds]) -> bytes | None:
        """A JPEG in the pixels of `view`, which is the one that was observed last."""
        if self._captured_view is not view:
            self.discard()
        capture = self._capture
        self._capture = None
        self._captured_view = None
        picture = await (capture or _capture(window))
        if not picture or not view.width:
            return picture
        if not hide and window.tab.top.facts.get("density", 1) == 1:
            return picture
        return _resize_and_mask(picture, (view.width, view.height), hide)


async def _capture(window: Window) -> bytes | None:
    """A page that shows a dialog, is stuck or is being replaced paints nothing."""
    if window.dialog or window.closed or window.fatal_error or not window.tabs:
        return None
    request = {"format": "jpeg", "quality": _QUALITY, "optimizeForSpeed": True}
    try:
        reply = await window.await_page(window.tab.session.send("Page.captureScreenshot", request))
    except (DialogOpened, Error):
        return None
    return base64.b64decode(reply["data"])


def _resize_and_mask(picture: bytes, size: tuple[int, int], hide: Sequence[Bounds]) -> bytes:
    from PIL import Image, ImageDraw  # Few screenshots need it.

    image = Image.open(io.BytesIO(picture)).resize(size)
    for box in hide:
        corners = (box.x - _MARGIN, box.y - _MARGIN, box.x + box.width + _MARGIN, box.y + box.height + _MARGIN)
        ImageDraw.Draw(image).rectangle(corners, "black")
    out = io.BytesIO()
    image.save(out, "JPEG", quality=_QUALITY)
    return out.getvalue()
