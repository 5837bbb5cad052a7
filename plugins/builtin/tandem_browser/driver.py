"""Starting Playwright's driver, a Node process, on our terms.

Playwright gives the driver the whole environment, secrets included, and leaves it in our process group, where Ctrl-C
would end it before we can close the browser. It has no option for either. So this module relies on two things that
Playwright does not promise, which is why pyproject.toml bounds its version. tests/browser/test_driver.py checks both:

- It starts the driver with `asyncio.create_subprocess_exec`, which our event loop intercepts.
- `playwright._impl._driver` gives the command, so that the driver can boot while Python imports Playwright.
"""

import asyncio
import os
import re
import sys
from collections.abc import Callable
from typing import Any

import psutil

if sys.platform == "win32":
    _PlatformLoop = asyncio.ProactorEventLoop
else:
    _PlatformLoop = asyncio.SelectorEventLoop

# The driver may start before every secret is known, so it gets only these. The browser's variables are passed apart.
_NEEDED_VARIABLE = re.compile(
    r"PATH|PATHEXT|HOME|USER\w*|(LOCAL)?APPDATA|SYSTEM\w+|COMSPEC|TE?MP(DIR)?|LANG|LC_\w+|(WAYLAND_)?DISPLAY|XDG_\w+"
    r"|(DY)?LD_LIBRARY_PATH|(HTTPS?|ALL|NO)_PROXY|NODE_(OPTIONS|EXTRA_CA_CERTS)|PLAYWRIGHT_\w+_PATH|DEBUG",
    re.IGNORECASE,
)
_READ_BUFFER_BYTES = 2**16


class DriverLoop(_PlatformLoop):
    """An event loop for Playwright alone. `child_env()` gives the variables that a child process may have."""

    def __init__(self, child_env: Callable[[], dict[str, str]]) -> None:
        super().__init__()
        self._child_env = child_env
        self.drivers: list[psutil.Process] = []
        self._early_drivers: dict[tuple[str, ...], Any] = {}
        """The transport and protocol of a driver that Playwright has not asked for yet, by its command."""

    async def subprocess_exec(self, protocol_factory: Any, *command: Any, **options: Any) -> Any:
        if command in self._early_drivers:
            return self._early_drivers.pop(command)
        options["env"] = self._driver_env(options.get("env") or {})
        # In a session of its own, the driver gets no Ctrl-C. It ends when its input closes, however we end.
        options["start_new_session"] = True
        transport, protocol = await super().subprocess_exec(protocol_factory, *command, **options)
        self.drivers.append(psutil.Process(transport.get_pid()))
        return transport, protocol

    def _driver_env(self, requested: dict[str, str]) -> dict[str, str]:
        env = {name: value for name, value in self._child_env().items() if _NEEDED_VARIABLE.fullmatch(name)}
        env |= {name: value for name, value in requested.items() if name.startswith("PW_")}
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        env["NODE_COMPILE_CACHE"] = f"{cache}/tandem/driver"
        return env

    async def start_driver_early(self) -> None:
        """Start the driver as Playwright will. Playwright is then handed this one."""
        from playwright._impl._driver import compute_driver_executable, get_driver_env

        command = (*compute_driver_executable(), "run-driver")
        protocol = asyncio.subprocess.SubprocessStreamProtocol(_READ_BUFFER_BYTES, self)
        driver = await self.subprocess_exec(lambda: protocol, *command, env=get_driver_env(), stderr=None)
        self._early_drivers[command] = driver

    async def reap_unused_drivers(self) -> None:
        """Call this once they have been killed."""
        for transport, protocol in self._early_drivers.values():
            await asyncio.subprocess.Process(transport, protocol, self).wait()
            transport.close()
