"""Install what `make demo` and `make test` need beyond Python packages: system.py [browser] [node] [tests]."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tandem_browser.launch import find_browser

TEST_PACKAGES = Path(__file__).with_name("packages.txt")


def apt(*packages: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    subprocess.run([*sudo, "apt-get", "update", "-qq"], check=True)
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages]
    subprocess.run([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install], check=True)


def missing(package: str) -> bool:
    status = subprocess.run(["dpkg-query", "-W", "-f=${Status}", package], capture_output=True, text=True, check=False)
    return status.stdout != "install ok installed"


def browser() -> None:
    if find_browser():
        return
    # Ubuntu's `chromium` is only a stub for a snap, so it gets Playwright's build like systems without apt.
    if shutil.which("apt-get") and "ID=ubuntu" not in Path("/etc/os-release").read_text().split():
        apt("chromium", "fonts-dejavu-core")
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "--with-deps", "chromium"], check=True)


def node() -> None:
    if not shutil.which("npm"):
        apt("npm")


def tests() -> None:
    packages = [line for line in TEST_PACKAGES.read_text().splitlines() if line and not line.startswith("#")]
    if not shutil.which("apt-get"):
        print(f"No apt here. The desktop tests need Linux and these packages: {' '.join(packages)}")
    elif wanted := [package for package in packages if missing(package)]:
        apt(*wanted)


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"browser": browser, "node": node, "tests": tests}[part]()
