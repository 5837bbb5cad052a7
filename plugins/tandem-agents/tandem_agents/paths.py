"""Directories, and the fingerprints of what is in them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tandem_core.errors import UsageError
from tandem_core.files import file_ref

GENERATED = frozenset(
    {".git", ".hg", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".venv", "__pycache__"}
    | {"build", "dist", "node_modules"}
)
"""Folders that tools write. Running the tests must not make a review stale."""
MAX_FILES = 2000
MAX_BYTES = 256 * 2**20


def real(path: str | Path, base: Path = Path()) -> Path:
    """The absolute path, with `~` and every symlink resolved."""
    try:
        found = (base / Path(path).expanduser()).resolve()
        found.exists()  # Raises for a name that is too long, or in a folder that may not be entered.
        return found
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"{str(path)!r} is not a usable path: {error}.") from error


def existing_directory(path: str | Path) -> Path:
    if not (found := real(path)).is_dir():
        raise UsageError(f"{found} is not a directory. Create it first.")
    return found


def inside(path: Path, folder: Path) -> bool:
    """Whether `path` is `folder` or below it, also on a file system that ignores letter case."""
    if path.is_relative_to(folder):
        return True
    return folder.exists() and any(part.exists() and part.samefile(folder) for part in (path, *path.parents))


def overlap(one: Path, other: Path) -> bool:
    return inside(one, other) or inside(other, one)


def content_digest(path: Path) -> str | None:
    """None if no file is there."""
    if not path.is_file():
        return None
    try:
        return file_ref(path).sha256
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def fingerprint(paths: Iterable[Path], ignore: Path) -> dict[str, str]:
    """The digest of each file at or below `paths`, leaving out the folder `ignore`."""
    files: list[Path] = []
    size = 0
    for file in (file for path in paths for file in _files(path, ignore) if file.is_file()):
        files.append(file)
        size += file.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise UsageError(f"A review covers at most {MAX_FILES} files and {MAX_BYTES >> 20} MB. Name fewer paths.")
    return {str(file): digest for file in files if (digest := content_digest(file))}


def _files(path: Path, ignore: Path) -> Iterator[Path]:
    yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if name not in GENERATED and Path(folder, name) != ignore]
        yield from (Path(folder, name) for name in names)


def activity(directory: Path) -> int:
    """A number that changes when anything below `directory` is written, without reading any file."""
    total = 0
    for folder, _, names in os.walk(directory):
        for name in (".", *names):
            with suppress(OSError):
                stat = os.lstat(f"{folder}/{name}")
                total += hash((folder, name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return total
