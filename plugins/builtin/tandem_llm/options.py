"""The options of the components that prompt the slow model. Light to import."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen
from attrs.validators import ge, le

__all__ = ["PlannerOptions"]


@frozen(kw_only=True)
class AskOptions:
    reply_attempts: int = field(default=3, validator=[ge(1), le(10)])
    """How often the model is asked before an unusable reply ends the run."""


@frozen(kw_only=True)
class PlannerOptions(AskOptions):
    """For the planner and the verifier, which show the model the same things."""

    prompt_chars: int = field(default=7500, validator=ge(6000))
    """The size that a prompt keeps within, unless the instruction is long or the model asks to see more."""
    look_chars: int = field(default=40_000, validator=ge(6000))
    """The size of the prompt when the model asks to see more."""


@frozen(kw_only=True)
class VerifierOptions(PlannerOptions):
    rules: str = "actions"
    """The verifier that judges first. The model never overrules its no."""
    rule_options: Mapping[str, Any] = field(factory=dict, hash=False)
    """That verifier's own options."""
