"""Which nodes a target's words name exactly."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import islice, product

from tandem_actions.focus import records
from tandem_actions.focus.guesses import bare_name, says_more
from tandem_actions.focus.scope import Scopes, nth
from tandem_actions.focus.writes import commands_a_change
from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, has_children, preceding, texts_of
from tandem_actions.screen.sections import titled_by
from tandem_actions.words import names
from tandem_actions.words.names import Fit
from tandem_actions.words.text import MAX_LABEL, after_label, key, mentions, opposed, plain
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.traits import Targeting

RECORD_TEXTS = 10
LABEL_REACH = 4
"""How many nodes before a field its visible label may stand."""

_TAKES_AN_OBJECT = re.compile("add|new|create|copy|open|insert|添加|新建|复制|打开|插入")
_SELECTS = re.compile(r"^(?:select |选择 ?)", re.IGNORECASE)
_GO_TO_PAGE = re.compile(r"^go to (?:the )?(?=(?:next|previous|first|last) page$|page \d+$)", re.IGNORECASE)
_PAGE_TURN = re.compile(r"(next|previous|first|last) page", re.IGNORECASE)
_PLACE = re.compile(r" in (?:the )?(?:\w+ )?(row|alert|dialog|modal|banner|notification|toast|panel|drawer)\b")
_STEPS_UP = re.compile(r"(?:increment|increase)(?: (?:number|value|quantity))?|plus", re.IGNORECASE)
_STEPS_DOWN = re.compile(r"(?:decrement|decrease)(?: (?:number|value|quantity))?|minus", re.IGNORECASE)
_KIND_OF_FIELD = re.compile(r" (?:input|field|text ?box|value|select|drop-?down|slider|picker)$", re.IGNORECASE)
_REMOVES_A_TAG = re.compile(r"(?:remove|delete|close|dismiss) (?:tag|chip|token)", re.IGNORECASE)
_QUOTES = re.compile("['\"‘’“”]")
_COUNT = re.compile(r" \d[\d,.]*[k+]?$")
_SECTION_NUMBER = re.compile(r"^(?:\d+\.)+ ")  # 4.1. if Statements

Tier = Callable[[Node], bool]


def exact(
    phrase: Phrase, targeting: Targeting, nodes: Sequence[Node], screen: Screen
) -> tuple[list[Node], Query | None]:
    """The nodes that fit best, and the reading by which they do. More than one is a tie."""
    return Matcher(phrase, targeting, nodes, screen).best()


class Matcher:
    """Matches words against the nodes that one verb may act on."""

    def __init__(self, phrase: Phrase, targeting: Targeting, nodes: Sequence[Node], screen: Screen) -> None:
        self.scopes = Scopes(screen, phrase)
        self._words = phrase.words
        self._readings = _pinned(phrase.readings)
        self._targeting = targeting
        # What is read is the text in an entry, or the value beside that.
        self._nodes = [node for node in nodes if not roles.is_entry(node)] if targeting.reads_value else nodes
        self._screen = screen

    def best(self) -> tuple[list[Node], Query | None]:
        """What is not behind a dialog comes first, then the likelier kind of node, then the more literal reading."""
        return self._first_fitting(self._groups)

    def best_guess(self) -> tuple[list[Node], Query | None]:
        """The same among nodes that bear the label with a remark, or for which it is short."""
        return self._first_fitting(self._partial_groups)

    def _first_fitting(self, grouping: Callable[[Query], Iterator[list[Node]]]) -> tuple[list[Node], Query | None]:
        groups = cache(lambda query: [group for group in grouping(query) if group])
        tiers = self._targeting.prefers or (roles.operable, roles.anything)
        passes = [(tier, self._readings) for tier in tiers]
        # A role word or an id may ask for any kind of node.
        passes.append((roles.anything, tuple(query for query in self._readings if query.role or query.ref)))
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
            yield [node for node in self._nodes if node.id == self._screen.items.get(query.ref, query.ref)]
            return
        if not key(query.label):
            groups = [self.scopes.of_role(query.role, self._nodes) if query.role else list(self._nodes)]
        else:
            groups = [self._by_name(query.label), self._by_alias(query.label), *self._indirectly(query)]
            # `Bold Ctrl+B` in an open menu is as much Bold as the toolbar's button.
            groups[0] = groups[0] + [node for node in groups[1] if _only_adds_a_shortcut(node, query.label)]
            if query.ordinal is not None:  # People count `Inbox (3)` as an Inbox.
                counted = (node for node in groups[1] if key(uncounted(node)) == key(query.label) != key(node.name))
                groups[0] = sorted([*groups[0], *counted], key=lambda node: self._screen.position.get(node.id, 0))
        yield from self._in_context(query, groups)
        if key(query.label) and (query.scope or (self._targeting.by_column and not any(groups))):
            # A column's header labels its cells and the fields in them.
            column = self.scopes.in_column(query.label, query.scope)
            found = [node for node in self._nodes if node.id in column] if column else []
            yield found if query.scope else list(filter(roles.operable, found))

    def _in_context(self, query: Query, groups: list[list[Node]]) -> list[list[Node]]:
        """All groups are narrowed at once. One by one, a context would widen past an alias to reach a name."""
        if not query.scope or not any(groups):
            return groups
        inside = {node.id for node in self.scopes.within(query.scope, [node for group in groups for node in group])}
        return [[node for node in group if node.id in inside] for group in groups]

    def _partial_groups(self, query: Query) -> Iterator[list[Node]]:
        if query.ref or not key(query.label) or self._targeting.reads_value:
            return
        longest_word = max(plain(query.label).split(), key=len)
        fits = [(node, self._fit(node, query.label)) for node in self._nodes if longest_word in plain(node.name)]
        tiers = [[node for node, fit in fits if fit is wanted] for wanted in (Fit.WHOLE, Fit.REMARKED, Fit.SHORT)]
        yield from self._in_context(query, tiers)

    def _fit(self, node: Node, label: str) -> Fit:
        """A field may have a hint, and a choice or a record a remark. Every word of a command counts."""
        if roles.takes_text(node):
            return Fit.REMARKED if key(names.without_hint(bare_name(node) or node.name)) == key(label) else Fit.NONE
        if self._targeting.picks_option or node.role in ("option", "radio"):
            fit = names.fit(bare_name(node) or node.name, label, partial(records.peers, node, self._screen))
            return Fit.NONE if fit is Fit.SHORT else fit
        if node.role == "button" or node.role in roles.MENU_ITEMS or commands_a_change(node):
            return Fit.NONE
        fit = names.fit(bare_name(node) or node.name, label)
        if fit is Fit.SHORT:
            return Fit.NONE if roles.checkable(node) else fit
        return fit if names.is_distinctive(label) or label.isdecimal() else Fit.NONE

    def _by_name(self, label: str) -> list[Node]:
        found = [node for node in self._names.get(key(label), ()) if not opposed(label, node.name)]
        if not self._targeting.reads_value:
            return found
        word = plain(label).strip(" :").partition(" ")[0]
        named = {node.id for node in found}
        inline = (node for node in self._nodes if word in plain(node.name) and node.id not in named)
        return found + [node for node in inline if node.role not in roles.TOGGLES and after_label(node.name, label)]

    def _by_alias(self, label: str) -> list[Node]:
        """A tooltip, an icon or a placeholder does not get round a longer name: `Delete all` is not Delete."""
        found = self._aliases.get(key(label), [])
        if self._targeting.reads_value:  # In `<b>Plan</b> Team`, the further word is the value.
            return [n for n in found if n.role == "text" or not says_more(n, label) or self._is_called(n, label)]
        return [node for node in found if not says_more(node, label) or self._is_called(node, label)]

    def _is_called(self, node: Node, label: str) -> bool:
        """Whether the label is what people see of a control that has a longer name for screen readers."""
        if self._targeting.reads_value and not roles.operable(node):
            return True  # In `<b>Status</b> Shipped` the further word is the value.
        if key(_GO_TO_PAGE.sub("", node.name)) == key(label):
            return True
        if roles.checkable(node) and key(_SELECTS.sub("", node.name)) == key(label):
            return True
        if self._adds_its_record(node, label) or _REMOVES_A_TAG.fullmatch(node.name):
            return True
        if not roles.takes_text(node):
            return False
        before = islice(preceding(node, self._screen), LABEL_REACH)
        if any(other.role in roles.TEXTS and key(other.name) == key(label) for other in before):
            return True
        # `City Filter Input` and `Filter Value` say only what kind of thing it is, and only to screen readers.
        is_label_and_kind = key(_KIND_OF_FIELD.sub("", node.name)) == key(label)
        return is_label_and_kind and not any(
            other.role in roles.TEXTS and mentions(other.name, node.name) for other in self._screen.nodes
        )

    def _adds_its_record(self, node: Node, label: str) -> bool:
        """In a row, a control is often named after it for screen readers: `Delete Carol Smith`."""
        name = key(node.name)
        if not roles.operable(node) or not name.startswith(key(label)) or name == key(label):
            return False
        # `Close in the alert` has every word of the button `Close alert`.
        if any(name == key(f"{label} {place}") for place in _PLACE.findall(plain(self._words))):
            return True
        texts = _texts_of_record(node, self._screen)[:RECORD_TEXTS]
        unquoted = key(_QUOTES.sub("", node.name))
        labels = (label, f"{label} options", f"{label} actions") if key(label) == "more" else (label,)
        spellings = product(labels, (" ", ": ", " for ", " of "), texts)
        return any(key(_QUOTES.sub("", "".join(parts))) == unquoted for parts in spellings)

    def _indirectly(self, query: Query) -> Iterator[list[Node]]:
        wanted = key(query.label)
        if self._targeting.reads_value:
            return
        if self._targeting.fallback:
            yield from self._targeting.fallback(query.label, self._nodes, self._screen)
        elif query.scope:
            if query.scope.label:
                yield self._names.get(wanted + key(query.scope.label), [])
            longer = [node for node in self._nodes if key(node.name).startswith(wanted) and key(node.name) != wanted]
            nearby = self.scopes.within(query.scope, longer) if longer else []
            yield [node for node in nearby if self._adds_its_record(node, query.label)]
        else:
            if self._targeting.by_section:
                yield self._in_titled_section(query.label)
                yield self._only_field_under(query.label)
            if self._targeting.clicks:
                yield self._in_pager(query.label)
                # Only an editor's whole text names it. A click for one of several lines would land on another.
                yield [n for n in self._nodes if "multiline" in n.states and key(n.value or "") == wanted]
            if self._targeting.by_value:
                yield [n for n in self._nodes if n.value and n.role in ("combobox", "cell") and key(n.value) == wanted]

    def _in_titled_section(self, label: str) -> list[Node]:
        """`Shipping city` is the field City in the section Shipping."""
        section, _, name = label.partition(" ")
        fields = list(filter(roles.takes_text, self._names.get(key(name), ())))
        titles = self.scopes.anchors(Query(section)) if fields and self.scopes.is_exact(Query(section)) else []
        if titles and all(title.role == "heading" or title.role in roles.GROUPS for title in titles):
            return self.scopes.within(Query(section), fields)
        return []

    def _in_pager(self, label: str) -> list[Node]:
        """In a pager, the link Next is the next page."""
        word = _PAGE_TURN.fullmatch(label)
        found = self._names.get(key(word[1]), []) if word else []
        return [node for node in found if any("pagina" in plain(outer.name) for outer in self._screen.ancestors(node))]

    def _only_field_under(self, label: str) -> list[Node]:
        """A heading is the label of its section's one field, if no other words stand with that."""
        screen = self._screen
        headings = (node for node in screen.nodes if node.role == "heading" and key(node.name) == key(label))
        found = set()
        for heading in headings:
            section = titled_by(heading, screen)
            fields = [node for node in section if roles.takes_text(node)]
            if len(fields) == 1 and not fields[0].name:
                found.add(fields[0].id)
        return [node for node in self._nodes if node.id in found] if found else []

    def _choose(self, query: Query, group: list[Node], tier: Tier) -> list[Node]:
        nodes = list(filter(tier, group))
        if not nodes:
            return []
        if query.role and not query.label:
            nodes = group  # Counting goes by the role word, whatever the verb would prefer.
        is_plain_text = not roles.operable(nodes[0]) and not enclosing(nodes[0], self._screen, ("menu",))
        if self._targeting.clicks and is_plain_text and self._shadowed(query):
            return []
        if not query.label:
            return nth(nodes, query.ordinal)
        nodes = self._unnested(self._without_titles(self._with_role(query, nodes)))
        if query.ordinal is not None:
            return nth(nodes, query.ordinal)
        if self._targeting.reads_value:
            with_value = (n for n in nodes if has_children(n, self._screen) or after_label(n.name, query.label))
            nodes = list(with_value) or nodes
        nodes = [node for node in nodes if not roles.is_entry(node)] or nodes  # A card may repeat a control's name.
        literal = (n for n in nodes if n.name.strip() == query.label or _only_adds_a_shortcut(n, query.label))
        return list(literal) or nodes

    def _with_role(self, query: Query, nodes: list[Node]) -> list[Node]:
        if query.role == "columnheader":  # Its title may be a control or a text in it.
            return [node for node in nodes if enclosing(node, self._screen, ("columnheader",))]
        if query.role and not roles.with_role(nodes, query.role, loosely=False):
            nodes = [node for node in nodes if not self._role_word_is_part_of_name(query, node)]
        return roles.with_role(nodes, query.role)

    def _role_word_is_part_of_name(self, query: Query, node: Node) -> bool:
        """`Close tab` is not the button Close, nor `Select all` the button All. `The Close tab` may be."""
        words = plain(self._words)
        label = plain(query.label)
        if query.role == "button" or query.ordinal is not None or node.role not in roles.BUTTONS:
            return False
        if words.startswith(label):
            is_icon = words.removeprefix(label).lstrip().startswith(("icon", "图标"))
            return not is_icon and (commands_a_change(node) or _TAKES_AN_OBJECT.fullmatch(label) is not None)
        word, _, rest = words.partition(label)
        return not rest and len(word.split()) == 1 and word.strip() not in ("the", "a", "an", "link", "menuitem")

    def _without_titles(self, nodes: list[Node]) -> list[Node]:
        """An entry and the text that it is named after are one thing."""
        entries = {node.id for node in nodes if roles.is_entry(node)}
        if not entries:
            return nodes
        return [
            node
            for node in nodes
            if roles.operable(node) or not any(outer.id in entries for outer in self._screen.ancestors(node))
        ]

    def _unnested(self, nodes: list[Node]) -> list[Node]:
        """A cell and the link in it are one thing: act on the inner one, and read the outer one."""
        if len(nodes) < 2:
            return nodes
        if self._targeting.reads_value:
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
            if aliases := _other_names(node, self._targeting.reads_value):
                for alias in set(map(key, aliases)):
                    nodes[alias].append(node)
        return nodes


