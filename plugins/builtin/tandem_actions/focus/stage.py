"""The focus stage: one exact match, a reason to refuse, or a shortlist for the ranker."""

from collections import Counter
from collections.abc import Sequence

from attrs import evolve

from tandem_actions.focus import guesses, incomplete
from tandem_actions.focus.matching import Matcher
from tandem_actions.focus.nearby import NAMED_NEAREST, SHORTLIST, closest, near_matches
from tandem_actions.focus.scope import Scopes
from tandem_actions.screen import roles
from tandem_actions.screen.layout import context_of, enclosing, texts_of
from tandem_actions.screen.options import guessed_options
from tandem_actions.words.text import key, mentions
from tandem_core.decision import Attempt, Candidate, Shortlist
from tandem_core.guessing import GuardedShortlist, did_you_mean
from tandem_core.plan import PLACEHOLDER, Phrase, Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest, Situation

STILL_WORKING = "the screen is still changing"
NAMED_RIVALS = 4
_ADVICE = "Add a role, an ordinal or a context, as in: the second Edit link, or: Edit in the row of Carol"


class Focus:
    def __init__(self, options: object, context: object) -> None:
        pass

    def focus(self, request: FocusRequest) -> Shortlist:
        situation = request.situation
        screen = situation.screen
        step = request.attempt.step
        verb = step.definition
        nodes = [candidate.target for candidate in request.candidates]
        matcher = Matcher(request.phrase, verb.targeting, nodes, screen)
        found, query = matcher.best()
        by_part = not found
        if by_part:
            found, query = matcher.best_guess()
        if refusal := _refused_context(request.phrase, query, matcher.scopes):
            return refusal
        if len(found) > 1 and not step.observes:
            found = _break_tie(found, step, situation)
        if len(found) > 1:
            rivals = _listed(found[:NAMED_RIVALS], request) + ("; ..." if len(found) > NAMED_RIVALS else "")
            problem = f'{len(found)} targets fit "{request.phrase.words}" equally: {rivals}. {_ADVICE}'
            return Shortlist(problem=problem, tied=True)
        if not found and (problem := incomplete.missing_row_problem(request.phrase, matcher.scopes)):
            return Shortlist(problem=problem, tied=True)  # Not even a `try` may take the row for absent.
        if not found or query is None:
            return _without_match(request, nodes, matcher.scopes)

        node = verb.retarget(step, found[0], screen)
        (match,) = _placed([node], request)
        if problem := _pruned(match, request.attempt, situation.history) or _too_early(match, query, request):
            return Shortlist(problem=problem)
        if problem := incomplete.choice_problem(node, query, screen, step):
            return Shortlist(problem=problem, tied=step.optional)  # A `try` may not take it for absent.
        if problem := guesses.wrong_guess(node, step, situation) or _reused(node, query, request):
            return Shortlist(problem=problem)
        full_name = node.name if by_part else matcher.scopes.guessed_name(query.scope)
        if full_name and (reason := guesses.overwriting(node, step, situation)):
            return Shortlist(problem=f'nothing fits "{request.phrase.words}"{did_you_mean([match], reason)}')
        if full_name := full_name or _guessed_option(node, step):
            return GuardedShortlist(guess=match, suggestion=full_name)
        if not request.always_rank:
            return Shortlist(exact=match)
        phrase, near = near_matches(request.phrase, step.definition.targeting, nodes, matcher.scopes)
        # Other nodes of that name were ruled out by words that the ranker may not understand.
        others = [other for other in near if key(other.name) != key(node.name)][: SHORTLIST - 1]
        in_order = sorted([node, *others], key=lambda other: screen.position.get(other.id, 0))
        phrase = Phrase.literal(query.label) if query.label else phrase
        return _for_the_ranker(_unpruned(in_order, request, match), phrase, request, match)


