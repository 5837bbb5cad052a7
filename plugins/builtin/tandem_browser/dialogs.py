"""A native alert, confirm, prompt or leave-page question, shown as nodes."""

from attrs import define, evolve
from playwright.async_api import Dialog

from tandem_browser.errors import Rejected
from tandem_core.protocol import Bounds, GuiAction, Node, View

_LEAVE = "Leave this page? Changes that you made may not be saved."


@define
class NativeDialog:
    dialog: Dialog
    prefix: str
    answer: str
    """What a prompt's field holds."""

    def over(self, view: View) -> View:
        """`view` behind the dialog. The browser draws it outside the page, so its bounds are only nominal."""
        kind, left, root = self.dialog.type, max(view.width // 2 - 200, 0), f"{self.prefix}1"
        leaving = kind == "beforeunload"
        message = _LEAVE if leaving else self.dialog.message.encode(errors="replace").decode()

        def part(number: int, role: str, name: str, x: int, y: int, width: int) -> Node:
            return Node(f"{self.prefix}{number}", role, name, Bounds(left + x, y, width, 30), root)

        box = Node(root, "dialog", "", Bounds(left, 0, 400, 140), states=("modal",), aliases=(kind,))
        nodes = [evolve(box, kind="leave" if leaving else "message")]
        if message.strip():
            nodes.append(part(2, "text", message.strip(), 20, 10, 360))
        if kind == "prompt":
            field = part(3, "textbox", "", 20, 50, 360)
            nodes.append(evolve(field, value=self.answer, states=("editable",), aliases=(message, "prompt")))
        nodes.append(evolve(part(4, "button", "OK", 220, 100, 70), aliases=("Leave",) * leaving))
        if kind != "alert":
            nodes.append(evolve(part(5, "button", "Cancel", 310, 100, 70), aliases=("Stay",) * leaving))
        behind = (
            node if "blocked" in node.states else evolve(node, states=("blocked", *node.states)) for node in view.nodes
        )
        return evolve(view, nodes=(*behind, *nodes), focused=f"{self.prefix}{3 if kind == 'prompt' else 4}", busy=False)

    def decide(self, action: GuiAction) -> bool | None:
        """Whether the action accepts or dismisses the dialog. None if it leaves it open."""
        target = action.target and action.target.id
        on_field = self.dialog.type == "prompt" and target in (None, f"{self.prefix}3")
        if action.action_type == "type" and on_field:
            self.answer = (action.text or "").replace("\n", " ")
            return None
        if action.action_type == "press" and action.keys in (("Enter",), ("Escape",)):
            return action.keys == ("Enter",) and target != f"{self.prefix}5"
        if action.action_type == "click" and target in (f"{self.prefix}4", f"{self.prefix}5"):
            return target == f"{self.prefix}4"
        if action.action_type == "click" and target and on_field:
            return None
        raise Rejected(f"A dialog is open: {self.dialog.message or _LEAVE!r}. Click OK or Cancel first.")
