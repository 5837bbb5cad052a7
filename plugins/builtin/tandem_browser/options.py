"""The options of the `browser` executor."""

import re

from attrs import field, frozen
from attrs.validators import ge, gt, le

from tandem_core.options import HARMLESS


@frozen
class BrowserOptions:
    headless: bool = field(default=True, metadata=HARMLESS)
    executable: str | None = None
    """The browser's program. Without it, a system Chromium or Chrome, or else Playwright's own."""
    viewport: str = field(default="1280x800", metadata=HARMLESS)
    locale: str | None = field(default=None, metadata=HARMLESS)
    profile: str | None = None
    """A profile folder, which keeps logins from run to run."""
    storage_state: str | None = None
    """A file of cookies and local storage, as Playwright saves it, to start from."""
    attach: str | None = None
    """The debugging address of a running browser, such as http://127.0.0.1:9222."""
    sandbox: bool = True
    """Chromium's sandbox. It cannot run for root, so there it is off."""
    navigation_timeout_seconds: float = field(default=30.0, validator=[gt(0), le(3600)], metadata=HARMLESS)
    script_timeout_seconds: float = field(default=20.0, validator=[gt(0), le(3600)], metadata=HARMLESS)
    """How long a page may go without answering."""
    download_timeout_seconds: float = field(default=120.0, validator=[gt(0), le(3600)], metadata=HARMLESS)
    max_nodes: int = field(default=30_000, validator=ge(10))
    """For each frame. Past it, only what is on the screen is added to the tree."""

    def __attrs_post_init__(self) -> None:
        if not re.fullmatch(r"[1-9]\d{1,3}x[1-9]\d{1,3}", self.viewport):
            raise ValueError(f"viewport must be a width and a height such as 1280x800, not {self.viewport!r}")
        login_sources = [source for source in (self.profile, self.storage_state, self.attach) if source]
        if len(login_sources) > 1:
            raise ValueError("set only one of profile, storage_state and attach")

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.viewport.split("x")
        return int(width), int(height)
