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
    names = [*labels, *(f"{label} {role}" for label in labels if role)] or [f"the {role}"] * bool(role)
    yield from names
    for text, in_row in landmarks(node, screen):
        yield from (f"{name} in {'the row of ' * in_row}{quote(text)}" for name in names)
    if names:
        name = (f"{labels[0]} {role}" if labels else role).strip()
        namesakes = exact(parse_target(name), "hover", screen.nodes, screen)[0]
        if node in namesakes[:MAX_ORDINAL]:
            number = namesakes.index(node) + 1
            suffix = "th" if 3 < number % 100 < 21 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
            yield f"the {number}{suffix} {name}"
