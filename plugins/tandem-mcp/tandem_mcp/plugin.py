"""The plugin's entry. It selects nothing in a run; its name makes `[mcp]` a settings table."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    return []
