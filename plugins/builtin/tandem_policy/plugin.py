"""The guard `policy`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_policy.options import PolicyOptions


@hookimpl
def tandem_components() -> list[Component]:
    summary = "The safe defaults, allowed hosts and confirm-before patterns."
    return [Component("guard", "policy", "tandem_policy.guard:Policy", PolicyOptions, summary)]
