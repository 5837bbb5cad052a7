"""What a tool is, and the hook by which other plugins add theirs.

Such a plugin names a module in the entry-point group `tandem.mcp`, and implements `tandem_mcp_tools` there.
"""

import sys
import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from importlib.metadata import entry_points
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs
import pluggy

from tandem_core.config import Settings
from tandem_core.errors import BackendError, TandemError

__all__ = ["Answer", "Tool", "cancelled", "hookimpl"]

hookimpl = pluggy.HookimplMarker("tandem_mcp")
hookspec = pluggy.HookspecMarker("tandem_mcp")
cancelled: ContextVar[threading.Event] = ContextVar("cancelled")
"""Inside a tool's call: an event that is set once the client no longer waits for the answer."""

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@attrs.frozen
class Answer:
    """What a tool returns to the client. `failed` marks it as an error."""

    text: str
    failed: bool = False
    image: bytes | None = None
    image_type: str = "image/png"


@attrs.frozen
class Tool:
    """`arguments` is an attrs class, filled strictly; a field's `description` metadata is shown to the model.

    `call` takes an instance of it, on a thread of its own. A TandemError becomes a failed answer.
    """

    name: str
    description: str
    arguments: type
    call: Callable[[Any], Answer]
    read_only: bool = False


@hookspec
def tandem_mcp_tools(settings: Settings, secrets: tuple[str, ...]) -> Iterable[Tool]:  # type: ignore[empty-body]
    """Name the tools that this plugin adds to `tandem mcp`.

    `secrets` are the variables named by `--secret`, which a tool must keep from its child processes and its answers.
    """


def plugin_tools(settings: Settings, secrets: tuple[str, ...]) -> list[Tool]:
    tools: list[Tool] = []
    for entry in sorted(entry_points(group="tandem.mcp")):
        manager = pluggy.PluginManager("tandem_mcp")
        manager.add_hookspecs(sys.modules[__name__])
        try:
            manager.register(entry.load())
            manager.check_pending()
            offers = manager.hook.tandem_mcp_tools(settings=settings, secrets=secrets)
            tools += [tool for offer in offers for tool in offer]
        except TandemError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise BackendError(f"The tools of the plugin {entry.name!r} failed to load. {cause}") from error
    return tools


def schema(kind: Any) -> dict[str, Any]:
    """The JSON Schema of a type, in the plain subset that every client accepts."""
    origin = get_origin(kind)
    parts = get_args(kind)
    if origin in (Union, UnionType):
        (inner,) = set(parts) - {NoneType}
        return schema(inner)
    if origin is Literal:
        return schema(type(parts[0])) | {"enum": list(parts)}
    if origin is tuple:
        return {"type": "array", "items": schema(parts[0])}
    if not attrs.has(kind):
        return {"type": _TYPES[kind]}
    fields = attrs.fields(attrs.resolve_types(kind))
    return {
        "type": "object",
        "properties": {
            f.name: schema(f.type) | {k: v for k, v in f.metadata.items() if k == "description"} for f in fields
        },
        "required": [f.name for f in fields if f.default is attrs.NOTHING],
        "additionalProperties": False,
    }
