"""`read list Results as hits`"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import evolve, field, frozen

from tandem_actions.cards import card_records, parts_of
from tandem_actions.focus.scope import Scopes
from tandem_actions.pages import Page
from tandem_actions.pages.notices import says_there_are_none
from tandem_actions.pages.surroundings import without_pager
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, has_children
from tandem_actions.screen.lists import Listing, listing_in, listings_in, lone_card, section_under
from tandem_actions.verifier.verdicts import STILL_WORKING, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest
from tandem_core.traits import OBSERVES, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs import across
from tandem_verbs.across import Across
from tandem_verbs.looking import partial_listing
from tandem_verbs.read import as_plain_read
from tandem_verbs.wording import write_name


def _titled(title: str, nodes: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """A title may say more, as `Results (25)` does."""
    scopes = Scopes(screen)
    anchors = scopes.anchors(Query(title)) if scopes.is_exact(Query(title)) else []
    yield [node for node in anchors if node in nodes]


def _is_a_list(node: Node) -> bool:
    return node.role in ("list", "feed", "listbox", "tree")


def _is_a_heading(node: Node) -> bool:
    return node.role == "heading"


def titles_on(screen: Screen) -> list[Node]:
    """What may bear a list's name, without a link to the list or a field that searches it."""
    return [node for node in screen.nodes if _is_a_list(node) or node.role == "tab" or node.role not in roles.CONTROLS]


@frozen
class WhichList(Across):
    words: Phrase | None = field(default=None, eq=False)
    """All that stands between `read` and `as`."""


class ReadList(Verb[WhichList]):
    name = "read_list"
    english = (
        "<read> (words: [the] (list|cards)) <across> <as> {name:name}",
        "<read> (words: [the] (list|cards) [of|in] {target}) <across> <as> {name:name}",
    )
    chinese = ("<read> (words: 列表) <翻页> <as> {name:name}", "<read> (words: 列表 {target}) <翻页> <as> {name:name}")
    synonyms = across.SYNONYMS
    examples = ("read list Results as hits",)
    prompt = "read list T [across Next] as name (cards or items, T being their heading)"
    payload = WhichList
    traits = OBSERVES
    targeting = Targeting(
        prefers=(_is_a_list, _is_a_heading, roles.anything), guesses_plain_text=True, fixed_label=True, fallback=_titled
    )

    def build(self, step: Step, match: Match) -> Step:
        paging = Across.said_in(match)
        words = None if paging.every_page else match.phrase("words")
        return evolve(step, payload=WhichList(paging.every_page, paging.next, words))

    def restate(self, step: Step, screen: Screen) -> Step:
        return as_plain_read(step, self.payload_of(step).words, screen)

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        return titles_on(request.situation.screen)

    def may_guess(self, step: Step, node: Node) -> bool:
        return _is_a_list(node) or _is_a_heading(node)

    def verify(self, request: StepRequest) -> Verdict:
        if is_busy(request.situation):
            return STILL_WORKING
        screen = request.screen
        scope = request.target
        if scope and scope.role in roles.TABLES:
            return Verdict("failed", "that is a table. Write: read table")
        listing = listing_in(scope, screen)
        if listing is None and listings_in(scope, screen):
            return Verdict("pending", "several lists may be meant. Name the one by its heading, or by a css selector")
        if listing is None and says_there_are_none(section_of(scope, screen)):
            return Verdict("achieved", "0 items", outputs={request.step.name or "": []})
        listing = listing or lone_card(section_of(scope, screen), screen)
        if listing is None:
            return Verdict("pending", "no list or cards were found there")
        paging = self.payload_of(request.step)
        if paging.every_page:
            return across.read_across(request.step, paging, Cards(), listing, screen)
        if partial := Cards().why_partial(listing, screen, loads_more=False):
            return partial
        records = card_records([parts_of(item, screen) for item in without_pager(listing, screen).items])
        return Verdict("achieved", f"{len(records)} items", outputs={request.step.name or "": records})

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"read {f'list {target}'.strip()}{self.payload_of(step).render()} as {write_name(step.name)}"


def section_of(scope: Node | None, screen: Screen) -> Sequence[Node]:
    if scope is None:
        return screen.nodes
    heading = enclosing(scope, screen, ("heading",))
    if has_children(scope, screen) and not heading:
        return screen.descendants(scope)
    return section_under(heading or scope, screen)


class Cards:
    """The `Reader` for lists."""

    def why_partial(self, listing: Listing, screen: Screen, loads_more: bool) -> Verdict | None:
        # A card may hold a chart or a video. What counts is whether cards are missing.
        around = [box for box in screen.ancestors(listing.items[0]) if "incomplete" in box.states]
        return partial_listing(around, screen, loads_more)

    def read(self, listing: Listing, page: Page, screen: Screen) -> Sequence[Any]:
        return [parts_of(item, screen) for item in listing.items]

    def records(self, rows: Sequence[Any]) -> list[Any]:
        return card_records(rows)
