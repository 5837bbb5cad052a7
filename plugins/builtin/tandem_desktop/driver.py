"""One connection to a desktop: reading its tree, sending it input, and waiting for it to settle."""

import select
import time
from collections.abc import Hashable, Mapping

from tandem_core.errors import BackendError
from tandem_desktop.acting.xtest import Input
from tandem_desktop.options import DesktopOptions
from tandem_desktop.processes import wait_for, working
from tandem_desktop.reading import atspi
from tandem_desktop.reading.reader import Reader
from tandem_desktop.tree.convert import Ids, Tree
from tandem_desktop.tree.element import Element
from tandem_desktop.x11 import XScreen

QUIET_SECONDS = 0.05
BUSY_APP_FACTOR = 3
"""An app that is at work gets this many times as long to start or to answer."""
BUTTON_SECONDS = 0.3
DRAIN_SECONDS = 1.0
SECONDS_PER_KEY = 0.05


class Driver:
    def __init__(self, env: Mapping[str, str], options: DesktopOptions, ids: Ids) -> None:
        self.options = options
        self.screen = XScreen(env, options.timeout_seconds)
        try:
            session = env.get("DBUS_SESSION_BUS_ADDRESS", "")
            address = self.screen.bus_address() or env.get("AT_SPI_BUS_ADDRESS")
            address = address or atspi.enable(session, options.timeout_seconds, announce=False)
            self.access = atspi.Accessibility(address, options.timeout_seconds)
        except (OSError, BackendError) as error:
            self.screen.close()
            raise BackendError(f"Cannot reach the accessibility bus of display {env['DISPLAY']}: {error}") from None
        self.reader = Reader(self.access, self.screen, options)
        self.input = Input(self.screen, self.drain)
        self._entered: dict[Hashable, tuple[str, str]] = {}
        self.busy = False
        self.starting = False
        """Since the last launch, at most dialogs have been operated."""
        self.services = self.access.services()
        """The processes besides the apps that input passes through."""
        self._ids = ids
        self._tree: Tree | None = None

    def read_tree(self) -> Tree:
        """What is in front now. The same object as before, if nothing has changed."""
        if self.busy:
            self.barrier()
        tops = self.reader.read()
        if not self._tree or self._tree.tops is not tops:
            self._tree = Tree(tops, self._ids, self._entered, self.starting)
        return self._tree

    def remember_entry(self, cell: Element, shown: str, entered: str) -> None:
        """Note what was typed into a cell, which may show something else, such as a formula's result."""
        self._entered[cell.key] = (shown, entered)
        self._tree = None

    def barrier(self) -> None:
        """Return once the front app has read all the input sent so far."""
        self.screen.sync()
        if window := self.screen.active():
            for tries_left in reversed(range(BUSY_APP_FACTOR)):
                try:
                    self.screen.ping(window, self.options.timeout_seconds)
                    break
                except TimeoutError:
                    if not (tries_left and working([window.pid])):
                        raise
            if not window.pings:
                time.sleep(QUIET_SECONDS)

    def drain(self, keys: int = 1) -> None:
        """As `barrier`, and then until the app is idle.

        LibreOffice answers a ping while keys still wait in its own queue, and acts on Enter or a hotkey only once
        that queue is empty, so letters sent too soon would overtake it.
        """
        self.barrier()
        deadline = time.monotonic() + DRAIN_SECONDS + keys * SECONDS_PER_KEY
        while self.is_working() and time.monotonic() < deadline:
            time.sleep(0.002)
        self.screen.sync()

    def await_button(self, before: Tree) -> None:
        """A button that a key has pressed stays down for a moment, in silence, and acts only then."""
        focused = before.elements[before.focused][0] if before.focused else None
        if not (focused and (focused.role == "cell" or "multiline" in focused.states)):
            windows = {top.window.id for top in before.tops}
            wait_for(
                lambda: self.wait_for_change(0) and windows - {w.id for w in self.screen.windows()}, BUTTON_SECONDS
            )

    def wait_for_change(self, seconds: float) -> bool:
        """Wait for an event or for something to be drawn, and say whether it came."""
        deadline = time.monotonic() + seconds
        before = self.screen.changes
        while True:
            self.screen.poll()
            if self.reader.listen() or self.screen.changes != before:
                return True
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            select.select([self.screen.fileno(), self.access.bus.fileno()], [], [], left)

    def is_working(self) -> bool:
        """Whether the front app, or a process that input passes through, is using the CPU or the disk."""
        front = self.screen.active()
        return working([*self.services, *([front.pid] if front and front.pid else [])])

    def settle(self, seconds: float | None = None) -> None:
        """Wait until nothing is drawn or announced and the apps are idle. `busy` tells whether the time ran out."""
        self.barrier()
        deadline = time.monotonic() + (self.options.settle_seconds if seconds is None else seconds)
        self.busy = True
        while self.busy and time.monotonic() < deadline:
            # Quiet alone is not enough: on a loaded machine it may mean that the app has not had its turn.
            if not self.wait_for_change(QUIET_SECONDS) and not self.is_working():
                self.barrier()
                self.busy = self.wait_for_change(0)

    def close(self) -> None:
        self.access.close()
        self.screen.close()
