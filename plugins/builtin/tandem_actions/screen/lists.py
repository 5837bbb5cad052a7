"""Finding a screen's listings: the rows of a table, and the items of a list or a grid of cards."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from attrs import frozen

from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, following, has_children, same_line
from tandem_actions.screen.tables import record_rows
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MIN_LIKENESS = 0.5
"""Two cards are of one kind if this share of their parts have the same roles."""
WIDTH_SLACK = 20

_DECLARED_ITEMS = ("article", "listitem", "option", "treeitem")
_DRAWN_ITEMS = ("generic", "group", "region", "form", "figure", "link", "button")
_FRAME = ("navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "toolbar", "tablist")
"""What surrounds a page's content. A list in there is meant only if it is named."""


@frozen
class Listing:
    box: Node | None
    """The table or the list. Cards may lie right in the page, with nothing around them."""
    items: tuple[Node, ...]
    """Its records, in reading order: no header, and no row that only holds a notice or a pager."""

    @property
    def is_table(self) -> bool:
        return self.box is not None and self.box.role in roles.TABLES


@frozen
class Shape:
    """What a card is made of, whatever it says."""

    role: str
    first_part: str
    parts: Counter[str]

    def is_like(self, other: "Shape") -> bool:
        shared = (self.parts & other.parts).total()
        return self.role == other.role and shared >= MIN_LIKENESS * (self.parts | other.parts).total()


def leaves_of(item: Node, screen: Screen) -> list[Node]:
    """The nodes in it that have no children, or else the item itself."""
    inside = screen.descendants(item)
    parents = {node.parent for node in inside}
    return [node for node in inside if node.id not in parents] or [item]


def shape_of(item: Node, screen: Screen) -> Shape:
    leaves = leaves_of(item, screen)
    headings = [node for node in screen.descendants(item) if node.role == "heading" and has_children(node, screen)]
    return Shape(item.role, leaves[0].role, Counter(node.role for node in (*leaves, *headings)))


def table_listing(table: Node, screen: Screen) -> Listing:
    rows = record_rows(table, screen)
    # A desktop table has no nodes for its rows, so there a row's first cell stands for it.
    items = (row[0] if row[0].parent == table.id else screen.get(row[0].parent) for row in rows)
    return Listing(table, tuple(filter(None, items)))


def listing_around(item: Node, screen: Screen) -> Listing:
    """The listing that a row or a card is one of."""
    if item.role in ("row", *roles.CELLS) and (table := enclosing(item, screen, roles.TABLES)):
        return table_listing(table, screen)
    finder = _Finder(screen)
    parent = screen.get(item.parent)
    # The parent may be one row of a grid.
    for box in (parent and screen.get(parent.parent), parent):
        for items in finder.groups_in(box):
            if item in items:
                return Listing(box, items)
    return Listing(parent, (item,))


def listings_in(scope: Node | None, screen: Screen) -> list[Listing]:
    """The lists and cards in a box, under a title, or anywhere in the page's content. None lies inside another."""
    finder = _Finder(screen)
    if scope is None:
        return list(finder.listings(None))
    if has_children(scope, screen) and not enclosing(scope, screen, ("heading",)):
        return list(finder.listings(scope))
    title = enclosing(scope, screen, ("heading",)) or scope
    # The title may stand in a bar of its own, so the search widens from there.
    for box in (*screen.ancestors(title), None):
        found = _under(title, list(finder.listings(box, beside=title)), screen)
        if found or (box and box.role not in ("generic", "banner")):
            return found
    return []


def listing_in(scope: Node | None, screen: Screen) -> Listing | None:
    """The one listing that a table, a box or a title stands for. None if there is none, or if several may be meant."""
    if scope and scope.role in roles.TABLES:
        return table_listing(scope, screen)
    found = listings_in(scope, screen)
    # Beside cards, a list of single words is a set of filters or tags.
    found = [listing for listing in found if has_children(listing.items[0], screen)] or found
    if not found:
        return None
    largest = max(found, key=lambda listing: _amount_of_text(listing, screen))
    shape = shape_of(largest.items[0], screen)
    alike = [listing for listing in found if shape_of(listing.items[0], screen).is_like(shape)]
    if alike[0] is not found[0] or (scope is None and len(alike) > 1):
        return None
    return joined(alike, screen)


