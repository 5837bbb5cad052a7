"""What cannot be told from a region of which the tree holds only a part.

An executor gives such a region the state `incomplete`. If it knows where the rest lies, the node's `kind` lists
those sides, as in "above below". Without a `kind`, the rest may lie on any side.
Each `..._problem` says why a step cannot go on, and each `sweep_to_...` what to ask the executor for so that it can.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from tandem_actions.focus import records
from tandem_actions.focus.guesses import bare_name
from tandem_actions.focus.matching import exact, uncounted
from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.screen.layout import (
    content,
    enclosing,
    has_children,
    holds_filters,
    is_code_editor,
    same_column,
    same_line,
)
from tandem_actions.words.names import is_identifier
from tandem_actions.words.people import is_person
from tandem_actions.words.text import key, mentions, plain, stands_apart
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import Bounds, Node, Sweep
from tandem_core.screen import Screen
from tandem_core.traits import Targeting

MIN_ITEMS = 3
"""So many boxes of one role, side by side in the tree, are a list's items although no role says so."""
MIN_DISTINCT = 0.8
"""A column names its rows if this share of its texts differ. A column of statuses repeats itself far more."""

_SIDES = {"above": "above", "below": "below", "left": "to the left", "right": "to the right"}
_LISTS = roles.TABLES | {"list", "listbox", "tree"}
_ITEMS = roles.ROWS | {"option", "treeitem"}
_OVERLAYS = ("dialog", "alert", "status", "menu", "tooltip", "progressbar")
"""Role words for what opens over a region, and is never one of its undrawn items."""
_UNCOUNTED = "its items cannot be counted. Name the item instead"
_HARMLESS_NAMESAKE = "another row may have this name"
"""A doubt that is worth a look, but does not stop the step if the list cannot be had whole."""
_FIGURE = re.compile(
    r"[$€£¥￥%元年月]|\d[.,:]\d\d\b(?!\.)|\b\d{4}-\d\d?-\d\d?\b|\b\d\d?[/.-]\d\d?[/.-]\d\d|\b(?:19|20)\d\d$(?<![#-]....)"
)
"""A date, a time or an amount, which many records may share."""
_SLUG = re.compile(r"[a-z\d]+(?:[-_/][a-z\d]+)+")


def regions(screen: Screen) -> list[Node]:
    return [node for node in screen.nodes if "incomplete" in node.states]


def missing_sides(region: Node) -> list[str]:
    """The sides on which the executor knows that there is more."""
    return [side for side in region.kind.split() if side in _SIDES]


def _may_lack(region: Node, *sides: str) -> bool:
    known = missing_sides(region)
    return not known or any(side in known for side in sides)


def where_the_rest_is(region: Node) -> str:
    return " and ".join(_SIDES[side] for side in missing_sides(region))


def explain(region: Node, screen: Screen) -> str:
    """Which region this is, and why the tree holds only a part of it."""
    name = _call(region, screen)
    if region.role == "canvas":
        return f"{name} may show text that is only drawn"
    if sides := where_the_rest_is(region):
        why = f" ({region.why_incomplete})" if region.why_incomplete else ""
        return f"only a part of {name} is on the page, with more {sides}{why}"
    if has_children(region, screen) or region.value:
        return f"only a part of {name} can be read"
    return f"the text of {name} cannot be read"


def _call(region: Node, screen: Screen) -> str:
    noun = "list" if region.role == "generic" else region.role
    if name := region.name or next(iter(region.aliases), ""):
        return f'the {noun} "{name[:60]}"'
    first = next((node.name for node in screen.descendants(region) if node.name), "")
    return f'the {noun} that starts with "{first[:40]}"' if first else f"the {noun}"


def _lies_in(node: Node, outer: Node, screen: Screen) -> bool:
    return node.id == outer.id or any(other.id == outer.id for other in screen.ancestors(node))


def _sweep(among: Iterable[Node], columns_first: bool = False, until: str = "") -> Sweep | None:
    """The request for those regions that the executor may complete. Columns are much quicker to get than rows."""
    lists = [region for region in among if is_code_editor(region) or (missing_sides(region) and _is_list(region))]
    lists = [region for region in lists if not region.why_incomplete and "blocked" not in region.states]
    if columns_first and (narrow := [region for region in lists if _lacks_columns(region)]):
        return Sweep(tuple(region.id for region in narrow), columns_only=True)
    return Sweep(tuple(region.id for region in lists), until=until) if lists else None


def _lacks_columns(region: Node) -> bool:
    return not {"left", "right"}.isdisjoint(missing_sides(region))


def _regions_cutting(node: Node, screen: Screen) -> Iterator[Node]:
    yield from (inner for inner in (node, *screen.descendants(node)) if "incomplete" in inner.states)
    yield from (o for o in screen.ancestors(node) if "incomplete" in o.states and _is_cut_by(o, node, screen))


