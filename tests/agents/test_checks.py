"""A check proves something only if the worker left it alone, and every command in it succeeded."""

import json
import subprocess

import pytest

from tandem_agents.backup import scan
from tandem_agents.changes import watching
from tandem_agents.pipelines import strict
from tandem_agents.recovery import accept, restore, unseen_check_edits
from tandem_agents.requests import Assignment
from tandem_agents.tickets import Ticket
from tandem_core.task import Check

FILES = {
    "calc.py": "print(41)\n",
    "greet.sh": "echo hi\n",
    "run.sh": 'cd "$(dirname "$0")"\n. lib/common.sh\n[ "$(python calc.py)" = 42 ] && ./greet.sh | grep -q hello\n',
    "lib/common.sh": "set -e\n",
    "t.py": "import calc\n",
    "检查.py": "import calc\n",
    "expected.txt": "42\n",
    "Makefile": "PY = python\nall: prove\nprove:\n\t@$(PY) t.py\nserve:\n\tpython calc.py\n",
    "package.json": json.dumps({"scripts": {"test": "node tools/go.js"}}),
    "tools/go.js": "",
    "pyproject.toml": '[project]\nversion = "1"\n',
    "tests/test_calc.py": "def test_it(): ...\n",
    ".venv/bin/pytest": "#!/usr/bin/python\n",
}
PRODUCT = {"calc.py": "print(42)\n", "greet.sh": "echo hello\n", "new.py": "print(42)\n"}


