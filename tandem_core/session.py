"""The state machine: an observation in, an action out. It does no I/O and reads the time from the observation."""

from collections import deque
from collections.abc import Iterable

from attrs import evolve

from tandem_core.agenda import Agenda
from tandem_core.binding import GLANCE_SECONDS, Binder, Unready, record_of
from tandem_core.convert import unstructure
from tandem_core.decision import Attempt, Verdict
from tandem_core.effects import EffectLog
from tandem_core.patience import Patience
from tandem_core.pipeline import Pipeline
from tandem_core.plan import Plan
from tandem_core.protocol import (
    Action,
    Effect,
    FailAction,
    FinishAction,
    GuiAction,
    Observation,
    StopReason,
    WaitAction,
)
from tandem_core.repeats import without_repeats
from tandem_core.screen import Screen
from tandem_core.setbacks import Setbacks
from tandem_core.stages import ActionRequest, Compiled, PlanRequest, Situation, VerifyRequest
from tandem_core.task import Requirement, Start, Task
from tandem_core.values import Outputs, Standing, fill
from tandem_core.waiting import LEAVING, awaited_by, under_way

MAX_IDLE_DECISIONS = 3
MODEL_STEPS = 100
REMEMBERED_SCREENS = 30
REMEMBERED_STEPS = 100
RETRY_SECONDS = 0.25


