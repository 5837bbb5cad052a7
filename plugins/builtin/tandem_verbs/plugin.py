from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    summary = "click, type, expect and the rest. Every run has them."
    return [Component("verb", "verbs", "tandem_verbs.standard:standard_verbs", summary=summary)]
