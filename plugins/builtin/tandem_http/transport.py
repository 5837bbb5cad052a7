"""JSON over HTTP, within a deadline and a size limit, with retries."""

import contextlib
import json
import math
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import httpx2

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_http.options import RemoteOptions
from tandem_http.service import Fault, Service, ServiceError, is_loopback, reason_in

__all__ = ["Transport"]

MAX_REPLY_BYTES = 8 << 20
CONNECT_SECONDS = 10.0
MAX_BACKOFF_SECONDS = 30.0


def retry_after(headers: httpx2.Headers) -> float | None:
    """The seconds that the server asks to be left alone for."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with contextlib.suppress(ValueError, OverflowError):
            value = headers.get(name, "")
            date = parsedate_tz(value)
            wait = mktime_tz(date) - time.time() if date else float(value) * unit
            if math.isfinite(wait):
                return max(0.0, wait)
    return None


def _backoff(error: ServiceError, attempt: int) -> float:
    """The seconds to wait after this attempt."""
    if error.fault.kind == "rate" and error.retry_after is None:
        seconds = 3.0 ** (attempt - 1)  # Rate limits count by the minute, so their waits grow faster.
    else:
        seconds = 0.5 * 2.0 ** (attempt - 1)
    with_jitter = min(seconds, MAX_BACKOFF_SECONDS) * random.uniform(1, 1.1)
    return max(error.retry_after or 0.0, round(with_jitter, 2))


class Transport:
    """One service's connection, kept open between calls. A missing key is an error as soon as it is built."""

    def __init__(self, service: Service, options: RemoteOptions, context: Context, endpoint: str) -> None:
        """`base_url` may already end in `endpoint` or in the start of it, as pasted addresses do."""
        self._service = service
        self._options = options
        self._context = context
        parts = urlsplit(service.url(options))
        root = parts.path.rstrip("/").removesuffix(endpoint).removesuffix(endpoint.rpartition("/")[0])
        self._root = parts._replace(path=root, fragment="")
        self._endpoint = endpoint
        self._key = service.key(options, context.secrets)
        self._client = self._connect()

    def post(self, body: Any) -> Any:
        """Send JSON to the endpoint and return the reply's JSON. Raises ServiceError once retrying cannot help."""
        return self._call("POST", self._endpoint, json.dumps(body).encode())

    def wait_for(self, path: str, ready: Callable[[Any], bool]) -> None:
        """Get `path` until its body is `ready`, as often as any request is tried."""
        self._call("GET", path, None, ready)

    def close(self) -> None:
        self._client.close()

    def error(self, fault: Fault, advice: str = "", status: int = 0, wait: float | None = None) -> ServiceError:
        """An error that names the service. The server's words are masked, then cut to one printable line."""
        words = " ".join(self._context.secrets.mask(fault.reason[:20_000]).split())
        said = "".join(filter(str.isprintable, words))[:500].rstrip(".") or "no reason given"
        code = f" (HTTP {status})" if status >= 300 else ""
        message = f"{self._service.name} at {self._root.netloc}{code}: {said}. {advice}".rstrip()
        return ServiceError(message, Fault(fault.kind, said), status, wait)

    def _connect(self) -> httpx2.Client:
        direct = self._options.bypass_proxy or is_loopback(self._root.hostname)
        headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "tandem"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            # A transport of our own turns off the environment's proxies and keeps its certificates.
            return httpx2.Client(headers=headers, transport=httpx2.HTTPTransport() if direct else None)
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            raise UsageError(
                f"The environment's proxy or certificate settings cannot be used ({type(error).__name__}). "
                f"Correct them, or add --set {self._service.section}.bypass_proxy=true."
            ) from error

    def _call(self, method: str, path: str, content: bytes | None, ready: Callable[[Any], bool] | None = None) -> Any:
        url = self._root._replace(path=self._root.path + path).geturl()
        deadline = time.monotonic() + self._options.timeout_seconds
        attempt = 0
        while True:
            attempt += 1
            try:
                response, data = self._exchange(method, url, content, deadline - time.monotonic())
                body = self._read(url, response, data)
                if ready and not ready(body):
                    raise self.error(Fault("busy", f"it is not ready: {reason_in(body)}"))
                return body
            except ServiceError as error:
                if error.fault.kind not in ("busy", "rate"):
                    raise
                wait = _backoff(error, attempt)
                why_not = self._why_not_retry(attempt, wait, deadline)
                if why_not:
                    error.args = (f"{error} {why_not}",)
                    raise
                self._context.emit("retry", service=self._service.name, reason=error.fault.reason, wait_seconds=wait)
            sleep(wait)

    def _why_not_retry(self, attempt: int, wait: float, deadline: float) -> str:
        if attempt > self._options.retries:
            return "Gave up after 1 attempt." if attempt == 1 else f"Gave up after {attempt} attempts."
        if time.monotonic() + wait >= deadline:
            return f"The next attempt, in {wait:.0f} s, would come after {self._service.section}.timeout_seconds."
        return ""

    def _exchange(self, method: str, url: str, content: bytes | None, seconds: float) -> tuple[httpx2.Response, bytes]:
        """httpx2 limits each read, which a server that drips bytes never exceeds, so a thread does the waiting."""
        outcome: Future[tuple[httpx2.Response, bytes]] = Future()
        client = self._client
        seconds = max(seconds, 0.001)
        timeout = httpx2.Timeout(seconds + 1, connect=CONNECT_SECONDS)

        def fetch() -> None:
            try:
                with client.stream(method, url, content=content, timeout=timeout) as response:
                    data = bytearray()
                    for chunk in response.iter_bytes():
                        data += chunk
                        if len(data) > MAX_REPLY_BYTES:
                            raise self.error(Fault("fatal", f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB"))
                outcome.set_result((response, bytes(data)))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=fetch, name="tandem-http", daemon=True).start()
        section = self._service.section
        try:
            return outcome.result(seconds)
        except (TimeoutError, httpx2.ReadTimeout, httpx2.WriteTimeout):
            self._client = self._connect()
            client.close()  # Ends the thread at its next read.
            late = Fault("fatal", f"timed out after {self._options.timeout_seconds:g} s")
            raise self.error(late, f"Raise {section}.timeout_seconds if it needs longer.") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            passing = isinstance(error, httpx2.TransportError) and "CERTIFICATE_VERIFY" not in str(error)
            fault = Fault("busy" if passing else "fatal", f"cannot be reached: {error or type(error).__name__}")
            raise self.error(fault, f"Check that it is running, and {section}.base_url.") from error

    def _read(self, url: str, response: httpx2.Response, data: bytes) -> Any:
        status = response.status_code
        text = data.decode("utf-8-sig", errors="replace")
        check_url = f"Check {self._service.section}.base_url: the request went to {url.partition('?')[0]}."
        if response.is_redirect:
            moved = Fault("fatal", f"it redirects to {response.headers.get('location', 'another address')}")
            raise self.error(moved, f"Redirects are not followed, so that the key stays put. {check_url}", status)
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            if response.is_success:
                raise self.error(Fault("fatal", f"the reply is not JSON: {text[:5000]!r}"), check_url) from None
            body = text
        if fault := self._service.judge(status, body):
            advice = ""
            if fault.kind == "key":
                advice = self._key_advice()
            elif status in (404, 405):
                advice = check_url
            raise self.error(fault, advice, status, retry_after(response.headers))
        return body

    def _key_advice(self) -> str:
        name = self._service.key_variable(self._options)
        if self._key:
            return f"Check the key in {name}. {self._service.key_advice}"
        if name:
            return f"No key was sent. Export it as {name}."
        return f"No key was sent. Set {self._service.section}.api_key_env to the variable that holds it."
