"""Reading users' text files, and writing records so that a crash never leaves half of one."""

import hashlib
import json
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tandem_core.errors import UsageError
from tandem_core.protocol import FileRef

MAX_TEXT_BYTES = 1_000_000
MAX_KEY_DEPTH = 200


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


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A file to write, which then takes the place of `path`: whole or not at all.

    A link stays a link, and an existing file keeps its permissions.
    """
    path = path.resolve()
    draft = path.with_name(f".{path.name[:40]}.{os.getpid()}.{threading.get_ident()}")
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def replace_file(path: Path, data: bytes) -> None:
    with drafting(path) as draft:
        draft.write_bytes(data)


def write_json(path: Path, data: Any) -> None:
    replace_file(path, encode(data, indent=2))


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole rows of a JSONL record. A row that a crash cut short is left out."""
    if path.exists():
        with path.open("rb") as file:
            yield from (json.loads(line) for line in file if line.endswith(b"\n"))
