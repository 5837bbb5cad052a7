"""The plugins that version 0.1.0 scaffolded, one for each stage, still work unedited."""

import os
import subprocess
import sys
import tomllib

import pytest


@pytest.fixture
def installed(sample):
    """The environment variables under which the plugins count as installed. pip would take a minute."""
    folders = sorted(sample("plugins.tar.gz").glob("tandem-old-*"))
    for folder in folders:
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        info = folder / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 0.1.0\n")
        entries = "".join(f"{name} = {module}\n" for name, module in project["entry-points"]["tandem"].items())
        (info / "entry_points.txt").write_text(f"[tandem]\n{entries}")
    return {"PYTHONPATH": os.pathsep.join(map(str, folders))}


def selecting(*stages):
    return [f"--plugin={stage}=old-{stage}" for stage in stages]


def test_each_passes_its_own_test(installed, tmp_path):
    command = [sys.executable, "-m", "pytest", "-q"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | installed, capture_output=True, text=True)
    assert "15 passed" in result.stdout, result.stdout


def test_they_carry_out_steps_together(installed, cli, tmp_path):
    stages = selecting("executor", "targets", "candidates", "focus", "compiler", "verifier", "grounder", "observer")
    done = cli("run", 'click Add; click Add; expect "Clicks: 2"', *stages, env=installed)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "progress.txt").read_text() == "3"


def test_the_planner_plans(installed, cli):
    stages = [*selecting("executor", "planner"), "--set=session.wait_seconds=0.1"]
    assert cli("run", "Clicks: 0", *stages, env=installed).returncode == 0
    assert cli("run", "Clicks: 7", *stages, env=installed).returncode == 1


def test_the_verb_the_ranker_the_wrapper_and_the_guard_act_in_a_browser(installed, cli, serve, tmp_path):
    page = """<input aria-label="Search" onchange="this.after(`Found ${value}`)">
    <button onclick="this.after(`Welcome`)">Create account</button> <button>Delete</button>"""
    steps = 'search for "cats"; expect "Found cats"; click account create; expect "Welcome"; click Delete'
    stages = selecting("verb", "ranker", "wrapper", "guard")
    refused = cli("run", steps, "--url", serve(page), *stages, env=installed)
    assert refused.returncode == 1, refused.stderr
    assert "deleting is not allowed" in refused.stderr
    (events,) = tmp_path.glob("runs/*/episodes/*/events.jsonl")
    assert "example.ranked" in events.read_text()
