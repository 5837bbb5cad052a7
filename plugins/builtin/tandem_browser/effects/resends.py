"""Noticing that the browser itself has sent a write twice.

When a connection that was kept alive breaks before the answer, Chromium sends the request again on another, a POST
too. The server may have stored both. No event tells of it, but one comes as the request is first sent, and the answer
says when it was last sent. If that is later than we heard of the first, there were two.
"""

import time
from typing import Any

from playwright.async_api import CDPSession

_CLOCK_ERROR_SECONDS = 0.02
_NO_BODIES = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 1}


class ResendWatch:
    def __init__(self) -> None:
        self.resent: set[tuple[str, str]] = set()
        """The methods and addresses of the writes whose latest sending was double."""
        self._writes: dict[str, dict[str, Any]] = {}
        self._first_sent: dict[str, float] = {}
        """Both are by request id."""

    async def listen(self, session: CDPSession) -> None:
        session.on("Network.requestWillBeSent", self._note_request)
        session.on("Network.requestWillBeSentExtraInfo", self._note_sent)
        session.on("Network.responseReceived", lambda event: self._note_answer(event["requestId"], event["response"]))
        await session.send("Network.enable", _NO_BODIES)

    def forget(self) -> None:
        self.resent.clear()
        self._writes.clear()
        self._first_sent.clear()

    def _note_request(self, event: dict[str, Any]) -> None:
        if "redirectResponse" in event:
            self._note_answer(event["requestId"], event["redirectResponse"])
        elif event["request"]["method"] in ("POST", "PATCH"):  # The other methods may be repeated.
            self._writes[event["requestId"]] = event
            self.resent.discard(_method_and_url(event))

    def _note_sent(self, event: dict[str, Any]) -> None:
        self._first_sent.setdefault(event["requestId"], time.time())

    def _note_answer(self, request_id: str, response: dict[str, Any]) -> None:
        write = self._writes.pop(request_id, None)
        first_sent = self._first_sent.pop(request_id, None)
        timing = response.get("timing")
        if not (write and first_sent and timing):
            return
        clock_offset = write["wallTime"] - write["timestamp"]
        last_sent = clock_offset + timing["requestTime"] + timing["sendStart"] / 1000
        if last_sent > first_sent + _CLOCK_ERROR_SECONDS:
            self.resent.add(_method_and_url(write))


def _method_and_url(event: dict[str, Any]) -> tuple[str, str]:
    return event["request"]["method"], event["request"]["url"]
