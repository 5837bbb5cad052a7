"""What a plugin registers."""

import pkgutil
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable

from attrs import frozen

from tandem_core.options import NoOptions

__all__ = ["Component", "Finding"]


@frozen
class Component:
    """A named implementation of a stage.

    The name is the plugin's entry-point name, or that and a variant (`jev/omni`), so that selecting it imports
    one plugin. `factory(options, context)` builds it; given as `"module:attribute"` it is imported only then.
    """

    stage: str
    name: str
    factory: str | Callable[[Any, Any], Any]
    options: type = NoOptions
    summary: str = ""
    routes: tuple[str, ...] = ("gui",)
    """For an executor. One that also serves `cli` takes that route too."""
    model: str | None = None
    """The slow model that selecting this component selects, and that takes the options it has no use for."""

    def build(self, options: Any, context: Any) -> Any:
        factory = pkgutil.resolve_name(self.factory) if isinstance(self.factory, str) else self.factory
        return factory(options, context)


@runtime_checkable
class _Closes(Protocol):
    def close(self) -> None: ...


def close_component(part: object) -> None:
    """A component needs a `close` only if it has something to release."""
    if isinstance(part, _Closes):
        part.close()


@frozen
class Finding:
    """One line of `tandem doctor`. Only a `required` one that is not `ok` makes the command fail."""

    subject: str
    ok: bool
    detail: str
    required: bool = False
