"""Reading users' text files, and writing records so that a crash never leaves half of one."""

import hashlib
import json
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tandem_core.errors import UsageError
from tandem_core.protocol import FileRef

__all__ = [
    "encode",
    "file_ref",
    "private_file",
    "private_folder",
    "read_lines",
    "read_text",
    "read_toml",
    "replace_file",
    "write_json",
]

MAX_TEXT_BYTES = 1_000_000
MAX_KEY_DEPTH = 200
PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise UsageError(f"{path} is larger than the limit of {limit:,} bytes.")
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        pass
    raise UsageError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib

    text = read_text(path)
    if re.search(rf"(?m)^(?:[^.=\n]*+\.){{{MAX_KEY_DEPTH}}}[^=\n]*[=\]]", text):  # tomllib takes quadratic time on it.
        raise UsageError(f"{path} has a key nested deeper than the limit of {MAX_KEY_DEPTH}.")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        odd = next((c for c in text if c in "“”‘’\u00a0\u3000"), None)
        advice = f" It contains {odd!r}; TOML needs straight quotes and plain spaces." if odd else ""
        raise UsageError(f"{path} is not valid TOML: {error}.{advice}") from error


def file_ref(path: Path) -> FileRef:
    with path.open("rb") as file:
        return FileRef(str(path), hashlib.file_digest(file, "sha256").hexdigest())


def encode(data: Any, indent: int | None = None) -> bytes:
    """One JSON document and a newline. Half a surrogate pair, which a page can hold, becomes `?`."""
    return (json.dumps(data, ensure_ascii=False, indent=indent, default=str) + "\n").encode(errors="replace")


def state_folder() -> Path:
    """Where Tandem keeps what one run has to know of earlier ones."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "tandem"


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can enter, or close one that exists. Its parents are made as usual."""
    path.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    _restrict(path, PRIVATE_FOLDER)
    return path


def private_file(path: Path) -> Path:
    """Make an empty file that only its owner can read, or close one that exists. Call it before writing."""
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT, PRIVATE_FILE))
    _restrict(path, PRIVATE_FILE)
    return path


def _restrict(path: Path, mode: int) -> None:
    with suppress(PermissionError):  # Some file systems have no modes, and only the owner may change one.
        path.chmod(mode)


@contextmanager
def drafting(path: Path, private: bool = False) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`: whole or not at all.

    A link stays a link. An existing file keeps its permissions, unless it is to be `private` to its owner.
    """
    path = path.resolve()
    draft = path.with_name(f".{path.name[:40]}.{os.getpid()}.{threading.get_ident()}")
    try:
        yield private_file(draft) if private else draft
        if path.exists() and not private:
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes, private: bool = False) -> None:
    with drafting(path, private) as draft:
        draft.write_bytes(data)


def write_json(path: Path, data: Any) -> None:
    """Write a record, which is private to its owner."""
    replace_file(path, encode(data, indent=2), private=True)


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole rows of a JSONL record. A row that a crash cut short is left out."""
    if path.exists():
        with path.open("rb") as file:
            yield from (json.loads(line) for line in file if line.endswith(b"\n"))
