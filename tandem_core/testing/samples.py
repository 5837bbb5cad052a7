"""Sample screens and requests, for testing a component without an environment."""

from collections.abc import Iterable

from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import Phrase, Step
from tandem_core.protocol import Bounds, Budget, Node, Observation, View
from tandem_core.screen import Screen
from tandem_core.stages import RankRequest, Situation
from tandem_core.task import Task

__all__ = ["SIGN_UP", "candidates", "click", "observation", "rank_request", "situation", "view_of"]


def view_of(*rows: tuple[str, str] | Node) -> View:
    """A page with one element a line, each given as a role and a name. Their ids are "1", "2" and so on."""
    nodes = (
        row
        if isinstance(row, Node)
        else Node(
            str(number), *row, Bounds(20, 40 * number, 200, 24), states=("editable",) if row[0] == "textbox" else ()
        )
        for number, row in enumerate(rows, 1)
    )
    return View(tuple(nodes), "Sample", "https://example.org/", width=1280, height=800)


SIGN_UP = view_of(
    ("heading", "Sign up"),
    ("textbox", "Full name"),
    ("textbox", "邮箱"),
    ("button", "Create account"),
    ("button", "Cancel"),
    ("link", 'Terms "and" <conditions>'),
)


def observation(view: View = SIGN_UP) -> Observation:
    return Observation("sample", 1, Budget(100, 600.0), view)


def situation(view: View = SIGN_UP, instruction: str = "Create an account") -> Situation:
    targets = tuple(node for node in view.nodes if node.role not in ("heading", "text"))
    return Situation(Task(instruction), observation(view), Screen(view, view.nodes, targets))


def candidates(view: View = SIGN_UP, operations: Iterable[str] = ("click",)) -> tuple[Candidate, ...]:
    return tuple(Candidate(operation, node) for operation in operations for node in situation(view).screen.targets)


def click(label: str = "Create account", view: View = SIGN_UP) -> Attempt:
    """The step `click LABEL`, with its target chosen if the view has it."""
    chosen = tuple(candidate for candidate in candidates(view) if candidate.target.name == label)
    return Attempt(1, Step("click", f"click {label}", Phrase.literal(label)), chosen[:1])


def rank_request(label: str = "Create account", view: View = SIGN_UP) -> RankRequest:
    return RankRequest(
        "Create an account", candidates(view), f"click {label}", Phrase.literal(label), (), observation(view)
    )
