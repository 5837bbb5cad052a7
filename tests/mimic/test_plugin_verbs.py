"""A verb that neither the ranker nor tandem-mimic has heard of."""

import json

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_core import config
from tandem_core.protocol import Bounds, Node, View
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_core.testing import ScriptedExecutor
from tandem_core.verbs import Verb


class LongPress(Verb):
    name = "long_press"
    english = ("long-press {target}",)

    def compile(self, request):
        return gui_action(request, "hover")


def test_its_steps_and_refusals_are_collected_as_clicks(mimic, jsonl, tmp_path):
    buttons = tuple(Node(name, "button", name, Bounds(0, 20 * i, 9, 9)) for i, name in enumerate(["Photo", "Help"]))
    view = View(buttons, width=99, height=99)

    def react(action):
        return evolve(
            view, nodes=(*buttons, Node("text", "text", f"Page {len(executor.actions)}", Bounds(0, 80, 9, 9)))
        )

    executor = ScriptedExecutor(view, react)
    settings = config.load(sets={"session.wait_seconds": 0})
    with Runner(settings, tmp_path / "runs", given={"executor": executor, "verb.long_press": LongPress()}) as runner:
        assert runner.run(Task("long-press Photo; hover Help; click Help", "found")).done
        assert not runner.run(Task("long-press Zebra crossing", "refused")).done
    mimic("collect", "runs")
    mimic("dataset", "traces.jsonl", "--out", "rows.jsonl")
    assert [(row["subgoal"], row["action"], row["mapping"], row["answer"]) for row in jsonl("rows.jsonl")] == [
        ("long-press Photo", "click", "matched_candidate", "Photo"),
        ("click Help", "click", "matched_candidate", "Help"),
        ("long-press Zebra crossing", "click", "refused", None),
    ]


def test_its_rows_are_scored_and_trained_on_as_clicks(mimic, jsonl, row, tmp_path):
    def outcome(action):
        history = [{"action": action, "label": "Albums"}]
        rows = [
            row(f"Share the {thing}", ["Help", thing], 1, action=action, history=history) for thing in ("photo", "note")
        ]
        path = jsonl(f"{action}.jsonl", rows)
        mimic("train", path, "--out", f"{action}.json")
        report = json.loads(mimic("eval", path, "--json").stdout)
        return report["action_type_accuracy"], json.loads((tmp_path / f"{action}.json").read_bytes())

    accuracy, weights = outcome("long_press")
    assert accuracy == 1
    assert weights == outcome("click")[1]
