"""Words for a node that will find it again after the page's layout, order and ids have changed."""

from collections.abc import Iterator

from tandem_actions.layout import landmarks
from tandem_actions.matching import exact
from tandem_core.errors import UsageError
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_steps.render import quote
from tandem_steps.targets import ROLES, parse_target

MAX_ORDINAL = 200


def describe(node: Node, screen: Screen, verb: str = "hover", nodes: tuple[Node, ...] | None = None) -> str | None:
    """The plainest words that name this node and no other among `nodes`, or None if there are none."""
    for words in _descriptions(node, screen):
        try:
            if "{{" not in words and exact(parse_target(words), verb, nodes or screen.nodes, screen)[0] == [node]:
                return words
        except UsageError:
            continue
    return None


def _descriptions(node: Node, screen: Screen) -> Iterator[str]:
    role = node.role if node.role in ROLES else ""
    labels = [quote(label) for label in (node.name, *node.aliases) if label]
    if not labels and not role:
        return
    names = [*labels, *(f"{label} {role}" for label in labels if role)] or [f"the {role}"]
    yield from names
    for text, in_row in landmarks(node, screen):
        context = f"the row of {quote(text)}" if in_row else quote(text)
        yield from (f"{name} in {context}" for name in names)
    name = f"{labels[0]} {role}".strip() if labels else role
    namesakes = exact(parse_target(name), "hover", screen.nodes, screen)[0]
    if node in namesakes[:MAX_ORDINAL]:
        yield f"the {_ordinal(namesakes.index(node) + 1)} {name}"


def _ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