def reading_problem(node: Node, screen: Screen) -> str:
    """Why the text in `node` is not all that it holds."""
    return next((explain(region, screen) for region in _regions_cutting(node, screen)), "")


def sweep_to_read(node: Node, screen: Screen) -> Sweep | None:
    return _sweep(_regions_cutting(node, screen), columns_first=node.role == "row")


def _is_cut_by(region: Node, node: Node, screen: Screen) -> bool:
    """Whether a node inside the region runs on into its missing part: a row without some columns, or a box of rows."""
    if node.role == "row":
        return _lacks_columns(region)
    if not _is_list(region):
        return False
    item = _item_around(node, region, screen)
    return item is None and len(screen.descendants(node)) * 2 > len(screen.descendants(region))


def _fullest_reading(phrase: Phrase | None) -> Query:
    """Of the readings, the one that understands the most words says most about where to look."""
    return max(phrase.readings, key=lambda q: (bool(q.scope), bool(q.role))) if phrase else Query()


def _regions_that_could_hold(phrase: Phrase | None, screen: Screen) -> Iterator[Node]:
    query = _fullest_reading(phrase)
    return (region for region in regions(screen) if _could_hold(region, query, screen))


def absence_problem(screen: Screen, phrase: Phrase | None = None) -> str:
    """Why a text, or what the phrase names, may be there although the tree lacks it."""
    return next((explain(region, screen) for region in _regions_that_could_hold(phrase, screen)), "")


def sweep_to_find(screen: Screen, phrase: Phrase | None = None, until: str = "") -> Sweep | None:
    """For a text, or what the phrase names, that the tree lacks."""
    if screen.view.truncated:
        return Sweep()
    return _sweep(_regions_that_could_hold(phrase, screen), columns_first=bool(phrase), until=until)


def sought_label(phrase: Phrase) -> str:
    """The text that a list shows once it is scrolled to the phrase's target."""
    contexts = (part for query in phrase.readings for part in _contexts(query.scope))
    rows = (part.label for part in contexts if part.label and part.role in ("row", "listitem"))
    return next(rows, "") or min((query.label for query in phrase.readings if query.label), key=len, default="")


def names_an_item(phrase: Phrase, screen: Screen) -> bool:
    """Whether the words are of a kind with those in a list's items: a person among people, or one of a series."""
    label = plain(sought_label(phrase))
    series = re.sub(r"\d+", "0", label)
    names = (node.name for region in regions(screen) for node in screen.descendants(region) if node.name)
    if is_person(sought_label(phrase)):
        return any(map(is_person, names))
    return series != label and any(re.sub(r"\d+", "0", plain(name)) == series for name in names)


def missing_row_problem(phrase: Phrase, scopes: Scopes) -> str:
    """Why the row that the phrase names may be there, although the tree lacks it."""
    rows = [query.scope for query in phrase.readings if query.scope and query.scope.role == "row"]
    if not rows or any(map(scopes.anchors, rows)):
        return ""
    for region in filter(_is_list, regions(scopes.screen)):
        advice = "" if region.why_incomplete else ". Scroll to the row first"
        return f'nothing fits "{phrase.words}", but {explain(region, scopes.screen)}{advice}'
    return ""


def _could_hold(region: Node, query: Query, screen: Screen) -> bool:
    # In `Status in the row of Order 5` the word for an overlay is a column's name.
    is_overlay = query.role in _OVERLAYS and not (query.scope and query.scope.role == "row")
    if query.ref or (is_overlay and region.role != "window"):
        return False
    only_text = roles.takes_text(region) or region.role == "document"
    if query.role in roles.CONTROLS and only_text and region.role != "listbox":
        return False
    anchors = Scopes(screen).anchors(query.scope) if query.scope else []
    if not anchors or query.scope is None:
        return True  # The context may itself lie in the missing part.
    if Scopes(screen).within(query.scope, (region,)):
        return True
    rows = (enclosing(anchor, screen, roles.ROWS) or anchor for anchor in anchors)
    return any(
        row.id == region.id or (_lies_in(row, region, screen) and _is_cut_by(region, row, screen)) for row in rows
    )


def _doubts(node: Node, query: Query, screen: Screen, step: Step) -> Iterator[tuple[Node, str]]:
    for region in regions(screen):
        if _lies_in(node, region, screen):
            problem = _problem_inside(region, node, query, screen, step)
        else:
            problem = _problem_outside(region, node, query, screen)
        if problem:
            yield region, problem


def choice_problem(node: Node, query: Query, screen: Screen, step: Step) -> str:
    """Why `node`, the one match for `query` in the tree, may not be the one that is meant."""
    if screen.view.truncated and any((part.ordinal or 0) < 0 for part in _contexts(query)):
        return f"{too_large(screen)}, so {_UNCOUNTED}"
    doubts = _doubts(node, query, screen, step)
    problems = (f"{explain(region, screen)}, so {why}" for region, why in doubts if why != _HARMLESS_NAMESAKE)
    return next(problems, "")


