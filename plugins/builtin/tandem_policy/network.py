"""The user's own network: which addresses are on it, and which of those a model may reach."""

import ipaddress
import re
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import monotonic
from urllib.parse import unquote

from attrs import evolve

from tandem_core.protocol import Bounds, Node, View
from tandem_policy.sites import PORTS, HostPattern, site

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
LOOKUP_SECONDS = 5.0
REMEMBER_SECONDS = 30.0

_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:localhost|local|localdomain|internal|lan|home\.arpa)")
_WRITTEN = re.compile(
    r"https?://(?:[^\s/@]*@)?(?:\[[0-9a-f:.]+\]|[a-z0-9_.%-]+)(?::\d+)?"
    r"|(?<![a-z0-9@./-])(?:(?:\[[0-9a-f:.]+\]|[a-z0-9-]+(?:\.[a-z0-9-]+)+|localhost)(?::\d+)?|[a-z][a-z0-9-]*:\d{2,5})"
    r"(?![a-z0-9@])",
    re.IGNORECASE,
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.ip_network("::/96")
_PROXY_POOL = ipaddress.ip_network("198.18.0.0/15")
"""Some proxies answer every name with an address from here."""


def resolve(host: str) -> list[str]:
    """The addresses of a name. Behind a proxy it may have none."""
    found: list[str] = []

    def look_up() -> None:
        with suppress(OSError, UnicodeError):
            found.extend(str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))

    thread = threading.Thread(target=look_up, name="tandem-lookup", daemon=True)  # getaddrinfo takes no timeout.
    thread.start()
    thread.join(LOOKUP_SECONDS)
    if thread.is_alive():
        raise TimeoutError(host)
    return found


def _literal(host: str) -> Address | None:
    """Browsers also take `127.1`, `0x7f.1`, `0177.0.0.1` and `2130706433`."""
    with suppress(ValueError):
        return ipaddress.ip_address(host)
    with suppress(OSError):
        return ipaddress.IPv4Address(socket.inet_aton(re.sub(r"0x(?=\.|$)", "0", host)))
    return None


def _is_private(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        embedded = address.ipv4_mapped or address.sixtofour
        if address in _NAT64 or address in _IPV4_COMPATIBLE:
            embedded = ipaddress.IPv4Address(address.packed[-4:])
        if embedded or address.is_site_local:
            return embedded is None or _is_private(embedded)
    return not address.is_global or address.is_multicast


def _server(url: str) -> tuple[str, int] | None:
    """The host and port that a browser would connect to, in one spelling."""
    parts = re.match(r"(https?):[/\\]*(?:[^/\\?#]*@)?([^/\\?#]*)", re.sub(r"[\t\r\n]", "", url), re.IGNORECASE)
    host = unquote(parts[2]) if parts else ""
    found = site(f"{parts[1]}://{host}") if parts and not re.search(r"[/\\?#@%]", host) else None
    if found is None:
        return None
    name = found[1].lower().removesuffix(".")
    return str(_literal(name) or name), found[2]


def _written_in(words: str) -> list[str]:
    return [address if "://" in address else f"http://{address}" for address in _WRITTEN.findall(words)]


def is_written(url: str, words: str) -> bool:
    return _server(url) in set(map(_server, _written_in(words))) - {None}


def is_loopback(url: str) -> bool:
    host, _ = _server(url) or ("", 0)
    address = _literal(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


class Network:
    """`patterns` are the private hosts that the user's settings allow."""

    def __init__(self, patterns: Iterable[HostPattern], resolver: Callable[[str], list[str]]) -> None:
        self._patterns = list(patterns)
        self._resolver = resolver
        self._named: set[tuple[str, int]] = set()
        self._looked_up: dict[str, tuple[float, bool]] = {}

    def forget(self) -> None:
        self._named.clear()

    def allow(self, url: str) -> None:
        if server := _server(url):
            host, port = server
            # A site may send its visitors from http to https.
            self._named |= {(host, other) for other in PORTS.values()} if port in PORTS.values() else {server}

    def allow_written(self, words: str) -> None:
        for address in _written_in(words):
            self.allow(address)

    def objection(self, url: str) -> str:
        """Why a model needs approval to go there, or nothing."""
        url = re.sub(r"(?i)^(\s*(view-source|blob|filesystem):)+", "", url).strip()
        if not re.match(r"https?:", url, re.IGNORECASE):
            return ""
        server = _server(url)
        if server is None:
            # A host that a secret is masked in is the user's own.
            return "" if re.match(r"[^/]*//[^/]*\{\{", url) else f"it is not certain where {url[:100]!r} leads"
        if server in self._named or any(pattern.matches(url) for pattern in self._patterns):
            return ""
        host, port = server
        try:
            if not self._is_private(host):
                return ""
        except TimeoutError:
            return f"the name {host} could not be looked up in time, so it may be on your own network"
        place = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        return f"{place} is a private address that you did not name, in the instruction or in policy.private_hosts"

    def _is_private(self, host: str) -> bool:
        if address := _literal(host):
            return _is_private(address)
        if _LOCAL_NAME.fullmatch(host):
            return True
        when, private = self._looked_up.get(host, (None, False))
        if not private and (when is None or monotonic() - when > REMEMBER_SECONDS):
            addresses = (ipaddress.ip_address(text) for text in self._resolver(host))
            private = any(_is_private(address) and address not in _PROXY_POOL for address in addresses)
            self._looked_up[host] = monotonic(), private
        return private

    def withhold(self, view: View) -> tuple[View, list[Bounds]]:
        """The view without the pages and frames that a model may not reach, and where a screenshot shows them."""
        tabs = tuple(evolve(tab, title="") if self.objection(tab.url) else tab for tab in view.tabs)
        if reason := self.objection(view.url):
            whole = Bounds(0, 0, view.width, view.height)
            notice = Node("withheld", "text", f"This page is not shown: {reason}", whole)
            return evolve(view, nodes=(notice,), title="", tabs=tabs, focused=None, truncated=True), [whole]
        frames = {node.id: node for node in view.nodes if node.role == "iframe" and self.objection(node.url)}
        if not frames:
            return (view if tabs == view.tabs else evolve(view, tabs=tabs)), []
        frame_of: dict[str | None, str] = {frame: frame for frame in frames}
        nodes = []
        for node in view.nodes:
            if node.parent in frame_of:
                frame_of[node.id] = frame_of[node.parent]
            elif node.id in frames:
                nodes.append(evolve(node, name=f"This frame is not shown: {self.objection(node.url)}"))
            else:
                nodes.append(node)
        focused = frame_of.get(view.focused, view.focused)
        view = evolve(view, nodes=tuple(nodes), tabs=tabs, focused=focused, truncated=True)
        return view, [frame.bounds for frame in frames.values()]
