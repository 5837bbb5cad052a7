"""From a step's words to nodes: candidates, focus, the ranker, and the grounder where the tree has nothing."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from time import perf_counter

from attrs import evolve, frozen

from tandem_core import selectors
from tandem_core.convert import unstructure
from tandem_core.decision import Attempt, Candidate, Ranking, Shortlist, Verdict
from tandem_core.errors import BackendError
from tandem_core.guessing import GuardedShortlist, did_you_mean, part_of_several_names
from tandem_core.pipeline import Pipeline
from tandem_core.plan import Phrase, Step, substitute
from tandem_core.protocol import Hover, Node, Sweep, WaitAction
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, FocusRequest, GroundRequest, RankRequest, Situation
from tandem_core.sweeps import Request, Sweeps

RECORDED_CANDIDATES = 25
COMPARED_CHARACTERS = 80
GLANCE_SECONDS = 0.001


@frozen
class NotReady:
    """Why a step cannot go on yet."""

    problem: str
    looking_for: str | None = None
    """Set when nothing fits, as opposed to something that fits and cannot be used."""
    tied: bool = False
    at_most: float = float("inf")
    """How soon to try again."""
    try_grounder: bool = False
    request: Request | None = None
    """What the executor is asked for in place of a plain wait."""
    refuted: bool = False
    """What the step expects is plainly not so."""


def _nothing_fits(phrase: Phrase, advice: str = "") -> NotReady:
    label = phrase.readings[-1].label or phrase.words
    return NotReady(f'nothing fits "{phrase.words}"{advice}', label, try_grounder=True)


def _no_whole_name(phrase: Phrase, nearest: Sequence[Candidate]) -> NotReady:
    refusal = _nothing_fits(phrase, did_you_mean(nearest))
    assert refusal.looking_for is not None
    return evolve(refusal, problem=part_of_several_names(refusal.looking_for, nearest) or refusal.problem)


def record_of(candidate: Candidate) -> dict[str, object]:
    node = candidate.target
    return {
        "id": candidate.id,
        "operation": candidate.operation,
        "node": node.id,
        "role": node.role,
        "name": node.name,
        "context": candidate.context,
        "bounds": unstructure(node.bounds),
    }


def _may_run_on(node: Node) -> bool:
    return node.role in ("table", "treegrid", "listbox") or not {"multiline", "offscreen"}.isdisjoint(node.states)


def _after_grounding(node: Node) -> Node:
    """A canvas is no longer incomplete once the grounder has read it. One that is off screen has not been read."""
    if node.role != "canvas" or "offscreen" in node.states:
        return node
    return evolve(node, states=tuple(state for state in node.states if state != "incomplete"))


def _lies_in_sweep(node: Node, sweep: Sweep | None, screen: Screen) -> bool:
    if sweep is None:
        return False
    return not sweep.regions or any(outer.id in sweep.regions for outer in screen.ancestors(node))


def _by_spelling(words: str, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The nearest first, for a refusal where no ranker has ordered them."""

    def likeness(candidate: Candidate) -> tuple[bool, float]:
        name = candidate.target.name[:COMPARED_CHARACTERS].casefold()
        return words.casefold() in name, SequenceMatcher(None, words.casefold(), name).ratio()

    return sorted(candidates, key=likeness, reverse=True)


def _is_about_an_item_itself(step: Step) -> bool:
    """As `expect this row is gone` is."""
    return step.target is not None and all(query.ref for query in step.target.readings)


def _bind_selector(situation: Situation, attempt: Attempt, phrase: Phrase) -> Attempt | NotReady:
    candidate, problem = selectors.candidate_for(phrase, attempt, situation.screen)
    if candidate:
        return evolve(attempt, chosen=(*attempt.chosen, candidate))
    selection = selectors.selection_of(phrase, situation.screen.view)
    return NotReady(problem, tied=bool(selection.count or selection.problem))


