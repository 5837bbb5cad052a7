"""What the transport must know of a service: where it lives, which key it takes and how it reports trouble."""

import ipaddress
import json
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import urlsplit

from attrs import frozen

from tandem_core.errors import BackendError, UsageError
from tandem_core.secrets import Secrets
from tandem_http.options import RemoteOptions

__all__ = ["Fault", "Kind", "Service", "ServiceError", "dig", "is_loopback", "judge_status", "reason_in"]

Kind = Literal[
    "busy",  # passes by itself: try again soon
    "rate",  # a rate limit: try again after longer
    "key",
    "request",  # a different request might be accepted
    "fatal",
]


@frozen
class Fault:
    """What went wrong with a request. Only the kinds `busy` and `rate` are retried."""

    kind: Kind
    reason: str


class ServiceError(BackendError):
    """A request has failed for good. Build one with `Transport.error`, which masks secrets."""

    def __init__(self, message: str, fault: Fault, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.status = status
        self.retry_after = retry_after

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.fault, self.status, self.retry_after)


def dig(data: Any, *path: str | int) -> Any:
    """The value at `path` in a JSON value of any shape, or None."""
    try:
        for step in path:
            data = None if isinstance(data, str) else data[step]
    except (LookupError, TypeError):
        return None
    return data


def reason_in(body: Any) -> str:
    """The server's own words, from any of the usual shapes of an error."""
    said = dig(body, "error", "message") or dig(body, "error") or dig(body, "detail") or dig(body, "message") or body
    if isinstance(said, list) and all(dig(item, "msg") for item in said):
        # A validation report. Its `input` repeats the request, which would drown the reason.
        return "; ".join(f"{json.dumps(item.get('loc'))} {item['msg']}" for item in said)
    return said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)


def judge_status(status: int, body: Any) -> Fault | None:
    """Plain HTTP's meaning of a reply."""
    if 200 <= status < 300:
        return None
    kinds: dict[int, Kind] = {400: "request", 401: "key", 403: "key", 408: "busy", 413: "request", 415: "request"}
    kinds |= {422: "request", 429: "rate", 501: "request"}
    return Fault(kinds.get(status, "busy" if status >= 500 else "fatal"), reason_in(body))


def is_loopback(host: str | None) -> bool:
    """Whether the host is this machine."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@frozen
class Service:
    """A vendor's or a server's facts. A `Transport` makes the requests."""

    name: str
    """As messages call it."""
    section: str
    """The config table that messages point to."""
    urls: tuple[str, ...] = ()
    """Its own addresses, the default first."""
    key_env: str = ""
    """The usual environment variable for its key."""
    needs_key: Literal["always", "at_home", "never"] = "never"
    """When a missing key is an error. `at_home` means at one of its own `urls`."""
    judge: Callable[[int, Any], Fault | None] = judge_status
    """From a reply's status and body to its fault, or None if it is a success."""
    key_advice: str = ""
    """Added to the message when the key is refused."""

    def url(self, options: RemoteOptions) -> str:
        """The user's `base_url`, or else the default address."""
        if not (options.base_url or self.urls):
            raise UsageError(f"{self.name} needs an address. Add --set {self.section}.base_url=URL.")
        return (options.base_url or self.urls[0]).strip()

    def is_home(self, url: str) -> bool:
        """Whether the address is on one of the service's own hosts."""
        return urlsplit(url.lower())[:2] in [urlsplit(own)[:2] for own in self.urls]

    def key_variable(self, options: RemoteOptions) -> str:
        """The usual key goes to the service's own hosts and to this machine, and elsewhere only when it is named."""
        if options.api_key_env is not None:
            return options.api_key_env
        url = self.url(options)
        if self.is_home(url) or is_loopback(urlsplit(url).hostname):
            return self.key_env
        if self.needs_key == "always":
            raise UsageError(
                f"{self.key_env} is not sent to {urlsplit(url).netloc}, which is not an address of {self.name}. "
                f'Set {self.section}.api_key_env to the variable that holds the key for it, or to "" for no key.'
            )
        return ""

    def key(self, options: RemoteOptions, secrets: Secrets) -> str | None:
        """The key to send, which is masked from now on. Raises UsageError if one is needed and missing."""
        name = self.key_variable(options)
        key = secrets.api_key(name) if name else None
        needed = self.needs_key == "always" or (self.needs_key == "at_home" and self.is_home(self.url(options)))
        if name and not key and (needed or options.api_key_env):
            message = f"{self.name} needs an API key. Export it as {name}, then run again."
            if self.needs_key == "at_home":
                message += f" For a server of your own, add --set {self.section}.base_url=URL."
            raise UsageError(message)
        if key and not (key.isascii() and key.isprintable()):
            raise UsageError(f"{name} holds a character that no API key has, such as a curly quote. Export it again.")
        return key
