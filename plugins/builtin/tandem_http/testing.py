"""pytest fixtures for testing a client against a stand-in for its service. Import them into a conftest.py."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import pytest

from tandem_core.context import Context
from tandem_http.server import JsonServer, Reply, Request

__all__ = ["Events", "Stub", "context", "stub"]


class Stub(JsonServer):
    """Gives its answers in turn, and the last one from then on. An answer is a body, a Reply or a function."""

    def __init__(self, *answers: Any) -> None:
        super().__init__(self._next)
        self.answers = list(answers)
        self.requests: list[Request] = []

    @property
    def bodies(self) -> list[Any]:
        """The JSON of each POST so far."""
        return [request.body for request in self.requests if request.method == "POST"]

    def _next(self, request: Request) -> Reply:
        self.requests.append(request)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Reply) else Reply(answer)


class Events(list[dict[str, Any]]):
    """A journal that keeps its events in a list."""

    def __bool__(self) -> bool:
        return True

    def emit(self, kind: str, **data: Any) -> None:
        self.append({"kind": kind, **data})

    def frame(self) -> None:
        return None


@pytest.fixture
def stub() -> Iterator[Callable[..., Stub]]:
    """`stub(*answers)` starts a server. Meanwhile retries in this process do not wait."""
    with contextlib.ExitStack() as stack:

        def start(*answers: Any) -> Stub:
            server = stack.enter_context(Stub(*answers))
            threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        stack.enter_context(patch("tandem_http.transport.sleep"))
        yield start


@pytest.fixture
def context() -> Context:
    """A context whose `journal` is the list of the events emitted, such as `retry`."""
    return Context(journal=Events())
