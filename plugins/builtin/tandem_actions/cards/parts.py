"""The texts that one card or list item is made of."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import evolve, frozen

from tandem_actions.screen import roles
from tandem_actions.screen.layout import content, has_children
from tandem_actions.screen.reading import toggle_state
from tandem_actions.words.dates import MAX_DATE_LENGTH, read_moment
from tandem_actions.words.text import plain
from tandem_core.protocol import Bounds, Node
from tandem_core.screen import Screen

MAX_LINED_UP = 60
"""The parts of a longer card are joined, since lining them up takes quadratic time."""

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥￥₹₩]|USD|EUR|GBP|CNY|RMB|CHF|kr|元)"
_KINDS = {
    "price": re.compile(rf"[-−]?(?:{_CURRENCY} ?\d[\d., ]*|\d[\d., ]* ?{_CURRENCY})(?: ?/ ?\w+)?"),
    "email": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "number": re.compile(r"[-+−#]?\d+(?:[.,]\d+)*[.%]?"),
}
_LABELLED = re.compile(r"([^\W\d][^:：\d]{0,29})(?:: |：)(.+)", re.DOTALL)
_ONLY_LEADS_THERE = re.compile(
    r"(?:(?:view|see|show|read|learn|open)(?: (?:more|details?))?|(?:more )?details?|more|查看|(?:查看)?详情)\W*"
)


@frozen
class Part:
    """One text of a card."""

    text: str
    role: str
    place: Bounds
    """From the card's corner."""
    url: str = ""
    label: str = ""
    """What the card plainly calls it."""
    likely_label: str = ""
    """What its text starts with, or its author's name for it. That is a label if other cards have it too."""

    @property
    def kind(self) -> str:
        if found := next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(self.text)), None):
            return found
        moment = read_moment(plain(self.text)) if len(self.text) <= MAX_DATE_LENGTH else None
        return "date" if moment and len(moment.parts) == 3 and not moment.leftover else "text"


Card = tuple[Part, ...]


def parts_of(item: Node, screen: Screen) -> Card:
    """The texts of one card, in reading order."""
    parts = list(_parts_in(item, item, screen)) or [_part(item, item, content(item, screen), item.url)]
    parts = _with_labels(parts)
    return (*parts[: MAX_LINED_UP - 1], *filter(None, [_joined(parts[MAX_LINED_UP - 1 :])]))


def _part(node: Node, item: Node, text: str, url: str, role: str = "text") -> Part:
    place = evolve(node.bounds, x=node.bounds.x - item.bounds.x, y=node.bounds.y - item.bounds.y)
    is_an_address = not url.startswith("javascript:") and not url.endswith("#")
    return Part(text, role, place, url if is_an_address else "")


def _parts_in(node: Node, item: Node, screen: Screen, url: str = "") -> Iterator[Part]:
    url = node.url or url
    inside = screen.descendants(node)
    children = [child for child in inside if child.parent == node.id]
    if node.role == "heading":
        url = next((inner.url for inner in inside if inner.url), url)
        yield _part(node, item, content(node, screen), url, "heading")
    elif node.role == "list":
        yield _part(node, item, ", ".join(filter(None, (content(child, screen) for child in children))), "", "list")
    elif node.role == "definition":
        yield _part(node, item, content(node, screen), url)
    elif _is_a_pair(node, item, children, screen):
        label, value = children
        yield evolve(
            _part(node, item, f"{label.name}\n{value.name}", value.url or url, "pair"), likely_label=label.name
        )
    elif children and not roles.takes_text(node):
        for child in children:
            yield from _parts_in(child, item, screen, url)
    elif part := _leaf(node, item, screen, url):
        yield part


def _is_a_pair(box: Node, item: Node, children: list[Node], screen: Screen) -> bool:
    """A box of two texts, of which the first may be the label of the second."""
    if box is item or len(children) != 2 or any(has_children(child, screen) for child in children):
        return False
    label, value = children
    are_texts = label.role == "text" and value.role in ("text", "link") and bool(value.name)
    return are_texts and _LABELLED.fullmatch(f"{label.name}: x") is not None


def _leaf(node: Node, item: Node, screen: Screen, url: str) -> Part | None:
    if roles.checkable(node):
        return evolve(_part(node, item, toggle_state(node), "", "toggle"), likely_label=node.name)
    if roles.takes_text(node):
        return evolve(_part(node, item, node.value or "", "", "field"), likely_label=node.name)
    text = content(node, screen)
    is_rating = text[:1].isdigit()
    if node.role == "img" and not is_rating:
        return _part(node, item, "", url, "link") if url else None
    if node.role == "button" and node is not item:
        return None
    if not any(map(str.isalnum, text)) or _ONLY_LEADS_THERE.fullmatch(plain(text)):
        return _part(node, item, "", url, "link") if node.url else None
    role = node.role if node.role in ("link", "term") else "text"
    inline = _LABELLED.fullmatch(text)
    likely_label = inline[1] if inline else next(iter(node.aliases), "") if node.role == "text" else ""
    return evolve(_part(node, item, text, url, role), likely_label=likely_label)


def _with_labels(parts: list[Part]) -> list[Part]:
    """A term, or a text that ends in a colon, is the label of the part after it."""
    labelled: list[Part] = []
    label = ""
    for part, after in pairwise([*parts, None]):
        assert part
        names_the_next = part.role == "term" or (part.role == "text" and part.text.endswith((":", "：")))
        if names_the_next and not label:
            has_a_value = after is not None and after.role != "term" and not after.text.endswith((":", "："))
            label = part.text.rstrip(" :：") if has_a_value else ""
        else:
            labelled.append(evolve(part, label=label))
            label = ""
    return labelled


def _joined(parts: Sequence[Part]) -> Part | None:
    return Part(" ".join(part.text for part in parts), "text", parts[0].place) if parts else None
