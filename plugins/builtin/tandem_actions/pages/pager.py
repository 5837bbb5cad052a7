"""A pager: its controls, its page numbers, and how sure it is that they turn pages."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import Factory, define

from tandem_actions.pages import addresses, wording
from tandem_actions.pages.wording import Way
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, gap_below, same_line
from tandem_actions.words.text import key, plain
from tandem_core.protocol import Node
from tandem_core.screen import Screen

MAX_NODES_BETWEEN = 6
MAX_GAP_BETWEEN = 24
TEXT_REACH = 40
"""A counter stands at most so many pixels above or below its pager's controls."""

_BOXES = ("navigation", "list")
_ELLIPSES = ("...", "•••", "···")
_OF_A_WIZARD = re.compile(r"(?:cancel|finish|skip|上一步|取消)\W*$|.*\bstep \d|第.步")
_PAGERS_NAME = re.compile(r"pag(?:ination|inator|er|ing|es?\b)|分页", re.IGNORECASE)
_PAGERS_PART = re.compile(r"\bpag(?:ination|inator|er)\b")


@define
class Pager:
    controls: dict[Way, Node] = Factory(dict)
    """Disabled ones too."""
    numbers: dict[int, Node] = Factory(dict)
    """The page numbers that can be clicked."""
    current: int | None = None
    parts: list[Node] = Factory(list)
    beside: list[Node] = Factory(list)
    """The texts and controls on its lines, its own too."""

    def usable(self, way: Way) -> Node | None:
        control = self.controls.get(way)
        return control if control and is_usable(control) else None

    def shows_paging(self, screen: Screen) -> bool:
        """Whether its controls say that they turn pages, as those of a wizard or a carousel do not."""
        if self.numbers or Way.MORE in self.controls:
            return True
        if any(wording.speaks_of_pages(node) or addresses.speaks_of_pages(node.url) for node in self.parts):
            return True
        return _is_in_a_pager(self.parts[0], screen)

    @property
    def is_a_wizard(self) -> bool:
        return any(_OF_A_WIZARD.match(plain(node.name)) for node in self.beside)

    @property
    def is_a_pair_in_words(self) -> bool:
        """Previous and Next, with nothing else to go by."""
        pair = [self.controls.get(Way.PREVIOUS), self.controls.get(Way.NEXT)]
        return all(node and wording.way_by_words(node) and node.kind != "submit" for node in pair)


def is_usable(control: Node) -> bool:
    return roles.operable(control) and "disabled" not in control.states


def _is_in_a_pager(node: Node, screen: Screen) -> bool:
    return any(_PAGERS_NAME.search(outer.name) for outer in screen.ancestors(node) if outer.role in _BOXES)


def pair_in_unknown_words(nodes: Sequence[Node], screen: Screen) -> Pager | None:
    """If the markup says that two controls are all of a pager, they are Previous and Next, whatever they show."""
    controls = (node for node in nodes if node.role in ("button", "link"))
    parts = [node for node in controls if _is_in_a_pager(node, screen) or _PAGERS_PART.search(" ".join(node.aliases))]
    if len(parts) == 1 and not parts[0].name:  # Of two icons, the markup may have named only one.
        parts = [node for node in nodes if node.parent == parts[0].parent]
    are_unknown = all(node.role in ("button", "link") and not (_way_of(node) or _number_of(node)) for node in parts)
    if len(parts) != 2 or not are_unknown or not same_line(parts[0].bounds, parts[1].bounds):
        return None
    return Pager(controls={Way.PREVIOUS: parts[0], Way.NEXT: parts[1]}, parts=parts)


def pagers_among(nodes: Sequence[Node], named: Sequence[Node], screen: Screen) -> list[Pager]:
    """`nodes` are a listing's surroundings. `named` are those that the user calls its Next, whatever they say."""
    parents = {node.parent for node in nodes}
    shown = [node for node in nodes if node.id not in parents or roles.operable(node)]
    found = (_pager_of(group, shown, named, screen) for group in _groups(shown, named, screen))
    return [pager for pager in found if pager.numbers or pager.controls]


