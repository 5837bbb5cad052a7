"""The candidates stage: every action that a step's verb allows on the screen."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from tandem_actions import roles
from tandem_actions.text import key
from tandem_core.decision import Attempt, Candidate
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Situation

WINDOW = "window:"
OPTION = "/option:"

_ACCEPTS: dict[str, Callable[[Node], bool]] = {
    "type": lambda node: roles.takes_text(node) or "visual" in node.states,
    "check": roles.checkable,
    "uncheck": roles.checkable,
    "upload": lambda node: (roles.operable(node) and not roles.takes_text(node)) or "file" in node.states,
    "read_table": lambda node: node.role in roles.TABLES,
}


class Candidates:
    def __init__(self, options: object, context: object) -> None:
        pass

    def candidates(self, request: CandidateRequest) -> Sequence[Candidate]:
        step, screen = request.attempt.step, request.situation.screen
        verb = step.verb
        nodes: Iterable[Node] = screen.nodes
        if verb == "switch_tab":
            windows = (Node(WINDOW + t.id, "window", t.title, Bounds(0, 0, 0, 0), url=t.url) for t in screen.view.tabs)
            return [Candidate(verb, n) for n in windows] + [Candidate("click", n) for n in nodes if n.role == "tab"]
        if verb == "pick":
            nodes = choices(request.situation, request.attempt)
        elif verb == "select" and step.template is None:
            labels = {key(query.label) for query in request.phrase.readings}
            listed = ((n, o) for n in screen.targets for o in n.options if key(o) in labels)
            nodes = (*screen.targets, *(Node(n.id + OPTION + o, "option", o, n.bounds, n.id) for n, o in listed))
        elif verb == "expect_state" and step.text in ("checked", "unchecked"):
            nodes = filter(roles.checkable, nodes)
        elif verb in _ACCEPTS:
            nodes = filter(_ACCEPTS[verb], nodes)
        return [Candidate(verb, node) for node in nodes]


def choices(situation: Situation, attempt: Attempt) -> list[Node]:
    """What can be picked from the list that the step's first part opened or pointed at."""
    screen, first = situation.screen, attempt.first
    assert first.target
    owner = screen.get(first.target.id)
    inside = list(screen.descendants(owner)) if owner else []
    if not first.delivered and owner and "expanded" not in owner.states:
        return inside or _run_of_toggles(owner, screen)
    earlier = situation.previous.position if situation.previous and first.delivered else screen.position
    new = [node for node in screen.nodes if node.id not in earlier and not roles.takes_text(node)]
    # Options of a list that stood open elsewhere on the screen are not this one's, unless there are no others.
    listed = [node for node in screen.nodes if node.role in roles.CHOICES and node.role != "radio"]
    return new if any(node.role in roles.CHOICES for node in new) else list(dict.fromkeys(new + listed))


def _run_of_toggles(caption: Node, screen: Screen) -> list[Node]:
    """The radio buttons or checkboxes that follow a caption, up to the next caption or field."""
    after = screen.nodes[screen.position[caption.id] + 1 :]
    names = {key(node.name) for node in after if roles.checkable(node)} | {""}
    run = takewhile(
        lambda node: roles.checkable(node) or (key(node.name) in names and not roles.takes_text(node)), after
    )
    return [node for node in run if roles.checkable(node)]
