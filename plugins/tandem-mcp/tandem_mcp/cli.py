"""`tandem mcp`.

The protocol runs on a background thread and the session on the main one. So calls reach the screen one at a time, and a
signal unwinds a running episode just as it does in `tandem run`.
"""

import contextvars
import queue
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from tandem_core.cli.common import approver, settings_options
from tandem_core.config import Settings
from tandem_core.task import Start, Task
from tandem_mcp.live_session import Cancelled, LiveSession
from tandem_mcp.tools import Answer, Tool, plugin_tools

Inbox = queue.SimpleQueue[Callable[[], None] | None]


def _via(inbox: Inbox, call: Callable[[Any], Answer], arguments: Any) -> Answer:
    future: Future[Answer] = Future()

    def work() -> None:
        try:
            future.set_result(call(arguments))
        except Cancelled:
            future.set_result(Answer("Cancelled.", failed=True))
        except Exception as error:
            future.set_exception(error)

    inbox.put(partial(contextvars.copy_context().run, work))
    return future.result()


@click.command("mcp")
@click.option("--url", help="Start in a browser at this address.")
@click.option("--app", metavar="COMMAND", help="Operate this program on a private desktop, in place of a browser.")
@settings_options
@click.option("--secret", "secrets", multiple=True, metavar="NAME", help="Fill {{NAME}} from the environment, masked.")
@click.option("--yes", is_flag=True, help="Approve whatever the policy would ask about. Otherwise it is refused.")
@click.option("--out", type=click.Path(path_type=Path), default="runs", help="Where the results go.  [default: runs]")
def command(
    settings: Settings, url: str | None, app: str | None, secrets: tuple[str, ...], yes: bool, out: Path
) -> None:
    """Offer Tandem to a coding agent, as an MCP server on standard input and output."""
    template = Task("", start=Start(url, app), author="model", secrets=secrets)
    inbox = Inbox()
    with ExitStack() as stack:
        with redirect_stdout(sys.stderr):  # A plugin may print as it loads, before the SDK guards the wire.
            # Standard input carries the protocol, so nobody can be asked, even on a terminal.
            session = stack.enter_context(closing(LiveSession(settings, template, out, approver(yes) if yes else None)))
            tools: list[Tool] = [evolve(tool, call=partial(_via, inbox, tool.call)) for tool in session.tools()]
            import anyio  # The SDK takes half a second to load, which the session's executor can use.

            from tandem_mcp.server import build_server, serve

            server = build_server(tools + plugin_tools(settings, secrets))

        def listen() -> None:
            try:
                anyio.run(serve, server)
            finally:
                inbox.put(None)

        threading.Thread(target=listen, name="tandem-mcp", daemon=True).start()
        for work in iter(inbox.get, None):
            work()
