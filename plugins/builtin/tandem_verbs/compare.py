"""The conditions that `expect` does not have: `if Total is more than 100` and `if {{status}} is "Paid"`."""

from attrs import evolve, frozen

from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, achieved_if
from tandem_actions.words.quantities import Undecided
from tandem_core.conditions import UNDECIDED
from tandem_core.decision import Verdict
from tandem_core.plan import Step
from tandem_core.traits import EXPECTS, Traits
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.expect_value import Comparison, ExpectValue, PagePart
from tandem_verbs.looking import READING, no_value, partial_reading, read_target
from tandem_verbs.relations import ORDERINGS, Relation, is_so, notation, read_test, write_test


@frozen
class Test:
    relation: Relation = Relation.IS
    subject: str = ""
    """The `{{value}}` that is tested, where the step has no target."""


class Compare(Verb[Test]):
    """Only a condition: in an `expect`, these words have always been a text or a label to look for."""

    name = "compare"
    english = (
        "if {subject:placeholder} (relation: <any>) (text: <operand>)",
        "if <page> (relation: is|is not) {text:quoted}",
        "if {target} (relation: <ordering>) {text:longest}",
        "if {target} (relation: is|is not|为|是|等于|不等于) (text: {_:quoted}|{_:figure}|today|今天)",
    )
    synonyms = {
        **ExpectValue.synonyms,
        "any": notation(*Relation),
        "ordering": notation(*ORDERINGS),
        "operand": "{_:quoted}|{_:figure}|empty|blank|today|空|今天",
    }
    examples = ("if Total is more than 100; click Review; end",)
    payload = Test
    traits = evolve(EXPECTS, text="message")
    targeting = READING

    def traits_of(self, step: Step) -> Traits:
        # A value that was read earlier says nothing about the screen now.
        return self.traits if step.target else evolve(self.traits, needs_target=False)

    def build(self, step: Step, match: Match) -> Step:
        relation, operand = read_test(match, "relation", "text")
        if page := next((part for part in PagePart if part.value in match), None):
            negated = relation is Relation.IS_NOT
            return Step(ExpectValue.name, "", template=operand, payload=Comparison(True, page), negated=negated)
        return evolve(step, template=operand, payload=Test(relation, match.text("subject")))

    def verify(self, request: StepRequest) -> Verdict:
        test = self.payload_of(request.step)
        if request.step.secrets:
            return Verdict("failed", f"{UNDECIDED}: a secret cannot be compared")
        value = test.subject
        if request.step.target:
            reading = read_target(request)
            if reading is None:
                return no_value(request.attempt)
            if partial := partial_reading(reading, request.situation):
                return partial
            value = reading.text
        try:
            return achieved_if(is_so(value, test.relation, request.step.text), f'it is "{value[:QUOTED_CHARACTERS]}"')
        except Undecided as reason:
            may_change = request.step.target is not None
            return Verdict("pending", str(reason)) if may_change else Verdict("failed", f"{UNDECIDED}: {reason}")

    def render(self, step: Step, target: str, destination: str) -> str:
        test = self.payload_of(step)
        return f"if {target or test.subject} {write_test(test.relation, step.template or '')}"
