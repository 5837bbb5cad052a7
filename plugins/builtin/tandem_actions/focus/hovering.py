"""Where to move the pointer when a step's target is missing, since many controls show only under it."""

from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, has_children
from tandem_core.protocol import Hover, Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest


def hover_for(request: FocusRequest, scopes: Scopes) -> Hover | None:
    """None if the step only looks, or if its row is not certain."""
    readings = request.phrase.readings
    if request.attempt.step.observes or any(query.ref for query in readings):
        return None
    for query in readings:
        anchors = scopes.anchors(query.scope) if query.scope else []
        # Of two rows with one name, the hovered one would seem to be the only one that has the control.
        if len(anchors) > 1:
            return None
        if anchors:
            title = _title_of(anchors[0], scopes.screen)
            return Hover(query.label, over=title.id if title else None)
    return Hover(readings[-1].label) if readings[-1].label else None


def _title_of(context: Node, screen: Screen) -> Node | None:
    """The context's own first words. The middle of a list or a section lies in some row that was not named."""
    if not has_children(context, screen):
        return context
    first = next((node for node in screen.descendants(context) if node.name and not has_children(node, screen)), None)
    if first is None:
        return None
    is_own = (
        enclosing(first, screen, roles.ROWS) is context if context.role in roles.ROWS else first.name == context.name
    )
    return first if is_own else None
