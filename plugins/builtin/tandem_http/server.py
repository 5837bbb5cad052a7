"""A small JSON server on loopback."""

import contextlib
import json
import socketserver
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

import httpx2
from attrs import field, frozen

from tandem_http.service import is_loopback

__all__ = ["JsonServer", "Rejected", "Reply", "Request"]

MAX_REQUEST_BYTES = 8 << 20


@frozen
class Request:
    """A request as it arrived. `body` is its JSON, or None."""

    method: str
    path: str
    headers: httpx2.Headers
    body: Any = None


@frozen
class Reply:
    body: Any
    """A JSON value, or bytes to send as they are."""
    status: int = 200
    headers: Mapping[str, str] = field(factory=dict, hash=False)


class Rejected(Exception):
    """Answer with this status, and the reason as `detail`."""

    def __init__(self, status: int, detail: Any) -> None:
        self.reply = Reply({"detail": detail}, status)


class _Handler(BaseHTTPRequestHandler):
    server: "JsonServer"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # Or each reply's body waits 40 ms for the headers to be acknowledged.
    timeout = 60

    def do_POST(self) -> None:
        try:
            reply = self.server.answer(self._request())
        except Rejected as rejection:
            reply = rejection.reply
            self.close_connection = True  # Part of the body may be unread.
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(data)), **reply.headers}
        self.send_response(reply.status)
        for name, value in (headers | ({"Connection": "close"} if self.close_connection else {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _request(self) -> Request:
        headers = httpx2.Headers(self.headers.items(), encoding="latin-1")
        try:
            # Any web page can make a browser send a request here, under the page's own host name too.
            sites = ("//" + headers.get("host", "localhost"), headers.get("origin", "//localhost"))
            if not all(is_loopback(urlsplit(site).hostname) for site in sites):
                raise Rejected(403, "Only programs on this machine are served. Use the address 127.0.0.1.")
            body = json.loads(self._body(headers) or "null") if self.command == "POST" else None
            return Request(self.command, urlsplit(self.path).path, headers, body)
        except (ValueError, RecursionError, httpx2.DecodingError) as error:
            raise Rejected(400, f"The request is not valid JSON over HTTP: {error}.") from error

    def _body(self, headers: httpx2.Headers) -> bytearray:
        too_large = Rejected(413, f"The request is larger than {MAX_REQUEST_BYTES >> 20} MiB.")
        if not headers.get("content-length", "").isdecimal():
            raise Rejected(411, "The request needs a Content-Length.")
        length = int(headers["content-length"])
        if length > MAX_REQUEST_BYTES:
            raise too_large
        data = bytearray()
        # A response undoes Content-Encoding piece by piece, and TypeSafe's SDK compresses its requests.
        for chunk in httpx2.Response(200, headers=headers, content=iter([self.rfile.read(length)])).iter_bytes():
            data += chunk
            if len(data) > MAX_REQUEST_BYTES:
                raise too_large
        return data


class JsonServer(ThreadingHTTPServer):
    """Gives each request to `answer`. It listens at `url` once `serve_forever` runs; port 0 takes a free one."""

    request_queue_size = 128

    def __init__(self, answer: Callable[[Request], Reply], port: int = 0) -> None:
        self.answer = answer
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # HTTPServer's own looks up this machine's name, which can hang.