def sweep_to_choose(node: Node, query: Query, screen: Screen, step: Step) -> Sweep | None:
    counts_back = any((part.ordinal or 0) < 0 for part in _contexts(query))
    if screen.view.truncated and (counts_back or enclosing(node, screen, ("row",))):
        return Sweep()
    doubts = list(_doubts(node, query, screen, step))
    # A row that has been named needs no more columns. One that is counted to may.
    counts_on = not counts_back and any(why == _UNCOUNTED for _, why in doubts)
    sweep = _sweep((region for region, _ in doubts), columns_first=counts_on)
    return sweep and evolve(sweep, optional=all(why == _HARMLESS_NAMESAKE for _, why in doubts))


def too_large(screen: Screen) -> str:
    """Why the view is truncated."""
    if screen.view.surface == "browser":
        return "the page is too large to read whole (raise executor.max_rows), or one of its frames does not answer"
    return "the screen is too large to read whole (raise executor.max_nodes), or a window has no accessibility tree"


def _contexts(query: Query | None) -> Iterator[Query]:
    """The query and its contexts, from the innermost outwards."""
    while query:
        yield query
        query = query.scope


def _problem_outside(region: Node, node: Node, query: Query, screen: Screen) -> str:
    """A count that passes through the region on its way to the node misses some of the region's items."""
    if query.ordinal is None:
        return ""
    comes_first = screen.position[region.id] < screen.position.get(node.id, 0)
    if comes_first != (query.ordinal > 0):
        return ""
    return _UNCOUNTED if _namesakes_in(region, query, screen) else ""


def _namesakes_in(region: Node, query: Query, screen: Screen) -> list[Node]:
    """What the query's ordinal counts in the region."""
    namesakes, _ = exact(Phrase("", (evolve(query, ordinal=None),)), Targeting(), screen.nodes, screen)
    return [node for node in namesakes if node.id != region.id and _lies_in(node, region, screen)]


def _problem_inside(region: Node, node: Node, query: Query, screen: Screen, step: Step) -> str:
    if node.id == region.id or any(part.ref for part in _contexts(query)):
        return ""
    item = _item_around(node, region, screen)
    if (
        item is None
        or holds_filters(item)
        or any(cell.role == "columnheader" for cell in (item, *screen.descendants(item)))
    ):
        sides = ("left", "right") if node.role == "columnheader" else ("above", "below")
        if not _miscounts(query, region, *sides):
            return ""
        # What stands beside a list's items, and has no like among them, is not in the missing ones either.
        stands_alone = _is_list(region) and len(_namesakes_in(region, query, screen)) == 1
        return "" if stands_alone else _UNCOUNTED
    items = [other for other in screen.descendants(region) if (other.parent, other.role) == (item.parent, item.role)]
    sideways = len(items) > 1 and same_line(items[0].bounds, items[-1].bounds)
    start, end = ("left", "right") if sideways else ("above", "below")

    # The outermost words that speak of the item choose it. The words before them choose within it.
    text = content(item, screen)
    parts = list(_contexts(query))
    chooser = [p for p in parts if p is query or p.role in ("row", "listitem") or mentions(text, p.label)][-1]
    within = parts[: parts.index(chooser)]
    if missing_sides(region) and not sideways and any(_miscounts(part, region, "left", "right") for part in within):
        return _UNCOUNTED
    if chooser.ordinal is not None:
        return _UNCOUNTED if _miscounts(chooser, region, start, end) else ""
    if not _is_list(region) or not _may_lack(region, start, end) or _is_in_use(item, items, screen):
        return ""
    names = [part.label for part in (*within, chooser) if _names_the_item(part.label, item, items, screen)]
    if not names:
        return f'"{chooser.label or chooser.role}" may fit other items too. Name the item by its whole name'
    if any(_identifies(name, item, items, screen) for name in names):
        return ""
    if not _changes_the_item(step, node, item, names[0], screen):
        return "" if chooser is query or item.role == "option" else _HARMLESS_NAMESAKE
    return (
        f'another item may be called "{names[0]}" too. Filter the list until all of it shows, name the item by its '
        f"number or email address, or count from the top, as in: the first row of {names[0]}"
    )


def _changes_the_item(step: Step, node: Node, item: Node, name: str, screen: Screen) -> bool:
    """Whether it would do harm to take the item for a namesake that is not drawn."""
    if item.role == "option" or item.id not in screen.position:
        return False  # A list of choices is made to be chosen from by name.
    if step.traits.sets_value:
        return True
    if not step.definition.writes_through(step, node, screen):
        return False
    # A click on the name itself opens or selects the item. But people often share a name.
    opens = step.traits.points_and_presses and _is_whole_name(name, node) and not roles.checkable(node)
    return not opens or (is_person(name) and (" " in name or not name.isascii()))


