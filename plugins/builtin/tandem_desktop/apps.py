"""Launches apps, watches over them, and closes them without cutting a save short."""

import os
import shlex
import shutil
import time
from pathlib import Path

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_desktop.display import Desktop
from tandem_desktop.processes import Program, wait_for, working
from tandem_desktop.seat import Seat

TREE_SECONDS = 1.0
"""How long an idle app's window may be without a tree before it is taken to have none."""
HANDOVER_SECONDS = 2.0
"""How long after a command has ended its window may still come, from a process that it handed the work to."""


def parse_command(command: str, context: Context) -> list[str]:
    """Split a command line as a shell would, and check that its program exists."""
    try:
        argv = [os.path.expanduser(word) for word in shlex.split(command)]  # noqa: PTH111 - Path would alter the word
    except ValueError as error:
        raise UsageError(f"Cannot read the command {command!r}: {error}.") from None
    if not argv:
        raise UsageError("The app's command is empty.")
    program = str(context.workspace.directory / argv[0]) if "/" in argv[0] else argv[0]
    if not shutil.which(program, path=context.child_env().get("PATH")):
        raise UsageError(f"There is no program {argv[0]!r}. Install it, or give its full path.")
    return argv


def opening(text: str, context: Context) -> list[str]:
    """The command for `open`: a program and its arguments, or a file or folder in its usual app."""
    path = context.workspace.directory / os.path.expanduser(text.removeprefix("file://"))  # noqa: PTH111
    names_program = "/" not in text and shutil.which(text)
    if names_program or not os.path.exists(path):  # noqa: PTH110 - Path raises on a name that is too long
        return parse_command(text, context)
    if not (opener := shutil.which("gio") or shutil.which("xdg-open")):
        raise UsageError(f"Nothing here knows which app opens {text}. Name the app before it, or install xdg-utils.")
    return [opener, *(["open"] if Path(opener).name == "gio" else []), str(path)]


class Apps:
    def __init__(self, desktop: Desktop, seat: Seat) -> None:
        self._desktop, self._seat = desktop, seat
        self._services = desktop.processes.pids()
        self._programs: list[Program] = []

    def launch(self, argv: list[str], context: Context) -> None:
        """Return once the app shows a window that can be read."""
        seat, processes = self._seat, self._desktop.processes
        seat.screen.sync()
        before = {(window.id, window.title) for window in seat.screen.windows()}
        program = self._desktop.launch(argv, context.workspace.directory, context.child_env())
        began = active = time.monotonic()
        while not {(window.id, window.title) for window in seat.screen.windows()} - before:
            code, now = processes.exit_code(program), time.monotonic()
            if code:
                raise BackendError(f"{processes.epitaph(program)} before it showed a window.")
            at_work = working(processes.pids() - self._services)
            if at_work or code is None:
                active = now
            if now - active > HANDOVER_SECONDS:
                if before:  # It has raised a window that was open already.
                    return
                if not processes.pids() - self._services:
                    raise BackendError(f"{processes.epitaph(program)} and showed no window.")
            if now - began > seat.options.start_seconds * (3 if at_work else 1):
                raise BackendError(
                    f"{program.name} showed no window in {now - began:.0f} s. "
                    "If it needs longer, raise executor.start_seconds."
                )
            seat.stirred(0.05)
            seat.screen.sync()
        self._programs.append(program)
        seat.settle(seat.options.start_seconds / 4)
        wait_for(lambda: any(len(top.children) for top in seat.look().tops), TREE_SECONDS)
        seat.settle()

    def check(self) -> None:
        """Raise if an app has crashed. An exit code is no crash: a dialog that is cancelled has one too."""
        processes = self._desktop.processes
        for program in list(self._programs):
            if (code := processes.exit_code(program)) is not None:
                self._programs.remove(program)
                if code < 0 or code > 128:
                    raise BackendError(f"{processes.epitaph(program)}.")

    def close(self) -> None:
        """Ask the windows of what was launched here to close, once it is idle. Unsaved changes stay unsaved."""
        seat, processes = self._seat, self._desktop.processes
        deadline = time.monotonic() + seat.options.close_seconds
        self._await_idle(deadline)
        seat.screen.sync()
        pids = processes.pids()
        for window in seat.screen.windows():
            if window.pid in pids:
                seat.screen.ask_to_close(window)
        self._await_idle(deadline)

    def _await_idle(self, deadline: float) -> None:
        idle = 0
        while idle < 5 and time.monotonic() < deadline and (pids := self._desktop.processes.pids() - self._services):
            idle = 0 if working(pids | self._services) else idle + 1
            time.sleep(0.01)
