"""A desktop to run apps on: a private one, or one that exists already."""

import os
import secrets
import socket
import struct
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import quote

from tandem_core.errors import BackendError
from tandem_desktop import preferences, system
from tandem_desktop.processes import Processes, Program, wait_for

__all__ = ["Desktop", "PrivateDesktop", "Program"]

T = TypeVar("T")
SERVICE_SECONDS = 30

ACCESSIBLE_ENV = {
    "ACCESSIBILITY_ENABLED": "1",
    "GDK_BACKEND": "x11",
    "GTK_A11Y": "atspi",
    "GTK_OVERLAY_SCROLLING": "0",  # Fading scroll bars keep the screen from coming to rest.
    "NO_AT_BRIDGE": "0",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "QT_QPA_PLATFORM": "xcb",
    "SAL_USE_VCLPLUGIN": "gtk3",
}
_PRIVATE_ENV = {
    # Emptied, so that nothing leads an app to the user's own session.
    **dict.fromkeys(("AT_SPI_BUS_ADDRESS", "SESSION_MANAGER", "WAYLAND_DISPLAY", "XDG_CURRENT_DESKTOP"), ""),
    **dict.fromkeys(("GDK_SCALE", "GDK_DPI_SCALE", "QT_SCALE_FACTOR"), "1"),
    "GIO_USE_VFS": "local",
    "GSK_RENDERER": "cairo",  # Xvfb has no GPU, and emulating one is slow.
    "GSETTINGS_BACKEND": "memory",
    "GTK_IM_MODULE": "gtk-im-context-simple",
    "GTK_USE_PORTAL": "0",
    "LANG": "C.UTF-8",
    "LANGUAGE": "",
    "LC_ALL": "",
    "QT_IM_MODULE": "compose",
    "XDG_SESSION_TYPE": "x11",
    "XMODIFIERS": "@im=none",
}


class Desktop:
    """An X display that exists already. `env` holds what a program needs, beyond `base_env`, to appear on it."""

    def __init__(self, display: str, base_env: Mapping[str, str] | None = None) -> None:
        self.base_env = dict(os.environ if base_env is None else base_env)
        self.env = ACCESSIBLE_ENV | {"DISPLAY": display}
        self.services: list[int] = []
        """The processes of the X server and the window manager, where they are known."""
        self.processes = Processes(self.base_env)

    def launch(self, argv: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Program:
        """Start a program that ends with this desktop. `env` replaces `base_env` for it."""
        whole = {name: value for name, value in (dict(env or self.base_env) | self.env).items() if value}
        return self.processes.start(argv, whole, cwd or Path.cwd())

    def close(self) -> None:
        """End all that was launched, and all that it started. This also happens if this process is killed."""
        self.processes.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class PrivateDesktop(Desktop):
    """Xvfb, a session bus with AT-SPI, openbox, and app settings of its own. It runs once it is constructed."""

    def __init__(
        self,
        width: int = 1920,
        height: int = 1080,
        base_env: Mapping[str, str] | None = None,
        documents: Path | None = None,
    ) -> None:
        if problem := system.problem():
            raise BackendError(problem)
        super().__init__("", base_env)
        try:
            self._prepare((documents or Path.cwd()).resolve())
            self._start(f"{width}x{height}x24")
        except BaseException:
            self.close()
            raise

    def launch(self, argv: Sequence[str], cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Program:
        # An app that is ended with unsaved changes leaves copies of its documents among its temporary files.
        temporary = {"TMPDIR": self.env["XDG_CACHE_HOME"]}
        return super().launch(preferences.command(argv), cwd, dict(env or self.base_env) | temporary)

    def _prepare(self, documents: Path) -> None:
        folder = self.processes.folder
        for name in ("CONFIG_HOME", "DATA_HOME", "CACHE_HOME", "STATE_HOME", "RUNTIME_DIR"):
            place = folder / name.partition("_")[0].lower()
            place.mkdir(0o700)
            self.env[f"XDG_{name}"] = str(place)
        preferences.write(folder / "config", documents)
        # Without a cookie, any user of this machine could watch the display and type on it.
        fields = (socket.gethostname().encode(), b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
        entry = struct.pack(">H", 256) + b"".join(struct.pack(">H", len(field)) + field for field in fields)
        (folder / "Xauthority").write_bytes(entry)
        self.env |= _PRIVATE_ENV
        self.env |= {
            "XAUTHORITY": str(folder / "Xauthority"),
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={quote(str(folder))}/bus",
        }

    def _start(self, screen: str) -> None:
        from tandem_desktop.reading.atspi import enable
        from tandem_desktop.x11 import connect

        flags = ("-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset", "-s", "0", "-r")
        server = self.launch(["Xvfb", *flags, "-auth", self.env["XAUTHORITY"]])
        lines = self._ready(server, lambda: [line for line in server.output().split("\n")[:-1] if line.isdecimal()])
        self.env["DISPLAY"] = f":{lines[0]}"
        address = self.env["DBUS_SESSION_BUS_ADDRESS"]
        bus = self.launch(["dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}"])
        manager = self.launch(
            ["openbox", "--sm-disable", "--config-file", str(Path(__file__).with_name("openbox.xml"))]
        )
        self.services = [server.pid, manager.pid]
        self._ready(bus, lambda: "unix:path=" in bus.output())
        self.env["AT_SPI_BUS_ADDRESS"] = enable(address, SERVICE_SECONDS)
        display = connect(self.env)
        try:
            root = display.screen().root
            listed = display.get_atom("_NET_CLIENT_LIST")
            self._ready(manager, lambda: root.get_full_property(listed, 0))
        finally:
            display.close()

    def _ready(self, program: Program, probe: Callable[[], T]) -> T:
        wait_for(lambda: probe() or self.processes.exit_code(program) is not None, SERVICE_SECONDS)
        if self.processes.exit_code(program) is not None:
            raise BackendError(f"The private desktop did not start: {self.processes.describe_exit(program)}.")
        found = probe()
        if not found:
            raise BackendError(
                f"The private desktop did not start: {program.name} was not ready in {SERVICE_SECONDS} s."
            )
        return found
