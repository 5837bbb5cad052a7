"""Installing as a user does, outside the checkout. An editable install would hide a missing file."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
UV = str(Path(sys.executable).with_name("uv"))
pytestmark = pytest.mark.timeout(420)


def sh(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """The working tree as a repository of its own."""
    folder = tmp_path_factory.mktemp("install") / "tandem"
    for name in sh("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (
        ["init", "-q"],
        ["add", "-A"],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qm", "All"],
    ):
        sh("git", *command, cwd=folder)
    return folder


@pytest.fixture
def clean(tmp_path):
    """The environment variables of a new, empty virtual environment."""
    sh(UV, "venv", "-q", "--python", sys.executable, tmp_path / "venv")
    path = f"{tmp_path / 'venv/bin'}{os.pathsep}{os.environ['PATH']}"
    constraints = str(ROOT / ".ci/constraints.txt")
    return os.environ | {"VIRTUAL_ENV": str(tmp_path / "venv"), "PATH": path, "UV_CONSTRAINT": constraints}


def test_the_built_wheels(clone, clean, tmp_path):
    sh(UV, "build", "-q", "--all-packages", "--out-dir", tmp_path / "dist", cwd=clone)
    wheels = sorted(tmp_path.glob("dist/*.whl"))
    assert len(wheels) == len(list(clone.glob("**/pyproject.toml")))
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            names = archive.namelist()
        assert {f"{name.partition('/')[0]}/py.typed" for name in names if name.endswith(".py")} <= set(names)
    sh(UV, "pip", "install", "-q", *(w for w in wheels if w.name.startswith("tandem_core")), env=clean, cwd=tmp_path)
    assert "Done: " in sh("tandem", "demo", env=clean, cwd=tmp_path)
    sh("tandem", "report", "runs", "--out", "site", env=clean, cwd=tmp_path)
    sh("tandem", "check", env=clean, cwd=tmp_path)
    sh(UV, "pip", "install", "-q", *wheels, env=clean, cwd=tmp_path)
    assert "ranker=kev" in sh("tandem", "plugins", "check", env=clean, cwd=tmp_path)


def test_a_git_address(clone, clean, tmp_path):
    address = f"git+{clone.as_uri()}"
    sh(UV, "pip", "install", "-q", address, f"{address}#subdirectory=tandem-kev", env=clean, cwd=tmp_path)
    assert "Done: " in sh("tandem", "demo", "--plugin", "kev", env=clean, cwd=tmp_path)


def test_the_plugin_tutorial(clone, clean):
    blocks = re.findall(r"```sh tutorial\n(.*?)```", (ROOT / "docs/plugins.md").read_text(encoding="utf-8"), re.DOTALL)
    script = f'pip() {{ "{UV}" pip "$@"; }}\n' + "".join(blocks)  # The same commands, from a warm cache.
    output = sh("bash", "-ec", script, env=clean, cwd=clone)
    assert "1 passed" in output and "0 slow and 1 fast calls" in output
    assert re.search(r"✓ +1 .* long-press Record for 0.5 seconds", output)