def lone_card(section: Sequence[Node], screen: Screen) -> Listing | None:
    """The one result of a search, which has no neighbour to show that it is a card: a box with a title or a link."""
    for box in section:
        if box.role != "generic" or not has_children(box, screen) or enclosing(box, screen, _FRAME):
            continue
        parts = shape_of(box, screen).parts
        has_controls = any(role in roles.FIELDS or role in roles.CELLS for role in parts)
        if not has_controls and parts["heading"] <= 1 and (parts["heading"] or parts["link"] == 1) and parts["text"]:
            return Listing(screen.get(box.parent), (box,))
    return None


def joined(groups: Sequence[Listing], screen: Screen) -> Listing:
    """One listing of several, such as the days of an agenda."""
    if len(groups) == 1:
        return groups[0]
    around_last = {node.id for node in screen.ancestors(groups[-1].items[-1])}
    box = next((node for node in screen.ancestors(groups[0].items[0]) if node.id in around_last), None)
    return Listing(box, tuple(item for group in groups for item in group.items))


def section_under(title: Node, screen: Screen, in_items: frozenset[str] = frozenset()) -> list[Node]:
    """The nodes from a title up to the next heading of its rank. Those with an id `in_items` end nothing."""

    def goes_on(node: Node) -> bool:
        ranks_lower = title.level and node.level > title.level
        return node.role != "heading" or node.id in in_items or bool(ranks_lower)

    return list(takewhile(goes_on, following(title, screen)))


def _under(title: Node, listings: list[Listing], screen: Screen) -> list[Listing]:
    items = (item for listing in listings for item in listing.items)
    in_items = frozenset(node.id for item in items for node in screen.descendants(item))
    section = {node.id for node in section_under(title, screen, in_items)}
    cut = (Listing(listing.box, tuple(item for item in listing.items if item.id in section)) for listing in listings)
    return [listing for listing in cut if listing.items]


def _amount_of_text(listing: Listing, screen: Screen) -> int:
    return sum(len(leaf.name) for item in listing.items for leaf in leaves_of(item, screen))


