"""`tandem demo`."""

from importlib.resources import as_file, files
from pathlib import Path

import click

from tandem_core.cli.common import settings_options
from tandem_core.cli.run import run_task
from tandem_core.config import Settings
from tandem_core.files import read_text
from tandem_core.task import Start, Task


@click.command()
@settings_options
@click.option("--out", type=click.Path(path_type=Path), default="runs", help="Where the results go.  [default: runs]")
@click.option("--open", "open_report", is_flag=True, help="Open the run's report afterwards.")
def command(settings: Settings, out: Path, open_report: bool) -> None:
    """Fill and submit a bundled sign-up page in a real browser. It needs no key and no network.

    To watch it, add --set executor.headless=false.
    """
    site = files("tandem_browser") / "signup"
    with as_file(site / "index.html") as page, as_file(site / "steps.txt") as steps:
        task = Task(read_text(steps), id="demo", start=Start(page.as_uri()), form="steps")
        click.get_current_context().exit(run_task(task, settings, out, open_report=open_report))
