"""The core's own options, and the marks that any options class may use."""

from typing import Any, Literal

from attrs import field, frozen
from attrs.validators import ge, gt, le, optional

__all__ = ["HARMLESS", "NoOptions", "RecordOptions", "SessionOptions"]

HARMLESS: dict[str, Any] = {"harmless": True}
"""Field metadata: a `tandem.toml` that merely lies in the working directory may set this option.

Such a file may also set numbers and Literal choices, unless they are marked `{"harmless": False}`.
"""

MAX_CLI_SECONDS = 120


@frozen
class NoOptions:
    pass


@frozen
class SessionOptions:
    execution_mode: Literal["stage", "step"] = "stage"
    max_steps: int | None = field(default=None, validator=optional(gt(0)))
    """None allows the steps that the user wrote and 100 more."""
    max_seconds: float = field(default=3600.0, validator=gt(0))
    wait_seconds: float = field(default=5.0, validator=ge(0))
    effect_seconds: float = field(default=30.0, validator=gt(0))
    """How long the loads and writes that an action set off may take. It is never less than `wait_seconds`."""
    always_rank: bool = field(default=False, metadata=HARMLESS)
    allow_cli: bool = field(default=True, metadata=HARMLESS)
    route_policy: Literal["auto", "gui", "cli"] = "auto"
    cli_timeout_seconds: float = field(default=90.0, validator=[gt(0), le(MAX_CLI_SECONDS)])
    key_variables: tuple[str, ...] = ()
    """Environment variables that hold keys. Whatever any table or profile names as `api_key_env` is added."""


@frozen
class RecordOptions:
    screenshots: Literal["always", "failures", "minimal", "never"] = "always"
