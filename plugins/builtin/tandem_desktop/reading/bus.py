"""A blocking D-Bus connection that sends many calls at once.

dbus-fast encodes and decodes. Its own bus class is not used: it always says Hello, which an app's direct socket
refuses, and it spends more on a future for each call than the app spends on the answer.
"""

import os
import select
import socket
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dbus_fast import Message, MessageType
from dbus_fast._private.address import parse_address
from dbus_fast._private.unmarshaller import Unmarshaller

from tandem_desktop.tree.element import Ref

Method = tuple[str, str, str, tuple[Any, ...]]
"""Interface, member, signature and arguments."""
Call = tuple[Ref, Method]

DAEMON: Ref = ("org.freedesktop.DBus", "/org/freedesktop/DBus")
_WINDOW = 1 << 16


def _encode(ref: Ref, method: Method) -> bytes:
    interface, member, signature, arguments = method
    message = Message(*ref, interface, member, signature=signature, body=list(arguments), serial=1, validate=False)
    return bytes(message._marshall(False))


@lru_cache(maxsize=4096)
def _template(name: str, method: Method, length: int) -> tuple[bytes, bytes, bytes]:
    """A call's bytes around its serial and its path. Splicing those in is five times faster than encoding anew."""
    path = "/" + "_" * (length - 1)
    data = _encode((name, path), method)
    return data[:8], *data[12:].partition(path.encode())[::2]


class Connection:
    """Raises TimeoutError when the other side is silent for `seconds`, and ConnectionError when it is gone."""

    def __init__(self, address: str, seconds: float, direct: bool = False) -> None:
        self.signals: list[Message] = []
        self._seconds = seconds
        self._serial = 0
        options = next((options for transport, options in parse_address(address) if transport == "unix"), {})
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(seconds)
            self._socket.connect(options.get("path") or "\0" + options.get("abstract", ""))
            self._socket.sendall(b"\0AUTH EXTERNAL " + str(os.getuid()).encode().hex().encode() + b"\r\n")
            if not self._socket.recv(512).startswith(b"OK"):
                raise ConnectionRefusedError(f"{address} turned the connection down")
            self._socket.sendall(b"BEGIN\r\n")
            self._socket.setblocking(False)
            self._reader = Unmarshaller(None, self._socket, False)
            if not direct:
                self.call(DAEMON, (DAEMON[0], "Hello", "", ()))
        except BaseException:
            self.close()
            raise

    def fileno(self) -> int:
        return self._socket.fileno()

    def call(self, ref: Ref, method: Method, seconds: float | None = None) -> Any:
        return self.calls([(ref, method)], seconds)[0]

    def calls(self, calls: Sequence[Call], seconds: float | None = None) -> list[Any]:
        """The first value of each reply: True for a reply without one, None for an error."""
        first = self._serial + 1
        out = bytearray()
        for (name, path), method in calls:
            self._serial += 1
            if "v" in method[2] or method[1] == "SetTextContents":  # Not hashable, or not to be kept.
                data = _encode((name, path), method)
                out += data[:8] + self._serial.to_bytes(4, "little") + data[12:]
            else:
                head, middle, tail = _template(name, method, len(path))
                out += head + self._serial.to_bytes(4, "little") + middle + path.encode() + tail
        replies: dict[int, Any] = {}
        timeout = seconds or self._seconds
        deadline = time.monotonic() + timeout
        while len(replies) < len(calls):
            left = max(0.0, deadline - time.monotonic())
            readable, writable, _ = select.select([self], [self] if out else [], [], left)
            if writable:
                del out[: self._socket.send(out[:_WINDOW])]
            if readable and self._receive(replies, first):
                deadline = time.monotonic() + timeout
            elif not left:
                raise TimeoutError
        return [replies[serial] for serial in range(first, first + len(calls))]

    def poll(self) -> None:
        """Add the signals that have arrived to `signals`."""
        self._receive({}, self._serial + 1)

    def close(self) -> None:
        self._socket.close()

    def _receive(self, replies: dict[int, Any], first: int) -> bool:
        before = len(replies)
        try:
            while message := self._reader.unmarshall():
                if message.message_type is MessageType.SIGNAL:
                    self.signals.append(message)
                elif message.reply_serial >= first:  # An earlier one answers a call that was given up.
                    value = message.body[0] if message.body else True
                    failed = message.message_type is MessageType.ERROR
                    replies[message.reply_serial] = None if failed else getattr(value, "value", value)
        except EOFError:
            raise ConnectionResetError("the other side closed the connection") from None
        return len(replies) > before
