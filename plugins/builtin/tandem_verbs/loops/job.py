"""What a loop does, as fingerprints by which a later run knows it again."""

from pathlib import Path

from attrs import frozen

from tandem_core.loops import Loop
from tandem_core.task import Task
from tandem_verbs.loops.earlier_runs import fingerprint


@frozen
class Job:
    """A loop's expectations are no part of it."""

    whole: str
    """All but its choice of items."""
    choice: str
    """Its head, with the `where` or the values. For a model's loop, the instruction."""
    actions: str
    first_action: str
    instruction: str
    file: str
    loops_before: int

    @classmethod
    def of(cls, loop: Loop, task: Task) -> "Job":
        head, *body = loop.steps
        actions = [step.source for step in body if step.block or not step.observes]
        variables = sorted(pair for pair in task.variables.items() if pair[0] not in head.placeholders)
        listing = head.target and head.target.words
        whole = fingerprint(task.start.url, task.start.app, listing, actions, variables)
        first_action = next(step.source for step in body if step.traits.may_write)
        file = task.file and fingerprint(str(Path(task.file).resolve()))
        choice = fingerprint(head.source, [task.variables.get(name) for name in sorted(head.placeholders)])
        is_planned = head.author == "model"
        return cls(
            whole=whole,
            choice=fingerprint(task.text) if is_planned else choice,
            actions=fingerprint(actions),
            first_action=fingerprint(first_action.casefold()),
            instruction=fingerprint(task.text),
            file=file,
            loops_before=loop.loops_before,
        )

    def has_same_source(self, other: "Job") -> bool:
        return self.instruction == other.instruction or (bool(self.file) and self.file == other.file)

    def may_be(self, other: "Job", is_planned: bool) -> bool:
        """Whether `other` may be this loop before an edit. A model words the same job differently each time."""
        if self.instruction == other.instruction and not is_planned:
            is_this_loop = self.loops_before == other.loops_before or self.choice == other.choice
            return self.actions == other.actions and is_this_loop
        return self.has_same_source(other) or self.first_action == other.first_action