def _texts_of_record(control: Node, screen: Screen) -> list[str]:
    """What the control's row says. A row's buttons may be the items of a list of their own, which say nothing."""
    rows = [outer for outer in screen.ancestors(control) if outer.role in roles.ROWS]
    records = rows or filter(None, [screen.get(control.parent)])
    return next(filter(None, (texts_of(record, screen) for record in records)), [])


def _only_adds_a_shortcut(node: Node, label: str) -> bool:
    return node.role in roles.MENU_ITEMS and key(names.without_shortcut(node.name)) == key(label) != key(node.name)


def _refers(query: Query) -> bool:
    return bool(query.ref or (query.scope and _refers(query.scope)))


def _pinned(readings: tuple[Query, ...]) -> tuple[Query, ...]:
    """An id means one element. Once that is gone, `@12 | "Done"` must not find another Done."""
    if not any(map(_refers, readings)):
        return readings
    # A label may start with @ too.
    return tuple(query for query in readings if _refers(query) or "@" in query.label or _is_handle(query.scope))


def _is_handle(scope: Query | None) -> bool:
    return scope is not None and ("@" in scope.label or _is_handle(scope.scope))


def uncounted(node: Node) -> str:
    """The name without a count that changes: that of `Inbox (3)`, or of `Issues 12` if it is also called Issues."""
    bare = _COUNT.sub("", node.name)
    return bare if bare in node.aliases else names.without_count(node.name)


