"""What a rejected write, a failed load or an open question means for the next action and for "done"."""

from collections.abc import Sequence

from tandem_core.decision import Attempt, for_other_items
from tandem_core.effects import EffectLog, is_refusal, what_it_said
from tandem_core.one_time_codes import PREFIX
from tandem_core.protocol import Effect, GuiAction
from tandem_core.screen import Screen


class Failures:
    """Follows the effects that went wrong, until a later step has expected them or made them good."""

    def __init__(self, effects: EffectLog, history: Sequence[Attempt]) -> None:
        self._effects = effects
        self._history = history
        self._shown_to_planner: dict[str, int] = {}
        """The failures that a planner has been shown, each with the first step that it planned afterwards."""
        self._looked_at: set[tuple[str, int]] = set()

    def on_plan(self) -> None:
        for failure in self._effects.failures:
            self._shown_to_planner.setdefault(failure.id, len(self._history) + 1)
        # A planner has seen the screen that a failed load left, and goes by that.
        self._effects.dismiss([failure.id for failure in self._effects.failures if failure.kind == "load"])

    def on_step_passed(self, attempt: Attempt, given: bool) -> None:
        """Note a step that has passed. `given` says that it is one of the instruction's own."""
        assert attempt.verdict
        for question in self._effects.questions:
            if question.id in attempt.verdict.expected:
                self._looked_at.add((question.id, self._effects.step_of(question)))
        for failure in self._effects.failures:
            # A model that has read an error message has not thereby done the task.
            quoted = given and failure.id in attempt.verdict.expected
            holds = attempt.verdict.outcome == "achieved"  # A `try` that was skipped has passed too.
            screen_was_confirmed = failure.kind == "load" and attempt.step.claims_presence and holds
            if quoted or screen_was_confirmed:
                self._effects.dismiss([failure.id])

    def dismiss_made_good(self) -> None:
        """A failure no longer counts once a later step has done the same with success."""
        self._effects.dismiss([failure.id for failure in self._effects.failures if self._is_made_good(failure)])

    def _is_made_good(self, failure: Effect) -> bool:
        failed_at = self._effects.step_of(failure)
        if failure.kind == "load":
            # A page that got its other data is only missing something optional.
            others = (effect for effect in self._effects.of_step(failed_at) if effect.status)
            return is_refusal(failure) and any(effect.state in ("finished", "accepted") for effect in others)
        for number in range(failed_at + 1, len(self._history) + 2):
            accepted = (write for write in self._effects.writes_of(number) if write.state == "accepted")
            if any(self._replaces(write, number, failure, failed_at) for write in accepted):
                return True
        return False

    def _replaces(self, write: Effect, number: int, failure: Effect, failed_at: int) -> bool:
        """Whether the accepted write of step `number` is a second try of the one that failed."""
        if write.sign_in and not failure.sign_in:
            return False  # Signing in again is no second try of what a lapsed sign-in has lost.
        first = self._attempt(failed_at)
        second = self._attempt(number)
        if first and self._is_for_other_item(first, number):
            return False
        same_address = write.label == failure.label
        if failure.sign_in and _gives_a_code(self._history[failed_at:number]):
            return write.sign_in or same_address
        # What typing sets off is a check or an autosave of a form that is still being filled.
        came_from_typing = first is not None and first.step.traits.types
        planner_knew = failure.id in self._shown_to_planner and number >= self._shown_to_planner[failure.id]
        if came_from_typing or planner_knew:
            return same_address or is_refusal(failure)
        if not (same_address and first and second and first.aim == second.aim):
            return False
        # If a field has been filled anew, the second try is about something else, and the first is still lost.
        return _typed_into(self._history[:failed_at]).isdisjoint(_typed_into(self._history[failed_at:number]))

    def _is_for_other_item(self, first: Attempt, number: int) -> bool:
        """Whether a loop had moved on to another item by step `number`, which may still be running."""
        later = self._history[first.number : number]
        heads = (past for past in later if past.step.block == "each" and past.verdict and past.verdict.passed)
        return any(len(head.rounds) < len(first.rounds) for head in heads)

    def _attempt(self, number: int) -> Attempt | None:
        return self._history[number - 1].first if 0 < number <= len(self._history) else None

    def why_not_act(self, attempt: Attempt, screen: Screen) -> str:
        """Why the action would build on something that did not happen."""
        action = attempt.action
        for failure in self._effects.failures:
            cause = self._attempt(self._effects.step_of(failure))
            tries_again = cause and cause.aim == attempt.aim and not for_other_items(cause.rounds, attempt.rounds)
            if failure.id in self._shown_to_planner or tries_again or screen.questions:
                continue
            if failure.sign_in and _gives_a_code([*self._history[self._effects.step_of(failure) :], attempt]):
                continue
            if failure.kind == "load":
                goes_on_here = isinstance(action, GuiAction) and action.target is not None
                if goes_on_here:
                    return f"{self._describe(failure)}, so the screen may still be the old one"
            elif not (cause and cause.step.traits.types and is_refusal(failure)):
                commits = not isinstance(action, GuiAction) or attempt.step.traits.submits
                if commits:
                    return self._describe(failure)
        return ""

    def why_not_done(self) -> str:
        """Why the run cannot be called done."""
        failures = self._effects.failures
        if failures:
            return self._describe(failures[0])
        for effect in self._effects.pending:
            if effect.kind == "write":
                return f"{self._origin(effect)} sent {effect.label}, which has not been answered"
        return ""

    def why_round_is_not_done(self, began_at: int) -> str:
        """A loop does not go on to its next item from one that a run could not end on."""
        rejected = (self._describe(failure) for failure in self._effects.failures if failure.kind == "write")
        return next(rejected, "") or self.why_question_blocks_done(after=began_at)

    def why_question_blocks_done(self, after: int = 0) -> str:
        for question in self._effects.questions:
            number = self._effects.step_of(question)
            stored = any(effect.state == "accepted" for effect in self._effects.of_step(number))
            reports_success = question.notice and stored
            if number > after and not reports_success and (question.id, number) not in self._looked_at:
                asked = f'{self._origin(question)} brought up the question "{question.label}", which is still open'
                return f"{asked}. Add a step that answers it, or one that expects its text"
        return ""

    def _describe(self, failure: Effect) -> str:
        sent = f"{self._origin(failure)} sent {failure.label}"
        status = f" with HTTP {failure.status}" if (failure.status or 0) >= 400 else ""
        if failure.state == "unknown":
            fate = "and it is not known whether that was stored"
        else:
            fate = f"which {'was rejected' if failure.kind == 'write' else 'failed'}{status}"
        return f"{sent}, {fate}{what_it_said(failure)}"

    def _origin(self, effect: Effect) -> str:
        attempt = self._attempt(self._effects.step_of(effect))
        return f"`{attempt.step.source}`" if attempt else "an earlier action"


def _gives_a_code(attempts: Sequence[Attempt]) -> bool:
    """A sign-in of two steps may ask for its one-time code in the form of an error."""
    return any(name.startswith(PREFIX) for attempt in attempts for name in attempt.first.step.secrets)


def _typed_into(attempts: Sequence[Attempt]) -> set[str]:
    """The names of the fields that these steps filled. A form that is sent back has new ids."""
    filling = (attempt.first for attempt in attempts if attempt.first.step.traits.sets_value)
    return {attempt.target.name if attempt.target else "" for attempt in filling}
