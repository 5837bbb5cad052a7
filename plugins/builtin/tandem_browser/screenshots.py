"""Pictures of the tab in front."""

import base64
import io
from collections.abc import Sequence

from playwright.async_api import Error

from tandem_browser.errors import Interrupted
from tandem_browser.window import Window
from tandem_core.protocol import Bounds

_QUALITY = 70
_MARGIN = 2


async def take(window: Window, hide: Sequence[Bounds]) -> bytes | None:
    """A JPEG in the pixels of the view. A page that shows a dialog, is stuck or is being replaced paints nothing."""
    if window.dialog or window.closed or window.stuck or not window.tabs:
        return None
    request = {"format": "jpeg", "quality": _QUALITY, "optimizeForSpeed": True}
    facts = window.tab.top.facts
    try:
        reply = await window.ask(window.tab.session.send("Page.captureScreenshot", request))
    except (Interrupted, Error):
        return None
    picture = base64.b64decode(reply["data"])
    if not facts or (not hide and facts["density"] == 1):
        return picture
    return _retouch(picture, (facts["width"], facts["height"]), hide)


def _retouch(picture: bytes, size: tuple[int, int], hide: Sequence[Bounds]) -> bytes:
    from PIL import Image, ImageDraw  # Few screenshots need it.

    image, out = Image.open(io.BytesIO(picture)).resize(size), io.BytesIO()
    for box in hide:
        corners = (box.x - _MARGIN, box.y - _MARGIN, box.x + box.width + _MARGIN, box.y + box.height + _MARGIN)
        ImageDraw.Draw(image).rectangle(corners, "black")
    image.save(out, "JPEG", quality=_QUALITY)
    return out.getvalue()
