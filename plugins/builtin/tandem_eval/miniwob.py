"""MiniWoB++: the pages of the `miniwob` package, served on loopback and scored by their own scripts."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.options import NoOptions
from tandem_core.results import Episode
from tandem_core.task import Start, Task
from tandem_eval.contracts import Problem, Score, Setting, Trial
from tandem_eval.plugin import INSTALL_MINIWOB

REAL_TIME = frozenset({"button-delay", "chase-circle", "hover-shape", "moving-items", "simon-says"})
"""The pages that BrowserGym leaves out, since they test reaction time."""
ADDRESS = "/app/"
BEACON = "/beacon?"
LOAD_SECONDS = 30
DEFAULTS = {"session.max_steps": 25, "session.max_seconds": 1000.0, "executor.viewport": "500x320"}


def _pages() -> Path:
    # Found and not imported: importing the package would load Selenium and Gymnasium.
    spec = find_spec("miniwob")
    if spec is None or spec.origin is None:
        raise UsageError(f"MiniWoB++ is not installed. {INSTALL_MINIWOB}")
    return Path(spec.origin).with_name("html")


class _Server(ThreadingHTTPServer):
    """Serves one episode and keeps its first outcome, where the page cannot take it back."""

    def __init__(self, task: str, seed: int) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(_pages())))
        script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        self.page = (_pages() / "miniwob" / f"{task}.html").read_bytes()
        self.page += f'<script data-seed="{seed}">{script}</script>'.encode()
        self.instruction = ""
        self.outcome: dict[str, Any] | None = None
        self.loaded = threading.Event()

    def hear(self, message: dict[str, Any]) -> None:
        if not self.loaded.is_set() and "instruction" in message:
            self.instruction = message["instruction"]
            self.loaded.set()
        elif self.outcome is None:
            reloaded = {"reward": 0, "reason": "the page was loaded again, which would be a second try"}
            self.outcome = reloaded if "instruction" in message else message

    def judge(self, episode: Episode) -> Score:
        outcome = self.outcome or {"reward": 0, "reason": "the page never ended the episode"}
        return Score(float((outcome["reward"] or 0) > 0), outcome)

    def handle_error(self, *_: Any) -> None:
        """A browser may drop a connection at any time."""


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def guess_type(self, path: Any) -> str:
        kind = super().guess_type(path)
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

    def do_GET(self) -> None:
        if self.path == ADDRESS:
            self._reply(self.server.page)
        elif self.path.startswith(BEACON):
            self.server.hear(json.loads(unquote(self.path.removeprefix(BEACON))))
            self._reply(b"")
        elif self.path.startswith(("/core/", "/common/", "/flight/")):
            super().do_GET()
        else:
            self.send_error(404)

    def _reply(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def _open(task: str, setting: Setting) -> Iterator[Trial]:
    with _Server(task, setting.seed) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            setting.runner.start(Start(f"http://127.0.0.1:{server.server_port}{ADDRESS}"))
            if not server.loaded.wait(LOAD_SECONDS):
                raise BackendError(f"The page of {task} did not start in {LOAD_SECONDS} s.")
            yield Trial(Task(server.instruction, form="text"), server.judge)
        finally:
            server.shutdown()


class MiniWob:
    name = "miniwob"

    def __init__(self, options: NoOptions, context: Context) -> None:
        self._tasks = sorted({page.stem for page in (_pages() / "miniwob").glob("*.html")} - REAL_TIME)

    def problems(self) -> list[Problem]:
        return [Problem(task, partial(_open, task), defaults=DEFAULTS) for task in self._tasks]
