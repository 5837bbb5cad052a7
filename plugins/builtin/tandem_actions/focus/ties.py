"""Choosing among several nodes of one name, and waiting where a busy screen could fool the choice."""

from tandem_actions.screen import roles
from tandem_core.decision import Candidate
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.stages import FocusRequest, Situation


def break_tie(nodes: list[Node], step: Step, situation: Situation) -> list[Node]:
    """Each preference narrows the namesakes, unless none of them meets it."""
    screen = situation.screen
    previous = situation.previous
    last = _last_target(situation)
    opener = screen.get(last.id) if last and "collapsed" in last.states else None
    unfolded = opener is not None and "expanded" in opener.states  # Such a menu needs no role.

    def just_opened(node: Node) -> bool:
        popups = (outer for outer in screen.ancestors(node) if outer.role in roles.POPUPS)
        new = (node, *popups) if node.role in roles.MENU_ITEMS else popups  # Its menu may be the button that opens it.
        return previous is not None and any(not previous.get(n.id) for n in ((node,) if unfolded else new))

    def in_menu_bar(node: Node) -> bool:
        parent = screen.get(node.parent)
        return parent is not None and parent.role == "menubar"

    if not (screen.view.busy and situation.patient):
        nodes = [node for node in nodes if "disabled" not in node.states] or nodes
    if step.traits.sets_value:  # An open list often bears the name of its field.
        nodes = [node for node in nodes if node.role != "listbox"] or nodes
    nodes = list(filter(just_opened, nodes)) or nodes
    if not step.definition.targeting.clicks:
        return nodes
    nodes = [node for node in nodes if node.role not in ("textbox", "searchbox")] or nodes
    # A desktop app repeats its menus' names in toolbars, and opening a menu is harmless.
    if screen.view.surface == "desktop":
        nodes = list(filter(in_menu_bar, nodes)) or nodes
    return nodes


def _last_target(situation: Situation) -> Node | None:
    return next((attempt.target for attempt in reversed(situation.history) if attempt.delivered), None)


def why_too_early(match: Candidate, query: Query, request: FocusRequest) -> str:
    """On a busy screen, wait before counting, settling for plain text, or pressing the same thing again."""
    situation = request.situation
    step = request.attempt.step
    if not (situation.screen.view.busy and situation.patient) or step.observes:
        return ""
    last = _last_target(situation)
    again = last and last.id == match.target.id and step.definition.targeting.clicks
    return (
        "the screen is still changing" if again or query.ordinal is not None or not roles.operable(match.target) else ""
    )
