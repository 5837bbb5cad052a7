"""A small guest server, written from the routes' documented behaviour. It really runs what `/execute` is sent.

Its `python` has a pyautogui that only notes its calls.
"""

import gzip
import io
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from PIL import Image

PYAUTOGUI = """
import json, os

def __getattr__(name):
    def note(*arguments, **_):
        with open(os.path.expanduser("~/.calls"), "a") as file:
            print(json.dumps([name, *arguments]), file=file)
    return note
"""


@pytest.fixture
def tree():
    return lambda name: gzip.decompress((Path(__file__).parent / "trees" / f"{name}.xml.gz").read_bytes()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        guest = self.server
        if self.path == "/screenshot":
            return self.reply(guest.png)
        # Each action brings up the next of the trees, until the last.
        return self.reply({"AT": guest.trees[min(guest.actions, len(guest.trees) - 1)]})

    def do_POST(self):
        guest, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/screen_size":
            return self.reply({"width": 1920, "height": 1080})
        if self.path == "/file":
            return self.reply(Path(parse_qs(body.decode())["file_path"][0]).read_bytes())
        result = guest.python(*json.loads(body)["command"][1:])
        if guest.drops:
            return None
        return self.reply(
            {"status": "success", "output": result.stdout, "error": result.stderr, "returncode": result.returncode}
        )

    def reply(self, data):
        body = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Guest(ThreadingHTTPServer):
    def __init__(self, folder, trees):
        super().__init__(("127.0.0.1", 0), Handler)
        self.home, self.trees, self.actions, self.drops = folder / "home", trees, 0, False
        self.home.mkdir()
        (folder / "pyautogui.py").write_text(PYAUTOGUI)
        self._env = os.environ | {"HOME": str(self.home), "PYTHONPATH": str(folder)}
        self.url = f"http://127.0.0.1:{self.server_port}"
        picture = io.BytesIO()
        Image.new("RGB", (1920, 1080), "white").save(picture, "PNG")
        self.png = picture.getvalue()

    def python(self, *arguments):
        self.actions += "pyautogui" in arguments[1]
        return subprocess.run([sys.executable, *arguments], env=self._env, capture_output=True, text=True, timeout=120)

    def calls(self):
        path = self.home / ".calls"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


@pytest.fixture
def guest(tmp_path_factory, tree):
    with Guest(tmp_path_factory.mktemp("guest"), [tree("editor")]) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def planning(tmp_path):
    """planning(reply) -> the settings of a slow model that plans so, and always finds the task done."""

    def settings(reply):
        verdict = {"checks": [{"id": "r1", "evidence": "so it is", "met": True}], "outcome": "achieved"}
        script = f"import sys; print({json.dumps(verdict)!r} if '\"outcome\"' in sys.stdin.read() else {json.dumps(reply)!r})"
        (tmp_path / "model.py").write_text(script)
        return ["model.use=command", f"model.command={sys.executable} {tmp_path / 'model.py'}"]

    return settings
