import json
from collections import Counter

from attrs import evolve

from tandem_core import api, config
from tandem_core.files import file_ref
from tandem_core.protocol import Bounds, Node, View
from tandem_core.runner import Runner
from tandem_core.task import Task
from tandem_core.testing import ScriptedExecutor, ScriptedModel
from tandem_mimic.trace import read_traces

PAGE = """<title>Log in</title><label>User <input></label> <label>Password <input type=password></label>
<label>Key <input></label> <button onclick="this.after('Welcome')">Sign in</button>
<button style="position:absolute; top:3000px">Far away</button>"""
STEPS = """type "ada" into User; type "hunter-22" into Password; type "{{KEY}}" into Key; click log in; press Escape
expect "Welcome"; click Far away"""


def test_results_become_traces_without_secrets(mimic, jsonl, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "k-5f2e9c1d")
    episode = api.run(STEPS, url=serve(PAGE) + "?session=abc123", secrets=["KEY"], out=tmp_path / "runs")
    assert episode.done
    assert "Added 6 steps" in mimic("collect", "runs").stdout
    assert "Added 0 steps" in mimic("collect", episode.directory).stdout

    records = [record for _, record in read_traces(tmp_path / "traces.jsonl")]
    assert [(r["chosenAction"]["type"], r["chosenAction"].get("label"), r["mapping"]["status"]) for r in records] == [
        ("type_text", "User", "matched_candidate"),
        ("type_text", "Password", "matched_candidate"),
        ("type_text", "Key", "matched_candidate"),
        ("click", "Sign in", "matched_candidate"),
        ("press_key", None, "no_target"),
        ("click", "Far away", "matched_candidate"),
    ]
    assert [action.get("text") for action in records[3]["previousActions"]] == ["ada", "{{PASSWORD}}", "{{KEY}}"]
    assert (records[3]["currentSubgoal"], records[3]["verification"]["status"]) == ("click log in", "passed")
    seen = records[0]["observation"]
    assert file_ref(tmp_path / seen["screenshotPath"]).sha256 == seen["screenshotSha256"]
    written = (tmp_path / "traces.jsonl").read_text(encoding="utf-8")
    assert not [secret for secret in ("hunter-22", "k-5f2e9c1d", "abc123") if secret in written]

    record = tmp_path / episode.directory / "episode.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"labels": {"fast_model": "jev:jev-latest"}}))
    done = mimic("collect", "runs", "--out", "other.jsonl")
    assert ("forbid training" in done.stderr, "Added 0 steps" in done.stdout) == (True, True)


def test_the_demo_tasks_lead_to_weights_that_pass_the_gates(mimic, jsonl):
    assert mimic("collect", "--demo", "--set", "record.screenshots=never").exit_code == 0
    statuses = Counter((r["source"]["collector"], r["mapping"]["status"]) for r in jsonl("traces.jsonl"))
    assert statuses == {("deterministic_demo", "matched_candidate"): 55}
    mimic("dataset", "traces.jsonl")
    mimic("train", "rows/train.jsonl")
    done = mimic("gates", "weights.json", "rows/test.jsonl")
    assert done.exit_code == 0, done.stdout


def test_bad_sources_are_refused(mimic, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes\n")
    for arguments, message in {
        (): "Give one source",
        (".",): "There are no results",
        ("--url", "http://127.0.0.1:9/"): "--goal",
        ("--demo", "--out", "notes.txt"): "notes.txt line 1 is not JSON",
    }.items():
        done = mimic("collect", *arguments)
        assert (done.exit_code, message in done.stderr) == (2, True)
    assert (tmp_path / "notes.txt").read_text() == "my notes\n"


def rows_of(mimic, jsonl, tmp_path, *tasks, model=None):
    """Run each task on a screen of three buttons, and return the rows as (step, mapping, answer)."""
    buttons = (
        Node(name, "button", name, Bounds(0, 20 * i, 9, 9)) for i, name in enumerate(["Settings", "Help", "Feed"])
    )
    view = View(tuple(buttons), width=99, height=99)

    def react(action):
        text = Node("text", "text", f"Page {len(executor.actions)}", Bounds(0, 80, 9, 9))
        return evolve(view, nodes=(*view.nodes, text))

    executor = ScriptedExecutor(view, react)
    given = {"executor": executor} | ({"model": model} if model else {})
    settings = config.load(plugins=["planner=llm"] if model else [], sets={"session.wait_seconds": 0})
    with Runner(settings, tmp_path / "runs", given=given) as runner:
        for number, steps in enumerate(tasks):
            runner.run(Task(steps, f"task-{number}"))
    mimic("collect", "runs")
    mimic("dataset", "traces.jsonl", "--out", "rows.jsonl")
    return [(row["subgoal"], row["mapping"], row["answer"]) for row in jsonl("rows.jsonl")]


def test_a_failed_run_teaches_nothing_and_its_refusal_is_counted(mimic, jsonl, tmp_path):
    tasks = ("click Help", 'click preferences; expect "Saved"', "click Feed; try click Cookies; click Zebra crossing")
    assert rows_of(mimic, jsonl, tmp_path, *tasks) == [
        ("click Help", "matched_candidate", "Help"),
        ("click Zebra crossing", "refused", None),
    ]
    report = json.loads(mimic("eval", "rows.jsonl", "--json").stdout)
    assert [report[key] for key in ("refused", "top1", "coverage", "precision")] == [1, 0.5, 0.5, 1.0]
    assert "1 steps were refused" in mimic("eval", "rows.jsonl").stdout
    refusals = jsonl("refusals.jsonl", jsonl("rows.jsonl")[1:])
    assert "nothing to learn" in mimic("train", refusals).stderr


def test_a_repair_answers_the_refused_step_and_discredits_the_guess_before_it(mimic, jsonl, tmp_path):
    model = ScriptedModel({"steps": ["click Feed"], "done": True})
    assert rows_of(mimic, jsonl, tmp_path, 'click preferences; click Zebra; expect "Page"', model=model) == [
        ("click Zebra", "refused", "Feed"),
        ("click Feed", "matched_candidate", "Feed"),
    ]
