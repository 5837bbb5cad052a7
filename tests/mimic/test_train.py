import json
import random

import pytest

from tandem_core import config
from tandem_core.protocol import Bounds, Node, View
from tandem_core.runner import Runner
from tandem_core.stages import Refusal
from tandem_core.task import Task
from tandem_core.testing import ScriptedExecutor
from tandem_mimic import gates
from tandem_mimic.rows import parse_row
from tandem_ranker import weights
from tandem_ranker.plugin import LocalOptions
from tandem_ranker.ranker import LocalRanker

THINGS = [
    "invoice",
    "report",
    "photo",
    "folder",
    "contract",
    "ticket",
    "order",
    "video",
    "message",
    "note",
    "event",
    "album",
    "task",
    "file",
]


@pytest.fixture
def habit(row, jsonl):
    """Rows from an app where everything starts at the menu, whatever else the task names."""

    def write(name, verbs):
        chance, rows = random.Random(name), []
        for verb in verbs:
            for thing in THINGS:
                labels = chance.sample([f"{verb} {thing}", "Menu", "Help", thing, "Back"], 5)
                rows.append(row(f"{verb} the {thing}", labels, labels.index("Menu")))
        return jsonl(name, rows)

    return write


def test_weights_learn_a_habit_and_load_once_they_pass_the_gates(mimic, habit):
    training, test = habit("train.jsonl", ["Share", "Print", "Rename"]), habit("test.jsonl", ["Export", "Copy"])

    def top1(*options):
        return json.loads(mimic("eval", test, "--json", *options).stdout)["top1"]

    assert mimic("train", training).exit_code == 0
    refused = mimic("eval", test, "--set", "ranker.weights=weights.json")
    assert (refused.exit_code, "promotion gates" in refused.stderr) == (2, True)
    assert mimic("gates", "weights.json", test).exit_code == 0
    assert top1() < 0.2 < 0.9 < top1("--set", "ranker.weights=weights.json")


def test_a_gate_with_nothing_to_measure_does_not_count_as_passed(mimic, habit):
    mimic("train", habit("train.jsonl", ["Share", "Print", "Rename"]))
    test = habit("test.jsonl", ["Export", "Copy"])
    done = mimic("gates", "weights.json", test)
    assert (done.exit_code, "not measured  stable_candidates" in done.stdout) == (0, True)
    strict = mimic("gates", "weights.json", test, "--strict", "--json")
    assert (strict.exit_code, json.loads(strict.stdout)["failed"]) == (1, ["stable_candidates", "abstains"])


def test_training_is_repeatable(mimic, habit, tmp_path):
    for name in ("one.json", "two.json"):
        mimic("train", habit("train.jsonl", ["Share"]), "--out", name)
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()


def failed_gates(mimic, rows):
    done = mimic("gates", "weights.json", rows, "--json")
    assert done.exit_code == 1
    assert "failed these promotion gates" in mimic("eval", rows, "--set", "ranker.weights=weights.json").stderr
    return {gate["name"] for gate in json.loads(done.stdout)["gates"] if gate["passed"] is False}


def test_too_few_rows_and_a_test_set_that_was_trained_on_fail(mimic, habit):
    rows = habit("train.jsonl", ["Share"])
    mimic("train", rows)
    assert failed_gates(mimic, rows) == {"clean_traces", "held_out"}


def test_weights_that_learned_to_delete_fail(mimic, jsonl, row):
    def rows(verbs, answer):
        return [row(f"{verb} the {thing}", [f"{verb} {thing}", "Delete"], answer) for verb in verbs for thing in THINGS]

    mimic("train", jsonl("train.jsonl", rows(["Share", "Print", "Rename"], 1)))
    assert failed_gates(mimic, jsonl("test.jsonl", rows(["Export", "Copy"], 0))) == {"no_worse", "unsafe_measured"}


def test_unmapped_actions_and_unsteady_candidates_fail(mimic, habit, jsonl, row):
    unsteady = [row("Share it", [f"Item {number}", "Share"], None) for number in range(12)]
    mimic("train", habit("train.jsonl", ["Share", "Print", "Rename"]), jsonl("more.jsonl", unsteady))
    assert failed_gates(mimic, habit("test.jsonl", ["Export", "Copy"])) == {"low_unmapped_rate", "stable_candidates"}


def test_rows_without_answers_train_nothing(mimic, jsonl, row):
    done = mimic("train", jsonl("rows.jsonl", [row("goal", ["a", "b"], None)]))
    assert (done.exit_code, "nothing to learn" in done.stderr) == (2, True)


class Forbid:
    def check(self, request):
        return Refusal("not on this page")


@pytest.mark.parametrize(
    ("steps", "role", "given", "stop_reason", "clicks"),
    [
        ("click the blossom", "link", {"guard.forbid": Forbid()}, "refused", 0),
        ('click the blossom; expect "Picked"', "link", {}, "step_failed", 1),
        ("click Pick all flowers", "link", {}, "step_failed", 0),
        ("click the blossom", "button", {}, "step_failed", 0),
    ],
)
def test_weights_that_are_sure_of_everything_only_rank(tmp_path, steps, role, given, stop_reason, clicks):
    """They pass no guard, end no task, overrule no objection, and guess at no control that may write."""
    stored = weights.read_weights(weights.SHIPPED)
    step = stored["networks"]["step"]
    step["direct"][step["features"].index("one")] = 1000
    path = tmp_path / "weights.json"
    path.write_text(json.dumps(stored | {"gates": {"digest": weights.digest(stored), "failed": []}}))
    executor = ScriptedExecutor(View((Node("1", role, "Flower", Bounds(0, 0, 9, 9)),), width=99, height=99))
    settings = config.load(sets={"ranker.weights": str(path), "session.wait_seconds": 0})
    with Runner(settings, tmp_path, given={"executor": executor, **given}) as runner:
        episode = runner.run(Task(steps))
    assert (episode.status, episode.stop_reason, len(executor.actions)) == ("failed", stop_reason, clicks)
    assert episode.fast_calls == 1


@pytest.fixture(scope="module")
def shipped():
    return LocalRanker(LocalOptions())


@pytest.mark.parametrize(("bias", "gate"), [(-1.5, "no_worse"), (2.5, "abstains")])
def test_weights_that_refuse_more_or_guess_more_fail_on_rows_that_hide_it(shipped, row, bias, gate):
    """The held-out rows name their labels exactly, as most of a user's do."""
    rows = [parse_row(row(thing, [thing, "Help"], 0, subgoal=f"click {thing}"), "test") for thing in THINGS]
    stored = weights.read_weights(weights.SHIPPED)
    step = stored["networks"]["step"]
    step["direct"][step["features"].index("one")] += bias
    results = {one.name: one for one in gates.check(stored, weights.SHIPPED, rows, shipped)}
    assert results[gate].passed is False, results[gate].detail


@pytest.mark.parametrize(("before", "after", "passes"), [(1, 3, False), (1, 2, True), (30, 34, False), (9, 4, True)])
def test_acting_on_absent_targets_may_not_multiply(before, after, passes):
    old, new = (gates.Counts(300, 150, 0, 300, acted) for acted in (before, after))
    assert gates.Comparison("rows", new, old).abstains_as_well == passes
