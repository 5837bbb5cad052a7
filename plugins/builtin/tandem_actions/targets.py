"""The targets stage: find what can be operated, and name fields after the text beside them."""

from collections.abc import Sequence
from itertools import takewhile

from attrs import evolve

from tandem_actions.layout import gap_below, gap_right, same_column, same_line
from tandem_actions.roles import FIELDS, TABLES, TEXTS, TOGGLES, operable
from tandem_actions.text import key
from tandem_core.protocol import Node, View
from tandem_core.screen import Screen

MAX_LABEL = 120
NEIGHBOURS = 4
SEARCHED_FIELDS = 40
_LABELLED = FIELDS | TOGGLES | TABLES | {"radiogroup"}


class Targets:
    def __init__(self, options: object, context: object) -> None:
        self._last: Screen | None = None

    def targets(self, request: View) -> Screen:
        last = self._last
        if last and last.view.nodes is request.nodes:
            self._last = last if last.view == request else evolve(last, view=request)
        else:
            nodes = _named(request.nodes)
            self._last = Screen(request, nodes, tuple(filter(operable, nodes)))
        return self._last


def _named(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    named, searches = list(nodes), SEARCHED_FIELDS
    for index, node in enumerate(nodes):
        if node.role == "heading" and not node.name:
            inner = takewhile(lambda n: n.parent == node.id, nodes[index + 1 : index + NEIGHBOURS])  # noqa: B023
            named[index] = evolve(node, name=" ".join(n.name for n in inner if n.role in ("text", "link")))
        if (node.role not in _LABELLED and "file" not in node.states) or (node.name and node.role in TOGGLES):
            continue
        before = nodes[max(index - NEIGHBOURS, 0) : index][::-1]
        label = _label(node, _first_text(before), _first_text(nodes[index + 1 : index + NEIGHBOURS]))
        if label is None and not node.name and searches and node.role in FIELDS:
            # A desktop toolkit lists a form's labels in any order, so look by position.
            searches -= 1
            label = _leftwards(node, nodes)
        if label and not node.name and node.role not in TABLES:
            named[index] = evolve(node, name=label.name.rstrip(" :："))
        elif label and key(label.name) != key(node.name) and (label.role != "heading" or not node.name):
            named[index] = evolve(node, aliases=(*node.aliases, label.name))
    return tuple(named)


def _first_text(nodes: Sequence[Node]) -> Node | None:
    """The nearest text, unless another control comes first and has the better claim to it."""
    for node in nodes:
        if node.role in FIELDS or node.role in TOGGLES:
            return None
        if node.role in TEXTS and any(map(str.isalnum, node.name)):
            return node if len(node.name) <= MAX_LABEL else None
    return None


def _label(node: Node, before: Node | None, after: Node | None) -> Node | None:
    box = node.bounds
    left = before if before and same_line(before.bounds, box) and before.bounds.x < box.x else None
    if node.role in TOGGLES:
        right = after if after and same_line(after.bounds, box) else None
        if left and right:
            return left if gap_right(left.bounds, box) < gap_right(box, right.bounds) - 8 else right
        return left or right
    if left or not before:
        return left
    reach = 60 if node.role in TABLES else 30
    above = same_column(before.bounds, box) and -box.height <= gap_below(before.bounds, box) <= reach
    return before if above and (before.role != "columnheader") else None


def _leftwards(node: Node, nodes: tuple[Node, ...]) -> Node | None:
    box = node.bounds
    line = [n for n in nodes if n.role in FIELDS or (n.role == "text" and n.name)]
    line = [n for n in line if same_line(n.bounds, box) and -2 <= gap_right(n.bounds, box) < 200 and n is not node]
    nearest = min(line, key=lambda n: gap_right(n.bounds, box), default=None)
    return nearest if nearest and nearest.role == "text" and len(nearest.name) <= MAX_LABEL else None
