"""The action that a verb sends, aimed at the targets that were chosen for its step."""

from typing import Any, get_args

from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.protocol import ActionType, Anchor, Bounds, GuiAction, Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.verbs import StepRequest

__all__ = ["gui_action"]


def gui_action(request: StepRequest, action_type: ActionType, target: Node | None = None, **fields: Any) -> Compiled:
    """`fields` are the action's others, such as `text` or `keys`. `target` replaces the step's own."""
    if action_type not in get_args(ActionType):
        raise ValueError(f"{action_type!r} is no action type. They are {', '.join(get_args(ActionType))}")
    if fields.get("text") is not None:
        fields.setdefault("secrets", request.step.secrets)  # Their values are filled in on the way to the executor.
        if masked := _copied_secret(fields["text"], request):
            return Compiled(problem=f"the text was taken from the screen, where {masked} stands for a secret")
    nodes = (target,) if target else tuple(candidate.target for candidate in request.attempt.chosen)
    if problem := _misplaced(request.step, nodes):
        return Compiled(problem=problem)
    start, end = _ends(request.step, nodes, request.screen)
    return Compiled(GuiAction(action_type, start, end, **fields))


def _copied_secret(text: str, request: StepRequest) -> str:
    """A secret's placeholder that the step did not say. Sent as it is, it would overwrite the secret."""
    said = " ".join((request.step.text, *request.step.payload_texts))
    copied = (found[0] for found in PLACEHOLDER.finditer(text) if found[0] not in said)
    return next(filter(request.context.secrets.is_masked, copied), "")


def anchor_of(node: Node, screen: Screen) -> Anchor:
    """The executor checks the name that it reported, not one that the targets stage lent the node."""
    index = screen.position.get(node.id, len(screen.view.nodes))
    reported = screen.view.nodes[index] if index < len(screen.view.nodes) else node
    x, y = reported.bounds.centre
    node_id = None if "visual" in reported.states else reported.id
    return Anchor(x, y, node_id, reported.role, reported.name)


def _ends(step: Step, nodes: tuple[Node, ...], screen: Screen) -> tuple[Anchor | None, Anchor | None]:
    """Where the action happens and, for a drag, where it ends."""
    if not nodes:
        return None, None
    start = _offset(nodes[0].bounds, step.at) if step.at else anchor_of(nodes[0], screen)
    if len(nodes) == 1:
        return start, _offset(start, step.to) if step.to else None
    return start, _offset(nodes[1].bounds, step.to) if step.to else anchor_of(nodes[1], screen)


def _offset(origin: Bounds | Anchor, by: tuple[int, int]) -> Anchor:
    return Anchor(origin.x + by[0], origin.y + by[1])


def _misplaced(step: Step, nodes: tuple[Node, ...]) -> str:
    """A plain point is not scrolled to, so its element must be showing and must contain it."""
    if not (step.at or step.to):
        return ""
    for node, place in zip(nodes, (step.at, step.to), strict=False):
        box = node.bounds
        if "offscreen" in node.states:
            return f'the {node.role} "{node.name}" is off screen; scroll to it first'
        if place and (place[0] > box.width or place[1] > box.height):
            return f"{place} lies outside the target, which is {box.width} by {box.height}"
    return ""
