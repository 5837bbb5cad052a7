"""Which nodes a target's words name exactly."""

import re
from collections.abc import Callable, Iterator, Sequence

from tandem_actions import roles
from tandem_actions.layout import has_children
from tandem_actions.scope import body_rows, in_column, nth, within
from tandem_actions.text import after_label, key, mentions, plain
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen

READING = ("read", "expect_value")
_BADGE = re.compile(r" ?[(（]\d+\+?[)）]$")
Tier = Callable[[Node], bool]


def _shows_value(node: Node) -> bool:
    return node.value is not None or roles.takes_text(node) or node.role in ("status", "alert", "meter", "progressbar")


def _tiers(verb: str) -> Sequence[Tier]:
    """The kinds of node that a verb is meant for, likeliest first. A lower kind counts only if no higher one fits."""
    if verb in READING:
        return (
            _shows_value,
            lambda n: not roles.operable(n) and n.role not in ("columnheader", "heading"),
            lambda n: True,
        )
    if verb == "select":
        return (
            lambda n: n.role in ("combobox", "listbox", "radiogroup") or n.role in roles.CHOICES,
            roles.operable,
            bool,
        )
    if verb == "pick":
        return lambda n: n.role in roles.CHOICES, roles.operable, bool
    if verb == "upload":
        return lambda n: "file" in n.states, bool
    if verb == "scroll":
        return lambda n: "scrollable" in n.states, bool
    if verb == "switch_tab":
        return lambda n: n.role == "window", bool
    if verb in ("click", "download"):
        # A heading or a form that bears a missing button's name does nothing when clicked.
        return (
            roles.operable,
            lambda n: n.role in roles.TEXTS - {"heading"} or n.role in ("img", "image", "row", "canvas"),
        )
    return roles.operable, bool


def exact(phrase: Phrase, verb: str, nodes: Sequence[Node], screen: Screen) -> tuple[list[Node], Query | None]:
    """The nodes that fit best, and the reading by which they do. More than one is a tie."""
    labelled = [(query, list(_labelled(query, verb, nodes, screen))) for query in phrase.readings]
    for reachable in (True, False):
        for tier in (*_tiers(verb), None):
            for query, groups in labelled:
                if tier is None and not (query.role or query.ref):
                    continue  # A role word or an id may ask for any kind of node.
                for group in groups:
                    fit = [n for n in group if (not tier or tier(n)) and ("blocked" not in n.states) == reachable]
                    # Counting goes by the role word, whatever the verb would prefer.
                    if query.role and not query.label and len(fit) < len(group) and tier:
                        fit = [n for n in group if ("blocked" not in n.states) == reachable] if fit else []
                    if verb == "click" and fit and not roles.operable(fit[0]) and _shadowed(query, nodes):
                        continue
                    if found := _narrow(query, verb, fit, screen):
                        return found, query
    return [], None


def _shadowed(query: Query, nodes: Sequence[Node]) -> bool:
    """The word `Save` on a page whose button is `Save changes` is not what a click is meant for."""
    start = plain(query.label) + " "
    return not (query.role or query.scope) and any(
        n.role == "button" and plain(n.name).startswith(start) for n in nodes
    )


def _labelled(query: Query, verb: str, nodes: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """The nodes in the query's scope that its label fits: by name, and then less directly."""
    if query.ref:
        yield [node for node in nodes if node.id == query.ref]
        return
    wanted = key(query.label)
    if not wanted:
        groups = [body_rows(roles.with_role(list(nodes), query.role), screen) if query.role else list(nodes)]
    else:
        groups = [[node for node in nodes if node.name and key(node.name) == wanted]]
        groups.append([node for node in nodes if node.aliases and wanted in map(key, node.aliases)])
        groups[1] += [n for n in nodes if n.name[-1:] in ")）" and key(_BADGE.sub("", n.name)) == wanted]
        groups[1] += [n for n in nodes if n.role == "searchbox" and n not in groups[1]] * (wanted in ("search", "搜索"))
        if verb in READING:
            inline = [n for n in nodes if n.role not in roles.TOGGLES and after_label(n.name, query.label)]
            groups[0] = list(dict.fromkeys(groups[0] + inline))
        elif verb == "switch_tab":
            windows = [node for node in nodes if node.role == "window"]
            groups.append([n for n in windows if mentions(n.name, query.label) or mentions(n.url, query.label)])
            groups.append(nth(windows, int(wanted) if wanted.isdecimal() else -1 if wanted == "new" else 0))
        elif query.scope:
            # In a row, a button is often named for a screen reader: "Delete Carol".
            groups.append(
                [n for n in nodes if key(n.name) == wanted + key(query.scope.label)] if query.scope.label else []
            )
        elif verb != "type":
            groups.append([n for n in nodes if n.value and n.role in ("combobox", "cell") and key(n.value) == wanted])
    for group in groups:
        yield within(query.scope, group, screen) if query.scope and group else group
    if query.scope and wanted:
        cell = {node.id for node in in_column(query, screen)}
        yield [node for node in nodes if node.id in cell] if cell else []


def _narrow(query: Query, verb: str, nodes: list[Node], screen: Screen) -> list[Node]:
    nodes = roles.with_role(nodes, query.role) if query.label else nodes
    if len(nodes) > 1 and query.label:
        # A cell and the link in it are one thing: act on the inner one, and read the outer one.
        ids = {node.id for node in nodes}
        if verb in READING:
            nodes = [node for node in nodes if not any(outer.id in ids for outer in screen.ancestors(node))]
        else:
            outers = {outer.id for node in nodes for outer in screen.ancestors(node)}
            nodes = [node for node in nodes if node.id not in outers]
    if query.ordinal is not None:
        return nth(nodes, query.ordinal)
    if len(nodes) > 1 and verb in READING:
        nodes = [node for node in nodes if has_children(node, screen) or after_label(node.name, query.label)] or nodes
    return [node for node in nodes if node.name.strip() == query.label] or nodes
