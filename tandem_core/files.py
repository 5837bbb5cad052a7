"""Reading users' text files, and writing records so that a crash never leaves half of one."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tandem_core.errors import UsageError
from tandem_core.protocol import FileRef

MAX_TEXT_BYTES = 1_000_000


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


def write_json(path: Path, data: Any) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.write_bytes(encode(data, indent=2))
    draft.replace(path)


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole rows of a JSONL record. A row that a crash cut short is left out."""
    if path.exists():
        with path.open("rb") as file:
            yield from (json.loads(line) for line in file if line.endswith(b"\n"))
