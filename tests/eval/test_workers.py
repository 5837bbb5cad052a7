"""Episodes that overrun or hang."""

import json

import pytest
from attrs import evolve

from tandem_core import config
from tandem_core.context import Context
from tandem_core.errors import BackendError
from tandem_eval import matrix
from tandem_eval.local import LocalWorker
from tandem_eval.plugin import SuiteOptions
from tandem_eval.suite import Suite


def test_an_agent_stuck_in_a_call_is_still_scored(lab):
    lab.suite({"id": "t", "instruction": "Please think it over.", "checks": "false"})
    lab.evaluate("--slow-model", "command", "--set", "model.command=sleep 600", "--timeout", "2")
    episode = lab.episodes()["t@0"]
    assert (episode["score"], episode["stop_reason"]) == (0, "wall_time_limit")
    lab.assert_clean()


def test_a_frozen_worker_is_replaced(lab, monkeypatch):
    for name in ("HOME", "LAB"):
        monkeypatch.setenv(name, lab.env[name])
    lab.suite(
        {"id": "frozen", "instruction": "run `setsid sleep 600 & kill -STOP $PPID`", "checks": "true"},
        {"id": "sound", "instruction": "run `true`", "checks": "true"},
    )
    problems = Suite(SuiteOptions(str(lab.folder / "suite.toml")), Context()).problems()
    problems[0] = evolve(problems[0], overhead_seconds=2, defaults={"session.max_seconds": 1})
    frozen, sound = matrix.jobs("s", problems, range(1), matrix.pairs(config.load, [], []), False, False)
    worker = LocalWorker()
    try:
        with pytest.raises(BackendError, match="hung"):
            worker.run(frozen, lab.folder / "frozen")
        worker.run(sound, lab.folder / "sound")
    finally:
        worker.close()
    assert json.loads((lab.folder / "sound" / "episode.json").read_bytes())["score"] == 1
    assert not worker.scratch.exists()
    lab.assert_clean()
