"""`read Total as total`"""

from attrs import evolve

from tandem_actions.focus.matching import exact
from tandem_actions.screen.reading import reading_of
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, STILL_WORKING, is_busy
from tandem_core.decision import Verdict
from tandem_core.plan import Phrase, Step, substitute
from tandem_core.screen import Screen
from tandem_core.traits import OBSERVES
from tandem_core.verbs import StepRequest, Verb
from tandem_verbs.looking import READING, no_value, partial_reading, read_target
from tandem_verbs.wording import write_name


def as_plain_read(step: Step, words: Phrase | None, screen: Screen) -> Step:
    """`read List price as price` reads no list, if the screen has a value with just that label."""
    if words is None:
        return step
    words = words.map(lambda text: substitute(text, step.values))
    words = evolve(words, readings=tuple(query for query in words.readings if not query.role))
    found, _ = exact(words, READING, screen.nodes, screen)
    if not any(reading_of(node, words, screen) for node in found):
        return step
    return evolve(step, verb=Read.name, target=words, payload=None)


class Read(Verb[None]):
    name = "read"
    english = ("<read> {target} <as> {name:name}",)
    chinese = ("<read> {target} <as> {name:name}",)
    examples = ("read Total as total",)
    prompt = "read T as name (then use {{name}})"
    traits = OBSERVES
    targeting = READING

    def verify(self, request: StepRequest) -> Verdict:
        if is_busy(request.situation):
            return STILL_WORKING
        reading = read_target(request)
        if reading is None:
            return no_value(request.attempt)
        if partial := partial_reading(reading, request.situation):
            return partial
        evidence = f'it has "{reading.text[:QUOTED_CHARACTERS]}"'
        return Verdict("achieved", evidence, outputs={request.step.name or "": reading.text})

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"read {target} as {write_name(step.name)}"
