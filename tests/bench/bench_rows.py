"""What `--each` costs with default settings: against a Playwright script, with eight workers, and over many rows.

The app is a form behind a sign-in page. Each side is a whole process, timed from its start to its end, and is checked
against what the server stored.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import psutil
from harness import TANDEM, output

from tandem_browser.launch import find_browser

PAGE = "<!doctype html><title>{title}</title><nav><a href='/new'>New customer</a></nav><h1>{title}</h1>{body}"
SIGN_IN = """<form method=post action=/login><label>User <input name=user></label>
<label>Password <input name=password type=password></label> <button>Sign in</button></form>"""
FORM = """<form method=post action=/new><label>Name <input name=name></label> <label>Email <input name=email></label>
<label>Plan <select name=plan><option>Free<option>Team<option>Company</select></label> <button>Save</button></form>"""
STEPS = """once
  type "ann" into User
  type "{{APP_PASSWORD}}" into Password
  click Sign in
end
type "{{name}}" into Name
type "{{email}}" into Email
select "{{plan}}" in Plan
click Save
expect "Saved {{name}}"
"""
PLAYWRIGHT = """
import csv, os, sys
from playwright.sync_api import expect, sync_playwright

url, program = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=program or None)
    page = browser.new_page()
    page.goto(url)
    page.get_by_label("User").fill("ann")
    page.get_by_label("Password").fill(os.environ["APP_PASSWORD"])
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(url)
    state = page.context.storage_state()
    page.close()
    for row in csv.DictReader(open("rows.csv")):
        context = browser.new_context(storage_state=state)
        page = context.new_page()
        page.goto(url)
        page.get_by_label("Name").fill(row["name"])
        page.get_by_label("Email").fill(row["email"])
        page.get_by_label("Plan").select_option(row["plan"])
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text(f"Saved {row['name']}")).to_be_visible()
        context.close()
"""
PASSWORD = "Kiwi-Plum-1234"


class App(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path == "/login":
            self.answer(200, PAGE.format(title="Welcome", body=SIGN_IN))
        elif self.path != "/new":
            self.answer(404)
        elif self.is_signed_in():
            self.answer(200, PAGE.format(title="Customers", body=FORM))
        else:
            self.answer(302, Location="/login")

    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if self.path == "/login" and form["password"] == [PASSWORD]:
            self.answer(302, **{"Location": "/new", "Set-Cookie": f"{self.server.cookie}; HttpOnly"})
        elif self.is_signed_in():
            self.server.stored.append(",".join(form[name][0] for name in ("name", "email", "plan")))
            self.answer(200, PAGE.format(title="Customers", body=f"<p>Saved {form['name'][0]}</p>"))
        else:
            self.answer(403)

    def is_signed_in(self):
        return self.server.cookie in self.headers.get("Cookie", "")

    def answer(self, status, page="", **headers):
        time.sleep(self.server.delay)
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(page), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page.encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """A browser that closes drops its connections."""


@contextmanager
def job(count, delay=0.0):
    """A new app and a folder with its rows. Afterwards the app must hold each row once."""
    rows = [f"Customer {n},customer{n}@example.org,{('Team', 'Company')[n % 2]}" for n in range(count)]
    with tempfile.TemporaryDirectory() as name, Server(("127.0.0.1", 0), App) as server:
        server.delay, server.stored, server.cookie = delay, [], f"session={secrets.token_hex()}"
        server.folder = Path(name)
        server.url = f"http://127.0.0.1:{server.server_port}/new"
        server.env = os.environ | {"APP_PASSWORD": PASSWORD, "XDG_STATE_HOME": f"{name}/state"}
        (server.folder / "rows.csv").write_text("\n".join(["name,email,plan", *rows]))
        (server.folder / "add.txt").write_text(STEPS)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
        assert sorted(server.stored) == sorted(rows)


def tandem(app, *flags):
    return [TANDEM, "run", "--file=add.txt", "--each=rows.csv", "--secret=APP_PASSWORD", f"--url={app.url}", *flags]


def playwright(app):
    return [sys.executable, "-c", PLAYWRIGHT, app.url, find_browser() or ""]


def seconds(command, count, *flags, delay=0.0):
    with job(count, delay) as app:
        began = time.perf_counter()
        output(command(app, *flags), app.folder, env=app.env)
        return time.perf_counter() - began


def megabytes(process):
    """Of Tandem's own process, and of the browser and its driver. Pages that processes share are counted once."""
    sizes = []
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            sizes.append(member.memory_full_info().pss / 1e6)
    return sizes[0], sum(sizes[1:])


def growth(count):
    fifth = count // 5
    print(f"\n{count:,} rows       ms a row   Tandem MB   browser MB   (peaks)")
    with job(count) as app:
        process = psutil.Popen(tandem(app), cwd=app.folder, env=app.env, stderr=subprocess.DEVNULL)
        while not app.stored and process.poll() is None:
            time.sleep(0.01)
        for end in range(fifth, count + 1, fifth):
            began = time.perf_counter()
            samples = [(0, 0)]
            while len(app.stored) < end and process.poll() is None:
                samples.append(megabytes(process))
                time.sleep(0.5)
            own, browser = map(max, zip(*samples, strict=True))
            print(f"  up to {end:<6,} {(time.perf_counter() - began) / fifth * 1000:8.0f} {own:11.0f} {browser:12.0f}")
        assert process.wait() == 0
        for label, pattern in {
            "ledgers": "**/*.ledger",
            "results": "*.tandem-results.csv",
            "records": "runs/**/*",
        }.items():
            size = sum(path.stat().st_size for path in app.folder.glob(pattern) if path.is_file())
            print(f"  {label}: {size / count:,.0f} bytes a row")


def against_playwright(count):
    theirs = seconds(playwright, count)
    ours = seconds(tandem, count)
    print(f"{count} rows: Playwright {theirs:.1f} s, Tandem {ours:.1f} s: {ours / theirs:.2f} of it (goal 0.5)")


def with_workers(count):
    one, eight = (seconds(tandem, count, f"--workers={workers}", delay=0.5) for workers in (1, 8))
    print(f"{count} rows at 500 ms a request: one worker {one:.1f} s, eight {eight:.1f} s: x{one / eight:.1f} (goal 5)")


PARTS = {"playwright": (against_playwright, 500), "workers": (with_workers, 500), "memory": (growth, 5000)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--rows", type=int, help="in place of 500, 500 and 5,000")
    arguments = parser.parse_args()
    for name, (measure, count) in PARTS.items():
        if arguments.only in (None, name):
            measure(arguments.rows or count)


if __name__ == "__main__":
    main()