def _other_names(node: Node, is_read: bool) -> tuple[str, ...]:
    if node.role == "searchbox":
        return (*node.aliases, "search", "搜索")
    if len(node.name) > MAX_LABEL:
        return node.aliases
    # In a text that is read, a badge may be the value.
    if node.aliases and (roles.operable(node) or not is_read) and (bare := bare_name(node)):
        return (*node.aliases, bare, *_shorter_names(bare, node.role), *_shorter_names(node.name, node.role))
    return node.aliases + _shorter_names(node.name, node.role)


@lru_cache(maxsize=1 << 16)
def _shorter_names(name: str, role: str) -> tuple[str, ...]:
    """The name without what is no part of it. Every node is asked on every step, so the answers are kept."""
    shorter = []
    if name[:1].isdigit() and role in ("link", "heading"):
        shorter.append(_SECTION_NUMBER.sub("", name))
    if role in ("button", "link"):
        shorter.append(_GO_TO_PAGE.sub("", name))
    # The buttons beside a number show only a sign.
    if role == "button" and _STEPS_UP.fullmatch(name):
        shorter.append("+")
    if role == "button" and _STEPS_DOWN.fullmatch(name):
        shorter += ["-", "−"]
    if role in roles.FIELDS:
        shorter.append(_KIND_OF_FIELD.sub("", name))
    if role == "checkbox":
        shorter.append(_SELECTS.sub("", name))
    if role in roles.TEXTS:
        shorter.append(names.without_count(name))
    elif role != "textbox":  # The field `Address (2)` is a second address.
        shorter.append(names.undecorated(name))
    return tuple(other for other in shorter if other != name)
