"""The options of a native drop-down. They are not in the tree, only listed on their owner."""

import re
from collections.abc import Iterable
from functools import partial

from tandem_actions.words import names
from tandem_actions.words.names import Fit
from tandem_actions.words.text import key
from tandem_core.plan import Phrase
from tandem_core.protocol import Node

__all__ = ["OPTION"]

OPTION = "/option:"
"""Stands in the id of a node that is made for such an option."""
_REGION = re.compile(r"(?<=..)[市省]$")


def option_for(text: str, options: tuple[str, ...]) -> list[str]:
    """The options that the text names: letter for letter, as a label, or beside a count or a price."""
    wanted = key(text)
    return (
        [option for option in options if option == text]
        or [option for option in options if key(option) == wanted]
        or [option for option in options if wanted and key(_REGION.sub("", names.undecorated(option))) == wanted]
    )


def guessed_options(text: str, options: tuple[str, ...]) -> list[str]:
    """Where the text names no option, those that bear it with a remark, such as `Ann Lee (away)`."""
    if not key(text) or option_for(text, options):
        return []

    def others(option: str) -> list[str]:
        return [other for other in options if other and other != option]

    return [option for option in options if names.fit(option, text, partial(others, option)) >= Fit.REMARKED]


def native_options(lists: Iterable[Node], phrase: Phrase) -> Iterable[Node]:
    """A node for each option that the phrase may name."""
    labels = {key(query.label) for query in phrase.readings}
    for owner in lists:
        states = tuple(state for state in owner.states if state in ("blocked", "disabled"))
        for option in owner.options:
            if key(option) in labels:
                yield Node(owner.id + OPTION + option, "option", option, owner.bounds, owner.id, states=states)
