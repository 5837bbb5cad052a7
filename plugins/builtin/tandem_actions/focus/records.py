"""Whether a text names the row or card that it stands in. Carol's row is not the row that she manages."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from tandem_actions.screen import roles
from tandem_actions.screen.layout import (
    ALIGNED,
    cell_under,
    content,
    detached_header,
    enclosing,
    following,
    gap_right,
    preceding,
    same_line,
)
from tandem_actions.words.names import names_a_relation
from tandem_actions.words.people import is_person
from tandem_actions.words.text import plain
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_PEERS = 30
MAX_INITIALS = 3
WORD_GAP = 8
"""A wider gap, in pixels, parts two things and not two words."""
SAMPLED_NODES = 1_000
"""How far into a table its header and a sample of its rows are looked for."""

_NAME_HEADER = re.compile(
    r"\b(?:(?:full|first|last|given|family|display|user|file|host) ?name|surname|title|subject)\b|^(?:sort by )?name\b"
    r"|姓名|名字|^名称|用户名|文件名|标题|主题"
)
_STATE_HEADER = re.compile(
    r"\b(?:status|state|type|category|priority|date|time|created|updated)\b|状态|类型|分类|优先级|日期|时间"
)
_IDENTIFIER_HEADER = re.compile(
    r"\b(?:id|no|number|code|key|sku|ref|reference|e-?mail|login|handle|slug|phone|mobile)\b|#"
    r"|[编工学单账帐序]号|编码|邮箱|手机|电话|^(?:order|invoice|ticket|订单|发票|工单)$"
)


def column_header(node: Node, screen: Screen) -> str:
    """What the table's header says above the node. Empty where there is no header."""
    cell = enclosing(node, screen, roles.CELLS)
    header = cell_under(cell, _headers(cell, screen)) if cell else None
    return content(header, screen) if header else ""


def is_in_identifier_column(node: Node, screen: Screen) -> bool:
    return is_identifier_header(column_header(node, screen))


def is_identifier_header(header: str) -> bool:
    header = plain(header)
    is_unique = _IDENTIFIER_HEADER.search(header) or re.search(r"\b(?:user ?name|host ?name)\b|用户名", header)
    return bool(is_unique) and not names_a_relation(header)


def names_its_record(node: Node, name: str, screen: Screen) -> bool:
    """Whether `name`, which the node bears, says which record this is, as opposed to something about it."""
    if node.role == "heading" or enclosing(node, screen, ("rowheader", "columnheader")):
        return True
    cell = enclosing(node, screen, roles.CELLS)
    if cell and (headers := _headers(cell, screen)):
        return _is_naming_column(cell, name, headers, screen)
    if _has_label_of_relation(node, screen):
        return False
    earlier = [other.name for other in _texts_before(node, screen)]
    if earlier and _stands_under_relation(node, screen):
        return False
    return not _follows_its_like(name, [text for text in earlier if name.casefold() not in text.casefold()])


def peers(node: Node, screen: Screen) -> list[str]:
    """The texts that stand in the node's place in the records above and below it, or else in those beside it."""
    return [other.name for other in _peer_nodes(node, screen)]


def each_has_a_title(node: Node, screen: Screen) -> bool:
    """Whether the other records begin with marked words too, and with other ones."""
    titles = [other.aliases[:1] for other in _peer_nodes(node, screen)]
    return bool(titles) and all(title and title != node.aliases[:1] for title in titles)


def runs_on(link: Node, screen: Screen) -> bool:
    """Whether the name in a cell or a heading goes on after the link, as in `<a>Apple</a> Bank`."""
    parent = screen.get(link.parent)
    after = next(following(link, screen), None)
    if not (parent and after and after.parent == parent.id and parent.role in (*roles.CELLS, "heading")):
        return False
    touches = same_line(link.bounds, after.bounds) and gap_right(link.bounds, after.bounds) < WORD_GAP
    return after.role == "text" and touches and re.match(r"[-_.]?[^\W\d]", after.name) is not None


def _peer_nodes(node: Node, screen: Screen) -> list[Node]:
    place = screen.position.get(node.id, 0)
    around = screen.nodes[max(place - SAMPLED_NODES, 0) : place + SAMPLED_NODES]
    depth = _depth(node, screen)
    alike = [other for other in around if other.role == node.role and other.name and other.name != node.name]
    stacked = [other for other in alike if abs(other.bounds.x - node.bounds.x) <= ALIGNED]
    beside = [other for other in alike if abs(other.bounds.y - node.bounds.y) <= ALIGNED and other.role != "cell"]
    return [other for other in stacked or beside if _depth(other, screen) == depth][:MAX_PEERS]


def _depth(node: Node, screen: Screen) -> int:
    return sum(1 for _ in screen.ancestors(node))


def _has_label_of_relation(node: Node, screen: Screen) -> bool:
    """`Manager` right before a name is its label. Where that comes first in the record, it may be the person's role."""
    label = next((other for other in preceding(node, screen) if other.name), None)
    if label is None or label.role not in roles.TEXTS - {"heading"} or label.parent != node.parent:
        return False
    if len(label.name.split()) > 2 or not names_a_relation(label.name):
        return False
    box = screen.get(node.parent)
    is_pair = box is not None and box.role not in roles.ROWS and len(screen.descendants(box)) == 2
    earlier = _texts_before(node, screen)
    return label.role == "term" or label.name.endswith((":", "：")) or is_pair or len(earlier) > 1


def _stands_under_relation(node: Node, screen: Screen) -> bool:
    """Where a table is only drawn as one, its header is a short text further up in the same column."""
    above = (other for other in preceding(node, screen) if abs(other.bounds.x - node.bounds.x) <= ALIGNED)
    texts = [other for other in above if other.name and other.role in roles.TEXTS]
    if not any(same_line(other.bounds, node.bounds) for other in _texts_before(node, screen)):
        return False
    return bool(texts) and len(texts[-1].name.split()) <= 2 and names_a_relation(texts[-1].name)


