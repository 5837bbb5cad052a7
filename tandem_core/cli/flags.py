"""Flags that plugins add to `tandem run`. A plugin is imported only if one of its flags is given."""

import copy
from collections.abc import Callable, Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import click
from attrs import define, frozen

from tandem_core.errors import BackendError, UsageError
from tandem_core.runner import Runner
from tandem_core.task import Task

__all__ = ["Invocation", "RunFlags"]

GROUP = "tandem.run_flags"
"""An entry point of this group is named after its flags, as in `save each`, and gives a RunFlags."""


@define
class Invocation:
    """One `tandem run`, with its components built and nothing started yet."""

    runner: Runner
    task: Task
    dry_run: bool = False
    result: Any = None
    """What `--json` prints at the end, even after an error. The usual run leaves its Episode here."""
    yes: bool = False
    """The user has approved beforehand whatever the policy would ask about."""


@frozen
class RunFlags:
    options: Sequence[click.Option]
    run: Callable[..., int]
    """`run(invocation, proceed, **values)` gives the exit code. `proceed()` does the usual run, and gives that."""
    replaces_run: bool = False
    """It may never proceed, so it goes inside other plugins' flags, which would otherwise be left out."""

    def around(self, proceed: Callable[[], int], invocation: Invocation, values: dict[str, Any]) -> Callable[[], int]:
        own = {option.name: values[option.name] for option in self.options if option.name}
        return lambda: self.run(invocation, proceed, **own)


def flags_of(entry: EntryPoint) -> list[str]:
    return [f"--{name}" for name in entry.name.split()]


def with_plugin_flags(command: click.Command, arguments: Sequence[str]) -> click.Command:
    """A copy of the command with the flags that `arguments` use. They reach its function as `plugin_flags`."""
    given = {argument.partition("=")[0] for argument in arguments if argument.startswith("-")}
    taken = {flag for parameter in command.params for flag in parameter.opts}
    entries = entry_points(group=GROUP)
    offered = {flag for entry in entries for flag in flags_of(entry)}
    # With --help or a misspelt flag nothing is run, and click should know every flag to list or to suggest.
    only_explains = "-h" in given or any(flag.startswith("--") for flag in given - taken - offered)
    given -= taken
    extended = copy.copy(command)
    extended.params = list(command.params)
    used: list[RunFlags] = []
    for entry in entries:
        is_used = not given.isdisjoint(flags_of(entry))
        try:
            flags = _load(entry, taken) if is_used or only_explains else None
        except (BackendError, UsageError):
            if is_used:
                raise
            continue  # A broken plugin breaks only the runs that use it.
        if flags:
            extended.params += flags.options
            taken.update(flags_of(entry))
        if flags and is_used:
            used.append(flags)
    callback = command.callback
    assert callback
    extended.callback = lambda **values: callback(plugin_flags=used, **values)
    return extended


def _load(entry: EntryPoint, taken: set[str]) -> RunFlags:
    if clash := taken.intersection(flags_of(entry)):
        raise UsageError(f"{entry.value} adds the flag {min(clash)}, which `tandem run` has already. Uninstall it.")
    try:
        flags = entry.load()
    except Exception as error:
        raise BackendError(f"The flag {flags_of(entry)[0]} failed to load. {type(error).__name__}: {error}") from error
    if not isinstance(flags, RunFlags):
        raise BackendError(f"{entry.value} must be a RunFlags, to add {flags_of(entry)[0]} to `tandem run`.")
    return flags
