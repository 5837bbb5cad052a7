"""Names for a table's columns, which stay the same however it is sorted or filtered."""

import re
from collections import Counter
from collections.abc import Sequence

from tandem_actions.screen import roles
from tandem_actions.screen.layout import cell_under, content, has_children
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_ICON_WIDTH = 40
MIN_CHARACTER_WIDTH = 3
MIN_TEXT_HEIGHT = 8
_SORT_MARKS = " ▲▼△▽▴▾↑↓⇅⇵↕⬆⬇⏶⏷🔼🔽\ufe0f"


def title_of(header: Node, screen: Screen) -> str:
    """The words that show in a header, without its sort marks, menu and filter."""
    if not has_children(header, screen):
        return content(header, screen).strip(_SORT_MARKS)
    leaves = [node for node in screen.descendants(header) if node.name and not has_children(node, screen)]
    labels = [node for node in leaves if not (roles.takes_text(node) or roles.checkable(node))]
    words = [node.name.strip(_SORT_MARKS) for node in labels if not _is_icon(node)]
    words = list(filter(None, words))
    if len(words) > 1 and any(map(_is_icon, labels)):  # A digit beside the sort icon is the column's rank in the sort.
        words = [word for word in words if not (len(word) == 1 and word.isdecimal())] or words
    return " ".join(words)


def _is_icon(node: Node) -> bool:
    """Whether the node's name is only a label or a tooltip, since it has no room to show it."""
    if node.role == "img":
        return True
    if node.role == "text":
        return False
    box = node.bounds
    is_square = box.height * 3 < box.width * 4 and box.width * 3 < box.height * 4
    is_too_small = box.width < len(node.name) * MIN_CHARACTER_WIDTH or box.height < MIN_TEXT_HEIGHT
    return box.width <= MAX_ICON_WIDTH and (is_too_small or (is_square and len(node.name) > 3))


def column_names(
    columns: Sequence[Node], headers: Sequence[Node], rows: Sequence[Sequence[Node | None]], screen: Screen
) -> list[str]:
    """One for each column. It is empty for a column that has neither a title nor anything in it."""
    titles = [title_of(column, screen) for column in columns]
    counts = Counter(titles)
    names: list[str] = []
    for index, (column, title) in enumerate(zip(columns, titles, strict=True)):
        if not title:
            cells = [cell for row in rows if (cell := row[index])]
            name = _name_by_content(column, cells, screen, index + 1)
        elif counts[title] > 1:
            name = f"{_group_title(column, headers, screen)} {title}".strip()
        else:
            name = title
        names.append(f"{name} {index + 1}" if name and name in names else name)
    return names


def is_made_up(name: str) -> bool:
    """Whether a column may have this name for want of a title. It then depends on the rows that show."""
    return re.fullmatch(r"(?:Selected|Actions|column)(?: \d+)?", name) is not None


def _group_title(column: Node, headers: Sequence[Node], screen: Screen) -> str:
    above = [header for header in reversed(headers) if header.bounds.y < column.bounds.y]
    group = cell_under(column, above)
    return title_of(group, screen) if group else ""


def _name_by_content(header: Node, cells: Sequence[Node], screen: Screen, number: int) -> str:
    shown = [node for cell in cells for node in screen.descendants(cell) or (cell,) if not has_children(node, screen)]
    shown = [node for node in shown if node.name or node.role not in (*roles.CELLS, "generic")]
    if cells and not shown:
        return ""
    if any(map(roles.checkable, shown)) and all(roles.checkable(node) or not node.name for node in shown):
        return "Selected"
    if label := header.name or content(header, screen):
        return label
    holds_only_commands = shown and all(node.role in ("button", "link") for node in shown)
    # Links that differ from row to row are the records' names.
    if holds_only_commands and len({node.name for node in shown}) * len(cells) <= len(shown) * 2:
        return "Actions"
    return f"column {number}"
