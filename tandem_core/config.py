"""Settings: the packaged defaults, the config files and the command line, merged into one table a stage."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin

import click
from attrs import fields_dict, frozen

from tandem_core import registry
from tandem_core.component import Component
from tandem_core.convert import Typed, structure
from tandem_core.errors import UsageError, hint
from tandem_core.files import read_toml
from tandem_core.options import NoOptions, RecordOptions, SessionOptions

__all__ = ["Settings", "load"]

T = TypeVar("T")
Tables = dict[str, dict[str, Any]]

VERSION = 1
OPTIONAL = ("model", "requirements", "grounder")
REQUIRED = ("planner", "targets", "candidates", "focus", "ranker", "compiler", "verifier", "executor")
MAY_BE_NONE = (*OPTIONAL, "ranker")
"""The stages that `none` turns off. Without a ranker nothing is guessed."""
SLOTS = {stage: stage for stage in OPTIONAL + REQUIRED} | {"cli": "executor", "policy": "guard"}
"""The tables that select one component with `use`, and that component's stage."""
MANY = ("verb", "guard", "observer", "wrapper")
"""The stages with any number of components, each selected by a table `[STAGE.NAME]`."""
PROFILES = {"slow_models": "model", "fast_models": "ranker"}
OWN: dict[str, type] = {"session": SessionOptions, "record": RecordOptions}


@cache
def defaults() -> Tables:
    return read_toml(Path(__file__).with_name("defaults.toml"))


@frozen
class Settings:
    tables: Tables

    def use(self, slot: str) -> str | None:
        name: str | None = self.tables.get(slot, {}).get("use")
        return None if name == "none" and slot in MAY_BE_NONE else name

    def options(self, table: str, kind: type[T]) -> T:
        return structure({k: v for k, v in self.tables.get(table, {}).items() if k != "use"}, kind, table)

    def selected(self) -> Iterator[tuple[str, Component, Any]]:
        """Each selected component with its table's name and its options."""
        for table in self.tables:
            if component := self.component(table):
                yield table, component, self.options(table, component.options)

    def component(self, table: str) -> Component | None:
        stage, _, name = table.partition(".")
        if stage in MANY:
            return registry.find(stage, name)
        use = self.use(table) if table in SLOTS else None
        return None if use is None else registry.find(SLOTS[table], use)


def user_file() -> Path:
    return Path(click.get_app_dir("tandem")) / "tandem.toml"


def load(
    config: Path | str | None = None,
    plugins: Iterable[str] = (),
    sets: Iterable[str] | Mapping[str, Any] = (),
    slow_model: str | None = None,
    fast_model: str | None = None,
    executor: str | None = None,
) -> Settings:
    """Merge, weakest first: ./tandem.toml, the user's file, `config`, `executor`, the profiles, `plugins`, `sets`."""
    nearby = Path("tandem.toml").resolve()
    untrusted = _read(nearby) if not config and nearby.is_file() and nearby != user_file().resolve() else {}
    tables: Tables = {}
    for layer in (
        untrusted,
        _read(user_file()) if user_file().is_file() else {},
        _read(Path(config)) if config else {},
    ):
        _merge(tables, layer)
    keys = _key_variables(tables)
    if executor and not any(plugin.startswith("executor=") for plugin in plugins):
        _merge(tables, {"executor": {"use": executor}})
    for (group, slot), name in zip(PROFILES.items(), (slow_model, fast_model), strict=True):
        if name and f"{group}.{name}" in tables:
            tables[slot] = {"use": name} | tables[f"{group}.{name}"]
        elif name and name != "none" and registry.plugin_of(slot, name) not in registry.installed():
            profiles = [table.partition(".")[2] for table in tables if table.startswith(f"{group}.")]
            known = [*profiles, *(plugin for plugin in registry.installed() if "." not in plugin)]
            raise UsageError(f"{name!r} is neither a profile in [{group}] nor an installed plugin.{hint(name, known)}")
        elif name:
            _merge(tables, {slot: {"use": name}})
    for plugin in plugins:
        _merge(tables, _selection(plugin))
    _merge(tables, _overrides(sets))
    settings = _complete({name: table for name, table in tables.items() if name.partition(".")[0] not in PROFILES})
    _check_untrusted(nearby, untrusted, settings)
    for name, kind in OWN.items():
        settings.options(name, kind)
    # The key of a profile that is not selected must be kept from child processes too.
    if keys := keys | _key_variables(tables):
        own = settings.options("session", SessionOptions).key_variables
        settings.tables.setdefault("session", {})["key_variables"] = sorted({*own, *keys})
    return settings


def _key_variables(tables: Tables) -> set[str]:
    return {str(name) for table in tables.values() if (name := table.get("api_key_env"))}


