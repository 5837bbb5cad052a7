"""The focus stage: one exact match, a reason to refuse, or a shortlist for the ranker."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from attrs import evolve

from tandem_actions import incomplete, roles
from tandem_actions.compiler import option_for
from tandem_actions.layout import context_of, following, same_line
from tandem_actions.matching import Matcher, with_whole_names
from tandem_actions.nearby import NAMED_NEAREST, SHORTLIST, closest, near_matches
from tandem_actions.text import is_named_by, key, mentions, plain
from tandem_core.decision import Attempt, Candidate, Shortlist
from tandem_core.plan import PLACEHOLDER, Phrase, Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest, Situation

STILL_WORKING = "the screen is still changing"
NAMED_RIVALS = 4
OPENER_REACH = 4
"""How many nodes after its caption a home-made drop-down may stand."""
_ASKING = ("select ", "choose ", "pick ", "选择", "请选择")
_ADVICE = "Add a role, an ordinal or a context, as in: the second Edit link, or: Edit in the row of Carol"


class Focus:
    def __init__(self, options: object, context: object) -> None:
        pass

    def focus(self, request: FocusRequest) -> Shortlist:
        situation, step, screen = request.situation, request.attempt.step, request.situation.screen
        nodes = [candidate.target for candidate in request.candidates]
        request = evolve(request, phrase=with_whole_names(request.phrase, step.values.values()))
        matcher = Matcher(step.verb, nodes, screen)
        found, query = matcher.best(request.phrase)
        if len(found) > 1 and not step.observes:
            found = _break_tie(found, step, situation)
        if len(found) > 1:
            rivals = _listed(found[:NAMED_RIVALS], request) + ("; ..." if len(found) > NAMED_RIVALS else "")
            problem = f'{len(found)} targets fit "{request.phrase.words}" equally: {rivals}. {_ADVICE}'
            return Shortlist(problem=problem, tied=True)
        if not found or query is None:
            return _without_match(request, *near_matches(request.phrase, step.verb, nodes, matcher.scopes))

        node = _drop_down(found[0], screen) if step.verb == "select" and step.template is not None else found[0]
        node = _field_after(node, step.text, screen) if step.verb == "type" and node.options else node
        (match,) = _placed([node], request)
        if problem := _pruned(match, request.attempt, situation.history) or _too_early(match, query, request):
            return Shortlist(problem=problem)
        if problem := incomplete.choice_problem(node, query, screen):
            return Shortlist(problem=problem)
        if not request.always_rank:
            return Shortlist(exact=match)
        phrase, near = near_matches(request.phrase, step.verb, nodes, matcher.scopes)
        # Other nodes of that name were ruled out by words that the ranker may not understand.
        others = [other for other in near if key(other.name) != key(node.name)][: SHORTLIST - 1]
        in_order = sorted([node, *others], key=lambda other: screen.position.get(other.id, 0))
        phrase = Phrase.literal(query.label) if query.label else phrase
        return Shortlist(_unpruned(in_order, request, match), match, phrase=phrase)


def _without_match(request: FocusRequest, phrase: Phrase | None, near: list[Node]) -> Shortlist:
    step = request.attempt.step
    if phrase and step.verb == "select" and step.template is not None:
        near = list(filter(_offers_choices, near))  # It is clicked before the choice can be looked for.
    if phrase:
        # A value is data. Whatever a ranker thinks, Ann Lee is not Anne Lee, nor Ann Lee Wong.
        values = [value for value in _sought_values(step) if mentions(phrase.words, value)]
        named = [n for n in near if all(any(is_named_by(text, v) for text in (n.name, *n.aliases)) for v in values)]
        if named or not values:
            return Shortlist(_unpruned(named, request), phrase=phrase)
        near = closest(phrase.words, near, NAMED_NEAREST)
    refs = (request.situation.screen.get(query.ref) for query in request.phrase.readings)
    if node := next(filter(None, refs), None):
        verb = step.verb.replace("_", " ")
        return Shortlist(problem=f'{request.phrase.words} is the {node.role} "{node.name}", which `{verb}` cannot use')
    nearest = f". Nearest: {_listed(near, request)}" if near else ""
    return Shortlist(problem=f'nothing fits "{request.phrase.words}"{nearest}')


def _sought_values(step: Step) -> list[str]:
    """The values that stand in the words for a target or an option, as opposed to those that are typed."""
    names = Counter(PLACEHOLDER.findall(step.source))
    if step.verb != "pick":
        names -= Counter(PLACEHOLDER.findall(" ".join((step.template or "", *step.arguments))))
    return [value for name, value in step.values.items() if name in names and name not in step.secrets]


def _offers_choices(node: Node) -> bool:
    return roles.unfolds(node) or roles.takes_text(node) or plain(node.name).startswith(_ASKING)


def _placed(nodes: list[Node], request: FocusRequest) -> list[Candidate]:
    """The nodes' candidates, each with its context."""
    ids, screen = {node.id for node in nodes}, request.situation.screen
    offered = {candidate.target.id: candidate for candidate in request.candidates if candidate.target.id in ids}
    return [evolve(offered[node.id], context=context_of(node, screen)) for node in nodes]


