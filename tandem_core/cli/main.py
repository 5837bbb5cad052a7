"""The `tandem` command. It knows its subcommands only as entry points, and imports the one that is called."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tandem_core.errors import BackendError, TandemError, UsageError

INTERRUPTED = 130
GROUP = "tandem.commands"


def _summaries() -> dict[str, str]:
    """From the entry points' own files, because importlib.metadata takes as long as all the rest of `--help`."""
    files = (file for folder in reversed(sys.path) for file in Path(folder).glob("*-info/entry_points.txt"))
    groups = (file.read_text(encoding="utf-8").partition(f"[{GROUP}]")[2].partition("\n[")[0] for file in files)
    parts = (line.partition("=")[0].strip().partition(" - ") for group in groups for line in group.splitlines())
    return {name: summary for name, _, summary in parts if name}


def _refuse_repeats(command: click.Command, arguments: list[str], parent: click.Context) -> None:
    """Refuse a second value for an option that takes one. Left to click, the last would silently win."""
    context = click.Context(command, parent, resilient_parsing=True, **command.context_settings)
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option in given:
        takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.count)
        if takes_one and given.count(option) > 1:
            raise UsageError(f"{option.opts[0]} is given {given.count(option)} times, and takes one value. Keep one.")
    if isinstance(command, click.Group) and rest:
        subcommand = command.get_command(context, rest[0])
        if subcommand:
            _refuse_repeats(subcommand, rest[1:], context)


class ExtensibleCommand(click.Command):
    """A command whose options depend on its arguments, so that only the plugins in use need to be imported."""

    def for_arguments(self, arguments: Sequence[str]) -> click.Command:
        raise NotImplementedError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_summaries())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        from importlib.metadata import entry_points

        entry = next((entry for entry in entry_points(group=GROUP) if entry.name.partition(" - ")[0] == name), None)
        try:
            command: click.Command | None = entry.load() if entry else None
        except Exception as error:
            raise BackendError(f"The command {name!r} failed to load. {type(error).__name__}: {error}") from error
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if isinstance(command, ExtensibleCommand):
            command = command.for_arguments(arguments)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, arguments, ctx)
        return name, command, arguments

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(sorted(_summaries().items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TandemError as error:
            if os.environ.get("TANDEM_DEBUG"):
                raise
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="tandem-core", prog_name="tandem")
def tandem() -> None:
    """Operate a browser or a desktop from an instruction."""


def main() -> None:
    # A polite kill unwinds like Ctrl-C, so that the record is closed and nothing is left running.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    # Imports and trees make many objects and few cycles. Looking for those less often saves a sixth of the start-up.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    tandem(prog_name="tandem")