def _groups(nodes: Sequence[Node], named: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """Runs of neighbours that may be parts of one pager."""
    group: list[Node] = []
    last_index = 0
    for index, node in enumerate(nodes):
        if not (node in named or _way_of(node) or _number_of(node)):
            continue
        is_far = group and abs(gap_below(group[-1].bounds, node.bounds)) > MAX_GAP_BETWEEN
        is_apart = is_far and not (same_line(group[-1].bounds, node.bounds) or _share_a_box(group[-1], node, screen))
        if group and (is_apart or index - last_index > MAX_NODES_BETWEEN):
            yield group
            group = []
        group.append(node)
        last_index = index
    if group:
        yield group


def _share_a_box(one: Node, other: Node, screen: Screen) -> bool:
    box = enclosing(one, screen, _BOXES)
    return box is not None and box is enclosing(other, screen, _BOXES)


def _way_of(node: Node) -> Way | None:
    if roles.takes_text(node) or node.role in ("heading", "option", "menuitem") or roles.unfolds(node):
        return None
    return wording.way_by_words(node) or wording.way_by_sign(node)


def _number_of(node: Node) -> int | None:
    return None if roles.takes_text(node) or node.role == "option" else wording.page_number(node.name)


def _pager_of(group: list[Node], shown: Sequence[Node], named: Sequence[Node], screen: Screen) -> Pager:
    top = min(node.bounds.y for node in group) - TEXT_REACH
    bottom = max(node.bounds.y + node.bounds.height for node in group) + TEXT_REACH
    beside = [node for node in shown if top < node.bounds.centre[1] < bottom]
    pager = Pager(controls=_controls(group, named), parts=group, beside=beside)
    onward = pager.controls.get(Way.NEXT)
    for before, node in pairwise(beside):
        # Elsewhere, Back leaves the list.
        if node is onward and key(before.name) in ("back", "zurück") and same_line(before.bounds, node.bounds):
            pager.controls.setdefault(Way.PREVIOUS, before)
    numbered = [(number, node) for node in group if (number := _number_of(node))]
    links = {number: node for number, node in numbered if roles.operable(node)}
    current = _marked_number(numbered, screen) or _number_in_text(links, beside)
    numbers = sorted({*links, current or 0} - {0})
    counts_on = any(b == a + 1 for a, b in pairwise(numbers))
    leaves_some_out = current is not None and any(plain(node.name) in _ELLIPSES for node in beside)
    # Years and page sizes are numbers in a row too, but those neither start at 1 nor come with arrows.
    if (counts_on and (numbers[0] == 1 or pager.controls or leaves_some_out)) or (pager.controls and numbers == [1]):
        pager.numbers = links
        pager.current = current
    return pager


def _controls(group: list[Node], named: Sequence[Node]) -> dict[Way, Node]:
    controls: dict[Way, Node] = {}
    # What can be clicked comes before a text, and words before a sign.
    for node in sorted(group, key=lambda node: (not roles.operable(node), not wording.way_by_words(node))):
        way = _way_of(node)
        if node in named:
            way = Way.MORE if way is Way.MORE else Way.NEXT
        if way and (way not in controls or (node in named and controls[way] not in named)):
            controls[way] = node
    # Where there is only one arrow each way, « and » lead to the next page.
    if not controls.keys() & {Way.PREVIOUS, Way.NEXT}:
        for end, way in ((Way.FIRST, Way.PREVIOUS), (Way.LAST, Way.NEXT)):
            if end in controls and not wording.way_by_words(controls[end]):
                controls[way] = controls.pop(end)
    return controls


def _marked_number(numbered: list[tuple[int, Node]], screen: Screen) -> int | None:
    """The one number that differs from the others, in the surest way that there is."""

    def is_selected(node: Node) -> bool:
        parent = screen.get(node.parent)
        states = (*node.states, *(parent.states if parent and parent.role == "listitem" else ()))
        return "selected" in states or "checked" in states

    def leads_here(node: Node) -> bool:
        return bool(node.url) and node.url == screen.view.url

    for is_marked in (is_selected, lambda node: not is_usable(node), leads_here):
        marked = {number for number, node in numbered if is_marked(node)}
        if len(marked) == 1:
            return marked.pop()
    return None


def _number_in_text(links: dict[int, Node], beside: list[Node]) -> int | None:
    """The open page's number is often plain text, which runs together with the words next to it: `3 250 orders`."""
    for before, after in pairwise(beside):
        if not same_line(before.bounds, after.bounds):
            continue
        if (number := _number_of(before)) in links and after.role == "text":
            assert number
            if after.name.split()[:1] == [str(number + 1)] and number + 1 not in links:
                return number + 1
        if (number := _number_of(after)) in links and before.role == "text":
            assert number
            if before.name.split()[-1:] == [str(number - 1)] and number - 1 not in links:
                return number - 1
    return None
