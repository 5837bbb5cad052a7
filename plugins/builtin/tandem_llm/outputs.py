"""The outputs in a model's last word: checked against what the run has shown, and typed by the task's schema."""

from typing import Any

from attrs import evolve

from tandem_actions.typed import Ambiguous, typed_outputs
from tandem_core.decision import Verdict
from tandem_core.plan import Plan
from tandem_core.schema import Mismatch, mismatch
from tandem_core.stages import Situation
from tandem_llm.replies import BadReply, Reply, field
from tandem_llm.sources import unseen_values

NAMED_VALUES = 5


def with_outputs(verdict: Verdict, reply: Reply, situation: Situation) -> Verdict:
    """`reply` is empty where the model may give no outputs."""
    schema = situation.task.schema
    said = reply.get("outputs", reply.get("answer"))
    named = said if isinstance(said, dict) else {"answer": said}
    # What a step has read comes before the model's word.
    outputs = {name: value for name, value in named.items() if name not in situation.outputs}
    outputs = {name: value for name, value in outputs.items() if value is not None or (schema and named is said)}
    derived = field(reply, "derived", dict[str, Any]())
    if unseen := unseen_values(outputs, derived, situation):
        raise BadReply(
            f"No screen has shown {'; '.join(unseen[:NAMED_VALUES])}. Copy each value as a text, exactly as it is "
            'shown. If you worked one out, or saw it only in a picture, add "derived": {"its field": "how"}.'
        )
    notes = [f"The model worked out {name}: {how}" for name, how in derived.items()]
    verdict = evolve(verdict, outputs=outputs, evidence=". ".join([verdict.evidence, *notes]))
    if schema is None:
        return verdict
    try:
        typed = typed_outputs({**situation.outputs, **outputs}, schema)
        if problem := mismatch(typed, schema):
            raise Mismatch(problem)
    except Mismatch as error:
        if not reply or isinstance(error, Ambiguous):  # To ask again would be to ask for a guess.
            return Verdict("failed", str(error), plan=Plan(task_status="failed"))
        raise BadReply(f'{error}. If the value is nowhere to be had, the outcome is not "achieved".') from error
    return evolve(verdict, typed=typed)
