"""What an executor declares about itself, so that no other stage has to guess."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from attrs import frozen

from tandem_core.protocol import Surface

if TYPE_CHECKING:
    from tandem_core.context import Workspace

__all__ = ["Capabilities"]


def _unknown_address(text: str, workspace: Workspace) -> None:
    return None


@frozen(kw_only=True)
class Capabilities:
    """An executor's `capabilities` attribute."""

    surface: Surface | None = None
    """What it operates. It is copied into every view. None leaves that to each view."""
    can_reset: bool = False
    """It has a `reset()` that leaves nothing of the last episode, and is quicker than a new executor."""
    features: frozenset[str] = frozenset()
    """Of `hold`, `hover` (during a wait), `triple click`, `drag path`, `screenshot`, `pdf`, `login` and `selectors`.

    It is sent no others.
    """
    can_sweep: bool = False
    """It obeys a wait's `sweep` and `reveal`. Any other executor is never sent them."""
    resolve_address: Callable[[str, Workspace], str | None] = _unknown_address
    """The URL that `open TEXT` would show, or None if that would start a program or fail. Guards judge by it."""


@runtime_checkable
class _Declares(Protocol):
    capabilities: Capabilities


@runtime_checkable
class _Resets(Protocol):
    def reset(self) -> None: ...


def capabilities_of(executor: object) -> Capabilities:
    if isinstance(executor, _Declares):
        return executor.capabilities
    # The attribute is optional, and rows must not share their cookies because an executor has left it out.
    return Capabilities(can_reset=isinstance(executor, _Resets))
