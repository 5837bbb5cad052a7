"""Waits for a dialog that has been answered. It may close only later, from a timer, and looks idle meanwhile."""

import re

from tandem_core.protocol import GuiAction, Node
from tandem_desktop.driver import Driver
from tandem_desktop.processes import wait_for
from tandem_desktop.tree.convert import Tree
from tandem_desktop.tree.dialogs import FILE_CHOOSER

CLOSING_SECONDS = 2.0
"""How long an idle dialog may take to close."""
_ANSWERS = re.compile(
    r"(ok|yes|no|cancel|close|open|save|select|choose|done|finish|import|export|insert|print"
    r"|确定|是|否|取消|关闭|打开|保存|选择|完成|导入|导出|插入|打印)( ?\(\w\))?",
    re.IGNORECASE,
)
_ITEMS = ("cell", "listitem", "option", "treeitem")


class DialogAnswer:
    """Made before the action, so that it knows how the dialog looked."""

    def __init__(self, driver: Driver, window: int) -> None:
        self._driver = driver
        self._window = window
        self._before = self._state()

    @classmethod
    def given_by(cls, action: GuiAction, driver: Driver) -> "DialogAnswer | None":
        """None unless the action is one that by convention closes the dialog in front."""
        front = driver.screen.active()
        if not front or not (front.modal or front.owner or front.kind == "dialog"):
            return None
        tree = driver.read_tree()
        nodes = _nodes_in(tree, front.id)
        if not nodes or nodes[0].role not in ("dialog", "alertdialog"):
            return None
        target_id = action.target.id if action.target else tree.focused
        target = next((node for node in nodes if node.id == target_id), None)
        return cls(driver, front.id) if _answers(action, target, nodes[0]) else None

    def wait(self) -> None:
        """Until a window closes or opens, or the dialog lists other items, as after a double-click on a folder."""
        wait_for(lambda: self._state() != self._before, CLOSING_SECONDS)

    def _state(self) -> object:
        driver = self._driver
        driver.screen.sync()
        windows = {window.id for window in driver.screen.windows()}
        if self._window not in windows:
            return windows
        return windows, [node.name for node in _nodes_in(driver.read_tree(), self._window) if node.role in _ITEMS]


def _nodes_in(tree: Tree, window: int) -> list[Node]:
    return [node for node, element in tree.elements.values() if element.window.id == window and not element.in_popup]


def _answers(action: GuiAction, target: Node | None, dialog: Node) -> bool:
    is_chooser = dialog.kind == FILE_CHOOSER
    is_message = dialog.role == "alertdialog"
    match action.action_type:
        case "double_click":
            return is_chooser or (target is not None and target.role in _ITEMS)
        case "click":
            return target is not None and target.role == "button" and (is_message or _is_answer(target))
        case "press":
            return action.keys == ("Enter",) and (is_chooser or is_message)
        case "type":
            return is_chooser and (action.text or "").endswith("\n")
        case _:
            return False


def _is_answer(button: Node) -> bool:
    return bool(_ANSWERS.fullmatch(button.name))
