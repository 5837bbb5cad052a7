"""The built-in benchmarks and the local engine."""

from importlib.util import find_spec

from attrs import frozen

from tandem_core.component import Component, Finding
from tandem_core.hookspecs import hookimpl

INSTALL_MINIWOB = "Install its pages with: pip install miniwob==1.1.0"


@frozen
class SuiteOptions:
    path: str = ""
    """The suite's TOML file."""


@hookimpl
def tandem_components() -> list[Component]:
    return [
        Component("benchmark", "miniwob", "tandem_eval.miniwob:MiniWob", summary="MiniWoB++: 125 small web tasks."),
        Component("benchmark", "desktop", "tandem_eval.desktop.suite:DesktopSuite", summary="Office and file tasks."),
        Component("benchmark", "suite", "tandem_eval.suite:Suite", SuiteOptions, "Your own tasks, from a TOML file."),
        Component("engine", "local", "tandem_eval.local:LocalEngine", summary="A pool of processes on this machine."),
    ]


@hookimpl
def tandem_doctor() -> list[Finding]:
    found = find_spec("miniwob") is not None
    return [Finding("miniwob", found, "The MiniWoB++ pages are installed." if found else INSTALL_MINIWOB)]