class _Finder:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._children: defaultdict[str | None, list[Node]] = defaultdict(list)
        for node in screen.nodes:
            self._children[node.parent].append(node)
        self._shapes: dict[str, Shape] = {}

    def listings(self, box: Node | None, beside: Node | None = None) -> Iterator[Listing]:
        """A box that holds the node `beside` is a section and no item, however like its neighbours it is."""
        outers = list(self._screen.ancestors(beside)) if beside else []
        groups = [group for group in self.groups_in(box) if not any(outer in group for outer in outers)]
        starts = {start: group for group in groups for start in (group[0].id, group[0].parent)}
        taken = {node for group in groups for item in group for node in (item.id, item.parent)}
        for child in self._children[box.id if box else None]:
            if child.id in starts:
                yield Listing(box, starts[child.id])
            elif child.id not in taken and self._may_hold_a_list(child):
                yield from self.listings(child, beside)

    def _may_hold_a_list(self, box: Node) -> bool:
        is_content = box.role not in _FRAME and "blocked" not in box.states
        return is_content and box.role not in roles.TABLES and bool(self._children[box.id])

    def groups_in(self, box: Node | None) -> list[tuple[Node, ...]]:
        """The box's own items. A heading between two of them starts another list."""
        children = self._without_grid_rows(self._children[box.id if box else None])
        ids = {item.id for item in self._items_among(children)}
        telling = (child for child in children if child.id in ids or child.role == "heading")
        return [tuple(group) for are_items, group in groupby(telling, lambda child: child.id in ids) if are_items]

    def _items_among(self, children: list[Node]) -> tuple[Node, ...]:
        for role in _DECLARED_ITEMS:
            if declared := tuple(child for child in children if child.role == role):
                return declared
        runs = [self._run_of([child for child in children if child.role == role]) for role in _DRAWN_ITEMS]
        cards = max(runs, key=lambda run: sum(self._shape(card).parts.total() for card in run))
        if not cards or any(map(self._is_a_section, cards)):
            return ()
        # A card that lacks a part may be no more than its one text or link.
        between = children[children.index(cards[0]) : children.index(cards[-1]) + 1]
        return tuple(node for node in between if node.role in (cards[0].role, "link", "generic"))

    def _run_of(self, boxes: list[Node]) -> list[Node]:
        """Those from the first to the last that are like the usual one. A toolbar or a pager may be at either end."""
        if len(boxes) < 2:
            return []
        kinds = [(shape.first_part, frozenset(shape.parts)) for shape in map(self._shape, boxes)]
        usual = boxes[kinds.index(Counter(kinds).most_common(1)[0][0])]
        alike = [index for index, box in enumerate(boxes) if self._is_like(box, usual)]
        run = boxes[alike[0] : alike[-1] + 1]
        return run if len(alike) > 1 and self._are_records(run) else []

    def _are_records(self, boxes: list[Node]) -> bool:
        """As opposed to a row of buttons, the links in a sentence, or the fields of a form."""
        if self._children[boxes[0].id]:
            return any(not roles.takes_text(leaf) and leaf.role != "button" for leaf in self._leaves(boxes[0]))
        if boxes[0].role != "link":
            return False
        return all(_equally_wide(a, b) or a.bounds.x == b.bounds.x for a, b in pairwise(boxes))

    def _is_like(self, box: Node, usual: Node) -> bool:
        shape = self._shape(box)
        other = self._shape(usual)
        if not self._children[usual.id]:
            return not self._children[box.id]
        # A card may lack most of its parts, but then it starts alike, has a title too, and is as large.
        has_the_same_frame = shape.first_part == other.first_part or box.bounds.height == usual.bounds.height
        has_titles = shape.parts["heading"] == other.parts["heading"] == 1
        fits = has_titles or (has_the_same_frame and shape.is_like(other))
        return fits and (_equally_wide(box, usual) or (has_titles and shape.is_like(other)))

    def _is_a_section(self, box: Node) -> bool:
        """Whether it is mostly cards itself."""
        shape = self._shape(box)
        if shape.parts["heading"] > 2:
            return True
        inner = [node for node in self._screen.descendants(box) if node.role in ("article", "listitem")]
        return sum(len(self._leaves(item)) for item in inner) >= max(shape.parts.total() - 1, 2)

    def _without_grid_rows(self, children: list[Node]) -> list[Node]:
        """A grid may wrap each row of its cards in a box. A last row of one card has none."""
        rows = [child for child in children if self._is_grid_row(child)]
        if not rows:
            return children
        cards = [card for row in rows for card in self._children[row.id]]
        has_a_stray = any(self._is_like(child, cards[0]) for child in children if child not in rows)
        titles = [next((leaf.name for leaf in self._leaves(card) if leaf.name), "") for card in cards]
        are_labels = len(set(titles)) * 2 <= len(titles)  # Each box is then one card, and these are its fields.
        if are_labels or not (len(rows) > 1 or has_a_stray):
            return children
        return [node for child in children for node in (self._children[child.id] if child in rows else [child])]

    def _is_grid_row(self, box: Node) -> bool:
        cards = self._children[box.id]
        if box.role != "generic" or len(cards) < 2 or not all(self._children[card.id] for card in cards):
            return False
        return all(same_line(a.bounds, b.bounds) and self._is_like(b, a) for a, b in pairwise(cards))

    def _leaves(self, node: Node) -> list[Node]:
        return leaves_of(node, self._screen)

    def _shape(self, node: Node) -> Shape:
        if node.id not in self._shapes:
            self._shapes[node.id] = shape_of(node, self._screen)
        return self._shapes[node.id]


def _equally_wide(one: Node, other: Node) -> bool:
    return abs(one.bounds.width - other.bounds.width) <= WIDTH_SLACK
