"""docs/api.md is the declaration. `make lint` holds imports to its modules, and these tests to its names."""

import ast
import importlib
import re
from pathlib import Path

import pytest

from tandem_core.files import read_toml

ROOT = Path(__file__).parents[2]
ROWS = re.findall(r"^\| `(tandem_[\w.]+)` \|.*\|(.*)\|$", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.M)
PUBLIC = {module: set(re.findall(r"`(\w+)`", names)) for module, names in ROWS}
BUILT_IN = {"tandem_core", *(path.name for path in ROOT.glob("plugins/builtin/*"))}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_page_lists_what_the_module_declares(name):
    module = importlib.import_module(name)
    assert set(module.__all__) == PUBLIC[name]
    assert [missing for missing in module.__all__ if missing not in vars(module)] == []


def outside_sources():
    for path in (*ROOT.glob("tandem-*/tandem_*/**/*.py"), *ROOT.glob("plugins/tandem-*/tandem_*/**/*.py")):
        yield path, path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        yield path, "\n".join(re.findall(r"^from tandem_.*", path.read_text(encoding="utf-8"), re.MULTILINE))
    for stage, template in read_toml(ROOT / "tandem_core/testing/scaffold.toml")["stages"].items():
        yield stage, "\n".join(f"from {line}" for line in template["imports"])


def test_distributions_docs_and_scaffolds_import_only_public_names():
    imported = [
        (str(place), node.module, alias.name)
        for place, source in outside_sources()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] in BUILT_IN
        for alias in node.names
    ]
    assert len(imported) > 100
    private = [row for row in imported if row[2] not in PUBLIC.get(row[1], ()) and f"{row[1]}.{row[2]}" not in PUBLIC]
    assert private == []
