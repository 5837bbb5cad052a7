"""What a ranker may choose from where no label fits exactly."""

import re
from collections import defaultdict

from attrs import evolve
from rapidfuzz import fuzz, process

from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.words.text import key, opposed, plain
from tandem_core.plan import Phrase
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.traits import Targeting

SHORTLIST = 100
SPELLED_ALIKE = 20
SHORT_LABEL = 30
NAMED_NEAREST = 3
COMPARED_CHARACTERS = 200

_WORDS = re.compile(r"\W*[^\W\d_]+(?:[ &'’/-]+[^\W\d_]+){0,3}(?:\W{0,2}\d+)?(?!\()\W*")
"""A few words, perhaps with a count: no code, address or date."""


def near_matches(
    phrase: Phrase, targeting: Targeting, nodes: list[Node], scopes: Scopes
) -> tuple[Phrase | None, list[Node]]:
    """The words to choose by and the nodes to choose from.

    For words that no ranker may bend, None and the nodes that a refusal should name.
    """
    usable = nodes if targeting.guesses_plain_text else list(filter(roles.operable, nodes))
    near = [node for node in usable if "blocked" not in node.states and (node.name or node.aliases)]
    readings = [query for query in phrase.readings if not query.scope and query.ordinal is None and not query.ref]
    strict = _counts_or_refers(phrase)
    contexts = [query.scope for query in phrase.readings if query.scope]
    if context := next((context for context in contexts if scopes.anchors(context)), None):
        near = scopes.within(context, near)
        readings = [evolve(q, scope=None) for q in phrase.readings if q.scope == context and q.ordinal is None]
    elif any(context.role == "row" or context.whole for context in contexts):
        strict = True
    # A label that fits exactly, outside the context or the count that was asked for, is the wrong one.
    ruled_out = {key(q.label) for q in phrase.readings if q.label and (q.scope or q.ordinal is not None)}
    near = [node for node in near if key(node.name) not in ruled_out]
    label = next((query.label for query in reversed(readings) if query.label), phrase.words)
    if not strict and readings and near:
        near = [node for node in _shortened(label, near, scopes.screen) if not opposed(label, node.name)]
        return Phrase(readings[0].label, tuple(readings)), near
    if not (strict or ruled_out):
        return phrase, []
    barest = min((query.label for query in phrase.readings if query.label), key=len, default=label)
    return None, closest(barest, [node for node in usable if node.name], NAMED_NEAREST)


def _counts_or_refers(phrase: Phrase) -> bool:
    """`the second link` plainly counts, while `Second opinion` may be a label."""
    has_article = phrase.words.lower().startswith("the ")
    if any(query.scope and query.scope.ref for query in phrase.readings):
        return True
    return any(query.ref or (query.ordinal is not None and (query.role or has_article)) for query in phrase.readings)


def _shortened(label: str, nodes: list[Node], screen: Screen) -> list[Node]:
    """The closest in spelling, then the likeliest to be meant by a synonym that shares no letters. In reading order."""
    if len(nodes) <= SHORTLIST:
        return nodes
    namesakes: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in nodes:
        namesakes[node.role, node.name or node.aliases[0]].append(node)
    firsts = [first for first, *_ in namesakes.values()]
    showing = [same[0] for same in namesakes.values() if any("offscreen" not in node.states for node in same)]
    alike = [*closest(label, firsts, SPELLED_ALIKE), *closest(label, showing, SPELLED_ALIKE // 2)]
    kept: dict[str, Node] = {}
    for node in (*alike, *sorted(firsts, key=lambda node: _unlikeliness(node, screen))):
        # Always with a namesake, or one of several would pass for the only one.
        pair = {twin.id: twin for twin in namesakes[node.role, node.name or node.aliases[0]][:2]}
        if len(kept | pair) > SHORTLIST:
            break
        kept |= pair
    return [node for node in nodes if node.id in kept]


def _unlikeliness(node: Node, screen: Screen) -> tuple[bool, bool, int]:
    """An app's own controls have short labels, are seldom plain links, and lie in view or near an end of the page."""
    label = node.name or node.aliases[0]
    place = screen.position.get(node.id, 0)
    short = len(label) <= SHORT_LABEL and _WORDS.fullmatch(label)
    content = node.role == "link" or not roles.operable(node)
    from_an_end = min(place, len(screen.nodes) - place) if "offscreen" in node.states else 0
    return not short, content, from_an_end


def closest(label: str, nodes: list[Node], count: int) -> list[Node]:
    names = [plain((node.name or node.aliases[0])[:COMPARED_CHARACTERS]) for node in nodes]
    return [nodes[index] for _, _, index in process.extract(plain(label), names, scorer=fuzz.WRatio, limit=count)]
