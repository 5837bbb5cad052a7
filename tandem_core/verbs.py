"""A verb: all that Tandem knows about one kind of step. The built-in ones are subclasses like any plugin's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar, cast

from attrs import frozen

from tandem_core.errors import BackendError, TandemError
from tandem_core.traits import Targeting, Traits

if TYPE_CHECKING:
    from tandem_core.context import Context
    from tandem_core.decision import Attempt, Candidate, Verdict
    from tandem_core.loops import Cursor, Loop
    from tandem_core.plan import Phrase, Step
    from tandem_core.protocol import Node
    from tandem_core.screen import Screen
    from tandem_core.stages import CandidateRequest, Compiled, Situation

__all__ = ["Macro", "Match", "StepRequest", "Verb"]

Payload = TypeVar("Payload")


class Match(Protocol):
    """What a written step said at each labelled part of the form that it fits."""

    def __contains__(self, label: str) -> bool:
        """Whether the step has that part. A label that none of the verb's forms has is an error."""

    def text(self, label: str, raw: bool = False) -> str:
        """The part without its quotes, or "" if it is absent. `raw` leaves backslashes as they are."""

    def texts(self, label: str) -> tuple[str, ...]:
        """Each text of a list such as `"a", "b" and "c"`."""

    def phrase(self, *labels: str, joined_by: str = " ") -> Phrase:
        """The part, or several joined, read as a target."""

    def is_quoted(self, label: str) -> bool:
        """Whether the part is one quoted text."""

    def unquoted_words(self, label: str) -> list[str]:
        """The words of the part that stand outside quotes."""


@frozen
class StepRequest:
    """A step whose targets have been found, as a verb gets it to compile or to verify."""

    situation: Situation
    attempt: Attempt
    context: Context

    @property
    def step(self) -> Step:
        return self.attempt.step

    @property
    def target(self) -> Node | None:
        return self.attempt.target

    @property
    def screen(self) -> Screen:
        return self.situation.screen

    @property
    def shown_text(self) -> str:
        """The step's text as the screen would show it: with secrets masked."""
        return self.context.secrets.mask(self.step.text)


class Verb(Generic[Payload]):
    """A component of the stage `verb`. The methods stand in the order in which a step meets them."""

    name: ClassVar[str] = ""
    """What `Step.verb` and the records call it."""
    english: ClassVar[Sequence[str]] = ()
    chinese: ClassVar[Sequence[str]] = ()
    """The forms in which it is written, in the notation of `tandem_steps.grammar`. Their order does not matter."""
    synonyms: ClassVar[Mapping[str, str]] = {}
    """What each `<name>` in its forms stands for, where the languages' own tables do not say."""
    examples: ClassVar[Sequence[str]] = ()
    """Steps as people write them. A step that starts alike and does not parse is answered with one."""
    prompt: ClassVar[str] = ""
    """How the slow model is told of it, with T for a target. Without this, it is not told."""
    payload: ClassVar[type | None] = None
    """A frozen attrs class, with defaults, for whatever its steps hold beside a text and targets."""
    traits: ClassVar[Traits] = Traits()
    targeting: ClassVar[Targeting] = Targeting()

    def __init__(self, options: Any = None, context: Context | None = None) -> None:
        self.options = options

    def traits_of(self, step: Step) -> Traits:
        """For a verb whose traits depend on what the step says, as a key press's do on the key."""
        return self.traits

    def payload_of(self, step: Step) -> Payload:
        """The step's payload, or the default one for a step that was made without any."""
        if step.payload is None and self.payload:
            return cast("Payload", self.payload())
        return cast("Payload", step.payload)

    def build(self, step: Step, match: Match) -> Step | Sequence[Step]:
        """Finish a step that the parser has filled from the form's usual labels. Bad values raise UsageError."""
        return step

    def restate(self, step: Step, screen: Screen) -> Step:
        """The step that is meant on this screen, where the same words may also be another verb's."""
        return step

    def accepts(self, node: Node) -> bool:
        """Whether the verb can be aimed at this node at all."""
        return True

    def candidates(self, request: CandidateRequest) -> Iterable[Node | Candidate]:
        """All that the target's words may name."""
        return filter(self.accepts, request.situation.screen.nodes)

    def retarget(self, step: Step, node: Node, screen: Screen) -> Node:
        """The node to act on, once the words have named `node`. A caption may stand for its field."""
        return node

    def may_guess(self, step: Step, node: Node) -> bool:
        """Whether the ranker is offered this node, where no label fits."""
        return True

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        """Whether the step may change something by way of this node. If so, the node is never guessed."""
        return step.traits.may_write

    def leaves_page(self, attempt: Attempt) -> bool:
        return attempt.step.traits.leaves_page

    def is_about_address(self, step: Step) -> bool:
        """Whether its text is an address, which moves with the site when a saved run is started on another."""
        return self.traits.text == "address"

    def compile(self, request: StepRequest) -> Compiled | None:
        """The action to send. A verb that only looks has none."""
        return None

    def verify(self, request: StepRequest) -> Verdict | None:
        """Judge the step by the screen now. None leaves it to the general rule: a write or a visible change."""
        return None

    def cursor(self, loop: Loop, earlier: Sequence[Loop]) -> Cursor:
        """For a verb that heads a `for each`: what takes one run of the loop through its items.

        `earlier` are the loops of a planner's earlier plans, whose work must not be done again.
        """
        raise NotImplementedError

    def render(self, step: Step, target: str, destination: str) -> str:
        """The step as a line that parses to the same. `target` and `destination` are words, ready to be used."""
        return f"{self.name.replace('_', '-')} {target}".strip()

    def fingerprint(self, step: Step) -> tuple[str | None, tuple[str, ...]]:
        """What tells the step from others on the same target. Ledgers store its hash, so it must never change."""
        return step.template, step.payload_texts


def call_verb(verb: Verb[Any], method: Callable[..., Any], *arguments: Any, returns: tuple[type, ...]) -> Any:
    """Call one of a verb's methods. A mistake in it is reported as the verb's, and not as the stage's."""
    try:
        result = method(*arguments)
        if not isinstance(result, returns):
            wanted = " or ".join(kind.__name__ for kind in returns)
            raise TypeError(f"it returned {result!r}, and must return {wanted}")
    except TandemError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise BackendError(f"The verb {verb.name!r} failed in `{method.__name__}`. {cause}") from error
    return result


class Macro(Protocol):
    """The simpler kind of `verb` component: new words for steps that exist."""

    def parse(self, source: str) -> Sequence[Step] | None:
        """The steps that one written step stands for, or None if it is not this component's."""
