"""Notices a command to save that left out what was typed, as when the text waits in a panel for its Apply button."""

import re

from attrs import frozen

from tandem_core.protocol import GuiAction
from tandem_desktop.acting.saves import Saves, Stamp
from tandem_desktop.driver import Driver
from tandem_desktop.errors import Failed
from tandem_desktop.processes import wait_for

SAVE_SECONDS = 3.0
"""How long an idle app may take to show any sign of a save."""
_SAVE = re.compile(r"(save|保存)( ?\(\w\))?", re.IGNORECASE)


@frozen
class Typing:
    text: str
    editors: dict[str, str]
    """What each editor held before."""
    document: dict[str, Stamp]


class Unsaved:
    """Checks only saves of a watched document that the window's title names. Other saves could go anywhere."""

    def __init__(self, driver: Driver, saves: Saves) -> None:
        self._driver = driver
        self._saves = saves
        self._typing: Typing | None = None
        self._before_save: object = None

    def before(self, action: GuiAction) -> None:
        self._before_save = None
        text = (action.text or "").strip()
        document = self._document() if action.action_type == "type" and text else {}
        if document:
            earlier = self._typing.editors if self._typing and self._typing.document == document else {}
            self._typing = Typing(text, self._editors() | earlier, document)
        elif _is_save(action) and self._has_unsaved_text():
            self._before_save = self._shown()

    def after(self) -> None:
        """Raise if the action was a save that has neither written a file nor changed the screen."""
        if self._before_save is None:
            return
        if wait_for(self._shows_a_save, SAVE_SECONDS):
            return
        # An app that is still working may yet save. On a loaded machine an idle one looks so for a moment too.
        is_idle = wait_for(lambda: not self._driver.is_working(), SAVE_SECONDS)
        if is_idle and not self._shows_a_save():
            raise Failed("nothing was saved. What was typed is still in its editor; it may have to be applied first")

    def _shows_a_save(self) -> bool:
        return self._saves.check() or self._shown() != self._before_save

    def _has_unsaved_text(self) -> bool:
        typing = self._typing
        if typing is None or typing.document != self._document():
            return False
        changed = (now for editor, now in self._editors().items() if typing.editors.get(editor, now) != now)
        return any(typing.text in now for now in changed)

    def _document(self) -> dict[str, Stamp]:
        front = self._driver.screen.active()
        return self._saves.named_in(front.title) if front else {}

    def _editors(self) -> dict[str, str]:
        """Fields of one line are left out: searching or filtering changes no document."""
        nodes = self._driver.read_tree().nodes
        return {node.id: node.value or "" for node in nodes if {"editable", "multiline"} <= set(node.states)}

    def _shown(self) -> object:
        """Without the menu that the command was chosen from."""
        driver = self._driver
        texts = {
            (node.name, node.value) for node, element in driver.read_tree().elements.values() if not element.in_popup
        }
        return texts, {(window.id, window.title) for window in driver.screen.windows()}


def _is_save(action: GuiAction) -> bool:
    if action.action_type == "press":
        return [key.lower() for key in action.keys] == ["control", "s"]
    return action.action_type == "click" and action.target is not None and bool(_SAVE.fullmatch(action.target.name))
