"""The `desktop` executor: Linux apps, read through AT-SPI and operated through XTEST."""

from typing import TYPE_CHECKING

from tandem_core.component import Component, Finding
from tandem_core.errors import BackendError
from tandem_core.hookspecs import hookimpl
from tandem_desktop import system
from tandem_desktop.options import DesktopOptions

if TYPE_CHECKING:
    from tandem_core.context import Context
    from tandem_core.stages import Executor


def _build(options: DesktopOptions, context: "Context") -> "Executor":
    # Checked before the import, since the executor's libraries are installed only on Linux.
    if problem := system.problem(private=options.display is None):
        raise BackendError(problem)
    from tandem_desktop.executor import DesktopExecutor

    return DesktopExecutor(options, context)


@hookimpl
def tandem_components() -> list[Component]:
    return [Component("executor", "desktop", _build, DesktopOptions, "Linux apps on a private X display, or on yours.")]


@hookimpl
def tandem_doctor() -> list[Finding]:
    problem = system.problem()
    return [Finding("desktop", not problem, problem or "Xvfb, D-Bus, AT-SPI and openbox are installed.")]
