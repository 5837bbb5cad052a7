"""One page of a listing."""

import re
from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve, field, frozen

from tandem_actions.pages import addresses, wording
from tandem_actions.pages.finding import ListLook, TableLook, look_of
from tandem_actions.pages.pager import Pager, is_usable, pagers_among, pair_in_unknown_words
from tandem_actions.pages.surroundings import distance, surroundings, without_pager
from tandem_actions.pages.wording import Position, Way
from tandem_actions.screen import roles
from tandem_actions.screen.layout import same_line
from tandem_actions.screen.lists import Listing, leaves_of
from tandem_actions.words.text import plain
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_COUNTER_LENGTH = 200

_AGE = re.compile(r"\b(?:\d+|an?|a few) ?\w+ ago\b|just now|\d+ ?(?:秒|分钟|小时)前|刚刚", re.IGNORECASE)


@frozen(eq=False)
class Page:
    """It holds no screen, so it is cheap to keep."""

    look: TableLook | ListLook
    marks: tuple[str, ...]
    """What each row says, to tell this page from another."""
    was_swept: bool = False
    position: Position = field(factory=Position)
    next: Node | None = None
    """The control that leads to the next page. None on the last."""
    back: Node | None = None
    """The control that leads to the first page, or towards it. None on the first."""
    grows: bool = False
    """`next` adds rows to those that show."""
    pager: tuple[Node, ...] = ()
    problem: str = ""
    """Why there may be later pages, although there is no `next`."""
    is_stranded: bool = False
    """There are earlier pages, although there is no `back`."""
    highest_number: int = 0
    """Of the pages that its pager offers."""
    claimed_rows: int = 0
    """The count in a line such as `137 results`. It may be of this page, or of all."""

    @property
    def is_paged(self) -> bool:
        return bool(self.pager or self.problem)


def find_again(page: Page, screen: Screen) -> Listing | None:
    """The page's table or list on a later screen."""
    return page.look.find(screen)


def marks_of(listing: Listing, screen: Screen) -> tuple[str, ...]:
    return tuple(_mark_of(leaves_of(item, screen)) for item in listing.items)


def shows_the_same_rows(page: Page, listing: Listing, screen: Screen) -> bool:
    """A page that was read whole by scrolling draws only some of its rows and columns afterwards."""
    marks = marks_of(listing, screen)
    if marks == page.marks or not (marks and page.was_swept) or page.grows:
        return marks == page.marks
    known = [set(mark.split("\t")) for mark in page.marks]
    return all(any(row.issuperset(mark.split("\t")) for row in known) for mark in marks)


def _mark_of(leaves: list[Node]) -> str:
    """A row stays the same when buttons show under the pointer, or `5 seconds ago` becomes `6 seconds ago`."""
    telling = [leaf for leaf in leaves if leaf.role != "button" and (leaf.value or leaf.name)] or leaves
    return without_ages("\t".join(leaf.value or leaf.name for leaf in telling))


def without_ages(text: str) -> str:
    return _AGE.sub("", text)


def page_of(listing: Listing, screen: Screen, named: Sequence[Node] = (), any_next: bool = False) -> Page:
    """`named` are the nodes that fit the user's words for Next. `any_next` says that those words are just "Next".

    Without either, a control counts only if something shows that it turns pages.
    """
    listing = without_pager(listing, screen)
    page = Page(look_of(listing, screen), marks_of(listing, screen), not all(item.drawn for item in listing.items))
    around = surroundings(listing, screen)
    named = [node for node in named if node in around]
    text = _lines(around)
    page = evolve(page, claimed_rows=wording.claimed_rows(text))

    def position_by(pager: Pager) -> Position:
        position = wording.read_position(text, _lines(pager.beside), grows=Way.MORE in pager.controls)
        if position.last_row is None and (found := wording.range_in_any_language(text, len(listing.items))):
            position = evolve(position, first_row=found[0], last_row=found[1], rows=found[2])
        return position if position.number else evolve(position, number=pager.current)

    def is_sure(pager: Pager) -> bool:
        if pager.shows_paging(screen):
            return True
        counts = wording.read_position("", _lines(pager.beside), grows=False) != Position()
        return not pager.is_a_wizard and (counts or pager.is_a_pair_in_words)

    def rank(pager: Pager) -> tuple[object, ...]:
        is_named = any(node in named for node in pager.parts)
        only_unfolds = pager.controls.keys() == {Way.MORE} and not is_named
        is_operable = any(map(roles.operable, pager.parts))
        nearness = min(distance(listing, node, screen) for node in pager.parts)
        return not (is_named and not any_next), only_unfolds, not is_sure(pager), not is_operable, nearness

    pagers = [pager for pager in pagers_among(around, named, screen) if _may_turn(pager, listing, named, screen)]
    pager = min(pagers, key=rank, default=None) or pair_in_unknown_words(around, screen)
    if pager is None:
        page = evolve(page, position=position_by(Pager()))
        if link := next((node for node in around if addresses.leads_to_later_page(node.url, screen.view.url)), None):
            page = evolve(page, problem=f"{roles.called(link)} leads to another page of it. Name it after `across`")
        return _checked(page, screen)
    page = evolve(page, position=position_by(pager))
    is_asked_for = any(node in named for node in pager.parts) or (any_next and not pager.is_a_wizard)
    if is_sure(pager) or is_asked_for or (page.position.place and not pager.is_a_wizard):
        return _checked(_with_controls(page, pager, named), screen)
    doubtful = pager.usable(Way.NEXT)
    if doubtful and not pager.is_a_wizard and doubtful.kind != "submit" and wording.way_by_words(doubtful):
        doubt = f"nothing shows whether {roles.called(doubtful)} leads to further rows"
        return evolve(page, problem=f"{doubt}. If it does, name it after `across`")
    return _checked(page, screen)


