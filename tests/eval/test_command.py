"""`tandem eval` as a user runs it, on suites of shell steps."""

import json
import resource
import signal

import pytest


def task(name, command="touch made", checks="test -f made", **more):
    return {"id": name, "instruction": f"run `{command}`", "checks": checks} | more


def test_the_evaluator_scores_and_a_false_done_is_counted(lab):
    lab.suite(
        task("right"),
        task("wrong", "touch other"),
        task("gave-up", "touch made; false"),
        task("seeded", "echo {{seed}} > n", [{"command": "cat n", "contains": "1"}, 'test "$TANDEM_SEED" = 1']),
    )
    said = lab.evaluate("--seeds", "2", "--workers", "2")
    assert lab.scores() == {
        "right@0": 1,
        "right@1": 1,
        "wrong@0": 0,
        "wrong@1": 0,
        "gave-up@0": 1,
        "gave-up@1": 1,
        "seeded@0": 0,
        "seeded@1": 1,
    }
    summary = lab.read("summary.json")
    (row,) = summary["pairs"]
    assert (summary["state"], summary["mean_score"], row["success"]) == ("finished", 5 / 8, 5 / 8)
    assert (row["false_done"], row["claimed_done"], row["slow_model"], row["fast_model"]) == (3, 6, "none", "local")
    assert "62.5% (5/8)" in said and "30.6% to 86.3%" in said and "3 of 6 claims" in said
    assert lab.read("heartbeat.json")["episodes"] == 8
    assert lab.read("code_version.json")["pairs"][0]["plugins"]["planner"]["use"] == "steps"
    lab.assert_clean()


def test_what_cannot_be_scored_stays_out_of_the_mean_and_is_tried_again(lab):
    count, fixed = 'echo x >> "$LAB/{}"; touch made', 'test -f "$LAB/fixed"'
    lab.suite(
        task("crash", f"{fixed} || kill -9 $PPID; touch made"),
        task("setup", setup=fixed),
        task("judge", checks={"command": f"{fixed} || sleep 600", "timeout_seconds": 3}),
        task("right", count.format("right")),
        task("wrong", count.format("wrong"), "false"),
    )
    said = lab.evaluate("--workers", "1", code=3)
    assert lab.scores() == {"crash@0": None, "setup@0": None, "judge@0": None, "right@0": 1, "wrong@0": 0}
    assert "50.0% (1/2)" in said and "3 of 5 episodes could not be scored" in said
    assert "exit code -9" in said and "The setup" in said and "gave no verdict" in said
    lab.assert_clean()

    (lab.folder / "fixed").touch()
    assert "80.0% (4/5)" in lab.evaluate()
    assert len(list(lab.run.glob("attempts/*"))) == 3
    assert json.loads(lab.start("--json").communicate()[0])["scored"] == 5
    assert (lab.folder / "right").read_text() == (lab.folder / "wrong").read_text() == "x\n"


def test_a_resumed_run_may_grow_but_not_change(lab):
    lab.suite(task("a"), task("b"))
    lab.evaluate("--tasks", "a", "--max-steps", "5")
    assert "another value of session.max_steps" in lab.evaluate("--max-steps", "6", code=2)
    assert "1 of them already scored" in lab.evaluate("--tasks", "a", "b", "--set", "session.max_steps=5")
    lab.suite(task("a", checks="true"))
    assert "another definition of the task a" in lab.evaluate("--max-steps", "5", code=2)
    assert lab.scores() == {"a@0": 1, "b@0": 1}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_and_resumes(lab, number):
    slow = 'test -f "$LAB/began" || { touch "$LAB/began"; sleep 600; }; touch made'
    lab.suite(task("first"), task("slow", slow, teardown='touch "$LAB/torn"'), task("last"))
    running = lab.start("--workers", "1")
    lab.until((lab.folder / "began").exists)
    assert "Another evaluation is writing" in lab.evaluate(code=2)
    running.send_signal(number)
    assert running.wait(120) == (130 if number == signal.SIGINT else -9)
    lab.assert_clean()
    assert (lab.folder / "torn").exists()
    assert lab.read("heartbeat.json")["state"] == ("interrupted" if number == signal.SIGINT else "running")
    assert "1 of them already scored" in lab.evaluate()
    assert lab.scores() == {"first@0": 1, "slow@0": 1, "last@0": 1}


def test_a_full_disk_leaves_an_episode_unscored_and_loses_no_other(lab):
    lab.suite(task("small"), task("large", "touch made; seq 100000"), task("last"))
    size = (10_000, 10_000)
    full = lab.start("--workers", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, size))
    assert "File too large" in full.communicate(timeout=170)[1] and full.returncode == 3
    assert lab.scores() == {"small@0": 1, "large@0": None, "last@0": 1}
    assert "2 of them already scored" in lab.evaluate()
    assert lab.scores()["large@0"] == 1


def test_a_server_from_the_setup_ends_with_its_episode(lab):
    alive = 'grep -q "^State:.[RSD]" /proc/$(cat "$LAB/pid")/status'
    lab.suite(task("a", checks=alive, setup='sleep 600 & echo $! > "$LAB/pid"'), task("b", checks=f"! {alive}"))
    lab.evaluate("--workers", "1")
    assert lab.scores() == {"a@0": 1, "b@0": 1}


