"""The keyless planner: it runs the steps that it is given and plans none of its own."""

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.plan import Plan, Step
from tandem_core.stages import PlanRequest
from tandem_core.task import Start, Task
from tandem_steps.includes import Includes
from tandem_steps.parser import NotAStep, parse
from tandem_steps.start import starting

ADD_A_MODEL = (
    "An instruction in plain words needs a slow model: add --slow-model NAME, for example "
    "--slow-model openai --set model.model=MODEL (with --set model.base_url=URL for a server of your own)."
)


class StepsPlanner:
    def __init__(self, options: object, context: Context) -> None:
        self._context = context

    def given_steps(self, task: Task) -> tuple[Step, ...]:
        if task.form == "text":
            raise UsageError(ADD_A_MODEL)
        try:
            known = (*task.variables, *task.secrets)
            includes = Includes(task, self._context)
            verbs = self._context.verbs
            steps = parse(task.instruction, verbs=verbs, known=known, author=task.author, includes=includes)
        except UsageError as error:
            advice = f" {ADD_A_MODEL}" if isinstance(error, NotAStep) and task.form == "auto" else ""
            raise UsageError(self._context.secrets.mask(f"{error}{advice}")) from None
        if not steps:
            raise UsageError("There are no steps to run.")
        return tuple(starting(steps, Start.written_in(task.instruction), task.start))

    def plan(self, request: PlanRequest) -> Plan:
        return Plan(task_status="failed")