class TandemSession:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._options = pipeline.context.session
        self._emit = pipeline.context.emit
        self.history: list[Attempt] = []
        self._earlier: list[Attempt] = []
        self.effects = EffectLog()
        self.in_field = False
        """The last action typed into a field, and the focus has not been taken from it."""

    def begin(self, instruction: str | Task, requirements: Iterable[Requirement] | None = None) -> None:
        """Start a task. Steps that do not parse raise UsageError here, before anything has happened."""
        self.task = Task(instruction) if isinstance(instruction, str) else instruction
        for name in self.task.secrets:
            self._pipeline.context.secrets.add(name)
        self.agenda = Agenda(self.task, self._pipeline.given_steps(self.task), tuple(requirements or ()))
        self.max_steps = self._options.max_steps or len(self.agenda.given) + MODEL_STEPS
        same_screen = self.task.start == Start()
        self._earlier = [*self._earlier, *self.history][-REMEMBERED_STEPS:] if same_screen and self.task.live else []
        self.history = []
        self.effects = EffectLog(self.effects.pending if same_screen else ())
        self.in_field &= same_screen
        self._setbacks = Setbacks(self.effects, self.history)
        self._kept = Outputs(self.task.variables, self.agenda.given)
        self.outputs = self._kept.values
        self.attempt: Attempt | None = None
        self._binder = Binder(self._pipeline)
        self._extract = requirements is None and "requirements" in self._pipeline.parts
        self._seen: deque[tuple[int, Screen]] = deque(maxlen=REMEMBERED_SCREENS)
        self._patience = Patience(self._options)
        self._failure: tuple[StopReason, str] = ("step_failed", "")
        self._idle = 0
        self._end: Action | None = None

    @property
    def step_number(self) -> int:
        """The running step, or the one that comes next."""
        return len(self.history) + 1

    def act(self, observation: Observation, screen: Screen | None = None) -> Action:
        """`screen` saves building the targets again, where the caller has them."""
        self._observation = observation
        self._patience.note(observation)
        self._screen: Screen = screen or self._pipeline.call("targets", observation.view)
        for effect in self.effects.note(observation.last_receipt, self._screen):
            self._emit("effect", effect=unstructure(effect), of_step=self.effects.step_of(effect))
        if self.attempt and self.attempt.action and not self.attempt.receipt and (action := self._receive()):
            return action
        while not self._end:
            if observation.budget.wall_seconds_remaining <= 0:
                self._stop("wall_time_limit", "The time limit was reached.")
            elif action := self._advance():
                return action
        return self._end

    def _advance(self) -> Action | None:
        self._setbacks.review()
        if self.attempt:
            awaited = awaited_by(self.attempt, self.effects, self._screen)
            if not self._patience.await_effects(awaited):
                return self._give_up_on(awaited)
            return self._verify(self.attempt) if self.attempt.delivered else self._decide(self.attempt)
        if self.agenda.at_end and (wait := self._finish_work()):
            return wait
        if step := self.agenda.next(self.outputs):
            if len(self.history) >= self.max_steps and not step.closing:
                return self._stop("max_steps", f"The step limit ({self.max_steps}) was reached.")
            step, problem = fill(step, self.task, self.outputs, self._pipeline.context.secrets)
            self._turn_to(Attempt(self.step_number, step))
            return self._close(Verdict("failed", problem)) if problem else None
        # A repair must know of every write so far, and a plan must not be made on a screen that is about to go.
        if wait := self._wait_for_effects(delayed_too=self.agenda.repairing is not None):
            return wait
        # A plan or a final verdict is worth a settled screen, unless the last step has waited for one already.
        last = self.history[-1] if self.history else None
        waited = last and (last.step.observes or not (last.verdict and last.verdict.passed))
        if not waited and self._screen.view.busy and (wait := self._patience.wait(None)):
            return wait
        return self._replan() if self.agenda.needs_plan else self._conclude()

    def _wait_for_effects(self, delayed_too: bool) -> Action | None:
        pending = under_way(self.effects, self._screen, delayed_too)
        if not self._patience.await_effects(pending):
            return self._give_up_on(pending)
        return self._patience.wait(None) if pending else None

    def _finish_work(self) -> Action | None:
        """Before the closing checks: leave the focused field, let delayed writes go out, and wait for their answers."""
        if self.in_field and not self.task.live:
            return self._leave_field()
        return self._wait_for_effects(delayed_too=not self.task.live)

    def _leave_field(self) -> Action:
        self.in_field = False
        return WaitAction(GLANCE_SECONDS, leave_field=True)

    def _give_up_on(self, pending: list[Effect]) -> Action:
        """No repair is tried, since it would act on the same unfinished screen."""
        self.effects.settle([effect.id for effect in pending])  # The next task of a live session must not hang too.
        late = f"{pending[0].label} was still pending after {self._patience.effect_seconds:g} s"
        message = f"{late}. If the app needs longer, raise session.effect_seconds"
        if not self.attempt:
            return self._stop("check_failed", f"The task is not done: {message}")
        self._close(Verdict("failed", message))
        return self._stop(*self._failure)

    def _turn_to(self, attempt: Attempt | None) -> None:
        self.attempt = attempt
        self._patience.renew()

    def _decide(self, attempt: Attempt) -> Action | None:
        if self.in_field and attempt.step.verb in LEAVING:
            return self._leave_field()
        situation = self._situation()
        bound = self._binder.bind(situation, attempt)
        if isinstance(bound, Unready):
            return self._wait(bound)
        compiled: Compiled = self._pipeline.call("compiler", ActionRequest(situation, bound))
        if compiled.problem:
            return self._wait(Unready(compiled.problem))
        self.attempt = bound
        if compiled.action or not bound.step.observes:
            # Asked again, because only now is it known whether the target is a link.
            awaited = awaited_by(bound, self.effects, self._screen)
            if awaited and self._patience.await_effects(awaited):
                return self._wait(Unready(f"{awaited[0].label} is still pending"))
        action = compiled.action
        if isinstance(action, GuiAction):
            action = without_repeats(action, self.agenda, self.effects, self.history)
        self.attempt = attempt = evolve(bound, action=action, receipt=None, before=self._screen.digest)
        if action is None:
            return self._verify(attempt)
        return self._send(attempt, situation)

    def _send(self, attempt: Attempt, situation: Situation) -> Action | None:
        action = attempt.action
        if not attempt.step.closing and (setback := self._setbacks.against_action(attempt, self._screen)):
            return self._close(Verdict("failed", f"not carried out, because {setback}"))
        if earlier := self.agenda.repeats(attempt, self.history):
            reason = f"`{earlier.source}` was already delivered, and a repair may not repeat it"
        elif refusal := self._pipeline.refusal(ActionRequest(situation, attempt)):
            reason = refusal.reason
        else:
            chosen = [record_of(candidate) for candidate in attempt.chosen]
            sent = unstructure(action)
            self._emit("action", source=attempt.step.source, chosen=chosen, ranked=attempt.ranked, action=sent)
            self._sent_on = self._screen
            self.effects.sending(attempt, self._screen)
            return action
        self._emit("refusal", reason=reason, action=unstructure(action))
        return self._close(Verdict("failed", f"refused: {reason}"), "refused")

    def _receive(self) -> Action | None:
        assert self.attempt
        receipt = self._observation.last_receipt
        self.attempt = evolve(self.attempt, receipt=receipt)
        if receipt is None or receipt.status == "lost":
            cause = f" ({receipt.message})" if receipt and receipt.message else ""
            return self._close(Verdict("failed", f"it is not known whether this happened{cause}"), "receipt_lost")
        if receipt.status == "rejected":
            return self._wait(Unready(receipt.message, at_most=RETRY_SECONDS))
        self._seen.append((self.attempt.number, self._sent_on))
        self._patience.renew()
        if not (self.attempt.step.closing or self.attempt.step.observes):
            self._idle = 0
        action = self.attempt.action
        if isinstance(action, GuiAction):
            stays = action.action_type in ("scroll", "hover", "press") and "Enter" not in action.keys
            self.in_field = action.action_type == "type" or (self.in_field and stays)
        self.agenda.delivered(self.attempt)
        return self._close(Verdict("failed", receipt.message)) if receipt.status == "failed" else None

    def _verify(self, attempt: Attempt) -> Action | None:
        situation = self._situation()
        verdict: Verdict = self._pipeline.call("verifier", VerifyRequest(situation, attempt))
        # Text may be drawn where the tree has none, so its absence from the tree settles nothing.
        absent = attempt.step.verb == "expect_text" and (attempt.step.negated or not verdict.passed)
        if absent and (seen := self._binder.ground(situation, attempt.step.text)):
            verdict = self._pipeline.call("verifier", VerifyRequest(seen, attempt))
        if verdict.outcome == "pending":
            return self._wait(Unready(verdict.evidence))
        if verdict.follow_up and verdict.passed:
            step = evolve(verdict.follow_up, author=attempt.step.author)
            self._turn_to(Attempt(attempt.number, step, earlier=attempt))
            return None
        return self._close(verdict)

    def _wait(self, unready: Unready) -> Action | None:
        assert self.attempt
        step, guessed = self.attempt.step, self.agenda.running_a_plan
        if wait := self._patience.wait(step, guessed, unready.looking_for, unready.at_most):
            return wait
        acted = self.attempt.first.delivered and not step.observes
        skipped = step.optional and not unready.tied and not acted
        return self._close(Verdict("skipped" if skipped else "failed", unready.problem))

    def _close(self, verdict: Verdict, reason: StopReason = "step_failed") -> Action | None:
        assert self.attempt
        attempt, step = evolve(self.attempt, verdict=verdict), self.attempt.first.step
        if verdict.passed:
            self._kept.keep(verdict.outputs, Standing.USERS if self.agenda.from_user else Standing.READ)
            self._setbacks.passed(attempt, given=self.agenda.from_user)
        self._emit("step", attempt=attempt)
        self.history.append(attempt)
        self._turn_to(None)
        if not verdict.passed:
            where = f"Step {attempt.number}" + (f" (line {step.line})" if step.line else "")
            reason = "check_failed" if step.closing and reason == "step_failed" else reason
            self._failure = reason, f"{where} failed: {step.source}: {verdict.evidence}"
            repairable = self.agenda.failed(attempt)
            if not repairable or reason == "receipt_lost" or (reason == "refused" and step.author == "user"):
                return self._stop(*self._failure)
        return None

    def _replan(self) -> Action | None:
        if self._idle >= MAX_IDLE_DECISIONS:
            return self._stop("no_action_limit", f"Three decisions in a row led to no action. {self._failure[1]}")
        if self._extract:
            self._extract, self.agenda.requirements = False, self._pipeline.call("requirements", self.task)
        request = PlanRequest(self._situation(), self._failure[1], self.agenda.repairing, tuple(self.agenda.given))
        return self._adopt(self._pipeline.call("planner", request))

    def _adopt(self, plan: Plan) -> Action | None:
        if plan.task_status == "failed":
            return self._stop(self._failure[0], ". ".join(filter(None, (self._failure[1], plan.reason))))
        self._emit("plan", plan=plan, repairing=self.agenda.repairing)
        if plan.task_status == "infeasible":
            return self._stop("infeasible", plan.reason)
        self.agenda.adopt(plan, one_action=self._options.execution_mode == "step")
        self._setbacks.planned()
        self._kept.keep(plan.outputs)
        self._idle, self._failure = self._idle + 1, ("step_failed", "")
        self._patience.renew()
        return WaitAction(0)  # Planning takes long enough for the screen to have moved on.

    def _conclude(self) -> Action | None:
        # No verifier can overrule the effects.
        objection = self._setbacks.against_done() or ("" if self.task.live else self._setbacks.unseen_question())
        verdict = Verdict("failed", objection)
        if not objection:
            verdict = self._pipeline.call("verifier", VerifyRequest(self._situation(), None))
        checks = {check.id: check.met for check in verdict.requirement_checks}
        unmet = [r.text for r in self.agenda.requirements if not checks.get(r.id)]
        done = verdict.outcome == "achieved" and not unmet and all(checks.values())
        self._emit("verdict", done=done, verdict=verdict)
        if done:
            self._kept.keep(verdict.outputs)
            self._end = FinishAction(self.outputs)
            return None
        self._failure = "check_failed", f"The task is not done: {verdict.evidence or '; '.join(unmet)}"
        self.agenda.reopen()
        return self._adopt(verdict.plan) if verdict.plan and self._idle < MAX_IDLE_DECISIONS else None

    def _stop(self, reason: StopReason, message: str) -> Action:
        if self.attempt:
            self._close(Verdict("failed", message))
        self._end = FailAction(reason, message.strip())
        return self._end

    def _situation(self) -> Situation:
        return Situation(
            self.task,
            self._observation,
            self._screen,
            self.history,
            self.agenda.requirements,
            self.agenda.plan,
            self.outputs,
            previous=self._seen[-1][1] if self._seen else None,
            patient=self._patience.left(self.attempt.step if self.attempt else None, self.agenda.running_a_plan) > 0,
            seen=self._seen,
            effects=self.effects,
            earlier=self._earlier,
        )
