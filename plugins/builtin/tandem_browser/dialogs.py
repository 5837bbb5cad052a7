"""A native alert, confirm, prompt or leave-page question, shown as nodes."""

from attrs import define, evolve
from playwright.async_api import Dialog

from tandem_browser.errors import Rejected
from tandem_core.protocol import Bounds, GuiAction, Node, View

_LEAVE_MESSAGE = "Leave this page? Changes that you made may not be saved."
_WIDTH = 400
_HEIGHT = 140

# The numbers of a dialog's nodes.
_BOX = 1
_MESSAGE = 2
_FIELD = 3
_OK = 4
_CANCEL = 5


@define
class NativeDialog:
    dialog: Dialog
    prefix: str
    answer: str
    """What a prompt's field holds."""

    def _id(self, number: int) -> str:
        return f"{self.prefix}{number}"

    def over(self, view: View) -> View:
        """`view` with this dialog in front of it."""
        behind = [_blocked(node) for node in view.nodes]
        nodes = self._nodes(left=max((view.width - _WIDTH) // 2, 0))
        focused = _FIELD if self.dialog.type == "prompt" else _OK
        return evolve(view, nodes=(*behind, *nodes), focused=self._id(focused), busy=False)

    def _nodes(self, left: int) -> list[Node]:
        """The browser draws the dialog outside the page, so the bounds are only nominal."""
        kind = self.dialog.type
        asks_to_leave = kind == "beforeunload"
        message = _LEAVE_MESSAGE if asks_to_leave else self.dialog.message.encode(errors="replace").decode()

        def part(number: int, role: str, name: str, x: int, y: int, width: int) -> Node:
            return Node(self._id(number), role, name, Bounds(left + x, y, width, 30), self._id(_BOX))

        box = Node(self._id(_BOX), "dialog", "", Bounds(left, 0, _WIDTH, _HEIGHT), states=("modal",), aliases=(kind,))
        nodes = [evolve(box, kind="leave" if asks_to_leave else "message")]
        if message.strip():
            nodes.append(part(_MESSAGE, "text", message.strip(), 20, 10, 360))
        if kind == "prompt":
            field = part(_FIELD, "textbox", "", 20, 50, 360)
            nodes.append(evolve(field, value=self.answer, states=("editable",), aliases=(message, "prompt")))
        ok = part(_OK, "button", "OK", 220, 100, 70)
        cancel = part(_CANCEL, "button", "Cancel", 310, 100, 70)
        if asks_to_leave:
            return [*nodes, evolve(ok, aliases=("Leave",)), evolve(cancel, aliases=("Stay",))]
        return [*nodes, ok] if kind == "alert" else [*nodes, ok, cancel]

    def decide(self, action: GuiAction) -> bool | None:
        """Whether the action accepts or dismisses the dialog. None if it leaves it open."""
        target = action.target and action.target.id
        is_on_field = self.dialog.type == "prompt" and target in (None, self._id(_FIELD))
        if action.action_type == "type" and is_on_field:
            self.answer = (action.text or "").replace("\n", " ")
            return None
        if action.action_type == "press" and action.keys in (("Enter",), ("Escape",)):
            return action.keys == ("Enter",) and target != self._id(_CANCEL)
        if action.action_type == "click" and target in (self._id(_OK), self._id(_CANCEL)):
            return target == self._id(_OK)
        if action.action_type == "click" and target and is_on_field:
            return None
        raise Rejected(f"A dialog is open: {self.dialog.message or _LEAVE_MESSAGE!r}. Click OK or Cancel first.")


def _blocked(node: Node) -> Node:
    return node if "blocked" in node.states else evolve(node, states=("blocked", *node.states))
