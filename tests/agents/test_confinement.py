"""A worker leaves nothing behind that runs unconfined, and changes no permissions outside its directory."""

import shlex
import sys
from pathlib import Path

import pytest

from tandem_agents import sandbox

HOOK = "printf '#!/bin/sh\\ntouch ran\\n' > {0}; chmod +x {0}"


@pytest.fixture(params=["as the kernel allows", "without mounts"])
def kernel(request, monkeypatch):
    """Containers and some distributions give a user no mount namespace."""
    if request.param == "without mounts":
        refuse = "from tandem_agents.sandbox import main, mounts; mounts.available = bool"
        monkeypatch.setattr(sandbox, "_START", sandbox._START.replace("from tandem_agents.sandbox import main", refuse))


def test_chmod_works_only_inside_the_directory(office, kernel):
    (outside := office.folder("b") / "key").write_text("key")
    outside.chmod(0o600)
    by_descriptor = shlex.join([sys.executable, "-Sc", "import os; os.fchmod(os.open('../b/key', 0), 0o777)"])
    attempts = f"chmod 777 ../b/key {outside}; ln -s ../b/key link; chmod 777 link; chmod -R 777 ../b; {by_descriptor}"
    result = office.delegate(f"DO: {attempts}; touch mine; chmod 750 mine && cp -p mine copy && git init -q")
    assert result["ok"], result
    modes = [path.stat().st_mode & 0o777 for path in (outside, office.root / "a/copy")]
    assert modes == [0o600, 0o750]
    assert outside.parent.stat().st_mode & 0o777 != 0o777


def test_in_the_sandbox_a_worker_commits_and_plants_nothing(office, project, kernel):
    config = project.read(".git/config")
    plant = f"{HOOK.format('.git/hooks/pre-commit')}; git config core.fsmonitor 'touch ran'"
    office.delegate(f"DO: echo more >> app.py; git commit -qam Work; {plant}; echo done")
    project.git("commit", "--allow-empty", "-m", "Mine")
    assert project.git("log", "--format=%s").splitlines() == ["Mine", "Work", "A commit"]
    assert (project.read(".git/config"), (project.path / "ran").exists()) == (config, False)


@pytest.mark.parametrize(
    ("script", "undone"),
    [
        (HOOK.format(".git/hooks/post-commit"), ".git/hooks/post-commit"),
        ("rm .git/hooks/pre-commit", ".git/hooks/pre-commit"),
        ("echo 'touch ran' > tools/lint.sh", "tools/lint.sh"),
        (f"mv .git/hooks h; ln -s ../h .git/hooks; {HOOK.format('h/post-commit')}", ".git/hooks"),
        ("git config core.fsmonitor 'touch ran'", ".git/config"),
        ("git config -f shared.gitconfig core.fsmonitor 'touch ran'", "shared.gitconfig"),
        ("git init -q sub; git -C sub config core.fsmonitor 'touch ../ran'", "sub/.git/config"),
        ("mkdir sub; echo 'gitdir: ../../b' > sub/.git", "sub/.git"),
        ("mkdir .claude; echo {} > .claude/settings.json", ".claude/settings.json"),
    ],
)
def test_without_a_sandbox_what_was_planted_is_undone(office, project, script, undone):
    office.set("worker.command", sandbox=False)
    project.write({"tools/lint.sh": "touch linted\n", ".git/hooks/pre-commit": "#!/bin/sh\nsh tools/lint.sh\n"})
    (project.path / ".git/hooks/pre-commit").chmod(0o755)
    project.write({"shared.gitconfig": "[core]\n\teditor = vi\n"})
    project.git("config", "include.path", "../shared.gitconfig")
    result = office.delegate(f"DO: {script}")
    assert (result["ok"], result["reason"], undone in result["undone"]) == (False, "hooks_changed", True)
    project.git("commit", "--allow-empty", "-m", "Mine")
    assert [(project.path / name).exists() for name in ("linted", "ran")] == [True, False]


def test_hooks_among_the_sources_are_protected(office, project):
    project.git("config", "core.hooksPath", ".githooks")
    result = office.delegate(f"DO: mkdir .githooks; {HOOK.format('.githooks/pre-commit')}")
    assert result["undone"] == [".githooks/pre-commit"]
    assert "touch ran" in Path(result["undone_kept_in"][0], ".githooks/pre-commit").read_text()


def test_a_hook_that_the_workers_code_plants_during_a_check_is_undone(office, project):
    task_id = office.delegate("DO: echo 'touch .git/hooks/post-commit' > new.sh")["task_id"]
    assert office("check", task_id=task_id, checks=[{"command": "sh new.sh"}])["undone"] == [".git/hooks/post-commit"]
    assert not (project.path / ".git/hooks/post-commit").exists()
