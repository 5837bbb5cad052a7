import gzip
import pickle
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpx2
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import BackendError, UsageError
from tandem_http.options import RemoteOptions
from tandem_http.server import Reply
from tandem_http.service import Service, dig, reason_in
from tandem_http.transport import MAX_REPLY_BYTES, Transport, retry_after

ACME = Service("Acme", "model", ("https://api.acme.invalid/v1",), "ACME_API_KEY")
KEY = "sk-acme-0123456789"


@pytest.fixture
def connect(context, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", KEY)
    return lambda url, **options: Transport(ACME, RemoteOptions(base_url=url, **options), context, "/v1/ask")


@pytest.fixture
def listener():
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        yield sock, f"http://127.0.0.1:{sock.getsockname()[1]}"


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", "/v1/ask", "/v1/ask/"])
def test_an_address_works_however_much_of_the_endpoint_was_pasted(stub, connect, tail):
    server = stub({"ok": "好"})
    assert connect(server.url + tail).post({"text": "é\ud800"}) == {"ok": "好"}
    [request] = server.requests
    assert (request.path, request.body) == ("/v1/ask", {"text": "é\ud800"})
    assert request.headers["authorization"] == f"Bearer {KEY}"


def test_waiting_errors_back_off_and_honour_retry_after(stub, connect, context):
    busy = {"error": {"message": "busy"}}
    waits = [Reply(busy, 503), Reply(busy, 429), Reply(busy, 429, {"Retry-After": "7"}), Reply(b"<html>", 529)]
    assert connect(stub(*waits, {"ok": 1}).url).post({}) == {"ok": 1}
    for event, least in zip(context.journal, [0.5, 3, 7, 4], strict=True):
        assert least <= event["wait_seconds"] <= least * 1.11


def test_a_wait_past_the_deadline_is_not_begun(stub, connect):
    server = stub(Reply({"detail": "come back tomorrow"}, 429, {"Retry-After": "86400"}))
    with pytest.raises(BackendError, match=r"come back tomorrow.*86400 s.*timeout_seconds"):
        connect(server.url).post({})
    assert len(server.requests) == 1


def test_retry_after_takes_seconds_milliseconds_and_dates():
    def read(**headers):
        return retry_after(httpx2.Headers({name.replace("_", "-"): value for name, value in headers.items()}))

    assert read(retry_after="2", retry_after_ms="250") == 0.25
    assert read(retry_after=formatdate(time.time() + 3600, usegmt=True)) == pytest.approx(3600, abs=120)
    assert read(retry_after="-5") == 0
    assert [read(), read(retry_after="soon"), read(retry_after="nan"), read(retry_after="inf")] == [None] * 4


def test_an_unreachable_server_is_retried_and_then_fails(stub, connect, context, listener):
    with pytest.raises(BackendError, match=r"cannot be reached.*model\.base_url.*3 attempts") as caught:
        connect(listener[1], retries=2).post({})
    assert len(context.journal) == 2
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_bad_key_stops_at_once_and_is_not_repeated_in_the_message(stub, connect):
    server = stub(Reply({"error": {"message": f"\x1b[2JWrong key\n{KEY}"}}, 401))
    with pytest.raises(BackendError, match=r"HTTP 401.*Wrong key \{\{ACME_API_KEY\}\}.*Check the key") as caught:
        connect(server.url).post({})
    assert len(server.requests) == 1
    assert str(caught.value).isprintable()


@pytest.mark.parametrize("head", [b"", b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"])
def test_the_deadline_stops_a_silent_or_dripping_server(connect, listener, head):
    sock, url = listener
    sock.listen()
    over = threading.Event()

    def drip():
        with sock.accept()[0] as peer:
            peer.sendall(head)
            while not over.wait(0.02) and peer.send(b" " * bool(head)) >= 0:
                pass

    pool = ThreadPoolExecutor(1)
    pool.submit(drip)
    with pytest.raises(BackendError, match=r"timed out after 0\.3 s"):
        connect(url, timeout_seconds=0.3).post({})
    over.set()
    pool.shutdown()


@pytest.mark.parametrize("packed", [False, True])
def test_a_huge_reply_is_refused(stub, connect, packed):
    data = b" " * (MAX_REPLY_BYTES + 1)
    reply = Reply(gzip.compress(data), headers={"Content-Encoding": "gzip"}) if packed else Reply(data)
    with pytest.raises(BackendError, match="larger than 8 MiB"):
        connect(stub(reply).url).post({})


def test_a_redirect_is_not_followed(stub, connect):
    other = stub({})
    with pytest.raises(BackendError, match=f"redirects to {other.url}"):
        connect(stub(Reply({}, 307, {"Location": other.url})).url).post({})
    assert other.requests == []


def test_a_web_page_instead_of_json_points_to_the_address(stub, connect):
    with pytest.raises(BackendError, match=r"not JSON.*Sign in.*base_url"):
        connect(stub(b"<html>Sign in</html>").url).post({})


def test_the_proxy_serves_other_hosts_and_never_loopback(stub, connect, monkeypatch):
    proxy, server = stub(Reply({}, 400)), stub({"ok": 1})
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)
    assert connect(server.url).post({}) == {"ok": 1}
    # Any other name must lead to a server of ours, with or without the proxy.
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **more: resolve("127.0.0.1", *rest, **more))
    monkeypatch.setattr("tandem_http.server.is_loopback", lambda host: True)
    named = server.url.replace("127.0.0.1", "gateway.invalid")
    assert connect(named, bypass_proxy=True).post({}) == {"ok": 1}
    assert proxy.requests == []
    with pytest.raises(BackendError, match="HTTP 400"):
        connect(named).post({})
    assert "authorization" not in proxy.requests[0].headers


@pytest.mark.parametrize(
    ("url", "variable", "sent"),
    [
        (None, None, True),
        ("https://API.acme.invalid/v2", None, True),
        ("http://localhost:9", None, True),
        ("http://[::1]:9", None, True),
        ("http://api.acme.invalid/v1", None, False),
        ("https://api.acme.invalid.other.invalid/v1", None, False),
        ("https://127.0.0.1.other.invalid", None, False),
        ("https://other.invalid", "ACME_API_KEY", True),
        (None, "", False),
    ],
)
def test_where_the_usual_key_goes(context, monkeypatch, url, variable, sent):
    monkeypatch.setenv("ACME_API_KEY", f" {KEY}\n")
    assert ACME.key(RemoteOptions(base_url=url, api_key_env=variable), context.secrets) == (KEY if sent else None)


def test_key_trouble_is_a_usage_error(context, monkeypatch):
    strict = evolve(ACME, needs_key="always")
    monkeypatch.delenv("ACME_API_KEY", raising=False)
    with pytest.raises(UsageError, match="Export it as ACME_API_KEY"):
        strict.key(RemoteOptions(), context.secrets)
    with pytest.raises(UsageError, match="Export it as ACME_API_KEY"):
        ACME.key(RemoteOptions(api_key_env="ACME_API_KEY"), context.secrets)
    monkeypatch.setenv("ACME_API_KEY", f"“{KEY}”")
    with pytest.raises(UsageError, match="curly quote"):
        strict.key(RemoteOptions(), context.secrets)
    with pytest.raises(UsageError, match=r"not sent to other\.invalid.*api_key_env"):
        strict.key(RemoteOptions(base_url="https://other.invalid"), context.secrets)


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "localhost:8000"},
        {"base_url": "ftp://host"},
        {"base_url": "http://host:port"},
        {"base_url": f"https://me:{KEY}@host"},
        {"api_key_env": KEY},
        {"timeout_seconds": 0},
        {"timeout_seconds": float("inf")},
    ],
)
def test_bad_options_are_refused_without_repeating_a_key(options):
    with pytest.raises(ValueError) as caught:
        RemoteOptions(**options)
    assert KEY not in str(caught.value)


KEYS = st.sampled_from(["error", "message", "detail", "msg", "loc"])
JSON = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(JSON)
def test_any_error_body_has_a_reason(body):
    assert isinstance(reason_in(body), str)
    assert dig(body, "choices", 0, "message") is None
