"""The `ray` engine for `tandem eval` and `--each`."""

from attrs import field, frozen
from attrs.validators import ge, gt

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@frozen
class RayOptions:
    address: str | None = None
    """The cluster: `auto`, or `HOST:PORT`. None takes RAY_ADDRESS, or else starts a private Ray on this machine."""
    cpus: float = field(default=1.0, validator=gt(0))
    """What an episode reserves on a cluster."""
    resources: dict[str, float] = field(factory=dict, hash=False)
    """Custom resources that an episode reserves, such as `{kvm = 1}`."""
    retries: int = field(default=2, validator=ge(0))
    """How often an episode starts again after its worker or node is lost."""
    queue_seconds: float = field(default=3600.0, validator=gt(0))
    """How long an episode may wait for a node with room."""


@hookimpl
def tandem_components() -> list[Component]:
    return [Component("engine", "ray", "tandem_ray.engine:RayEngine", RayOptions, "Episodes on a Ray cluster.")]
