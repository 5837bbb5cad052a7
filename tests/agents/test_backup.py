"""What a worker changed is listed, and what it threw away can be restored."""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from tandem_agents import backup
from tandem_agents.recovery import restore
from tandem_agents.review_guard import ReviewGuard

PASS = [{"command": "true"}]


def state(project):
    files = {path: (path.read_bytes(), path.stat().st_mode) for path in project.path.rglob("*") if path.is_file()}
    outside_git = {path: about for path, about in files.items() if ".git" not in path.parts}
    questions = (["status", "--porcelain"], ["diff", "--cached"], ["stash", "list"], ["log", "--all", "--format=%H"])
    return outside_git, [project.git(*words) for words in questions]


@pytest.fixture
def busy(project):
    """With work of every uncommitted kind."""
    project.write({"app.py": "stashed\n"})
    project.git("stash")
    project.write({"app.py": "first = 1\nsecond = 2\nstaged = 3\n", "added.py": "new\n"})
    project.git("add", ".")
    project.write({"app.py": "first = 1\nsecond = 2\nstaged = 3\nunstaged = 4\n"})
    project.write({"notes/想法 1.txt": "untracked\n", ".env": "ignored\n"})
    (project.path / ".env").chmod(0o600)
    return project


@pytest.mark.parametrize(
    ("script", "discarded"),
    [
        ("git reset --hard; git clean -fdx", [".env", ".git", "added.py", "app.py", "notes/想法 1.txt"]),
        ("git checkout HEAD app.py; echo 'print(1)' >> app.py", [".git", "app.py"]),
        ("git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now", [".git"]),
        (": > .env", [".env"]),
        ("rm -r notes; ln -s .. notes", ["notes/想法 1.txt"]),
    ],
)
def test_discarded_work_fails_the_task_until_it_is_restored(office, busy, script, discarded):
    before = state(busy)
    result = office.delegate(f"DO: {script}")
    assert (result["ok"], result["reason"], result["discarded"]) == (False, "work_discarded", discarded)
    checked = office("check", task_id=result["task_id"], checks=PASS)
    assert (checked["ok"], checked["reason"], checked["discarded"]) == (False, "needs_person", discarded)
    assert restore(office.team, result["task_id"])["ok"]
    assert state(busy) == before
    assert office("check", task_id=result["task_id"])["ok"]


def test_a_whole_repository_comes_back(office, busy):
    office.set("worker.command", sandbox=False)
    before = state(busy)
    result = office.delegate("DO: rm -rf .git .env *")
    assert ".git" in result["discarded"]
    assert restore(office.team, result["task_id"])["ok"]
    assert state(busy) == before


def test_ordinary_work_on_top_of_uncommitted_work_passes(office, busy):
    script = "sed -i 's/= 4/= 5/' app.py; mv added.py moved.py; rm check.sh; mkdir -p src/build; touch src/build/r.py"
    result = office.delegate(f"DO: {script}; mkdir __pycache__; touch __pycache__/x; git add -A; git commit -qm Work")
    assert result["ok"], result
    assert result["changed"] == {
        "added": ["moved.py", "src/build/r.py"],
        "modified": ["app.py"],
        "deleted": ["added.py", "check.sh"],
    }
    assert office("check", task_id=result["task_id"], checks=PASS)["changed"] == result["changed"]
    names = sorted(name for names in result["changed"].values() for name in names)
    assert ReviewGuard(office.team, busy.path).pending() == [str(busy.path / name) for name in names]
    kept = {path.name for path in (office.path / "state/backups").rglob("*") if path.is_file()}
    assert ("app.py" in kept, ".env" in kept) == (True, False)


def test_in_a_folder_without_git_only_an_intended_deletion_passes(office):
    for name in ("old.txt", "thesis.txt"):
        (office.folder("a") / name).write_text(name)
    assert office.delegate("DO: rm old.txt", may_change=["old.txt"])["ok"]
    result = office.delegate("DO: rm thesis.txt; echo done > out")
    assert result["discarded"] == ["thesis.txt"]
    assert restore(office.team, result["task_id"], only_discarded=True)["restored"] == ["thesis.txt"]
    assert sorted(path.name for path in (office.root / "a").iterdir()) == ["out", "thesis.txt"]