def _read(path: Path) -> Tables:
    data = read_toml(path)
    if data.pop("version", VERSION) != VERSION:
        raise UsageError(f"{path} is not config version {VERSION}. A later version needs a later Tandem.")
    tables: Tables = {}
    for name, value in data.items():
        own_stage = any(known.startswith(f"{name}.") for known in registry.installed())
        grouped = (name in MANY or name in PROFILES or own_stage) and isinstance(value, dict)
        for key, table in {f"{name}.{k}": v for k, v in value.items()}.items() if grouped else [(name, value)]:
            if not isinstance(table, dict):
                raise UsageError(f"{path}: {key} must be a table, written [{key}].")
            tables[key] = table
    return tables


def _merge(tables: Tables, layer: Tables) -> None:
    for name, table in layer.items():
        known = [*SLOTS, *OWN, *registry.installed()]
        if name not in known and name.partition(".")[0] not in (*MANY, *PROFILES):
            raise UsageError(f"There is no settings table {name!r}.{hint(name, [*SLOTS, *OWN])}")
        if not isinstance(table.get("use", ""), str):
            raise UsageError(f"{name}.use must be a component's name.")
        old = tables.get(name, {})
        switched = "use" in old and table.get("use", old["use"]) != old["use"]
        tables[name] = ({} if switched else old) | table  # One component's options mean nothing to another.


def _selection(plugin: str) -> Tables:
    stage, _, name = plugin.rpartition("=")
    if stage and stage not in (*SLOTS, *MANY):
        raise UsageError(f"There is no stage {stage!r}.{hint(stage, [*SLOTS, *MANY])}")
    stages = [stage] if stage else [c.stage for c in registry.load(name.partition("/")[0])[1] if c.name == name]
    if name == defaults()["use"]["policy"]:
        return {"policy": {"use": name}}
    tables: Tables = {s: {"use": name} for s in stages if s in SLOTS} | {f"{s}.{name}": {} for s in stages if s in MANY}
    if not tables:
        raise UsageError(f"{name!r} names nothing that a run can select. See: tandem plugins show {name.split('/')[0]}")
    return tables


def _overrides(sets: Iterable[str] | Mapping[str, Any]) -> Tables:
    if not isinstance(sets, Mapping):
        parts = [item.partition("=") for item in sets]
        sets = {key.strip() if equals else "": Typed(value) for key, equals, value in parts}
    tables: Tables = {}
    for path, value in sets.items():
        table, _, key = path.rpartition(".")
        if not table or not key:
            raise UsageError("A setting is written SECTION.KEY=VALUE, as in: --set session.wait_seconds=10")
        tables.setdefault(table, {})[key] = str(value) if key == "use" else value
    return tables


def _complete(tables: Tables) -> Settings:
    settings = Settings(tables)
    for slot in ("planner", "verifier", "requirements", "ranker"):
        component = settings.component(slot)
        if component and component.model:
            if settings.use("model") not in (None, component.model):
                both = f"The {slot} {component.name!r} runs on its own model, but {settings.use('model')!r} is selected"
                raise UsageError(f"{both}. Select only one of them.")
            spare = [key for key in tables[slot] if key != "use" and key not in fields_dict(component.options)]
            _merge(tables, {"model": {"use": component.model} | {key: tables[slot].pop(key) for key in spare}})
    for slot, name in (defaults()["use"] | (defaults()["use_with_model"] if settings.use("model") else {})).items():
        tables[slot] = {"use": name} | tables.get(slot, {})
    used = {str(settings.use(slot)).partition("/")[0]: slot for slot in reversed(SLOTS)}
    for name, table in tables.items():
        if name in OPTIONAL and table and "use" not in table:
            raise UsageError(f"{name}.{min(table)} is set, but no {name} is selected. Add --plugin {name}=NAME.")
        if name in used and name not in SLOTS:
            raise UsageError(f"The options of {name!r} belong to its stage: write {used[name]}.KEY, not {name}.KEY.")
    return settings


def _check_untrusted(path: Path, tables: Tables, settings: Settings) -> None:
    """A file that came with a download or a clone may tune a run, but not redirect it or loosen the policy."""
    for name, table in tables.items():
        slot = PROFILES.get(name.partition(".")[0], name)
        use = table.get("use", name.partition(".")[2] or settings.use(slot))
        component = Settings({slot: {"use": use}}).component(slot)
        fields = fields_dict(component.options if component else OWN.get(name, NoOptions))
        refused = [name] if name.startswith("wrapper.") else []
        for key, value in table.items():
            field = fields.get(key)
            if field is None and key != "use" and (component or name in OWN):
                continue  # An unknown option has a message of its own.
            plain = key == "use" or type(value) in (int, float) or (field and get_origin(field.type) is Literal)
            by_default = plain and name != "policy"
            if not (field.metadata.get("harmless", by_default) if field else by_default):
                refused.append(f"{name}.{key}")
        if refused:
            raise UsageError(
                f"{path} sets {refused[0]}, which a file in the working directory may not. "
                f"If you trust the file, pass --config {path.name}, or move the setting to {user_file()}."
            )
