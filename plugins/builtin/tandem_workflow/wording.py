"""A model's step as a line that will do the same on a later visit, and with other values."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from tandem_actions.focus.describe import QUOTED, counts, describe, ordinal
from tandem_actions.focus.matching import exact, uncounted
from tandem_actions.screen import roles
from tandem_actions.screen.layout import column_title, content, enclosing, landmarks, texts_of
from tandem_actions.screen.reading import value_of
from tandem_actions.words.names import Fit, fit
from tandem_actions.words.text import key, mentions
from tandem_core.errors import UsageError
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest
from tandem_core.traits import TextKind
from tandem_steps.parser import parse
from tandem_steps.render import quote, render
from tandem_steps.targets import parse_target
from tandem_workflow.variables import Place, Variables

_PLACES: dict[TextKind, Place] = {"message": "message", "address": "address"}
"""Where a text of each kind stands. Any other is like a typed one."""
_FIXTURES = frozenset({"navigation", "banner", "contentinfo", "menubar", "toolbar", "tablist", "tab", "columnheader"})
_ASKS_BY_PLACE = re.compile(
    r"\b(the (first|second|third|fourth|fifth|last|top)(?! names?\b)|\d+(st|nd|rd|th))\b|第.[个条项行]|最后一",
    re.IGNORECASE,
)


def line_for(
    step: Step,
    chosen: Sequence[tuple[Node, FocusRequest]],
    variables: Variables,
    meant: Sequence[str],
    verbs: Sequence[object],
) -> str:
    """`chosen` has, for each of the step's targets, the node and the search that found it.

    `meant` names the variables of the user's step that this one stands in for.
    """
    kind = step.traits.text
    targets = []
    for node, search in chosen:
        named = [name for name, value in step.values.items() if mentions(search.phrase.words, value)]
        words = _durable(node, search, variables)
        is_the_option = kind == "option" and step.template is None
        fixed_label = step.definition.targeting.fixed_label and not is_the_option
        place = None if fixed_label else _place_of(node, search.situation.screen)
        words = _with_variables(words, variables, [*named, *(() if step.template else meant)], place)
        words = _exactly(words, variables, search.situation.screen)
        if any("{{" + name + "}}" not in words for name in named):
            return step.source  # Other words would always find this run's element, whatever the variable says.
        targets.append(words)
    if step.target and not chosen:  # An element that is expected to be absent.
        return own_words(step, variables)
    if kind and step.template:
        near = chosen[0][0].name if chosen else ""
        text = step.template
        if kind == "option":  # An option is found in any case, so the model need not have spelled it alike.
            text = next((value for value in variables.values.values() if key(value) == key(text)), text)
        text = variables.restore(text, _PLACES.get(kind, "typed"), near=near, surely=meant)
        step = evolve(step, template=variables.restore_reworded(text) if kind == "typed" else text)
    # The payload's placeholders were filled in when the step ran.
    if kind or any(value in text for value in step.values.values() for text in step.payload_texts):
        values = step.values
        step = step.map_payload(lambda text: variables.restore(text, surely=values))
    line = render(step, *targets)
    if _reads_back(line, step, verbs):
        return line
    variables.doubts.append("the verb cannot write itself down, so the model's own words are kept")
    return step.source


def own_words(step: Step, variables: Variables) -> str:
    """The step as the model wrote it, with the variables put back into its quoted texts."""
    return _with_variables(step.source, variables, [], "label")


def _reads_back(line: str, step: Step, verbs: Sequence[object]) -> bool:
    """A verb whose `render` leaves something out would replay as another step."""
    try:
        (again,) = parse(line, verbs=verbs)
    except (UsageError, ValueError):
        return False
    said = again.verb, again.template or "", again.definition.payload_of(again), again.negated
    return said == (step.verb, step.template or "", step.definition.payload_of(step), step.negated)


def _place_of(node: Node, screen: Screen) -> Place:
    """Whether a target's label is more likely data or the app's own word."""
    if enclosing(node, screen, _FIXTURES):
        return "fixture"
    if node.role in ("option", "radio", "treeitem"):
        return "record"
    if enclosing(node, screen, roles.ROWS) and node.role != "button":
        return "label" if _has_namesake(node, screen) else "record"
    return "label"


def _has_namesake(node: Node, screen: Screen) -> bool:
    others = (other for other in screen.targets if other is not node and "blocked" not in other.states)
    return any((other.role, other.name) == (node.role, node.name) for other in others)


def _with_variables(words: str, variables: Variables, named: list[str], label: Place | None) -> str:
    """`label` is where the target's own label stands, or None if it is a field's."""
    parts = {found.start(): parse(f"type {found[0]}")[0].template or "" for found in QUOTED.finditer(words)}

    def home(name: str) -> int | None:
        """A variable that the step names is meant in one part, though another may say the same."""
        value = variables.values.get(name, "")
        fits = [(key(text) == key(value), at) for at, text in parts.items() if mentions(text, value)]
        return max(fits)[1] if fits else None

    def restored(quoted: re.Match[str]) -> str:
        before = words[: quoted.start()]
        surely = [name for name in named if home(name) == quoted.start()]
        place = "record" if before.endswith("row of ") else "label" if " in " in before else label
        if place is None and not surely:
            return quoted[0]
        return quote(variables.restore(parts[quoted.start()], place or "label", surely=surely))

    return QUOTED.sub(restored, words)


def _exactly(words: str, variables: Variables, screen: Screen) -> str:
    """Where a value was a record's whole name, a value that has no record must not find one with a longer name."""
    context = re.search(r'(?:(?<= in )|(?<=row of ))"\{\{([^{}]+)\}\}"$', words)
    value = key(variables.values.get(context[1], "")) if context else ""
    if context and value and any(key(node.name) == value for node in screen.nodes if "blocked" not in node.states):
        return f"{words[: context.start()]}exactly {context[0]}"
    return words


