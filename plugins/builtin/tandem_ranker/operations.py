"""All that the ranker knows about operations. An operation is the verb of a candidate, or of an earlier step."""

from typing import Literal

from tandem_core.decision import Candidate
from tandem_ranker.text.roles import family_of
from tandem_ranker.text.terms import terms

__all__ = ["OperationKind", "is_risky", "kind_of", "usual_operation"]

OperationKind = Literal["click", "type", "select", "read", "other"]

_OPERATIONS: dict[OperationKind, str] = {
    # Points at a control and sets it off. Prose and consent boxes are seldom meant.
    "click": "click",
    # Enters text. The step's words include that text, and only the rest names the field.
    "type": "type type_text",
    # Chooses from a list, so a button or a link must have exactly the step's words.
    "select": "select",
    # Looks at a value, which must be the very thing that is named: Company size is not Company.
    "read": "read read_table expect_text expect_value expect_state expect_absent expect_file",
    # Says nothing about which label is meant.
    "other": (
        "check uncheck filter pick double_click right_click hover drag press scroll upload download "
        "open back forward reload switch_tab close_tab run wait"
    ),
}
_KINDS = {operation: kind for kind, operations in _OPERATIONS.items() for operation in operations.split()}


def kind_of(operation: str) -> OperationKind:
    """What the ranker takes the operation to do. An unknown one, such as a plugin's verb, counts as a click."""
    return _KINDS.get(operation, "click")


def usual_operation(role: str) -> str:
    """What is usually done to a control with this accessibility role or HTML tag: `type`, `select` or `click`."""
    return {"field": "type", "list": "select"}.get(family_of(role), "click")


def is_risky(candidate: Candidate) -> bool:
    """Whether it clicks something that is hard to take back, such as Delete or Pay."""
    if kind_of(candidate.operation) != "click":
        return False
    return any(term.kind == "risky" for term in terms(candidate.target.name))
