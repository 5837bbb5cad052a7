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
