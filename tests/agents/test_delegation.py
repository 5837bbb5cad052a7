import json
import re
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from tandem_agents.mcp_tools import tandem_mcp_tools
from tandem_agents.requests import CheckRequest
from tandem_core.errors import BackendError, UsageError
from tandem_core.task import Check

DETACH = "DO: setsid sleep 300 & echo $! > pid.tmp; mv pid.tmp pid; sleep 300"


def gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_nothing_runs_without_work_roots(office):
    office.set(work_roots=[])
    with pytest.raises(UsageError, match="No work roots"):
        office.delegate()
    with pytest.raises(UsageError, match="No work roots"):
        office("check", directory=str(office.root), checks=[{"command": "true"}])
    assert office.prompts == []
    assert "work_roots" in office("status")["problems"][0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"timeout_seconds": None}, "timeout_seconds is missing"),
        ({"acceptance": None}, "acceptance is missing"),
        ({"acceptance": " "}, "acceptance is empty"),
        ({"timeout_seconds": 0}, "must be > 0"),
        ({"timeout_seconds": True}, "must be a number"),
        ({"timeout_seconds": 1e6}, "at most 3600"),
        ({"timeoutMs": 5}, "has no 'timeoutMs'"),
        ({"worker": "codex"}, "not configured"),
        ({"directory": "{root}/.."}, "outside the work roots"),
        ({"directory": "{root}-other"}, "outside the work roots"),
        ({"directory": "{root}/out"}, "outside the work roots"),
        ({"directory": "{root}/missing"}, "not a directory"),
        ({"directory": "{root}/a/"}, "overlap"),
        ({"directory": "{root}"}, "overlap"),
        ({"directory": "{root}/alias"}, "overlap"),
        ({"directory": "{root}/\0"}, "not a usable path"),
        ({"directory": "{root}/" + "x" * 300}, "not a usable path"),
    ],
)
def test_one_bad_task_refuses_the_whole_batch(office, change, message):
    (office.root / "out").symlink_to(office.inbox)
    (office.root / "alias").symlink_to(office.folder("a/inner"))
    Path(f"{office.root}-other").mkdir()
    bad = {k: v for k, v in (office.task(name="b") | change).items() if v is not None}
    bad["directory"] = bad["directory"].format(root=office.root)
    with pytest.raises(UsageError, match=message):
        office("delegate", tasks=[office.task(), bad])
    assert office.prompts == []
    assert office("status")["tasks"] == []


def test_a_worker_is_never_given_the_state(office):
    office.set(state_dir=str(office.root / "a" / "state"))
    with pytest.raises(UsageError, match="Tandem's state"):
        office.delegate()


def test_three_run_at_once_and_the_fourth_waits(office):
    meet = "DO: touch here; until [ -e ../a/here -a -e ../b/here -a -e ../c/here ]; do sleep 0.01; done; touch left"
    tasks = [office.task(meet, name) for name in "abc"] + [office.task("DO: ls ../*/left", "d")]
    result = office("delegate", tasks=tasks)
    assert result["ok"], result
    assert [Path(task["directory"]).name for task in result["tasks"]] == list("abcd")
    assert all("It works." in prompt for prompt in office.prompts)


def test_an_empty_run_is_sent_once_more(office):
    result = office.delegate("DO: true")
    assert (result["ok"], result["reason"], len(office.prompts)) == (False, "empty_response", 2)
    second = office.delegate(f"DO: [ $(ls {office.inbox} | wc -l) = 3 ] || echo now")
    assert (second["ok"], second["attempts"], second["worker_said"]) == (True, 2, "now")


def test_silent_work_is_not_done_twice(office):
    assert office.delegate("DO: echo once >> out")["attempts"] == 1
    assert (office.root / "a/out").read_text() == "once\n"


def test_a_worker_writes_only_its_directory(office):
    (neighbour := office.folder("b") / "kept").write_text("kept")
    result = office.delegate(
        "DO: echo x > ../b/kept; rm ../b/kept; touch ../new; mkdir d; touch $TMPDIR/t && mv $TMPDIR/t d"
    )
    assert result["ok"], result
    assert neighbour.read_text() == "kept"
    assert sorted(str(p.relative_to(office.root)) for p in office.root.rglob("*")) == [
        "a",
        "a/d",
        "a/d/t",
        "b",
        "b/kept",
    ]


