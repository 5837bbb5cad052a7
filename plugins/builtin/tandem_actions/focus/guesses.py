"""Which near matches may not be acted on, whichever ranker picks them."""

import re
from collections.abc import Iterator
from itertools import islice

from tandem_actions.focus.writes import is_search_field
from tandem_actions.screen import roles
from tandem_actions.screen.layout import following
from tandem_actions.words import acts
from tandem_actions.words.names import further_words, further_words_asked, is_bracketed, without_hint, without_ornaments
from tandem_actions.words.people import is_person
from tandem_actions.words.text import key, mentions, plain
from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import Phrase, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Situation

FIELD_REACH = 12
"""How many nodes after its title a field may stand, since a toolbar may come between."""
WRITES = "may change something, so it is used only under its own name"
_COUNTABLE = re.compile(r"([^su]s|box|cart|basket|bag|mail|spam|junk|trash|unread|open|closed|all|[箱车息知办单论])$")
_CODE = re.compile(r"[a-z\d@._+-]*[\d@][a-z\d@._+-]*[a-z\d]|\d")


def objection(candidate: Candidate, phrase: Phrase, step: Step, situation: Situation) -> str:
    """Why the candidate may not be taken for the phrase, as the end of a sentence about it. Empty if it may."""
    node = candidate.target
    # Of `the Email field` the bare label is Email. Of `Save | Update` each alternative counts.
    labels = [query.label for query in phrase.readings if query.label and " | " not in query.label] or [phrase.words]
    if reason := _another_name(candidate, labels):
        return reason
    asks_for_a_field = any(query.role in roles.FIELDS for query in phrase.readings)
    if step.definition.targeting.clicks and node.role == "textbox" and not asks_for_a_field:
        return "is a text field, and a click is seldom meant for one"
    if step.traits.sets_value and _titles_another_field(labels, node, situation.screen):
        return "is not the field that stands under those words"
    earlier = next(_fillings(node, situation), None)
    if earlier and _same_words(earlier.step, step):
        return ""  # The same guess again, as in: type "x" into surname; press Enter in surname
    if reason := overwriting(node, step, situation):
        return reason
    is_own_name = any(_is_turned_round(label, node.name) for label in labels)
    return WRITES if step.definition.writes_through(step, node, situation.screen) and not is_own_name else ""


def _titles_another_field(labels: list[str], guess: Node, screen: Screen) -> bool:
    """Where a heading `Subject` stands over a field, Subject is no synonym for the field Title."""
    wanted = set(map(key, labels))
    titles = (node for node in screen.nodes if node.role in ("heading", "text") and key(node.name) in wanted)
    nearby = (islice(following(title, screen), FIELD_REACH) for title in titles if "blocked" not in title.states)
    fields = {field.id for nodes in nearby if (field := next(filter(roles.takes_text, nodes), None))}
    return bool(fields) and guess.id not in fields


def _is_turned_round(label: str, name: str) -> bool:
    """`account create` is the whole name of Create account. With more words, their order may carry the meaning."""
    words = plain(label).split()
    return len(words) == 2 and all(map(str.isalpha, words)) and words[::-1] == plain(name).split()


def overwriting(node: Node, step: Step, situation: Situation) -> str:
    """Why a guess may not set this field, as the end of a sentence about it."""
    earlier = next(_fillings(node, situation), None) if step.traits.sets_value else None
    if earlier is None or _same_words(earlier.step, step):
        return ""
    return f"was filled by step {earlier.number}, and a guess does not overwrite it"


def why_earlier_guess_was_wrong(node: Node, step: Step, situation: Situation) -> str:
    """A step that names a field shows that an earlier one, which took other words for that field, meant another."""
    if step.author != "user" or not step.traits.sets_value:
        return ""
    earlier = next(_fillings(node, situation), None)
    if earlier is None or not earlier.ranked or earlier.step.target is None or _same_words(earlier.step, step):
        return ""
    if earlier.step.target.readings[-1].scope or mentions(node.name, earlier.step.target.words):
        return ""  # The guess was at the row, or at the option.
    return f'step {earlier.number} took "{earlier.step.target.words}" for this field, and its value would be lost'


def _another_name(candidate: Candidate, labels: list[str]) -> str:
    node = candidate.target
    name = node.name or next(iter(node.aliases), "")
    texts = " ".join((node.name, *node.aliases, candidate.context))
    if all(any(not _has_code(texts, code) for code in _CODE.findall(plain(label))) for label in labels):
        return "has another number or code"
    if is_person(name) and name.isascii() and " " in name and any(_is_another_person(label, name) for label in labels):
        return "is another person"
    if any(says_more(node, label) for label in labels):
        return "has a further word, so it is another thing"
    for label in labels:
        lacking = [word for word in further_words_asked(label, name) if word not in plain(candidate.context)]
        if not lacking:
            return ""
    return "lacks a word, so it is another thing"


def _has_code(text: str, code: str) -> bool:
    """INV-10 is not in INV-100 or INV-10-B, nor ann@x.org in joann@x.org."""
    return key(code) in map(key, _CODE.findall(plain(text))) or (code.isdecimal() and mentions(text, code))


def _is_another_person(label: str, name: str) -> bool:
    return label.istitle() and " " in label and key(label) != key(name)


def bare_name(node: Node) -> str:
    """The name without the icons, badges and small print that the executor has marked. Empty if there are none."""
    if not node.aliases or not is_bracketed(node.aliases[-1]):
        return ""
    if node.role in ("option", "radio"):
        is_command = bool(acts.of_control(node))
    else:
        is_command = roles.operable(node) and not roles.takes_text(node)
    return without_ornaments(node.aliases[-1], is_command)


def says_more(node: Node, label: str) -> bool:
    """Whether the node's name is the label and a further meaningful word."""
    if is_search_field(node) and key(label) in ("search", "搜索"):
        return False  # `Search products` says what is searched.
    name = bare_name(node) or node.name or next(iter(node.aliases), "")
    if roles.takes_text(node):
        return bool(further_words(without_hint(name), label))  # A number counts too: Address 2
    further = further_words(name, label)
    # After what can be counted, a number may be a count: Issues 12. After anything else it is a name: Billing 2.
    is_counted = _COUNTABLE.search(plain(label)) is not None or key(label) in map(key, node.aliases)
    return any(word[0].isalpha() for word in further) or (bool(further) and not is_counted)


def _fillings(node: Node, situation: Situation) -> Iterator[Attempt]:
    """The steps that filled this field since it was last empty, latest first."""
    if node.value == "" and "editable" in node.states and node.role != "combobox":
        return
    for attempt in reversed(situation.history):
        first = attempt.first
        if not first.step.traits.sets_value or not attempt.delivered:
            continue
        if first.target is None:
            if _had_the_caret(node, first, situation):
                yield first
        elif _is_same_field(first.target, node, situation):
            yield first


def _is_same_field(earlier: Node, node: Node, situation: Situation) -> bool:
    """A page may have drawn the field anew."""
    redrawn = situation.screen.get(earlier.id) is None and (earlier.role, earlier.name) == (node.role, node.name)
    return earlier.id == node.id or redrawn


def _had_the_caret(node: Node, attempt: Attempt, situation: Situation) -> bool:
    return any(number == attempt.number and screen.view.focused == node.id for number, screen in situation.seen)


def _same_words(one: Step, other: Step) -> bool:
    return one.target is not None and other.target is not None and key(one.target.words) == key(other.target.words)
