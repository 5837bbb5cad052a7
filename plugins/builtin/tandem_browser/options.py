"""The options of the `browser` executor."""

import re
import sys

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
    max_rows: int = field(default=20_000, validator=ge(1))
    """A longer table or list is not read whole."""
    max_loads: int = field(default=50, validator=ge(0))
    """How often an endless list is made to load more, before it is taken to have no end."""
    sweep_timeout_seconds: float = field(default=180.0, validator=[gt(0), le(3600)], metadata=HARMLESS)
    """How long scrolling through one list may take."""

    # A company's network. In the first three, `{{NAME}}` is that environment variable.
    proxy: str | None = None
    """Such as http://user:{{PROXY_PASSWORD}}@proxy.example:3128."""
    http_credentials: str | None = None
    """`user:password`, for the first of `sites`."""
    headers: tuple[str, ...] = ()
    """Each as `Name: value`, for `sites`."""
    sites: tuple[str, ...] = ()
    """The only origins that get those."""
    proxy_bypass: tuple[str, ...] = ()
    ca_certificate: str | None = None
    """A PEM file with the certificates of private authorities."""
    user_agent: str | None = None
    timezone: str | None = None
    permissions: tuple[str, ...] = ()
    geolocation: str | None = None
    """Latitude and longitude, as in `59.91, 10.75`."""
    launch_flags: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()
    """Folders of unpacked extensions."""

    def __attrs_post_init__(self) -> None:
        self._check_company_options()
        if not re.fullmatch(r"[1-9]\d{1,3}x[1-9]\d{1,3}", self.viewport):
            raise ValueError(f"viewport must be a width and a height such as 1280x800, not {self.viewport!r}")
        login_sources = [source for source in (self.profile, self.storage_state, self.attach) if source]
        if len(login_sources) > 1:
            raise ValueError("set only one of profile, storage_state and attach")

    def _check_company_options(self) -> None:
        """No message quotes a value that may hold a credential."""
        if (self.headers or self.http_credentials) and not self.sites:
            raise ValueError("headers and http_credentials need sites: the origins that may get them")
        for site in self.sites:
            if not re.fullmatch(r"https?://[\w.:\[\]-]+/?", site, re.ASCII):
                raise ValueError("each of sites must be an origin, such as https://intranet.example")
        if not all(re.fullmatch(r"[\w-]+ *:[^\r\n]*", header) for header in self.headers):
            raise ValueError('each of headers must be written "Name: value"')
        if self.http_credentials and ":" not in self.http_credentials:
            raise ValueError('http_credentials must be written "user:password"')
        if self.geolocation and not re.fullmatch(r"-?[\d.]+, ?-?[\d.]+", self.geolocation):
            raise ValueError(f'geolocation must be written like "59.91, 10.75", not {self.geolocation!r}')
        if self.extensions and self.storage_state:
            raise ValueError("extensions need a profile of their own, so they cannot go with storage_state")
        if self.ca_certificate and sys.platform != "linux":
            raise ValueError("ca_certificate is for Linux. Here the browser trusts the system's certificate store")
        network = (self.proxy, self.http_credentials, self.headers, self.ca_certificate, self.user_agent)
        others = (self.timezone, self.permissions, self.geolocation, self.launch_flags, self.extensions)
        if self.attach and any((*network, *others)):
            raise ValueError("a browser that is attached to keeps its own network settings, so leave those out")

    @property
    def has_profile(self) -> bool:
        """Whether it runs in one lasting context. Extensions load in no other."""
        return bool(self.profile or self.extensions)

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.viewport.split("x")
        return int(width), int(height)
