"""`tandem observe`."""

from time import monotonic

import click

from tandem_core.cli.common import printable, settings_options
from tandem_core.config import Settings
from tandem_core.context import Context
from tandem_core.convert import unstructure
from tandem_core.decision import Candidate
from tandem_core.errors import UsageError
from tandem_core.files import encode
from tandem_core.pipeline import Pipeline
from tandem_core.protocol import WaitAction
from tandem_core.task import Start


@click.command()
@click.option("--url", help="A page.")
@click.option("--app", metavar="COMMAND", help="A program to start on a private desktop.")
@click.option("--tree", metavar="FILE", help="A saved accessibility tree.")
@settings_options
@click.option("--json", "as_json", is_flag=True, help="Print a list of targets as JSON.")
def command(url: str | None, app: str | None, tree: str | None, settings: Settings, as_json: bool) -> None:
    """List what steps can name on a screen."""
    if not (url or app or tree):
        raise UsageError("Say what to observe: --url URL, --app COMMAND or --tree FILE.")
    pipeline = Pipeline(settings, Context(eager=True), only=("executor", "targets"))
    try:
        with pipeline.blaming("executor"):
            executor = pipeline.parts["executor"]
            executor.start(Start(url, app, tree))
            deadline = monotonic() + pipeline.context.session.wait_seconds
            while (view := pipeline.observe()).busy and (left := deadline - monotonic()) > 0:
                executor.execute(WaitAction(left))
        screen = pipeline.call("targets", view)
    finally:
        pipeline.close()
    if as_json:
        click.echo(encode(unstructure(list(screen.targets)), indent=2), nl=False)
    else:
        for node in screen.targets:
            if node.role == "cell" and node.value == "":
                continue  # A sheet shows a thousand of them.
            place = "off screen" if "offscreen" in node.states else "{},{}".format(*node.bounds.centre)
            click.echo(printable(f"{place:>11}  {Candidate('', node).describe()}"))
    for node in screen.nodes:
        if "incomplete" in node.states:
            click.echo(printable(f"Only a part of this can be read: {Candidate('', node).describe()}"), err=True)
    if screen.view.truncated:
        click.echo(
            "This list is incomplete: a frame or window cannot be read, or executor.max_nodes is too low.", err=True
        )
