"""Launches apps, watches over them, and closes them without cutting a save short."""

import time

from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_desktop.display import Desktop
from tandem_desktop.processes import Program, await_idle, wait_for, working
from tandem_desktop.seat import PATIENCE, Seat

BARE = 12
"""A window with fewer nodes than this may still be loading."""
LINGER_SECONDS = 0.6
"""How long after the last input an app may still act on it, from a timer."""
TREE_SECONDS = 1.0
"""How long an idle app's window may be without a tree before it is taken to have none."""
HANDOVER_SECONDS = 2.0
"""How long after a command has ended its window may still come, from a process that it handed the work to."""


class Apps:
    def __init__(self, desktop: Desktop, seat: Seat) -> None:
        self._desktop, self._seat = desktop, seat
        self._services = desktop.processes.pids()
        self._shown = False
        self._owners: set[int] = set()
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
                raise BackendError(f"{processes.describe_exit(program)} before it showed a window.")
            at_work = working(processes.pids() - self._services)
            if at_work or code is None:
                active = now
            if now - active > HANDOVER_SECONDS:
                if before:  # It has raised a window that was open already.
                    return
                if not processes.pids() - self._services:
                    raise BackendError(f"{processes.describe_exit(program)} and showed no window.")
            if now - began > seat.options.start_seconds * (PATIENCE if at_work else 1):
                raise BackendError(
                    f"{program.name} showed no window in {now - began:.0f} s. "
                    "If it needs longer, raise executor.start_seconds."
                )
            seat.stirred(0.05)
            seat.screen.sync()
        self._programs.append(program)
        self._shown = True
        seat.starting = True
        seat.settle(seat.options.start_seconds / 4)
        # A large document keeps the window bare until it has loaded.
        while (
            seat.busy
            and len(seat.look().nodes) < BARE
            and time.monotonic() - began < seat.options.start_seconds * PATIENCE
        ):
            if not seat.look().parts:
                break
            seat.settle()
        wait_for(lambda: seat.look().parts, TREE_SECONDS)
        self.check()

    def check(self) -> None:
        """Raise if an app has crashed. An exit code is no crash: a dialog that is cancelled has one too."""
        processes = self._desktop.processes
        owners = {window.pid for window in self._seat.screen.windows()}
        if gone := self._owners - owners:  # The news of an app's end comes just after its window has gone.
            wait_for(lambda: not working(gone | processes.pids() | {processes.supervisor_pid}), 1)
        self._owners = owners
        for program in list(self._programs):
            if (code := processes.exit_code(program)) is not None:
                self._programs.remove(program)
                if code < 0 or code > 128:
                    raise BackendError(f"{processes.describe_exit(program)}.")

    def close(self) -> None:
        """Ask the windows of what was launched here to close, once it is idle. Unsaved changes stay unsaved."""
        seat, processes = self._seat, self._desktop.processes
        if not self._shown:
            return
        time.sleep(max(0.0, seat.input.last_used + LINGER_SECONDS - time.monotonic()))
        deadline = time.monotonic() + seat.options.close_seconds
        await_idle(processes.pids, seat.options.close_seconds)
        seat.screen.sync()
        pids = processes.pids()
        for window in seat.screen.windows():
            if window.pid in pids:
                seat.screen.ask_to_close(window)
        await_idle(processes.pids, deadline - time.monotonic())
