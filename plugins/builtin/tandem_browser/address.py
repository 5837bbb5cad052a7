"""What a person types for `--url` or after `open`, as an address."""

import os
import re
from pathlib import Path

from tandem_core.context import Workspace
from tandem_core.errors import UsageError

__all__ = ["resolve"]

_HOST = re.compile(r"(?P<host>\[[0-9a-f:.]+\]|[\w-]+(?:\.[\w-]+)*\.?)(?P<port>:\d+)?(?:[/?#].*)?", re.I | re.S)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):(?!\d+(?:[/?#]|$))", re.I)
_LOCAL = re.compile(r"[\d.]+|\[.*\]|[^.]+|.*\.(?:localhost|local|test)", re.I)
_FILE_SUFFIXES = (".html", ".htm", ".xhtml", ".svg", ".pdf", ".txt", ".json", ".csv", ".xml")


def resolve(text: str, directory: Path | str) -> str:
    """An http, https or file address, or `about:blank`. Anything else raises UsageError.

    A path starts from `directory`. A bare host gets https, or http if it is local or names a port.
    """
    # A browser drops tabs and line breaks anywhere in an address, so they must not hide a scheme.
    text = re.sub(r"[\t\r\n]", "", text).strip().lstrip("\ufeff")
    if not text or re.search(r"[\x00-\x1f\ud800-\udfff]", text):
        raise UsageError(f"{text!r} is not an address. Give one such as https://example.org, or a file's path.")
    scheme = _SCHEME.match(text)
    if scheme:
        name = scheme[1].lower()
        if name not in ("http", "https", "file") and text.lower() != "about:blank":
            raise UsageError(f"Cannot open a {name}: address. Give an http, https or file address, or a path.")
        return name + text[len(name) :]
    url = _as_file(text, directory) or _as_host(text)
    if not url:
        advice = "Give one such as https://example.org, or a path"
        if text.startswith("/"):
            advice = "For a page of a site, write its whole address, from http on"
        raise UsageError(f"{text!r} is neither an address nor a file. {advice}.")
    return url


def _as_file(text: str, directory: Path | str) -> str | None:
    """A `?` or a `#` may be part of the file's name, or begin a query or a fragment."""
    without_query = re.split(r"[?#]", text)[0]
    # A folder named after a site, as a mirror of it is, does not stand for that site.
    may_be_folder = not _HOST.fullmatch(text)
    for path in filter(None, (text, without_query)):
        # Unlike pathlib's, these functions raise nothing for a name that is too long or an unknown ~user.
        file = os.path.abspath(os.path.join(directory, os.path.expanduser(path)))  # noqa: PTH100, PTH111, PTH118
        if os.path.isfile(file) or (may_be_folder and os.path.isdir(file)):  # noqa: PTH112, PTH113
            return Path(file).as_uri() + text.removeprefix(path)
    return None


def _as_host(text: str) -> str | None:
    match = _HOST.fullmatch(text)
    if not match:
        return None
    host = match["host"].lower()
    port = match["port"]
    is_bare_word = "." not in host and not port and host != "localhost" and not host.startswith("[")
    if is_bare_word or host.endswith(_FILE_SUFFIXES):
        return None
    is_secure = port == ":443" if port else not _LOCAL.fullmatch(host)
    return f"https://{text}" if is_secure else f"http://{text}"


def address_of(text: str, workspace: Workspace) -> str | None:
    """What `open TEXT` would show, or None if the browser would refuse it."""
    try:
        return resolve(text, workspace.directory)
    except UsageError:
        return None
