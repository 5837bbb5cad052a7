"""The model `command`."""

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_llm.clients.options import CommandOptions


@hookimpl
def tandem_components() -> list[Component]:
    summary = "A program that reads the prompt on standard input and prints the reply."
    return [Component("model", "command", "tandem_llm.clients.command:CommandModel", CommandOptions, summary)]
