from attrs import frozen

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@frozen
class FileOption:
    path: str


@hookimpl
def tandem_components() -> list[Component]:
    return [
        Component("save", "workflow", "tandem_workflow.save:Saver", FileOption, "Writes a run as a steps file."),
        Component("each", "workflow", "tandem_workflow.batch:Batch", FileOption, "Runs once for each row of a CSV."),
    ]
