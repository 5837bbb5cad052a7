"""The rankers `jev` and `jev/omni`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_jev.options import JevOptions, OmniOptions


@hookimpl
def tandem_components() -> list[Component]:
    return [
        Component("ranker", "jev", "tandem_jev.hosted:build", JevOptions, "TypeSafe's hosted Jev."),
        Component("ranker", "jev/omni", "tandem_jev.omni:OmniRanker", OmniOptions, "A /rank server, with screenshots."),
    ]
