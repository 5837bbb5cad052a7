"""The `shell` executor."""

import shutil

from tandem_core.component import Component, Finding
from tandem_core.hookspecs import hookimpl


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Runs commands with bash -lc."
    return [
        Component("executor", "shell", "tandem_shell.executor:ShellExecutor", summary=summary, routes=("gui", "cli"))
    ]


@hookimpl
def tandem_doctor() -> list[Finding]:
    bash = shutil.which("bash")
    return [Finding("shell", bool(bash), bash or "bash is not on the PATH; `run` steps and --check need it")]