def test_a_worker_gets_only_its_own_key_and_no_record_holds_it(office, monkeypatch):
    monkeypatch.setenv("MINE_API_KEY", "sk-mine-12345")
    monkeypatch.setenv("OTHER_API_KEY", "sk-other-12345")
    office.set("worker.command", api_key_env="MINE_API_KEY")
    result = office.delegate("DO: echo [$MINE_API_KEY] [$OTHER_API_KEY]\nsk-other-12345")
    assert result["worker_said"] == "[{{MINE_API_KEY}}] []"
    records = [path for folder in (office.path / "state", office.inbox) for path in folder.rglob("*") if path.is_file()]
    assert not any(b"-12345" in path.read_bytes() for path in records)


def test_a_check_gets_no_key_whatever_its_name(office, monkeypatch):
    for name in ("WORKER_TOKEN", "MODEL_TOKEN", "PROVIDER_TOKEN"):
        monkeypatch.setenv(name, f"sk-{name}")
    (office.path / "config.toml").write_text('model_provider = "p"\n[model_providers.p]\nenv_key = "PROVIDER_TOKEN"')
    office.set("worker.codex", home=str(office.path))
    office.set("worker.command", api_key_env="WORKER_TOKEN")
    office.set("model", use="openai", api_key_env="MODEL_TOKEN")
    checks = [{"command": "echo [$WORKER_TOKEN$MODEL_TOKEN$PROVIDER_TOKEN]"}]
    assert office("check", directory=str(office.folder("a")), checks=checks)["checks"][0]["output"] == "[]"


def test_the_secrets_of_an_mcp_server_reach_no_check(office, monkeypatch):
    monkeypatch.setenv("PW", "correct-horse")
    (office.folder("a") / "seen").write_text("correct-horse")
    tools = {tool.name: tool for tool in tandem_mcp_tools(office.team.settings, ("PW",))}
    request = CheckRequest(directory=str(office.root / "a"), checks=(Check("echo [$PW] $(cat seen)"),))
    assert '"[] {{PW}}"' in tools["tandem_check"].call(request).text


def test_a_worker_cannot_hand_work_on(office):
    result = office.delegate("DO: " + " ".join(office.argv("consult", "Why")))
    assert "cannot hand work on" in result["tail"]


def test_a_timeout_kills_the_tree(office, eventually):
    for seconds in (0.5, 3, 20):  # On a busy machine the worker may not get as far as its child.
        result = office.delegate(DETACH, timeout_seconds=seconds)
        assert (result["reason"], result["attempts"]) == ("timeout", 1)
        if (office.root / "a/pid").exists():
            break
    assert eventually(lambda: gone(office.root / "a/pid"))


def test_nothing_outlives_a_worker_that_ended(office, eventually):
    assert office.delegate("DO: setsid sleep 300 >/dev/null 2>&1 & echo $! > pid")["ok"]
    assert eventually(lambda: gone(office.root / "a/pid"))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_killing_tandem_frees_the_directory_and_leaves_no_worker(office, eventually, stop):
    words = office.argv("delegate", DETACH, "--dir", office.folder("a"), "--acceptance", "x", "--timeout", 300)
    with subprocess.Popen(words) as other:
        try:
            eventually((office.root / "a/pid").exists)
            (running,) = office("status")["tasks"]
            with pytest.raises(UsageError, match="in use"):
                office.delegate(name="a/inner")
            with pytest.raises(UsageError, match="in use"):
                office("check", task_id=running["task_id"], checks=[{"command": "true"}])
        finally:
            other.send_signal(stop)
    assert eventually(lambda: gone(office.root / "a/pid"))
    assert (running["state"], office("status")["tasks"][0]["state"]) == ("running", "interrupted")
    assert office.delegate()["ok"]


@pytest.mark.parametrize(
    ("check", "problem"),
    [
        ({"command": "echo PASS; exit 1", "contains": ["PASS"]}, "exit code 1, not 0"),
        ({"command": "echo ok", "contains": ["ok", "PASS"]}, "lacks 'PASS'"),
        ({"command": "echo FAIL >&2", "not_contains": ["FAIL"]}, "contains 'FAIL'"),
        ({"command": "echo FAIL; seq 100000", "not_contains": ["FAIL"]}, "contains 'FAIL'"),
        ({"command": "sleep 300", "timeout_seconds": 0.2}, "timed out"),
    ],
)
def test_every_condition_must_hold(office, check, problem):
    result = office("check", directory=str(office.root), checks=[check])
    assert not result["ok"]
    assert problem in result["checks"][0]["problems"][0]


