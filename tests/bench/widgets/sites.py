"""Installs and serves each library or app, and reads its state."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.request import urlopen

from harness import serving

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tandem" / "widget-benchmark"
PYTHON = CACHE / "venv" / "bin" / "python"
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title>
<link rel="stylesheet" href="{name}.css"><body style="margin: 20px; font-family: sans-serif">
<div id="app"></div><script src="{name}.js"></script>"""


def install(pins, *commands):
    """Run the commands in the cache, unless that was done for these very pins."""
    wanted = (HERE / pins).read_text()
    stamp = CACHE / f"{pins}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / pins, CACHE)
    for command in commands:
        subprocess.run(command, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
    stamp.write_text(wanted)


def install_apps():
    uv = Path(sys.executable).with_name("uv")
    create = [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, "venv"]
    install("requirements.txt", create, [uv, "pip", "install", "--quiet", "--python", PYTHON, "-r", "requirements.txt"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(arguments, port, folder, **variables):
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [PYTHON, *arguments], cwd=folder, env=os.environ | variables, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + 180
        while not is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


class Library:
    """Pages that keep their components' state in `window.state`."""

    def __init__(self, address):
        self._address = address

    def url(self, page):
        return f"{self._address}/?page={page}"

    def reset(self):
        pass

    def state(self, executor):
        return json.loads(executor.evaluate("JSON.stringify(window.state)"))


class PythonApp(Library):
    """An app whose server writes the session's state to a file."""

    def __init__(self, address, file):
        super().__init__(address)
        self._file = file

    def reset(self):
        self._file.unlink(missing_ok=True)

    def state(self, executor):
        deadline = time.monotonic() + 30
        while not self._file.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        return json.loads(self._file.read_text())


class Gradio(PythonApp):
    def url(self, page):
        return self._address


class Wagtail:
    """The admin, judged by its database, which is put back before each step."""

    def __init__(self, address, folder):
        self._address = address
        self._folder = folder

    def url(self, page):
        return f"{self._address}/enter/{page}/"

    def reset(self):
        seed = sqlite3.connect(self._folder / "seed.db")
        database = sqlite3.connect(self._folder / "site.db")
        with closing(seed), closing(database):
            seed.backup(database)

    def state(self, executor):
        with urlopen(f"{self._address}/state/") as answer:
            return json.load(answer) | {"address": executor.evaluate("location.pathname + location.search")}


@contextmanager
def library(name, folder):
    install("package.json", ["npm", "install", "--no-audit", "--no-fund"])
    modules = CACHE / "node_modules"
    site = folder / name
    site.mkdir()
    (site / "lib").symlink_to(modules)
    (site / "index.html").write_text(PAGE.format(name=name))
    (site / f"{name}.css").touch()
    (source,) = (HERE / "pages").glob(f"{name}.js*")
    fonts = [f"--loader:.{kind}=file" for kind in ("eot", "svg", "ttf", "woff", "woff2")]
    options = ["--bundle", "--minify", "--jsx=automatic", "--log-level=error", f"--outdir={site}", *fonts]
    subprocess.run(
        [modules / ".bin" / "esbuild", source, *options], env=os.environ | {"NODE_PATH": str(modules)}, check=True
    )
    with serving(site) as address:
        yield Library(address)


@contextmanager
def streamlit(name, folder):
    install_apps()
    port = free_port()
    file = folder / "streamlit.json"
    options = [
        "--server.headless=true",
        "--server.address=127.0.0.1",
        f"--server.port={port}",
        "--server.fileWatcherType=none",
        "--browser.gatherUsageStats=false",
    ]
    with running(
        ["-m", "streamlit", "run", HERE / "apps" / "streamlit_app.py", *options], port, folder, STATE_FILE=str(file)
    ) as address:
        yield PythonApp(address, file)


@contextmanager
def gradio(name, folder):
    install_apps()
    port = free_port()
    file = folder / "gradio.json"
    variables = {
        "STATE_FILE": str(file),
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_ANALYTICS_ENABLED": "False",
        "GRADIO_TEMP_DIR": str(folder),
    }
    with running([HERE / "apps" / "gradio_app.py"], port, folder, **variables) as address:
        yield Gradio(address, file)


@contextmanager
def dash(name, folder):
    install_apps()
    port = free_port()
    file = folder / "dash.json"
    with running([HERE / "apps" / "dash_app.py"], port, folder, STATE_FILE=str(file), PORT=str(port)) as address:
        yield PythonApp(address, file)


@contextmanager
def wagtail(name, folder):
    install_apps()
    port = free_port()
    with running(["-m", "cms.serve", str(port)], port, folder, PYTHONPATH=str(HERE / "apps")) as address:
        yield Wagtail(address, folder)


SITES = {
    "antd": library,
    "mui": library,
    "aggrid": library,
    "editors": library,
    "element": library,
    "bootstrap": library,
    "streamlit": streamlit,
    "wagtail": wagtail,
    "primereact": library,
    "vuetify": library,
    "gradio": gradio,
    "dash": dash,
    "naive": library,
    "blueprint": library,
}
