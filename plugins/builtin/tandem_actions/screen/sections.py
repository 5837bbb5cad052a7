"""What stands under a title."""

from collections.abc import Iterable, Sequence
from itertools import islice, takewhile

from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, following, gap_below, has_children
from tandem_core.protocol import Node
from tandem_core.screen import Screen

TITLE_BAR_HEIGHT = 2.5
"""A box that is at most this many times as tall as its heading is only that heading's bar."""
SUBHEADING_HEIGHT = (0.55, 0.9)
"""A subheading's height beside its heading's. One of half the height is an equal whose neighbour has wrapped."""

WRAPPERS = (roles.TEXTS - roles.ROWS) | {"generic", "banner", "contentinfo", "link"}


def section_under(heading: Node, screen: Screen) -> Iterable[Node]:
    """From a heading to the next one of its level, or else of its size, inside whatever holds it."""
    height = heading.bounds.height or 1
    (lowest, tallest) = SUBHEADING_HEIGHT
    rest = following(heading, screen)
    for outer in screen.ancestors(heading):
        if outer.role not in WRAPPERS or outer.bounds.height > height * TITLE_BAR_HEIGHT:
            last = screen.position[outer.id] + len(screen.descendants(outer))
            rest = islice(rest, last - screen.position[heading.id])
            break

    def lies_within(node: Node) -> bool:
        if node.role != "heading":
            return True
        if node.level and heading.level:
            # Two that look alike are equals, whatever their markup says.
            return node.level > heading.level and node.bounds.height != heading.bounds.height
        return lowest < node.bounds.height / height < tallest

    return takewhile(lies_within, rest)


def titled_by(title: Node, screen: Screen) -> Sequence[Node]:
    """A heading's section, or the rest of the box that a text opens. Empty if the node is no title."""
    if heading := enclosing(title, screen, ("heading",)):
        return list(islice(section_under(heading, screen), len(screen.descendants(heading)), None))
    if title.role != "text":
        return ()
    # The title may share a bar with a count or a menu.
    for box in islice(screen.ancestors(title), 2):
        inside = screen.descendants(box)
        if next(node for node in inside if node.name and not has_children(node, screen)) is not title:
            break
        if below := [node for node in inside if gap_below(title.bounds, node.bounds) >= -title.bounds.height / 2]:
            return below
    return ()
