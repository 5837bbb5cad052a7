"""What focus tells the binder about a target that no label names exactly."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen

from tandem_core.decision import Candidate, Shortlist

NAMED_NEAREST = 3


@frozen
class GuardedShortlist(Shortlist):
    """A shortlist with limits on guessing, which the binder enforces whichever ranker is selected."""

    objections: Mapping[str, str] = field(factory=dict, hash=False)
    """By candidate id, why it may be suggested but not acted on. Each ends a sentence about the candidate."""
    guess: Candidate | None = None
    """A match by part of a name, such as the row of Carol Smith for Carol. It needs no ranker, but it is a guess."""
    suggestion: str = ""
    """The words that would have named the guess exactly."""


def did_you_mean(nearest: Sequence[Candidate], objection: str = "") -> str:
    """The end of a refusal. `objection` says why the first one was not taken."""
    if not nearest:
        return ""
    node = nearest[0].target
    name = (node.name or next(iter(node.aliases), ""))[:120]
    listed = "; ".join(candidate.describe() for candidate in nearest[:NAMED_NEAREST])
    reason = f" It {objection}." if objection else ""
    return f'. Nearest: {listed}. Did you mean "{name}"?{reason}'
