"""`screenshot to "proof.png"`, `print to "receipt.pdf"` and `save login to "login.json"`"""

from pathlib import PurePath
from typing import ClassVar

from attrs import evolve

from tandem_actions.verifier.verdicts import STILL_WORKING, by_receipt, is_busy
from tandem_core.decision import Verdict
from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.protocol import GuiAction
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.wording import require_text


class _Save(Verb[None]):
    traits = evolve(REPEATABLE, may_write=False, text="path")
    content: ClassVar[str]
    """The action's `text`."""
    suffixes: ClassVar[tuple[str, ...]]
    written: ClassVar[str]

    def build(self, step: Step, match: Match) -> Step:
        path = require_text(step).template or ""
        if not path.endswith("}}") and PurePath(path).suffix.lower() not in self.suffixes:
            raise UsageError(f"the file's name must end in {' or '.join(self.suffixes)}")
        return step

    def compile(self, request: StepRequest) -> Compiled:
        if is_busy(request.situation):
            return Compiled(problem=STILL_WORKING.evidence)
        return Compiled(GuiAction("save", text=self.content, paths=(request.step.text,)))

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"{self.written} to {quote(step.template or '')}"


class Screenshot(_Save):
    name = "screenshot"
    english = ("[take|save] [a] screenshot (to|as) {text:file}",)
    chinese = ("(截图|截屏) [保存] (到|至|为) {text:file}",)
    examples = ('screenshot to "proof.png"',)
    prompt = 'screenshot to "path.png"'
    content = "screenshot"
    suffixes = (".png", ".jpg", ".jpeg")
    written = "screenshot"


class Print(_Save):
    name = "print"
    english = ("print [[the] page] (to|as) {text:file}",)
    chinese = ("打印 [页面] (到|至|为) {text:file}",)
    examples = ('print to "receipt.pdf"',)
    prompt = 'print to "path.pdf"'
    content = "pdf"
    suffixes = (".pdf",)
    written = "print"


class SaveLogin(_Save):
    name = "save_login"
    english = ("save [the] login (to|as) {text:file}",)
    chinese = ("保存 (登录状态|登录) (到|至|为) {text:file}",)
    examples = ('save login to "login.json"',)
    content = "login"
    suffixes = (".json",)
    written = "save login"
