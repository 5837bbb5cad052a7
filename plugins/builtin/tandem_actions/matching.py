"""Which nodes a target's words name exactly."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property

from attrs import evolve

from tandem_actions import roles
from tandem_actions.layout import has_children
from tandem_actions.scope import Scopes, nth
from tandem_actions.text import after_label, is_word, key, mentions, opposed, plain
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen

READING = ("read", "expect_value")

_BADGE = re.compile(r" ?[(（]\d+\+?[)）]$")
_COUNT = re.compile(r" \d[\d,.]*[k+]?$")
_SETTING = ("type", "select", "pick")
_SECTION_NUMBER = re.compile(r"^(?:\d+\.)+ ")  # 4.1. if Statements
_CLICKED_TEXTS = (roles.TEXTS - {"heading"}) | {"img", "image", "row", "canvas"}

Tier = Callable[[Node], bool]


def _shows_value(node: Node) -> bool:
    return node.value is not None or roles.takes_text(node) or node.role in ("status", "alert", "meter", "progressbar")


def _plain_text(node: Node) -> bool:
    return not roles.operable(node) and node.role not in ("columnheader", "heading")


def _list_or_choice(node: Node) -> bool:
    return node.role in ("combobox", "listbox", "radiogroup") or node.role in roles.CHOICES


def _anything(node: Node) -> bool:
    return True


# A heading or a form that bears a missing button's name does nothing when clicked.
_CLICKED: Sequence[Tier] = (roles.operable, lambda node: node.role in _CLICKED_TEXTS)
_READ: Sequence[Tier] = (_shows_value, _plain_text, _anything)
_TIERS: dict[str, Sequence[Tier]] = {
    "read": _READ,
    "expect_value": _READ,
    "click": _CLICKED,
    "download": _CLICKED,
    "select": (_list_or_choice, roles.operable, _anything),
    "pick": (lambda node: node.role in roles.CHOICES, roles.operable, _anything),
    "upload": (lambda node: "file" in node.states, _anything),
    "scroll": (lambda node: "scrollable" in node.states, _anything),
    "switch_tab": (lambda node: node.role == "window", _anything),
}
"""The kinds of node that a verb is meant for, likeliest first. A lower kind counts only if no higher one fits."""


def exact(phrase: Phrase, verb: str, nodes: Sequence[Node], screen: Screen) -> tuple[list[Node], Query | None]:
    """The nodes that fit best, and the reading by which they do. More than one is a tie."""
    return Matcher(verb, nodes, screen).best(phrase)


def with_whole_names(phrase: Phrase, values: Collection[str]) -> Phrase:
    """Where a variable names a context, a value that has no record must not find one with a longer name."""

    def strict(query: Query) -> Query:
        if not (scope := query.scope):
            return query
        whole = scope.whole or (scope.label in values and not is_word(scope.label))
        return evolve(query, scope=strict(evolve(scope, whole=whole)))

    return Phrase(phrase.words, tuple(map(strict, phrase.readings))) if values else phrase


class Matcher:
    """Matches words against the nodes that one verb may act on."""

    def __init__(self, verb: str, nodes: Sequence[Node], screen: Screen) -> None:
        self.scopes = Scopes(screen)
        self._verb, self._nodes, self._screen = verb, nodes, screen

    def best(self, phrase: Phrase) -> tuple[list[Node], Query | None]:
        """What is not behind a dialog comes first, then the likelier kind of node, then the more literal reading."""
        groups = cache(lambda query: [group for group in self._groups(query) if group])
        passes = [(tier, phrase.readings) for tier in _TIERS.get(self._verb, (roles.operable, _anything))]
        # A role word or an id may ask for any kind of node.
        passes.append((_anything, tuple(query for query in phrase.readings if query.role or query.ref)))
        for blocked in (False, True):
            for tier, readings in passes:
                for query in readings:
                    for group in groups(query):
                        reached = [node for node in group if ("blocked" in node.states) == blocked]
                        if found := self._choose(query, reached, tier):
                            return found, query
        return [], None

    def _groups(self, query: Query) -> Iterator[list[Node]]:
        """The nodes in the query's context that its label fits: by name, and then less directly."""
        if query.ref:
            yield [node for node in self._nodes if node.id == query.ref]
            return
        if not key(query.label):
            groups = [self.scopes.of_role(query.role, self._nodes) if query.role else list(self._nodes)]
        else:
            groups = [self._by_name(query.label), self._by_alias(query.label), *self._indirectly(query)]
            if query.ordinal is not None:  # People count `Inbox (3)` as an Inbox.
                counted = (node for node in groups[1] if key(uncounted(node)) == key(query.label) != key(node.name))
                groups[0] = sorted([*groups[0], *counted], key=lambda node: self._screen.position.get(node.id, 0))
        for group in groups:
            yield self.scopes.within(query.scope, group) if query.scope and group else group
        if key(query.label) and (query.scope or (self._verb in _SETTING and not any(groups))):
            # A column's header labels its cells and the fields in them.
            column = self.scopes.in_column(query.label, query.scope)
            found = [node for node in self._nodes if node.id in column] if column else []
            yield found if query.scope else list(filter(roles.operable, found))

    def _by_name(self, label: str) -> list[Node]:
        found = [node for node in self._names.get(key(label), ()) if not opposed(label, node.name)]
        if self._verb not in READING:
            return found
        word, named = plain(label).strip(" :").partition(" ")[0], {node.id for node in found}
        inline = (node for node in self._nodes if word in plain(node.name) and node.id not in named)
        return found + [node for node in inline if node.role not in roles.TOGGLES and after_label(node.name, label)]

    def _by_alias(self, label: str) -> list[Node]:
        return self._aliases.get(key(label), [])

    def _indirectly(self, query: Query) -> Iterator[list[Node]]:
        wanted = key(query.label)
        if self._verb in READING:
            return
        if self._verb == "switch_tab":
            windows = [node for node in self._nodes if node.role == "window"]
            yield [n for n in windows if mentions(n.name, query.label) or mentions(n.url, query.label)]
            if wanted.isdecimal() or wanted == "new":
                yield nth(windows, -1 if wanted == "new" else int(wanted))
        elif self._verb == "read_table":
            yield self.scopes.within(Query(query.label), self._nodes)
        elif query.scope and query.scope.label:
            # In a row, a button is often named for a screen reader: "Delete Carol".
            yield self._names.get(wanted + key(query.scope.label), [])
        elif not query.scope:
            if self._verb in ("type", "select"):
                yield self._in_titled_section(query.label)
            if self._verb != "type":
                yield [n for n in self._nodes if n.value and n.role in ("combobox", "cell") and key(n.value) == wanted]

    def _in_titled_section(self, label: str) -> list[Node]:
        """`Shipping city` is the field City in the section Shipping."""
        section, _, name = label.partition(" ")
        fields = list(filter(roles.takes_text, self._names.get(key(name), ())))
        titles = self.scopes.anchors(Query(section)) if fields else []
        if titles and all(title.role == "heading" or title.role in roles.GROUPS for title in titles):
            return self.scopes.within(Query(section), fields)
        return []

    def _choose(self, query: Query, group: list[Node], tier: Tier) -> list[Node]:
        nodes = list(filter(tier, group))
        if not nodes:
            return []
        if query.role and not query.label:
            nodes = group  # Counting goes by the role word, whatever the verb would prefer.
        if self._verb == "click" and not roles.operable(nodes[0]) and self._shadowed(query):
            return []
        if not query.label:
            return nth(nodes, query.ordinal)
        nodes = self._unnested(roles.with_role(nodes, query.role))
        if query.ordinal is not None:
            return nth(nodes, query.ordinal)
        if self._verb in READING:
            with_value = (n for n in nodes if has_children(n, self._screen) or after_label(n.name, query.label))
            nodes = list(with_value) or nodes
        return [node for node in nodes if node.name.strip() == query.label] or nodes

    def _unnested(self, nodes: list[Node]) -> list[Node]:
        """A cell and the link in it are one thing: act on the inner one, and read the outer one."""
        if len(nodes) < 2:
            return nodes
        if self._verb in READING:
            ids = {node.id for node in nodes}
            return [node for node in nodes if not any(outer.id in ids for outer in self._screen.ancestors(node))]
        outers = {outer.id for node in nodes for outer in self._screen.ancestors(node)}
        return [node for node in nodes if node.id not in outers]

    def _shadowed(self, query: Query) -> bool:
        """The word `Save` on a page whose button is `Save changes` is not what a click is meant for."""
        if query.role or query.scope:
            return False
        start = plain(query.label) + " "
        return any(node.role == "button" and plain(node.name).startswith(start) for node in self._nodes)

    @cached_property
    def _names(self) -> dict[str, list[Node]]:
        nodes: dict[str, list[Node]] = defaultdict(list)
        for node in self._nodes:
            if node.name:
                nodes[key(node.name)].append(node)
        return nodes

    @cached_property
    def _aliases(self) -> dict[str, list[Node]]:
        nodes: dict[str, list[Node]] = defaultdict(list)
        for node in self._nodes:
            if aliases := _other_names(node):
                for alias in set(map(key, aliases)):
                    nodes[alias].append(node)
        return nodes


def uncounted(node: Node) -> str:
    """The name without a count that changes: that of `Inbox (3)`, or of `Issues 12` if it is also called Issues."""
    bare = _COUNT.sub("", node.name)
    return bare if bare in node.aliases else _BADGE.sub("", node.name)


def _other_names(node: Node) -> tuple[str, ...]:
    name = node.name
    if node.role == "searchbox":
        return (*node.aliases, "search", "搜索")
    if name.endswith((")", "）")):
        return (*node.aliases, uncounted(node))
    if name[:1].isdigit() and node.role in ("link", "heading"):
        return (*node.aliases, _SECTION_NUMBER.sub("", name))
    return node.aliases
