"""The focus stage: one exact match, a reason to refuse, or a shortlist for the ranker."""

from collections.abc import Sequence

from attrs import evolve
from rapidfuzz import fuzz, process

from tandem_actions import roles
from tandem_actions.layout import context_of
from tandem_actions.matching import READING, exact
from tandem_actions.scope import anchors, within
from tandem_actions.text import key, plain
from tandem_core.decision import Attempt, Candidate, Shortlist
from tandem_core.plan import Phrase, Query
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest, Situation

SHORTLIST = 100
STILL_WORKING = "the screen is still changing"


class Focus:
    def __init__(self, options: object, context: object) -> None:
        pass

    def focus(self, request: FocusRequest) -> Shortlist:
        situation, step, screen = request.situation, request.attempt.step, request.situation.screen
        offered = {candidate.target.id: candidate for candidate in request.candidates}
        nodes = [candidate.target for candidate in request.candidates]

        def placed(node: Node) -> Candidate:
            return evolve(offered[node.id], context=context_of(node, screen))

        found, query = exact(request.phrase, step.verb, nodes, screen)
        if len(found) > 1:
            found = _break_tie(found, situation, step.observes)
        if len(found) > 1:
            listed = "; ".join(placed(node).describe() for node in found[:4]) + "; ..." * (len(found) > 4)
            advice = "Add a role, an ordinal or a context, as in: the second Edit link, or: Edit in the row of Carol"
            return Shortlist(
                problem=f'{len(found)} targets fit "{request.phrase.words}" equally: {listed}. {advice}', tied=True
            )
        if found and step.verb == "select" and step.template is not None:
            found = [_opener(found[0], screen)]
        match = placed(found[0]) if found else None
        if match and query:
            if problem := _pruned(match, request.attempt, situation.history) or _too_early(match, query, request):
                return Shortlist(problem=problem)
            if not request.always_rank:
                return Shortlist(exact=match)
        phrase, near = _near(request.phrase, step.verb, nodes, situation)
        if match:  # Other nodes of that name were ruled out by words that the ranker may not understand.
            near = [node for node in near if key(node.name) != key(match.target.name)][: SHORTLIST - 1]
            near = sorted([match.target, *near], key=lambda node: screen.position.get(node.id, 0))
        elif phrase is None:
            names = "; ".join(placed(node).describe() for node in near[:3])
            return Shortlist(problem=f'nothing fits "{request.phrase.words}"' + (names and f". Nearest: {names}"))
        shortlist = (
            c for c in map(placed, near) if not _pruned(c, request.attempt, situation.history, loosely=c != match)
        )
        return Shortlist(
            tuple(shortlist), match, phrase=Phrase.literal(query.label) if query and query.label else phrase
        )


def _opener(node: Node, screen: Screen) -> Node:
    """For a caption, the home-made drop-down that follows it."""
    if node.role not in roles.TEXTS or roles.operable(node):
        return node
    index = screen.position[node.id] + 1
    after = next((n for n in screen.nodes[index : index + 4] if roles.operable(n) or n.name), node)
    return after if roles.operable(after) and not roles.checkable(after) and after.role != "link" else node


def _break_tie(nodes: list[Node], situation: Situation, observing: bool) -> list[Node]:
    """Prefer what can be used, and what is in a menu or dialog that the last action opened."""
    screen, previous = situation.screen, situation.previous
    if observing:
        return nodes
    if not (screen.view.busy and situation.patient):
        nodes = [node for node in nodes if "disabled" not in node.states] or nodes
    if previous:
        popups = [
            n for n in nodes if any(o.role in roles.POPUPS and not previous.get(o.id) for o in screen.ancestors(n))
        ]
        return popups or nodes
    return nodes


