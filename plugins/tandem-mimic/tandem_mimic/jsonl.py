"""JSON Lines files that people and other tools write."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tandem_core.errors import UsageError
from tandem_core.files import encode, private_file, read_text, replace_file

MAX_BYTES = 500_000_000


def read_objects(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each line's place, for messages, and its object."""
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n"), 1):
        if line.strip():
            where = f"{path} line {number}"
            try:
                data = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{where} is not JSON ({error}). Each line must hold one whole record.") from error
            if not isinstance(data, dict):
                raise UsageError(f"{where} is not a JSON object. Each line must hold one record.")
            yield where, data


def write_objects(path: Path, objects: Iterable[Any], append: bool = False) -> None:
    """Traces and rows quote the user's screens, so only their owner may read them."""
    data = b"".join(map(encode, objects))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not append:
            replace_file(path, data, private=True)
            return
        with private_file(path).open("a+b") as file:
            if file.tell():  # An editor may have saved the last line without its newline.
                file.seek(-1, 2)
                if file.read(1) != b"\n":
                    data = b"\n" + data
            file.write(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
