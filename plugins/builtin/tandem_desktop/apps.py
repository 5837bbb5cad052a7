"""Launches apps, watches over them, and closes them without cutting a save short."""

import time

from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_desktop.display import Desktop
from tandem_desktop.driver import BUSY_APP_FACTOR, Driver
from tandem_desktop.processes import Program, await_idle, wait_for, working

BARE = 12
"""A window with fewer nodes than this may still be loading."""
LINGER_SECONDS = 0.6
"""How long after the last input an app may still act on it, from a timer."""
TREE_SECONDS = 1.0
"""How long an idle app's window may be without a tree before it is taken to have none."""
HANDOVER_SECONDS = 2.0
"""How long after a command has ended its window may still come, from a process that it handed the work to."""


class Apps:
    def __init__(self, desktop: Desktop, driver: Driver) -> None:
        self._desktop = desktop
        self._driver = driver
        self._services = desktop.processes.pids()
        self._shown = False
        self._owners: set[int] = set()
        self._programs: list[Program] = []

    def launch(self, argv: list[str], context: Context) -> None:
        """Return once the app shows a window that can be read."""
        driver = self._driver
        processes = self._desktop.processes
        driver.screen.sync()
        before = {(window.id, window.title) for window in driver.screen.windows()}
        program = self._desktop.launch(argv, context.workspace.directory, context.child_env())
        began = time.monotonic()
        active = began
        while not {(window.id, window.title) for window in driver.screen.windows()} - before:
            code = processes.exit_code(program)
            now = time.monotonic()
            if code:
                raise BackendError(f"{processes.describe_exit(program)} before it showed a window.")
            is_working = working(processes.pids() - self._services)
            if is_working or code is None:
                active = now
            if now - active > HANDOVER_SECONDS:
                if before:  # It has raised a window that was open already.
                    return
                if not processes.pids() - self._services:
                    raise BackendError(f"{processes.describe_exit(program)} and showed no window.")
            if now - began > driver.options.start_seconds * (BUSY_APP_FACTOR if is_working else 1):
                raise BackendError(
                    f"{program.name} showed no window in {now - began:.0f} s. "
                    "If it needs longer, raise executor.start_seconds."
                )
            driver.wait_for_change(0.05)
            driver.screen.sync()
        self._programs.append(program)
        self._shown = True
        driver.starting = True
        driver.settle(driver.options.start_seconds / 4)
        # A large document keeps the window bare until it has loaded.
        while (
            driver.busy
            and len(driver.read_tree().nodes) < BARE
            and time.monotonic() - began < driver.options.start_seconds * BUSY_APP_FACTOR
        ):
            if not driver.read_tree().parts:
                break
            driver.settle()
        wait_for(lambda: driver.read_tree().parts, TREE_SECONDS)
        self.check()

    def check(self) -> None:
        """Raise if an app has crashed. An exit code is no crash: a dialog that is cancelled has one too."""
        processes = self._desktop.processes
        owners = {window.pid for window in self._driver.screen.windows()}
        if gone := self._owners - owners:  # The news of an app's end comes just after its window has gone.
            wait_for(lambda: not working(gone | processes.pids() | {processes.supervisor_pid}), 1)
        self._owners = owners
        for program in list(self._programs):
            code = processes.exit_code(program)
            if code is not None:
                self._programs.remove(program)
                if code < 0 or code > 128:
                    raise BackendError(f"{processes.describe_exit(program)}.")

    def close(self) -> None:
        """Ask the windows of what was launched here to close, once it is idle. Unsaved changes stay unsaved."""
        driver = self._driver
        processes = self._desktop.processes
        if not self._shown:
            return
        time.sleep(max(0.0, driver.input.last_used + LINGER_SECONDS - time.monotonic()))
        deadline = time.monotonic() + driver.options.close_seconds
        await_idle(processes.pids, driver.options.close_seconds)
        driver.screen.sync()
        pids = processes.pids()
        for window in driver.screen.windows():
            if window.pid in pids:
                driver.screen.ask_to_close(window)
        await_idle(processes.pids, deadline - time.monotonic())