def _for_the_ranker(
    candidates: tuple[Candidate, ...], phrase: Phrase | None, request: FocusRequest, match: Candidate | None = None
) -> Shortlist:
    objections = {}
    for candidate in candidates:
        reason = guesses.objection(candidate, phrase or request.phrase, request.attempt.step, request.situation)
        if reason and candidate != match:
            objections[candidate.id] = reason
    return GuardedShortlist(candidates, match, phrase=phrase, objections=objections)


def _without_match(request: FocusRequest, nodes: list[Node], scopes: Scopes) -> Shortlist:
    step = request.attempt.step
    phrase, near = near_matches(request.phrase, step.definition.targeting, nodes, scopes)
    if phrase:
        near = [node for node in near if step.definition.may_guess(step, node)]
    # A value is data. Whatever a ranker thinks, Ann Lee is not Anne Lee.
    is_data = phrase is not None and any(mentions(phrase.words, value) for value in _sought_values(step))
    if phrase and not is_data and not _guesses_a_context(request.phrase, scopes):
        return _for_the_ranker(_unpruned(near, request), phrase, request)
    if phrase:
        near = closest(phrase.words, near, NAMED_NEAREST)
    refs = (request.situation.screen.get(query.ref) for query in request.phrase.readings)
    if node := next(filter(None, refs), None):
        verb = step.verb.replace("_", " ")
        return Shortlist(problem=f'{request.phrase.words} is the {node.role} "{node.name}", which `{verb}` cannot use')
    advice = _missing_id(request) or _missing_context(request.phrase, scopes) or did_you_mean(_placed(near, request))
    return Shortlist(problem=f'nothing fits "{request.phrase.words}"{advice}')


def _guesses_a_context(phrase: Phrase, scopes: Scopes) -> bool:
    """One guess is not put on top of another."""
    context = next((query.scope for query in phrase.readings if query.scope and scopes.anchors(query.scope)), None)
    return bool(scopes.guessed_name(context))


def _refused_context(phrase: Phrase, query: Query | None, scopes: Scopes) -> Shortlist | None:
    """A refusal, if the context was found but may not be acted in."""
    contexts = [reading.scope for reading in ([query] if query else phrase.readings) if reading.scope]
    context = next(filter(scopes.anchors, contexts), None)
    if problem := scopes.problem(context):
        return Shortlist(problem=problem, tied=bool(scopes.guessed_name(context)))  # Of two Carols, one is meant.
    return None


def _missing_id(request: FocusRequest) -> str:
    gone = next((query.ref for query in request.phrase.readings if query.ref), None)
    return f". @{gone} is not on the screen now, and nothing else stands in for an id" if gone else ""


def _missing_context(phrase: Phrase, scopes: Scopes) -> str:
    """For a row or a section that is not there, those with a longer name."""
    contexts = [query.scope for query in phrase.readings if query.scope and query.scope.label]
    if any(map(scopes.anchors, contexts)):
        return ""
    for context in contexts:
        if longer := scopes.longer_names(context):
            offered = " or ".join(f'"{name[:120]}"' for name in longer[:NAMED_NEAREST])
            return f'. No row or section is called "{context.label}". Did you mean {offered}?'
    row = next((context for context in contexts if context.role == "row"), None)
    if row is None:
        return ""
    screen = scopes.screen
    texts = [node for node in screen.nodes if node.name and (node.role in roles.TEXTS or node.role == "link")]
    nearest = closest(row.label, [node for node in texts if node.role != "columnheader"], 1)
    return f'. No row is called "{row.label}"' + (f'. Did you mean "{nearest[0].name[:120]}"?' if nearest else "")


def _guessed_option(node: Node, step: Step) -> str:
    """The option of a native drop-down that the step's text is only a part of."""
    options = guessed_options(step.text, node.options) if step.traits.sets_value else []
    return options[0] if len(options) == 1 else ""


