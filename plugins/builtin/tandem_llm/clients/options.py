"""The clients' options. Light to import."""

from typing import Literal

from attrs import field, frozen
from attrs.validators import ge, gt, optional

from tandem_http.options import TRUSTED_ONLY, RemoteOptions, key_variable, seconds

__all__ = ["ChatOptions", "Effort", "RegionalOptions"]

Effort = Literal["off", "low", "medium", "high", "xhigh", "max"]


@frozen(kw_only=True)
class ChatOptions(RemoteOptions):
    """What a `ChatModel` takes. Subclass it, with `@frozen(kw_only=True)`, to give a vendor's default `model`."""

    max_tokens: int = field(default=4096, validator=gt(0))
    """Thinking counts. A reply that is cut off is asked for again with twice as many, at most twice."""
    reasoning_effort: Effort = "low"
    images: bool = True
    """Send screenshots. They are left out once the server has turned one down."""


@frozen(kw_only=True)
class OpenAIOptions(ChatOptions):
    temperature: float | None = field(default=None, validator=optional(ge(0)))


@frozen(kw_only=True)
class RegionalOptions(ChatOptions):
    """For a vendor with one service in China and one for everywhere else."""

    max_tokens: int = field(default=16_384, validator=gt(0))
    region: Literal["global", "china"] = field(default="global", metadata=TRUSTED_ONLY)


@frozen(kw_only=True)
class CommandOptions:
    command: str = ""
    """A program and its arguments. It gets the prompt on standard input and prints the reply."""
    api_key_env: str | None = key_variable()
    """The one API key that the program may see."""
    timeout_seconds: float = seconds(120.0)
