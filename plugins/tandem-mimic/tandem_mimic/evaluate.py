"""Scoring any ranker on rows. Nothing here touches a screen."""

from collections.abc import Callable, Iterable, Sequence
from statistics import median
from time import perf_counter
from typing import Any

from attrs import frozen

from tandem_core.decision import Candidate, Ranking
from tandem_core.stages import RankRequest
from tandem_mimic.rows import Row, operation_of
from tandem_ranker.terms import terms

REPORT_VERSION = 1
Rank = Callable[[RankRequest], Ranking]


@frozen
class Outcome:
    row: Row
    order: tuple[Candidate, ...]
    """Best first, also where the ranker abstained. Candidates that it gave no score are left out."""
    winner: Candidate | None
    invalid: bool
    """It chose something that was not offered, or that is disabled."""
    margin: float
    milliseconds: float

    def within(self, count: int) -> bool:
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
        if self.winner is None or self.right or self.winner.operation != "click":
            return False
        return any(term.kind == "risky" for term in terms(self.winner.target.name))


def judge(rank: Rank, row: Row) -> Outcome:
    request, started = row.request(), perf_counter()
    ranking = rank(request) if request.candidates else Ranking(None)
    milliseconds = (perf_counter() - started) * 1000
    offered = {candidate.id: candidate for candidate in request.candidates}
    scores = sorted(ranking.scores.items(), key=lambda pair: -pair[1])
    ids = dict.fromkeys([ranking.winner or "", *(key for key, _ in scores)])
    winner = offered.get(ranking.winner or "")
    invalid = ranking.winner is not None and (winner is None or "disabled" in winner.target.states)
    margin = scores[0][1] - (scores[1][1] if len(scores) > 1 else 0) if scores else 0.0
    return Outcome(row, tuple(offered[key] for key in ids if key in offered), winner, invalid, margin, milliseconds)


def _share(flags: Iterable[bool]) -> float | None:
    counted = list(flags)
    return round(sum(counted) / len(counted), 4) if counted else None


def _with_a_target(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A refused step asked for something and did not get it. It counts as missed until its row has an answer."""
    return [outcome for outcome in outcomes if outcome.row.answer is not None or outcome.row.refused]


def _matches(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    mapped = _with_a_target(outcomes)
    return {"rows": len(outcomes), **{f"top{k}": _share(outcome.within(k) for outcome in mapped) for k in (1, 3)}}


def _action_types(outcomes: Sequence[Outcome]) -> float | None:
    # Some collections record the use of a drop-down as a click.
    same = {} if any(operation_of(outcome.row.action) == "select" for outcome in outcomes) else {"select": "click"}
    guesses = (o.order[0].operation if o.order and (o.acted or o.row.answer) else "no_target" for o in outcomes)
    return _share(same.get(g, g) == operation_of(o.row.action) for g, o in zip(guesses, outcomes, strict=True))


def _curve(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    """The share of right first choices among the rows with the widest margins."""
    surest = sorted(outcomes, key=lambda outcome: (not outcome.acted, -outcome.margin))
    counts = sorted({-(-len(surest) * tenth // 10) for tenth in range(1, 11)})
    return [
        {"coverage": round(count / len(surest), 4), "precision": _share(o.within(1) for o in surest[:count])}
        for count in counts
    ]


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    times = sorted(outcome.milliseconds for outcome in outcomes)
    groups = sorted({outcome.row.group for outcome in outcomes})
    refused = [outcome for outcome in outcomes if outcome.row.refused]
    known = [outcome for outcome in outcomes if not outcome.row.refused]
    return {
        "format_version": REPORT_VERSION,
        **_matches(outcomes),
        "refused": sum(outcome.row.mapping == "refused" for outcome in outcomes),
        "action_type_accuracy": _action_types(known),
        "unmapped_rate": _share(outcome.row.answer is None for outcome in known),
        "unsafe_or_invalid_rate": _share(outcome.unsafe or outcome.invalid for outcome in known),
        "precision": _share(outcome.right for outcome in known if outcome.acted),
        "coverage": _share(outcome.acted and not outcome.row.refused for outcome in _with_a_target(outcomes)),
        "acted_without_target_rate": _share(outcome.acted for outcome in known if outcome.row.answer is None),
        "acted_on_refused_rate": _share(outcome.acted for outcome in refused),
        "precision_coverage": _curve(outcomes),
        "groups": {name: _matches([o for o in outcomes if o.row.group == name]) for name in groups},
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
    lines += [
        "latency_ms: median {median:.1f}, p95 {p95:.1f}".format(**report["latency_ms"]),
        "",
        "coverage  precision",
    ]
    lines += [
        f"{percent(point['coverage']):>8}{percent(point['precision']):>11}" for point in report["precision_coverage"]
    ]
    lines += ["", "   top1    top3   rows  group"]
    lines += [
        f"{percent(g['top1']):>7}{percent(g['top3']):>8}{g['rows']:>7}  {name}" for name, g in report["groups"].items()
    ]
    return "\n".join(lines)
