"""The options of every ranker that puts choice questions to a server. Light to import."""

from attrs import field, frozen
from attrs.validators import ge, le

from tandem_http.options import TRUSTED_ONLY, RemoteOptions, seconds

__all__ = ["ChoiceOptions", "option_limit"]


def option_limit(default: int) -> int:
    """The field `max_options`, with a server's own limit as its default."""
    return field(default=default, validator=[ge(3), le(255)])


@frozen(kw_only=True)
class ChoiceOptions(RemoteOptions):
    """Subclass it, with `@frozen(kw_only=True)`, to give a vendor's defaults."""

    model: str = "default"
    timeout_seconds: float = seconds(30.0)
    retries: int = field(default=3, validator=[ge(0), le(20)])
    max_options: int = option_limit(26)
    """The server's limit for one question, "none of these" included. More candidates are ranked in rounds."""
    min_probability: float = field(default=0.5, validator=[ge(0), le(1)], metadata=TRUSTED_ONLY)
    """Abstain when the winner gets less."""
    min_margin: float = field(default=0.15, validator=[ge(0), le(1)], metadata=TRUSTED_ONLY)
    """Abstain when the winner leads the next option by less."""
