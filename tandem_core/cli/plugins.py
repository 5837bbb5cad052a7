"""`tandem plugins`."""

import json
import pkgutil
from pathlib import Path

import click
from attrs import NOTHING, Factory, fields

from tandem_core import registry
from tandem_core.convert import unstructure
from tandem_core.errors import BackendError


@click.group()
def command() -> None:
    """List, show, check and create plugins."""


@command.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_(as_json: bool) -> None:
    """List the installed plugins without importing any."""
    entries = [entry for entries in registry.installed().values() for entry in entries]
    if as_json:
        rows = [
            {"name": e.name, "distribution": e.dist and e.dist.name, "version": e.dist and e.dist.version}
            | {"module": e.value}
            for e in entries
        ]
        click.echo(json.dumps(rows, indent=2))
    else:
        for entry in entries:
            click.echo(f"{entry.name:<22}{registry.origin(entry)}")


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """Show a plugin's components and their options, with the defaults."""
    plugin = name.partition("/")[0]
    components = registry.load(plugin)[1]
    click.echo(f"{plugin} ({registry.origin(registry.installed()[plugin][0])})")
    for component in components:
        click.echo(f"\n{component.stage}={component.name}  {component.summary}")
        for field in fields(component.options):
            default = field.default.factory() if isinstance(field.default, Factory) else field.default  # type: ignore[arg-type]
            shown = {NOTHING: "(required)", None: "(not set)"}.get(default) if default in (NOTHING, None) else None
            click.echo(
                f"    {field.name} = {shown or json.dumps(unstructure(default), ensure_ascii=False, default=str)}"
            )


@command.command()
def check() -> None:
    """Import every plugin and its factories, and report each failure."""
    failed = 0
    for name in registry.installed():
        try:
            components = registry.load(name)[1]
            for component in components:
                if isinstance(component.factory, str):
                    pkgutil.resolve_name(component.factory)
            click.echo(f"ok      {name}: {', '.join(f'{c.stage}={c.name}' for c in components)}")
        except Exception as error:
            failed += 1
            click.echo(f"FAILED  {name}: {error}")
    click.get_current_context().exit(BackendError.exit_code if failed else 0)


@command.command()
@click.argument("name")
@click.option("--stage", required=True, help="The stage that it serves, such as ranker.")
@click.option(
    "--out", type=click.Path(path_type=Path, file_okay=False), default=".", help="The folder to create it in."
)
def new(name: str, stage: str, out: Path) -> None:
    """Write an installable plugin package with passing tests."""
    from tandem_core.testing.scaffold import scaffold

    folder = scaffold(name, stage, out)
    click.echo(f"Wrote {folder}. Next:\n  pip install -e {folder.absolute()}\n  pytest {folder}")
    click.echo(f"  tandem run ... --plugin {stage}={name}")
