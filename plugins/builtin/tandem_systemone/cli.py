"""`tandem serve`."""

import contextlib
import signal

import click

from tandem_core.cli.common import settings_options
from tandem_core.config import Settings
from tandem_core.errors import BackendError
from tandem_core.pipeline import Pipeline
from tandem_http.server import JsonServer
from tandem_systemone.ranker import ENDPOINT
from tandem_systemone.server import SystemOneService


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8008, show_default=True, help="0 takes a free one.")
@click.option("--api-key-env", metavar="NAME", help="Require the key in this environment variable.")
@settings_options
def command(settings: Settings, port: int, api_key_env: str | None) -> None:
    """Offer the selected ranker on /v1/systemone, to this machine only.

    \b
    tandem serve --fast-model local --port 8008
    """
    name = str(settings.use("ranker"))
    with contextlib.closing(Pipeline(settings, only=("model", "ranker"))) as pipeline:
        key = pipeline.context.secrets.add(api_key_env).strip() if api_key_env else None
        try:
            server = JsonServer(SystemOneService(pipeline.parts["ranker"], name, key), port)
        except OSError as error:
            raise BackendError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from error
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with server, contextlib.suppress(KeyboardInterrupt):
            click.echo(f"Serving the ranker {name} on {server.url}{ENDPOINT}")
            server.serve_forever()