def _reused(node: Node, query: Query, request: FocusRequest) -> str:
    """When a list changes, a page may keep a row's elements and give them to the next record. The id is then stale."""
    situation = request.situation
    attempt = request.attempt
    planned = [step.source for step in situation.plan.action_proposals] if situation.plan else []
    if not query.ref or attempt.earlier or attempt.step.source not in planned:
        return ""
    first_of_plan = attempt.number - planned.index(attempt.step.source)
    then = next((screen for number, screen in situation.seen if number >= first_of_plan), None)
    was = _record_title(then.get(node.id), then) if then else ""
    row = enclosing(node, situation.screen, roles.ROWS)
    if not was or row is None or was in (row.name, *texts_of(row, situation.screen)):
        return ""
    if any(inner.value == was for inner in situation.screen.descendants(row)):
        return ""  # The row is being edited.
    return f'@{node.id} was in the row of "{was}", which now shows another record. Name the target in words'


def _record_title(node: Node | None, screen: Screen) -> str:
    row = enclosing(node, screen, roles.ROWS) if node else None
    texts = texts_of(row, screen) if row else []
    return next((text for text in texts if any(map(str.isalpha, text))), "")


def _sought_values(step: Step) -> list[str]:
    """The values that stand in the words for a target or an option, as opposed to those that are typed."""
    names = Counter(PLACEHOLDER.findall(step.source))
    if not step.definition.targeting.picks_option:
        names -= Counter(PLACEHOLDER.findall(" ".join((step.template or "", *step.payload_texts))))
    return [value for name, value in step.values.items() if name in names and name not in step.secrets]


def _placed(nodes: list[Node], request: FocusRequest) -> list[Candidate]:
    """The nodes' candidates, each with its context."""
    ids = {node.id for node in nodes}
    screen = request.situation.screen
    offered = {candidate.target.id: candidate for candidate in request.candidates if candidate.target.id in ids}
    return [evolve(offered[node.id], context=context_of(node, screen)) for node in nodes]


def _listed(nodes: list[Node], request: FocusRequest) -> str:
    return "; ".join(candidate.describe() for candidate in _placed(nodes, request))


def _unpruned(nodes: list[Node], request: FocusRequest, match: Candidate | None = None) -> tuple[Candidate, ...]:
    attempt = request.attempt
    history = request.situation.history
    return tuple(c for c in _placed(nodes, request) if not _pruned(c, attempt, history, loosely=c != match))


def _break_tie(nodes: list[Node], step: Step, situation: Situation) -> list[Node]:
    """Each preference narrows the namesakes, unless none of them meets it."""
    screen = situation.screen
    previous = situation.previous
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
    if step.traits.sets_value:  # An open list often bears the name of its field.
        nodes = [node for node in nodes if node.role != "listbox"] or nodes
    nodes = list(filter(just_opened, nodes)) or nodes
    if not step.definition.targeting.clicks:
        return nodes
    nodes = [node for node in nodes if node.role not in ("textbox", "searchbox")] or nodes
    # A desktop app repeats its menus' names in toolbars, and opening a menu is harmless.
    if screen.view.surface == "desktop":
        nodes = list(filter(in_menu_bar, nodes)) or nodes
    return nodes


def _last_target(situation: Situation) -> Node | None:
    return next((attempt.target for attempt in reversed(situation.history) if attempt.delivered), None)


def _too_early(match: Candidate, query: Query, request: FocusRequest) -> str:
    """On a busy screen, wait before counting, settling for plain text, or pressing the same thing again."""
    situation = request.situation
    step = request.attempt.step
    if not (situation.screen.view.busy and situation.patient) or step.observes:
        return ""
    last = _last_target(situation)
    again = last and last.id == match.target.id and step.definition.targeting.clicks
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
    if step.traits.toggles and verdicts and not verdicts[-1].passed:
        return f"{candidate.describe()} did not toggle when this was tried before"
    return "already achieved" if loosely and verdicts and history[-1].verdict is verdicts[-1] else ""


def _did_the_same(past: Attempt, candidate: Candidate, step: Step) -> bool:
    if not (past.delivered and past.chosen and past.chosen[0].id == candidate.id):
        return False
    return past.step.details == step.details
