"""Directories, and the fingerprints of what is in them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from attrs import Factory, define

from tandem_agents.git import git, repository_root
from tandem_core.errors import UsageError
from tandem_core.files import file_ref

CACHES = frozenset(
    {".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".venv", "__pycache__", "node_modules"}
)
REPOSITORIES = (".git", ".hg")
OUTPUTS = ("build", "dist")
"""These hold a tool's output in some places, and sources in others."""
BUILD_FILES = ("pyproject.toml", "setup.py", "package.json", "Makefile", "CMakeLists.txt", "build.gradle")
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
    found = real(path)
    if not found.is_dir():
        raise UsageError(f"{found} is not a directory. Create it first.")
    return found


def inside(path: Path, folder: Path) -> bool:
    """Whether `path` is `folder` or below it, also on a file system that ignores letter case."""
    if path.is_relative_to(folder):
        return True
    return folder.exists() and any(part.exists() and part.samefile(folder) for part in (path, *path.parents))


def overlap(one: Path, other: Path) -> bool:
    return inside(one, other) or inside(other, one)


def is_cache(folder: Path) -> bool:
    """Whether a tool can make the folder again. Cargo and others mark theirs, as a virtual environment does."""
    marks = (folder / name for name in ("CACHEDIR.TAG", "pyvenv.cfg"))
    return folder.name in CACHES or any(map(os.path.exists, marks))


def is_generated(folder: Path) -> bool:
    """Whether tools write the folder. Running the tests must not make a review stale."""
    if folder.name in REPOSITORIES or is_cache(folder):
        return True
    if folder.name == "runs":  # The records of Tandem's own runs.
        return any(folder.glob("*/code_version.json"))
    if folder.name not in OUTPUTS:
        return False
    if repository_root(folder.parent):
        ignored = git(folder.parent, "check-ignore", f"{folder.name}/") is not None
        return ignored and not git(folder.parent, "ls-files", folder.name)
    return any((folder.parent / name).exists() for name in BUILD_FILES)


@define
class Generated:
    """Asks `is_generated` once for each folder. The folders above `project` do not count."""

    project: Path
    _known: dict[Path, bool] = Factory(dict)

    def holds(self, path: Path) -> bool:
        for folder in reversed(path.parents):
            if folder not in self._known:
                self._known[folder] = not self.project.is_relative_to(folder) and is_generated(folder)
            if self._known[folder]:
                return True
        return False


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
    for file in (file for path in paths for file in files_below(path, ignore)):
        files.append(file)
        size += file.stat().st_size
        if len(files) > MAX_FILES or size > MAX_BYTES:
            raise UsageError(f"A review covers at most {MAX_FILES} files and {MAX_BYTES >> 20} MB. Name fewer paths.")
    return {str(file): digest for file in files if (digest := content_digest(file))}


def files_below(path: Path, ignore: Path | None = None) -> Iterator[Path]:
    """The files at or below `path`, without generated folders."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        entered = (Path(folder, name) for name in subfolders)
        subfolders[:] = [one.name for one in entered if one != ignore and not is_generated(one)]
        yield from filter(os.path.isfile, (Path(folder, name) for name in names))


def activity(directory: Path) -> int:
    """A number that changes when anything below `directory` is written, without reading any file."""
    total = 0
    for folder, _, names in os.walk(directory):
        for name in (".", *names):
            with suppress(OSError):
                stat = os.lstat(f"{folder}/{name}")
                total += hash((folder, name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    return total