def _may_turn(pager: Pager, listing: Listing, named: Sequence[Node], screen: Screen) -> bool:
    """A lone arrow may be anything, and `Show more` may unfold a text."""
    if pager.numbers or any(node in named for node in pager.parts):
        return True
    if pager.controls.keys() == {Way.MORE}:
        return lacks_rows_below(listing, screen)
    in_words = any(map(wording.way_by_words, pager.controls.values()))
    return in_words or len(pager.controls) > 1 or pager.shows_paging(screen)


def lacks_rows_below(listing: Listing, screen: Screen) -> bool:
    """The executor marks a list that stands above a button for more."""
    boxes = screen.ancestors(listing.items[-1]) if listing.items else ()
    return any("incomplete" in box.states and "below" in box.kind for box in boxes)


def _with_controls(page: Page, pager: Pager, named: Sequence[Node]) -> Page:
    position = page.position
    onward = _onward(pager, position, named)
    problem = ""
    if pager.numbers and position.number is None and not pager.controls.keys() & {Way.NEXT, Way.PREVIOUS}:
        problem = "its page numbers do not show which page is open"
    return evolve(
        page,
        next=None if position.is_last else onward,
        back=None if position.is_first else _backward(pager),
        grows=onward is not None and onward is pager.controls.get(Way.MORE),
        pager=tuple(pager.parts),
        problem=problem,
        highest_number=max(pager.numbers, default=0),
    )


def _onward(pager: Pager, position: Position, named: Sequence[Node]) -> Node | None:
    control = pager.usable(Way.NEXT) or pager.usable(Way.MORE)
    by_number = pager.numbers.get(position.number + 1) if position.number else None
    # A sign such as » may also mean the last page, or ten pages on.
    if control and (wording.way_by_words(control) or not by_number):
        return control
    if by_number and is_usable(by_number):
        return by_number
    # Plain text is what a Next looks like on the last page. If the whole pager is plain, a script may still listen.
    text = pager.controls.get(Way.NEXT)
    is_all_text = not any(map(roles.operable, pager.parts))
    return text if text and text in named and is_all_text and "disabled" not in text.states else None


def _backward(pager: Pager) -> Node | None:
    previous = pager.controls.get(Way.PREVIOUS)
    if previous and not is_usable(previous):
        return None
    number_one = pager.numbers.get(1)
    # `首页` is also what a site calls its home page, so First needs a Previous beside it.
    first = pager.usable(Way.FIRST) if previous else None
    if number_one and is_usable(number_one):
        return number_one
    return first or previous or (pager.numbers[min(pager.numbers)] if pager.current and pager.numbers else None)


def _checked(page: Page, screen: Screen) -> Page:
    """With a problem, if the page speaks of others that no control leads to."""
    position = page.position
    if page.problem:
        return page
    if page.next is None and position.is_last is False:
        return evolve(page, problem=f'it says "{position}", but no control was found that leads to the next page')
    is_first = position.is_first
    if is_first is None:
        is_first = not addresses.is_of_later_page(screen.view.url, page.next.url if page.next else "", bool(page.pager))
    return evolve(page, is_stranded=page.back is None and not is_first)


def _lines(nodes: Sequence[Node]) -> str:
    """Their texts, with neighbours on one line joined: `Page`, a field and `of 10` are one counter."""
    parents = {node.parent for node in nodes}
    shown = [node for node in nodes if node.id not in parents and _text_of(node)]
    parts = [_text_of(shown[0])] if shown else []
    for before, node in pairwise(shown):
        are_words = all(part.role not in ("link", "button") for part in (before, node))
        parts += [" " if are_words and same_line(before.bounds, node.bounds) else "\n", _text_of(node)]
    return "".join(parts)


def _text_of(node: Node) -> str:
    """A page's number that is a link is no counter."""
    if roles.takes_text(node):
        return plain(node.value or "")[:MAX_COUNTER_LENGTH]
    if node.role in ("link", "button"):
        return "|"
    return plain(node.name) if len(node.name) <= MAX_COUNTER_LENGTH else ""
