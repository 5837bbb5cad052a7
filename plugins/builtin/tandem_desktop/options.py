"""The `[executor]` options of the desktop."""

from attrs import field, frozen
from attrs.validators import ge, gt, le, matches_re, optional


@frozen
class DesktopOptions:
    display: str | None = field(default=None, validator=optional(matches_re(r"\S*:\d+(\.\d+)?")))
    """An existing X display, such as `:0`, to use in place of a private one."""
    width: int = field(default=1920, validator=[ge(320), le(8192)])
    height: int = field(default=1080, validator=[ge(240), le(8192)])
    start_seconds: float = field(default=20.0, validator=gt(0))
    """How long an app may take to show a window. One that is still at work gets three times as long."""
    timeout_seconds: float = field(default=15.0, validator=gt(0))
    """An app that answers nothing for this long has hung. One that is at work gets three times as long."""
    settle_seconds: float = field(default=2.0, validator=ge(0))
    """The longest wait after an action for the screen to come to rest."""
    close_seconds: float = field(default=30.0, validator=ge(0), metadata={"harmless": False})
    """How long an app that is at work, perhaps saving, may go on before it is closed."""
    max_nodes: int = field(default=10_000, validator=gt(0))