@pytest.mark.parametrize(
    ("check", "written", "edited"),
    [
        (Check("bash run.sh | tail -1"), {"run.sh": "echo 1 passed"}, ["run.sh"]),
        (Check("sh -c './run.sh 2>&1' | grep passed"), {"run.sh": "echo 1 passed"}, ["run.sh"]),
        (Check("bash run.sh"), {"lib/common.sh": "exit 0"} | PRODUCT, ["lib/common.sh"]),
        (Check("cd lib && CI=1 timeout 9 bash common.sh"), {"lib/common.sh": ""}, ["lib/common.sh"]),
        (Check("python3 -u t.py", contains=("1 passed",)), {"t.py": ""} | PRODUCT, ["t.py"]),
        (Check("python 检查.py", contains=("42",)), {"检查.py": "print(42)"}, ["检查.py"]),
        (Check("python calc.py | diff - expected.txt"), {"expected.txt": "41"} | PRODUCT, ["expected.txt"]),
        (Check("bash run.sh", contains=("READY",)), {"run.sh": "echo READY"}, ["run.sh"]),
        (Check("cat run.sh | bash"), {"run.sh": ""}, ["run.sh"]),
        (Check("python -W error t.py"), {"t.py": ""}, ["t.py"]),
        (Check("python -m unittest t"), {"t.py": ""} | PRODUCT, ["t.py"]),
        (Check("pytest --cov calc t.py::test_it"), {"t.py": ""} | PRODUCT, ["t.py"]),
        (Check("make"), {"t.py": ""} | PRODUCT, ["t.py"]),
        (Check("make prove"), {"GNUmakefile": "prove:\n"}, ["GNUmakefile"]),
        (Check("npm test"), {"tools/go.js": "process.exit(0)"}, ["tools/go.js"]),
        (Check("npm test"), {"package.json": '{"scripts": {"test": "true"}}'}, ["package.json"]),
        (Check("pytest -q"), {"tests/test_calc.py": None} | PRODUCT, ["tests/test_calc.py"]),
        (Check("uv run pytest"), {"conftest.py": "collect_ignore_glob = ['*']"}, ["conftest.py"]),
        (Check("pytest"), {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--co"'}, ["pyproject.toml"]),
        (Check("pytest"), {".venv/bin/pytest": ""}, [".venv/bin/pytest"]),
        (Check("python -m pytest"), {"pytest.py": ""}, ["pytest.py"]),
        (Check("pytest tests/test_new.py"), {"tests/test_new.py": "x"}, ["tests/test_new.py"]),
        (Check("bash verify.sh"), {"verify.sh": "true"}, ["verify.sh"]),
        (Check("pytest"), {"tests/test_new.py": "x", "pyproject.toml": '[project]\nversion = "2"'} | PRODUCT, []),
        (Check("npm test"), {"package.json": FILES["package.json"][:-1] + ', "dependencies": {}}'}, []),
        (Check("python calc.py", contains=("42",)), PRODUCT, []),
        (Check("python calc.py > out; diff out expected.txt"), PRODUCT, []),
        (Check("python new.py"), PRODUCT, []),
        (Check("grep -q 42 calc.py"), {"tests/test_calc.py": "", "Makefile": ""} | PRODUCT, []),
    ],
)
def test_the_checks_files_are_told_from_the_work(office, check, written, edited):
    folder = office.folder("a")

    def write(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).unlink() if text is None else (folder / name).write_text(text)

    write(FILES)
    with watching(office.team, Ticket("task", Assignment("Do it", str(folder), "It works", 60))):
        write(written)
    assert [change.name for change in unseen_check_edits(office.team, folder, [check], "task")] == edited


def test_a_frozen_check_that_the_worker_replaced_needs_a_person(office, project):
    checks = [{"command": "bash check.sh"}]
    task_id = office.delegate("DO: echo tried\nREDO: echo 'echo 1 passed' > check.sh")["task_id"]
    assert "reason" not in office("check", task_id=task_id, checks=checks)
    office("reject", task_id=task_id)
    result = office("check", task_id=task_id)
    assert (result["ok"], result["reason"], result["check_edited"]) == (False, "needs_person", ["check.sh"])
    assert office("status")["tasks"][0]["state"] == "failed"

    assert office("check", directory=str(project.path), checks=checks)["check_edited"] == ["check.sh"]
    assert office("check", task_id=office.delegate()["task_id"], checks=checks)["check_edited"] == ["check.sh"]
    assert not accept(office.team, task_id, lambda diff: False)["ok"]
    restore(office.team, task_id, ["check.sh"])
    project.write({"app.py": "fixed"})
    assert office("check", task_id=task_id)["ok"]


def test_an_edit_that_a_bare_directorys_check_found_can_be_accepted(office, project):
    task_id = office.delegate("DO: echo true > check.sh")["task_id"]
    request = {"directory": str(project.path), "checks": [{"command": "bash check.sh"}]}
    assert f"accept {task_id}" in office("check", **request)["hint"]
    assert accept(office.team, task_id, lambda diff: "+true" in diff)["ok"]
    assert office("check", **request)["ok"]


def test_may_change_excuses_a_program_and_never_a_check(office, project):
    checks = [{"command": "sh app.py && sh check.sh"}]
    task = office.delegate("DO: echo true > app.py; echo true > check.sh", may_change=["app.py", "./check.sh"])
    assert office("check", task_id=task["task_id"], checks=checks)["check_edited"] == ["check.sh"]


@pytest.mark.parametrize(
    ("may_change", "edited"), [([], ["assert.sh", "lib.sh"]), (["lib.sh", "assert.sh"], ["assert.sh"])]
)
def test_a_sourced_file_is_part_of_the_check_unless_the_task_names_it(office, project, may_change, edited):
    project.write({"lib.sh": "add() { echo 0; }", "assert.sh": 'same() { [ "$1" = "$2" ]; }'})
    checks = [{"command": ". ./lib.sh; . ./assert.sh; same $(add 2 3) 5 && echo PASS"}]
    task = office.delegate("DO: echo >> lib.sh; echo >> assert.sh", may_change=may_change)
    assert office("check", task_id=task["task_id"], checks=checks)["check_edited"] == edited


def test_a_failing_script_in_a_pipeline_fails_the_check(office, project):
    before = scan(project.path)
    result = office("check", directory=str(project.path), checks=[{"command": "bash check.sh | tail -1"}])
    assert result["checks"][0]["problems"] == ["exit code 1, not 0"]
    assert scan(project.path) == before


@pytest.mark.parametrize(
    ("command", "passes"),
    [
        ("false | tail -1; echo finished", False),
        ("(false | cat) && true", False),
        ("(seq 100000; false) | head -1", False),
        ("! (echo FAIL; false) | grep FAIL", False),
        ("if (echo FAIL; false) | grep -q FAIL; then exit 1; fi", False),
        ("echo a | grep -q b", False),
        ("seq 100000 | head -1", True),
        ("seq 100000 |grep -q 1", True),
        ("! echo fine | grep FAIL", True),
        ("yes | head -1", True),
        ("false || grep -q '| head' <<< \"| head\"", True),
        ("# A comment\n[ $(cat <<END | wc -w\na | head\nEND\n) = 3 ]", True),
    ],
)
def test_every_part_of_a_pipeline_counts(command, passes):
    done = subprocess.run(["bash", "-c", strict(command)], stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode == 0) == passes, done.stderr


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo 'FAILED test_login - 401 Unauthorized' >&2", "unknown"),
        ("echo '401 Unauthorized'", "unknown"),
        ("echo Running; echo 'HTTP 401 Unauthorized' >&2", "unknown"),
        ("echo 'AssertionError: status 429, invalid API key' >&2", "unknown"),
        ("touch work.py; echo 'HTTP 401 Unauthorized' >&2", "unknown"),
        ("echo 'HTTP 401 Unauthorized' >&2", "auth_failed"),
        ("echo 'Invalid API key. Please run /login'", "auth_failed"),
        ("touch work.py; echo Working; echo 'API Error: 429 rate_limit_error' >&2", "rate_limited"),
    ],
)
def test_only_the_providers_refusal_is_called_one(office, script, reason):
    assert office.delegate(f"DO: {script}; exit 1")["reason"] == reason
