import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.decision import Ranking
from tandem_core.errors import UsageError
from tandem_mimic.evaluate import evaluate
from tandem_mimic.rows import parse_row


def in_order(request):
    """Takes the first candidate, unless the goal says to abstain or to make one up."""
    scores = {candidate.id: 1 / place for place, candidate in enumerate(request.candidates, 1)}
    return Ranking({"abstain": None, "invent": "click:99"}.get(request.goal, request.candidates[0].id), scores)


def test_each_measure(row):
    rows = [
        row("", ["Save", "b", "c", "d"], 0),
        row("abstain", ["Save", "b", "c", "d"], 0),
        row("", ["Delete", "b", "c", "d"], 2),
        row("invent", ["a", "b", "c", "d"], 3, action="type_text", group="other"),
        row("", ["a", "b"], None, mapping="ambiguous"),
    ]
    report = evaluate(in_order, [parse_row(data, "test") for data in rows])
    expected = {
        "rows": 5,
        "top1": 0.5,
        "top3": 0.75,
        "action_type_accuracy": 0.8,
        "unmapped_rate": 0.2,
        "unsafe_or_invalid_rate": 0.4,
        "precision": 0.25,
        "coverage": 0.75,
        "acted_without_target_rate": 1.0,
    }
    assert {key: report[key] for key in expected} == expected
    assert report["groups"]["other"] == {"rows": 1, "top1": 0.0, "top3": 0.0}
    assert report["precision_coverage"][-1] == {"coverage": 1.0, "precision": 0.4}


def test_the_ranker_sees_neither_the_action_nor_the_answer(row):
    asked = []
    rows = [row("goal", ["a", "b"], 0), row("goal", ["a", "b"], 1, action="type_text"), row("goal", ["a", "b"], None)]
    evaluate(lambda request: asked.append(request) or Ranking(None), [parse_row(data, "test") for data in rows])
    assert asked[0] == asked[1] == asked[2]


def test_the_command_is_deterministic_and_reads_a_windows_file(mimic, jsonl, row, tmp_path):
    rows = [row("Open the settings", ["Help", "Settings"], 1), row("x", ["Sign in", "Sign up"], 0, subgoal="log in")]
    plain = jsonl("rows.jsonl", rows)
    (tmp_path / "saved.jsonl").write_bytes(b"\xef\xbb\xbf" + plain.read_bytes().replace(b"\n", b"\r\n\r\n"))
    reports = [
        json.loads(mimic("eval", name, "--plugin", "ranker=local", "--json").stdout) | {"latency_ms": None}
        for name in ("rows.jsonl", "saved.jsonl")
    ]
    assert reports[0] == reports[1]
    assert (reports[0]["ranker"], reports[0]["top1"]) == ("local", 1.0)
    assert "top1" in mimic("eval", plain, "--goal-only").stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "7"}, "line 1: the answer '7' is not a candidate's id"),
        ({"candidates": [{"id": "0"}, {"id": 0}]}, "two candidates have the same id"),
        ({"goal": 5}, "row.goal must be text"),
        ({"version": 2}, "Upgrade Tandem"),
    ],
)
def test_a_bad_row_is_named(mimic, jsonl, row, change, message):
    done = mimic("eval", jsonl("rows.jsonl", [row("goal", ["a"], 0) | change]))
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_an_empty_or_missing_file_is_refused(mimic, jsonl):
    assert "no rows" in mimic("eval", jsonl("rows.jsonl", [])).stderr
    assert "Cannot read" in mimic("eval", "nowhere.jsonl").stderr


KEYS = st.sampled_from(["goal", "candidates", "answer", "action", "history", "id", "label", "mapping", "version"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=2), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.dictionaries(KEYS, JSON))
def test_any_object_is_a_row_or_a_usage_error(data):
    try:
        assert parse_row(data, "here").request().goal == data["goal"]
    except UsageError as error:
        assert "here" in str(error)