class Binder:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._asked: tuple[object, Ranking] | None = None
        self._sought: set[Phrase] = set()
        self._hovered: set[tuple[int, Hover]] = set()
        self._sweeps = Sweeps()
        self._sweeps_are_for: object = None

    def bind(self, situation: Situation, attempt: Attempt, lost: Verdict | None = None) -> Attempt | NotReady:
        """The attempt with a candidate chosen for each of its phrases. `lost` says why `this row` was not found."""
        step = attempt.step.definition.restate(attempt.step, situation.screen)
        attempt = evolve(attempt, step=step, chosen=(), ranked=False)
        if lost and not attempt.step.phrases and not (lost.refuted and _is_about_an_item_itself(attempt.step)):
            return self._without_item(situation, attempt, lost)
        for phrase in attempt.step.phrases:
            bound: Attempt | NotReady | None = self._sweeps_of(attempt).revealed(attempt, situation)
            if bound is None and lost and phrase.item:
                return self._without_item(situation, attempt, lost)
            bound = bound or self._bind(situation, attempt, phrase)
            if isinstance(bound, NotReady) and bound.try_grounder and bound.looking_for:
                grounded = self.ground(situation, bound.looking_for)
                bound = self._bind(grounded, attempt, phrase) if grounded else bound
            if isinstance(bound, NotReady):
                return bound
            if not (bound.chosen[-1].target.drawn or attempt.step.observes):
                return self._reveal(bound)
            attempt = bound
        self._sought.clear()
        return attempt

    def sweep(self, situation: Situation, attempt: Attempt, sweep: Sweep | None) -> NotReady | None:
        """The request for the rest of a list, if there is one to make."""
        if sweep is None or not self._pipeline.context.capabilities.can_sweep:
            return None
        if situation.screen.view.busy and situation.patient:
            return NotReady("the screen is still changing")
        request = self._sweeps_of(attempt).sweep(sweep, situation)
        return NotReady("only a part of a list has been read", request=request) if request else None

    def _without_item(self, situation: Situation, attempt: Attempt, lost: Verdict) -> NotReady:
        return self.sweep(situation, attempt, lost.sweep) or NotReady(lost.evidence, tied=not lost.refuted)

    def _reveal(self, attempt: Attempt) -> NotReady:
        sweeps = self._sweeps_of(attempt)
        problem = f"{attempt.chosen[-1].describe()} was found in a list, but {sweeps.failure}"
        return NotReady(problem, tied=True, request=sweeps.reveal(attempt))

    def _sweeps_of(self, attempt: Attempt) -> Sweeps:
        if self._sweeps_are_for != (attempt.number, attempt.step):
            self._sweeps_are_for = (attempt.number, attempt.step)
            self._sweeps = Sweeps()
        return self._sweeps

    def ground(self, situation: Situation, words: str) -> Situation | None:
        """The situation with what the grounder sees added to its screen."""
        if "grounder" not in self._pipeline.parts or (situation.screen.view.busy and situation.patient):
            return None
        nodes = tuple(self._pipeline.call("grounder", GroundRequest(situation, words)))
        screen = situation.screen
        # The grounder has read the canvas, so the view is complete unless content may lie off screen.
        drawn = any(node.role == "canvas" for node in screen.nodes) and not any(map(_may_run_on, screen.nodes))
        view = evolve(screen.view, truncated=screen.view.truncated and not drawn)
        known = tuple(map(_after_grounding, screen.nodes))
        targets = tuple(map(_after_grounding, screen.targets))
        return evolve(situation, screen=Screen(view, known + nodes, targets + nodes, items=screen.items))

    def _bind(self, situation: Situation, attempt: Attempt, phrase: Phrase) -> Attempt | NotReady:
        if phrase.selector_kind:
            return _bind_selector(situation, attempt, phrase)
        pipeline = self._pipeline
        always_rank = pipeline.context.session.always_rank and "ranker" in pipeline.parts
        candidates = pipeline.call("candidates", CandidateRequest(situation, attempt, phrase))
        shortlist: Shortlist = pipeline.call("focus", FocusRequest(situation, attempt, phrase, candidates, always_rank))
        if shortlist.hover and (hover := self._hover(situation, attempt, shortlist.hover)):
            return hover
        is_settled = shortlist.problem or shortlist.exact
        if is_settled and (sweep := self.sweep(situation, attempt, shortlist.sweep)):
            return sweep
        if shortlist.problem:
            return NotReady(shortlist.problem, tied=shortlist.tied)
        if shortlist.exact and not always_rank:
            return evolve(attempt, chosen=(*attempt.chosen, shortlist.exact))
        if not shortlist.exact and situation.patient and (wait := self._wait_for_exact(situation, phrase)):
            return wait
        guess = self._guess(situation, attempt, phrase, shortlist)
        # The real target may lie in the rest of a list. A good guess elsewhere on the screen saves looking there.
        may_be_unseen = isinstance(guess, NotReady) or _lies_in_sweep(guess.target, shortlist.sweep, situation.screen)
        if may_be_unseen and (sweep := self.sweep(situation, attempt, shortlist.sweep)):
            return sweep
        return guess if isinstance(guess, NotReady) else evolve(attempt, chosen=(*attempt.chosen, guess), ranked=True)

    def _hover(self, situation: Situation, attempt: Attempt, hover: Hover) -> NotReady | None:
        """The request to move the pointer, which a step makes once the screen is at rest."""
        is_changing = situation.screen.view.busy and situation.patient
        can_hover = "hover" in self._pipeline.context.capabilities.features
        if is_changing or not can_hover or (attempt.number, hover) in self._hovered:
            return None
        self._hovered.add((attempt.number, hover))
        request = Request(WaitAction(GLANCE_SECONDS, hover=hover), is_new=False)
        return NotReady("the target may show only under the pointer", request=request)

    def _wait_for_exact(self, situation: Situation, phrase: Phrase) -> NotReady | None:
        """No look-alike is weighed while the real target may yet turn up."""
        if phrase not in self._sought:  # The executor may be able to fetch it, as it does a far cell.
            self._sought.add(phrase)
            return evolve(_nothing_fits(phrase), at_most=GLANCE_SECONDS, try_grounder=False)
        return _nothing_fits(phrase) if situation.screen.view.busy else None

    def _guess(
        self, situation: Situation, attempt: Attempt, phrase: Phrase, shortlist: Shortlist
    ) -> Candidate | NotReady:
        """The near match to use, within the limits that focus has set."""
        pipeline = self._pipeline
        may_guess = "ranker" in pipeline.parts
        if isinstance(shortlist, GuardedShortlist) and shortlist.guess:
            if not may_guess:
                return _nothing_fits(phrase, f' exactly. Did you mean "{shortlist.suggestion}"?')
            return shortlist.guess
        if not shortlist.candidates or not may_guess:
            nearest = _by_spelling((shortlist.phrase or phrase).words, shortlist.candidates)
            return _no_whole_name(phrase, nearest)
        ranking = self._rank(situation, attempt, shortlist.phrase or phrase, shortlist.candidates)
        offered = {candidate.id: candidate for candidate in shortlist.candidates}
        if ranking.winner is None:
            nearest = [offered[key] for key in ranking.scores if key in offered] or list(shortlist.candidates)
            return _no_whole_name(phrase, nearest)
        if ranking.winner not in offered:
            raise BackendError(f"The {pipeline.name_of('ranker')} chose {ranking.winner!r}, which was not offered.")
        winner = offered[ranking.winner]
        # The ranker sees every candidate. Without its first choice it would settle for a worse one.
        if isinstance(shortlist, GuardedShortlist) and winner.id in shortlist.objections:
            return _nothing_fits(phrase, did_you_mean([winner], shortlist.objections[winner.id]))
        twins = [
            c for c in offered.values() if (c.target.role, c.target.name) == (winner.target.role, winner.target.name)
        ]
        if len(twins) > 1 and winner.target.name and not shortlist.exact:
            return NotReady(
                f'several fit "{phrase.words}" equally: {"; ".join(c.describe() for c in twins[:4])}', tied=True
            )
        return winner

    def _rank(self, situation: Situation, attempt: Attempt, phrase: Phrase, among: tuple[Candidate, ...]) -> Ranking:
        question = (attempt.number, phrase, [(c.id, c.describe()) for c in among])
        if self._asked and self._asked[0] == question:
            return self._asked[1]
        context = self._pipeline.context
        step = attempt.step
        history = [(a.step.verb, a.target.name if a.target else "") for a in situation.history[-10:] if a.delivered]
        goal, subgoal = map(context.secrets.mask, (situation.task.instruction, substitute(step.source, step.values)))
        started = perf_counter()
        ranking: Ranking = self._pipeline.call(
            "ranker", RankRequest(goal, among, subgoal, phrase, history, situation.observation)
        )
        ranking = evolve(ranking, latency_ms=ranking.latency_ms or round((perf_counter() - started) * 1000, 2))
        best = sorted(among, key=lambda c: -ranking.scores.get(c.id, float("-inf")))[:RECORDED_CANDIDATES]
        scored = [record_of(c) | {"score": ranking.scores.get(c.id)} for c in best]
        summary = {key: value for key, value in unstructure(ranking).items() if key != "scores"}
        context.emit("ranking", words=phrase.words, offered=len(among), candidates=scored, **summary)
        self._asked = question, ranking
        return ranking