def _is_naming_column(cell: Node, name: str, headers: list[Node], screen: Screen) -> bool:
    def title(of: Node) -> str:
        header = cell_under(of, headers)
        return plain(content(header, screen)) if header else ""

    earlier = [other for other in _cells_before(cell, screen) if any(map(str.isalnum, _text_of(other, screen)))]
    titles = [plain(content(header, screen)) for header in headers]
    has_name_column = any(_NAME_HEADER.search(text) and not names_a_relation(text) for text in titles)
    if names_a_relation(title(cell)):
        return not earlier and not has_name_column
    if not earlier or _NAME_HEADER.search(title(cell)):
        return True

    def may_be_a_name(other: Node) -> bool:
        is_avatar = not title(other) and len(_text_of(other, screen)) <= MAX_INITIALS
        return not (is_avatar or _STATE_HEADER.search(title(other)) or _counts_rows(other, screen))

    texts = [_text_of(other, screen) for other in filter(may_be_a_name, earlier)]
    if _follows_its_like(name, texts):
        return False
    if _IDENTIFIER_HEADER.search(title(cell)) or not (texts or has_name_column):
        return True
    if name.isdecimal():
        return False  # A quantity or an amount.
    if _is_code(name):
        return not any(_is_code(text) and not text.isdecimal() for text in texts) or "@" in name
    # An invoice has only a number, so people call it after its customer. A record with a name is called by that.
    return not has_name_column and not any(map(_is_words, texts))


def _text_of(cell: Node, screen: Screen) -> str:
    """A cell of buttons or of icons says nothing about which record this is."""
    inside = screen.descendants(cell)
    if any(node.kind == "icon" for node in inside):
        return ""
    if any(node.role == "button" for node in inside) and not any(node.role in ("text", "link") for node in inside):
        return ""
    return content(cell, screen)


def _is_code(text: str) -> bool:
    return " " not in text and re.search(r"[\d@]", text) is not None


def _is_words(text: str) -> bool:
    """As opposed to a code, a date or `Order 17`."""
    return any(map(str.isalpha, text)) and not _is_code(text) and not re.search(r"\d(?: ?[ap]m)?$| ago$", plain(text))


def _kind(text: str) -> str:
    """Equal for two people, two email addresses, or two codes or numbers of one series. Empty for anything else."""
    if is_person(text):
        return "person"
    if text.isdecimal():
        return f"{len(text)} digits"
    if not _is_code(text) or not any(map(str.isalpha, text)):
        return ""
    return "email" if "@" in text else re.sub(r"\d+", "0", plain(text))


def _follows_its_like(name: str, earlier: list[str]) -> bool:
    """Of two people in one record, the record is the first one's."""
    return bool(_kind(name)) and _kind(name) in map(_kind, earlier)


def _start_of(table: Node, screen: Screen) -> Iterator[Node]:
    nodes = islice(following(table, screen), SAMPLED_NODES)
    return takewhile(lambda node: any(outer is table for outer in screen.ancestors(node)), nodes)


def _headers(cell: Node, screen: Screen) -> list[Node]:
    table = enclosing(cell, screen, roles.TABLES)
    if table is None:
        return []
    head = detached_header(table, screen) or table
    cells = (node for node in _start_of(head, screen) if node.role in roles.CELLS)
    # A checkbox that selects all rows may stand in a plain cell.
    leading = takewhile(lambda node: node.role == "columnheader" or not content(node, screen), cells)
    headers = [node for node in leading if node.role == "columnheader" and not _shares_row(node, cell)]
    return headers[::-1]  # Under a header that spans several columns, the lower one says more.


def _shares_row(one: Node, other: Node) -> bool:
    return one.parent == other.parent and same_line(one.bounds, other.bounds)


def _cells_before(cell: Node, screen: Screen) -> list[Node]:
    """From the left. A desktop table has no row nodes, so a row is told by its line."""
    return [node for node in preceding(cell, screen) if node.role in roles.CELLS and _shares_row(node, cell)][::-1]


def _column_sample(cell: Node, screen: Screen) -> list[str]:
    table = enclosing(cell, screen, roles.TABLES)
    nodes = _start_of(table, screen) if table else ()
    return [content(node, screen) for node in nodes if node.role == cell.role and node.bounds.x == cell.bounds.x]


def _counts_rows(cell: Node, screen: Screen) -> bool:
    """Whether the cell's column only numbers the rows."""
    if not content(cell, screen).isdecimal() or column_header(cell, screen).strip("# "):
        return False
    texts = _column_sample(cell, screen)
    return texts == [str(number) for number in range(1, len(texts) + 1)]


def _texts_before(node: Node, screen: Screen) -> list[Node]:
    """The texts before the node in its row, its list item or its card, nearest first."""
    record = enclosing(node, screen, roles.ROWS)
    if record is node:
        return []
    if record:
        earlier = list(takewhile(lambda other: other is not record, preceding(node, screen)))
    else:
        # A plain box may hold several records. Each ends with its controls, or starts a line.
        outer = next(islice(screen.ancestors(node), 1, None), None)
        before = takewhile(lambda other: other is not outer, preceding(node, screen))
        siblings = takewhile(lambda other: not roles.operable(other) or other.role == "link", before)
        earlier = [other for other in siblings if same_line(other.bounds, node.bounds) or _titles(other, node)]
    return [other for other in earlier if other.name and (other.role in roles.TEXTS or other.role == "link")]


def _titles(heading: Node, node: Node) -> bool:
    return heading.role == "heading" and heading.parent == node.parent and node.parent is not None
