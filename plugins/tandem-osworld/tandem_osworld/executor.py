"""The `osworld` executor: a guest's screen and its shell."""

import io
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve
from PIL import Image, ImageDraw

from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.protocol import Bounds, CliAction, GuiAction, Receipt, View, WaitAction
from tandem_core.task import Start
from tandem_osworld.gestures import Unsupported, to_code
from tandem_osworld.guest import Guest
from tandem_osworld.markup import BadTree, parse
from tandem_osworld.plugin import GuestOptions
from tandem_osworld.tree import read_tree

FRESH_SECONDS = 1.0
"""An action on an older view waits for a new one, which costs a second or more."""
POLL_SECONDS = 0.5
MENU_BAR = 40
"""LibreOffice reports its widgets too high, by at most this many pixels."""


def view_of(xml: str, size: tuple[int, int]) -> View:
    try:
        return evolve(read_tree(xml), width=size[0], height=size[1])
    except BadTree as error:
        raise BackendError(f"The guest's accessibility tree {error}.") from error


def save_picture(png: bytes, stem: Path, hide: Sequence[Bounds]) -> Path:
    path = stem.with_name(f"{stem.name}.png")
    if hide:
        picture = Image.open(io.BytesIO(png))
        for box in hide:
            ImageDraw.Draw(picture).rectangle((box.x, box.y, box.x + box.width, box.y + box.height), "black")
        picture.save(path, compress_level=1)
    else:
        path.write_bytes(png)
    return path


class GuestExecutor:
    capabilities = Capabilities(surface="desktop")

    def __init__(self, options: GuestOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._guest: Guest | None = None
        self._view = View()
        self._seen_at = 0.0
        self._size = (0, 0)
        self._xml = ""

    def connect(self, base_url: str, disposable: bool) -> Guest:
        """Work on this guest from now on."""
        self.close()
        guest = Guest(base_url, self._options.timeout_seconds)
        self._guest = guest
        self._size = guest.size()
        self._context.workspace.disposable = disposable
        return guest

    def _connected(self) -> Guest:
        return self._guest or self.connect(self._options.base_url, self._options.disposable)

    def start(self, start: Start) -> None:
        if start.tree:
            raise UsageError("A guest starts where it is, or with --app or --url. A saved tree needs osworld/tree.")
        self._connected()
        if opening := start.app or start.url:
            receipt = self.execute(GuiAction("open", text=opening))
            if receipt.status != "delivered":
                raise BackendError(f"Cannot open {opening} in the guest: {receipt.message}")

    def observe(self) -> View:
        xml = self._connected().tree()
        self._view = view_of(xml, self._size)
        self._xml = xml
        self._seen_at = time.monotonic()
        return self._view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        return save_picture(self._connected().screenshot(), stem, [*hide, *self._secret_places()])

    def _secret_places(self) -> Iterator[Bounds]:
        """The view leaves out the windows in the background, which a screenshot shows."""
        for element in parse(self._xml).walk() if self._xml else ():
            text = f"{element.name}\n{element.text}"
            if element.bounds and self._context.secrets.mask(text) != text:
                yield evolve(element.bounds, height=element.bounds.height + MENU_BAR)

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        if isinstance(request, CliAction):
            return self._connected().run(request)
        if isinstance(request, WaitAction):
            time.sleep(min(request.seconds, POLL_SECONDS))
            return Receipt("delivered")
        if request.target and time.monotonic() - self._seen_at > FRESH_SECONDS:
            self.observe()
        try:
            code = to_code(request, self._view)
        except Unsupported as reason:
            return Receipt("rejected", str(reason))
        receipt = self._connected().perform(code)
        self._seen_at = 0.0
        time.sleep(self._options.pause_seconds)
        return receipt

    def close(self) -> None:
        guest = self._guest
        self._guest = None
        if guest:
            guest.close()
