"""What the desktop executor needs from the machine."""

import os
import shutil
import sys
from pathlib import Path

PROGRAMS = {"Xvfb": "xvfb", "dbus-daemon": "dbus", "openbox": "openbox"}


def problem(private: bool = True) -> str:
    """Why no desktop can be used here and what to do about it; empty if one can."""
    if sys.platform != "linux":
        return "The desktop executor needs Linux with X11. On this system use --url, or run Tandem in a Linux guest."
    missing = [package for program, package in PROGRAMS.items() if private and not shutil.which(program)]
    folders = (os.environ.get("XDG_DATA_DIRS", "") + ":/usr/local/share:/usr/share").split(":")
    if not any(Path(folder, "dbus-1/services/org.a11y.Bus.service").exists() for folder in folders if folder):
        missing.append("at-spi2-core")
    if not missing:
        return ""
    return (
        f"The desktop executor needs {', '.join(missing)}. On Debian or Ubuntu: "
        f"sudo apt-get install {' '.join(missing)} fonts-dejavu-core fonts-wqy-microhei"
    )
