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
    folder, module = out / f"tandem-{name}", f"tandem_{name.replace('-', '_')}"
    words = {"name": name, "stage": stage, "module": module, "class": stage.title(), "hooks": HOOK_VERSION}
    words |= {"version": version("tandem-core"), "body": templates["stages"][stage]["body"].rstrip()}
    core = ["attrs import frozen", "tandem_core.context import Context", *templates["stages"][stage]["imports"]]
    words["imports"] = "\n".join(f"from {line}" for line in sorted(core)).replace("frozen\n", "frozen\n\n", 1)
    try:
        folder.mkdir(parents=True)
        for path, text in templates["files"].items():
            file = folder / Template(path).substitute(words)
            file.parent.mkdir(exist_ok=True)
            file.write_text(Template(text).substitute(words), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot create {folder}: {error.strerror}.") from error
    return folder
