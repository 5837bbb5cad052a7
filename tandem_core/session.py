"""The state machine: an observation in, an action out. It never calls the executor, and has no clock.

    CHOOSING ──► BINDING ──► SENT ──► VERIFYING ──► CHOOSING      one step
        ├──────► ADVANCING ──► CHOOSING                           the head of a `for each`
        ├──────► PLANNING ──► CHOOSING                            no steps are left, or one has failed
        └──────► CONCLUDING ──► ENDED, or CHOOSING                every step has run

Each state has one method. It returns an action for the environment, or None to go on at once in the next state.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any

from attrs import evolve

from tandem_core import conditions, selectors
from tandem_core.agenda import Agenda
from tandem_core.binding import GLANCE_SECONDS, Binder, NotReady, record_of
from tandem_core.blocks import part_of
from tandem_core.convert import unstructure
from tandem_core.decision import Attempt, Verdict
from tandem_core.effects import EffectLog
from tandem_core.errors import UsageError
from tandem_core.loops import Item, Loop
from tandem_core.pipeline import Pipeline
from tandem_core.plan import THIS, Plan, Step
from tandem_core.progress import Progress
from tandem_core.protocol import (
    MAX_HOLD_SECONDS,
    Action,
    CliAction,
    Effect,
    FailAction,
    FinishAction,
    GuiAction,
    Node,
    Observation,
    StopReason,
    WaitAction,
)
from tandem_core.repeats import with_blocked_writes
from tandem_core.schema import check_schema, mismatch
from tandem_core.screen import Screen
from tandem_core.stages import ActionRequest, Compiled, PlanRequest, Situation, VerifyRequest
from tandem_core.task import Requirement, Start, Task
from tandem_core.timeouts import StepTimer
from tandem_core.values import Origin, Outputs, fill, loop_values
from tandem_core.verbs import StepRequest, call_verb
from tandem_core.vocabulary import Vocabulary
from tandem_core.waiting import awaited_by, pending_effects

__all__ = ["State", "TandemSession"]

MAX_PLANS_WITHOUT_ACTION = 3
MODEL_STEPS = 100
REMEMBERED_STEPS = 100
RETRY_SECONDS = 0.25


class State(Enum):
    CHOOSING = auto()
    """Between steps: take the next one from the agenda."""
    BINDING = auto()
    """Find the step's targets on the screen, compile it, ask the guards and send it."""
    SENT = auto()
    """The action is with the executor. The next observation brings its receipt."""
    VERIFYING = auto()
    """The action was delivered. Wait for what it set off, and judge the step."""
    ADVANCING = auto()
    """Ask a `for each` for its next item."""
    PLANNING = auto()
    """Ask the planner for steps."""
    CONCLUDING = auto()
    """Ask the verifier whether the whole task is done."""
    ENDED = auto()
    """Every further observation is answered with the same `finish` or `fail`."""


