"""A copy of a directory from before a worker ran, and what differs from it afterwards.

Files are copied, not committed or stashed, so that this holds for ignored files, for folders without git, and for
`.git` itself with its index and stashes. Names are relative to the directory, with forward slashes.
"""

import json
import os
import shutil
import stat
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from attrs import frozen

from tandem_agents.paths import is_cache
from tandem_core.errors import UsageError
from tandem_core.files import file_ref, replace_file

MAX_CACHE_FILES = 1000
MAX_CACHE_BYTES = 50 * 2**20
"""A larger cache, such as node_modules, is watched and not copied."""


class Stat(NamedTuple):
    """Differs after any write, since no program can set a file's ctime."""

    mode: int
    size: int = 0
    modified: int = 0
    changed: int = 0


@frozen
class Version:
    """What is at a path. A file's content is its digest, and a link's is its target."""

    mode: int
    content: str = ""

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


@frozen
class Edit:
    """None means that nothing is at the path."""

    before: Version | None
    after: Version | None

    @property
    def of_a_file(self) -> bool:
        return any(version and not version.is_folder for version in (self.before, self.after))


def _stat(found: os.stat_result) -> Stat:
    if stat.S_ISDIR(found.st_mode):
        return Stat(found.st_mode)
    return Stat(found.st_mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def scan(directory: Path) -> dict[str, Stat]:
    """Every file, link and folder below `directory`. Links are not followed."""
    found = {}
    folders = [""]
    while folders:
        prefix = folders.pop()
        with suppress(OSError), os.scandir(directory / prefix) as entries:
            for entry in entries:
                with suppress(OSError):
                    about = _stat(entry.stat(follow_symlinks=False))
                    if stat.S_IFMT(about.mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
                        found[prefix + entry.name] = about
                    if stat.S_ISDIR(about.mode):
                        folders.append(f"{prefix}{entry.name}/")
    return found


def version_of(path: Path) -> Version | None:
    try:
        mode = path.lstat().st_mode
    except OSError:
        return None
    if stat.S_ISLNK(mode):
        return Version(mode, str(path.readlink()))
    try:
        return Version(mode, file_ref(path).sha256 if stat.S_ISREG(mode) else "")
    except OSError:
        return Version(mode, "unreadable")


def holder(name: str, folders: Container[str]) -> str | None:
    """The outermost of `folders` that is `name` or has it inside."""
    prefixes = accumulate(name.split("/"), lambda folder, part: f"{folder}/{part}")
    return next((prefix for prefix in (".", *prefixes) if prefix in folders), None)


def below(name: str, folders: Container[str]) -> bool:
    return holder(name, folders) is not None


def is_git_object(name: str) -> bool:
    return ".git/" in name and "/objects/" in name.partition(".git")[2] and "/objects/info/" not in name


def too_costly(directory: Path, listing: Mapping[str, Stat], excluded: Iterable[str] = ()) -> set[str]:
    """What to leave out of a copy: large caches, and what the user has excluded."""
    left_out = {name for pattern in excluded for name in listing if fnmatch(name, pattern.rstrip("/"))}
    for folder in [name for name, about in listing.items() if stat.S_ISDIR(about.mode)]:
        if not below(folder, left_out) and "__pycache__" not in folder and is_cache(directory / folder):
            sizes = [about.size for name, about in listing.items() if name.startswith(f"{folder}/")]
            if len(sizes) > MAX_CACHE_FILES or sum(sizes) > MAX_CACHE_BYTES:
                left_out.add(folder)
    return left_out


def refuse_if_too_large(listing: Mapping[str, Stat], wanted: Callable[[str], bool], max_megabytes: float) -> None:
    sizes: Counter[str] = Counter()
    for name, about in listing.items():
        if wanted(name) and not is_git_object(name):
            sizes[name.partition("/")[0]] += about.size
    if sizes.total() > max_megabytes * 2**20:
        largest = ", ".join(f"{name} ({size >> 20} MB)" for name, size in sizes.most_common(3))
        raise UsageError(
            f"The directory holds {sizes.total() >> 20} MB, more than agents.max_backup_mb. The largest parts are "
            f"{largest}. Choose a narrower directory, raise the limit, or name parts in agents.backup_exclude."
        )


@frozen
class Backup:
    directory: Path
    folder: Path

    @property
    def _manifest(self) -> Path:
        return self.folder / "manifest.json"

    def copy_of(self, name: str) -> Path:
        return self.folder / "before" / name

    def take(self, listing: Mapping[str, Stat], wanted: Callable[[str], bool]) -> None:
        """Copy the files that are wanted. The others are only watched."""
        stats = dict(listing)
        uncopied = []
        self.folder.mkdir(parents=True)
        for name, about in listing.items():
            if stat.S_ISDIR(about.mode):
                continue
            if not wanted(name):
                uncopied.append(name)
                continue
            try:
                self._copy(name)
                stats[name] = _stat((self.directory / name).lstat())  # A hard link changes the ctime.
            except FileNotFoundError:
                del stats[name]
            except PermissionError:
                uncopied.append(name)
        replace_file(self._manifest, json.dumps({"stats": stats, "uncopied": uncopied}).encode())

    def _copy(self, name: str) -> None:
        source = self.directory / name
        copy = self.copy_of(name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if is_git_object(name) and not source.is_symlink():
            with suppress(OSError):  # Git never rewrites an object, so a link will do, as in a local clone.
                copy.hardlink_to(source)
                return
        shutil.copy2(source, copy, follow_symlinks=False)

    def compare(self, listing: Mapping[str, Stat], wanted: Callable[[str], bool]) -> tuple[dict[str, Edit], list[str]]:
        """The edits to wanted paths, and the names of changed paths that have no copy."""
        manifest = json.loads(self._manifest.read_bytes())
        stats = {name: Stat(*about) for name, about in manifest["stats"].items()}
        uncopied = set(manifest["uncopied"])
        edits = {}
        not_kept = []
        for name in sorted(stats.keys() | listing.keys()):
            if stats.get(name) == listing.get(name) or (name in listing and is_git_object(name)):
                continue
            if name in uncopied or not wanted(name):
                not_kept.append(name)
                continue
            before = None
            if name in stats:
                is_folder = stat.S_ISDIR(stats[name].mode)
                before = Version(stats[name].mode) if is_folder else version_of(self.copy_of(name))
            after = version_of(self.directory / name) if name in listing else None
            if before != after:
                edits[name] = Edit(before, after)
        return edits, not_kept

    def keep_only(self, names: Iterable[str]) -> None:
        """Drop the copies of all that did not change."""
        kept = set(names)
        for name, about in sorted(scan(self.copy_of("")).items(), reverse=True):
            with suppress(OSError):  # A folder that still holds a copy stays.
                if stat.S_ISDIR(about.mode):
                    self.copy_of(name).rmdir()
                elif name not in kept:
                    self.copy_of(name).unlink()
        self._manifest.unlink(missing_ok=True)

    def put_back(self, name: str, version: Version | None, aside: Path) -> None:
        """Make the path what it was. Whatever is in the way moves below `aside`, so that this loses nothing."""
        path = self.directory / name
        if version:
            for parent in reversed(PurePosixPath(name).parents[:-1]):
                self._make_folder(str(parent), aside)
        elif path.parent.resolve() != path.parent:
            return  # A link has taken a folder's place, and leads to files that are not the task's.
        if version and version.is_folder:
            self._make_folder(name, aside)
            path.chmod(stat.S_IMODE(version.mode))
            return
        if version and not os.path.lexists(self.copy_of(name)):
            raise FileNotFoundError(f"the copy {self.copy_of(name)} is gone")
        self._set_aside(name, aside)
        if version:
            shutil.copy2(self.copy_of(name), path, follow_symlinks=False)

    def _make_folder(self, name: str, aside: Path) -> None:
        path = self.directory / name
        if path.is_symlink() or not path.is_dir():
            self._set_aside(name, aside)
            path.mkdir()

    def _set_aside(self, name: str, aside: Path) -> None:
        path = self.directory / name
        if os.path.lexists(path):
            if not os.access(path.parent, os.W_OK):
                path.parent.chmod(path.parent.stat().st_mode | stat.S_IRWXU)
            (aside / name).parent.mkdir(parents=True, exist_ok=True)
            place = aside / name
            while os.path.lexists(place):
                place = place.with_name(f"{place.name}~")
            shutil.move(path, place)
