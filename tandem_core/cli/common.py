"""Options and prompts that several commands share."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tandem_core import config
from tandem_core.errors import UsageError

__all__ = ["approver", "printable", "settings_options"]

_OPTIONS = (
    click.option("--plugin", "plugins", multiple=True, metavar="[STAGE=]NAME", help="Select a plugin's components."),
    click.option("--set", "sets", multiple=True, metavar="SECTION.KEY=VALUE", help="Set one option."),
    click.option("--config", "file", type=click.Path(path_type=Path, dir_okay=False), help="A TOML config file."),
    click.option("--slow-model", metavar="NAME", help="A profile from [slow_models], or a model's name."),
    click.option("--fast-model", metavar="NAME", help="A profile from [fast_models], or a ranker's name."),
)


def settings_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the selection options and pass `settings`. The command's own options may select or set things too."""

    @wraps(command)
    def loaded(*args: Any, plugins: Any, sets: Any, file: Any, slow_model: Any, fast_model: Any, **rest: Any) -> Any:
        starts = [flag for flag in ("url", "app", "tree") if rest.get(flag) is not None]
        if len(starts) > 1:
            raise UsageError(f"Give --{starts[0]} or --{starts[1]}, not both.")
        executor = config.defaults()["flags"].get(starts[0]) if starts else None
        sets += tuple(f"session.{key}={rest[key]}" for key in ("execution_mode", "max_steps") if rest.get(key))
        return command(*args, settings=config.load(file, plugins, sets, slow_model, fast_model, executor), **rest)

    for option in reversed(_OPTIONS):
        loaded = option(loaded)
    return loaded


def printable(text: str) -> str:
    """Text from a page or a model, without the characters that could steer a terminal."""
    return "".join(c if c.isprintable() or (c.isspace() and c in "\n\u00a0\u3000") else repr(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    """`1 row`, `2,000 rows`."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def approver(yes: bool) -> Callable[[str], bool] | None:
    """`--yes`, a prompt on a terminal, or nobody to ask."""
    if yes:
        return lambda question: True
    return (lambda question: click.confirm(printable(question), err=True)) if sys.stdin.isatty() else None
