"""`download Export to "out.csv"`"""

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.writes import pressing_writes
from tandem_actions.verifier.verdicts import by_receipt
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.click import CLICKED
from tandem_verbs.upload import Files
from tandem_verbs.wording import part


class Download(Verb[Files]):
    name = "download"
    english = ("download {target} [<to> {paths:file}]",)
    chinese = ("下载 {target} [<to> {paths:file}]",)
    synonyms = {"to": "to|as|到|至|为"}
    examples = ('download Export to "out.csv"',)
    prompt = 'download T to "path"'
    payload = Files
    traits = Traits(submits=False, presses=False, text="path")
    targeting = Targeting(prefers=CLICKED)

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, payload=Files(match.texts("paths")))

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        return pressing_writes(node, screen)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "download", paths=self.payload_of(request.step).paths)

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        path = ", ".join(map(quote, self.payload_of(step).paths))
        return f"download {target}{part('to', path)}"
