"""Whether an instruction is steps to run as they stand, or free text for the slow model."""

import re

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.task import Task
from tandem_steps.planner import StepsPlanner


def _only_a_program_says(step: Step, alone: bool) -> bool:
    """Prose such as "click the cheapest room" parses too, so that is no sign. Prose does not assert or bind names."""
    if step.block or step.file:
        return True
    if step.traits.asserts:
        return step.source.casefold().startswith("expect") or (not alone and bool(re.search('["“「]', step.source)))
    return step.name is not None


def given_steps(task: Task, context: Context) -> tuple[Step, ...]:
    if task.form == "text":
        return ()
    try:
        steps = StepsPlanner(None, context).given_steps(evolve(task, form="steps"))
    except UsageError:
        if task.form == "steps":
            raise
        return ()
    plain = task.form == "steps" or any(_only_a_program_says(step, len(steps) == 1) for step in steps)
    return steps if plain else ()
