"""The candidates stage: every action that a step's verb allows on the screen."""

from collections.abc import Callable, Iterable, Sequence

from tandem_actions.screen import roles
from tandem_actions.screen.layout import detached_header, toggles_after
from tandem_actions.words.text import key
from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import Phrase
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Situation

# Tabs and a native list's options are not in the tree. They are offered as nodes with these marks in their ids.
WINDOW = "window:"
OPTION = "/option:"

_ACCEPTS: dict[str, Callable[[Node], bool]] = {
    "type": lambda node: roles.takes_text(node) or "visual" in node.states,
    "check": roles.checkable,
    "uncheck": roles.checkable,
    "select": lambda node: node.role not in ("checkbox", "radio", "switch") and not _opens_no_list(node),
    "upload": lambda node: (roles.operable(node) and not roles.takes_text(node)) or "file" in node.states,
}


class Candidates:
    def __init__(self, options: object, context: object) -> None:
        self._last: dict[str, Candidate] = {}
        """By node id. Most of the next screen is the same nodes, and a long page has thousands."""

    def candidates(self, request: CandidateRequest) -> Sequence[Candidate]:
        verb, screen = request.attempt.step.verb, request.situation.screen
        if verb != "switch_tab":
            found = [self._candidate(verb, node) for node in _accepted(request)]
            self._last = {candidate.target.id: candidate for candidate in found}
            return found
        windows = (Node(WINDOW + t.id, "window", t.title, Bounds(0, 0, 0, 0), url=t.url) for t in screen.view.tabs)
        tabs = (node for node in screen.nodes if node.role == "tab")
        return [*(Candidate(verb, window) for window in windows), *(Candidate("click", tab) for tab in tabs)]

    def _candidate(self, verb: str, node: Node) -> Candidate:
        known = self._last.get(node.id)
        return known if known and known.target is node and known.operation == verb else Candidate(verb, node)


def _accepted(request: CandidateRequest) -> Iterable[Node]:
    step, screen = request.attempt.step, request.situation.screen
    match step.verb:
        case "pick":
            return choices(request.situation, request.attempt)
        case "select" if step.template is None:
            return (*screen.targets, *_native_options(screen.targets, request.phrase))
        case "click":
            open_lists = (node for node in screen.targets if node.role == "listbox")
            return (*screen.nodes, *_native_options(open_lists, request.phrase))
        case "expect_state" if step.text in ("checked", "unchecked"):
            return filter(roles.checkable, screen.nodes)
        case "read_table":
            tables = [node for node in screen.nodes if node.role in roles.TABLES]
            headers = {header.id for table in tables if (header := detached_header(table, screen))}
            return (table for table in tables if table.id not in headers)
        case verb if verb in _ACCEPTS:
            return filter(_ACCEPTS[verb], screen.nodes)
        case _:
            return screen.nodes


def _opens_no_list(node: Node) -> bool:
    """A column's header, or the link that sorts it, may bear the name of the drop-down that is meant."""
    if node.role == "columnheader":
        return not roles.operable(node)
    opens = roles.unfolds(node) or "#" in node.url
    return node.role == "link" and not opens and node.url.startswith(("http:", "https:", "file:"))


def _native_options(lists: Iterable[Node], phrase: Phrase) -> Iterable[Node]:
    labels = {key(query.label) for query in phrase.readings}
    for owner in lists:
        states = tuple(state for state in owner.states if state in ("blocked", "disabled"))
        for option in owner.options:
            if key(option) in labels:
                yield Node(owner.id + OPTION + option, "option", option, owner.bounds, owner.id, states=states)


def choices(situation: Situation, attempt: Attempt) -> list[Node]:
    """What can be picked from the list that the step's first part opened or pointed at."""
    screen, first = situation.screen, attempt.first
    assert first.target
    owner = screen.get(first.target.id)
    if owner and not first.delivered and "expanded" not in owner.states:
        return list(screen.descendants(owner)) or toggles_after(owner, screen)
    new = _appeared(screen, situation.previous) if first.delivered else []
    if any(node.role in roles.CHOICES for node in new):
        return new
    # Options of a list that stood open elsewhere on the screen are not this one's, unless there are no others.
    return [*new, *(node for node in screen.nodes if node.role in roles.CHOICES and node.role != "radio")]


def _appeared(screen: Screen, previous: Screen | None) -> list[Node]:
    earlier = (previous or screen).position
    return [node for node in screen.nodes if node.id not in earlier and not roles.takes_text(node)]
