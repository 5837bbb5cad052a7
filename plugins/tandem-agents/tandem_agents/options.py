"""The `[agents]` table, and the options of the bundled workers."""

from pathlib import Path
from typing import Any

from attrs import Attribute, field, frozen
from attrs.validators import deep_iterable, ge, gt, le, min_len, optional

COSTS = {"harmless": False}
"""These limit what the user pays for, so a file that merely lies in the working directory may not set them."""


def _absolute(_: object, attribute: "Attribute[Any]", path: str) -> None:
    # A relative path would mean another folder for every client that starts the server.
    if not Path(path).expanduser().is_absolute():
        raise ValueError(f"{attribute.name} needs an absolute path, not {path!r}")


@frozen
class AgentsOptions:
    work_roots: tuple[str, ...] = field(default=(), validator=deep_iterable(_absolute))
    """Naming a folder here is the user's approval to run workers and checks in it."""
    worker: str = "codex"
    """The default one. A task may also choose any that has a table `[worker.NAME]`."""
    state_dir: str | None = field(default=None, validator=optional(_absolute))
    max_parallel: int = field(default=3, validator=[gt(0), le(16)], metadata=COSTS)
    max_task_seconds: float = field(default=3600.0, validator=gt(0), metadata=COSTS)
    check_seconds: float = field(default=300.0, validator=gt(0))
    """For all the commands of one check together."""
    consult_seconds: float = field(default=300.0, validator=gt(0))
    max_backup_mb: float = field(default=2000.0, validator=gt(0), metadata=COSTS)
    """A task's directory is copied before its worker starts. A larger one is refused."""
    backup_exclude: tuple[str, ...] = ()
    """Patterns of paths in a task's directory that are not copied, and so cannot be restored."""
    review_first: int = field(default=2, validator=gt(0))
    review_every: int = field(default=4, validator=gt(0))
    review_gate: bool = True
    rescue: bool = True
    rescue_after_calls: int = field(default=15, validator=gt(0), metadata=COSTS)
    rescue_after_minutes: float = field(default=10.0, validator=ge(0), metadata=COSTS)
    rescue_cooldown_minutes: float = field(default=20.0, validator=ge(0), metadata=COSTS)
    rescue_expiry_minutes: float = field(default=30.0, validator=gt(0))
    rescue_max: int = field(default=3, validator=[ge(0), le(20)], metadata=COSTS)


@frozen
class CodexOptions:
    command: tuple[str, ...] = field(default=("codex",), validator=min_len(1))
    model: str | None = None
    home: str | None = field(default=None, validator=optional(_absolute))
    """Codex's folder of config and login. None leaves it to `CODEX_HOME`."""
    network: bool = False
    """Let the commands that Codex runs reach the network."""


@frozen
class CommandOptions:
    command: tuple[str, ...] = ()
    """Reads the prompt on standard input and answers on standard output."""
    model: str | None = None
    """Only shown by `status`."""
    api_key_env: str | None = None
    sandbox: bool = True
    writable: tuple[str, ...] = field(default=(), validator=deep_iterable(_absolute))
    """What the program must write besides the task's directory, such as its own cache."""
