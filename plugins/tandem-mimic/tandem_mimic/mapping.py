"""From where an action landed to the candidate that it was for."""

import math
from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from tandem_core.protocol import Bounds, Node

SLACK_PX = 4
"""How far outside a candidate a point may lie and still be for it."""


@frozen
class Mapping:
    """Which candidate an action was for, if any. docs/learning.md explains each status."""

    status: Literal["matched_candidate", "no_target", "ambiguous", "outside_observed_bounds", "refused"]
    node: Node | None = None
    distance: float | None = None
    """From the point to the edge of the nearest candidate; 0 inside it."""
    reason: str = ""


def distance(point: tuple[int, int], box: Bounds) -> float:
    x, y = point
    across = max(box.x - x, 0, x - box.x - box.width)
    down = max(box.y - y, 0, y - box.y - box.height)
    return round(math.hypot(across, down), 1)


def _encloses(outer: Bounds, inner: Bounds) -> bool:
    corners = (inner.x, inner.y), (inner.x + inner.width, inner.y + inner.height)
    return outer != inner and all(distance(corner, outer) == 0 for corner in corners)


def locate(
    candidates: Sequence[Node], node_id: str | None, point: tuple[int, int] | None, size: tuple[int, int]
) -> Mapping:
    """By the element that took the action, if it is a candidate, and else by the point. `size` is the screen's."""
    if node := next((node for node in candidates if node.id == node_id), None):
        return Mapping("matched_candidate", node, distance(point, node.bounds) if point else 0.0)
    if point is None:
        return Mapping("no_target", reason="the action is not aimed at a candidate")
    distances = [distance(point, node.bounds) for node in candidates]
    nearest = min(distances, default=None)
    if distance(point, Bounds(0, 0, *size)):
        return Mapping("outside_observed_bounds", distance=nearest, reason="the point is off the observed screen")
    if nearest is None or nearest > SLACK_PX:
        return Mapping("no_target", distance=nearest, reason="no candidate is at the point")
    there = [node for node, gap in zip(candidates, distances, strict=True) if gap == nearest]
    innermost = [node for node in there if not any(_encloses(node.bounds, other.bounds) for other in there)]
    if len(innermost) > 1:
        return Mapping("ambiguous", distance=nearest, reason=f"{', '.join(n.id for n in innermost)} are equally near")
    return Mapping("matched_candidate", innermost[0], nearest)
