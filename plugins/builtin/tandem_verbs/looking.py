"""What the verbs that only look have in common. Where the tree is incomplete, they ask for the rest or fail."""

from collections.abc import Collection, Iterable

from tandem_actions.focus import incomplete
from tandem_actions.screen import roles
from tandem_actions.screen.reading import Reading, passages, reading_of, shown_text
from tandem_actions.verifier.verdicts import STILL_WORKING, achieved_if, is_busy
from tandem_actions.words.text import affirms, holds
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase
from tandem_core.protocol import Node, Sweep
from tandem_core.screen import Screen
from tandem_core.stages import Situation
from tandem_core.traits import Targeting
from tandem_core.verbs import StepRequest

ABSENT_SO_FAR = Verdict("unconfirmed", "absent so far, but the screen is still working; raise session.wait_seconds")


def own_typing(situation: Situation) -> set[str]:
    """Fields that still hold what this run typed before it pressed something. They prove nothing about the result."""
    typed: set[str] = set()
    pressed = False
    for attempt in reversed(situation.history):
        field = attempt.first.target
        step = attempt.first.step
        pressed |= step.traits.presses and situation.screen.view.surface == "browser"
        if field and step.traits.sets_value and (pressed or step.author != situation.task.author):
            for now in situation.screen.targets:
                # A form that is sent back is a new page, whose fields have new ids.
                is_same = now.id == field.id or (now.role, now.name) == (field.role, field.name)
                if is_same and now.value and (step.secrets or holds(now.value, step.text)):
                    typed.add(now.id)
    return typed


def cannot_tell(problem: str, sweep: Sweep | None = None) -> Verdict:
    return Verdict("failed", f"{problem}, so this cannot be told", sweep=sweep)


def absent(situation: Situation, phrase: Phrase | None = None) -> Verdict:
    """The verdict on something that is expected to be absent, and is not in the tree."""
    if is_busy(situation):
        return STILL_WORKING
    if situation.screen.view.truncated:
        return cannot_tell(incomplete.too_large(situation.screen), Sweep())
    if problem := incomplete.absence_problem(situation.screen, phrase):
        return cannot_tell(problem, incomplete.sweep_to_find(situation.screen, phrase))
    return ABSENT_SO_FAR if situation.screen.view.busy else achieved_if(True, "absent")


def not_found(situation: Situation, evidence: str, sweep: Sweep | None, phrase: Phrase | None = None) -> Verdict:
    """The verdict on something that is expected to be there, and is not in the tree."""
    screen = situation.screen
    is_certain = not (situation.patient or screen.view.truncated or incomplete.absence_problem(screen, phrase))
    return Verdict("pending", evidence, sweep=sweep, refuted=is_certain)


def says(screen: Screen, wanted: str, leave_out: Collection[str] = ()) -> bool:
    """The end of one paragraph and the start of the next make no phrase, unless the phrase has lines itself."""
    return affirms(shown_text(screen, leave_out), wanted) and (
        "\n" in wanted.strip() or affirms(passages(screen, leave_out), wanted)
    )


def read_target(request: StepRequest) -> Reading | None:
    """The value that the step's target stands for, if one plainly belongs to it."""
    node = request.attempt.target
    assert node and request.step.target
    return Reading(node.name) if "visual" in node.states else reading_of(node, request.step.target, request.screen)


def partial_reading(reading: Reading, situation: Situation) -> Verdict | None:
    """The failure of a step that needs all of a value, if the tree holds only a part of it."""
    for source in reading.sources:
        if problem := incomplete.reading_problem(source, situation.screen):
            sweep = incomplete.sweep_to_read(source, situation.screen)
            return STILL_WORKING if is_busy(situation) else cannot_tell(problem, sweep)
    return None


def partial_listing(boxes: Iterable[Node], screen: Screen, loads_more: bool = False) -> Verdict | None:
    """The failure of a step that reads a whole table or list. With `loads_more`, it will fetch what lies below."""
    if screen.view.truncated:
        return cannot_tell(incomplete.too_large(screen), Sweep())
    if loads_more and all(region.kind == "below" for region in incomplete.regions(screen)):
        return None
    for box in boxes:
        if problem := incomplete.reading_problem(box, screen):
            sweep = incomplete.sweep_to_read(box, screen)
            return Verdict("failed", f"{problem}, so it cannot be read whole", sweep=sweep)
    return None


def no_value(attempt: Attempt) -> Verdict:
    return Verdict("pending", f"{attempt.chosen[0].describe()} was found, but no value that plainly belongs to it")


def is_unchanged(attempt: Attempt, situation: Situation) -> bool:
    """Whether the target is just as it was before the last action."""
    before = situation.previous
    node = attempt.target
    return before is not None and node is not None and before.get(node.id) == node


def _shows_value(node: Node) -> bool:
    return node.value is not None or roles.takes_text(node) or node.role in ("status", "alert", "meter", "progressbar")


def _plain_text(node: Node) -> bool:
    return not roles.operable(node) and node.role not in ("columnheader", "heading")


READING = Targeting(
    prefers=(_shows_value, _plain_text, roles.anything), reads_value=True, guesses_plain_text=True, fixed_label=True
)
"""For the verbs whose target is the label of a value."""
