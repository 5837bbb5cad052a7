"""Where to move the pointer when a step's target is missing, since many controls show only under it."""

from tandem_actions.focus.scope import Scopes
from tandem_core.protocol.messages import Hover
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
            return Hover(query.label, over=anchors[0].id)
    return Hover(readings[-1].label) if readings[-1].label else None
