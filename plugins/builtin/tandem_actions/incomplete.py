"""What cannot be told from a region of which the tree holds only a part."""

from tandem_core.plan import Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen


def choice_problem(node: Node, query: Query, screen: Screen) -> str:
    """Why `node`, the one match for `query` in the tree, may not be the one that is meant."""
    region = next((outer for outer in screen.ancestors(node) if "incomplete" in outer.states), None)
    if region and query.ordinal is not None:
        return f"only a part of the {region.role} shows, so its items cannot be counted"
    return ""
