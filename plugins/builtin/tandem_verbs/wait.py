"""`wait 2 seconds`"""

from attrs import evolve

from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import StepRequest, Verb


class Wait(Verb[None]):
    name = "wait"
    english = ("(wait|sleep|pause) [for] <duration>",)
    chinese = ("等待 <duration>",)
    synonyms = {
        "duration": "{text:number} [<seconds>] | {text:number}<seconds>",
        "seconds": "s|sec|secs|second|seconds|秒|秒钟",
    }
    examples = ("wait 2 seconds",)
    prompt = "wait 2 seconds"
    traits = evolve(REPEATABLE, may_write=False, pauses=True)

    def verify(self, request: StepRequest) -> Verdict:
        return Verdict("pending" if request.situation.patient else "achieved")

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"wait {step.template} seconds"
