"""Targets that are not named in words: by a selector that the executor resolves, or by a point of the screen."""

from tandem_core.decision import Attempt, Candidate
from tandem_core.plan import Phrase, Step
from tandem_core.protocol import Bounds, Node, Selection, View
from tandem_core.screen import Screen
from tandem_core.task import Task

NAMED_RIVALS = 4


def unresolved(step: Step, view: View) -> tuple[str, ...]:
    """All of the step's selectors, if the view does not yet say what each of them selects."""
    selectors = tuple(phrase.selector for phrase in (step.target, step.destination) if phrase and phrase.selector)
    resolved = {selection.selector for selection in view.selections}
    return () if resolved.issuperset(selectors) else selectors


def why_not_allowed(step: Step, task: Task) -> str:
    """A selector can test an attribute letter by letter, which would get round the masking."""
    if task.secrets and "model" in (step.author, task.author):
        return "a model may not use a selector in a run that has secrets. Name the target in words"
    return ""


def selection_of(phrase: Phrase, view: View) -> Selection:
    return next(selection for selection in view.selections if selection.selector == phrase.selector)


def candidate_for(phrase: Phrase, attempt: Attempt, screen: Screen) -> tuple[Candidate | None, str]:
    """The one target that a selector or the whole screen stands for, or else why there is none."""
    verb = attempt.step.definition
    if phrase.is_whole_screen:
        bounds = Bounds(0, 0, screen.view.width, screen.view.height)
        return Candidate(verb.name, Node("screen", "generic", "screen", bounds, states=("visual",))), ""
    selection = selection_of(phrase, screen.view)
    found = [Candidate(verb.name, node) for node in map(screen.get, selection.nodes) if node]
    if selection.problem:
        return None, selection.problem
    if selection.count > 1:
        rivals = "; ".join(candidate.describe() for candidate in found[:NAMED_RIVALS])
        return None, f"{selection.count} elements match {phrase.words}: {rivals}. Narrow the selector"
    if not found:
        return (
            None,
            f"{phrase.words} matches nothing that shows" if not selection.count else f"{phrase.words} is no target",
        )
    if not verb.accepts(found[0].target):
        return None, f"{phrase.words} is the {found[0].describe()}, which `{verb.name.replace('_', ' ')}` cannot use"
    return found[0], ""
