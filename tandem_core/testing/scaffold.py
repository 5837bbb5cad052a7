"""`tandem plugins new`: a package that installs, passes its tests and runs."""

import re
from importlib.metadata import version
from pathlib import Path
from string import Template

from tandem_core import registry
from tandem_core.errors import UsageError, hint
from tandem_core.files import read_toml
from tandem_core.hookspecs import HOOK_VERSION


def scaffold(name: str, stage: str, out: Path) -> Path:
    templates = read_toml(Path(__file__).with_name("scaffold.toml"))
    if stage not in templates["stages"]:
        raise UsageError(f"There is no stage {stage!r}.{hint(stage, templates['stages'])}")
    if not re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name) or name in ("none", "core"):
        raise UsageError(f"{name!r} cannot name a plugin. Use lower-case letters, digits and hyphens, as in my-ranker.")
    if name in registry.installed():
        raise UsageError(f"A plugin named {name!r} is installed already. Choose another name.")
    folder = out / f"tandem-{name}"
    template = templates["stages"][stage]
    base = template.get("base")
    imports = sorted(["tandem_core.context import Context", *template["imports"]])
    words = {
        "name": name,
        "stage": stage,
        "module": f"tandem_{name.replace('-', '_')}",
        "class": f"My{stage.title()}" if base else stage.title(),
        "base": f"({base})" if base else "",
        "hooks": HOOK_VERSION,
        "version": version("tandem-core"),
        "body": Template(template["body"].rstrip()).substitute(name=name),
        "imports": "\n".join(["from attrs import frozen", "", *(f"from {line}" for line in imports)]),
    }
    try:
        folder.mkdir(parents=True)
        for path, text in templates["files"].items():
            file = folder / Template(path).substitute(words)
            file.parent.mkdir(exist_ok=True)
            file.write_text(Template(text).substitute(words), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot create {folder}: {error.strerror}.") from error
    return folder
