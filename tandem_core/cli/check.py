"""`tandem check`."""

import json
from pathlib import Path

import click

from tandem_core.errors import BackendError, UsageError
from tandem_core.files import read_text
from tandem_core.protocol import PROTOCOL_VERSION, wire

MAX_MESSAGE_BYTES = 20_000_000


@click.command()
@click.argument("messages", nargs=-1, type=click.Path(path_type=Path, dir_okay=False))
def command(messages: tuple[Path, ...]) -> None:
    """Check the golden samples against the schemas and the classes, or check your own MESSAGES (JSON files)."""
    kinds = set()
    for path in messages or sorted(wire.SAMPLES.glob("*.json")):
        try:
            data = json.loads(read_text(path, MAX_MESSAGE_BYTES))
            again = wire.dump(wire.load(data))
        except (UsageError, ValueError, RecursionError) as error:
            raise UsageError(f"{path}: {error}") from error
        if not messages and again != data:
            raise BackendError(f"{path} changes when it is read and written again.")
        kinds.add(data["kind"])
        click.echo(f"ok  {path.name}")
    if not messages and (missing := wire.CLASSES.keys() - kinds):
        raise BackendError(f"No golden sample covers: {', '.join(sorted(missing))}.")
    click.echo(f"All messages follow protocol {PROTOCOL_VERSION}.")
