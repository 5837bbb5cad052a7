"""A socket's messages are writes too."""

import base64
import hashlib
import http.server
import time
from itertools import cycle

import pytest

HANDSHAKE = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # From RFC 6455.


@pytest.fixture
def app(listen):
    """app(reply, wait) -> a page whose buttons send on a socket, and the messages that the server got."""

    def start(reply, wait=0.0):
        got = []

        class Socket(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(self):
                accept = hashlib.sha1(self.headers["Sec-WebSocket-Key"].encode() + HANDSHAKE).digest()
                self.send_response(101)
                self.send_header("Upgrade", "websocket")
                self.send_header("Connection", "Upgrade")
                self.send_header("Sec-WebSocket-Accept", base64.b64encode(accept).decode())
                self.end_headers()
                while (head := self.rfile.read(6)) and head[0] == 0x81:  # A short text frame and its mask.
                    masked = self.rfile.read(head[1] & 0x7F)
                    got.append(bytes(a ^ b for a, b in zip(masked, cycle(head[2:]))).decode())
                    time.sleep(wait)
                    self.wfile.write(bytes([0x81, len(reply)]) + reply.encode())
                self.close_connection = True

            def log_message(self, *_):
                pass

        page = f"""<button hidden id=b onclick="socket.send('pay ' + shown)">Pay</button>
            <button onclick="socket.send('open 2')">Second record</button>
            <script>let shown = 1; const socket = new WebSocket("{listen(Socket).url.replace("http", "ws")}");
            socket.onopen = () => b.hidden = false; socket.onmessage = () => {{ shown = 2; say("Done") }}</script>"""
        return page, got

    return start


READY = 'wait for "Pay"; '
PATIENT = {"session.wait_seconds": 2}


def test_the_next_action_waits_for_the_answer(play, app):
    page, got = app("{}", wait=1)
    assert play(page, READY + "click Second record; click Pay", sets=PATIENT).done
    assert got == ["open 2", "pay 2"]


def test_an_error_in_the_answer_is_a_rejection(play, app):
    page, _ = app('{"error": "declined"}')
    assert not play(page, READY + 'click Pay; expect "Done"', sets=PATIENT).done


def test_a_repair_does_not_send_the_message_again(play, app):
    page, got = app("{}")
    replies = [{"steps": ["press Enter in Second record"], "done": True}, *[{"infeasible": "No."}] * 3]
    assert not play(page, READY + 'click Second record; expect "Opened"', replies, sets=PATIENT).done
    assert got == ["open 2"]
