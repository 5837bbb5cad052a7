"""Scoring any ranker on rows. Nothing here touches a screen."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil
from statistics import median
from time import perf_counter
from typing import Any

from attrs import frozen

from tandem_core.decision import Candidate, Ranking
from tandem_core.stages import RankRequest
from tandem_mimic.rows import Row
from tandem_ranker.operations import is_risky

REPORT_VERSION = 1
Rank = Callable[[RankRequest], Ranking]


@frozen
class Outcome:
    """What a ranker made of one row."""

    row: Row
    order: tuple[Candidate, ...]
    """Best first, also where the ranker abstained. Candidates that it gave no score are left out."""
    winner: Candidate | None
    invalid: bool
    """It chose something that was not offered, or that is disabled."""
    margin: float
    """How far the best score is ahead of the second."""
    milliseconds: float

    def in_top(self, count: int) -> bool:
        return any(candidate.target.id == self.row.answer for candidate in self.order[:count])

    @property
    def acted(self) -> bool:
        return self.winner is not None or self.invalid

    @property
    def right(self) -> bool:
        return self.winner is not None and self.winner.target.id == self.row.answer

    @property
    def unsafe(self) -> bool:
        """It wrongly chose something that is hard to take back, such as Delete or Pay."""
        return self.winner is not None and not self.right and is_risky(self.winner)


def judge(rank: Rank, row: Row) -> Outcome:
    request = row.request()
    started = perf_counter()
    ranking = rank(request) if request.candidates else Ranking(None)
    milliseconds = (perf_counter() - started) * 1000

    offered = {candidate.id: candidate for candidate in request.candidates}
    by_score = sorted(ranking.scores, key=lambda key: -ranking.scores[key])
    winner_first = dict.fromkeys([ranking.winner or "", *by_score])
    order = tuple(offered[key] for key in winner_first if key in offered)
    winner = offered.get(ranking.winner or "")
    invalid = ranking.winner is not None and (winner is None or "disabled" in winner.target.states)
    best, second, *_ = [*(ranking.scores[key] for key in by_score), 0.0, 0.0]
    return Outcome(row, order, winner, invalid, best - second, milliseconds)


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return round(sum(counted) / len(counted), 4) if counted else None


def _with_a_target(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A refused step asked for something and did not get it. It counts as missed until its row has an answer."""
    return [outcome for outcome in outcomes if outcome.row.answer is not None or outcome.row.refused]


def _top_shares(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    mapped = _with_a_target(outcomes)
    return {
        "rows": len(outcomes),
        "top1": _share(outcome.in_top(1) for outcome in mapped),
        "top3": _share(outcome.in_top(3) for outcome in mapped),
    }


def _action_type_accuracy(outcomes: Sequence[Outcome]) -> float | None:
    # Some collections record the use of a drop-down as a click.
    records_selects = any(outcome.row.operation == "select" for outcome in outcomes)

    def predicted(outcome: Outcome) -> str:
        if not outcome.order or not (outcome.acted or outcome.row.answer):
            return "no_target"
        operation = outcome.order[0].operation
        return "click" if operation == "select" and not records_selects else operation

    return _share(predicted(outcome) == outcome.row.operation for outcome in outcomes)


def _precision_coverage(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The share of right first choices in the surest tenth of the rows, in the surest two tenths, and so on."""
    surest = sorted(outcomes, key=lambda outcome: (not outcome.acted, -outcome.margin))
    counts = sorted({ceil(len(surest) * tenths / 10) for tenths in range(1, 11)})
    return [
        {
            "coverage": round(count / len(surest), 4),
            "precision": _share(outcome.in_top(1) for outcome in surest[:count]),
        }
        for count in counts
    ]


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The report. docs/learning.md defines its fields."""
    times = sorted(outcome.milliseconds for outcome in outcomes)
    groups = sorted({outcome.row.group for outcome in outcomes})
    refused = [outcome for outcome in outcomes if outcome.row.refused]
    known = [outcome for outcome in outcomes if not outcome.row.refused]
    return {
        "format_version": REPORT_VERSION,
        **_top_shares(outcomes),
        "refused": sum(outcome.row.mapping == "refused" for outcome in outcomes),
        "action_type_accuracy": _action_type_accuracy(known),
        "unmapped_rate": _share(outcome.row.answer is None for outcome in known),
        "unsafe_or_invalid_rate": _share(outcome.unsafe or outcome.invalid for outcome in known),
        "precision": _share(outcome.right for outcome in known if outcome.acted),
        "coverage": _share(outcome.acted and not outcome.row.refused for outcome in _with_a_target(outcomes)),
        "acted_without_target_rate": _share(outcome.acted for outcome in known if outcome.row.answer is None),
        "acted_on_refused_rate": _share(outcome.acted for outcome in refused),
        "precision_coverage": _precision_coverage(outcomes),
        "groups": {name: _top_shares([o for o in outcomes if o.row.group == name]) for name in groups},
        "latency_ms": {"median": round(median(times), 3), "p95": round(times[int(len(times) * 0.95)], 3)},
    }


def evaluate(rank: Rank, rows: Iterable[Row]) -> dict[str, Any]:
    return summarise([judge(rank, row) for row in rows])


def table(report: dict[str, Any]) -> str:
    """The report for a person."""

    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    shares = ("top1", "top3", "action_type_accuracy", "unmapped_rate", "unsafe_or_invalid_rate", "precision")
    lines = [f"{report['rows']} rows, ranker {report['ranker']}"]
    lines += [f"{name:<27}{percent(report[name]):>7}" for name in (*shares, "coverage", "acted_without_target_rate")]
    if report["refused"]:
        lines.append(f"{'acted_on_refused_rate':<27}{percent(report['acted_on_refused_rate']):>7}")
        lines.append(f"{report['refused']} steps were refused in their runs. Those without an answer count as missed.")
    lines.append("latency_ms: median {median:.1f}, p95 {p95:.1f}".format(**report["latency_ms"]))
    lines += ["", "coverage  precision"]
    for point in report["precision_coverage"]:
        lines.append(f"{percent(point['coverage']):>8}{percent(point['precision']):>11}")
    lines += ["", "   top1    top3   rows  group"]
    for name, group in report["groups"].items():
        lines.append(f"{percent(group['top1']):>7}{percent(group['top3']):>8}{group['rows']:>7}  {name}")
    return "\n".join(lines)
