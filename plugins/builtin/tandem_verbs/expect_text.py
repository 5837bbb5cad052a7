"""`expect "Saved"` and `expect no "Error"`"""

from collections.abc import Iterator

from attrs import evolve
from rapidfuzz import fuzz, process

from tandem_actions.focus import incomplete
from tandem_actions.screen.layout import content
from tandem_actions.screen.reading import shown_text
from tandem_actions.verifier.verdicts import QUOTED_CHARACTERS, STILL_WORKING, achieved_if, is_busy
from tandem_actions.words.text import affirms, mentions, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Step
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_core.traits import EXPECTS
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs.looking import absent, not_found, own_typing, says
from tandem_verbs.wording import require_text

MIN_LIKENESS = 70
"""How like the expected text, out of 100, another must be for a failure to name it."""


class ExpectText(Verb[None]):
    name = "expect_text"
    english = (
        "<expect> [negated: no|not|not to see] [the] [text] {text:quoted}",
        "<expect> [the] page <has> {text:quoted}",
    )
    chinese = ("<expect> [negated: 没有|不出现|不显示|不存在|看不到|不包含|无] {text:quoted}",)
    examples = ('expect "Saved"', 'expect no "Error"')
    prompt = 'expect "text" (waits for text that is certain to come; never guess one)'
    traits = evolve(EXPECTS, searches_screen=True, text="message")

    def build(self, step: Step, match: Match) -> Step:
        return require_text(step)

    def verify(self, request: StepRequest) -> Verdict:
        wanted = request.shown_text
        printed = _printed(request.attempt, request.situation)
        if not request.step.negated:
            return _shown(wanted, printed, request.situation)
        if mentions(shown_text(request.screen) + printed, wanted, inflected=True):
            return achieved_if(False, f'"{wanted}" is on the screen')
        return absent(request.situation)

    def render(self, step: Step, target: str, destination: str) -> str:
        text = quote(step.template or "")
        return f"expect no {text}" if step.negated else f"expect {text}"


def _shown(wanted: str, printed: str, situation: Situation) -> Verdict:
    screen = situation.screen
    typed = own_typing(situation)
    if says(screen, wanted, typed) or affirms(printed, wanted):
        # What was there before the action may be about to go.
        may_be_stale = is_busy(situation) and situation.previous and says(situation.previous, wanted, typed)
        return STILL_WORKING if may_be_stale else Verdict("achieved", f'"{wanted}" is on the screen')
    if situation.patient:
        return Verdict("pending")  # The reason is worked out only once the time is up.
    text = shown_text(screen, typed) + printed
    if affirms(text, wanted):
        return Verdict("pending", f'"{wanted}" runs across separate paragraphs. Expect each part by itself')
    if typed and mentions(shown_text(screen), wanted):
        advice = next(_alert(screen), 'For that: expect FIELD has "..."')
        return not_found(situation, f'"{wanted}" stands only in a field that this run filled. {advice}', None)
    evidence = ". ".join([f'"{wanted}" is not on the screen', *_instead(wanted, text, screen)])
    # Lists are searched only now, because a message could come and go while they are scrolled.
    return not_found(situation, evidence, incomplete.sweep_to_find(screen, until=wanted))


def _printed(attempt: Attempt, situation: Situation) -> str:
    """The output of a command that the user ran just before. A model's command could print anything."""
    last = next((past for past in reversed(situation.history) if not past.step.observes), None)
    if last and last.receipt and last.step.traits.runs_command and last.step.author == attempt.step.author == "user":
        return f"\n{last.receipt.stdout}\n{last.receipt.stderr}"
    return ""


def _instead(wanted: str, text: str, screen: Screen) -> Iterator[str]:
    """What the screen says in place of the expected text."""
    lines = [line[:QUOTED_CHARACTERS] for line in text.split("\n")]
    if nearest := process.extractOne(wanted, lines, scorer=fuzz.WRatio, processor=plain, score_cutoff=MIN_LIKENESS):
        yield f'The nearest text is "{nearest[0]}"'
    yield from _alert(screen)
    if problem := incomplete.absence_problem(screen):
        yield f"It may be there unseen: {problem}"


def _alert(screen: Screen) -> Iterator[str]:
    alerts = (content(node, screen) for node in screen.nodes if node.role == "alert")
    if said := next(filter(None, alerts), None):
        yield f'An alert says "{said[:QUOTED_CHARACTERS]}"'
