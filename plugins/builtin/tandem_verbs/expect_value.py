"""`expect Total has "42"`, `expect Total is "42"` and `expect page url has "/done"`"""

from enum import Enum

from attrs import evolve, frozen

from tandem_actions.screen.layout import content, has_children
from tandem_actions.screen.reading import Reading, passages
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, STILL_WORKING, achieved_if, is_busy
from tandem_actions.words.text import affirms, holds, mentions
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import View
from tandem_core.traits import EXPECTS
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.looking import ABSENT_SO_FAR, READING, is_unchanged, no_value, partial_reading, read_target
from tandem_verbs.wording import require_text


class PagePart(Enum):
    TITLE = "title"
    URL = "url"

    def of(self, view: View) -> str:
        return view.title if self is PagePart.TITLE else view.url


@frozen
class Comparison:
    whole: bool = False
    """The text must be all of the value, and not just stand in it."""
    page: PagePart | None = None
    """What is compared where the step has no target."""


class ExpectValue(Verb[Comparison]):
    name = "expect_value"
    english = (
        "<expect> <page> (<has>|(whole: <is>)) {text:quoted}",
        "<expect> {target} <has> [[the] (text|value)] {text:quoted}",
        "<expect> {target} <has> {text:figure}",
        "<expect> {target} (whole: <is>) {text:quoted}",
        "<expect> [negated: no] {text:quoted} in {target:rest}",
    )
    chinese = (
        "<expect> {target} [negated: 不|没] (包含|含有|有|显示) {text:quoted}",
        "<expect> {target} [negated: 不] (whole: 为|是|等于) {text:quoted}",
    )
    synonyms = {"page": "[the] ((title: page title)|(url: page url|page address|url))"}
    examples = ('expect Total has "42"', 'expect Total is "42"', 'expect page url has "/done"')
    payload = Comparison
    traits = evolve(EXPECTS, text="message")
    targeting = READING

    def build(self, step: Step, match: Match) -> Step:
        whole = "whole" in match
        if not whole:
            require_text(step)
        page = next((part for part in PagePart if part.value in match), None)
        return evolve(step, payload=Comparison(whole, page))

    def is_about_address(self, step: Step) -> bool:
        return self.payload_of(step).page is PagePart.URL

    def verify(self, request: StepRequest) -> Verdict:
        attempt = request.attempt
        situation = request.situation
        negated = request.step.negated
        wanted = request.shown_text
        comparison = self.payload_of(request.step)
        reading = Reading(comparison.page.of(request.screen.view)) if comparison.page else read_target(request)
        if reading is None:
            return no_value(attempt)
        value = reading.text
        may_be_absent = (negated or request.step.is_condition) and not mentions(value, wanted)
        needs_all = comparison.whole or may_be_absent
        if needs_all and (partial := partial_reading(reading, situation)):
            return partial
        found = holds(value, wanted)
        if not found and not comparison.whole:
            found = mentions(value, wanted) if negated else affirms(_by_passages(value, wanted, request), wanted)
        passed = found != negated
        if passed and is_busy(situation) and (negated or is_unchanged(attempt, situation)):
            return STILL_WORKING
        if passed and negated and request.screen.view.busy:
            return ABSENT_SO_FAR
        return achieved_if(passed, f'it has "{value[:QUOTED_CHARACTERS]}"')

    def render(self, step: Step, target: str, destination: str) -> str:
        comparison = self.payload_of(step)
        subject = f"page {comparison.page.value}" if comparison.page else target
        if comparison.whole:
            relation = "is not" if step.negated else "is"
        else:
            relation = "does not have" if step.negated else "has"
        return f"expect {subject} {relation} {quote(step.template or '')}"


def _by_passages(value: str, wanted: str, request: StepRequest) -> str:
    """Where the value is all the text in a box, that text with its paragraphs kept apart."""
    node = request.attempt.target
    screen = request.screen
    if node and "\n" not in wanted.strip() and has_children(node, screen) and value == content(node, screen):
        return passages(screen, inside=node)
    return value
