"""The bundled workers."""

from tandem_agents.options import CodexOptions, CommandOptions
from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    return [
        Component("worker", "codex", f"{__package__}.codex:CodexWorker", CodexOptions, "The Codex CLI."),
        Component("worker", "command", f"{__package__}.command:CommandWorker", CommandOptions, "Any program."),
        Component("worker", "tandem", f"{__package__}.tandem:TandemWorker", summary="A Tandem run of its own."),
    ]
