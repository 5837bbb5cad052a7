"""The run's one record of what its actions set off."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from tandem_core.decision import Attempt
from tandem_core.protocol import Effect, GuiAction, Receipt
from tandem_core.screen import Screen

__all__ = ["EffectLog"]

SERVER_ERROR = 500


def is_refusal(effect: Effect) -> bool:
    """Whether the app turned the request down, as opposed to breaking down on it or not answering."""
    return effect.state == "rejected" and (effect.status or SERVER_ERROR) < SERVER_ERROR


def what_it_said(failure: Effect) -> str:
    """A sentence to append to a message about it, or nothing."""
    message = failure.message[:200].replace("\n", " / ")
    return f'. The screen then said "{message}"' if message else ""


def may_be_stored(write: Effect) -> bool:
    """A server that refuses a write has not stored it. One that breaks down half way may have."""
    return not is_refusal(write)


def _may_submit(attempt: Attempt) -> bool:
    """The cautious rule, for where writes cannot be seen. `check` is a click, and a typed line break is Enter."""
    action = attempt.action
    traits = attempt.step.traits
    if not traits.may_repeat:
        return True
    if not isinstance(action, GuiAction):
        return False
    return (action.action_type == "click" and not traits.types) or "\n" in (action.text or "")


class EffectLog:
    """Each effect in its latest state, with the number of the step that set it off. Step 0 is whatever came before."""

    def __init__(self, pending: Iterable[Effect] = ()) -> None:
        self._effects: dict[str, Effect] = {}
        self._steps: dict[str, int] = {}
        self._by_step: dict[int, list[str]] = {}
        self._outstanding: dict[str, Effect] = {}
        """Those that are pending or open, or went wrong. In a long run they are few, and every step asks for them."""
        self._sent: list[int] = []
        """For each `gui` action, the number of its step."""
        self._acted_at = ""
        self.sees_writes = False
        self._unwatched: set[int] = set()
        """The steps during which the executor may have missed a write all the same."""
        for effect in pending:
            self._keep(effect, 0)

    def __iter__(self) -> Iterator[Effect]:
        return iter(self._effects.values())

    def sending(self, attempt: Attempt, screen: Screen) -> None:
        if isinstance(attempt.action, GuiAction):
            self._sent.append(attempt.number)
            self._acted_at = screen.view.page

    def note(self, receipt: Receipt | None, screen: Screen) -> list[Effect]:
        """Take in an observation. Returns the effects whose state is new."""
        changed = []
        if receipt and receipt.sees_writes:
            self.sees_writes = True
        elif receipt and receipt.sees_writes is False and self._sent:
            self._unwatched.add(self._sent[-1])
        for effect in (*(receipt.effects if receipt else ()), *self._questions(screen)):
            known = self._effects.get(effect.id)
            if known is None or known.state != effect.state:
                changed.append(effect)
            self._keep(effect, self._sent[-1 - effect.age] if effect.age < len(self._sent) else 0)
            if effect.retries and effect.state != "pending":
                self.dismiss([effect.retries])
        return changed

    def _questions(self, screen: Screen) -> Iterator[Effect]:
        showing = {question.id for question in screen.questions}
        for question in self.questions:
            if question.id not in showing:
                yield evolve(question, state="answered")
        for question in screen.questions:
            known = self._effects.get(question.id)
            # A page that greets its visitors with a question, as about cookies, is not asking about the action.
            greets = screen.view.page != self._acted_at
            if known is None or known.state == "answered":
                yield evolve(question, age=len(self._sent) if greets else 0)

    def _keep(self, effect: Effect, step: int) -> None:
        known = self._effects.get(effect.id)
        reopened = known is not None and known.state == "answered"
        if known is None or reopened:
            self._steps[effect.id] = step
            self._by_step.setdefault(step, []).append(effect.id)
        self._effects[effect.id] = effect
        if effect.state in ("accepted", "finished", "answered"):
            self._outstanding.pop(effect.id, None)
        elif known is None or known.state != effect.state or effect.id in self._outstanding:
            self._outstanding[effect.id] = effect

    def dismiss(self, ids: Iterable[str]) -> None:
        """These no longer count against the run: a step has expected them, or they have been made good."""
        for effect_id in ids:
            self._outstanding.pop(effect_id, None)

    @property
    def pending(self) -> list[Effect]:
        return [effect for effect in self._outstanding.values() if effect.state == "pending"]

    @property
    def failures(self) -> list[Effect]:
        """The writes and loads that went wrong, and still count."""
        return [effect for effect in self._outstanding.values() if effect.state in ("rejected", "unknown")]

    @property
    def questions(self) -> list[Effect]:
        """Those that are open."""
        return [effect for effect in self._outstanding.values() if effect.state == "open"]

    def step_of(self, effect: Effect) -> int:
        return self._steps[effect.id]

    def of_step(self, number: int) -> list[Effect]:
        return [self._effects[effect_id] for effect_id in self._by_step.get(number, ())]

    def writes_of(self, number: int) -> list[Effect]:
        return [effect for effect in self.of_step(number) if effect.kind == "write"]

    def may_have_written(self, attempt: Attempt) -> bool:
        """Whether the step may have changed the app's data. Signing in does not count."""
        if any(effect.kind == "load" and effect.state == "pending" for effect in self.of_step(attempt.number)):
            return True  # What it led to was never seen.
        writes = self.writes_of(attempt.number)
        if writes:
            return any(may_be_stored(write) and not write.sign_in for write in writes)
        answered = attempt.receipt is not None and attempt.receipt.status != "lost"
        if self.sees_writes and isinstance(attempt.action, GuiAction) and attempt.number not in self._unwatched:
            return not answered
        return attempt.delivered and _may_submit(attempt)
