import json
import os
import shlex
import subprocess

import pytest

from tandem_agents.git import staged_files
from tandem_agents.host import handle
from tandem_agents.review_guard import Delivery, Gate, ReviewGuard


@pytest.fixture
def edit(office):
    def write(name, text="changed"):
        (path := office.root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return review_guard(office).record([name])

    return write


def review_guard(office):
    return ReviewGuard(office.team, office.root)


def test_reminders_come_at_two_files_and_every_four_more(edit):
    assert [n for n in range(1, 12) if edit(f"{n}.py")] == [2, 6, 10]
    assert edit("1.py", "again") == ""


def test_delivery_is_refused_once_then_noted_and_recorded(office, edit):
    edit("a.py")
    first, second = review_guard(office).deliver(), review_guard(office).deliver()
    assert (first.allowed, second.allowed) == (False, True)
    assert first.message.startswith("REVIEW_REQUIRED")
    assert "without a review" in second.message
    with office.team.store.transaction() as records:
        assert [(d.action, d.files) for d in records.newest(Delivery)] == [
            (action, (str(office.root / "a.py"),)) for action in ("unreviewed", "refused")
        ]
    edit("a.py", "once more")
    assert not review_guard(office).deliver().allowed


def test_only_a_successful_review_of_this_content_clears_a_file(office, edit):
    edit("a.py")
    assert not review_guard(office).deliver().allowed
    office("consult", question="DO: exit 1", paths=[str(office.root)])
    assert review_guard(office).pending()
    office("consult", question="Sound?", paths=[str(office.root)])
    assert review_guard(office).deliver().message == ""
    (office.root / "a.py").write_text("an edit that no hook saw")
    assert not review_guard(office).deliver().allowed


def test_generated_deleted_and_foreign_files_do_not_count(office, edit):
    for name in ("node_modules/x.js", "gone.py", "state/kept.py"):
        edit(name)
    (office.root / "gone.py").unlink()
    assert review_guard(office).pending() == [str(office.root / "state/kept.py")]
    assert ReviewGuard(office.team, office.inbox).deliver().allowed


def test_a_project_inside_a_folder_named_build_is_tracked(office):
    (office.folder("build/app") / "a.py").touch()
    project = ReviewGuard(office.team, office.root / "build/app")
    project.record(["a.py"])
    assert not project.deliver().allowed


def test_with_the_gate_off_there_is_still_a_notice(office, edit):
    office.set(review_gate=False)
    edit("a.py")
    gate = review_guard(office).deliver()
    assert gate.allowed
    assert "without a review" in gate.message


def test_processes_that_record_at_once_lose_nothing(office):
    names = [f"{n}.py" for n in range(4)]
    for name in names:
        (office.root / name).touch()
    racers = [subprocess.Popen(office.argv("guard", "record", name), cwd=office.root) for name in names]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert review_guard(office).pending() == [str(office.root / name) for name in names]


def test_as_a_git_hook(office):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "core.hooksPath=.git/hooks"]
        return subprocess.run(["git", *identity, *words], cwd=office.root, capture_output=True, text=True)

    git("init")
    hook = office.folder(".git/hooks") / "pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.join(office.argv('guard', 'deliver', '--staged'))}\n")
    hook.chmod(0o755)
    (file := office.root / "naïve name.py").write_text("staged")
    git("add", ".")
    file.write_text("reviewed, and not what is staged")
    office("consult", question="Sound?", paths=[str(file)])
    refused, allowed = git("commit", "-m", "One"), git("commit", "-m", "One")
    assert (refused.returncode, allowed.returncode) == (1, 0)
    assert "REVIEW_REQUIRED" in refused.stderr
    assert file.name in allowed.stderr
    reviewed = git("commit", "-am", "Two")
    assert (reviewed.returncode, reviewed.stderr) == (0, "")


def test_as_a_hosts_hooks(office):
    def event(name, **more):
        return handle(office.team, {"hook_event_name": name, "session_id": "s", "cwd": str(office.root)} | more)

    for path in (office.root / "read.py", office.root / "b.py", office.path / "elsewhere.py"):
        path.touch()
    assert event("PostToolUse", tool_name="Read", tool_input={"file_path": "read.py"}) == {}
    assert event("PostToolUse", tool_name="Edit", tool_input={"file_path": str(office.path / "elsewhere.py")}) == {}
    patch = {"command": "*** Begin Patch\n*** Update File: b.py\n@@\n*** End Patch"}
    reminder = event("PostToolUse", tool_name="apply_patch", tool_input=patch)["hookSpecificOutput"]
    assert "2 changed files" in reminder["additionalContext"]
    assert event("Stop")["decision"] == "block"
    assert "without a review" in event("Stop", stop_hook_active=True)["systemMessage"]
    assert event("Stop") == {}
    (office.root / "b.py").write_text("more")
    assert event("PreToolUse", tool_name="present")["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_broken_config_does_not_block_the_host(office, cli):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Hello"})
    result = cli("agents", "hook", "--config", office.config, "--set", "agents.rescue=maybe", input=event)
    assert (result.returncode, result.stdout) == (1, "")
    assert "agents.rescue" in result.stderr


@pytest.mark.parametrize(
    ("script", "name"),
    [
        ("git rm -q check.sh", "check.sh"),
        ("git rm -q --cached check.sh", "check.sh"),
        ("mkdir -p src/build; touch src/build/r.py; git add src", "src/build/r.py"),
        ("ln -s nowhere link; git add link", "link"),
    ],
)
def test_the_git_hook_sees_all_that_is_staged(office, project, monkeypatch, script, name):
    monkeypatch.chdir(project.path)
    subprocess.run(script, shell=True, check=True)
    gate = ReviewGuard(office.team, project.path).deliver(staged_files(os.environ))
    assert (gate.allowed, str(project.path / name) in gate.message) == (False, True)


def test_a_reviewed_deletion_is_committed_without_a_word(office, project, monkeypatch):
    monkeypatch.chdir(project.path)
    project.git("rm", "check.sh")
    office("consult", question="Sound?", paths=["check.sh"])
    assert ReviewGuard(office.team, project.path).deliver(staged_files(os.environ)) == Gate()
