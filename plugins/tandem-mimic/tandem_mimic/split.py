"""Which rows to train on, and which to hold out."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from attrs import frozen

from tandem_mimic.rows import Row

DEFAULT_SHARE = 0.25
MIN_HELD_OUT_ROWS = 20
"""What the gates need."""
TOLERANCE = 1.6
"""Holding out whole groups may miss the share by this factor. Beyond it, whole tasks are held out."""
Unit = Literal["group", "task"]


@frozen
class Split:
    training: list[Row]
    test: list[Row]
    unit: Unit


def split(rows: Sequence[Row], share: float | None = None, unit: Unit | None = None) -> Split:
    """Hold out about `share` of the rows. By default that is a quarter, or a little more if the gates need it."""
    at_least = 1
    if share is None:
        share = DEFAULT_SHARE
        if len(rows) * share * TOLERANCE >= MIN_HELD_OUT_ROWS:
            at_least = MIN_HELD_OUT_ROWS
    wanted = share * len(rows)
    preferred = _split(rows, unit or "group", wanted, at_least)
    if unit or max(wanted / TOLERANCE, at_least) <= len(preferred.test) <= wanted * TOLERANCE:
        return preferred
    by_task = _split(rows, "task", wanted, at_least)
    return min(preferred, by_task, key=lambda one: _badness(len(one.test), wanted, at_least, len(rows)))


def _badness(count: int, wanted: float, at_least: int, total: int) -> tuple[bool, bool, float]:
    """A sort key for holding out `count` rows, with the gravest fault first."""
    too_many = count > max(total / 2, wanted * TOLERANCE)
    too_few = count < at_least
    return too_many, too_few, abs(count - wanted)


def _split(rows: Sequence[Row], unit: Unit, wanted: float, at_least: int) -> Split:
    names = [row.group if unit == "group" else f"{row.group} {row.goal}" for row in rows]
    held = _choose(Counter(names), wanted, at_least) if wanted else set()
    training = [row for row, name in zip(rows, names, strict=True) if name not in held]
    return Split(training, [row for row, name in zip(rows, names, strict=True) if name in held], unit)


def _choose(sizes: Counter[str], wanted: float, at_least: int) -> set[str]:
    """The names whose rows come nearest to `wanted`. Their hashes decide between equal choices."""
    names = sorted(sizes, key=lambda name: hashlib.sha256(name.encode(errors="replace")).digest())
    # Subset sum: bit n of reachable[i] says that some of the first i names have n rows together.
    reachable = [1]
    for name in names:
        reachable.append(reachable[-1] | reachable[-1] << sizes[name])
    total = sizes.total()
    counts = [count for count in range(total) if reachable[-1] >> count & 1]
    count = min(counts, key=lambda count: _badness(count, wanted, at_least, total))
    held = set()
    for index in reversed(range(len(names))):
        if not reachable[index] >> count & 1:
            held.add(names[index])
            count -= sizes[names[index]]
    return held
