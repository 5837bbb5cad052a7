import functools
import http.server
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tandem_http.testing import context, stub  # noqa: F401

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and the runs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def no_user_config(tmp_path_factory):
    """The developer's own tandem.toml, shell profile and keys reach no test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")))
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        for name in [name for name in os.environ if name.endswith("_API_KEY")]:
            patch.delenv(name)
        yield


class Quiet(http.server.SimpleHTTPRequestHandler):
    extensions_map = {".html": "text/html; charset=utf-8"}  # noqa: RUF012

    def log_message(self, *args):
        pass


@pytest.fixture
def listen():
    """listen(handler_class) -> a running loopback server, with its address as `url`."""
    with ExitStack() as stack:

        def start(handler):
            server = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            server.url = f"http://127.0.0.1:{server.server_port}/"
            return server

        yield start


@pytest.fixture
def serve(listen, tmp_path_factory):
    """serve(html_or_folder) -> the address of a loopback server for it."""

    def start(content):
        folder = content if isinstance(content, Path) else tmp_path_factory.mktemp("site")
        if not isinstance(content, Path):
            (folder / "index.html").write_text("<!doctype html>" + content, encoding="utf-8")
        return listen(functools.partial(Quiet, directory=folder)).url

    return start


@pytest.fixture
def cli(tmp_path):
    """cli(*arguments, env={...}) runs the real command in tmp_path."""

    def run(*arguments, env=None, cwd=tmp_path, input="", timeout=150):
        command = [sys.executable, "-m", "tandem_core", *map(str, arguments)]
        environment = os.environ | (env or {})
        return subprocess.run(
            command, cwd=cwd, env=environment, input=input, capture_output=True, encoding="utf-8", timeout=timeout
        )

    return run
