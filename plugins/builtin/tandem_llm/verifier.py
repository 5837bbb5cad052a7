"""The verifier `llm`: the rules first, and the slow model where they cannot tell and for the last word."""

from typing import Any

from attrs import evolve

from tandem_core import registry
from tandem_core.component import close_component
from tandem_core.context import Context
from tandem_core.convert import structure
from tandem_core.decision import Attempt, RequirementCheck, Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import Plan, Step
from tandem_core.stages import Situation, Verifier, VerifyRequest
from tandem_llm import prompts
from tandem_llm.asking import Asker
from tandem_llm.briefing import briefing
from tandem_llm.fencing import fence
from tandem_llm.given import given_steps
from tandem_llm.options import VerifierOptions
from tandem_llm.outputs import with_outputs
from tandem_llm.plans import read_plan
from tandem_llm.replies import BadReply, Reply, field
from tandem_llm.trail import describe_step

KEYS = ("outcome", "look")


class LLMVerifier:
    def __init__(self, options: VerifierOptions, context: Context) -> None:
        self._options = options
        self._context = context
        self._asker = Asker(options, context)
        rules = registry.find("verifier", options.rules)
        if rules.options is VerifierOptions:
            raise UsageError(f"verifier.rules names {options.rules!r}, which needs rules itself. Name a rule verifier.")
        self._rules: Verifier = rules.build(
            structure(options.rule_options, rules.options, "verifier.rule_options"), context
        )

    def close(self) -> None:
        close_component(self._rules)

    def verify(self, request: VerifyRequest) -> Verdict:
        situation = request.situation
        attempt = request.attempt
        verdict = self._rules.verify(request)
        if attempt is None and verdict.outcome != "failed" and (situation.plan or situation.requirements):
            return self._conclude(situation)
        if attempt and self._needs_model(situation, attempt, verdict):
            return self._judge_step(situation, attempt, verdict)
        return verdict

    def _needs_model(self, situation: Situation, attempt: Attempt, verdict: Verdict) -> bool:
        """The model judges only a plan's own actions, and never overrules a rule that says no."""
        step = attempt.first.step
        planned = situation.plan.action_proposals if situation.plan and step.author == "model" else ()
        position = next((index for index, other in enumerate(planned) if other.source == step.source), None)
        if position is None or step.observes or not attempt.first.delivered or not verdict.passed or verdict.follow_up:
            return False
        if self._context.session.execution_mode == "step":
            return True
        # A click that showed nothing matters if the plan goes on to commit to it. Otherwise the next call sees it.
        focusing = attempt.target and {"editable", "selected", "checked"} & set(attempt.target.states)
        should_show = step.traits.submits and not step.traits.keyboard
        doubtful = verdict.outcome == "unconfirmed" and should_show and not focusing
        rest = planned[position + 1 :]
        # The tree seldom shows what happens to a graphic, so a series of such steps is judged once, at its end.
        drawing = rest and attempt.target and not attempt.target.name and _by_place(rest[0])
        return doubtful and not drawing and any(later.traits.presses or later.traits.runs_command for later in rest)

    def _judge_step(self, situation: Situation, attempt: Attempt, ruled: Verdict) -> Verdict:
        def read(reply: Reply) -> Verdict:
            outcome = _outcome(reply, "achieved", "failed", "unconfirmed")
            met = field(reply, "met", list[Any]())
            checks = tuple(RequirementCheck(r.id, r.id in met) for r in situation.requirements)
            evidence = field(reply, "evidence", "") or ruled.evidence
            return evolve(ruled, outcome=outcome, evidence=evidence, requirement_checks=checks)

        last = fence("the step to check", describe_step(evolve(attempt, verdict=ruled), 200, situation.effects))
        question = briefing(situation, self._options, prompts.STEP_VERDICT, [last])
        return self._asker.ask("verify", prompts.STEP_VERDICT, question, KEYS, read, situation.observation)

    def _conclude(self, situation: Situation) -> Verdict:
        """A call of its own, which sees the evidence and none of the planner's goals or notes."""
        of_steps = bool(given_steps(situation.task, self._context))

        def read(reply: Reply) -> Verdict:
            outcome = _outcome(reply, "achieved", "unfinished", "infeasible", "failed")
            checks = _checks(reply)
            unmet = [check for check in checks if not check.met]
            evidence = field(reply, "evidence", "") or "; ".join(c.evidence for c in unmet or checks if c.evidence)
            verdict = Verdict("failed", evidence, requirement_checks=checks)
            if outcome == "achieved" and not unmet:
                _require_proof(reply, verdict, situation)
                return with_outputs(evolve(verdict, outcome="achieved"), {} if of_steps else reply, situation)
            if outcome == "infeasible" and not of_steps:
                return evolve(verdict, plan=Plan(task_status="infeasible", reason=evidence))
            if reply.get("steps") and not of_steps:
                return evolve(verdict, plan=read_plan(reply, situation, self._context))
            return verdict

        system = prompts.for_verdict(self._context, repaired=of_steps)
        question = briefing(situation, self._options, system, of_steps=of_steps)
        return self._asker.ask("verify", system, question, KEYS, read, situation.observation)


def _by_place(step: Step) -> bool:
    return bool(step.destination or step.to or step.at) or bool(step.target and step.target.words.startswith("@"))


def _outcome(reply: Reply, *allowed: str) -> Any:
    outcome = field(reply, "outcome", "").strip().lower()
    if outcome not in allowed:
        raise BadReply(f'"outcome" must be one of {", ".join(allowed[:3])}.')
    return outcome


def _checks(reply: Reply) -> tuple[RequirementCheck, ...]:
    entries = field(reply, "checks", list[Any]())
    if not all(isinstance(entry, dict) and isinstance(entry.get("met"), bool) for entry in entries):
        raise BadReply('Each of "checks" must be an object with "id", "evidence", and "met" as true or false.')
    return tuple(RequirementCheck(str(e.get("id")), e["met"], field(e, "evidence", "")) for e in entries)


def _require_proof(reply: Reply, verdict: Verdict, situation: Situation) -> None:
    proven = {check.id for check in verdict.requirement_checks if check.evidence.strip()}
    if missing := [requirement.id for requirement in situation.requirements if requirement.id not in proven]:
        raise BadReply(f'"achieved" needs a check with evidence for {", ".join(missing)}.')
    if not verdict.evidence.strip():
        raise BadReply('"achieved" needs "evidence".')
    if reply.get("steps"):
        raise BadReply('"achieved" cannot go with further steps. If they are needed, it is "unfinished".')
