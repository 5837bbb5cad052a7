"""The compiler stage: the checks that hold for every verb, and then the verb's own action."""

from types import NoneType

from tandem_actions.compiler import doubling
from tandem_actions.screen import roles
from tandem_actions.verifier import filled
from tandem_core.context import Context
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest, Compiled
from tandem_core.verbs import StepRequest, call_verb

__all__ = ["Compiler"]


class Compiler:
    def __init__(self, options: object, context: Context) -> None:
        self._context = context

    def compile(self, request: ActionRequest) -> Compiled:
        step = request.attempt.step
        only_waits_or_looks = step.observes or step.traits.pauses
        acts_on_screen = not (only_waits_or_looks or step.traits.runs_command)
        if acts_on_screen and (problem := self._problem(request)):
            return Compiled(problem=problem)
        verb = step.definition
        bound = StepRequest(request.situation, request.attempt, self._context)
        compiled: Compiled | None = call_verb(verb, verb.compile, bound, returns=(Compiled, NoneType))
        if compiled is not None:
            return compiled
        return (
            Compiled()
            if only_waits_or_looks
            else Compiled(problem=f"the verb {step.verb!r} has no `compile` that returns an action")
        )

    def _problem(self, request: ActionRequest) -> str:
        """Why nothing may be done yet, whatever the verb."""
        attempt = request.attempt
        for candidate in attempt.chosen:
            if problem := _unusable(candidate.target, attempt.step, request.situation.screen):
                return problem
        if filled.may_send(attempt) and (lost := filled.lost_value(request.situation, self._context.secrets.mask)):
            return lost
        return doubling.why_it_is_a_double(attempt, request.situation)


def _unusable(node: Node, step: Step, screen: Screen) -> str:
    if "blocked" in node.states:
        return f"{roles.called(node)} {_why_blocked(screen)}"
    if "disabled" in node.states and step.traits.may_write:
        return f"{roles.called(node)} is disabled"
    return ""


def _why_blocked(screen: Screen) -> str:
    free = [node for node in screen.nodes if "blocked" not in node.states]
    dialogs = [node for node in free if "modal" in node.states or node.role in ("dialog", "alertdialog")]
    if dialogs:
        title = next((dialog.name for dialog in dialogs if dialog.name), "")
        return f'is behind a dialog ("{title}"). Close that first' if title else "is behind a dialog. Close that first"
    # Something that is open in front leaves less of the screen free than it blocks.
    if len(free) * 2 > len(screen.nodes):
        return "is in a part of the page that is covered or inactive"
    if any(node.role in ("menu", "listbox") for node in free):
        return "is behind an open menu or list. Close that first, with: press Escape"
    text = next((node.name for node in free if node.name), "")
    return f'is covered by an overlay that shows "{text[:60]}"' if text else "is covered by an overlay, or inactive"
