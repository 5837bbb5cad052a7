"""Steps and plans: what a planner hands to the session."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from attrs import asdict, evolve, field, frozen

from tandem_core.task import Author, Check, Requirement
from tandem_core.traits import Traits
from tandem_core.verbs import Verb

__all__ = ["PLACEHOLDER", "Phrase", "Plan", "Query", "Step", "substitute"]

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s][^{}]*?)\s*\}\}")
THIS = "this "
"""How a query's `ref` begins if it means the item of a loop. The loop's name follows."""

Block = Literal["", "if", "else", "until", "each", "once", "end"]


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
    """A node's id, written `@id`, or a loop's item, such as `this row`."""
    whole: bool = False
    """Of a context: its label may not be part of a longer name."""

    def map(self, change: Callable[[str], str]) -> "Query":
        return evolve(self, label=change(self.label), scope=self.scope and self.scope.map(change))

    @property
    def item(self) -> str:
        """The name of the loop whose item it is, or lies in. Empty if there is none."""
        if self.ref and self.ref.startswith(THIS):
            return self.ref.removeprefix(THIS)
        return self.scope.item if self.scope else ""


@frozen
class Phrase:
    """A target's words and their readings, the most literal first: `First name` is a label before it is an ordinal."""

    words: str
    readings: tuple[Query, ...]
    selector_kind: str = ""
    """`css` or `test-id`, if its one reading's label is a selector. `screen` stands for the whole screen."""

    @property
    def is_whole_screen(self) -> bool:
        return self.selector_kind == "screen"

    @property
    def selector(self) -> str:
        """As an executor gets it, such as `css=#save`. Empty for any other target."""
        return f"{self.selector_kind}={self.readings[0].label}" if self.selector_kind in ("css", "test-id") else ""

    @property
    def item(self) -> str:
        return self.readings[0].item if self.readings else ""

    @classmethod
    def literal(cls, label: str) -> "Phrase":
        return cls(label, (Query(label),))

    def map(self, change: Callable[[str], str]) -> "Phrase":
        return evolve(self, words=change(self.words), readings=tuple(query.map(change) for query in self.readings))


@frozen
class Step:
    """One parsed step. What its verb means is in its `definition`."""

    verb: str
    source: str
    """The step as it was written, placeholders included."""
    target: Phrase | None = None
    destination: Phrase | None = None
    template: str | None = None
    """The text, address, command, path, direction or state, with its placeholders."""
    payload: Any = None
    """The rest of what the step says, as an instance of its verb's `payload` class."""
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
    timeout: float | None = None
    """`within 60 seconds`: how long the step may wait, in place of `session.wait_seconds`."""
    skipped_with_previous: bool = False
    """A later part of one `try` sentence. If the sentence's first part finds nothing, it is left out too."""
    _definition: Verb[Any] | None = field(default=None, eq=False, repr=False, alias="definition")
    block: Block = field(default="", kw_only=True)
    """Which line of a block it is. The head of an `if` or an `until` is the expectation that it tests."""
    max_rounds: int | None = field(default=None, kw_only=True)
    """`at most 500 times`, on the head of an `until`."""
    implied: bool = field(default=False, kw_only=True)
    """Nobody wrote it: a loop needs it to reach its next item, as when it turns a page."""
    file: str = field(default="", kw_only=True)
    """The included file in which its `line` is."""
    data: Mapping[str, Any] = field(factory=dict, hash=False, eq=False, kw_only=True)
    """The same variables as in `values`, but a row or a table as it is, and not as text."""

    @property
    def is_condition(self) -> bool:
        return self.block in ("if", "until")

    @property
    def is_loop(self) -> bool:
        return self.block in ("until", "each")

    @property
    def opens_block(self) -> bool:
        return self.block not in ("", "else", "end")

    @property
    def items(self) -> list[str]:
        """The names of the loops whose items its targets speak of, as `Remind in this row` does."""
        return [phrase.item for phrase in (self.target, self.destination) if phrase and phrase.item]

    @property
    def where(self) -> str:
        """For a message: `line 3`, or `login.steps, line 3`."""
        return f"{self.file}, line {self.line}" if self.file else f"line {self.line}"

    @property
    def is_defined(self) -> bool:
        return self._definition is not None and self._definition.name == self.verb

    @property
    def definition(self) -> Verb[Any]:
        """The parser and the session attach it. A step that was made by hand has a standard verb's."""
        if self._definition and self._definition.name == self.verb:
            return self._definition
        from tandem_core.vocabulary import standard_vocabulary  # It loads a plugin, which imports this module.

        return standard_vocabulary()[self.verb]

    @property
    def traits(self) -> Traits:
        return self.definition.traits_of(self)

    @property
    def observes(self) -> bool:
        """Whether the step only looks."""
        return self.traits.observes

    @property
    def is_given(self) -> bool:
        """Whether it stands in the instruction. A planner's steps have no line. (`author` differs: see `ask`.)"""
        return self.line > 0

    @property
    def claims_presence(self) -> bool:
        """Whether it asserts that a text or a value is there. That something is absent shows much less."""
        return self.traits.asserts and self.traits.needs_target and not self.negated

    @property
    def text(self) -> str:
        return substitute(self.template or "", self.values)

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """The targets that must be found before the step can run."""
        if not self.traits.needs_target:
            return ()
        return tuple(filter(None, (self.target, self.destination)))

    @property
    def payload_texts(self) -> tuple[str, ...]:
        """Every text in the payload. Like the template, they may hold placeholders."""
        texts: list[str] = []
        for value in _payload_fields(self.payload).values():
            items = value if isinstance(value, tuple) else (value,)
            texts += [item for item in items if isinstance(item, str)]
        return tuple(texts)

    def map_payload(self, change: Callable[[str], str]) -> "Step":
        """The step with `change` applied to every text in its payload."""

        def changed(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, str) else value

        fields = {name: changed(value) for name, value in _payload_fields(self.payload).items()}
        return evolve(self, payload=evolve(self.payload, **fields)) if fields else self

    @property
    def placeholders(self) -> list[str]:
        targets = [phrase.words for phrase in (self.target, self.destination) if phrase]
        texts = (self.template or "", *self.payload_texts, *targets)
        return [name for text in texts for name in PLACEHOLDER.findall(text)]

    @property
    def details(self) -> object:
        """All that the step says beside its verb and its targets, to compare it with another."""
        return self.text, self.definition.payload_of(self), self.at, self.to


def _payload_fields(payload: Any) -> dict[str, Any]:
    return {} if payload is None else asdict(payload, recurse=False)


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
