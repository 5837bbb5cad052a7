"""`{{totp:NAME}}`: a code that is made from the secret NAME at the moment when it is sent."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from tandem_core.errors import BackendError, UsageError

PREFIX = "totp:"
GROUP = "tandem.one_time_codes"
"""Its entry point makes a CodeSource of a seed, or raises ValueError."""


class CodeSource(Protocol):
    @property
    def spellings(self) -> Sequence[str]:
        """The ways in which a page may show the seed."""

    def next_code(self) -> str:
        """One that has not been given before. It may have to wait for that."""

    def take_back(self, code: str) -> None:
        """The code was not sent after all."""


def secret_behind(name: str) -> str:
    """SEED for `totp:SEED`. Any other placeholder stands for itself."""
    return name.removeprefix(PREFIX).strip() if name.startswith(PREFIX) else name


def seeds_named(placeholders: Iterable[str], secrets: Collection[str]) -> set[str]:
    """Those of the secrets that the placeholders make codes of."""
    return {secret_behind(name) for name in placeholders if name.startswith(PREFIX)}.intersection(secrets)


def source_of(name: str, seed: str) -> CodeSource:
    try:
        return _source(seed)
    except ValueError as error:
        raise UsageError(f"No one-time code can be made from the secret {name}: {error}.") from None


@cache
def _source(seed: str) -> CodeSource:
    """One for each seed in the whole process, since it remembers which codes have been used."""
    entry = next(iter(entry_points(group=GROUP, name=PREFIX.rstrip(":"))), None)
    if entry is None:
        raise BackendError("Nothing that makes one-time codes is installed. Install Tandem again.")
    source: CodeSource = entry.load()(seed)
    return source
