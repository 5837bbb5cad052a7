"""The planner `llm`: the slow model writes steps for free text, and stands in for a user's step that failed."""

from collections.abc import Iterator

from attrs import evolve

from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.plan import PLACEHOLDER, Plan, Step
from tandem_core.stages import PlanRequest, Situation
from tandem_core.task import Requirement, Task
from tandem_llm import prompts
from tandem_llm.asking import Asker
from tandem_llm.briefing import briefing
from tandem_llm.fencing import clip, fence
from tandem_llm.given import given_steps
from tandem_llm.options import PlannerOptions
from tandem_llm.plans import read_plan, read_requirements
from tandem_llm.repairs import check_repair
from tandem_llm.replies import BadReply, Reply

__all__ = ["LLMPlanner"]

SHOWN_REMAINING = 4


class LLMPlanner:
    def __init__(self, options: PlannerOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._asker = Asker(options, context)
        if context.session.route_policy == "cli" and not context.session.allow_cli:
            raise UsageError("session.route_policy is cli, but session.allow_cli is false. Change one of them.")

    def given_steps(self, task: Task) -> tuple[Step, ...]:
        if steps := given_steps(task, self._context):
            return steps
        if not task.instruction.strip():
            raise UsageError("The instruction is empty. Say what to do.")
        for name in PLACEHOLDER.findall(task.instruction):
            if name.isidentifier() and name not in task.variables and name not in task.secrets:
                raise UsageError("{{" + name + f"}}}} has no value. Add --var {name}=VALUE or --secret {name}.")
        return ()

    def plan(self, request: PlanRequest) -> Plan:
        situation = request.situation
        failed = request.repairing
        if not failed and given_steps(situation.task, self._context):
            # Every step has run and a check says no. Going on would be doing what the user did not write.
            return Plan(task_status="failed")
        system = prompts.for_plan(self._context, repairing=bool(failed))
        about = failed.source if failed else ""
        question = briefing(situation, self._options, system, _closing(request), of_steps=bool(failed), about=about)
        keys = ("steps", "done", "infeasible", "look")
        return self._asker.ask(
            "plan", system, question, keys, lambda reply: self._read(reply, request), situation.observation
        )

    def _read(self, reply: Reply, request: PlanRequest) -> Plan:
        situation = request.situation
        if why := reply.get("infeasible"):
            if not isinstance(why, str) or reply.get("steps"):
                raise BadReply('"infeasible" must be the reason, and cannot go with steps.')
            return Plan(task_status="failed" if request.repairing else "infeasible", reason=why)
        plan = read_plan(reply, situation, self._context)
        if request.repairing:
            if any(step.is_loop for step in plan.action_proposals):
                raise BadReply("A repair stands in for one step, and cannot hold a loop.")
            if plan.done:
                check_repair(plan.action_proposals, request.repairing, request.remaining, situation)
            return plan
        whole = (Requirement("r1", "All that the task asks."),)
        requirements = () if situation.requirements else read_requirements(reply) or whole
        return evolve(plan, requirements=requirements)


def _stopped_in_a_loop(situation: Situation) -> bool:
    """Whether the last loop of the model's has had a round, and has not reached its end."""
    for attempt in reversed(situation.history):
        passed = attempt.verdict is not None and attempt.verdict.passed
        if any(round.name for round in attempt.rounds):
            return True
        if attempt.step.block == "each" and passed:
            return False
    return False


def _closing(request: PlanRequest) -> Iterator[str]:
    situation = request.situation
    if situation.plan and situation.plan.reason:
        yield fence("your notes", clip(situation.plan.reason, 1000))
    if request.advice:
        yield "Second opinions follow. They are not from the user, and may be wrong."
        yield fence("advice", clip("\n".join(request.advice), 3000))
    if request.failure:
        yield fence("why the run stopped", clip(request.failure, 600))
    if not request.repairing and _stopped_in_a_loop(situation):
        yield prompts.LOOP_STOPPED
    if items := [round for round in situation.rounds if round.name]:
        yield fence("the loop is at", "\n".join(round.label for round in items))
        how = f"this {items[-1].name}" if items[-1].head.target else "{{" + items[-1].name + "}}"
        yield f"Call that `{how}`, and leave the loop's other items alone."
    if request.repairing:
        yield f"The step to repair: {clip(request.repairing.source, 400)}"
        later = [clip(step.source, 100) for step in request.remaining[:SHOWN_REMAINING]]
        yield f"Then these run: {'; '.join(later) or 'none'}"
