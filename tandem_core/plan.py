"""Steps and plans: what a planner hands to the session."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from attrs import evolve, field, frozen

from tandem_core.task import Author, Check, Requirement

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s][^{}]*?)\s*\}\}")


def substitute(template: str, values: Mapping[str, str], quote: Callable[[str], str] = str) -> str:
    """Fill each known `{{name}}` in one pass, so that a value is never read as a template."""
    return PLACEHOLDER.sub(lambda found: quote(values[found[1]]) if found[1] in values else found[0], template)


@frozen
class Query:
    """One way to read a target's words."""

    label: str = ""
    role: str | None = None
    ordinal: int | None = None
    """1 is the first, -1 the last."""
    scope: "Query | None" = None
    """Where to look: a row, a section, a dialog, or just some text that stands with the target."""
    ref: str | None = None
    """A node's id, written `@id`."""
    whole: bool = False
    """Of a context: its label may not be part of a longer name."""

    def map(self, change: Callable[[str], str]) -> "Query":
        return evolve(self, label=change(self.label), scope=self.scope and self.scope.map(change))


@frozen
class Phrase:
    """A target's words and their readings, the most literal first: `First name` is a label before it is an ordinal."""

    words: str
    readings: tuple[Query, ...]

    @classmethod
    def literal(cls, label: str) -> "Phrase":
        return cls(label, (Query(label),))

    def map(self, change: Callable[[str], str]) -> "Phrase":
        return Phrase(change(self.words), tuple(query.map(change) for query in self.readings))


@frozen
class Step:
    """One parsed step.

    The verbs are the protocol's action types and: `check`, `uncheck`, `run`, `wait`, `read`, `read_table`,
    `expect_text`, `expect_value`, `expect_state`, `expect_absent`, `expect_file`,
    and `filter` and `pick`, the later parts of a `select`.
    """

    verb: str
    source: str
    """The step as it was written, placeholders included."""
    target: Phrase | None = None
    destination: Phrase | None = None
    template: str | None = None
    """The text, address, command, path, direction or state, with its placeholders."""
    arguments: tuple[str, ...] = ()
    """The keys of a chord, or the paths of an upload or a download."""
    at: tuple[int, int] | None = None
    """A place in the target, in pixels from its top left corner, for canvases, maps and sliders."""
    to: tuple[int, int] | None = None
    """The same for a drag's destination or, without one, how far to drag."""
    name: str | None = None
    """Where `read` puts its value."""
    negated: bool = False
    optional: bool = False
    line: int = 0
    author: Author = "user"
    check: Check | None = None
    closing: bool = False
    """Added by the session before it finishes: a deliverable probe or an acceptance command."""
    values: Mapping[str, str] = field(factory=dict, hash=False)
    """The variables that this step uses, once it runs. A secret stays a placeholder."""
    secrets: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return substitute(self.template or "", self.values)

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """The targets that must be found before the step can run."""
        return () if self.verb == "expect_absent" else tuple(filter(None, (self.target, self.destination)))

    @property
    def placeholders(self) -> list[str]:
        texts = (self.template or "", *self.arguments, *(p.words for p in (self.target, self.destination) if p))
        return [name for text in texts for name in PLACEHOLDER.findall(text)]

    @property
    def observes(self) -> bool:
        """Whether the step only looks."""
        return self.verb.startswith(("expect", "read"))


@frozen
class Plan:
    """What to do next. In a repair the steps stand in for the failed one, and the user's other steps follow."""

    action_proposals: tuple[Step, ...] = ()
    current_goal: str = ""
    expected_observation: str = ""
    route: Literal["gui", "cli"] = "gui"
    task_status: Literal["in_progress", "infeasible", "failed"] = "in_progress"
    """`failed` gives up on the step that failed; `infeasible` says that the task cannot be done."""
    done: bool = False
    """The planner expects the task to be complete after these steps. The session then checks."""
    reason: str = ""
    requirements: tuple[Requirement, ...] = ()
    """Taken from the first plan that has any, then fixed."""
    outputs: Mapping[str, Any] = field(factory=dict, hash=False)
