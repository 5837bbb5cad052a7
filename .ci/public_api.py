"""Hold the separate distributions and the scaffolds to the modules that docs/api.md lists, with import-linter."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tandem_core.files import read_toml
from tandem_core.testing import scaffold

ROOT = Path(__file__).parents[1]
CONTRACT = """
[importlinter]
root_packages = {everything}

[importlinter:contract:public]
name = Other distributions and new plugins import only the public API
type = forbidden
source_modules = {outside}
forbidden_modules = {inside}
allow_indirect_imports = True
unmatched_ignored_imports_alerting = none
ignored_imports = {allowed}
"""


def packages(*patterns: str) -> list[str]:
    return sorted(path.parent.name for pattern in patterns for path in ROOT.glob(f"{pattern}/__init__.py"))


def listed(items: list[str]) -> str:
    return "".join(f"\n    {item}" for item in items)


def main(scratch: Path) -> int:
    public = re.findall(r"^\| `(tandem_[\w.]+)` \|", (ROOT / "docs/api.md").read_text(encoding="utf-8"), re.MULTILINE)
    stages = read_toml(Path(scaffold.__file__).with_name("scaffold.toml"))["stages"]
    folders = [scaffold.scaffold(f"new-{stage}", stage, scratch) for stage in stages]
    inside = packages("tandem_core", "plugins/builtin/*")
    outside = packages("tandem-*/tandem_*", "plugins/tandem-*/tandem_*") + [f"tandem_new_{stage}" for stage in stages]
    config = scratch / "contract.ini"
    config.write_text(
        CONTRACT.format(
            everything=listed(inside + outside),
            inside=listed(inside),
            outside=listed(outside),
            allowed=listed([f"** -> {module}" for module in public]),
        )
    )
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", config]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}).returncode


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)))
