"""The client of OSWorld's guest server. It uses only the routes that every fork has."""

import json
import tempfile
from pathlib import Path, PurePosixPath
from time import monotonic
from typing import Any

import httpx2
from attrs import evolve

from tandem_core.convert import structure
from tandem_core.errors import BackendError, UsageError
from tandem_core.files import file_ref
from tandem_core.protocol import CliAction, Receipt
from tandem_osworld.gestures import PREFIX
from tandem_shell.process import OUTPUT_LIMIT

COMMAND_SECONDS = 110  # The server gives up at 120.
MAX_REPLY_BYTES = 100_000_000


class Unanswered(BackendError):
    """The request may have reached the guest."""


class Guest:
    def __init__(self, base_url: str, seconds: float = 90.0) -> None:
        self.base_url = base_url.rstrip("/")
        self._seconds = seconds
        # No connection is kept: one that the server has closed would make a request look lost.
        self._client = httpx2.Client(trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))
        self._downloads: tempfile.TemporaryDirectory[str] | None = None

    def _ask(self, method: str, route: str, seconds: float = 0, **content: Any) -> bytes:
        seconds += self._seconds
        deadline = monotonic() + seconds
        body = bytearray()
        who = f"The OSWorld guest at {self.base_url}"
        try:
            with self._client.stream(method, self.base_url + route, timeout=seconds, **content) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if monotonic() > deadline or len(body) > MAX_REPLY_BYTES:
                        raise Unanswered(f"{who} sent too long a reply to {route}.")
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise BackendError(f"{who} cannot be reached: {error}. Start it, or set executor.base_url.") from error
        except httpx2.HTTPError as error:
            raise Unanswered(f"{who} gave no answer to {route}: {error}.") from error
        if not response.is_success:
            said = " ".join(body[:300].decode(errors="replace").split())
            kind = Unanswered if response.is_server_error else BackendError
            raise kind(f"{who} answered {route} with HTTP {response.status_code}: {said}")
        return bytes(body)

    def _fields(self, body: bytes, **kinds: type) -> list[Any]:
        try:
            reply = json.loads(body)
            if all(isinstance(reply[name], kind) for name, kind in kinds.items()):
                return [reply[name] for name in kinds]
        except (ValueError, LookupError, TypeError):
            pass
        raise Unanswered(f"{self.base_url} does not answer like an OSWorld guest: {body[:100]!r}")

    def tree(self) -> str:
        return str(self._fields(self._ask("GET", "/accessibility"), AT=str)[0])

    def size(self) -> tuple[int, int]:
        width, height = self._fields(self._ask("POST", "/screen_size"), width=int, height=int)
        return width, height

    def screenshot(self) -> bytes:
        return self._ask("GET", "/screenshot")

    def _python(self, *arguments: str, seconds: float = 0) -> Receipt:
        request = {"command": ["python", "-c", *arguments], "shell": False}
        try:
            body = self._ask("POST", "/execute", seconds, json=request)
            code, output, errors = self._fields(body, returncode=int, output=str, error=str)
        except Unanswered as error:
            return Receipt("lost", str(error))
        if code:
            return Receipt("failed", f"the guest reported: {''.join(errors.strip().splitlines()[-1:])[:300]}")
        return Receipt("delivered", stdout=output)

    def perform(self, code: str) -> Receipt:
        return evolve(self._python(PREFIX + code), stdout="")

    def run(self, action: CliAction) -> Receipt:
        seconds = min(action.timeout_s, COMMAND_SECONDS)
        request = {"command": action.command, "env": dict(action.env), "seconds": seconds, "limit": OUTPUT_LIMIT}
        script = Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
        asked = json.dumps(request if action.probe is None else {"name": action.probe})
        outer = self._python(script, asked, seconds=seconds)
        if outer.status != "delivered":
            return outer
        try:
            reply = dict(json.loads(outer.stdout))
            name = reply.pop("file", None)
            size = int(reply.pop("size", 0))
            receipt = structure(reply, Receipt, "receipt")
        except (ValueError, TypeError, UsageError):
            return Receipt("lost", f"the guest's answer is not a receipt: {outer.stdout[:100]!r}")
        if name is None or size > MAX_REPLY_BYTES:
            return receipt
        self._downloads = self._downloads or tempfile.TemporaryDirectory(prefix="tandem-guest-")
        copy = Path(self._downloads.name, Path(PurePosixPath(str(name)).name).name)
        copy.write_bytes(self._ask("POST", "/file", data={"file_path": name}))
        return evolve(receipt, files=(file_ref(copy),))

    def close(self) -> None:
        self._client.close()
        if self._downloads:
            self._downloads.cleanup()
