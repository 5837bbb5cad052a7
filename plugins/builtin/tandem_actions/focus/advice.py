"""What to tell the user when an id, a row or a section is not on the screen, or a count runs past the last."""

from attrs import evolve

from tandem_actions.focus.matching import exact
from tandem_actions.focus.nearby import NAMED_NEAREST, closest
from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.stages import FocusRequest


def about_missing_id(request: FocusRequest) -> str:
    gone = next((query.ref for query in request.phrase.readings if query.ref), None)
    return f". @{gone} is not on the screen now, and nothing else stands in for an id" if gone else ""


def about_count(request: FocusRequest, nodes: list[Node]) -> str:
    """For `the fifth Remove button` where there are four."""
    uncounted = tuple(evolve(query, ordinal=None) for query in request.phrase.readings if query.ordinal is not None)
    targeting = request.attempt.step.definition.targeting
    found, _ = exact(Phrase(request.phrase.words, uncounted), targeting, nodes, request.situation.screen)
    if not found:
        return ""
    return ". There is only one" if len(found) == 1 else f". There are only {len(found)}"


def about_missing_context(phrase: Phrase, scopes: Scopes) -> str:
    """For a row or a section that is not there, those with a longer name."""
    contexts = [query.scope for query in phrase.readings if query.scope and query.scope.label]
    if any(map(scopes.anchors, contexts)):
        return ""
    rows = [context for context in contexts if context.role == "row"]
    for context in rows or contexts:
        if longer := scopes.longer_names(context):
            offered = " or ".join(f'"{name[:120]}"' for name in longer[:NAMED_NEAREST])
            return f'. No row or section is called "{context.label}". Did you mean {offered}?'
    if not rows:
        return ""
    row = rows[0]
    screen = scopes.screen
    texts = [node for node in screen.nodes if node.name and (node.role in roles.TEXTS or node.role == "link")]
    nearest = closest(row.label, [node for node in texts if node.role != "columnheader"], 1)
    return f'. No row is called "{row.label}"' + (f'. Did you mean "{nearest[0].name[:120]}"?' if nearest else "")