def _identifies(name: str, item: Node, items: list[Node], screen: Screen) -> bool:
    """Whether the name is a number, a code, an id or an email address, which no second record has."""
    texts = [text for text in (item, *screen.descendants(item)) if _is_whole_name(name, text)]
    if "@" in name or any(records.is_in_identifier_column(text, screen) for text in texts):
        return True
    if _FIGURE.search(name):
        return False
    if is_identifier(name) or name.isdecimal() or _SLUG.fullmatch(name):
        return True
    # `Order 5` is a number if the others are Order 4 and Order 6. `iPhone 15` among other products is a name.
    if not re.search(r"\d", name):
        return False
    series = re.compile(re.sub(r"\d+", r"\\d+", re.escape(plain(name))))
    return sum(bool(series.search(plain(content(other, screen)))) for other in items) * 2 > len(items)


def _miscounts(query: Query, region: Node, start: str, end: str) -> bool:
    """Counting is sound from an end of the region that is there."""
    if query.ordinal is None:
        return False
    return _may_lack(region, start if query.ordinal > 0 else end)


def _is_list(region: Node) -> bool:
    return region.role in _LISTS or (bool(missing_sides(region)) and not roles.takes_text(region))


def _item_around(node: Node, region: Node, screen: Screen) -> Node | None:
    """The region's row, card or option that the node is, or lies in."""
    path = [node]
    for outer in screen.ancestors(node):
        if outer.id == region.id:
            break
        path.append(outer)
    if by_role := [outer for outer in path if outer.role in _ITEMS]:
        return by_role[0] if by_role[0].role == "treeitem" else by_role[-1]
    inside = screen.descendants(region)

    counts = Counter((other.parent, other.role) for other in inside)

    def fellows(box: Node) -> int:
        return counts[box.parent, box.role]

    item = max(reversed(path), key=fellows)
    holds_rows = any(inner.role == "row" for inner in screen.descendants(item)) if item.id in screen.position else False
    if holds_rows or fellows(item) < MIN_ITEMS or _is_a_bar(item, inside, screen):
        return None
    return item


def _is_a_bar(box: Node, around: Sequence[Node], screen: Screen) -> bool:
    """Whether a box before or after a list's items, and beside them in the tree, is a toolbar and none of them."""
    boxes = [other for other in around if (other.parent, other.role) == (box.parent, box.role)]
    if box.role != "generic" or box not in (*boxes[:2], boxes[-1]):
        return False
    typical = boxes[len(boxes) // 2]
    ours = screen.descendants(box)
    theirs = screen.descendants(typical)
    if box.bounds.height == typical.bounds.height or [n.role for n in ours[:3]] == [n.role for n in theirs[:3]]:
        return False
    return not {node.name for node in ours if node.name} & {node.name for node in theirs}


def _is_in_use(item: Node, items: list[Node], screen: Screen) -> bool:
    """Whether this item alone is open for editing, so that its fields and its Save button are in no other."""
    with_fields = [other for other in items if any("editable" in node.states for node in screen.descendants(other))]
    return with_fields == [item]


def _names_the_item(label: str, item: Node, items: list[Node], screen: Screen) -> bool:
    """Whether the label is the whole of a text that stands where each item has a text of its own."""
    if item.id not in screen.position:
        return True  # One of a native list's options, which are all known.
    for text in (item, *screen.descendants(item)):
        if not (label and _is_whole_name(label, text)):
            continue
        if item.role in roles.CELLS:  # A desktop table has cells and no rows.
            items = [cell for cell in items if same_column(cell.bounds, item.bounds)]
        peers = [name for other in items if (name := _text_at(_place_in(item, text), text.role, other, screen))]
        if len(peers) * 2 >= len(items) and len(set(peers)) >= len(peers) * MIN_DISTINCT:
            return True
    return False


def _is_whole_name(label: str, text: Node) -> bool:
    if key(label) in map(key, (text.name, text.value or "", uncounted(text), bare_name(text), *text.aliases)):
        return True
    # A row that is one run of text starts with its name.
    return plain(text.name).startswith(plain(label)) and stands_apart(text.name, label)


def _place_in(item: Node, node: Node) -> Bounds:
    return evolve(node.bounds, x=node.bounds.x - item.bounds.x, y=node.bounds.y - item.bounds.y)


def _text_at(place: Bounds, role: str, item: Node, screen: Screen) -> str:
    """What an item says at a place, which is measured from its own corner."""
    for node in (item, *screen.descendants(item)):
        box = _place_in(item, node)
        if node.role == role and (node.name or node.value) and same_column(box, place) and same_line(box, place):
            return node.name or node.value or ""
    return ""
