"""The days of a calendar. It shows one month's bare numbers, and the executor turns it to any other month."""

from collections.abc import Iterator

from tandem_actions.screen.options import OPTION
from tandem_actions.words.dates import read_days
from tandem_actions.words.text import key
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen

DAYS_IN_EVERY_MONTH = 28
MAX_NODES_BETWEEN_DAYS = 8


def calendar_days(screen: Screen, phrase: Phrase) -> Iterator[Node]:
    """If the phrase is a date that nothing on the screen is called, a node for that day in the calendar that shows."""
    labels = [query.label for query in phrase.readings if len(read_days(query.label)) == 1]
    if not labels or screen.view.surface != "browser":
        return
    label = labels[0]
    names = (name for node in screen.targets for name in (node.name, *node.aliases))
    if key(label) in map(key, names):
        return
    day = _day_of_last_calendar(screen)
    if day:
        yield Node(day.id + OPTION + label, "option", label, day.bounds, day.id)


def _day_of_last_calendar(screen: Screen) -> Node | None:
    """The end of a run of numbers from 1 to 28. A calendar that has popped up comes last in reading order."""
    found = None
    expected = 1
    last_index = 0
    for index, node in enumerate(screen.nodes):
        if "blocked" in node.states or not node.name.isdecimal():
            continue
        if index - last_index > MAX_NODES_BETWEEN_DAYS:
            expected = 1
        if int(node.name) == expected:
            last_index = index
            expected += 1
        if expected > DAYS_IN_EVERY_MONTH:
            found = node
            expected = 1
    return found
