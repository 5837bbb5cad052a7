"""The benchmarks, over a checkout whose DesktopEnv keeps the real one's rules about the last action."""

import json

import pytest

ENVIRONMENT = """
from pathlib import Path

class DesktopEnv:
    def __init__(self, path_to_vm, home, action_space, **_):
        assert action_space == "pyautogui"
        self.vm_ip, self.server_port, self.home = "127.0.0.1", path_to_vm, Path(home)
        self.setup_controller, self.action_history, self.enable_proxy = self.home, [], False

    def reset(self, task_config):
        self.task = task_config
        (self.home / "made").unlink(missing_ok=True)

    def step(self, action, pause=2):
        self.action_history.append(action)

    def evaluate(self):
        if not isinstance(self.task, dict):
            return self.task.evaluate(self)
        failed, kind = self.action_history[-1] == "FAIL", self.task["evaluator"]["func"]
        return {"infeasible": failed, "exists": not failed and (self.home / "made").exists()}[kind]

    def close(self):
        with open("closed", "a") as file:
            file.write("x")
"""
LOADER = "import runpy\n\ndef load_task_from_file(path):\n    return runpy.run_path(path)['Task']()\n"
SINGLE = """
class Task:
    instruction = "Please do it."
    def evaluate(self, env):
        return {"score": 0.25 * (env.home / "made").exists()}
"""
PHASED = """
class Task:
    instruction = "unused"
    def get_phases(self):
        phase = lambda score, **more: {
            "instruction": f"Please earn {score}.",
            "setup": lambda home, use_proxy: (home / "made").unlink(),
            "evaluate": lambda env: score * (env.home / "made").exists(),
            "pause_after_setup_seconds": 0,
        } | more
        return [phase(0.5, gate=True), phase(0.125, gate_min_score=0.25), phase(0.375)]
"""
MAKE = {"requirements": ["a file"], "steps": ["run `touch made`"], "done": True}


@pytest.fixture
def evaluate(cli, tmp_path, guest, planning):
    checkout = tmp_path / "OSWorld"

    def run(benchmark, files, reply, *options):
        for name, text in ({"desktop_env/desktop_env.py": ENVIRONMENT, "task_loader.py": LOADER} | files).items():
            (checkout / name).parent.mkdir(parents=True, exist_ok=True)
            (checkout / name).write_text(text)
        (tmp_path / "c.toml").write_text(
            f"[benchmark.{benchmark}]\ncheckout = 'OSWorld'\nstart_seconds = 0\nscore_seconds = 0\n"
            f"arguments = {{path_to_vm = {guest.server_port}, home = '{guest.home}'}}\n"
        )
        sets = [word for item in planning(reply) for word in ("--set", item)]
        result = cli("eval", "--benchmark", benchmark, "--config", "c.toml", "--workers", "1", *sets, *options)
        episodes = [json.loads(path.read_bytes()) for path in tmp_path.glob("runs/*/episodes/*/episode.json")]
        closed = len((checkout / "closed").read_text()) if (checkout / "closed").exists() else 0
        return result, {episode["labels"]["task"]: episode for episode in episodes}, closed

    return run


def tasks(*kinds):
    task = {"id": "1", "instruction": "Please do it."}
    return {f"evaluation_examples/examples/os/{k}.json": json.dumps(task | {"evaluator": {"func": k}}) for k in kinds}


def test_a_spent_budget_is_scored_by_the_state(evaluate):
    reply = MAKE | {"steps": ["run `touch made`", "run `true`"]}
    result, episodes, closed = evaluate("osworld", tasks("exists", "infeasible", "broken"), reply, "--max-steps", "1")
    assert {name: e["score"] for name, e in episodes.items()} == {"os/exists": 1, "os/infeasible": 0, "os/broken": None}
    assert (episodes["os/exists"]["stop_reason"], result.returncode, closed) == ("max_steps", 3, 3)


def test_infeasible_is_fail_and_keep_leaves_the_guest(evaluate):
    _, episodes, closed = evaluate("osworld", tasks("infeasible"), {"infeasible": "no such thing"}, "--keep")
    assert (episodes["os/infeasible"]["score"], closed) == (1, 0)


def test_version_2_gives_partial_credit_phase_by_phase(evaluate):
    files = {"evaluation_examples/task_class/task_1.py": SINGLE, "evaluation_examples/task_class/task_2.py": PHASED}
    result, episodes, closed = evaluate("osworld2", files, MAKE)
    assert (result.returncode, closed) == (0, 2), result.stderr
    assert (episodes["task_1"]["score"], episodes["task_2"]["score"]) == (0.25, 0.625)
    assert (episodes["task_2"]["steps"], episodes["task_2"]["slow_calls"]) == (2, 4)


def test_a_bad_task_file_stops_before_any_guest(evaluate):
    result, episodes, _ = evaluate("osworld", {"evaluation_examples/examples/os/a.json": "{}"}, MAKE)
    assert (result.returncode, episodes) == (2, {}) and "a.json is not an OSWorld task" in result.stderr
