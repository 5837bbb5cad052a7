"""Every installed first-party component, held to its stage's contract."""

import gzip
import io
import shlex
import sys
from pathlib import Path

import pytest
from attrs import fields_dict
from PIL import Image

from tandem_core import registry
from tandem_core.context import Context
from tandem_core.files import read_toml
from tandem_core.task import Start
from tandem_core.testing import ScriptedModel, check_contract, contracts
from tandem_systemone.testing import favouring, system_one

TESTS = Path(__file__).parents[1]
PROJECTS = [
    path for pattern in (".", "tandem-*", "plugins/*") for path in TESTS.parent.glob(f"{pattern}/pyproject.toml")
]
PLUGINS = {name for path in PROJECTS for name in read_toml(path)["project"].get("entry-points", {}).get("tandem", ())}
COMPONENTS = sorted(
    {
        (component.stage, component.name)
        for plugin in PLUGINS
        for component in registry.load(plugin)[1]
        if component.stage in (*contracts.CONTRACTS, "executor")
    }
)
REPLIES = {
    "planner": {"requirements": ["An account exists"], "steps": ['click "Create account"'], "done": True},
    "requirements": {"requirements": ["An account exists", "Its owner is signed in"]},
    "ranker": {"choice": 1},
}
TREE = gzip.decompress((TESTS / "osworld/trees/editor.xml.gz").read_bytes())


def remote(request):
    """One stand-in for every service, told apart by the path."""
    if request.path.endswith("/chat/completions"):
        return {"choices": [{"message": {"content": "你好"}, "finish_reason": "stop"}]}
    if request.path == "/v1/systemone":
        return system_one("Create account")(request)
    if request.path == "/rank":
        return {"scores": favouring("Create account", request.body["options"])}
    if request.path == "/screenshot":
        Image.new("RGB", (1920, 1080)).save(picture := io.BytesIO(), "PNG")
        return picture.getvalue()
    return {"status": "ok", "AT": TREE.decode(), "width": 1920, "height": 1080}


def test_every_stage_that_a_run_needs_is_covered():
    assert {stage for stage, _ in COMPONENTS} == {*contracts.CONTRACTS, "executor"} - {"observer"}


@pytest.mark.parametrize(("stage", "name"), COMPONENTS)
def test_a_component_keeps_its_contract(stage, name, stub, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STAND_IN_KEY", "not-a-real-key")
    (tmp_path / "tree.xml").write_bytes(TREE)
    values = {"base_url": stub(remote).url, "api_key_env": "STAND_IN_KEY", "model": "stand-in"}
    values |= {"command": shlex.join([sys.executable, "-c", "print('Hello')"])} if stage == "model" else {}
    takes = fields_dict(registry.find(stage, name).options)
    starts = {
        "browser": Start(serve("<label>Name <input></label> <button>Save</button>")),
        "desktop": Start(app=shlex.join(["/usr/bin/python3", str(TESTS / "desktop/form_app.py")])),
        "osworld/tree": Start(tree=str(tmp_path / "tree.xml")),
    }
    context = Context(slow_model=ScriptedModel(*[REPLIES.get(stage)] * 3))
    check_contract(stage, name, {key: values[key] for key in values if key in takes}, context, starts.get(name))
