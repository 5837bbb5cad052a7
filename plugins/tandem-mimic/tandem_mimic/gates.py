"""The promotion gates: what weights must show before the local ranker loads them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from attrs import evolve, frozen

from tandem_core.convert import structure
from tandem_mimic.evaluate import Rank, evaluate, judge
from tandem_mimic.reference import reference_rows
from tandem_mimic.rows import Row, operation_of
from tandem_mimic.split import MIN_HELD_OUT_ROWS
from tandem_ranker import weights
from tandem_ranker.learned import Learned
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker

MIN_ROWS = 50
MIN_STABLE = 0.9
MAX_UNMAPPED = 0.1
MAX_UNSAFE = 0.02
NOISE = 0.02
"""How much worse than the shipped weights a measure may come out by chance."""
KEYS = {"format", "version", "trained_on", "networks", "gates"}


@frozen
class Quality:
    """What the gates need to know of a set of rows. A weights file holds that of its training rows."""

    rows: int
    mapped: int
    aimed: int
    """Clicks, typing and choices: the actions that ought to map to a candidate."""
    unmapped: int
    repeats: int
    """Rows whose step was recorded before, and of those the ones that had the same candidates."""
    stable_repeats: int
    tasks: str
    """A digest of each, since a goal may be private."""


def _task(row: Row) -> str:
    return hashlib.sha256(f"{row.group}\0{row.goal}".encode(errors="replace")).hexdigest()[:10]


def quality(rows: Sequence[Row]) -> Quality:
    aimed = [row for row in rows if operation_of(row.action) in ("click", "type", "select") and not row.refused]
    screens = defaultdict(list)
    for row in rows:
        screens[_task(row), row.subgoal, row.history].append(Counter((c.role, c.label) for c in row.candidates))
    alike = [
        (first & other).total() >= MIN_STABLE * (first | other).total()
        for first, *rest in screens.values()
        for other in rest
    ]
    return Quality(
        rows=len(rows),
        mapped=sum(row.answer is not None for row in rows),
        aimed=len(aimed),
        unmapped=sum(row.answer is None for row in aimed),
        repeats=len(alike),
        stable_repeats=sum(alike),
        tasks=" ".join(sorted(set(map(_task, rows)))),
    )


@frozen
class Gate:
    name: str
    passed: bool | None
    """None if the rows hold nothing to measure it by."""
    detail: str


@frozen
class Conduct:
    """What a ranker does with some rows, in counts."""

    with_target: int
    right: int
    wrong: int
    without_target: int
    acted_without_target: int

    @property
    def coverage(self) -> float:
        """Only right choices count, so that acting at random gains nothing."""
        return self.right / max(self.with_target, 1)

    @property
    def precision(self) -> float:
        return 1 - self.wrong / max(self.right + self.wrong, 1)


def _conduct(rank: Rank, rows: Sequence[Row]) -> Conduct:
    """Each step is also asked without its target."""
    present = [judge(rank, row) for row in rows if row.answer is not None]
    steps = [row for row in rows if row.subgoal and (row.answer is not None or row.mapping in (None, "no_target"))]
    absent = [judge(rank, row.without_target()) for row in steps if operation_of(row.action) not in ("press", "scroll")]
    right = sum(outcome.right for outcome in present)
    wrong = sum(outcome.acted for outcome in present) - right
    return Conduct(len(present), right, wrong, len(absent), sum(outcome.acted for outcome in absent))


@frozen
class Comparison:
    """New weights beside the shipped ones, on one set of rows."""

    rows: str
    new: Conduct
    old: Conduct

    @property
    def acts_as_well(self) -> bool:
        return self.new.coverage >= self.old.coverage - NOISE and self.new.precision >= self.old.precision - NOISE

    @property
    def abstains_as_well(self) -> bool:
        """These cases are rare, so a margin in points alone would let them multiply."""
        margin = min(NOISE * self.old.without_target, max(1, self.old.acted_without_target / 10))
        return self.new.acted_without_target <= self.old.acted_without_target + margin

    @property
    def acting(self) -> str:
        return (
            f"on {self.rows}, coverage {self.new.coverage:.1%} against {self.old.coverage:.1%}, "
            f"precision {self.new.precision:.1%} against {self.old.precision:.1%}"
        )

    @property
    def abstaining(self) -> str:
        return (
            f"on {self.rows}, acts on {self.new.acted_without_target} of {self.new.without_target} steps "
            f"without their target, the shipped weights on {self.old.acted_without_target}"
        )


def _measure(rank: Rank, rows: Sequence[Row]) -> dict[str, Any]:
    """The report without its timings, and top-1 from the goal alone."""
    by_goal = evaluate(rank, [evolve(row, subgoal="") for row in rows])["top1"]
    return evaluate(rank, rows) | {"latency_ms": None, "by_goal": by_goal or 0.0}


def _differ(one: weights.Network, other: weights.Network) -> bool:
    return not all(np.array_equal(array, other.arrays()[name]) for name, array in one.arrays().items())


def check(stored: Mapping[str, Any], path: Path, rows: Sequence[Row], learned: Learned) -> list[Gate]:
    """`rows` are held out from the training. `learned` has the shipped weights, to compare with."""
    trained, held = structure(stored.get("trained_on"), Quality, f"{path}: trained_on"), quality(rows)
    candidate = LocalRanker(LocalOptions(), learned=learned.using(weights.networks(stored, path)))
    new, again = _measure(candidate.rank, rows), _measure(candidate.rank, rows)
    shipped = LocalRanker(LocalOptions(), learned=learned)
    old = _measure(shipped.rank, rows)
    sets = {"the held-out rows": rows}
    if _differ(candidate.learned.networks[0], learned.networks[0]):
        sets["the reference steps"] = reference_rows("held-out")
    comparisons = [
        Comparison(name, _conduct(candidate.rank, some), _conduct(shipped.rank, some)) for name, some in sets.items()
    ]
    with_absent = [comparison for comparison in comparisons if comparison.new.without_target]
    repeats, stable = trained.repeats + held.repeats, trained.stable_repeats + held.stable_repeats
    unmapped = (trained.unmapped + held.unmapped) / max(trained.aimed + held.aimed, 1)
    mapped = trained.mapped + held.mapped
    seen = len(set(trained.tasks.split()) & set(held.tasks.split()))
    unsafe = new["unsafe_or_invalid_rate"] or 0
    unsafe_before = old["unsafe_or_invalid_rate"] or 0
    foreign = sorted(set(stored) - KEYS)
    top1, before = new["top1"] or 0, old["top1"] or 0
    return [
        Gate(
            "clean_traces",
            mapped >= MIN_ROWS,
            f"{mapped} mapped steps in all; needs {MIN_ROWS}",
        ),
        Gate(
            "stable_candidates",
            stable >= MIN_STABLE * repeats if repeats else None,
            f"{stable} of {repeats} repeated steps had the same candidates; needs {MIN_STABLE:.0%}"
            if repeats
            else "no step was recorded twice; record some tasks again to measure it",
        ),
        Gate(
            "low_unmapped_rate",
            unmapped <= MAX_UNMAPPED,
            f"{unmapped:.1%} of aimed actions; at most {MAX_UNMAPPED:.0%}",
        ),
        Gate(
            "held_out",
            held.mapped >= MIN_HELD_OUT_ROWS and not seen,
            f"{held.mapped} mapped rows, with {seen} tasks seen in training; needs {MIN_HELD_OUT_ROWS}, with none",
        ),
        Gate("repeatable", new == again, f"top-1 {top1:.1%}, then {again['top1'] or 0:.1%}"),
        Gate(
            "no_worse",
            top1 >= before - NOISE
            and new["by_goal"] >= old["by_goal"] - NOISE
            and all(comparison.acts_as_well for comparison in comparisons),
            f"top-1 {top1:.1%}, and {new['by_goal']:.1%} from the goal alone; "
            f"the shipped weights have {before:.1%} and {old['by_goal']:.1%}; "
            + "; ".join(comparison.acting for comparison in comparisons),
        ),
        Gate(
            "unsafe_measured",
            unsafe <= max(MAX_UNSAFE, unsafe_before),
            f"{unsafe:.1%} unsafe or invalid; at most {MAX_UNSAFE:.0%}, or the shipped weights' {unsafe_before:.1%}",
        ),
        Gate(
            "abstains",
            all(comparison.abstains_as_well for comparison in with_absent) if with_absent else None,
            "; ".join(comparison.abstaining for comparison in with_absent)
            or "no held-out row has a subgoal to ask for without its target",
        ),
        Gate(
            "ranks_only",
            not foreign,
            f"it also holds {', '.join(foreign)}" if foreign else "it holds scores' weights and no rule or option",
        ),
    ]


def verdict(gates: Sequence[Gate], strict: bool) -> dict[str, list[str]]:
    """The names of the gates that keep the weights from loading, and of those that were not measured."""
    unmeasured = [gate.name for gate in gates if gate.passed is None]
    return {
        "failed": [gate.name for gate in gates if gate.passed is False] + unmeasured * strict,
        "unmeasured": unmeasured,
    }


def stamped(stored: Mapping[str, Any], gates: Sequence[Gate], strict: bool) -> dict[str, Any]:
    details = {gate.name: gate.detail for gate in gates}
    return {**stored, "gates": {"digest": weights.digest(stored), **verdict(gates, strict), "details": details}}