def _too_early(match: Candidate, query: Query, request: FocusRequest) -> str:
    """On a busy screen, wait before counting, settling for plain text, or pressing the same thing again."""
    situation = request.situation
    if not (situation.screen.view.busy and situation.patient) or request.attempt.step.observes:
        return ""
    last = next((attempt.target for attempt in reversed(situation.history) if attempt.delivered), None)
    again = last and last.id == match.target.id and request.attempt.step.verb == "click"
    return STILL_WORKING if again or query.ordinal is not None or not roles.operable(match.target) else ""


def _pruned(candidate: Candidate, attempt: Attempt, history: Sequence[Attempt], loosely: bool = False) -> str:
    """Why history takes a model's action out of the candidates. What the user wrote again is run again."""
    step = attempt.step
    if step.author == "user" or step.observes:
        return ""
    how = step.text, step.arguments, step.at, step.to
    same = [
        (past.verdict, past.before)
        for past in (entry.first if entry.first.step.verb == step.verb else entry for entry in history)
        if past.delivered and past.chosen and past.chosen[0].id == candidate.id
        if (past.step.text, past.step.arguments, past.step.at, past.step.to) == how
    ]
    verdicts = [verdict for verdict, _ in same if verdict]
    if len(verdicts) > 1 and not any(verdict.state_changed for verdict in verdicts[-2:]):
        return f"this was done twice to {candidate.describe()} and changed nothing"
    if step.verb in ("check", "uncheck") and verdicts and not verdicts[-1].passed:
        return f"{candidate.describe()} did not toggle when this was tried before"
    return "already achieved" if loosely and verdicts and history[-1].verdict is verdicts[-1] else ""


def _near(phrase: Phrase, verb: str, nodes: list[Node], situation: Situation) -> tuple[Phrase | None, list[Node]]:
    """What a ranker may choose from and the words to choose by, or None for words that no ranker may bend."""
    screen, everything = situation.screen, nodes
    acts = verb not in (*READING, "read_table", "switch_tab", "pick", "scroll", "drag", "hover")
    nodes = [
        n for n in nodes if "blocked" not in n.states and (n.name or n.aliases) and (roles.operable(n) or not acts)
    ]
    readings = [query for query in phrase.readings if not query.scope and query.ordinal is None and not query.ref]
    scoped = [query for query in phrase.readings if query.scope]
    strict = any(
        q.ref or (q.ordinal is not None and (q.role or phrase.words.lower().startswith("the ")))
        for q in phrase.readings
    )
    if found := next((q for q in scoped if q.scope and anchors(q.scope, screen)), None):
        assert found.scope
        nodes = within(found.scope, nodes, screen)
        same = [query for query in scoped if query.scope == found.scope and query.ordinal is None]
        readings = [evolve(query, scope=None) for query in same]
    else:
        strict |= any(query.scope and query.scope.role == "row" for query in scoped)
    # A label that fits exactly, outside the context or the count that was asked for, is the wrong one.
    ignored = {key(q.label) for q in phrase.readings if q.label and (q.scope or q.ordinal is not None)}
    nodes = [node for node in nodes if key(node.name) not in ignored]
    label = next((query.label for query in reversed(readings) if query.label), phrase.words)
    if strict or not readings or not nodes:
        named = [node for node in everything if node.name and (roles.operable(node) or not acts)]
        asked = min(filter(None, (query.label for query in phrase.readings)), key=len, default=label)
        return (None, _closest(asked, named, 3)) if ignored or strict else (phrase, [])
    if len(nodes) > SHORTLIST:
        showing = [node for node in nodes if "offscreen" not in node.states]
        kept = {node.id for node in _closest(label, nodes, SHORTLIST // 2) + _closest(label, showing, SHORTLIST // 2)}
        nodes = [node for node in nodes if node.id in kept]
    return Phrase(readings[0].label, tuple(readings)), nodes


def _closest(label: str, nodes: list[Node], count: int) -> list[Node]:
    names = [plain((node.name or node.aliases[0])[:200]) for node in nodes]
    return [nodes[index] for _, _, index in process.extract(plain(label), names, scorer=fuzz.WRatio, limit=count)]
