"""A model's step as a line that will do the same on a later visit, and with other values."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from tandem_actions import roles
from tandem_actions.describe import describe
from tandem_actions.layout import cell_under, content, enclosing, landmarks, rows_of
from tandem_actions.matching import exact
from tandem_actions.reading import value_of
from tandem_actions.text import mentions
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest
from tandem_steps.parser import parse
from tandem_steps.render import quote, render
from tandem_steps.targets import parse_target
from tandem_workflow.variables import Variables

FREE_TEXT = frozenset({"type", "select", "open", "run", "expect_text", "expect_value", "expect_file"})
"""The verbs whose text is the user's data rather than a word of the language."""
FIELD_VERBS = frozenset({"type", "upload", "read", "read_table", "expect_value"})
"""Their target is named by a label that stays, even where a variable happens to have the same value."""
_ASKS_BY_PLACE = re.compile(
    r"\b(the (first|second|third|fourth|fifth|last|top)(?! names?\b)|\d+(st|nd|rd|th))\b|第.[个条项行]|最后一",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


def line_for(step: Step, chosen: Sequence[tuple[Node, FocusRequest]], variables: Variables) -> str:
    """`chosen` has, for each of the step's targets, the node and the search that found it."""
    targets = []
    for node, search in chosen:
        named = [name for name, value in step.values.items() if mentions(search.phrase.words, value)]
        words = _durable(node, search, variables)
        fixed_label = step.verb in FIELD_VERBS or (step.verb == "select" and step.template is not None)
        words = _with_variables(words, variables, named, fixed_label)
        if any("{{" + name + "}}" not in words for name in named):
            return step.source  # Other words would always find this run's element, whatever the variable says.
        targets.append(words)
    if step.target and not chosen:
        return step.source
    near = chosen[0][0].name if chosen else ""
    if step.verb in FREE_TEXT and step.template:
        any_case = step.verb not in ("type", "open", "run", "expect_file")
        step = evolve(step, template=variables.restore(step.template, near=near, any_case=any_case))
    if step.verb in ("upload", "download"):
        step = evolve(step, arguments=tuple(variables.restore(path, surely=step.values) for path in step.arguments))
    return render(step, *targets)


def _with_variables(words: str, variables: Variables, named: list[str], fixed_label: bool) -> str:
    def restored(quoted: re.Match[str]) -> str:
        is_label = " in " not in words[: quoted.start()]
        if is_label and fixed_label and not named:
            return quoted[0]
        return quote(variables.restore(parse(f"type {quoted[0]}")[0].template or "", any_case=True, surely=named))

    return _QUOTED.sub(restored, words)


def _durable(node: Node, search: FocusRequest, variables: Variables) -> str:
    """The model's own words where they were exact, and otherwise a description of what they were taken to mean."""
    screen, verb = search.situation.screen, search.attempt.step.verb
    among = tuple(candidate.target for candidate in search.candidates)

    def find(words: str) -> list[Node]:
        return [] if "{{" in words else exact(parse_target(words), verb, list(among), screen)[0]

    query = exact(search.phrase, verb, list(among), screen)[1]
    own = _written(query) if query and not query.ref else ""
    own = own if own and find(own) == [node] else ""
    # To count is right where the task says "the first result". Otherwise it hits another row once the order changes.
    by_place = _ASKS_BY_PLACE.search(search.situation.task.instruction)
    if own and (by_place if _counts(own) else '"' in own):
        return own
    if verb in ("read", "expect_value") and node.value is None and not roles.operable(node):
        value = value_of(node, search.phrase, screen) or ""
        for words in _labels(node, screen):
            found = find(words)
            if len(found) == 1 and value_of(found[0], parse_target(words), screen) == value:
                return words
        variables.doubts.append("the value has no label to find it by")
        if own:
            return own
    words = describe(node, screen, verb, among) or own
    if not words or _counts(words):
        variables.doubts.append("no label or context tells the target from its namesakes")
    return words or quote(node.name.replace("{{", "{ {") or node.role)


def _counts(words: str) -> bool:
    return bool(re.search(r"the (last|\d)", _QUOTED.sub("", words)))


def _written(query: Query) -> str:
    role, label = query.role or "", query.label and quote(query.label)
    if query.ordinal is not None:
        ending = "th" if 3 < query.ordinal % 100 < 21 else {1: "st", 2: "nd", 3: "rd"}.get(query.ordinal % 10, "th")
        parts = ["the last" if query.ordinal < 0 else f"the {query.ordinal}{ending}", label, role]
    else:
        parts = ["the row of", label] if role == "row" and label else [label or "the", role]
    return " ".join(filter(None, parts)) + (f" in {_written(query.scope)}" if query.scope else "")


def _labels(node: Node, screen: Screen) -> Iterator[str]:
    """Words that may name a value without being it: its own prefix, its column and row, or the text before it."""
    if prefix := re.match(r"[^\d:：$€£¥]+(?=[:：]|\s[$€£¥]?\d)", content(node, screen)):
        yield quote(prefix[0].strip())
    table, cell = enclosing(node, screen, roles.TABLES), enclosing(node, screen, roles.CELLS)
    if table and cell and (header := cell_under(cell, next(iter(rows_of(table, screen)), []))):
        for text, in_row in landmarks(cell, screen):
            if in_row and text != node.name:
                yield f"{quote(content(header, screen))} in the row of {quote(text)}"
    index = screen.position.get(node.id, 0)
    for before in reversed(screen.nodes[max(index - 4, 0) : index]):
        if label := before.name.strip(" :："):
            yield quote(label)
