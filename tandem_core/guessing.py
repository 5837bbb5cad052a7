"""What focus tells the binder about a target that no label names exactly."""

import re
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


def part_of_several_names(label: str, candidates: Sequence[Candidate]) -> str:
    """The refusal for `Save` beside Save draft and Save all. Empty if fewer than two names have the label in them."""
    as_words = re.compile(rf"(?<![a-z\d]){re.escape(label)}(?![a-z\d])", re.IGNORECASE)
    by_name = {candidate.target.name: candidate for candidate in candidates if as_words.search(candidate.target.name)}
    if len(by_name) < 2:
        return ""
    names = list(by_name)[:NAMED_NEAREST]
    listed = "; ".join(by_name[name].describe() for name in names)
    offered = " or ".join(f'"{name[:120]}"' for name in names)
    return f'"{label}" is only a part of {len(by_name)} names: {listed}. Did you mean {offered}?'
