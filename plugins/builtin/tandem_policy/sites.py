"""Origins and hosts, read as a browser reads them. What cannot be read for certain matches nothing."""

import re
from collections.abc import Iterator
from urllib.parse import SplitResult, urlsplit

from attrs import frozen

from tandem_core.protocol import Node
from tandem_core.screen import Screen

PORTS = {"http": 80, "https": 443}
SHELL = "shell"
BLANK = ("about:blank", "about:srcdoc")


def split(url: str) -> SplitResult:
    """To a browser a backslash ends the host, so `https://a.org\\@b.org` is on a.org."""
    try:
        return urlsplit(url.strip().replace("\\", "/"))
    except ValueError:
        return SplitResult("invalid", "", url, "", "")


def site(url: str) -> tuple[str, str, int] | None:
    """The scheme, host and port of a web address."""
    parts = split(re.sub(r"(?i)^(\s*(view-source|blob|filesystem):)+", "", url))
    try:
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
    except ValueError:
        return None
    # Python spells these letters as other hosts' ("ss" for "ß"), and browsers do not.
    if parts.scheme not in PORTS or not re.fullmatch(r"[\w.:-]+", host) or re.search("[ßẞς\u200c\u200d]", parts.netloc):
        return None
    return parts.scheme, host, PORTS[parts.scheme] if port is None else port


def origin(url: str) -> str | None:
    """Local pages count as one origin a folder."""
    if found := site(url):
        scheme, host, port = found
        host = f"[{host}]" if ":" in host else host
        return f"{scheme}://{host}" if port == PORTS[scheme] else f"{scheme}://{host}:{port}"
    parts = split(url)
    return f"file://{parts.netloc}{parts.path.rpartition('/')[0]}/" if parts.scheme == "file" else None


def addresses(screen: Screen, node: Node | None) -> Iterator[str]:
    """The page's address and those of the frames around `node`. Without a node, any frame may be meant."""
    if screen.view.surface == "browser":
        yield screen.view.url
        around = (node, *screen.ancestors(node)) if node else screen.nodes
        yield from (frame.url for frame in around if frame.role == "iframe" and frame.url not in BLANK)


def grant(text: str) -> tuple[str, str]:
    """A secret's name and a place, from an entry of `secret_origins`."""
    name, _, where = (part.strip() for part in text.partition("="))
    if where == SHELL or where.startswith("app:"):
        place: str | None = where.casefold()
    else:
        place = origin(where if "://" in where else f"https://{where}")
    if not name or not place:
        raise ValueError("write NAME=https://host, NAME=app:PROGRAM or NAME=shell")
    return name, place


@frozen
class HostPattern:
    host: str
    port: int | None
    subdomains: bool

    @classmethod
    def parse(cls, text: str) -> "HostPattern":
        bare = text.strip().split("://")[-1].rstrip("/")
        url = "http://" + bare.removeprefix("*.")
        if not (found := site(url)) or "/" in bare or "@" in bare:
            raise ValueError("write a host such as example.org, *.example.org or localhost:8000")
        return cls(found[1].rstrip("."), split(url).port, bare.startswith("*."))

    def matches(self, url: str) -> bool:
        if not (found := site(url)):
            return False
        host = found[1].removesuffix(".")
        named = host == self.host or (self.subdomains and host.endswith(f".{self.host}"))
        return named and self.port in (None, found[2])
