import pytest

from tandem_mimic.rows import Row, read_rows
from tandem_mimic.split import split


def record(trace="t", step=1, labels=("Save", "Cancel"), chosen=0, site="a.example", **more):
    """In computer-use-mcp's own format."""
    box = {"x": 0, "y": 0, "width": 9.5, "height": 9}
    candidates = [
        {"id": f"c{i}", "source": "ax", "role": "button", "text": t, "bounds": box} for i, t in enumerate(labels)
    ]
    target = {} if chosen is None else {"candidateId": f"c{chosen}"}
    return {
        "schema": "computer-use-mcp.mimic-trace.v1",
        "traceId": trace,
        "stepId": str(step),
        "createdAt": "2026-01-01T00:00:00Z",
        "taskGoal": f"task {trace}",
        "currentSubgoal": "keep the file",
        "observation": {"url": f"https://{site}/x", "screenshotPath": "shots/1.png", "candidates": candidates},
        "previousActions": [],
        "chosenAction": {"type": "click", **target},
        "mapping": {"status": "matched_candidate" if target else "outside_observed_bounds", **target},
        "source": {"collector": "human_replay", "platform": "macos"},
    } | more


def test_another_tools_records_become_rows(mimic, jsonl):
    later = record(step=2, labels=("Yes", "No"), chosen=None, previousActions=[{"type": "click", "candidateId": "c0"}])
    failed = record(step=3, verification={"status": "failed"})
    done = mimic("dataset", jsonl("traces.jsonl", [record(), later, failed, record()]), "--out", "out/rows.jsonl")
    first, second = jsonl("out/rows.jsonl")
    assert first == {
        "version": 1,
        "group": "a.example",
        "goal": "task t",
        "subgoal": "keep the file",
        "history": [],
        "candidates": [
            {"id": "c0", "role": "button", "label": "Save"},
            {"id": "c1", "role": "button", "label": "Cancel"},
        ],
        "screenshot": "../shots/1.png",
        "action": "click",
        "answer": "c0",
        "mapping": "matched_candidate",
    }
    assert (second["answer"], second["mapping"]) == (None, "outside_observed_bounds")
    assert second["history"] == [{"action": "click", "label": "Save"}]
    assert "Left out 1 steps" in done.stderr


def test_rows_are_bounded_and_keep_their_answer(mimic, jsonl, tmp_path):
    labels = [f"{number} " + "x" * 300 for number in range(40)]
    long = record(labels=labels, chosen=33, previousActions=[{"type": "wait"}] * 50)
    mimic("dataset", jsonl("traces.jsonl", [long]), "--out", "rows.jsonl", "--max-candidates", 10)
    [row] = read_rows([tmp_path / "rows.jsonl"])
    numbers = [int(choice.id[1:]) for choice in row.candidates]
    assert (len(numbers), len(row.history), len(row.candidates[0].label)) == (10, 10, 200)
    assert 33 in numbers
    assert numbers == sorted(numbers)


def test_no_group_is_on_both_sides(mimic, jsonl):
    records = [record(f"{site}-{task}", site=f"{site}.example") for site in "abcdefgh" for task in range(3)]
    mimic("dataset", jsonl("traces.jsonl", records))
    train, test = ({row["group"] for row in jsonl(f"rows/{name}.jsonl")} for name in ("train", "test"))
    assert test
    assert (len(train | test), train & test) == (8, set())


def test_one_site_can_be_split_by_task(mimic, jsonl):
    traces = jsonl("traces.jsonl", [record(str(task)) for task in range(8)])
    assert "--split-by task" in mimic("dataset", traces).stderr
    mimic("dataset", traces, "--split-by", "task")
    assert 0 < len(jsonl("rows/test.jsonl")) < 8


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (record(step=2, schema="tandem.mimic-trace.v2"), "line 2 is not a trace record: at $.schema"),
        (record(step=2, mapping={"status": "maybe"}), "$.mapping.status"),
        (record(step=2, chosen=7), "does not name exactly one of its candidates"),
        ([1], "line 2 is not a JSON object"),
    ],
)
def test_a_bad_record_is_named_and_nothing_is_written(mimic, jsonl, tmp_path, bad, message):
    done = mimic("dataset", jsonl("traces.jsonl", [record(), bad]))
    assert (done.exit_code, message in done.stderr, (tmp_path / "rows").exists()) == (2, True, False)


def test_the_traces_are_never_overwritten(mimic, jsonl):
    assert mimic("dataset", jsonl("traces.jsonl", [record()]), "--out", "traces.jsonl").exit_code == 2
    assert jsonl("traces.jsonl") == [record()]


@pytest.mark.parametrize(
    ("sizes", "held_out", "unit"),
    [
        ([66, 14], 20, "task"),
        ([60, 20], 20, "group"),
        ([78, 2], 20, "task"),
        ([40, 40], 20, "task"),
        ([18, 20, 17], 20, "group"),
        ([300, 50, 30, 20], 100, "group"),
        ([9, 3], 3, "group"),
    ],
)
def test_about_a_quarter_of_the_rows_is_held_out(sizes, held_out, unit):
    rows = [
        Row(f"task {n // 2}", (), "click", group=str(group)) for group, size in enumerate(sizes) for n in range(size)
    ]
    sides = split(rows)
    assert (len(sides.test), sides.unit) == (held_out, unit)
    assert not {(row.group, row.goal) for row in sides.test} & {(row.group, row.goal) for row in sides.training}
    assert len(split(rows, unit="group").test) <= len(rows) / 2
