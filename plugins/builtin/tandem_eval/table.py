"""The figures for each pair of models, and the closing table."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean, median
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from tandem_core.cli.common import printable
from tandem_core.results import Episode

Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations.
COLUMNS = 3
Row = dict[str, Any]


def wilson(successes: float, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval. For partial scores it is wider than it need be."""
    centre = (successes + Z * Z / 2) / (trials + Z * Z)
    half = Z * math.sqrt(max(successes * (trials - successes), 0) / trials + Z * Z / 4) / (trials + Z * Z)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def false_done(episode: Episode) -> bool:
    return episode.done and episode.score is not None and episode.score < 1


def _row(episodes: Sequence[Episode]) -> Row:
    scored = [episode for episode in episodes if episode.score is not None]
    row: Row = {key: episodes[0].labels.get(key, "") for key in ("benchmark", "slow_model", "fast_model")}
    row |= {"episodes": len(episodes), "scored": len(scored), "unscored": len(episodes) - len(scored)}
    if not scored:
        return row | {"success": None}
    total = sum(e.score or 0.0 for e in scored)
    decisions = sum(e.decisions for e in scored)
    row |= {"success": total / len(scored), "interval": wilson(total, len(scored))}
    row |= {"solved": sum(e.score == 1 for e in scored), "errors": sum(e.status == "error" for e in scored)}
    row |= {"claimed_done": sum(e.done for e in scored), "false_done": sum(map(false_done, scored))}
    for name in ("steps", "slow_calls", "fast_calls", "seconds"):
        values = [getattr(episode, name) for episode in scored]
        row[name] = {"median": median(values), "mean": fmean(values)}
    row["ranker_share"] = sum(e.ranked_decisions for e in scored) / decisions if decisions else None
    for name, field in (("tokens", "tokens"), ("seconds_by_stage", "timings")):
        totals: Counter[str] = Counter()
        for episode in scored:
            totals.update(getattr(episode, field))
        row[name] = {key: value / len(scored) for key, value in totals.most_common()}
    return row


def summarise(episodes: Iterable[Episode]) -> list[Row]:
    """One row for each pair of models. Every figure but `episodes` and `unscored` is over the scored episodes."""
    groups = defaultdict(list)
    for episode in episodes:
        groups[episode.labels.get("slow_model", ""), episode.labels.get("fast_model", "")].append(episode)
    return [_row(group) for _, group in sorted(groups.items())]


def _typical(name: str) -> Callable[[Row], str]:
    return lambda row: f"{round(row[name]['median'], 2):g} ({row[name]['mean']:.1f})"


def _tokens(row: Row) -> str:
    sent = row["tokens"]["input"]
    received = row["tokens"]["output"]
    return "unreported" if row["slow_calls"]["mean"] and not sent + received else f"{sent:,.0f} / {received:,.0f}"


_LINES: dict[str, Callable[[Row], str]] = {
    "Success": lambda row: f"{row['success']:.1%} ({row['solved']}/{row['scored']})",
    "95% interval": lambda row: "{:.1%} to {:.1%}".format(*row["interval"]),
    'False "done"': lambda row: f"{row['false_done']} of {row['claimed_done']} claims",
    "Ended in an error": lambda row: str(row["errors"]),
    "Steps, median (mean)": _typical("steps"),
    "Slow calls": _typical("slow_calls"),
    "Fast calls": _typical("fast_calls"),
    "Decided by the ranker": lambda row: "-" if row["ranker_share"] is None else f"{row['ranker_share']:.1%}",
    "Tokens in / out, mean": _tokens,
    "Seconds": _typical("seconds"),
}


def tables(rows: Sequence[Row]) -> Iterator[Table]:
    """A column for each pair, and as many tables as it takes to fit a terminal."""
    for start in range(0, len(rows), COLUMNS):
        shown = rows[start : start + COLUMNS]
        table = Table(box=box.SIMPLE_HEAD)
        table.add_column(Text(printable(shown[0]["benchmark"])), overflow="fold")
        for row in shown:
            heading = printable(f"slow: {row['slow_model']}\nfast: {row['fast_model']}")
            table.add_column(Text(heading), justify="right", overflow="fold")
        table.add_row("Episodes", *(str(row["episodes"]) for row in shown))
        table.add_row("Unscored", *(str(row["unscored"]) for row in shown))
        for label, cell in _LINES.items():
            table.add_row(label, *(cell(row) if row["scored"] else "-" for row in shown))
        spent = [row.get("seconds_by_stage", {}) for row in shown]
        for stage in dict.fromkeys(stage for seconds in spent for stage in seconds if seconds[stage] >= 0.0005):
            table.add_row(Text(f"  {stage}, mean"), *(f"{s[stage]:.3f}" if stage in s else "-" for s in spent))
        yield table
