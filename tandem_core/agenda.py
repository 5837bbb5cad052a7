"""Which step runs next, and what a plan or a failure does to the steps that are waiting."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence

from attrs import evolve

from tandem_core.config import defaults
from tandem_core.decision import Attempt
from tandem_core.plan import Plan, Step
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
        self.given = deque(given)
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
        self._planned: deque[Step] = deque()
        self._closing: deque[Step] | None = None
        """None until all other steps have run."""
        self._from_user: Step | None = None
        """The running step, if it is one of the user's."""
        self._failures: Counter[Step] = Counter()
        self._delivered: dict[object, Step] = {}
        """The steps that a repair may not do again, by their signature."""

    @property
    def running_a_plan(self) -> bool:
        return self._from_user is None and self._closing is None

    @property
    def from_user(self) -> bool:
        return self._from_user is not None

    @property
    def at_end(self) -> bool:
        """Whether only the closing checks and the final verdict are left."""
        return not (self._planned or self.needs_plan or self.given or self._closing is not None)

    @property
    def serving(self) -> Step | None:
        """The user's step that is running or being repaired."""
        return self._from_user or self.repairing

    def next(self, outputs: Iterable[str]) -> Step | None:
        """None means that it is the planner's turn if `needs_plan`, and otherwise time for the final verdict."""
        self._from_user = None
        if self._planned or self.needs_plan:
            return self._planned.popleft() if self._planned else None
        if self.repairing:
            if self.repairing.name and self.repairing.name not in outputs:
                self.given.appendleft(self.repairing)
            self.repairing = None
            self._delivered = {key: step for key, step in self._delivered.items() if step.author == "user"}
        if self.given:
            self._from_user = self.given.popleft()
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

    def adopt(self, plan: Plan, one_action: bool) -> None:
        # Whatever a planner says of itself, its steps never carry the user's authority.
        steps = [evolve(step, author="model", closing=False) for step in plan.action_proposals]
        kept = steps[:1] if one_action else steps
        self.requirements = self.requirements or plan.requirements
        self.plan = evolve(plan, requirements=plan.requirements or (self.plan.requirements if self.plan else ()))
        self._planned = deque(kept)
        self._closing = None
        self.needs_plan = not plan.done or len(kept) < len(steps)

    def reopen(self) -> None:
        self._planned.clear()
        self._closing = None
        self.needs_plan = True

    def on_step_failed(self, attempt: Attempt) -> bool:
        """Note a failure, and say whether a planner may try to get round it."""
        self.reopen()
        step = self._from_user
        if step is None:
            return True
        self.repairing = step
        self.failed_at = attempt.number
        self._failures[step] += 1
        if step.traits.asserts:
            self.given.appendleft(step)
        # The user's own command has run and failed. Anything in its place would be a weaker test.
        return self._failures[step] < MAX_FAILURES and not (step.traits.runs_command and attempt.delivered)

    def on_step_skipped(self, step: Step) -> None:
        waiting = self.given if self._from_user else self._planned
        while waiting and waiting[0].skipped_with_previous and not step.skipped_with_previous:
            waiting.popleft()

    def on_delivered(self, attempt: Attempt) -> None:
        if self.repairing and not self._from_user:
            self.repairs[attempt.number] = self.repairing
        if (self._from_user or self.repairing) and not attempt.step.traits.may_repeat:
            self._delivered[_signature(attempt)] = evolve(attempt.step, author="user" if self._from_user else "model")

    def step_repeated_by(self, attempt: Attempt, history: Sequence[Attempt]) -> Step | None:
        """The delivered step that this repair would do a second time, unless the user wrote it twice."""
        earlier = self._delivered.get(_signature(attempt)) if self.repairing else None
        if earlier and self.repairing and earlier.author == "user" and earlier.source == self.repairing.source:
            failure = next(a for a in reversed(history) if a.first.step.source == earlier.source)
            return earlier if failure.delivered else None
        return earlier


def _signature(attempt: Attempt) -> object:
    step = attempt.step
    targets = tuple((c.target.role, c.target.name or c.target.id, c.context) for c in attempt.chosen)
    return step.traits.counts_as or step.verb, targets, step.details
