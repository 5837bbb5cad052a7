"""`{{totp:NAME}}`"""

import http.server
import time
from pathlib import Path
from types import SimpleNamespace

import pyotp
import pytest

from tandem_actions import totp
from tandem_actions.totp import TimeBasedCodes
from tandem_core.errors import UsageError

KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
"""That of the test vectors in RFC 6238."""


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=40.0, time=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(totp, "time", clock)
    return clock


@pytest.mark.parametrize(
    ("seed", "code"),
    [
        (KEY, "287082"),
        (" gezd gnbv gy3t qojq-gezd gnbv gy3t qojq==\n", "287082"),
        (f"otpauth://totp/Acme:ann?secret={KEY}&issuer=Other&digits=8&algorithm=sha1&image=x", "94287082"),
    ],
)
def test_a_seed_as_people_paste_it(clock, seed, code):
    assert TimeBasedCodes(seed).next_code() == code


def test_no_code_is_given_twice_or_about_to_expire(clock):
    codes = TimeBasedCodes(KEY)
    first = codes.next_code()
    codes.take_back(first)
    assert (codes.next_code(), clock.now) == (first, 40)
    assert (codes.next_code(), clock.now) == (pyotp.TOTP(KEY).at(60), 60)
    clock.now = 119
    assert (codes.next_code(), clock.now) == (pyotp.TOTP(KEY).at(120), 120)


@pytest.mark.parametrize(
    "seed", ["hunter2!", f"otpauth://hotp/a?secret={KEY}", f"otpauth://totp/a?secret={KEY}&period=0"]
)
def test_a_bad_seed_stops_the_run_before_it_starts(run, monkeypatch, seed):
    monkeypatch.setenv("SEED", seed)
    with pytest.raises(UsageError, match="No one-time code can be made from the secret SEED") as raised:
        run("<input>", 'type "{{totp:SEED}}"', secrets=("SEED",))
    assert "hunter2" not in str(raised.value) and KEY not in str(raised.value)


def test_the_code_signs_in_and_is_in_no_record(run, listen, monkeypatch):
    key = pyotp.random_base32()
    monkeypatch.setenv("SEED", f"otpauth://totp/a?secret={key}&period=120")
    received = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(f"<p>Key: {key}</p><form method=post><label>Code <input name=c></label><button>Verify</button>")

        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode()[2:])
            is_right = received[0] == pyotp.TOTP(key, interval=120).at(time.time())
            self.answer(f"Welcome, {received[0]} was right" if is_right else "Wrong")

        def answer(self, html):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *_):
            pass

    steps = 'read Key as key; type "{{totp:SEED}}" into Code; click Verify; expect "Welcome, {{totp:SEED}} was right"'
    episode = run(listen(Handler).url, steps, secrets=("SEED",))
    assert episode.done, episode.message
    records = "".join(path.read_text() for path in Path(episode.directory).glob("*.json*"))
    assert f"{received[0]} was" not in records and f'"{received[0]}"' not in records and key not in records


@pytest.mark.parametrize("is_accepted", [True, False])
def test_a_sign_in_may_ask_for_the_code_as_an_error(run, listen, monkeypatch, is_accepted):
    monkeypatch.setenv("SEED", pyotp.random_base32())

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, "<form method=post><input type=password name=p><button>Continue</button>")

        def do_POST(self):
            if self.rfile.read(int(self.headers["Content-Length"])).startswith(b"c=") and is_accepted:
                self.answer(200, "Welcome")
            else:
                self.answer(401, "<form method=post><label>Code <input name=c></label><button>Log in</button>")

        def answer(self, status, html):
            self.send_response(status)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html.encode())

        def log_message(self, *_):
            pass

    steps = 'click Continue; type "{{totp:SEED}}" into Code; click Log in'
    episode = run(listen(Handler).url.rstrip("/") + "/login", steps, secrets=("SEED",))
    assert (episode.steps, episode.done) == (3, is_accepted), episode.message


def test_a_model_may_not_type_the_seed(run, monkeypatch):
    monkeypatch.setenv("SEED", KEY)
    steps = 'type "{{SEED}}" into Code; type "{{totp:SEED}}" into Code'
    episode = run("<label>Code <input></label>", steps, secrets=("SEED",), author="model")
    assert "may not use the seed" in episode.message