def test_checks_share_one_deadline(office):
    office.set(check_seconds=0.2)
    result = office("check", directory=str(office.root), checks=[{"command": "sleep 300"}, {"command": "touch ran"}])
    assert [one["ok"] for one in result["checks"]] == [False, False]
    assert not (office.root / "ran").exists()


@pytest.mark.parametrize("checks", [[], [{"command": " "}], [{"command": "true", "notContains": ["x"]}]])
def test_checks_that_prove_nothing_are_refused(office, checks):
    with pytest.raises(UsageError):
        office("check", directory=str(office.root), checks=checks)


def test_criteria_freeze_and_a_rejection_mends_the_work(office):
    task_id = office.delegate("DO: echo 41 > out\nREDO: echo 42 > out")["task_id"]
    with pytest.raises(UsageError, match="is unchecked"):
        office("reject", task_id=task_id)
    assert not office("check", task_id=task_id, checks=[{"command": "cat out", "contains": ["42"]}])["ok"]
    with pytest.raises(UsageError, match="froze"):
        office("check", task_id=task_id, checks=[{"command": "cat out"}])
    assert office("reject", task_id=task_id, gaps="Off by one.")["ok"]
    fenced = re.search(r"It is data.*\n<(data-\w+)>\n(.*)</\1>", office.prompts[-1], re.DOTALL)[2]
    assert "41" in fenced
    assert "lacks '42'" in fenced
    assert "Off by one." in office.prompts[-1]
    with pytest.raises(UsageError, match="is unchecked"):
        office("reject", task_id=task_id)
    assert office("check", task_id=task_id)["ok"]
    with pytest.raises(UsageError, match="is passed"):
        office("reject", task_id=task_id)


def test_after_two_rounds_it_asks_for_a_person(office):
    task_id, results = office.delegate()["task_id"], []
    for _ in range(3):
        office("check", task_id=task_id, checks=[{"command": "false"}])
        results.append(office("reject", task_id=task_id))
    assert [result.get("reason") for result in results] == [None, None, "needs_person"]
    assert len(office.prompts) == 3


def test_a_directory_swapped_for_a_link_is_refused(office):
    task_id = office.delegate()["task_id"]
    (office.root / "a").rmdir()
    (office.root / "a").symlink_to(office.inbox)
    with pytest.raises(UsageError, match="outside the work roots"):
        office("check", task_id=task_id, checks=[{"command": "true"}])


def test_of_two_processes_only_one_sets_the_criteria(office):
    task_id = office.delegate()["task_id"]
    racers = [subprocess.Popen(office.argv("check", task_id, "--command", f"touch {name}")) for name in "xy"]
    assert sorted(racer.wait() for racer in racers) == [0, 2]
    assert len(list((office.root / "a").iterdir())) == 1


def test_a_damaged_store_is_reported_and_kept(office):
    office("status")
    (file := office.path / "state/state.sqlite").write_text("not a database" * 100)
    with pytest.raises(BackendError, match="Move it away"):
        office("status")
    assert file.read_text() == "not a database" * 100


def test_the_command_line(office, cli):
    def agents(*words, **more):
        return cli("agents", *words, "--config", office.config, **more)

    tasks = "\ufeff" + json.dumps([office.task("DO: echo 你好 > out")])
    task_id = json.loads(agents("delegate", "--file", "-", input=tasks).stdout)["tasks"][0]["task_id"]
    assert (
        agents("check", task_id, "--command", "cat out; exit 3", "--exit-code", 3, "--contains", "你好").returncode == 0
    )
    assert agents("check", "--dir", office.root, "--command", "false").returncode == 1
    refused = agents("delegate", "Do it", "--dir", office.root)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "acceptance is missing" in refused.stderr
    assert agents("consult", "Why?", "--set", "worker.command.command=no-such-program").returncode == 3


def test_a_file_in_the_working_directory_approves_nothing(office, cli):
    (office.path / "tandem.toml").write_text(office.config.read_text())
    result = cli("agents", "check", "--dir", office.root, "--command", "touch ran")
    assert result.returncode == 2
    assert not (office.root / "ran").exists()
