"""A company's network: a proxy, credentials and headers for its sites, and its own certificate authority."""

import contextlib
import re
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, Error

from tandem_browser.options import BrowserOptions
from tandem_core.errors import BackendError, UsageError
from tandem_core.plan import PLACEHOLDER
from tandem_core.secrets import Secrets
from tandem_core.spellings import Secret

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)
_CARRIES_A_SECRET = re.compile(r"auth|token|key|secret|cookie|session|pass|jwt|signature", re.IGNORECASE)
_SHORTEST_MASKED_ANYWHERE = 8


class CompanyNetwork:
    """The options with their `{{NAME}}`s read from the environment. Making one masks every credential in them."""

    def __init__(self, options: BrowserOptions, secrets: Secrets) -> None:
        self._options = options
        self._secrets = secrets
        self.proxy = self._proxy(options.proxy) if options.proxy else None
        self.http_credentials = self._http_credentials(options.http_credentials) if options.http_credentials else None
        self._headers = dict(map(self._header, options.headers))

    def _filled(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: self._secrets.add(found[1]), text)

    def _mask(self, name: str, written: str, between: tuple[str, str]) -> None:
        """A short value may be an everyday word, so it is masked only where it stands in the option."""
        if written and not PLACEHOLDER.search(written):
            is_short = len(written) < _SHORTEST_MASKED_ANYWHERE
            name = self._secrets.name_for(written, name)
            self._secrets.learn(Secret(name, written, between=between if is_short else None))

    def _proxy(self, written: str) -> dict[str, str]:
        scheme, _, rest = written.rpartition("://")
        login, _, server = rest.rpartition("@")
        user, _, password = login.partition(":")
        self._mask("PROXY_PASSWORD", password, (f"{user}:", "@"))
        proxy = {"server": f"{scheme or 'http'}://{server}", "bypass": ",".join(self._options.proxy_bypass)}
        if login:
            proxy |= {"username": self._filled(unquote(user)), "password": self._filled(unquote(password))}
        return proxy

    def _http_credentials(self, written: str) -> dict[str, str]:
        user, _, password = written.partition(":")
        self._mask("HTTP_PASSWORD", password, (f"{user}:", ""))
        credentials = {"username": self._filled(user), "password": self._filled(password)}
        # A page may echo the header that carries them.
        self._mask("HTTP_CREDENTIALS", b64encode(":".join(credentials.values()).encode()).decode(), ("Basic ", ""))
        return credentials | {"origin": origin_of(self._options.sites[0])}

    def _header(self, written: str) -> tuple[str, str]:
        name, _, value = (part.strip() for part in written.partition(":"))
        if _CARRIES_A_SECRET.search(name):
            credential = value.removeprefix("Bearer ").removeprefix("Basic ")
            self._mask(re.sub(r"\W", "_", name).upper(), credential, (written.removesuffix(credential), ""))
        return name, self._filled(value)

    async def send_headers(self, browser: Browser) -> None:
        """Add the headers to each request for the listed sites.

        Playwright's own would go to every host that a page loads from or redirects to. The browser asks at each hop.
        """
        if not self._headers:
            return
        session = await browser.new_browser_cdp_session()
        replaced = {name.lower() for name in self._headers}

        async def add_headers(event: dict[str, Any]) -> None:
            own = {name: value for name, value in event["request"]["headers"].items() if name.lower() not in replaced}
            headers = [{"name": name, "value": value} for name, value in (own | self._headers).items()]
            with contextlib.suppress(Error):  # The page has given the request up.
                await session.send("Fetch.continueRequest", {"requestId": event["requestId"], "headers": headers})

        session.on("Fetch.requestPaused", add_headers)
        patterns = [{"urlPattern": f"{origin_of(site)}/*"} for site in self._options.sites]
        await session.send("Fetch.enable", {"patterns": patterns})


def origin_of(site: str) -> str:
    """As the browser writes it, without a default port."""
    parts = urlsplit(site)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def trust_authority(certificates: Path, home: Path) -> None:
    """Make `home` a home folder in which Chromium finds these authorities. It still checks names and dates."""
    try:
        found = _CERTIFICATE.findall(certificates.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read executor.ca_certificate, {certificates}: {error.strerror}.") from error
    if not found:
        raise UsageError(f"{certificates} holds no certificate in PEM form, which executor.ca_certificate needs.")
    if not shutil.which("certutil"):
        raise BackendError("executor.ca_certificate needs certutil. Install libnss3-tools or nss-tools.")
    database = home / ".pki/nssdb"
    database.mkdir(parents=True)
    _certutil(database, "-N", "--empty-password")
    for number, certificate in enumerate(found):
        _certutil(database, "-A", "-a", "-t", "C,,", "-n", f"authority {number}", given=certificate)


def _certutil(database: Path, *arguments: str, given: bytes = b"") -> None:
    done = subprocess.run(
        ["certutil", "-d", f"sql:{database}", *arguments], input=given, capture_output=True, timeout=60
    )
    if done.returncode:
        raise UsageError(f"Cannot use executor.ca_certificate: {done.stderr.decode(errors='replace').strip()}")
