"""A company's network, made of real servers on loopback: a proxy, a login, headers and a private authority."""

import base64
import http.server
import json
import ssl
import subprocess
import threading
from pathlib import Path

import pytest

from tandem_core import config
from tandem_core.errors import UsageError
from tandem_core.files import read_lines
from tandem_core.runner import Runner
from tandem_core.task import Start, Task


def server_that(answer, seen=None):
    """`answer(request)` gives a status, headers and a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if seen is not None:
                seen.append((self.path, self.headers))
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    return Handler


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


def browser(tmp_path, **options):
    sets = {f"executor.{name}": value for name, value in options.items()} | {"record.screenshots": "never"}
    return Runner(config.load(sets=sets), tmp_path / "runs")


def record(tmp_path):
    return "".join(path.read_text() for path in (tmp_path / "runs").rglob("*") if path.is_file())


def test_only_the_listed_sites_get_credentials_and_headers(listen, tmp_path, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "key-from-the-environment")
    elsewhere = []
    other = listen(
        server_that(
            lambda request: (401 if request.path == "/landed" else 200, {"WWW-Authenticate": "Basic"}, ""), elsewhere
        )
    )

    def intranet(request):
        if request.headers["Authorization"] != basic("ann:open sesame"):
            return 401, {"WWW-Authenticate": "Basic"}, "No"
        if request.path == "/away":
            return 302, {"Location": other.url + "landed"}, ""
        echo = " ".join(
            str(request.headers[name]) for name in ("X-Team", "X-Key", "X-Token", "User-Agent", "Authorization")
        )
        script = "document.body.append(Intl.DateTimeFormat().resolvedOptions().timeZone);"
        script += "navigator.geolocation.getCurrentPosition(p => document.body.append(' at ' + p.coords.latitude))"
        return 200, {}, f"<p>{echo}</p><img src={other.url}pixel><a href=/away>Away</a><script>{script}</script>"

    site = listen(server_that(intranet)).url
    headers = ["X-Team: ops", "X-Key: {{TEAM_KEY}}", "X-Token: written-in-the-config"]
    options = {"user_agent": "Robot/1", "timezone": "Asia/Tokyo", "geolocation": "59.91, 10.75"}
    with browser(tmp_path, sites=[site], http_credentials="ann:open sesame", headers=headers, **options) as runner:
        assert runner.run(Task('expect "Robot/1"; expect "Asia/Tokyo"; expect "at 59.91"', start=Start(site))).done
        assert "ops key-from-the-environment written-in-the-config" in runner.executor.evaluate(
            "document.body.innerText"
        )
        runner.run(Task("click Away"))
    assert {"/pixel", "/landed"} <= {path for path, _ in elsewhere}
    assert [name for _, sent in elsewhere for name in sent if name.lower().startswith(("x-", "authorization"))] == []
    for credential in ("open sesame", "key-from-the-environment", "written-in-the-config", basic("ann:open sesame")):
        assert credential not in record(tmp_path)


def test_a_proxy_with_a_login_an_extension_and_a_launch_flag(listen, tmp_path):
    def proxy(request):
        if request.headers["Proxy-Authorization"] != basic("ann:p@ss"):
            return 407, {"Proxy-Authenticate": "Basic"}, ""
        return 200, {}, f"<p>Proxied {request.path}</p><script>document.write(typeof gc)</script>"

    extension = tmp_path / "extension"
    extension.mkdir()
    scripts = [{"matches": ["<all_urls>"], "js": ["mark.js"]}]
    manifest = {"manifest_version": 3, "name": "Mark", "version": "1", "content_scripts": scripts}
    (extension / "manifest.json").write_text(json.dumps(manifest))
    (extension / "mark.js").write_text("document.body.append(' Extended')")
    address = listen(server_that(proxy)).url.replace("//", "//ann:p%40ss@").rstrip("/")
    options = {"extensions": [str(extension)], "launch_flags": ["--js-flags=--expose-gc"]}
    with browser(tmp_path, proxy=address, **options) as runner:
        steps = 'expect "Proxied http://intranet.test/"; expect "Extended"; expect "function"'
        assert runner.run(Task(steps, start=Start("http://intranet.test/"))).message == ""
    assert "p%40ss" not in record(tmp_path)


def test_a_private_authority_is_trusted_for_its_own_names_only(tmp_path):
    def openssl(*arguments):
        subprocess.run(["openssl", *arguments], cwd=tmp_path, check=True, capture_output=True)

    key = ("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2")
    openssl(*key, "-subj", "/CN=Company CA", "-keyout", "ca.key", "-out", "ca.pem")
    signed = ("-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE")
    openssl(*key, *signed, "-subj", "/CN=site", "-addext", "subjectAltName=DNS:localhost", "-keyout", "k", "-out", "c")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "c", tmp_path / "k")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), server_that(lambda _: (200, {}, "Inside"))) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with browser(tmp_path, ca_certificate=str(tmp_path / "ca.pem")) as runner:
            right, wrong = (
                runner.run(Task('expect "Inside"', start=Start(f"https://{host}:{server.server_port}/")))
                for host in ("localhost", "127.0.0.1")
            )
        server.shutdown()
    assert right.done, right.message
    assert "executor.ca_certificate" in wrong.message


def test_console_errors_and_failed_requests_are_recorded(listen, tmp_path):
    page = """<button onclick="console.error('No stock'); fetch('/missing?token=abc'); this.after('Tried'); nothing()">Go</button>"""
    site = listen(server_that(lambda request: (200, {}, page) if request.path == "/" else (404, {}, ""))).url
    with browser(tmp_path) as runner:
        episode = runner.run(Task('click Go; expect "Tried"', start=Start(site)))
    events = list(read_lines(Path(episode.directory, "events.jsonl")))
    errors = [event["message"] for event in events if event["kind"] == "console_error"]
    assert errors == ["No stock", "Uncaught ReferenceError: nothing is not defined"]
    failed = [(event["url"], event["reason"], event["step"]) for event in events if event["kind"] == "request_failed"]
    assert failed == [(site + "missing", "HTTP 404", 1)]


@pytest.mark.parametrize(
    "line",
    [
        'proxy = "http://127.0.0.1:1"',
        'sites = ["https://a.test"]',
        'ca_certificate = "ca.pem"',
        'user_agent = "Robot"',
        'timezone = "UTC"',
        'permissions = ["clipboard-read"]',
        'geolocation = "1, 2"',
        'launch_flags = ["--no-sandbox"]',
        'extensions = ["."]',
        'headers = ["A: b"]',
        'http_credentials = "a:b"',
    ],
)
def test_a_file_in_the_working_directory_cannot_set_them(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tandem.toml").write_text(f"[executor]\n{line}\n")
    with pytest.raises(UsageError, match="which a file in the working directory may not"):
        config.load()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"headers": ["X-Token: abc"]}, "need sites"),
        ({"sites": ["https://*"]}, "must be an origin"),
        ({"sites": ["https://a.test"], "headers": ["no colon"]}, "Name: value"),
        ({"attach": "9222", "proxy": "127.0.0.1:1"}, "keeps its own network settings"),
        ({"proxy": "http://ann:{{NO_SUCH_VARIABLE}}@127.0.0.1:1"}, "NO_SUCH_VARIABLE is not set"),
    ],
)
def test_bad_options_say_why(options, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        browser(tmp_path, **options)
