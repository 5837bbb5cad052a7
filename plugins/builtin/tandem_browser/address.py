"""What a person types for `--url` or after `open`, as an address."""

import os
import re
from pathlib import Path

from tandem_core.context import Workspace
from tandem_core.errors import UsageError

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
    if scheme := _SCHEME.match(text):
        name = scheme[1].lower()
        if name not in ("http", "https", "file") and text.lower() != "about:blank":
            raise UsageError(f"Cannot open a {name}: address. Give an http, https or file address, or a path.")
        return name + text[len(name) :]
    name, tail = re.fullmatch(r"([^?#]*)(.*)", text, re.S).groups()  # type: ignore[union-attr]
    host = _HOST.fullmatch(text)
    for path, rest in ((text, ""), (name, tail)):
        file = os.path.abspath(os.path.join(directory, os.path.expanduser(path)))  # noqa: PTH100, PTH111, PTH118
        # A folder named after a site, as a mirror of it is, does not stand for that site.
        if path and (os.path.isfile(file) or (os.path.isdir(file) and not host)):  # noqa: PTH112, PTH113
            return Path(file).as_uri() + rest
    if host and not host["host"].lower().endswith(_FILE_SUFFIXES):
        plain = host["port"] not in (None, ":443") or (not host["port"] and _LOCAL.fullmatch(host["host"]))
        if "." in host["host"] or host["port"] or host["host"].lower() == "localhost" or text[0] == "[":
            return f"{'http' if plain else 'https'}://{text}"
    raise UsageError(f"{text!r} is neither an address nor a file. Give one such as https://example.org, or a path.")


def address_of(text: str, workspace: Workspace) -> str | None:
    """What `open TEXT` would show, or None if the browser would refuse it."""
    try:
        return resolve(text, workspace.directory)
    except UsageError:
        return None
