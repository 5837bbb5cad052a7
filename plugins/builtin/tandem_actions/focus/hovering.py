"""Where to move the pointer when a step's target is missing, since many controls show only under it."""

from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, has_children
from tandem_core.plan import Query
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
            find_title = _first_words_of if query.item else _title_of
            title = find_title(anchors[0], scopes.screen)
            return Hover(query.label, over=title.id if title else None)
    return Hover(readings[-1].label) if readings[-1].label else None


def hover_before_taking(node: Node, query: Query, request: FocusRequest, scopes: Scopes) -> Hover | None:
    """In a tree, a match in a row under the named one may show only because the pointer rests there."""
    own_row = enclosing(node, scopes.screen, roles.ROWS) if query.scope else None
    if own_row is None or query.scope is None:
        return None
    outer_rows = {outer.id for outer in scopes.screen.ancestors(own_row) if outer.role == own_row.role}
    is_nested = any(anchor.id in outer_rows for anchor in scopes.anchors(query.scope))
    return hover_for(request, scopes) if is_nested else None


def _first_words_of(context: Node, screen: Screen) -> Node | None:
    nodes = (context, *screen.descendants(context))
    return next((node for node in nodes if node.name and not has_children(node, screen)), None)


def _title_of(context: Node, screen: Screen) -> Node | None:
    """The context's own first words. The middle of a list or a section lies in some row that was not named."""
    if not has_children(context, screen):
        return context
    first = _first_words_of(context, screen)
    if first is None:
        return None
    is_own = (
        enclosing(first, screen, roles.ROWS) is context if context.role in roles.ROWS else first.name == context.name
    )
    return first if is_own else None
