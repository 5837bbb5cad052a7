"""`upload "a.pdf" to Attachment`"""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.screen import roles
from tandem_actions.verifier.verdicts import by_receipt
from tandem_actions.words.text import key
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import Compiled
from tandem_core.traits import Targeting, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote

__all__ = ["Files"]

_DROPS = re.compile(r"\b(?:drag|drop)\b|拖", re.IGNORECASE)
_OR = re.compile(r",? or |，?或者?", re.IGNORECASE)


@frozen
class Files:
    paths: tuple[str, ...] = ()


def _drop_zones(label: str, nodes: Sequence[Node], screen: Screen) -> Iterator[list[Node]]:
    """`Drop files here or click to browse` offers two ways to do one thing, and either names it.

    In an upload, the word "file" goes without saying.
    """
    yield [node for node in nodes if _DROPS.search(node.name) and key(label) in map(key, _OR.split(node.name))]
    yield [node for node in nodes if key(node.name) in (key(f"{label} file"), key(f"{label} files"))]


class Upload(Verb[Files]):
    name = "upload"
    english = ("(upload|attach) {paths:list} <to> {target}", "(upload|attach) {paths:word} (to|into) {target}")
    chinese = ("上传 {paths:list} <to> {target}",)
    synonyms = {"to": "to|into|in|as|with|到|至"}
    examples = ('upload "a.pdf" to Attachment',)
    prompt = 'upload "path" to T'
    payload = Files
    traits = Traits(presses=False, fills_form=True, text="path")
    targeting = Targeting(
        prefers=(lambda node: "file" in node.states, roles.operable, roles.anything),
        fixed_label=True,
        fallback=_drop_zones,
    )

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, payload=Files(match.texts("paths")))

    def accepts(self, node: Node) -> bool:
        if roles.operable(node):
            return "file" in node.states or not roles.takes_text(node)
        return node.role in ("text", "generic")  # A field's caption, or the words in a drop zone.

    def may_guess(self, step: Step, node: Node) -> bool:
        return roles.operable(node)

    def compile(self, request: StepRequest) -> Compiled:
        return gui_action(request, "upload", paths=self.payload_of(request.step).paths)

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"upload {', '.join(map(quote, self.payload_of(step).paths))} to {target}"
