"""Auto-rescue for Tandem's own episodes, selected with `--plugin agents`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Ask a second agent about a long episode, and pass its advice to the planner."
    return [Component("wrapper", "agents", "tandem_agents.episodes:Rescue", summary=summary)]