def _durable(node: Node, search: FocusRequest, variables: Variables) -> str:
    """The model's own words where they were exact, and otherwise a description of what they were taken to mean."""
    screen = search.situation.screen
    targeting = search.attempt.step.definition.targeting
    among = tuple(candidate.target for candidate in search.candidates)

    def find(words: str) -> list[Node]:
        if "{{" in words:
            return []
        return exact(parse_target(words), targeting, among, screen)[0]

    query = exact(search.phrase, targeting, among, screen)[1]
    if item := search.phrase.item:
        return _written(query) if query else f"{quote(node.name)} in this {item}"
    if not query and search.phrase.words in search.attempt.step.values.values():
        return quote(search.phrase.words)  # The rest of the label is this record's: Stone, for Bob.
    own = _written(query) if query and not query.ref else ""
    count = node.name.removeprefix(uncounted(node)).strip(" ()（）")
    said = (search.situation.task.instruction, *variables.values.values())  # Then it is no count: Report (2024).
    fleeting = mentions(own, count) and not any(mentions(text, count) for text in said)
    own = own if own and not fleeting and find(own) == [node] else ""
    # To count is right where the task says "the first result". Otherwise it hits another row once the order changes.
    if counts(own) and _ASKS_BY_PLACE.search(search.situation.task.instruction):
        return own
    contexts = _named_contexts(node, screen, variables)
    scope = query and query.scope
    as_asked = not contexts or (scope and (scope == Query(role="dialog") or variables.is_named(scope.label)))
    if '"' in own and not counts(own) and as_asked:
        return own
    if targeting.reads_value and node.value is None and not roles.operable(node):
        value = value_of(node, search.phrase, screen) or ""
        for words in _labels(node, screen, contexts):
            found = find(words)
            if len(found) == 1 and value_of(found[0], parse_target(words), screen) == value:
                return words
        variables.doubts.append("the value has no label to find it by")
        if own:
            return own
    words = describe(node, screen, targeting, among, contexts) or own
    if not words or counts(words):
        variables.doubts.append("no label or context tells the target from its namesakes")
    elif "row of " in words and not contexts:
        variables.doubts.append("the model chose the row, and a replay takes that same row")
    return words or quote(node.name.replace("{{", "{ {") or node.role)


def _named_contexts(node: Node, screen: Screen, variables: Variables) -> list[tuple[str, bool]]:
    """The texts of the target's record that the task speaks of. Any other would tie the step to this run's record.

    They count even where the record is the only one showing, as after a search.
    """
    row = enclosing(node, screen, roles.ROWS)
    if variables.standing_in(node.name) and _place_of(node, screen) == "record":
        return []
    if row and not enclosing(row, screen, _FIXTURES):
        marks = [(text, row.role == "row") for text in texts_of(row, screen)]
    else:
        marks = landmarks(node, screen) if _has_namesake(node, screen) else []
    named = [(text, in_row) for text, in_row in marks if key(text) != key(node.name) and variables.is_named(text)]
    named.sort(key=lambda mark: variables.weight(mark[0]), reverse=True)
    forms = ((words, text, in_row) for text, in_row in named for words in (variables.standing_in(text), text))
    return [(words, in_row) for words, text, in_row in forms if words and fit(text, words) is not Fit.NONE]


def _written(query: Query) -> str:
    if query.ref and query.item:
        return query.ref
    role = query.role or ""
    label = query.label and quote(query.label)
    if query.ordinal is not None:
        parts = ["the last" if query.ordinal < 0 else f"the {ordinal(query.ordinal)}", label, role]
    else:
        parts = ["the row of", label] if role == "row" and label else [label or "the", role]
    return " ".join(filter(None, parts)) + (f" in {_written(query.scope)}" if query.scope else "")


def _labels(node: Node, screen: Screen, contexts: list[tuple[str, bool]]) -> Iterator[str]:
    """Words that may name a value without being it: its own prefix, its column and row, or the text before it."""
    if prefix := re.match(r"[^\d:：$€£¥]+(?=[:：]|\s[$€£¥]?\d)", content(node, screen)):
        yield quote(prefix[0].strip())
    if (title := column_title(node, screen)) and (cell := enclosing(node, screen, roles.CELLS)):
        for text, in_row in (*contexts, *landmarks(cell, screen)):
            if in_row and text != node.name:
                yield f"{quote(title)} in the row of {quote(text)}"
    index = screen.position.get(node.id, 0)
    for before in reversed(screen.nodes[max(index - 4, 0) : index]):
        if label := before.name.strip(" :："):
            yield quote(label)
