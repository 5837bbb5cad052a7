"""`expect file "out.csv"`"""

from attrs import evolve

from tandem_actions.verifier.verdicts import by_receipt
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import CliAction
from tandem_core.stages import Compiled
from tandem_core.traits import EXPECTS
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.wording import require_text


class ExpectFile(Verb[None]):
    name = "expect_file"
    english = ("<expect> [the] file {text:word} [<exists>]",)
    chinese = ("<expect> 文件 {text:word} [<exists>]",)
    synonyms = {"exists": "exists|to exist|存在"}
    examples = ('expect file "out.csv"',)
    traits = evolve(EXPECTS, text="path")

    def build(self, step: Step, match: Match) -> Step:
        return require_text(step)

    def compile(self, request: StepRequest) -> Compiled:
        return Compiled(CliAction("", probe=request.step.text))

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"expect file {quote(step.template or '')}"
