"""Files that version 0.1.0 wrote or accepted open whole, and do what they did."""

import gzip
import json
import tomllib
from pathlib import Path

import pytest
from attrs import asdict

from tandem_agents.options import AgentsOptions
from tandem_core import config, registry
from tandem_core.options import RecordOptions, SessionOptions
from tandem_core.protocol import wire
from tandem_report.build import build_site
from tandem_report.replay import read_replay

SAMPLES = Path(__file__).with_name("samples")
BROWSER_CONFIG = SAMPLES / "config/browser.toml"
TABLES = tomllib.loads(BROWSER_CONFIG.read_text())


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_taken(written, options):
    """Every key of a table has arrived in the options, with its value."""
    taken = json.loads(json.dumps(asdict(options)))
    for key in written.keys() - {"use"}:
        assert taken[key] == written[key], key


@pytest.mark.parametrize("name", ["browser", "desktop", "osworld"])
def test_a_config_selects_and_sets_its_components(name):
    path = SAMPLES / f"config/{name}.toml"
    selected = {table: (part, options) for table, part, options in config.load(path, slow_model="openai").selected()}
    for table, written in tomllib.loads(path.read_text()).items():
        if isinstance(written, dict) and "use" in written:
            component, options = selected[table]
            assert component.name == written["use"]
            assert_taken(written, options)


def test_a_config_sets_the_profiles():
    for group, flag, stage in (("slow_models", "slow_model", "model"), ("fast_models", "fast_model", "ranker")):
        for name, written in TABLES[group].items():
            settings = config.load(BROWSER_CONFIG, **{flag: name})
            component = settings.component(stage)
            assert component.name == written["use"]
            assert_taken(written, settings.options(stage, component.options))


def test_a_config_sets_the_other_tables():
    settings = config.load(BROWSER_CONFIG)
    for table, kind in (("session", SessionOptions), ("record", RecordOptions), ("agents", AgentsOptions)):
        assert_taken(TABLES[table], settings.options(table, kind))
    for stage in ("benchmark", "engine", "worker"):
        for name, written in TABLES[stage].items():
            assert_taken(written, settings.options(f"{stage}.{name}", registry.find(stage, name).options))


def test_every_kind_of_message_loads_and_loses_nothing():
    messages = [json.loads(line) for line in (SAMPLES / "messages.jsonl").read_text(encoding="utf-8").splitlines()]
    assert {message["kind"] for message in messages} == {
        "observation",
        "gui",
        "cli",
        "wait",
        "finish",
        "fail",
        "receipt",
    }
    assert [wire.dump(wire.load(message)) for message in messages] == messages


def test_a_saved_workflow_replays_for_another_guest(sample, cli, serve):
    folder = sample("workflow")
    steps = folder / "invite.txt"
    saved = steps.read_text().replace("http://127.0.0.1:8765/", serve(folder))
    steps.write_text(saved + 'expect "Dan is invited as Member"\n')
    replay = ["run", "--file", steps, "--var", "guest=Dan", "--secret", "PASSWORD", "--json"]
    password = {"PASSWORD": "open sesame"}

    # `ask` still marks the command as a model's, which needs approval.
    assert json.loads(cli(*replay, env=password).stdout)["stop_reason"] == "refused"
    assert not (folder / "invited.txt").exists()

    episode = json.loads(cli(*replay, "--yes", env=password).stdout)
    assert (episode["status"], episode["steps"], episode["outputs"]) == ("done", 8, {"credit": "30"})
    assert (folder / "invited.txt").read_text() == "invited\n"


def test_an_evaluation_is_reported(sample):
    folder = sample("evaluation")
    totals = build_site([folder / "runs"], folder / "site")
    assert (totals["runs"], totals["episodes"]) == (1, 4)
    assert len(list(folder.glob("site/**/*.jpg"))) == len(list(folder.glob("runs/**/*.jpg"))) == 3
    for task, score in (("total", 1), ("note", 1), ("wrong", 0)):
        line, _ = read_replay(folder / f"runs/first/episodes/{task}@0@scripted+local", "finished", publish=str)
        assert (line["status"], line["score"], line["damaged"]) == ("done", score, False)


def test_an_evaluation_resumes_and_its_suite_scores_as_before(sample, cli):
    folder = sample("evaluation")
    run = folder / "runs/first"
    scored = {path: contents(path) for path in run.glob("episodes/*") if not path.name.startswith("unscored")}
    (folder / "server-is-up").touch()

    options = ["--config", "settings.toml", "--slow-model", "scripted", "--yes", "--workers", "1"]
    resumed = cli("eval", "--benchmark", "suite.toml", *options, "--run-id", "first", "--seeds", "2")
    assert resumed.returncode == 0, resumed.stderr
    assert "8 episodes, 3 of them already scored" in resumed.stderr
    assert {path: contents(path) for path in scored} == scored
    for task, score in (("total", 1), ("note", 1), ("wrong", 0), ("unscored", 1)):
        for seed in (0, 1):
            assert read_json(run / f"episodes/{task}@{seed}@scripted+local/episode.json")["score"] == score
    summary = read_json(run / "summary.json")
    assert (summary["scored"], summary["mean_score"]) == (8, 0.75)


def test_trained_weights_load_and_rank_as_before(sample, cli):
    folder = sample("ranker")
    (folder / "weights.json").write_bytes(gzip.decompress((folder / "weights.json.gz").read_bytes()))
    done = cli("mimic", "eval", "rows.jsonl", "--json", "--set", "ranker.weights=weights.json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    before = read_json(folder / "report.json")
    # The rows hold a habit that only these weights have learned: the shipped ones get none of them right.
    for figure in ("rows", "top1", "top3", "precision", "coverage"):
        assert report[figure] == before[figure], figure