class TandemSession:
    """`begin` a task, then answer each action of `act` with the next observation."""

    task: Task
    max_steps: int
    _binder: Binder
    _vocabulary: Vocabulary
    _observation: Observation
    _screen: Screen
    _sent_on: Screen
    _ending: FinishAction | FailAction

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._options = pipeline.context.session
        self._emit = pipeline.context.emit
        self.state = State.CHOOSING
        self.attempt: Attempt | None = None
        """The running step, in the states BINDING, SENT, VERIFYING and ADVANCING."""
        self.in_field = False
        """The last action typed into a field, and the focus has not been taken from it."""
        self._progress: Progress = self._new_progress(Agenda(Task("")))

    def begin(self, instruction: str | Task, requirements: Iterable[Requirement] | None = None) -> None:
        """Start a task. Steps that do not parse raise UsageError here, before anything has happened."""
        task = Task(instruction) if isinstance(instruction, str) else instruction
        for name in task.secrets:
            self._pipeline.context.secrets.add(name)
        if task.schema is not None:
            check_schema(task.schema)
            task = evolve(task, schema=None) if task.part == "once" else task  # It describes what the rest reads.
        self._vocabulary = Vocabulary(self._pipeline.context.verbs)
        steps = [self._vocabulary.define(step) for step in part_of(self._pipeline.given_steps(task), task.part)]
        if not steps and task.part == "once":
            raise UsageError("The steps have no `once` block.")
        self.task = task
        self.max_steps = self._options.max_steps or len(steps) + MODEL_STEPS
        self._progress = self._new_progress(Agenda(task, steps, requirements), continues=task.start == Start())
        self._binder = Binder(self._pipeline)
        self._turn_to(None)

    def _new_progress(self, agenda: Agenda, continues: bool = False) -> Progress:
        """A task that `continues` on the last one's screen inherits what is under way there."""
        earlier = [*self._progress.earlier, *self.history] if continues and agenda.task.live else []
        self.in_field = self.in_field and continues
        return Progress(
            agenda=agenda,
            outputs=Outputs(agenda.task.variables, agenda.given),
            effects=EffectLog(self.effects.pending if continues else ()),
            timer=StepTimer(self._options),
            earlier=earlier[-REMEMBERED_STEPS:],
        )

    @property
    def agenda(self) -> Agenda:
        return self._progress.agenda

    @property
    def history(self) -> list[Attempt]:
        return self._progress.history

    @property
    def effects(self) -> EffectLog:
        return self._progress.effects

    @property
    def outputs(self) -> dict[str, Any]:
        return self._progress.outputs.values

    @property
    def step_number(self) -> int:
        """The running step, or the one that comes next."""
        return len(self.history) + 1

    def act(self, observation: Observation, screen: Screen | None = None) -> Action:
        """`screen` saves building the targets again, where the caller has them."""
        self._take_in(observation, screen)
        handlers: dict[State, Callable[[], Action | None]] = {
            State.CHOOSING: self._choose,
            State.BINDING: self._bind,
            State.SENT: self._receive,
            State.VERIFYING: self._verify,
            State.ADVANCING: self._advance,
            State.PLANNING: self._plan,
            State.CONCLUDING: self._conclude,
        }
        while self.state is not State.ENDED:
            if self.state is not State.SENT:  # A receipt is taken note of, however late it comes.
                if observation.budget.wall_seconds_remaining <= 0:
                    return self._stop("wall_time_limit", "The time limit was reached.")
                self._progress.failures.dismiss_made_good()
            if action := handlers[self.state]():
                return action
        return self._ending

    def release(self) -> None:
        """The task is over, whether it has ended or an error has cut it off."""
        for cursor in self._progress.cursors:
            cursor.release()

    def _take_in(self, observation: Observation, screen: Screen | None) -> None:
        self._observation = observation
        self._screen = screen or self._pipeline.call("targets", observation.view)
        self._progress.timer.tick(observation)
        for effect in self.effects.note(observation.last_receipt, self._screen):
            self._emit("effect", effect=unstructure(effect), of_step=self.effects.step_of(effect))

    # CHOOSING

    def _choose(self) -> Action | None:
        if self.agenda.at_end and (wait := self._flush_before_closing_steps()):
            return wait
        step = self.agenda.next(self.outputs)
        if step is None:
            self.state = State.PLANNING if self.agenda.needs_plan else State.CONCLUDING
            return None
        if len(self.history) >= self.max_steps and not step.closing:
            return self._stop("max_steps", f"The step limit ({self.max_steps}) was reached.")
        rounds = self.agenda.rounds
        items, no_column = loop_values(step, rounds)
        step, problem = fill(step, self.task, self.outputs | items, self._pipeline.context.secrets)
        self._turn_to(Attempt(self.step_number, step, rounds=rounds))
        return self._finish_step(Verdict("failed", no_column or problem)) if problem else None

    def _flush_before_closing_steps(self) -> Action | None:
        """Before the closing checks: leave the focused field, let delayed writes go out, and wait for their answers."""
        if self.in_field and not self.task.live:
            return self._leave_field()
        return self._wait_for_pending_effects(delayed_too=not self.task.live)

    # BINDING

    def _bind(self) -> Action | None:
        assert self.attempt
        if gave_up := self._end_if_effects_overdue(self.attempt):
            return gave_up
        if self.in_field and (self.attempt.step.traits.leaves_page or self.attempt.step.is_loop):
            return self._leave_field()
        if unresolved := selectors.unresolved(self.attempt.step, self._screen.view):
            return self._resolve(unresolved)
        if self.attempt.step.block and (wait := self._wait_to_settle(self.attempt)):
            return wait
        lost = self._find_items(self.attempt.step)
        situation = self._situation()
        attempt = self._binder.bind(situation, self.attempt, lost)
        if isinstance(attempt, NotReady):
            return self._wait_or_fail_step(attempt)
        compiled: Compiled = self._pipeline.call("compiler", ActionRequest(situation, attempt))
        if compiled.problem:
            return self._wait_or_fail_step(NotReady(compiled.problem))
        self.attempt = attempt
        if compiled.action or not attempt.step.observes:
            # Asked again, because only now is it known whether the target leads away from the page.
            awaited = awaited_by(attempt, self.effects, self._screen)
            if awaited and self._progress.timer.await_effects(awaited, attempt.step):
                return self._wait_or_fail_step(NotReady(f"{awaited[0].label} is still pending"))
        action = compiled.action
        if isinstance(action, GuiAction):
            action = with_blocked_writes(action, self.agenda, self.effects, self.history)
        self.attempt = evolve(attempt, action=action, receipt=None, before=self._screen.digest)
        if attempt.step.block == "each":
            self.state = State.ADVANCING
            return None
        if action is None:
            return self._judge(self.attempt)  # A step with nothing to send is bound anew each time that it waits.
        return self._send(self.attempt, situation)

    def _resolve(self, unresolved: tuple[str, ...]) -> Action | None:
        assert self.attempt
        problem = self._lacking({"selectors"}) or selectors.why_not_allowed(self.attempt.step, self.task)
        if problem:
            return self._finish_step(Verdict("failed", problem))
        return WaitAction(GLANCE_SECONDS, selectors=unresolved)

    def _send(self, attempt: Attempt, situation: Situation) -> Action | None:
        failure = "" if attempt.step.closing else self._progress.failures.why_not_act(attempt, self._screen)
        if failure:
            return self._finish_step(Verdict("failed", f"not carried out, because {failure}"))
        action = unstructure(attempt.action)
        if reason := self._refusal(attempt, situation):
            self._emit("refusal", reason=reason, action=action)
            return self._finish_step(Verdict("failed", f"refused: {reason}"), "refused")
        chosen = [record_of(candidate) for candidate in attempt.chosen]
        self._emit("action", source=attempt.step.source, chosen=chosen, ranked=attempt.ranked, action=action)
        self.effects.sending(attempt, self._screen)
        self._sent_on = self._screen
        self.state = State.SENT
        return attempt.action

    def _refusal(self, attempt: Attempt, situation: Situation) -> str:
        if isinstance(attempt.action, GuiAction):
            if attempt.action.hold_seconds > MAX_HOLD_SECONDS:
                return f"a button can be held down for {MAX_HOLD_SECONDS} seconds at most"
            if lacking := self._lacking(attempt.action.features):
                return lacking
        if earlier := self.agenda.step_repeated_by(attempt, self.history):
            return f"`{earlier.source}` was already delivered, and a repair may not repeat it"
        if self.agenda.repairing and self._is_in_other_item(attempt, situation):
            return "a repair may act only on the row whose turn it is. Write: in this row"
        refusal = self._pipeline.refusal(ActionRequest(situation, attempt))
        return (refusal.reason or "a guard gave no reason") if refusal else ""

    def _is_in_other_item(self, attempt: Attempt, situation: Situation) -> bool:
        cursors = (loop.cursor for loop in self.agenda.loops if loop.cursor and attempt.step.traits.may_write)
        return any(attempt.target and cursor.is_in_other_item(attempt.target, situation) for cursor in cursors)

    def _lacking(self, features: set[str]) -> str:
        lacking = features - self._pipeline.context.capabilities.features
        return f"the {self._pipeline.name_of('executor')} lacks the feature `{min(lacking)}`" if lacking else ""

    # SENT

    def _receive(self) -> Action | None:
        assert self.attempt
        receipt = self._observation.last_receipt
        attempt = self.attempt = evolve(self.attempt, receipt=receipt)
        if receipt is None or receipt.status == "lost":
            cause = f" ({receipt.message})" if receipt and receipt.message else ""
            return self._finish_step(Verdict("failed", f"it is not known whether this happened{cause}"), "receipt_lost")
        if receipt.status == "rejected":  # Nothing was done, so it is safe to try again.
            self.state = State.BINDING
            found_no_file = isinstance(attempt.action, CliAction) and attempt.action.probe is not None
            return self._wait_or_fail_step(NotReady(receipt.message, at_most=RETRY_SECONDS, refuted=found_no_file))
        self._note_delivery(attempt)
        if receipt.status == "failed":
            return self._finish_step(Verdict("failed", receipt.message))
        self.state = State.VERIFYING
        return None

    def _note_delivery(self, attempt: Attempt) -> None:
        progress = self._progress
        progress.screens.append((attempt.number, self._sent_on))
        progress.timer.restart()
        progress.agenda.on_delivered(attempt)
        if not (attempt.step.closing or attempt.step.observes):
            progress.plans_without_action = 0
        action = attempt.action
        if isinstance(action, GuiAction):
            keeps_focus = action.action_type in ("scroll", "hover", "press", "save") and "Enter" not in action.keys
            self.in_field = action.action_type == "type" or (self.in_field and keeps_focus)

    # VERIFYING

    def _verify(self) -> Action | None:
        assert self.attempt
        self._find_items(self.attempt.step)
        return self._end_if_effects_overdue(self.attempt) or self._judge(self.attempt)

    def _judge(self, attempt: Attempt) -> Action | None:
        situation = self._situation()
        if conditions.is_decided_now(attempt.step, situation):
            situation = evolve(situation, patient=False)
        verdict: Verdict = self._pipeline.call("verifier", VerifyRequest(situation, attempt))
        # Text may be drawn where the tree has none, so its absence from the tree settles nothing.
        not_in_tree = attempt.step.traits.searches_screen and (attempt.step.negated or not verdict.passed)
        if not_in_tree and (grounded := self._binder.ground(situation, attempt.step.text)):
            verdict = self._pipeline.call("verifier", VerifyRequest(grounded, attempt))
        if sweep := self._binder.sweep(situation, attempt, verdict.sweep):
            return self._wait_or_fail_step(sweep)
        if attempt.step.is_condition and (doubt := conditions.why_not_certain(attempt, verdict, situation)):
            return self._wait_or_fail_step(NotReady(doubt))
        if verdict.outcome == "pending":
            return self._wait_or_fail_step(NotReady(verdict.evidence, refuted=verdict.refuted))
        if attempt.step.is_condition and verdict.passed:
            return self._branch(verdict, holds=True)
        if verdict.follow_up and verdict.passed:
            step = self._vocabulary.define(evolve(verdict.follow_up, author=attempt.step.author))
            self._turn_to(Attempt(attempt.number, step, earlier=attempt, rounds=attempt.rounds))
            return None
        return self._finish_step(verdict)

    def _branch(self, verdict: Verdict, holds: bool) -> Action | None:
        """Go into the block of a condition that has been decided, or past it."""
        assert self.attempt
        program = self.agenda.program
        if holds == self.attempt.step.is_loop:
            program.skip_block()
        elif self.attempt.step.is_loop:
            situation = self._situation()
            if problem := program.loops[-1].why_not_repeat(situation):
                return self._finish_step(Verdict("failed", f"{verdict.evidence}: {problem}"), final=True)
            program.loops[-1].begin_round(self.attempt.number, situation)
        return self._finish_step(evolve(verdict, evidence=f"{'yes' if holds else 'no'}: {verdict.evidence}"))

    # ADVANCING

    def _advance(self) -> Action | None:
        assert self.attempt
        attempt = self.attempt
        program = self.agenda.program
        loop = program.loops[-1]
        self.state = State.BINDING  # After a wait, the screen has to settle anew.
        if loop.rounds_begun and (problem := self._progress.failures.why_round_is_not_done(loop.round_began_at)):
            return self._finish_step(Verdict("failed", problem))
        situation = self._situation()
        outcome = self._ask_cursor(loop, StepRequest(situation, attempt, self._pipeline.context))
        if isinstance(outcome, Item):
            loop.begin_round(attempt.number, situation, outcome)
            self._progress.outputs.forget(loop.own_names)
            return self._finish_step(Verdict("achieved", outcome.label))
        if isinstance(outcome, Step):
            head = attempt.step
            implied = evolve(outcome, implied=True, author=head.author, line=head.line, file=head.file)
            program.again(after=self._vocabulary.define(implied))
            self._turn_to(None)
            return None
        if sweep := self._binder.sweep(situation, attempt, outcome.sweep):
            return self._wait_or_fail_step(sweep)
        if outcome.outcome == "pending":
            return self._wait_or_fail_step(NotReady(outcome.evidence))
        if outcome.passed:
            program.skip_block()
        # A repair cannot make a row's identity surer, and must not act on the row instead.
        return self._finish_step(outcome, final=self.agenda.from_user or loop.needs_user)

    def _ask_cursor(self, loop: Loop, request: StepRequest) -> Item | Step | Verdict:
        verb = request.step.definition
        if loop.cursor is None:
            is_outermost_of_plan = not (self.agenda.from_user or request.attempt.rounds)
            loop.cursor = verb.cursor(loop, self.agenda.earlier_loops if is_outermost_of_plan else ())
            self._progress.cursors.append(loop.cursor)
        answers = (Item, Step, Verdict)
        with self._pipeline.timed("loop"):
            outcome: Item | Step | Verdict = call_verb(verb, loop.cursor.advance, request, returns=answers)
        return outcome

    def _find_items(self, step: Step) -> Verdict | None:
        """Note on the screen what `this row` stands for. Returns the verdict on an item that was not found."""
        if not step.items:
            return None
        cursors = {loop.head.name: loop.cursor for loop in self.agenda.loops}
        with self._pipeline.timed("loop"):
            found = {name: cursor.locate(self._situation()) for name in step.items if (cursor := cursors.get(name))}
        ids = {THIS + name: node.id for name, node in found.items() if isinstance(node, Node)}
        if ids != self._screen.items:
            self._screen = evolve(self._screen, items=ids)
        return next((lost for lost in found.values() if isinstance(lost, Verdict)), None)

    # PLANNING

    def _plan(self) -> Action | None:
        if wait := self._wait_for_quiet_screen():
            return wait
        progress = self._progress
        if progress.plans_without_action >= MAX_PLANS_WITHOUT_ACTION:
            message = f"Three decisions in a row led to no action. {progress.failure_message}"
            return self._stop("no_action_limit", message)
        if self.agenda.lacks_requirements and "requirements" in self._pipeline.parts:
            self.agenda.require(self._pipeline.call("requirements", self.task))
        remaining = tuple(self.agenda.given)
        request = PlanRequest(self._situation(), progress.failure_message, self.agenda.repairing, remaining)
        return self._adopt(self._pipeline.call("planner", request))

    def _adopt(self, plan: Plan) -> Action:
        progress = self._progress
        plan = evolve(plan, action_proposals=tuple(map(self._vocabulary.define, plan.action_proposals)))
        if plan.task_status == "failed":
            reason = progress.last_failure.reason if progress.last_failure else "step_failed"
            return self._stop(reason, ". ".join(filter(None, (progress.failure_message, plan.reason))))
        self._emit("plan", plan=plan, repairing=self.agenda.repairing)
        if plan.task_status == "infeasible":
            return self._stop("infeasible", plan.reason)
        self.agenda.adopt(plan, one_action=self._options.execution_mode == "step", steps_run=len(self.history))
        progress.failures.on_plan()
        progress.outputs.keep(plan.outputs)
        progress.plans_without_action += 1
        progress.last_failure = None
        self._turn_to(None)
        return WaitAction(0)  # Planning takes long enough for the screen to have moved on.

    # CONCLUDING

    def _conclude(self) -> Action | None:
        if wait := self._wait_for_quiet_screen():
            return wait
        progress = self._progress
        verdict = self._final_verdict()
        checks = {check.id: check.met for check in verdict.requirement_checks}
        unmet = [requirement.text for requirement in self.agenda.requirements if not checks.get(requirement.id)]
        done = verdict.outcome == "achieved" and not unmet and all(checks.values())
        self._emit("verdict", done=done, verdict=verdict)
        if done:
            progress.outputs.keep(verdict.outputs)
            if verdict.typed is not None:
                progress.outputs.values = dict(verdict.typed)
            return self._end(FinishAction(self.outputs))
        message = f"The task is not done: {verdict.evidence or '; '.join(unmet)}"
        progress.last_failure = FailAction("check_failed", message)
        self.agenda.reopen()
        if verdict.plan and progress.plans_without_action < MAX_PLANS_WITHOUT_ACTION:
            return self._adopt(verdict.plan)
        self.state = State.CHOOSING
        return None

    def _final_verdict(self) -> Verdict:
        """No verifier can overrule the effects or the schema."""
        objection = self._progress.failures.why_not_done()
        if not objection and not self.task.live:
            objection = self._progress.failures.why_question_blocks_done()
        if objection:
            return Verdict("failed", objection)
        verdict: Verdict = self._pipeline.call("verifier", VerifyRequest(self._situation(), None))
        if self.task.schema is None or verdict.outcome != "achieved":
            return verdict
        typed = {**verdict.outputs, **self.outputs} if verdict.typed is None else verdict.typed
        problem = mismatch(typed, self.task.schema)
        return Verdict("failed", problem) if problem else evolve(verdict, typed=typed)

    # Waiting, in any state

    def _wait_or_fail_step(self, not_ready: NotReady) -> Action | None:
        """Wait and stay in this state or, once the step's time has run out, fail it."""
        assert self.attempt
        step = self.attempt.step
        if not_ready.request:
            if not_ready.request.is_new and self._situation().patient:
                self._progress.timer.restart()
            return not_ready.request.action
        if conditions.is_false(step, not_ready, self._situation()):
            return self._branch(Verdict("skipped", not_ready.problem), holds=False)
        wait = self._progress.timer.wait(step, self.agenda.running_a_plan, not_ready.looking_for, not_ready.at_most)
        if wait:
            return wait
        has_acted = self.attempt.first.delivered and not step.observes
        may_skip = step.optional and not not_ready.tied and not has_acted
        problem = f"{conditions.UNDECIDED}: {not_ready.problem}" if step.is_condition else not_ready.problem
        return self._finish_step(Verdict("skipped" if may_skip else "failed", problem))

    def _wait_to_settle(self, attempt: Attempt) -> Action | None:
        """What a block does must not be chosen on a screen that is about to change."""
        # A `for each` has chosen its items, so it need not sit out every toast between its rounds.
        has_chosen = attempt.step.block == "each" and self.agenda.program.loops[-1].rounds_begun > 0
        if (self._screen.view.busy and not has_chosen) or awaited_by(attempt, self.effects, self._screen):
            return self._progress.timer.wait(attempt.step)
        return None

    def _end_if_effects_overdue(self, attempt: Attempt) -> Action | None:
        """Stop the step's clock while the effects that it waits for are pending. Ends the run if they are overdue."""
        awaited = awaited_by(attempt, self.effects, self._screen)
        return None if self._progress.timer.await_effects(awaited, attempt.step) else self._end_on_overdue(awaited)

    def _wait_for_pending_effects(self, delayed_too: bool) -> Action | None:
        pending = pending_effects(self.effects, self._screen, delayed_too)
        if not self._progress.timer.await_effects(pending):
            return self._end_on_overdue(pending)
        return self._progress.timer.wait(None) if pending else None

    def _wait_for_quiet_screen(self) -> Action | None:
        """A plan or a final verdict must not rest on a screen that is about to change."""
        # A repair must know of every write so far, the delayed ones too.
        if wait := self._wait_for_pending_effects(delayed_too=self.agenda.repairing is not None):
            return wait
        last = self.history[-1] if self.history else None
        has_waited = last is not None and (last.step.observes or not (last.verdict and last.verdict.passed))
        if self._screen.view.busy and not has_waited:
            return self._progress.timer.wait(None)
        return None

    def _leave_field(self) -> Action:
        self.in_field = False
        return WaitAction(GLANCE_SECONDS, leave_field=True)

    def _end_on_overdue(self, pending: list[Effect]) -> Action:
        """No repair is tried, since it would act on the same unfinished screen."""
        self.effects.dismiss([effect.id for effect in pending])  # The next task of a live session must not hang too.
        seconds = self._progress.timer.effect_timeout(self.attempt.step if self.attempt else None)
        late = f"{pending[0].label} was still pending after {seconds:g} s"
        message = f"{late}. If the app needs longer, raise session.effect_seconds"
        if not self.attempt:
            earlier = self._progress.last_failure or FailAction("check_failed")
            return self._stop(
                earlier.reason, ". ".join(filter(None, (earlier.message, f"The task is not done: {message}")))
            )
        self._finish_step(Verdict("failed", message))
        assert self._progress.last_failure
        return self._end(self._progress.last_failure)

    # Leaving a step, and the task

    def _turn_to(self, attempt: Attempt | None) -> None:
        self.attempt = attempt
        self.state = State.BINDING if attempt else State.CHOOSING
        self._progress.timer.restart()

    def _finish_step(self, verdict: Verdict, reason: StopReason = "step_failed", final: bool = False) -> Action | None:
        """Put the running step into the history. Returns the ending, if it failed beyond repair or is `final`."""
        assert self.attempt
        progress = self._progress
        if self.attempt.first.step.implied:  # What it has read is only for its loop.
            verdict = evolve(verdict, outputs={})
        attempt = evolve(self.attempt, verdict=verdict)
        if verdict.passed:
            progress.outputs.keep(verdict.outputs, Origin.USER if self.agenda.from_user else Origin.SCREEN)
            progress.failures.on_step_passed(attempt, given=self.agenda.from_user)
        self._emit("step", attempt=attempt)
        progress.history.append(attempt)
        if verdict.outcome == "skipped" and not attempt.step.block:
            self.agenda.on_step_skipped(attempt.first.step)
        if verdict.passed and self.agenda.program.loops and not self._options.max_steps:
            self.max_steps += 1  # A loop has bounds of its own.
        self._turn_to(None)
        return None if verdict.passed else self._note_failure(attempt, verdict.evidence, reason, final)

    def _note_failure(self, attempt: Attempt, evidence: str, reason: StopReason, final: bool) -> Action | None:
        step = attempt.first.step
        if step.closing and reason == "step_failed":
            reason = "check_failed"
        where = f"Step {attempt.number} ({step.where})" if step.line else f"Step {attempt.number}"
        where += "".join(f", in {round.label}," for round in attempt.rounds[-1:])
        failure = FailAction(reason, f"{where} failed: {step.source}: {evidence}")
        self._progress.last_failure = failure
        may_repair = self.agenda.on_step_failed(attempt) and not final
        if not may_repair or reason == "receipt_lost" or (reason == "refused" and step.author == "user"):
            return self._end(failure)
        return None

    def _stop(self, reason: StopReason, message: str) -> Action:
        if self.attempt:
            self._finish_step(Verdict("failed", message))
        return self._end(FailAction(reason, message))

    def _end(self, ending: FinishAction | FailAction) -> Action:
        if isinstance(ending, FailAction):
            ending = evolve(ending, message=ending.message.strip())
        for cursor in self._progress.cursors:
            cursor.close(self._situation(), is_done=isinstance(ending, FinishAction))
        self._ending = ending
        self.state = State.ENDED
        return ending

    def _situation(self) -> Situation:
        progress = self._progress
        step = self.attempt.step if self.attempt else None
        return Situation(
            self.task,
            self._observation,
            self._screen,
            progress.history,
            self.agenda.requirements,
            self.agenda.plan,
            self.outputs,
            previous=progress.screens[-1][1] if progress.screens else None,
            patient=progress.timer.seconds_left(step, self.agenda.running_a_plan) > 0,
            seen=progress.screens,
            effects=progress.effects,
            earlier=progress.earlier,
            planned_at=self.agenda.planned_at,
            rounds=self.agenda.rounds,
        )
