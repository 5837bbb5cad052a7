"""The author's kit, and every first-party component that needs no server or screen held to its contract."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tandem_core.component import Component
from tandem_core.decision import Ranking
from tandem_core.files import read_toml
from tandem_core.testing import check_contract, contracts, scaffold

STAGES = list(read_toml(Path(scaffold.__file__).with_name("scaffold.toml"))["stages"])


@pytest.mark.parametrize(
    "selection",
    [
        "planner=steps",
        "targets=actions",
        "candidates=actions",
        "focus=actions",
        "compiler=actions",
        "verifier=actions",
        "ranker=local",
        "executor=shell",
        "guard=policy",
    ],
)
def test_built_in_components_keep_their_contracts(selection):
    check_contract(*selection.split("="))


def test_a_contract_notices_a_broken_promise(monkeypatch):
    rogue = type("Rogue", (), {"rank": lambda self, request: Ranking("click:99")})
    monkeypatch.setattr(contracts.registry, "find", lambda *_: Component("ranker", "rogue", lambda *_: rogue()))
    with pytest.raises(AssertionError, match="one of the candidates"):
        check_contract("ranker", "rogue")


def test_a_new_plugin_of_every_stage_passes_its_tests(tmp_path):
    assert set(STAGES) == {*contracts.CONTRACTS, "executor"}
    folders = [scaffold.scaffold(f"my-{stage}", stage, tmp_path) for stage in STAGES]
    for folder in folders:
        project = read_toml(folder / "pyproject.toml")["project"]
        info = folder / f"{project['name'].replace('-', '_')}-0.1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 0.1.0\n")
        entries = "".join(f"{name} = {module}\n" for name, module in project["entry-points"]["tandem"].items())
        (info / "entry_points.txt").write_text(f"[tandem]\n{entries}")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert f"{len(STAGES)} passed" in result.stdout, result.stdout


def test_new_never_overwrites(cli):
    assert cli("plugins", "new", "mine", "--stage", "guard").returncode == 0
    assert cli("plugins", "new", "mine", "--stage", "guard").returncode == 2
    assert cli("plugins", "new", "../x", "--stage", "guard").returncode == 2
