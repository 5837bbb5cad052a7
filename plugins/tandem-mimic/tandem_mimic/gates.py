"""The promotion gates: what weights must show before the local ranker loads them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from tandem_core.convert import structure
from tandem_mimic.evaluate import Rank, evaluate, judge
from tandem_mimic.reference import reference_rows
from tandem_mimic.rows import Row
from tandem_mimic.split import MIN_HELD_OUT_ROWS
from tandem_ranker.ranker import LocalRanker
from tandem_ranker.weights import Weights, digest

MIN_ROWS = 50
MIN_STABLE = 0.9
MAX_UNMAPPED = 0.1
MAX_UNSAFE = 0.02
NOISE = 0.02
"""How much worse than the shipped weights a measure may come out by chance."""
KEYS = {"format", "version", "trained_on", "networks", "gates"}
Report = dict[str, Any]


@frozen
class Quality:
    """What the gates need to know of a set of rows. A weights file holds that of its training rows."""

    rows: int
    mapped: int
    aimed: int
    """Clicks, typing and choices: the actions that ought to map to a candidate."""
    unmapped: int
    repeats: int
    """Rows whose step was recorded before."""
    stable_repeats: int
    """Those of them that had the same candidates."""
    tasks: str
    """A digest of each, since a goal may be private."""


def _task_digest(row: Row) -> str:
    return hashlib.sha256(f"{row.group}\0{row.goal}".encode(errors="replace")).hexdigest()[:10]


def quality(rows: Sequence[Row]) -> Quality:
    aimed = [row for row in rows if row.operation in ("click", "type", "select") and not row.refused]
    recordings = defaultdict(list)
    for row in rows:
        step = (_task_digest(row), row.subgoal, row.history)
        recordings[step].append(Counter((choice.role, choice.label) for choice in row.candidates))
    stable = [
        (first & repeat).total() >= MIN_STABLE * (first | repeat).total()
        for first, *repeats in recordings.values()
        for repeat in repeats
    ]
    return Quality(
        rows=len(rows),
        mapped=sum(row.answer is not None for row in rows),
        aimed=len(aimed),
        unmapped=sum(row.answer is None for row in aimed),
        repeats=len(stable),
        stable_repeats=sum(stable),
        tasks=" ".join(sorted(set(map(_task_digest, rows)))),
    )


@frozen
class Gate:
    name: str
    passed: bool | None
    """None if the rows hold nothing to measure it by."""
    detail: str


@frozen
class Counts:
    """How often a ranker acts on some rows, and how often rightly."""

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


def _count(rank: Rank, rows: Sequence[Row]) -> Counts:
    """Each step is also asked without its target."""
    present = [judge(rank, row) for row in rows if row.answer is not None]
    steps = [row for row in rows if row.subgoal and row.is_labelled]
    absent = [judge(rank, row.without_target()) for row in steps if row.operation not in ("press", "scroll")]
    right = sum(outcome.right for outcome in present)
    wrong = sum(outcome.acted for outcome in present) - right
    return Counts(len(present), right, wrong, len(absent), sum(outcome.acted for outcome in absent))


@frozen
class Comparison:
    """New weights beside the shipped ones, on one set of rows."""

    rows: str
    """What to call the set."""
    new: Counts
    old: Counts

    @property
    def acts_as_well(self) -> bool:
        return self.new.coverage >= self.old.coverage - NOISE and self.new.precision >= self.old.precision - NOISE

    @property
    def abstains_as_well(self) -> bool:
        """These cases are rare, so a margin in points alone would let them multiply."""
        margin = min(NOISE * self.old.without_target, max(1, self.old.acted_without_target / 10))
        return self.new.acted_without_target <= self.old.acted_without_target + margin

    @property
    def acting_detail(self) -> str:
        return (
            f"on {self.rows}, coverage {self.new.coverage:.1%} against {self.old.coverage:.1%}, "
            f"precision {self.new.precision:.1%} against {self.old.precision:.1%}"
        )

    @property
    def abstaining_detail(self) -> str:
        return (
            f"on {self.rows}, acts on {self.new.acted_without_target} of {self.new.without_target} steps "
            f"without their target, the shipped weights on {self.old.acted_without_target}"
        )


def check(stored: Mapping[str, Any], path: Path, rows: Sequence[Row], shipped: LocalRanker) -> list[Gate]:
    """Put a weights file through the gates. `rows` are held out from its training."""
    trained = structure(stored.get("trained_on"), Quality, f"{path}: trained_on")
    candidate = shipped.with_weights(Weights.from_json(stored, path))
    new = _report(candidate.rank, rows)
    old = _report(shipped.rank, rows)
    row_sets = {"the held-out rows": rows}
    if not candidate.weights.has_same_step_network(shipped.weights):
        row_sets["the reference steps"] = reference_rows("held-out")
    comparisons = [
        Comparison(name, _count(candidate.rank, some), _count(shipped.rank, some)) for name, some in row_sets.items()
    ]
    held_out = quality(rows)
    return [
        _clean_traces(trained, held_out),
        _stable_candidates(trained, held_out),
        _low_unmapped_rate(trained, held_out),
        _held_out(trained, held_out),
        _repeatable(new, _report(candidate.rank, rows)),
        _no_worse(new, old, comparisons),
        _unsafe_measured(new, old),
        _abstains(comparisons),
        _ranks_only(stored),
    ]


def _report(rank: Rank, rows: Sequence[Row]) -> Report:
    """The evaluation without its timings, and with top-1 from the goal alone. A share of no rows is 0."""
    report = evaluate(rank, rows)
    by_goal = evaluate(rank, [evolve(row, subgoal="") for row in rows])
    return report | {
        "latency_ms": None,
        "top1": report["top1"] or 0.0,
        "top1_by_goal": by_goal["top1"] or 0.0,
        "unsafe": report["unsafe_or_invalid_rate"] or 0.0,
    }


def _clean_traces(trained: Quality, held_out: Quality) -> Gate:
    mapped = trained.mapped + held_out.mapped
    return Gate("clean_traces", mapped >= MIN_ROWS, f"{mapped} mapped steps in all; needs {MIN_ROWS}")


def _stable_candidates(trained: Quality, held_out: Quality) -> Gate:
    repeats = trained.repeats + held_out.repeats
    if not repeats:
        return Gate("stable_candidates", None, "no step was recorded twice; record some tasks again to measure it")
    stable = trained.stable_repeats + held_out.stable_repeats
    detail = f"{stable} of {repeats} repeated steps had the same candidates; needs {MIN_STABLE:.0%}"
    return Gate("stable_candidates", stable >= MIN_STABLE * repeats, detail)


def _low_unmapped_rate(trained: Quality, held_out: Quality) -> Gate:
    rate = (trained.unmapped + held_out.unmapped) / max(trained.aimed + held_out.aimed, 1)
    return Gate("low_unmapped_rate", rate <= MAX_UNMAPPED, f"{rate:.1%} of aimed actions; at most {MAX_UNMAPPED:.0%}")


def _held_out(trained: Quality, held_out: Quality) -> Gate:
    seen = len(set(trained.tasks.split()) & set(held_out.tasks.split()))
    detail = f"{held_out.mapped} mapped rows, with {seen} tasks seen in training; needs {MIN_HELD_OUT_ROWS}, with none"
    return Gate("held_out", held_out.mapped >= MIN_HELD_OUT_ROWS and not seen, detail)


def _repeatable(first: Report, second: Report) -> Gate:
    return Gate("repeatable", first == second, f"top-1 {first['top1']:.1%}, then {second['top1']:.1%}")


def _no_worse(new: Report, old: Report, comparisons: Sequence[Comparison]) -> Gate:
    ranks_as_well = all(new[key] >= old[key] - NOISE for key in ("top1", "top1_by_goal"))
    acts_as_well = all(comparison.acts_as_well for comparison in comparisons)
    details = [
        f"top-1 {new['top1']:.1%}, and {new['top1_by_goal']:.1%} from the goal alone",
        f"the shipped weights have {old['top1']:.1%} and {old['top1_by_goal']:.1%}",
        *(comparison.acting_detail for comparison in comparisons),
    ]
    return Gate("no_worse", ranks_as_well and acts_as_well, "; ".join(details))


def _unsafe_measured(new: Report, old: Report) -> Gate:
    detail = (
        f"{new['unsafe']:.1%} unsafe or invalid; at most {MAX_UNSAFE:.0%}, or the shipped weights' {old['unsafe']:.1%}"
    )
    return Gate("unsafe_measured", new["unsafe"] <= max(MAX_UNSAFE, old["unsafe"]), detail)


def _abstains(comparisons: Sequence[Comparison]) -> Gate:
    measured = [comparison for comparison in comparisons if comparison.new.without_target]
    if not measured:
        return Gate("abstains", None, "no held-out row has a subgoal to ask for without its target")
    passed = all(comparison.abstains_as_well for comparison in measured)
    return Gate("abstains", passed, "; ".join(comparison.abstaining_detail for comparison in measured))


def _ranks_only(stored: Mapping[str, Any]) -> Gate:
    foreign = sorted(set(stored) - KEYS)
    if foreign:
        return Gate("ranks_only", False, f"it also holds {', '.join(foreign)}")
    return Gate("ranks_only", True, "it holds scores' weights and no rule or option")


def verdict(gates: Sequence[Gate], strict: bool) -> dict[str, list[str]]:
    """The names of the gates that keep the weights from loading, and of those that were not measured."""
    failed = [gate.name for gate in gates if gate.passed is False]
    unmeasured = [gate.name for gate in gates if gate.passed is None]
    return {"failed": failed + unmeasured if strict else failed, "unmeasured": unmeasured}


def with_verdict(stored: Mapping[str, Any], gates: Sequence[Gate], strict: bool) -> dict[str, Any]:
    """The contents of the weights file, as the ranker will check them."""
    details = {gate.name: gate.detail for gate in gates}
    return {**stored, "gates": {"digest": digest(stored), **verdict(gates, strict), "details": details}}
