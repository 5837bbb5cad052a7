"""Joining a cluster, or starting a private Ray that talks to nothing but this machine."""

import logging
import os
import signal
import socket
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from tandem_core.errors import BackendError
from tandem_shell.reaping import MARK, process_scope

CONNECT_SECONDS = 10
START_ATTEMPTS = 3
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
PRIVATE_ENV = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this is Ray's switch for binding to loopback only.
    "RAY_USAGE_STATS_ENABLED": "0",
    "SPT_NOENV": "1",  # Or a process that sets its title wipes the mark by which it is found and ended.
}


def start_private(**options: Any) -> Any:
    """Start Ray on loopback. Ray reads its switches on import, so nothing may have imported it yet.

    This uses two private parts of Ray, which tests/ray/test_private_api.py checks.
    """
    os.environ.update(PRIVATE_ENV)
    import ray
    from ray._private import ray_constants
    from ray._private.node import Node

    if ray_constants.ENABLE_RAY_CLUSTER:
        raise BackendError("Ray was imported too early to be kept on loopback. Set engine.ray.address instead.")
    # Even with the dashboard and usage statistics off, the dashboard's process asks the clouds' metadata services
    # where it runs. No switch stops that, and nothing here needs the process.
    with patch.object(Node, "start_api_server"):
        start = partial(ray.init, "local", include_dashboard=False, **_QUIET, **options)
        for _ in range(START_ATTEMPTS - 1):  # Ray's parts wait only seconds for each other: too few on a busy machine.
            with suppress(Exception):
                return start()
            ray.shutdown()
        return start()


def _join(address: str) -> None:
    place = urlsplit(address if "://" in address else f"//{address}")
    if address != "auto":
        # Ray itself would try again for many minutes.
        socket.create_connection((place.hostname or "", place.port or 0), CONNECT_SECONDS).close()
    import ray

    ray.init(address, **_QUIET)


def connect(address: str | None, cleanup: ExitStack) -> None:
    """Without an address, it starts a private Ray, whose processes end with `cleanup` or when this one is killed."""
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))  # Ray installs its own.
        try:
            if address:
                _join(address)
            else:
                mark_was = os.environ.get(MARK, "")
                stack.callback(os.environ.update, {MARK: mark_was})
                os.environ[MARK] = cleanup.enter_context(process_scope(os.environ))[1][MARK]
                start_private()
        except BackendError:
            raise
        except Exception as error:
            what = f"reach the Ray cluster at {address}" if address else "start Ray"
            raise BackendError(f"Cannot {what}: {' '.join(str(error).split())[:400]}") from error
