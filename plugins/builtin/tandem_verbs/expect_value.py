"""`expect Total has "42"`, `expect Total is "42"` and `expect page url has "/done"`"""

from collections.abc import Sequence
from enum import Enum

from attrs import evolve, frozen

from tandem_actions.screen.layout import content, has_children
from tandem_actions.screen.reading import Reading, passages, text_of
from tandem_actions.screen.sections import titled_by
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, STILL_WORKING, achieved_if, is_busy
from tandem_actions.words.text import affirms, holds, mentions
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.protocol import Node, View
from tandem_core.screen import Screen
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
    inside: bool = False
    """The target may be a title, and the text stand anywhere under it."""


class ExpectValue(Verb[Comparison]):
    name = "expect_value"
    english = (
        "<expect> <page> (<has>|(whole: <is>)) {text:quoted}",
        "<expect> {target} <has> [[the] (text|value)] {text:quoted}",
        "<expect> {target} <has> {text:figure}",
        "<expect> {target} (whole: <is>) {text:quoted}",
        "<expect> [negated: no] {text:quoted} (inside: in) {target:rest}",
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
        return evolve(step, payload=Comparison(whole, page, "inside" in match))

    def is_about_address(self, step: Step) -> bool:
        return self.payload_of(step).page is PagePart.URL

    def verify(self, request: StepRequest) -> Verdict:
        attempt = request.attempt
        situation = request.situation
        negated = request.step.negated
        wanted = request.shown_text
        comparison = self.payload_of(request.step)
        reading = Reading(comparison.page.of(request.screen.view)) if comparison.page else read_target(request)
        if section := self._section(request):
            reading = _with_section(reading, section, request.screen)
        if reading is None:
            return no_value(attempt)
        value = reading.text
        partial = partial_reading(reading, situation)
        may_be_absent = (negated or request.step.is_condition) and not mentions(value, wanted)
        if partial and (comparison.whole or may_be_absent):
            return partial
        found = holds(value, wanted)
        if not found and not comparison.whole:
            found = mentions(value, wanted) if negated else affirms(_by_passages(value, section, request), wanted)
        passed = found != negated
        if passed and is_busy(situation) and (negated or is_unchanged(attempt, situation)):
            return STILL_WORKING
        if passed and negated and request.screen.view.busy:
            return ABSENT_SO_FAR
        verdict = achieved_if(passed, f'it has "{value[:QUOTED_CHARACTERS]}"')
        return evolve(verdict, sweep=partial.sweep) if partial and not found else verdict

    def _section(self, request: StepRequest) -> Sequence[Node]:
        """What stands under a target that is a title. A text is not absent just because the first line lacks it."""
        comparison = self.payload_of(request.step)
        means_section = comparison.inside or (request.step.negated and not comparison.whole)
        title = request.attempt.target
        return titled_by(title, request.screen) if title and means_section else ()

    def render(self, step: Step, target: str, destination: str) -> str:
        comparison = self.payload_of(step)
        subject = f"page {comparison.page.value}" if comparison.page else target
        if comparison.inside:
            return f"expect {'no ' if step.negated else ''}{quote(step.template or '')} in {subject}"
        if comparison.whole:
            relation = "is not" if step.negated else "is"
        else:
            relation = "does not have" if step.negated else "has"
        return f"expect {subject} {relation} {quote(step.template or '')}"


def _with_section(own: Reading | None, section: Sequence[Node], screen: Screen) -> Reading:
    text = text_of(section, screen)
    sources = tuple(node for node in section if "incomplete" in node.states)
    if own is None:
        return Reading(text, sources)
    return Reading(text if own.text in text else f"{own.text}\n{text}", (*own.sources, *sources))


def _by_passages(value: str, section: Sequence[Node], request: StepRequest) -> str:
    """Where the value is all the text in a box or a section, that text with its paragraphs kept apart."""
    node = request.attempt.target
    screen = request.screen
    if node is None or "\n" in request.shown_text.strip():
        return value
    if section and value == text_of(section, screen):
        return passages(screen, among=section)
    if has_children(node, screen) and value == content(node, screen):
        return passages(screen, among=screen.descendants(node))
    return value
