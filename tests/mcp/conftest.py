import os
import sys
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Session:
    """The official client, for tests without an event loop."""

    def __init__(self, portal, client, folder):
        self.portal, self.client, self.folder = portal, client, folder

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments))

    def call(self, tool, failed=False, **arguments):
        result = self.start(tool, **arguments).result()
        assert result.is_error == failed, result.content[0].text
        return result.content[0].text


@contextmanager
def connected(folder, *words, env=None, **client_options):
    env = os.environ | {"XDG_STATE_HOME": str(folder / "state")} | (env or {})
    argv = ["-m", "tandem_core", "mcp", *map(str, words)]
    server = StdioServerParameters(command=sys.executable, args=argv, cwd=folder, env=env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **client_options)) as client,
    ):
        yield Session(portal, client, folder)


@pytest.fixture(scope="module")
def mcp(tmp_path_factory):
    """One server, shared by a module's tests."""
    with connected(tmp_path_factory.mktemp("mcp"), "--set", "session.wait_seconds=1") as session:
        yield session


@pytest.fixture
def connect(tmp_path):
    with ExitStack() as stack:
        yield lambda *words, **options: stack.enter_context(connected(tmp_path, *words, **options))


@pytest.fixture
def connect_briefly(tmp_path):
    """For a test of what happens when the server closes."""
    return partial(connected, tmp_path)
