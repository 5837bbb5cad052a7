"""Finding a listing again on the next page, where every node may be a new one."""

import re

from attrs import evolve, frozen

from tandem_actions.pages.surroundings import without_pager
from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, detached_header, preceding
from tandem_actions.screen.lists import WIDTH_SLACK, Listing, Shape, joined, listing_around, shape_of, table_listing
from tandem_actions.screen.tables import header_titles
from tandem_core.protocol import Node
from tandem_core.screen import Screen


@frozen
class TableLook:
    box_id: str
    headers: tuple[str, ...]
    place: tuple[int, int]
    """Among the tables with those headers: its index, and their number."""

    @classmethod
    def of(cls, table: Node, screen: Screen) -> "TableLook":
        headers = header_titles(table, screen)
        alike = _tables_with(headers, screen)
        return cls(table.id, headers, (alike.index(table) if table in alike else 0, len(alike)))

    def find(self, screen: Screen) -> Listing | None:
        table = screen.get(self.box_id)
        if table is None:
            alike = _tables_with(self.headers, screen)
            index, count = self.place
            table = alike[index] if alike and len(alike) == count else None
        return without_pager(table_listing(table, screen), screen) if table else None


def _tables_with(headers: tuple[str, ...], screen: Screen) -> list[Node]:
    tables = [node for node in screen.nodes if node.role in roles.TABLES]
    mere_headers = [detached_header(table, screen) for table in tables]
    return [table for table in tables if table not in mere_headers and header_titles(table, screen) == headers]


@frozen
class ListLook:
    shapes: tuple[Shape, ...]
    left: int
    path: tuple[str, ...]
    """The roles of the boxes around its items."""
    others: tuple[frozenset[str], ...] = ()
    """For each other list on the page that looks the same, the texts that tell it from this one."""

    @classmethod
    def of(cls, listing: Listing, screen: Screen) -> "ListLook":
        first = listing.items[0]
        shapes = tuple(shape_of(item, screen) for item in (first, listing.items[-1]))
        look = cls(shapes, first.bounds.x, _path_of(first, screen))
        own = {item.id for item in listing.items}
        others = (other for other in look._alike(screen) if own.isdisjoint(item.id for item in other.items))
        ours = _signs_of(listing, screen)
        return evolve(look, others=tuple(_signs_of(other, screen) - ours for other in others))

    def find(self, screen: Screen) -> Listing | None:
        alike = self._alike(screen)
        known = frozenset().union(*self.others)
        found = [listing for listing in alike if known.isdisjoint(_signs_of(listing, screen))]
        # Another list that has changed beyond recognition must not pass for a part of this one.
        is_in_doubt = len(found) > 1 and len(alike) - len(found) < len(self.others)
        return without_pager(joined(found, screen), screen) if found and not is_in_doubt else None

    def _alike(self, screen: Screen) -> list[Listing]:
        found: list[Listing] = []
        taken: set[str | None] = set()
        for node in screen.nodes:
            if node.id in taken or node.parent in taken:
                taken.add(node.id)
            elif self._is_an_item(node, screen):
                listing = listing_around(node, screen)
                found.append(listing)
                taken.update(item.id for item in listing.items)
        return found

    def _is_an_item(self, node: Node, screen: Screen) -> bool:
        if node.role != self.shapes[0].role or abs(node.bounds.x - self.left) > WIDTH_SLACK:
            return False
        if _path_of(node, screen) != self.path:
            return False
        shape = shape_of(node, screen)
        if shape in self.shapes:
            return True
        inside = [inner for inner in screen.descendants(node) if inner.role == node.role]
        holds_items = sum(self._fits(shape_of(inner, screen)) for inner in inside) > 1
        return self._fits(shape) and not holds_items

    def _fits(self, shape: Shape) -> bool:
        titles = shape.parts["heading"]
        return any(known.parts["heading"] == titles and (titles == 1 or shape.is_like(known)) for known in self.shapes)


def look_of(listing: Listing, screen: Screen) -> TableLook | ListLook:
    listing = without_pager(listing, screen)
    return TableLook.of(listing.box, screen) if listing.box and listing.is_table else ListLook.of(listing, screen)


def _path_of(item: Node, screen: Screen) -> tuple[str, ...]:
    """A plain box is in the tree only while it holds several things, so it is left out."""
    return tuple(outer.role for outer in screen.ancestors(item) if outer.role != "generic")


def _signs_of(listing: Listing, screen: Screen) -> frozenset[str]:
    """Its title, without a count that may change, and its first item."""
    first = listing.items[0]
    heading = next((node for node in preceding(first, screen) if node.role == "heading"), None)
    title = (listing.box and listing.box.name) or (heading and content(heading, screen)) or ""
    return frozenset({re.sub(r"\d+", "", title), f"first: {content(first, screen)}"})