def _listed(nodes: list[Node], request: FocusRequest) -> str:
    return "; ".join(candidate.describe() for candidate in _placed(nodes, request))


def _unpruned(nodes: list[Node], request: FocusRequest, match: Candidate | None = None) -> tuple[Candidate, ...]:
    attempt, history = request.attempt, request.situation.history
    return tuple(c for c in _placed(nodes, request) if not _pruned(c, attempt, history, loosely=c != match))


def _neighbour(node: Node, screen: Screen) -> Node | None:
    """The next control or text, if one follows closely."""
    return next((n for n in islice(following(node, screen), OPENER_REACH) if roles.operable(n) or n.name), None)


def _drop_down(node: Node, screen: Screen) -> Node:
    """For a caption, the home-made drop-down that follows it. For a row or a cell, the only one in it."""
    if roles.operable(node):
        return node
    if node.role in roles.ROWS or node.role in roles.CELLS:
        inside = [inner for inner in screen.descendants(node) if inner.role == "combobox"]
        if len(inside) == 1:
            return inside[0]
    if node.role not in roles.TEXTS:
        return node
    after = _neighbour(node, screen) or node
    return after if roles.operable(after) and not roles.checkable(after) and after.role != "link" else node


def _field_after(drop_down: Node, text: str, screen: Screen) -> Node:
    """One caption may serve a drop-down and a field, as for a phone's country and number. Free text is the field's."""
    after = _neighbour(drop_down, screen)
    if after is None or after.name or "editable" not in after.states or option_for(text, drop_down.options):
        return drop_down
    return after if same_line(after.bounds, drop_down.bounds) and "editable" not in drop_down.states else drop_down


def _break_tie(nodes: list[Node], step: Step, situation: Situation) -> list[Node]:
    """Each preference narrows the namesakes, unless none of them meets it."""
    screen, previous = situation.screen, situation.previous
    last = _last_target(situation)
    opener = screen.get(last.id) if last and "collapsed" in last.states else None
    unfolded = opener is not None and "expanded" in opener.states  # Such a menu needs no role.

    def just_opened(node: Node) -> bool:
        popups = (outer for outer in screen.ancestors(node) if outer.role in roles.POPUPS)
        new = (node, *popups) if node.role in roles.MENU_ITEMS else popups  # Its menu may be the button that opens it.
        return previous is not None and any(not previous.get(n.id) for n in ((node,) if unfolded else new))

    def in_menu_bar(node: Node) -> bool:
        parent = screen.get(node.parent)
        return parent is not None and parent.role == "menubar"

    if not (screen.view.busy and situation.patient):
        nodes = [node for node in nodes if "disabled" not in node.states] or nodes
    if step.verb in ("select", "type"):  # An open list often bears the name of its field.
        nodes = [node for node in nodes if node.role != "listbox"] or nodes
    nodes = list(filter(just_opened, nodes)) or nodes
    if step.verb != "click":
        return nodes
    nodes = [node for node in nodes if node.role not in ("textbox", "searchbox")] or nodes
    if not screen.view.url:  # A desktop app repeats its menus' names in toolbars, and opening a menu is harmless.
        nodes = list(filter(in_menu_bar, nodes)) or nodes
    return nodes


def _last_target(situation: Situation) -> Node | None:
    return next((attempt.target for attempt in reversed(situation.history) if attempt.delivered), None)


def _too_early(match: Candidate, query: Query, request: FocusRequest) -> str:
    """On a busy screen, wait before counting, settling for plain text, or pressing the same thing again."""
    situation, step = request.situation, request.attempt.step
    if not (situation.screen.view.busy and situation.patient) or step.observes:
        return ""
    last = _last_target(situation)
    again = last and last.id == match.target.id and step.verb == "click"
    return STILL_WORKING if again or query.ordinal is not None or not roles.operable(match.target) else ""


def _pruned(candidate: Candidate, attempt: Attempt, history: Sequence[Attempt], loosely: bool = False) -> str:
    """Why history takes a model's action out of the candidates. What the user wrote again is run again."""
    step = attempt.step
    if step.author == "user" or step.observes:
        return ""
    parts = (entry.first if entry.first.step.verb == step.verb else entry for entry in history)
    verdicts = [past.verdict for past in parts if past.verdict and _did_the_same(past, candidate, step)]
    if len(verdicts) > 1 and not any(verdict.state_changed for verdict in verdicts[-2:]):
        return f"this was done twice to {candidate.describe()} and changed nothing"
    if step.verb in ("check", "uncheck") and verdicts and not verdicts[-1].passed:
        return f"{candidate.describe()} did not toggle when this was tried before"
    return "already achieved" if loosely and verdicts and history[-1].verdict is verdicts[-1] else ""


def _did_the_same(past: Attempt, candidate: Candidate, step: Step) -> bool:
    if not (past.delivered and past.chosen and past.chosen[0].id == candidate.id):
        return False
    return (past.step.text, past.step.arguments, past.step.at, past.step.to) == (
        step.text,
        step.arguments,
        step.at,
        step.to,
    )
