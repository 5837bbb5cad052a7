import pytest
from rich.console import Console

from tandem_core.results import Episode
from tandem_eval.table import summarise, tables, wilson


@pytest.mark.parametrize(
    ("successes", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson(successes, trials, interval):
    assert wilson(successes, trials) == pytest.approx(interval, abs=1e-4)


def test_a_row_counts_only_scored_episodes():
    (row,) = summarise(
        [
            Episode("a", "done", score=1, steps=2, decisions=3, ranked_decisions=1, timings={"model": 4.0}),
            Episode("b", "done", score=0.5, steps=4, decisions=1, ranked_decisions=0),
            Episode("c", "done", score=None, steps=90, decisions=90, ranked_decisions=90),
        ]
    )
    assert (row["success"], row["solved"], row["unscored"], row["false_done"]) == (0.75, 1, 1, 1)
    assert (row["steps"]["mean"], row["ranker_share"], row["seconds_by_stage"]) == (3, 0.25, {"model": 2.0})


@pytest.mark.parametrize("calls", [0, 2])
def test_a_model_that_reports_no_tokens_is_not_shown_as_free(calls, capsys):
    Console().print(*tables(summarise([Episode("a", "done", score=1, slow_calls=calls)])))
    assert ("unreported" in capsys.readouterr().out) == bool(calls)
