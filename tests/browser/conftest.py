import http.server
import itertools
import threading
from urllib.parse import urlsplit

import pytest

from tandem_browser.executor import BrowserExecutor
from tandem_browser.options import BrowserOptions
from tandem_core.context import Context
from tandem_core.protocol import Anchor, GuiAction, WaitAction
from tandem_core.task import Start


class Site(http.server.ThreadingHTTPServer):
    """Pages that a test adds, on two sites: 127.0.0.1 and localhost."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.numbers, self.ending = {}, itertools.count(), threading.Event()
        self.visits = []

    def add(self, body, *, delay=0, gate=None, other_site=False, status=200, suffix="", **headers):
        """The answer comes after `delay` seconds, or once `gate` is set."""
        path = f"/{next(self.numbers)}{suffix}"
        headers = {"Content-Type": "text/html; charset=utf-8"} | {k.replace("_", "-"): v for k, v in headers.items()}
        body = f"<!doctype html>{body}" if "html" in headers["Content-Type"] else body
        self.pages[path] = body.encode(), status, headers, gate or self.ending, 120 if gate else delay
        return f"http://{'localhost' if other_site else '127.0.0.1'}:{self.server_port}{path}"

    def file(self, body, name, **options):
        disposition = f'attachment; filename="{name}"'
        return self.add(body, Content_Type="text/csv", Content_Disposition=disposition, **options)

    def handle_error(self, *_):
        """The browser hangs up on answers that it no longer wants."""


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.visits.append(self.path)
        page = self.server.pages.get(urlsplit(self.path).path)
        if not page:
            return self.send_error(404)
        body, status, headers, gate, seconds = page
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gate.wait(seconds)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body), "Cache-Control": "no-store"}).items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    server = Site()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.ending.set()
    server.shutdown()
    server.server_close()


class Driver:
    """Speaks to the executor by the names of nodes."""

    def __init__(self, executor, site):
        self.executor, self.site, self.evaluate = executor, site, executor.evaluate

    def open(self, html, **options):
        self.executor.start(Start(self.site.add(html, **options)))
        return self.view

    @property
    def view(self):
        return self.executor.observe()

    @property
    def names(self):
        return [node.name for node in self.view.nodes if node.name]

    @property
    def outline(self):
        depths, lines = {None: -1}, []
        for node in self.view.nodes:
            depths[node.id] = depths[node.parent] + 1
            lines.append(f"{'  ' * depths[node.id]}{node.role} {node.name}".rstrip())
        return lines

    def node(self, name, role=None):
        found = [n for n in self.view.nodes if name in (n.name, *n.aliases) and role in (None, n.role)]
        found = [n for n in found if n.role != "text"] or found
        assert len(found) == 1, f"{name!r} names {len(found)} nodes of {self.outline}"
        return found[0]

    def anchor(self, node):
        node = self.node(node) if isinstance(node, str) else node
        return node if isinstance(node, Anchor) else Anchor(*node.bounds.centre, node.id, node.role, node.name)

    def attempt(self, kind, target=None, destination=None, **fields):
        anchors = (target and self.anchor(target), destination and self.anchor(destination))
        return self.executor.execute(GuiAction(kind, *anchors, **fields))

    def do(self, kind, target=None, destination=None, **fields):
        receipt = self.attempt(kind, target, destination, **fields)
        assert receipt.status == "delivered", receipt.message
        return receipt

    def click(self, target):
        return self.do("click", target)

    def type(self, target, text):
        return self.do("type", target, text=text)

    def wait(self, condition):
        for _ in range(40):
            if condition(self.view):
                return
            self.executor.execute(WaitAction(1))
        pytest.fail(f"Still {self.outline}")

    def wait_for(self, name):
        self.wait(lambda view: any(node.name == name for node in view.nodes))


@pytest.fixture(scope="session")
def shared_browser():
    context = Context()
    executor = BrowserExecutor(BrowserOptions(), context)
    yield executor, context
    executor.close()


@pytest.fixture
def page(shared_browser, site, tmp_path):
    executor, context = shared_browser
    context.workspace.directory = tmp_path
    yield Driver(executor, site)
    if len(executor.observe().tabs) > 1:
        executor.reset()


@pytest.fixture
def own_browser(site, tmp_path):
    """own_browser(**options) -> a Driver of a browser that no other test uses."""
    executors = []

    def launch(context=None, **options):
        context = context or Context()
        context.workspace.directory = tmp_path
        executors.append(BrowserExecutor(BrowserOptions(**options), context))
        return Driver(executors[-1], site)

    yield launch
    for executor in executors:
        executor.close()
