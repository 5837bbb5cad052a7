"""The Protocol of each stage and the one frozen request that it takes.

A component is built once for a runner and serves many episodes, so what it must know of a run is in the request.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from attrs import field, frozen

from tandem_core.decision import Attempt, Candidate, Ranking, Round, Shortlist, Verdict
from tandem_core.effects import EffectLog
from tandem_core.plan import Phrase, Plan, Step
from tandem_core.protocol import Bounds, CliAction, FileRef, GuiAction, Node, Observation, Receipt, View, WaitAction
from tandem_core.screen import Screen
from tandem_core.task import Requirement, Start, Task

__all__ = [
    "ActionRequest",
    "CandidateBuilder",
    "CandidateRequest",
    "ChatMessage",
    "Compiled",
    "Compiler",
    "Event",
    "Executor",
    "FocusRequest",
    "Focuser",
    "GroundRequest",
    "Grounder",
    "Guard",
    "GuardsFiles",
    "GuardsScreens",
    "GuardsStart",
    "KeepsLogin",
    "Model",
    "ModelReply",
    "ModelRequest",
    "Observer",
    "PlanRequest",
    "Planner",
    "RankRequest",
    "Ranker",
    "ReadsSteps",
    "Refusal",
    "RequirementsExtractor",
    "Situation",
    "TargetBuilder",
    "Verifier",
    "VerifyRequest",
]


@frozen
class Situation:
    """The run so far and the screen now. Secrets in it are already masked as `{{name}}`."""

    task: Task
    observation: Observation
    screen: Screen
    history: Sequence[Attempt] = ()
    """The finished steps, oldest first, each with its verdict."""
    requirements: tuple[Requirement, ...] = ()
    plan: Plan | None = None
    outputs: Mapping[str, Any] = field(factory=dict, hash=False)
    previous: Screen | None = None
    """The screen right before the last delivered action."""
    patient: bool = False
    """Whether the session would still wait for the current step."""
    seen: Sequence[tuple[int, Screen]] = ()
    """The screens that the latest actions were sent on, each with its step's number."""
    effects: EffectLog = field(factory=EffectLog, eq=False)
    """What the run's actions have set off."""
    earlier: Sequence[Attempt] = ()
    """The last steps of the live tasks that went before this one on the same screen."""
    rounds: tuple[Round, ...] = field(default=(), kw_only=True)
    """Those of the loops that are running, the outermost first."""
    planned_at: int = field(default=0, kw_only=True)
    """How many steps had run when the latest plan was made."""


@frozen
class PlanRequest:
    situation: Situation
    failure: str = ""
    """Why the last plan stopped early or its claim to be done was turned down."""
    repairing: Step | None = None
    """The user's step that failed, while the plan is to repair it."""
    remaining: tuple[Step, ...] = ()
    """The user's steps that will run after the repair."""
    advice: list[str] = field(factory=list, hash=False)
    """Second opinions, which a wrapper may append to. They are not from the user."""


@frozen
class CandidateRequest:
    situation: Situation
    attempt: Attempt
    phrase: Phrase


@frozen
class FocusRequest:
    situation: Situation
    attempt: Attempt
    phrase: Phrase
    candidates: Sequence[Candidate]
    always_rank: bool = False
    """List the near candidates even beside an exact match."""


@frozen
class RankRequest:
    goal: str
    """The whole task."""
    candidates: Sequence[Candidate]
    subgoal: str = ""
    """The one step to choose for, in words. Without it the ranker has only the goal and the history."""
    phrase: Phrase | None = None
    """The words of that step's target."""
    history: Sequence[tuple[str, str]] = ()
    """The last operations and the labels of their targets, oldest first."""
    observation: Observation | None = None


@frozen
class GroundRequest:
    situation: Situation
    words: str


@frozen
class ActionRequest:
    """A step with its targets chosen. Guards get it with `attempt.action` set."""

    situation: Situation
    attempt: Attempt


@frozen
class Compiled:
    """With neither an action nor a problem, the step goes straight to the verifier."""

    action: GuiAction | CliAction | None = None
    problem: str = ""
    """Why there can be no action yet, such as a missing option. The session waits and asks again."""


@frozen
class VerifyRequest:
    situation: Situation
    attempt: Attempt | None
    """None asks for the final verdict on the whole task."""


