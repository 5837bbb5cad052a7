"""Runs in the guest, on its own Python: one command or one probe, answered as JSON.

The server's own way of running commands fails on output that is not UTF-8, waits for programs left in the background,
and leaves a command's children running when it times out.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(command: str, env: "dict[str, str]", seconds: float, limit: int) -> "dict[str, object]":
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        argv = ["bash", "-lc", command]
        env = {**os.environ, **env}
        null = subprocess.DEVNULL
        child = subprocess.Popen(argv, stdin=null, stdout=out, stderr=err, env=env, start_new_session=True)
        receipt: dict[str, object] = {"status": "delivered"}
        try:
            receipt["returncode"] = child.wait(seconds)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
            receipt = {"status": "failed", "message": f"timed out after {seconds:g} s and was killed"}
        for name, file in (("stdout", out), ("stderr", err)):
            file.seek(max(file.seek(0, os.SEEK_END) - 4 * limit - 4, 0))
            text = file.read(4 * limit + 4).decode(errors="replace")
            receipt[name] = text
            if len(text) > limit:
                receipt[name] = re.sub(r"^\S{1,500}", "", text[-limit:])  # The cut may fall inside a secret.
                receipt.setdefault("message", f"only the last {limit:,} characters of the output were kept")
    return receipt


def probe(name: str) -> "dict[str, object]":
    path = Path(name).expanduser().absolute()
    if not path.exists():
        return {"status": "rejected", "message": f"there is no file {path} in the guest", "returncode": 1}
    if not path.is_file():
        return {"status": "delivered", "returncode": 0, "stdout": f"{name} is a folder"}
    size = path.stat().st_size
    age = time.time() - path.stat().st_mtime
    facts = f"{name} has {size} bytes and was written {age:.0f} s ago"
    return {"status": "delivered", "returncode": 0, "stdout": facts, "file": str(path), "size": size}


if __name__ == "__main__":
    os.chdir(Path.home())
    request = json.loads(sys.argv[1])
    print(json.dumps(probe(**request) if "name" in request else run(**request)))
