"""What several benchmarks need."""

import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TANDEM = str(Path(sys.executable).with_name("tandem"))
CLI = "from tandem_core.cli.main import main; main()"
_PEAK = """import atexit
atexit.register(lambda: open({!r}, "w").write(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]))
"""


class Gauge:
    """The peak memory of one Python process, without that of its children."""

    def __init__(self, folder):
        self._file = folder / "peak"

    def command(self, *arguments, code=CLI):
        self._file.unlink(missing_ok=True)
        return [sys.executable, "-c", _PEAK.format(str(self._file)) + code, *map(str, arguments)]

    @property
    def megabytes(self):
        return int(self._file.read_text()) / 1024


def output(command, folder, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def growth(small, large):
    """Of seconds and megabytes, for ten times the input."""
    time, memory = (after / before for before, after in zip(small, large, strict=True))
    return f"time x{time:.1f}, memory x{memory:.1f}" + "  FASTER THAN THE INPUT" * (max(time, memory) > 10)


def npm(folder, *packages):
    """Install into `folder`, and return its node_modules."""
    if not shutil.which("npm"):
        sys.exit(f"This benchmark needs npm, for {' and '.join(packages)}. Install it, then run again.")
    subprocess.run(["npm", "install", "--prefix", folder, *packages], check=True, capture_output=True, timeout=300)
    return folder / "node_modules"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