def test_keep_leaves_the_working_folder(lab):
    lab.suite(task("a", teardown="rm made"))
    lab.evaluate("--keep")
    assert [path.name for path in lab.run.glob("episodes/*/workspace/*")] == ["made"]


def test_a_matrix_of_models_never_sees_the_checks(lab, confident):
    prompts = []

    def steps(prompt):
        prompts.append(prompt)
        return ["run `touch made`" if "model=a" in prompt else "run `touch other`"]

    lab.suite({"id": "t", "instruction": "Please produce the file.", "checks": "test -f made # hidden-check"})
    lab.evaluate(*confident(steps), "--slow-model", "a, b", "--yes")
    rows = {row["slow_model"]: row for row in lab.read("summary.json")["pairs"]}
    assert [(rows[n]["success"], rows[n]["false_done"]) for n in "ab"] == [(1, 0), (0, 1)]
    assert rows["a"]["slow_calls"]["median"] == 2 and rows["a"]["tokens"]["input"] == 200
    assert len(prompts) == 4 and not any("hidden-check" in prompt for prompt in prompts)


def test_a_models_outage_is_unscored_but_its_nonsense_is_a_failure(lab, confident):
    lab.suite(*({"id": n, "instruction": f"Please do the {n} thing.", "checks": "false"} for n in ("outage", "silly")))
    lab.evaluate(*confident(lambda prompt: 503 if "outage" in prompt else ["frobnicate"]), "--slow-model", "a", code=3)
    assert lab.scores() == {"outage@0": None, "silly@0": 0}


def test_an_answer_reaches_the_checks_whatever_its_type(lab, confident):
    wanted = {"ANSWER": "85", "FOUND": "true", "NAMES": '["Ada", "张三"]', "LONG": "x" * 20_000}
    checks = [f"""test "$TANDEM_OUTPUT_{name}" = '{value}'""" for name, value in wanted.items()]
    lab.suite({"id": "t", "instruction": "What does it cost?", "checks": checks})
    options = confident(lambda prompt: [], answer=85, found=True, names=["Ada", "张三"], long=wanted["LONG"])
    lab.evaluate(*options, "--slow-model", "a")
    assert lab.scores() == {"t@0": 1}


def test_a_model_that_joins_a_run_gets_the_same_conditions_and_loses_no_record(lab, confident):
    lab.suite(task("t"))
    options = confident(lambda prompt: [])
    lab.evaluate(*options, "--slow-model", "a", "--max-steps", "5")
    assert "another value of session.max_steps" in lab.evaluate(*options, "--slow-model", "b", code=2)
    lab.evaluate(*options, "--slow-model", "b", "--max-steps", "5")
    lab.evaluate(*options, "--slow-model", "a", "--max-steps", "5", "--set", "model.retries=9")
    pairs = lab.read("code_version.json")["pairs"]
    assert sorted(pair["plugins"]["model"]["options"]["model"] for pair in pairs) == ["a", "b"]


def test_a_models_command_needs_yes(lab, confident):
    lab.suite({"id": "t", "instruction": "Please produce the file.", "checks": "test -f made"})
    lab.evaluate(*confident(lambda prompt: ["run `touch made`"]), "--slow-model", "a")
    assert lab.scores() == {"t@0": 0}


def test_secrets_reach_no_result(lab):
    lab.env["TOKEN"] = "hunter2-very-secret"
    lab.suite(
        task("other", "env", 'test -z "$TOKEN"'),
        task("a", "echo {{TOKEN}} > made", 'cat made; grep -q "$TOKEN" made', secrets="TOKEN"),
    )
    said = lab.evaluate("--workers", "1")
    assert lab.scores() == {"other@0": 1, "a@0": 1}
    assert "hunter2" not in said + "".join(path.read_text() for path in lab.run.rglob("*") if path.is_file())


def test_pages_share_a_browser_but_no_state(lab, serve):
    url = serve(
        "<label>Visits <input id=v></label><script>v.value = localStorage.n = +(localStorage.n ?? 0) + 1</script>"
    )
    check = 'test "$TANDEM_OUTPUT_VISITS" = 1'
    (lab.folder / "page.html").write_text("<label>Visits <input value=1></label>")
    lab.suite(
        {"id": "served", "url": url, "instruction": "read Visits as visits", "checks": check},
        {"id": "file", "url": "page.html", "instruction": "read Visits as visits", "checks": check},
    )
    lab.evaluate("--seeds", "2", "--workers", "1")
    assert list(lab.scores().values()) == [1] * 4
    lab.assert_clean()


@pytest.mark.parametrize(
    ("benchmark", "arguments", "message"),
    [
        ("minwob", [], "Did you mean 'miniwob'"),
        ("miniwob", [], "needs a slow model"),
        ("miniwob", ["--tasks", "clik-button"], "Did you mean 'click-button'"),
        ("suite.toml", ["--engine", "slurm"], "No engine named"),
        ("suite.toml", ["--seeds", "200000"], "the limit for one command"),
        ("suite.toml", ["--fast-model", "local,llm", "--plugin", "ranker=local"], "nothing to compare"),
        ("missing.toml", [], "Cannot read missing.toml"),
    ],
)
def test_bad_usage_writes_nothing(lab, benchmark, arguments, message):
    lab.suite(task("a"))
    assert message in lab.evaluate(*arguments, benchmark=benchmark, code=2)
    assert not lab.run.parent.exists()
