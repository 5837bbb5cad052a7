from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    return [Component("planner", "steps", "tandem_steps.planner:StepsPlanner", summary="Runs the given steps.")]
