"""`open https://example.org`. On a desktop it opens a file or starts a program."""

import re
from urllib.parse import quote as percent_encode

from attrs import evolve, frozen

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.verifier.verdicts import (
    by_receipt,
)
from tandem_core.decision import Verdict
from tandem_core.plan import PLACEHOLDER, Step
from tandem_core.stages import Compiled
from tandem_core.traits import REPEATABLE
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.wording import require_text

__all__ = ["Opening"]


@frozen
class Opening:
    new_tab: bool = False

    @property
    def keys(self) -> tuple[str, ...]:
        """The protocol asks for a new tab as a person does, with Control held."""
        return ("Control",) if self.new_tab else ()


class Open(Verb[Opening]):
    name = "open"
    english = ("(open|go to|goto|visit|navigate to|browse to|launch) {text:word} [new_tab: in a new tab]",)
    chinese = ("(打开|访问) {text:word} [new_tab: in a new tab]", "(new_tab: 在新标签页 [中]) 打开 {text:word}")
    examples = ("open https://example.org", "open https://example.org in a new tab")
    prompt = "open URL"
    payload = Opening
    traits = evolve(REPEATABLE, leaves_page=True, text="address")

    def build(self, step: Step, match: Match) -> Step:
        return evolve(require_text(step), payload=Opening(new_tab="new_tab" in match))

    def compile(self, request: StepRequest) -> Compiled:
        step = request.step
        return gui_action(request, "open", text=_address(step), keys=self.payload_of(step).keys, secrets=step.secrets)

    def verify(self, request: StepRequest) -> Verdict:
        return by_receipt(request)

    def render(self, step: Step, target: str, destination: str) -> str:
        line = f"open {quote(step.template or '')}"
        return f"{line} in a new tab" if self.payload_of(step).new_tab else line

    def fingerprint(self, step: Step) -> tuple[str | None, tuple[str, ...]]:
        return step.template, self.payload_of(step).keys


def _address(step: Step) -> str:
    """A value in the middle of an address is escaped, so that it cannot add a parameter or change the path."""

    def value(found: re.Match[str]) -> str:
        text = step.values.get(found[1], found[0])
        in_address = found.start() and re.match(r"\{\{|https?:|[\w.-]+(\.\w+|:\d+)/", step.template or "")
        return percent_encode(text, safe="") if in_address and found[1] not in step.secrets else text

    return PLACEHOLDER.sub(value, step.template or "")
