"""Replacing a user's file whole or not at all."""

import os
import shutil
from pathlib import Path


def replace_file(path: Path, data: bytes) -> None:
    """A link stays a link, and an existing file keeps its permissions."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
