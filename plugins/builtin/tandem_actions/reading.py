"""What a screen says: its text, a target's value, a table's rows."""

import re
from collections.abc import Collection

from tandem_actions import roles
from tandem_actions.layout import (
    cell_under,
    content,
    enclosing,
    gap_below,
    has_children,
    rows_of,
    same_column,
    same_line,
)
from tandem_actions.text import after_label, key
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen

_UNWRITTEN = roles.TABLES | {"form", "iframe", "navigation", "list", "img", "image", "canvas"}
"""Roles whose name is a label for screen readers even where they have no children."""


def shown_text(screen: Screen, leave_out: Collection[str] = ()) -> str:
    """All text that a person could scroll to, an element a line. `leave_out` names fields whose value is no news."""
    nodes, desktop = screen.nodes, not screen.view.url
    parents = {node.parent for node in nodes}
    lines = [screen.view.title] * desktop  # A window shows its title; a page's is often the same whatever happens.
    for node in nodes:
        written = desktop or (node.id not in parents and node.role not in _UNWRITTEN and not roles.takes_text(node))
        if node.name and written and not (node.role == "cell" and node.value is not None):
            lines.append(node.name)
        if node.value and node.id not in leave_out and "password" not in node.states:
            lines.append(node.value)
    return "\n".join(lines)


def value_of(node: Node, phrase: Phrase, screen: Screen) -> str | None:
    """What the target holds or, for a label, what it labels. None if that cannot be told."""
    if roles.checkable(node):
        return "checked" if "checked" in node.states else "unchecked"
    if node.value is not None or roles.takes_text(node):
        return node.value or ""
    labels = [query.label for query in phrase.readings if query.label]
    text = content(node, screen)
    if inline := next(filter(None, (after_label(text, label) for label in labels)), None):
        return inline
    is_label = key(text) in map(key, labels) or (text.rstrip().endswith((":", "：")) and bool(labels))
    if not is_label:
        alias = next((alias for alias in node.aliases if key(alias) in map(key, labels)), None)
        if alias is not None:
            return text.removeprefix(alias).strip(" :：")
        if has_children(node, screen) or not labels or any(q.ref or q.scope or q.ordinal for q in phrase.readings):
            return text
        # The ranker chose it: a text with one value of its own, or another word for the label.
        parts = re.split(r": |：", text)
        if len(parts) > 1 or any(map(str.isdigit, text)):
            return parts[1].strip() if len(parts) == 2 else text if len(text.split()) <= 3 else None
    return _labelled_by(node, screen)


def _labelled_by(label: Node, screen: Screen) -> str | None:
    if cell := enclosing(label, screen, roles.CELLS):
        table = enclosing(cell, screen, roles.TABLES)
        rows = rows_of(table, screen) if table else []
        row = next((row for row in rows if cell in row), [cell])
        if cell.role == "columnheader" and all(other.role == "columnheader" for other in row):
            below = cell_under(cell, rows[1]) if len(rows) == 2 else None
            return content(below, screen) if below else None
        if key(content(cell, screen)) == key(label.name or content(label, screen)):
            rest = [text for other in row[row.index(cell) + 1 :] if (text := content(other, screen))]
            return " | ".join(rest) if len(row) > row.index(cell) + 1 else None
    index = screen.position[label.id]
    end = index + 1 + len(screen.descendants(label))
    after = next((n for n in screen.nodes[end : end + 4] if n.name or n.value or n.role == "definition"), None)
    if after is None or after.role in roles.BUTTONS - {"link"} or after.role == "term":
        return None
    if label.role == "term" or (same_line(label.bounds, after.bounds) and after.bounds.x > label.bounds.x):
        return content(after, screen)
    gap = gap_below(label.bounds, after.bounds)
    if not same_column(label.bounds, after.bounds) or not -4 <= gap <= 40:
        return None
    # A figure may stand above its caption. Then the text below belongs to the next one.
    above = screen.nodes[index - 1] if index else None
    figure = above and above.name[:2].strip("$€£¥ ")[:1].isdigit() and same_column(above.bounds, label.bounds)
    return None if above and figure and gap_below(above.bounds, label.bounds) < gap else content(after, screen)


def table_rows(table: Node, screen: Screen) -> list[dict[str, str]] | list[list[str]]:
    """One object a row, keyed by the headers; one list a row if the table has none."""
    rows = rows_of(table, screen)
    heads = [row for row in rows if row[-1].role == "columnheader" and all(c.role != "rowheader" for c in row)]
    body = [row for row in rows if row not in heads]
    if not heads:
        return [[_cell_text(cell, screen) for cell in row] for row in body]
    cells = [cell for row in heads for cell in row]
    # Of stacked headers, the lowest over each column names it.
    columns = [c for c in cells if not any(o.bounds.y > c.bounds.y + 2 and cell_under(o, [c]) for o in cells)]
    columns.sort(key=lambda cell: cell.bounds.x)
    names: list[str] = []
    for number, column in enumerate(columns, 1):
        name = content(column, screen) or f"column {number}"
        names.append(f"{name} {number}" if name in names else name)
    records = []
    for position, row in enumerate(body):
        middle = min(cell.bounds.centre[1] for cell in row)
        spanning = (c for r in reversed(body[:position]) for c in r if c.bounds.y + c.bounds.height > middle)
        reach = row if len(row) == len(columns) else [*row, *spanning]
        under = row if len(row) == len(columns) else [cell_under(column, reach) for column in columns]
        records.append(
            {name: _cell_text(cell, screen) if cell else "" for name, cell in zip(names, under, strict=True)}
        )
    return records


def _cell_text(cell: Node, screen: Screen) -> str:
    toggle = next((node for node in screen.descendants(cell) if roles.checkable(node)), None)
    return content(cell, screen) or ("" if not toggle else "checked" if "checked" in toggle.states else "unchecked")
