"""`tandem report`."""

import webbrowser
from pathlib import Path

import click

from tandem_core.cli.common import counted
from tandem_report.build import build_site

NOUNS = ("episode", "run")


@click.command()
@click.argument("runs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="report", show_default=True, help="The site's folder.")
@click.option("--open", "open_it", is_flag=True, help="Open the site in your browser.")
def command(runs: tuple[Path, ...], out: Path, open_it: bool) -> None:
    """Build a site that replays and compares RUNS: results folders, single runs or single episodes.

    The site opens from disk, needs no network, and can be moved or zipped.
    """
    totals = build_site(runs, out)
    page = (out / "index.html").absolute()
    counts = " from ".join(counted(totals[f"{noun}s"], noun) for noun in NOUNS)
    marked = f", {totals['marked']:,} marked as unfinished or damaged" if totals["marked"] else ""
    # `tandem run --json --open` calls this command, and its standard output holds nothing but the episode.
    click.echo(f"Report of {counts}{marked}: {page.as_uri()}", err=open_it)
    if open_it and not webbrowser.open(page.as_uri()):
        click.echo("No browser could be started. Open that address in yours.", err=True)
