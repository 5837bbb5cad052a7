"""What the stages produce on the way from a step to a verdict."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from attrs import field, frozen

from tandem_core.plan import Phrase, Plan, Step
from tandem_core.protocol import CliAction, GuiAction, Hover, Node, Receipt, Sweep

__all__ = ["Attempt", "Candidate", "Ranking", "RequirementCheck", "Shortlist", "Verdict"]


@frozen
class Candidate:
    """An operation (a step's verb) on a target."""

    operation: str
    target: Node
    context: str = ""
    """The row, section or dialog that tells it from its namesakes."""

    @property
    def id(self) -> str:
        return f"{self.operation}:{self.target.id}"

    def describe(self) -> str:
        """The target in one line, for a model or a person."""
        node = self.target
        name = node.name or next(iter(node.aliases), "")
        states = [s for s in node.states if s in ("checked", "unchecked", "selected", "expanded", "disabled")]
        details = [f'value "{node.value[:60]}"'] if node.value else []
        details += states + ([f"in {self.context}"] if self.context else [])
        return f'{node.role} "{name[:120]}"' + (f" ({', '.join(details)})" if details else "")


@frozen
class Shortlist:
    """What focus leaves: an `exact` match, a `problem` that no ranker may overrule, or `candidates` to rank."""

    candidates: tuple[Candidate, ...] = ()
    exact: Candidate | None = None
    problem: str = ""
    tied: bool = False
    """The target may well be there, as when several fit equally, so not even a `try` may skip the step."""
    phrase: Phrase | None = None
    """The words that are left for the ranker, where focus has dealt with the rest."""
    hover: Hover | None = field(default=None, kw_only=True)
    """Where the pointer may bring up the target, if nothing fits exactly."""
    sweep: Sweep | None = field(default=None, kw_only=True)
    """The lists whose missing rows could change the outcome. The executor is asked for them, if it can sweep."""


@frozen
class Ranking:
    """A ranker's order over the candidates. `winner` is a candidate's id, or None to abstain."""

    winner: str | None
    scores: Mapping[str, float] = field(factory=dict, hash=False)
    """By candidate id, best first, also when abstaining."""
    operation_margin: float = 0.0
    target_margin: float = 0.0
    latency_ms: float = 0.0
    reason: str = ""
    score_is_calibrated_correctness_probability: Literal[False] = False

    @classmethod
    def from_scores(cls, candidates: Sequence[Candidate], scores: Sequence[float], abstain: str = "") -> "Ranking":
        """Rank in two levels: the operation by its best action, then the action. `abstain` gives a reason not to."""
        order = sorted(zip(candidates, scores, strict=True), key=lambda pair: -pair[1])
        if not order:
            return cls(None, reason=abstain or "there are no candidates")
        best, top = order[0]
        rival = next((score for c, score in order if c.operation != best.operation), top)
        second = next((score for c, score in order[1:] if c.operation == best.operation), None)
        reason = abstain or ("several fit equally" if second == top else "")
        return cls(
            winner=None if reason else best.id,
            scores={candidate.id: float(score) for candidate, score in order},
            operation_margin=float(top - rival),
            target_margin=0.0 if second is None else float(top - second),
            reason=reason,
        )


@frozen
class RequirementCheck:
    id: str
    met: bool
    evidence: str = ""


@frozen
class Verdict:
    """`pending` may still come true, so the session waits. `unconfirmed` was delivered and showed no effect."""

    outcome: Literal["achieved", "unconfirmed", "skipped", "pending", "failed"]
    evidence: str = ""
    state_changed: bool = False
    requirement_checks: tuple[RequirementCheck, ...] = ()
    outputs: Mapping[str, Any] = field(factory=dict, hash=False)
    follow_up: Step | None = None
    """The rest of this step, such as picking from the list that has just opened."""
    plan: Plan | None = None
    """What a final verdict of `failed` would do about it, which saves a call to the planner."""
    expected: tuple[str, ...] = ()
    """The ids of the questions that the step looked at, and of the rejections whose message it quoted."""
    read_back: str | None = None
    """The value that the field showed, for a step that typed into one."""
    sweep: Sweep | None = field(default=None, kw_only=True)
    """The lists whose missing rows could change the verdict. The executor is asked for them, if it can sweep."""
    refuted: bool = field(default=False, kw_only=True)
    """Of a `pending` one: it is plainly not so now. Only then is a condition false, and not just undecided."""
    typed: Mapping[str, Any] | None = field(default=None, kw_only=True, hash=False)
    """Of a final one, for a task with a schema: all of the run's outputs, with their texts made into its types."""

    @property
    def passed(self) -> bool:
        return self.outcome in ("achieved", "unconfirmed", "skipped")


@frozen
class Round:
    """One pass through a loop's body."""

    number: int
    """Of the step that began it."""
    label: str
    head: Step = field(eq=False)
    value: Any = field(default=None, eq=False)

    @property
    def name(self) -> str:
        """What a `for each` calls its item. Empty for a `repeat until`."""
        return self.head.name or ""


def for_other_items(ours: Sequence[Round], theirs: Sequence[Round]) -> bool:
    """Whether steps in these rounds are about different items of a `for each`."""
    return any(one != other and one.name for one, other in zip(ours, theirs, strict=False))


@frozen
class Attempt:
    """One step on its way, and afterwards one entry of the history."""

    number: int
    step: Step
    chosen: tuple[Candidate, ...] = ()
    """One for each of the step's phrases."""
    action: GuiAction | CliAction | None = None
    receipt: Receipt | None = None
    before: str = ""
    """The digest of the screen that the action was chosen on."""
    verdict: Verdict | None = None
    earlier: "Attempt | None" = None
    """The attempt that this one follows up."""
    ranked: bool = False
    """Whether a target is a guess: the ranker's choice, or a match by a part of its name."""
    rounds: tuple[Round, ...] = field(default=(), kw_only=True)
    """The rounds that it is part of, the outermost first."""

    def in_other_round(self, other: "Attempt") -> bool:
        """Whether a loop has moved on between the two, so that to do the same is no repeat."""
        return any(ours != theirs for ours, theirs in zip(self.rounds, other.rounds, strict=False))

    @property
    def first(self) -> "Attempt":
        """The part that holds the step as it was written."""
        part = self
        while part.earlier:  # A step that turns pages has thousands of parts.
            part = part.earlier
        return part

    @property
    def target(self) -> Node | None:
        return self.chosen[0].target if self.chosen else None

    @property
    def aim(self) -> object:
        """Equal for attempts that use the same control in the same way, even if the page has been drawn anew."""
        targets = [(choice.target.role, choice.target.name, choice.context) for choice in self.chosen]
        return self.step.verb, self.step.payload_texts, targets

    @property
    def delivered(self) -> bool:
        """Whether the action may have had an effect. That is so too if its receipt says `failed` or `lost`."""
        return self.receipt is not None and self.receipt.status != "rejected"
