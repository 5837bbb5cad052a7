"""What the history rules out for a model: an action that changed nothing, and an id that has gone stale."""

from collections.abc import Sequence

from tandem_actions.screen import roles
from tandem_actions.screen.layout import enclosing, texts_of
from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import FocusRequest


def why_pruned(candidate: Candidate, attempt: Attempt, history: Sequence[Attempt], loosely: bool = False) -> str:
    """Why history takes a model's action out of the candidates. Steps that the user wrote are never skipped."""
    step = attempt.step
    if step.author == "user" or step.observes:
        return ""
    parts = (entry.first if entry.first.step.verb == step.verb else entry for entry in history)
    parts = (past for past in parts if not past.in_other_round(attempt))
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


def why_id_is_stale(node: Node, query: Query, request: FocusRequest) -> str:
    """When a list changes, a page may keep a row's elements and give them to the next record. The id is then stale."""
    situation = request.situation
    attempt = request.attempt
    planned = [step.source for step in situation.plan.action_proposals] if situation.plan else []
    if not query.ref or query.item or attempt.earlier or attempt.step.source not in planned:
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
