"""Rectangles on a screen. Nothing here needs a display."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tandem_core.protocol import Bounds

__all__ = ["as_read", "holds", "overlap", "touches", "union"]

T = TypeVar("T")


def overlap(a: Bounds, b: Bounds) -> Bounds | None:
    """The part that the two share, if any."""
    if b.x <= a.x < a.x + a.width <= b.x + b.width and b.y <= a.y < a.y + a.height <= b.y + b.height:
        return a  # The usual case, without a new object.
    x = max(a.x, b.x)
    y = max(a.y, b.y)
    width = min(a.x + a.width, b.x + b.width) - x
    height = min(a.y + a.height, b.y + b.height) - y
    return Bounds(x, y, width, height) if width > 0 and height > 0 else None


def touches(box: Bounds, areas: Sequence[Bounds]) -> bool:
    """Whether it overlaps any of the areas."""
    left = box.x
    top = box.y
    right = left + box.width
    bottom = top + box.height
    return any(a.y < bottom and top < a.y + a.height and a.x < right and left < a.x + a.width for a in areas)


def holds(box: Bounds, point: tuple[int, int]) -> bool:
    """Whether the point lies in it."""
    return 0 <= point[0] - box.x < box.width and 0 <= point[1] - box.y < box.height


def union(boxes: Sequence[Bounds]) -> Bounds:
    """The smallest rectangle around them all."""
    x = min(box.x for box in boxes)
    y = min(box.y for box in boxes)
    return Bounds(x, y, max(box.x + box.width for box in boxes) - x, max(box.y + box.height for box in boxes) - y)


def as_read(items: Iterable[T], place: Callable[[T], Bounds]) -> list[T]:
    """The items in reading order: line by line, left to right."""
    lines: list[list[T]] = []
    middle = float("-inf")
    for item in sorted(items, key=lambda item: place(item).y):
        box = place(item)
        if box.y >= middle:
            lines.append([])
            middle = box.centre[1]
        lines[-1].append(item)
        middle = min(middle, box.centre[1])
    return [item for line in lines for item in sorted(line, key=lambda item: place(item).x)]
