"""Finding plugins by their entry points. Only a plugin that is asked for is imported."""

from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from types import ModuleType

import pluggy

from tandem_core import hookspecs
from tandem_core.component import Component
from tandem_core.errors import BackendError, UsageError, hint

__all__ = ["find"]


@cache
def installed() -> dict[str, list[EntryPoint]]:
    """The entry points by name. A name is a plugin's, or `STAGE.NAME` for one component of a plugin's own stage."""
    found = defaultdict(list)
    for entry in entry_points(group="tandem"):
        found[entry.name].append(entry)
    return dict(sorted(found.items()))


def origin(entry: EntryPoint) -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value


def new_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("tandem")
    manager.add_hookspecs(hookspecs)
    return manager


@cache
def load(name: str) -> tuple[ModuleType, tuple[Component, ...]]:
    """Import one plugin and ask what it offers."""
    entries = installed().get(name)
    if not entries:
        known = [known for known in installed() if "." not in known]
        raise UsageError(
            f"No plugin named {name!r} is installed.{hint(name, known)} "
            "A separate one is installed from its folder: pip install ./FOLDER"
        )
    if len(entries) > 1:
        raise UsageError(f"{' and '.join(map(origin, entries))} both offer the plugin {name!r}. Uninstall one.")
    try:
        module = entries[0].load()
        version = getattr(module, "TANDEM_HOOK_VERSION", hookspecs.HOOK_VERSION)
        if version != hookspecs.HOOK_VERSION:
            raise TypeError(f"it is built for hook version {version}, and this Tandem has {hookspecs.HOOK_VERSION}")
        manager = new_manager()
        manager.register(module)
        manager.check_pending()
        stray = {hook.name for hook in manager.get_hookcallers(module) or ()} & set(vars(hookspecs))
        if stray := stray - {"tandem_components", "tandem_doctor"}:
            raise TypeError(f"its module implements {min(stray)}; register a component for that instead")
        components = tuple(component for offer in manager.hook.tandem_components() for component in offer)
        if len({(c.stage, c.name) for c in components}) < len(components):
            raise TypeError("it registers two components of one stage under one name")
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise BackendError(f"The plugin {name!r} ({origin(entries[0])}) failed to load. {cause}") from error
    return module, components


def plugin_of(stage: str, name: str) -> str:
    return f"{stage}.{name}" if f"{stage}.{name}" in installed() else name.partition("/")[0]


def find(stage: str, name: str) -> Component:
    plugin = plugin_of(stage, name)
    own = [known.partition(".")[2] for known in installed() if known.startswith(f"{stage}.")]
    if own and plugin not in installed():
        raise UsageError(f"No {stage} named {name!r} is installed.{hint(name, own)}")
    components = load(plugin)[1]
    for component in components:
        if (component.stage, component.name) == (stage, name):
            return component
    offers = ", ".join(f"{c.stage}={c.name}" for c in components) or "nothing"
    raise UsageError(f"There is no {stage} named {name!r}. The plugin {plugin!r} offers {offers}.")
