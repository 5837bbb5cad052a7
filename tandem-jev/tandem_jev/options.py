"""The options of both rankers. Light to import."""

from attrs import frozen

from tandem_http.options import seconds
from tandem_systemone.options import ChoiceOptions, option_limit


@frozen(kw_only=True)
class JevOptions(ChoiceOptions):
    model: str = "jev-latest"
    max_options: int = option_limit(255)


@frozen(kw_only=True)
class OmniOptions(ChoiceOptions):
    timeout_seconds: float = seconds(300.0)
    staging_dir: str | None = None
    """A folder that the server can read. None is a private temporary one, for a server on this machine."""
    server_staging_dir: str | None = None
    """The same folder as the server sees it, if that differs."""
    images: bool = True
