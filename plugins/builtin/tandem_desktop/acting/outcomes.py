"""What an action leads to, perhaps only a moment later: a saved file or a dialog."""

import re
import time

from tandem_core.protocol import Effect, GuiAction
from tandem_desktop.acting.saves import Saves
from tandem_desktop.acting.unsaved import Unsaved
from tandem_desktop.driver import Driver

OUTCOME_SECONDS = 1.5
"""How long after a command to save, open or quit an idle app may still answer it."""
POLL_SECONDS = 0.02
_SHORTCUTS = frozenset("sopqw")
_COMMAND = re.compile(r"^(save|export|quit|exit)\b|^(保存|另存|导出|退出)|(\.\.\.|…)$", re.IGNORECASE)


def promises_outcome(action: GuiAction) -> bool:
    """Whether by convention it writes a file, or opens or closes a window."""
    if action.action_type == "press":
        return "Control" in action.keys and action.keys[-1].lower() in _SHORTCUTS
    if action.action_type == "click" and action.target:
        is_command = action.target.role in ("button", "menuitem") or action.target.id is None
        return is_command and bool(_COMMAND.search(action.target.name))
    return action.action_type == "close_tab"


class Outcomes:
    """An app that answers from a timer or a thread looks idle meanwhile, so the view stays busy until it has."""

    def __init__(self, driver: Driver) -> None:
        self.saves = Saves()
        self.unsaved = Unsaved(driver, self.saves)
        self._driver = driver
        self._before: object = None
        self._deadline = 0.0
        self._late: tuple[Effect, ...] = ()

    @property
    def awaited(self) -> bool:
        return time.monotonic() < self._deadline

    def begin(self, is_action: bool) -> None:
        """Call before an action or a wait. A file saved since then is credited only to an action that was not over."""
        if self._deadline or self._driver.busy:
            self.saves.check()
        else:
            self.saves.skip()
        if is_action:
            self._late = self.saves.report(age=1)
            self._driver.screen.sync()
            self._before = self._windows()
            self._deadline = 0.0

    def expect(self) -> None:
        self._deadline = time.monotonic() + OUTCOME_SECONDS

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while self.awaited and not self._has_come() and time.monotonic() < end:
            self._driver.wait_for_change(POLL_SECONDS)
        self._driver.settle()

    def end(self) -> tuple[Effect, ...]:
        """Call after an action or a wait. Returns the writes for its receipt."""
        if self._has_come() or not self.awaited:
            self._deadline = 0.0
        effects = (*self._late, *self.saves.report())
        self._late = ()
        return effects

    def _has_come(self) -> bool:
        return self.saves.check() or self._windows() != self._before

    def _windows(self) -> object:
        screen = self._driver.screen
        return {(window.id, window.title) for window in screen.windows()}
