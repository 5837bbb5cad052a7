"""A request that an action made, and when two requests are the same."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from attrs import define
from playwright.async_api import Request as NetworkRequest

MAX_LABEL_CHARS = 80
MAX_BODY_BYTES = 100_000
WRITING_ADDRESS = r"[/=](delete|remove|destroy|approve|reject|unsubscribe|vote)(\.\w+)?/?([?&]|$)"
"""Older apps write through plain links and GET requests, and say so in the address."""

_IDENTIFYING = re.compile(r"(id|ids|key|name|item|number|slug|path|pk|action|op|cmd)$", re.IGNORECASE)
# What an app makes anew each time it sends the same thing: tokens, form boundaries, times and counters.
_VOLATILE = re.compile(
    r"""
      \d{4}-\d\d-\d\dT[\d:.]+
    | FormBoundary\w+
    | (?:nonce|token|csrf\w*|seq|timestamp|\bts|request_?id|idempotency\w*) "?\s*[:=]\s*"? [^&",}]*
    | (?=[\w-]{0,63}\d) [\w-]{16,}
    | \d{10,}
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_SIGN_IN_ADDRESS = re.compile(r"[/=_.-](log[-_]?(in|on)|sign[-_]?in|sso|saml)(\.\w+|_check)?/?($|&)", re.IGNORECASE)


@define
class Request:
    """The page script's `PageRequest` (page/effects/requests/record.js), or our own record of a form or a page."""

    number: int
    kind: str
    method: str
    url: str
    state: str = "pending"
    """Also `withdrawn`, if the page called it off."""
    body: str = ""
    operation: str = ""
    """The name of a GraphQL operation."""
    serial: int = 0
    version: int = 0
    status: int | None = None
    landed: str = ""
    """Where it was redirected to."""
    by_detour: bool = False
    """It was first redirected to another page."""
    order: int = 0
    """Its place among the answers that its document has had."""
    after: int = 0
    """How many answers its document had had when it was sent."""
    shown: str = ""
    """The texts that showed just before it was rejected."""
    refusal: str = ""
    """The data with which an answer of 200 turned it down."""
    typing: bool = False
    """Typing caused it."""
    foreign: bool = False
    """It goes to another site."""
    keepalive: bool = False
    heeded: bool = False
    """The page has looked at its failure."""
    stopped: bool = False
    """Tandem kept it from being sent."""

    @classmethod
    def for_document(cls, number: int, method: str, url: str, serial: int) -> "Request":
        """A form that is sent, or a page that is loaded. The page that comes back is the server's own answer."""
        writes = method != "GET" or re.search(WRITING_ADDRESS, url, re.IGNORECASE)
        return cls(number, "write" if writes else "load", method, url, serial=serial, heeded=True)

    @property
    def method_and_url(self) -> tuple[str, str]:
        return self.method, self.url

    @property
    def label(self) -> str:
        """Without the query, which may hold what was typed."""
        path = unquote(urlsplit(self.url).path)[:MAX_LABEL_CHARS]
        return " ".join(filter(None, (self.method, path, self.operation)))

    @property
    def is_to_sign_in(self) -> bool:
        parts = urlsplit(self.url)
        return any(_SIGN_IN_ADDRESS.search(part) for part in (parts.path, parts.query))

    @property
    def may_be_to_sign_in(self) -> bool:
        return bool(re.search(r"/(sessions?|auth\w*|tokens?|identity)/?$", urlsplit(self.url).path, re.IGNORECASE))

    @property
    def was_sent_to_sign_in(self) -> bool:
        """A server whose session has expired answers with its sign-in page, and notes where to return to."""
        parts = urlsplit(self.landed)
        returns = re.search(r"\b(next|return|redirect|continue)\w*=", parts.query, re.IGNORECASE)
        return bool(returns and _SIGN_IN_ADDRESS.search(parts.path)) and not self.is_to_sign_in

    def retries(self, earlier: "Request") -> bool:
        """Whether the page is trying the same request again, after the earlier one's answer."""
        if self.serial != earlier.serial or self.body != earlier.body or self.after < earlier.order:
            return False
        if identity(self.method, self.url, "") != identity(earlier.method, earlier.url, ""):
            return False
        # With no data, another query and no look at the answer, the page has rather gone on to its next item.
        return self.url == earlier.url or earlier.heeded or bool(self.body)


def body_of(sent: NetworkRequest) -> str:
    return (sent.post_data_buffer or b"")[:MAX_BODY_BYTES].decode(errors="replace")


def endpoint(method: str, url: str, body: str) -> tuple[str, ...]:
    """Equal for requests of one kind, whatever their data."""
    parts = urlsplit(url)
    graphql = re.search(r'"query"\s*:\s*"(?:\s|\\n)*(\w*\s*\w*)', body) if "graphql" in url.lower() else None
    operation = graphql[1] if graphql else ""
    return method, parts.netloc, parts.path, operation


def identity(method: str, url: str, body: str) -> tuple[object, ...]:
    """Equal for requests that ask for the same thing."""
    named = sorted(pair for pair in parse_qsl(urlsplit(url).query) if _IDENTIFYING.search(pair[0]))
    return endpoint(method, url, body), tuple(named), _VOLATILE.sub("", body)
