"""The files that a task starts with. They travel with it, so a worker on another machine needs no copy."""

import hashlib
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import field, frozen

from tandem_core.errors import UsageError

MAX_COPIED_BYTES = 50_000_000


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@frozen
class Bundle:
    files: Mapping[str, bytes] = field(hash=False)
    folders: tuple[str, ...]
    programs: tuple[str, ...]
    """The files that may be executed."""

    def write(self, folder: Path) -> None:
        for name in self.folders:
            (folder / name).mkdir(parents=True, exist_ok=True)
        write_files(folder, self.files)
        for name in self.programs:
            (folder / name).chmod(0o755)

    @property
    def digest(self) -> str:
        contents = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(repr((contents, self.folders, self.programs)).encode()).hexdigest()


def gather(task: str, home: Path, copied: Iterable[str], texts: Mapping[str, str]) -> Bundle:
    """The files and folders that are `copied` from `home`, and `texts` as files."""
    files = {}
    folders = []
    programs = []
    room = MAX_COPIED_BYTES
    try:
        for path in (path for name in copied for path in [home / name, *sorted((home / name).rglob("*"))]):
            name = path.relative_to(home).as_posix()
            status = path.stat()
            if stat.S_ISDIR(status.st_mode):
                folders.append(name)
            elif stat.S_ISREG(status.st_mode):
                room = room - status.st_size
                if room < 0:
                    raise UsageError(f"The task {task!r} copies more than {MAX_COPIED_BYTES:,} bytes. Use `setup`.")
                files[name] = path.read_bytes()
                if status.st_mode & stat.S_IXUSR:
                    programs.append(name)
    except OSError as error:
        raise UsageError(f"The task {task!r} cannot copy {error.filename}: {error.strerror}.") from error
    return Bundle(files | {name: text.encode() for name, text in texts.items()}, tuple(folders), tuple(programs))
