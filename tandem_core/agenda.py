"""Which step runs next, and what a plan or a failure does to the steps that are waiting."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence

from attrs import evolve

from tandem_core.blocks import outermost
from tandem_core.config import defaults
from tandem_core.decision import Attempt, Round
from tandem_core.loops import Loop
from tandem_core.plan import Plan, Step
from tandem_core.program import Program
from tandem_core.task import Requirement, Task

MAX_FAILURES = 3


class Agenda:
    """A plan's steps run first, then the rest of the user's, then the probes and checks that precede "done".

    When a step of the user's fails, it is `repairing` until a plan has stood in for it. Its steps then run as any
    plan's do, and the user's next step ends the repair.
    """

    def __init__(
        self, task: Task, given: Iterable[Step] = (), requirements: Iterable[Requirement] | None = None
    ) -> None:
        self.task = task
        self.given = Program(given)
        self.requirements = tuple(requirements or ())
        self.lacks_requirements = requirements is None
        """Neither the caller nor a component has listed them yet."""
        self.plan: Plan | None = None
        self.needs_plan = not self.given
        """Once the plan's steps have run, the planner is asked for more."""
        self.repairing: Step | None = None
        """The user's step that has failed."""
        self.failed_at = 0
        """The number of the attempt at which that step failed."""
        self.repairs: dict[int, Step] = {}
        """For each step that was sent in a repair, by its number, the user's step that it stood for."""
        self.planned = Program()
        self.planned_at = 0
        """How many steps had run when the plan was made."""
        self.earlier_loops: list[Loop] = []
        """The outermost loops of the plans before this one."""
        self._closing: deque[Step] | None = None
        """None until all other steps have run."""
        self._from_user: Step | None = None
        """The running step, if it is one of the user's."""
        self._failures: Counter[tuple[Step, tuple[Round, ...]]] = Counter()
        self._delivered: dict[object, Attempt] = {}
        """What a repair may not do again, by its signature."""

    @property
    def program(self) -> Program:
        """The one that the running step was taken from."""
        return self.given if self._from_user else self.planned

    @property
    def loops(self) -> list[Loop]:
        """Those that are in a round, the outermost first. A repair runs inside the user's."""
        return [loop for loop in (*self.given.loops, *self.planned.loops) if loop.round]

    @property
    def rounds(self) -> tuple[Round, ...]:
        return tuple(loop.round for loop in self.loops if loop.round)

    @property
    def running_a_plan(self) -> bool:
        return self._from_user is None and self._closing is None

    @property
    def from_user(self) -> bool:
        return self._from_user is not None

    @property
    def at_end(self) -> bool:
        """Whether only the closing checks and the final verdict are left."""
        return not (self.planned or self.needs_plan or self.given or self._closing is not None)

    @property
    def serving(self) -> Step | None:
        """The user's step that is running or being repaired."""
        return self._from_user or self.repairing

    def next(self, outputs: Iterable[str]) -> Step | None:
        """None means that it is the planner's turn if `needs_plan`, and otherwise time for the final verdict."""
        self._from_user = None
        if self.planned or self.needs_plan:
            return self.planned.take() if self.planned else None
        if self.repairing:
            if self.repairing.name and self.repairing.name not in outputs:
                self.given.again()
            self.repairing = None
            self._delivered = {key: past for key, past in self._delivered.items() if past.step.author == "user"}
        if self.given:
            self._from_user = self.given.take()
            return self._from_user
        if self._closing is None:
            self._closing = deque(self._closing_steps())
        return self._closing.popleft() if self._closing else None

    def _closing_steps(self) -> Iterable[Step]:
        verbs = defaults()["verbs"]
        for path in dict.fromkeys(r.output_path for r in self.requirements if r.output_path):
            author = "model" if self.plan and self.plan.requirements else self.task.author
            yield Step(verbs["expects_file"], f'expect file "{path}"', template=path, author=author, closing=True)
        for check in self.task.checks:
            yield Step(
                verbs["runs_check"], f"check: {check.command}", template=check.command, check=check, closing=True
            )

    def require(self, requirements: tuple[Requirement, ...]) -> None:
        self.requirements = requirements
        self.lacks_requirements = False

    def adopt(self, plan: Plan, one_action: bool, steps_run: int = 0) -> None:
        self.planned_at = steps_run
        # Whatever a planner says of itself, its steps never carry the user's authority.
        steps = [evolve(step, author="model", closing=False) for step in plan.action_proposals]
        kept = outermost(steps)[0] if one_action and steps else steps
        self.requirements = self.requirements or plan.requirements
        self.plan = evolve(plan, requirements=plan.requirements or (self.plan.requirements if self.plan else ()))
        self._replace_plan(kept)
        self._closing = None
        self.needs_plan = not plan.done or len(kept) < len(steps)

    def reopen(self) -> None:
        self._replace_plan(())
        self._closing = None
        self.needs_plan = True

    def _replace_plan(self, steps: Iterable[Step]) -> None:
        self.earlier_loops += [*self.planned.past_loops, *self.planned.loops[:1]]
        self.planned = Program(steps)

    def on_step_failed(self, attempt: Attempt) -> bool:
        """Note a failure, and say whether a planner may try to get round it."""
        self.reopen()
        step = self._from_user
        if step is None:
            return True
        self.repairing = step
        self.failed_at = attempt.number
        self._failures[step, attempt.rounds] += 1
        if step.traits.asserts or step.block:
            self.given.again()
        # The user's own command has run and failed. Anything in its place would be a weaker test.
        is_final = step.traits.runs_command and attempt.delivered
        return self._failures[step, attempt.rounds] < MAX_FAILURES and not is_final

    def on_step_skipped(self, step: Step) -> None:
        if not step.skipped_with_previous:
            self.program.skip_rest_of_sentence()

    def on_delivered(self, attempt: Attempt) -> None:
        if self.repairing and not self._from_user:
            self.repairs[attempt.number] = self.repairing
        if (self._from_user or self.repairing) and not attempt.step.traits.may_repeat:
            step = evolve(attempt.step, author="user" if self._from_user else "model")
            self._delivered[_signature(attempt)] = evolve(attempt, step=step)

    def step_repeated_by(self, attempt: Attempt, history: Sequence[Attempt]) -> Step | None:
        """The delivered step that this repair would do a second time, unless the user wrote it twice."""
        past = self._delivered.get(_signature(attempt))
        if past is None or self.repairing is None:
            return None
        earlier = past.step
        if past.in_other_round(attempt):
            # Each round may use the same dialog or form. A control in another round's row is that row's.
            return earlier if earlier.items else None
        if earlier.author == "user" and earlier.source == self.repairing.source:
            failure = next(a for a in reversed(history) if a.first.step.source == earlier.source)
            return earlier if failure.delivered else None
        return earlier


def _signature(attempt: Attempt) -> object:
    step = attempt.step
    targets = tuple((c.target.role, c.target.name or c.target.id, c.context) for c in attempt.chosen)
    return step.traits.counts_as or step.verb, targets, step.details
