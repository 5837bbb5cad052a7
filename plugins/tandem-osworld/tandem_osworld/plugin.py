"""OSWorld: an executor for its guest server, a reader for its trees, and its two benchmarks."""

from typing import Any

from attrs import field, frozen
from attrs.validators import ge

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl
from tandem_http.options import seconds, web_address


@frozen
class GuestOptions:
    base_url: str = field(default="http://127.0.0.1:5000", validator=web_address)
    """The guest server. A benchmark sets it for each episode."""
    disposable: bool = False
    """The guest is thrown away afterwards, so a model's commands in it need no approval. A benchmark sets it."""
    timeout_seconds: float = seconds(90.0)
    pause_seconds: float = field(default=0.5, validator=ge(0))
    """The wait after an action. The guest gives no sign that its screen has come to rest."""


@frozen
class BenchmarkOptions:
    checkout: str = ""
    """A clone of OSWorld. It is put on the import path, and is the working directory during an episode."""
    tasks: str = ""
    """The task folder, if it is not the one in the checkout."""
    environment: str = "desktop_env.desktop_env:DesktopEnv"
    arguments: dict[str, Any] = field(factory=dict, hash=False)
    """For the environment's constructor, such as `provider_name` and `path_to_vm`."""
    start_seconds: float = field(default=60.0, validator=ge(0))
    score_seconds: float = field(default=20.0, validator=ge(0))
    """These two are the waits of OSWorld's own runner: after the setup, and before the evaluator."""


@hookimpl
def tandem_components() -> list[Component]:
    guest = "tandem_osworld.executor:GuestExecutor"
    benchmarks = "tandem_osworld.benchmark"
    return [
        Component("executor", "osworld", guest, GuestOptions, "An OSWorld guest's screen and shell.", ("gui", "cli")),
        Component("executor", "osworld/tree", "tandem_osworld.saved:SavedTree", summary="A saved OSWorld tree."),
        Component("benchmark", "osworld", f"{benchmarks}:OSWorld", BenchmarkOptions, "OSWorld's JSON tasks."),
        Component("benchmark", "osworld2", f"{benchmarks}:OSWorld2", BenchmarkOptions, "OSWorld 2's task classes."),
    ]