@frozen
class ChatMessage:
    role: Literal["system", "user", "assistant"]
    text: str
    images: tuple[FileRef, ...] = ()


@frozen
class ModelRequest:
    purpose: str
    """What the call is for, in the record: `plan`, `verify`, `requirements`, `rank`."""
    messages: tuple[ChatMessage, ...]
    json: bool = False
    """Ask the server for a JSON object, if it can be asked."""


@frozen
class ModelReply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    finish_reason: str = "stop"


@frozen
class Refusal:
    reason: str


@frozen
class Event:
    """One line of `events.jsonl`, with secrets masked."""

    kind: str
    step: int
    data: Mapping[str, Any] = field(hash=False)


@runtime_checkable
class Model(Protocol):
    @property
    def takes_images(self) -> bool: ...

    def complete(self, request: ModelRequest) -> ModelReply:
        """Answer within a deadline, or raise BackendError."""


class RequirementsExtractor(Protocol):
    def extract(self, request: Task) -> tuple[Requirement, ...]: ...


class Planner(Protocol):
    def plan(self, request: PlanRequest) -> Plan:
        """Called when there are no steps left and the task is not claimed done, or when a step has failed."""


@runtime_checkable
class ReadsSteps(Protocol):
    """A planner that also reads instructions that are written as steps."""

    def given_steps(self, task: Task) -> tuple[Step, ...]:
        """The steps that the instruction spells out, before anything starts. Bad ones raise UsageError."""


class TargetBuilder(Protocol):
    def targets(self, request: View) -> Screen: ...


class CandidateBuilder(Protocol):
    def candidates(self, request: CandidateRequest) -> Sequence[Candidate]: ...


class Focuser(Protocol):
    def focus(self, request: FocusRequest) -> Shortlist: ...


class Ranker(Protocol):
    def rank(self, request: RankRequest) -> Ranking: ...


class Grounder(Protocol):
    def ground(self, request: GroundRequest) -> Sequence[Node]:
        """Nodes that the tree lacks, each with the state `visual`."""


class Compiler(Protocol):
    def compile(self, request: ActionRequest) -> Compiled: ...


class Verifier(Protocol):
    def verify(self, request: VerifyRequest) -> Verdict: ...


class Guard(Protocol):
    def check(self, request: ActionRequest) -> Refusal | None:
        """Any refusal or exception blocks the action."""


@runtime_checkable
class GuardsStart(Protocol):
    """A guard that also judges where a run starts."""

    def starting(self, start: Start) -> None:
        """Called before the executor starts. It raises UsageError to refuse."""


@runtime_checkable
class GuardsFiles(Protocol):
    """A guard that also judges the files that a model's steps include."""

    def including(self, path: Path, task: Task) -> None:
        """Called before the file is read. It raises UsageError to refuse."""


@runtime_checkable
class GuardsScreens(Protocol):
    """A guard that also judges each screen that a model has brought about."""

    def withhold(self, view: View, task: Task) -> tuple[View, list[Bounds]]:
        """The view without what the model may not see, and the bounds to paint over."""


class Observer(Protocol):
    def notify(self, event: Event) -> None: ...


class Executor(Protocol):
    """Every call has a deadline. An environment that is dead or cannot start raises BackendError.

    It says what it is in an attribute `capabilities`: see `tandem_core.capabilities`.
    """

    def start(self, start: Start) -> None:
        """Called before each episode. The first call launches; an empty `start` stays where it is."""

    def observe(self) -> View: ...

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        """Save the screen as `stem` plus a suffix, with `hide` painted over. None if there is nothing to see."""

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        """Return once the action's immediate effects can be observed."""

    def close(self) -> None:
        """Leave nothing running. Safe to call twice, and after a failed start."""


@runtime_checkable
class KeepsLogin(Protocol):
    """An executor that can carry a sign-in over a reset. A login is whatever it likes, if that can be pickled."""

    def login(self) -> Any:
        """What keeps the user signed in now."""

    def renewed(self, login: Any) -> Any:
        """`login`, with those of its credentials that the app has since replaced."""

    def restore(self, login: Any) -> None:
        """Leave nothing of the last episode, and go on with `login`. With None, go on as a new executor would."""
