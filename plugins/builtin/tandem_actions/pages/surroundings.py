"""The part of a screen that goes with one listing, and not with the table next to it."""

from collections.abc import Iterator

from tandem_actions.pages.wording import Way, read_position, speaks_of_pages, way_by_words
from tandem_actions.screen.lists import Listing, leaves_of, listings_in, table_listing
from tandem_actions.screen.split_tables import tables_on
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen

MIN_ITEMS = 2
MIN_CARD_PARTS = 2


def surroundings(listing: Listing, screen: Screen) -> list[Node]:
    """In reading order, all that can be reached outside the records, unless another listing is nearer to it."""
    rivals = list(_rivals(listing, screen))
    records = {item.id for other in (listing, *rivals) for item in other.items}
    outside: list[Node] = []
    for node in screen.nodes:
        if node.id in records or node.parent in records:
            records.add(node.id)
        elif "blocked" not in node.states and not _is_a_columns_title(node):
            outside.append(node)
    if not rivals:
        return outside
    ours = _Place(listing, screen)
    theirs = [_Place(rival, screen) for rival in rivals]
    return [node for node in outside if all(ours.distance(node) <= other.distance(node) for other in theirs)]


def _is_a_columns_title(node: Node) -> bool:
    """A pager may be laid out in header cells, of which one counts the rows."""
    return node.role == "columnheader" and read_position(node.name, "", grows=False).last_row is None


def without_pager(listing: Listing, screen: Screen) -> Listing:
    """A pager may be written as the first or the last of the rows."""
    items = list(listing.items)
    for end in (-1, 0):
        if len(items) > 1 and _is_a_pager(items[end], items[len(items) // 2 + end], screen):
            del items[end]
    return Listing(listing.box, tuple(items))


def _is_a_pager(item: Node, record: Node, screen: Screen) -> bool:
    ways = {way_by_words(leaf) for leaf in leaves_of(item, screen)}
    ways -= {None, *(way_by_words(leaf) for leaf in leaves_of(record, screen))}
    if not ways:
        return False
    # A record may be called Next, or end in Show more. But it has as many parts as any other.
    is_smaller = len(leaves_of(item, screen)) < len(leaves_of(record, screen))
    is_only_a_button = [leaf.role for leaf in leaves_of(item, screen)] == ["button"]
    return ways >= {Way.PREVIOUS, Way.NEXT} or is_only_a_button or (is_smaller and _holds_no_data(item, screen))


def _holds_no_data(item: Node, screen: Screen) -> bool:
    texts = (leaf for leaf in leaves_of(item, screen) if not way_by_words(leaf))
    return all(speaks_of_pages(leaf) or not any(map(str.isalpha, leaf.name)) for leaf in texts)


def distance(listing: Listing, node: Node, screen: Screen) -> tuple[int, int]:
    """How far a node is from the listing, to compare with that of another node."""
    return _Place(listing, screen).distance(node)


def _rivals(listing: Listing, screen: Screen) -> Iterator[Listing]:
    """The other listings that may have a pager of their own."""
    box = listing.box
    own = {item.id for item in listing.items}
    for table in tables_on(screen):
        if table == box:
            continue
        # A table around the listing lays out the page, and one inside it is part of a record.
        is_around = box is not None and table in screen.ancestors(box)
        is_inside = any(outer.id in own for outer in screen.ancestors(table))
        if not (is_around or is_inside) and len((rival := table_listing(table, screen)).items) >= MIN_ITEMS:
            yield rival
    if listing.is_table:
        return
    for rival in listings_in(None, screen):
        has_cards = all(len(leaves_of(item, screen)) >= MIN_CARD_PARTS for item in rival.items)
        inside = {node.id for item in rival.items for node in (item, *screen.descendants(item))}
        if has_cards and len(rival.items) >= MIN_ITEMS and own.isdisjoint(inside):
            yield rival


class _Place:
    """Where a listing stands, in the tree and on the screen."""

    def __init__(self, listing: Listing, screen: Screen) -> None:
        self._screen = screen
        ends = [listing.box] if listing.box and (listing.is_table or not listing.items) else list(listing.items)
        self._bounds = _around([node.bounds for node in ends])
        self._outers = {node.id for end in ends[:1] for node in (end, *screen.ancestors(end))}

    def distance(self, node: Node) -> tuple[int, int]:
        """First by the boxes that the two share, then in pixels. A pager mostly stands below what it turns."""
        shared = sum(outer.id in self._outers for outer in self._screen.ancestors(node))
        a = self._bounds
        b = node.bounds
        sideways = max(a.x - b.x - b.width, b.x - a.x - a.width, 0)
        below = max(b.y - a.y - a.height, 0)
        above = max(a.y - b.y - b.height, 0)
        return -shared, sideways + below + 2 * above + (b.height if above else 0)


def _around(boxes: list[Bounds]) -> Bounds:
    left = min((box.x for box in boxes), default=0)
    top = min((box.y for box in boxes), default=0)
    right = max((box.x + box.width for box in boxes), default=0)
    bottom = max((box.y + box.height for box in boxes), default=0)
    return Bounds(left, top, right - left, bottom - top)