def test_a_task_in_a_subfolder_of_a_repository(office, project):
    project.commit({"lib/one.py": "one\n", "lib/two.py": "two\n"})
    project.write({"lib/one.py": "one\nmine\n"})
    result = office.delegate("DO: git show HEAD:lib/one.py > one.py; rm two.py", name="a/lib")
    assert result["discarded"] == ["one.py"]


def test_restoring_loses_nothing_that_came_later(office, project):
    task_id = office.delegate("DO: echo worker > app.py; echo worker > new.py; git commit -qam Work")["task_id"]
    project.commit({"app.py": "mine\n"})
    head = project.git("rev-parse", "HEAD")
    result = restore(office.team, task_id)
    assert (result["ok"], result["restored"], result["skipped"]) == (False, ["new.py"], [".git", "app.py"])
    assert (project.read("app.py"), project.git("rev-parse", "HEAD")) == ("mine\n", head)
    named = restore(office.team, task_id, ["app.py"])
    assert project.read("app.py").startswith("first")
    assert Path(named["replaced_kept_in"], "app.py").read_text() == "mine\n"


def test_what_the_user_wrote_between_two_rounds_is_kept(office, project):
    task_id = office.delegate("DO: echo one >> app.py\nREDO: git checkout -q .")["task_id"]
    office("check", task_id=task_id, checks=[{"command": "false"}])
    project.write({"app.py": "mine\n"})
    assert office("reject", task_id=task_id)["discarded"] == ["app.py"]
    restore(office.team, task_id)
    assert project.read("app.py") == "mine\n"


def test_work_can_be_restored_after_tandem_was_killed(office, busy, eventually, cli):
    before = state(busy)
    prompt = "DO: git reset -q --hard; git clean -qfdx; touch ready; sleep 300"
    words = office.argv("delegate", prompt, "--dir", busy.path, "--acceptance", "x", "--timeout", 300)
    with subprocess.Popen(words) as other:
        try:
            eventually((busy.path / "ready").exists)
        finally:
            other.kill()
    task_id = office("status")["tasks"][0]["task_id"]
    assert cli("agents", "restore", task_id, "--config", office.config).returncode == 0
    assert state(busy) == before


def test_no_worker_starts_without_a_backup(office):
    (office.folder("a/data") / "big").write_bytes(bytes(2**21))
    office.set(max_backup_mb=1)
    result = office.delegate()
    assert (result["reason"], "data (2 MB)" in result["tail"], office.prompts) == ("backup_failed", True, [])
    office.set(backup_exclude=["data"])
    assert office.delegate("DO: echo more >> data/big")["not_kept"] == ["data"]


def test_a_large_cache_is_watched_and_not_copied(office, monkeypatch):
    monkeypatch.setattr(backup, "MAX_CACHE_FILES", 1)
    for name in ("x.js", "y.js"):
        (office.folder("a/node_modules") / name).write_text("old")
    result = office.delegate("DO: echo new > node_modules/x.js")
    assert (result["ok"], result["not_kept"], result["changed"]["modified"]) == (True, ["node_modules"], [])


def test_only_a_person_at_a_terminal_accepts(office, project, cli):
    project.write({"notes.txt": "mine\n"})
    task_id = office.delegate("DO: rm notes.txt; echo 'echo 1 passed' > check.sh")["task_id"]
    assert not office("check", task_id=task_id, checks=[{"command": "bash check.sh"}])["ok"]
    refused = cli("agents", "accept", task_id, "--config", office.config, input="y\n")
    assert (refused.returncode, "Only a person" in refused.stderr) == (2, True)
    assert not office("check", task_id=task_id)["ok"]

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    accepted = subprocess.run(office.argv("accept", task_id), stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "-grep -q fixed app.py\n+echo 1 passed" in accepted.stderr
    assert json.loads(accepted.stdout)["accepted"] == ["check.sh", "notes.txt"]
    assert office("check", task_id=task_id)["ok"]
    office.delegate("DO: echo 'echo 2 passed' > check.sh")
    assert office("check", task_id=task_id)["check_edited"] == ["check.sh"]


def test_a_deleted_backup_is_reported_and_changes_nothing(office, project, cli):
    task_id = office.delegate("DO: echo worker > app.py")["task_id"]
    shutil.rmtree(office.path / "state/backups")
    done = cli("agents", "restore", task_id, "--config", office.config)
    assert (done.returncode, "is gone" in done.stderr, project.read("app.py")) == (2, True, "worker\n")
