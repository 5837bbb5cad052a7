"""Words for a node that will find it again after the page's layout, order and ids have changed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tandem_actions.focus.matching import Matcher, exact, uncounted
from tandem_actions.screen import roles
from tandem_actions.screen.layout import column_title, content, enclosing, landmarks, rows_of, texts_of
from tandem_actions.words.text import mentions
from tandem_core.errors import UsageError
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.traits import Targeting
from tandem_steps.render import quote
from tandem_steps.targets import ROLES, parse_target

__all__ = ["QUOTED", "counts", "describe", "row_keys"]

MAX_ORDINAL = 200
SAMPLED_ROWS = 200
QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_FLEETING = re.compile(r"#?\d{1,3}\.?|.* ago|\d\d?:\d\d.*")
"""A row's number or age, which another row may have next time."""


def describe(
    node: Node,
    screen: Screen,
    targeting: Targeting | None = None,
    nodes: Sequence[Node] | None = None,
    contexts: Sequence[tuple[str, bool]] = (),
) -> str | None:
    """The plainest words that name this node and no other among `nodes`, or None if there are none.

    `contexts` are tried first, even where the label alone would do. Each says whether it stands in the node's row.
    """
    labels = dict.fromkeys((uncounted(node), node.name))
    for words in (words for label in labels for words in _descriptions(node, label, screen, contexts)):
        try:
            if "{{" not in words and _names_only(node, words, targeting or Targeting(), nodes or screen.nodes, screen):
                return words
        except UsageError:
            continue
    return None


def _names_only(node: Node, words: str, targeting: Targeting, nodes: Sequence[Node], screen: Screen) -> bool:
    matcher = Matcher(parse_target(words), targeting, nodes, screen)
    found, query = matcher.best()
    return found == [node] and query is not None and not matcher.scopes.problem(query.scope)


def _descriptions(node: Node, label: str, screen: Screen, contexts: Sequence[tuple[str, bool]]) -> Iterator[str]:
    role = node.role if node.role in ROLES else ""
    column = column_title(node, screen) if roles.takes_text(node) and not label else ""
    labels = [quote(text) for text in dict.fromkeys((label, column, *node.aliases)) if text]
    if not labels and not role:
        return
    names = [*labels, *(f"{label} {role}" for label in labels if role)] or [f"the {role}"]
    # A row's checkbox is called after one of its cells, which says something else in the next row.
    row = enclosing(node, screen, ("row",)) if node.role in roles.TOGGLES else None
    if row and role and any(mentions(node.name, text) for text in texts_of(row, screen)):
        yield from _within([f"the {role}"], contexts)
    yield from _within(names, contexts)
    yield from names
    yield from _within(names, ((text, True) for text in row_keys(node, screen)))
    yield from _within(names, sorted(landmarks(node, screen), key=lambda mark: bool(_FLEETING.fullmatch(mark[0]))))
    name = f"{labels[0]} {role}".strip() if labels else role
    namesakes = exact(parse_target(name), Targeting(), screen.nodes, screen)[0]
    if label == node.name and node in namesakes[:MAX_ORDINAL]:  # `photo (2)` is better than the second photo.
        yield f"the {ordinal(namesakes.index(node) + 1)} {name}"


def row_keys(node: Node, screen: Screen) -> list[str]:
    """The row's texts in columns that repeat no value, words before numbers. A status may be unique only today."""
    row = enclosing(node, screen, ("row",))
    table = enclosing(node, screen, roles.TABLES)
    rows = rows_of(table, screen)[:SAMPLED_ROWS] if row and table else []
    cells = [cell for cell in screen.descendants(row) if cell.parent == row.id] if row and rows else []
    keys = []
    for place, cell in enumerate(cells):
        column = [content(other[place], screen) for other in rows if len(other) == len(cells)]
        if len(set(column)) == len(column):
            keys += [cell.name] if cell.name else texts_of(cell, screen)[:1]
    lasting = (text for text in keys if text != node.name and not _FLEETING.fullmatch(text))
    return sorted(lasting, key=lambda text: not any(map(str.isalpha, text)))


def _within(names: list[str], contexts: Iterable[tuple[str, bool]]) -> Iterator[str]:
    return (f"{name} in {'the row of ' if in_row else ''}{quote(text)}" for text, in_row in contexts for name in names)


def counts(words: str) -> bool:
    """Whether a description finds its node by its place among its namesakes."""
    return bool(re.search(r"the (last|\d)", QUOTED.sub("", words)))


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
