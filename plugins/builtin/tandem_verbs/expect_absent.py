"""`expect no Delete button`. Negated, as in `expect the Save button is visible`, it expects the target to be there."""

from attrs import evolve

from tandem_actions.focus import incomplete
from tandem_actions.focus.matching import exact
from tandem_actions.screen.reading import shown_text
from tandem_actions.verifier.verdicts import achieved_if
from tandem_actions.words.text import mentions
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Step
from tandem_core.selectors import selection_of
from tandem_core.traits import EXPECTS, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_verbs.expect_text import ExpectText
from tandem_verbs.looking import absent, not_found, own_typing, says


class ExpectAbsent(Verb[None]):
    name = "expect_absent"
    english = (
        "<expect> (absent: no|not) {target:rest}",
        "<expect> <subject> (<is>|to) (<visible>|<hidden>)",
        "<expect> <subject> (appears|exists|(hidden: disappears))",
        "<expect> {target}",
    )
    chinese = ("<expect> {target} (<visible>|<hidden>)",)
    synonyms = {
        "visible": "visible|shown|displayed|present|appear|appears|exist|exists|可见|出现",
        "hidden": "(hidden: hidden|gone|absent|disappear|disappears|消失|不可见)",
    }
    examples = ("expect no Delete button", "expect the Save button is visible")
    traits = evolve(EXPECTS, needs_target=False)

    def build(self, step: Step, match: Match) -> Step:
        assert step.target
        if "absent" in match:
            return step
        is_gone = ("hidden" in match) != step.negated
        names_an_element = bool(step.target.selector) or any(
            query.role or query.scope or query.ref for query in step.target.readings
        )
        if match.is_quoted("target") or not names_an_element:
            return Step(ExpectText.name, "", template=step.target.words, negated=is_gone)
        return evolve(step, negated=not is_gone)

    def verify(self, request: StepRequest) -> Verdict:
        screen = request.screen
        phrase = request.step.target
        assert phrase
        if phrase.selector:
            return _by_selector(phrase, request)
        elements, _ = exact(phrase, Targeting(), screen.nodes, screen)
        there = f'"{phrase.words}" is on the screen'
        if request.step.negated:
            # The words may name an element ("the Save button") or be a text ("Welcome to the table").
            found = bool(elements) or says(screen, phrase.words, own_typing(request.situation))
            if found:
                return Verdict("achieved", there)
            until = incomplete.sought_label(phrase)
            sweep = None if request.situation.patient else incomplete.sweep_to_find(screen, phrase, until)
            return not_found(request.situation, f'"{phrase.words}" is not on the screen', sweep, phrase)
        if elements or _is_written(phrase, shown_text(screen)):
            return achieved_if(False, there)
        return absent(request.situation, phrase)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"expect {target} is visible" if step.negated else f"expect no {target}"


def _by_selector(phrase: Phrase, request: StepRequest) -> Verdict:
    selection = selection_of(phrase, request.screen.view)
    if selection.problem:
        return Verdict("pending", selection.problem)
    if request.step.negated or selection.count:
        return achieved_if(request.step.negated and selection.count > 0, f"{selection.count} match {phrase.words}")
    return absent(request.situation)


def _is_written(phrase: Phrase, text: str) -> bool:
    labels = [query.label for query in phrase.readings if not query.scope and query.ordinal is None]
    return any(mentions(text, label, inflected=True) or mentions(text, label.removesuffix("s")) for label in labels)
