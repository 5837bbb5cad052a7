"""The text of a PDF that a tab shows. The browser's viewer lets no script look into it, so the file is read."""

import asyncio
import base64
import io
import logging
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from attrs import evolve
from playwright.async_api import Page

from tandem_core.protocol import Node

MAX_BYTES = 30_000_000
MAX_PAGES = 300

# From the cache, so that it is the file that shows, and a one-time address is not used again.
_FETCH = """async (most) => {
    if (document.contentType !== "application/pdf") return null;
    if (location.protocol === "file:") return "";
    const options = location.protocol === "blob:" ? {} : { cache: "force-cache" };
    const blob = await (await fetch(location.href, options)).blob();
    if (blob.size > most) return null;
    return new Uint8Array(await blob.arrayBuffer()).toBase64();
}"""


async def read_pages(page: Page) -> list[str]:
    """The text of each page. Empty if the tab shows no PDF, or one that cannot be read."""
    encoded = await page.evaluate(_FETCH, MAX_BYTES)
    if encoded is None:
        return []
    if encoded:
        return await asyncio.to_thread(_extract, base64.b64decode(encoded))
    file = Path(url2pathname(urlsplit(page.url).path))
    return await asyncio.to_thread(_extract, file.read_bytes()) if file.stat().st_size <= MAX_BYTES else []


def _extract(data: bytes) -> list[str]:
    from pypdf import PdfReader  # Slow to import, and few runs need it.

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            return []
        # A picture may show text that the file does not hold, which an empty text stands for.
        return [text for page in pages for text in (page.extract_text(), *([""] if len(page.images) else []))]
    except Exception:  # A damaged or locked file can raise almost anything. It stays `incomplete`.
        return []


def with_text(nodes: tuple[Node, ...], pages: list[str]) -> tuple[Node, ...]:
    """The viewer's node with a child for each line. It stays `incomplete` if a page is scanned or has pictures."""
    index = next((index for index, node in enumerate(nodes) if node.role == "document"), None)
    if index is None or not pages:
        return nodes
    viewer = nodes[index]
    if all(text.strip() for text in pages):
        viewer = evolve(viewer, states=tuple(state for state in viewer.states if state != "incomplete"))
    lines = [line.strip() for text in pages for line in text.splitlines() if line.strip()]
    # The lines have no place of their own on the screen. They are set out in order, so that they read as a column.
    children = [
        Node(
            f"{viewer.id}/line:{number}",
            "text",
            line,
            evolve(viewer.bounds, y=viewer.bounds.y + 20 * number, height=18),
            viewer.id,
        )
        for number, line in enumerate(lines)
    ]
    return (*nodes[:index], viewer, *children, *nodes[index + 1 :])
