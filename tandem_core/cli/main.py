"""The `tandem` command. It knows its subcommands only as entry points, and imports the one that is called."""

import os
import signal
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import click

from tandem_core.errors import BackendError, TandemError

INTERRUPTED = 130


@cache
def _commands() -> dict[str, tuple[str, EntryPoint]]:
    parts = ((entry.name.partition(" - "), entry) for entry in entry_points(group="tandem.commands"))
    return {name: (summary, entry) for (name, _, summary), entry in parts}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_commands())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _commands():
            return None
        try:
            command: click.Command = _commands()[name][1].load()
        except Exception as error:
            raise BackendError(f"The command {name!r} failed to load. {type(error).__name__}: {error}") from error
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _commands()[name][0]) for name in self.list_commands(ctx)])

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
    tandem(prog_name="tandem")
