"""Finding the table or the cards that a loop goes over, and seeing their rows."""

from collections.abc import Iterable, Sequence
from typing import Any

from tandem_actions.cards import card_records, parts_of
from tandem_actions.focus.matching import exact
from tandem_actions.pages.notices import says_there_are_none
from tandem_actions.pages.page import without_ages
from tandem_actions.pages.surroundings import without_pager
from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, enclosing
from tandem_actions.screen.lists import Listing, leaves_of, listing_in, listings_in, lone_card, table_listing
from tandem_actions.screen.split_tables import tables_on
from tandem_actions.screen.tables import cell_text, cells_by_column, header_titles, record_rows
from tandem_core import selectors
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.traits import Targeting
from tandem_core.values import column_named
from tandem_verbs import read_list, read_table
from tandem_verbs.loops.records import Sighting

ANY_LIST = Phrase("the list", (Query(),))
"""The target of a loop that names none."""
NO_ROWS = Listing(None, ())

_CARDS = ("card", "卡片")
_MENUS = ("navigation", "banner", "contentinfo")
_UNNAMED = "For the page's only table or list, leave out the name"
_TELLING_STATES = ("checked", "disabled")


def find(phrase: Phrase, noun: str, columns: Sequence[str], screen: Screen) -> Listing | str:
    """The one listing that the words name, or else why there is none. `columns` are those that `where` tests."""
    tables = [] if noun.lower() in _CARDS else tables_on(screen)
    tables = _named(phrase, tables, read_table.ReadTable.targeting, screen)
    tables = [table for table in tables if _has_columns(table, columns, screen)] or tables
    tables = [table for table in tables if not enclosing(table, screen, _MENUS)] or tables
    if len(tables) == 1:
        return without_pager(table_listing(tables[0], screen), screen)
    if tables:
        return f"{len(tables)} tables fit. Name the one by its heading, or count: the second table"
    scopes: Sequence[Node | None] = [None]
    if phrase != ANY_LIST:
        scopes = _named(phrase, read_list.titles_on(screen), read_list.ReadList.targeting, screen)
    if len(scopes) != 1:
        problem = f'{"several lists are" if scopes else "no table or list is"} called "{phrase.words}"'
        return f"{problem}. {_UNNAMED}"
    (scope,) = scopes
    listing = listing_in(scope, screen)
    if listing is None and listings_in(scope, screen):
        return "several lists may be meant. Name the one by its heading, or by a css selector"
    section = read_list.section_of(scope, screen)
    if listing is None and says_there_are_none(section):
        return NO_ROWS
    listing = listing or lone_card(section, screen)
    return without_pager(listing, screen) if listing else f"no table, list or cards were found there. {_UNNAMED}"


def _has_columns(table: Node, columns: Sequence[str], screen: Screen) -> bool:
    titles = dict.fromkeys(header_titles(table, screen))
    return all(column_named(column, titles) for column in columns)


def _named(phrase: Phrase, nodes: list[Node], targeting: Targeting, screen: Screen) -> list[Node]:
    if phrase == ANY_LIST:
        return [node for node in nodes if "blocked" not in node.states]
    if phrase.selector:
        return [node for node in nodes if node.id in selectors.selection_of(phrase, screen.view).nodes]
    return exact(phrase, targeting, nodes, screen)[0]


def why_partial(listing: Listing, screen: Screen, loads_more: bool = False) -> Verdict | None:
    """The failure, if the tree holds only a part of this page's rows."""
    if not (listing.items or listing.is_table):
        return None
    reader = read_table.Rows() if listing.is_table else read_list.Cards()
    return reader.why_partial(listing, screen, loads_more)


def sightings(listing: Listing, screen: Screen) -> list[Sighting]:
    if not (listing.box and listing.is_table):
        return [_card(item, screen) for item in listing.items]
    ids = {item.id for item in listing.items}
    body = [row for row in record_rows(listing.box, screen) if row[0].parent in ids or row[0].id in ids]
    by_column = cells_by_column(listing.box, body, screen)
    return [_row(item, cells, screen) for item, cells in zip(listing.items, by_column, strict=False)]


def values_of(rows: Sequence[Sighting]) -> list[dict[str, str]]:
    """Each with the same keys, as `read table` and `read list` give them."""
    contents: list[Any] = [row.content for row in rows]
    if rows and not isinstance(contents[0], dict):
        return card_records(contents)
    return read_table.Rows().records(contents)


def _row(item: Node, cells: dict[str, Node | None], screen: Screen) -> Sighting:
    leaves = {column: leaves_of(cell, screen) if cell else [] for column, cell in cells.items()}
    texts = {
        column: _lasting(content(leaf, screen) for leaf in inside if not _is_a_control(leaf, screen))
        for column, inside in leaves.items()
    }
    value = {column: cell_text(cell, screen) if cell else "" for column, cell in cells.items()}
    inside = [node for cell in cells.values() if cell for node in screen.descendants(cell)]
    return Sighting(item.id, texts, _controls(inside), _links(inside), value)


def _card(item: Node, screen: Screen) -> Sighting:
    parts = parts_of(item, screen)
    written = sorted((part for part in parts if part.role != "toggle"), key=lambda part: part.role != "heading")
    texts = _lasting(part.text for part in written)
    inside = [item, *screen.descendants(item)]
    return Sighting(item.id, {"title": texts[:1], "text": texts[1:]}, _controls(inside), _links(inside), parts)


def _is_a_control(leaf: Node, screen: Screen) -> bool:
    parent = screen.get(leaf.parent)
    return leaf.role == "button" or roles.checkable(leaf) or (parent is not None and parent.role == "button")


def _lasting(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, (without_ages(text).strip() for text in texts)))


def _controls(nodes: Sequence[Node]) -> tuple[str, ...]:
    controls = (node for node in nodes if node.role == "button" or roles.checkable(node))
    return tuple(f"{node.name} {[state for state in node.states if state in _TELLING_STATES]}" for node in controls)


def _links(nodes: Sequence[Node]) -> tuple[str, ...]:
    return tuple(node.url for node in nodes if node.url)
