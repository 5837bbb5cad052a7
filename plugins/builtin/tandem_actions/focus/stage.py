"""The focus stage narrows the candidates to one exact match, a reason to refuse, or a shortlist for the ranker.

It has nothing to do with the keyboard's focus.
"""

from collections import Counter

from attrs import evolve

from tandem_actions.focus import guesses, incomplete
from tandem_actions.focus.advice import about_count, about_missing_context, about_missing_id
from tandem_actions.focus.hovering import hover_before_taking, hover_for
from tandem_actions.focus.matching import Matcher
from tandem_actions.focus.nearby import NAMED_NEAREST, SHORTLIST, closest, near_matches
from tandem_actions.focus.pruning import why_id_is_stale, why_pruned
from tandem_actions.focus.scope import Scopes
from tandem_actions.focus.ties import break_tie, why_too_early
from tandem_actions.screen.layout import context_of
from tandem_actions.screen.options import guessed_options
from tandem_actions.words.text import key, mentions
from tandem_core.decision import Candidate, Shortlist
from tandem_core.guessing import GuardedShortlist, did_you_mean
from tandem_core.plan import PLACEHOLDER, Phrase, Query, Step
from tandem_core.protocol import Node, Sweep
from tandem_core.stages import FocusRequest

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
            return evolve(refusal, sweep=_sweep_to_find(request))
        if len(found) > 1 and not step.observes:
            found = break_tie(found, step, situation)
        if len(found) > 1:
            rivals = _listed(found[:NAMED_RIVALS], request) + ("; ..." if len(found) > NAMED_RIVALS else "")
            problem = f'{len(found)} targets fit "{request.phrase.words}" equally: {rivals}. {_ADVICE}'
            return Shortlist(problem=problem, tied=True)
        if not found and (problem := incomplete.missing_row_problem(request.phrase, matcher.scopes)):
            # Not even a `try` may take the row for absent.
            return Shortlist(problem=problem, tied=True, sweep=_sweep_to_find(request))
        if not found or query is None:
            # A `try` is mostly for something that is not there, and must not scroll through every list for it.
            may_skip = step.optional and not incomplete.names_an_item(request.phrase, screen)
            sweep = None if may_skip else _sweep_to_find(request)
            hover = hover_for(request, matcher.scopes)
            return evolve(_without_match(request, nodes, matcher.scopes), sweep=sweep, hover=hover)
        shortlist = _with_match(request, verb.retarget(step, found[0], screen), query, by_part, matcher.scopes)
        return evolve(shortlist, hover=hover_before_taking(found[0], query, request, matcher.scopes))


def _sweep_to_find(request: FocusRequest) -> Sweep | None:
    return incomplete.sweep_to_find(request.situation.screen, request.phrase, incomplete.sought_label(request.phrase))


def _with_match(request: FocusRequest, node: Node, query: Query, by_part: bool, scopes: Scopes) -> Shortlist:
    """For the one node that the words name: exactly or, if `by_part`, by a part of its name."""
    situation = request.situation
    step = request.attempt.step
    (match,) = _with_contexts([node], request)
    if problem := why_pruned(match, request.attempt, situation.history) or why_too_early(match, query, request):
        return Shortlist(problem=problem)
    sweep = incomplete.sweep_to_choose(node, query, situation.screen, step)
    if problem := incomplete.choice_problem(node, query, situation.screen, step):
        return Shortlist(problem=problem, tied=step.optional, sweep=sweep)  # A `try` may not take it for absent.
    if problem := guesses.why_earlier_guess_was_wrong(node, step, situation) or why_id_is_stale(node, query, request):
        return Shortlist(problem=problem)

    guessed_name = node.name if by_part else scopes.guessed_name(query.scope)
    if guessed_name and (reason := guesses.overwriting(node, step, situation)):
        return Shortlist(problem=f'nothing fits "{request.phrase.words}"{did_you_mean([match], reason)}')
    guessed_name = guessed_name or _guessed_option(node, step)
    if guessed_name:
        return GuardedShortlist(guess=match, suggestion=guessed_name, sweep=_sweep_to_find(request))
    if request.always_rank:
        return _among_near_matches(request, match, query, scopes)
    return Shortlist(exact=match, sweep=sweep)


def _among_near_matches(request: FocusRequest, match: Candidate, query: Query, scopes: Scopes) -> Shortlist:
    """An exact match beside its look-alikes, to measure a ranker on."""
    node = match.target
    nodes = [candidate.target for candidate in request.candidates]
    phrase, near = near_matches(request.phrase, request.attempt.step.definition.targeting, nodes, scopes)
    # Other nodes of that name were ruled out by words that the ranker may not understand.
    others = [other for other in near if key(other.name) != key(node.name)][: SHORTLIST - 1]
    in_order = sorted([node, *others], key=lambda other: request.situation.screen.position.get(other.id, 0))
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
    advice = (
        about_missing_id(request)
        or about_missing_context(request.phrase, scopes)
        or about_count(request, nodes)
        or did_you_mean(_with_contexts(near, request))
    )
    return Shortlist(problem=f'nothing fits "{request.phrase.words}"{advice}')


def _guesses_a_context(phrase: Phrase, scopes: Scopes) -> bool:
    """Whether the row or section matched only by a part of its name. Its target is then not guessed too."""
    context = next((query.scope for query in phrase.readings if query.scope and scopes.anchors(query.scope)), None)
    return bool(scopes.guessed_name(context))


def _refused_context(phrase: Phrase, query: Query | None, scopes: Scopes) -> Shortlist | None:
    """A refusal, if the context was found but may not be acted in."""
    contexts = [reading.scope for reading in ([query] if query else phrase.readings) if reading.scope]
    context = next(filter(scopes.anchors, contexts), None)
    if problem := scopes.problem(context):
        return Shortlist(problem=problem, tied=bool(scopes.guessed_name(context)))  # Of two Carols, one is meant.
    return None


def _guessed_option(node: Node, step: Step) -> str:
    """The option of a native drop-down that the step's text is only a part of."""
    options = guessed_options(step.text, node.options) if step.traits.sets_value else []
    return options[0] if len(options) == 1 else ""


def _sought_values(step: Step) -> list[str]:
    """The values that stand in the words for a target or an option, as opposed to those that are typed."""
    names = Counter(PLACEHOLDER.findall(step.source))
    if not step.definition.targeting.picks_option:
        names -= Counter(PLACEHOLDER.findall(" ".join((step.template or "", *step.payload_texts))))
    return [value for name, value in step.values.items() if name in names and name not in step.secrets]


def _with_contexts(nodes: list[Node], request: FocusRequest) -> list[Candidate]:
    """The nodes' candidates, each with its context."""
    ids = {node.id for node in nodes}
    screen = request.situation.screen
    offered = {candidate.target.id: candidate for candidate in request.candidates if candidate.target.id in ids}
    return [evolve(offered[node.id], context=context_of(node, screen)) for node in nodes]


def _listed(nodes: list[Node], request: FocusRequest) -> str:
    return "; ".join(candidate.describe() for candidate in _with_contexts(nodes, request))


def _unpruned(nodes: list[Node], request: FocusRequest, match: Candidate | None = None) -> tuple[Candidate, ...]:
    attempt = request.attempt
    history = request.situation.history
    return tuple(c for c in _with_contexts(nodes, request) if not why_pruned(c, attempt, history, loosely=c != match))
