"""Exporting a table of 100 pages with default settings, against a Playwright script that is written for the site.

Each side is a whole process, timed from its start to its end, and its file is checked against the site's data. The sides
take turns, so that other load on the machine slows both. CPU time counts the browser too.
"""

import argparse
import csv
import json
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psutil
from harness import TANDEM

from tandem_browser.launch import find_browser

COLUMNS = ["Number", "Customer", "Issued", "Status", "Amount"]
ROWS_A_PAGE = 25
STEPS = 'read table Invoices across Next as rows; write {{rows}} to "invoices.csv"'

FRAME = """<!doctype html><title>Billing</title><nav><a href=/>Home</a> <a href=/customers>Customers</a></nav>
<h1>Invoices</h1><table><thead><tr>{header}</thead><tbody>{rows}</tbody></table><p id=counter>{counter}</p>{pager}"""
APP = """<button id=back>Previous</button> <button id=forward>Next</button><script>
let number = 1;
async function show(wanted) {
  const page = await (await fetch(`/data?page=${wanted}`)).json();
  number = wanted;
  document.querySelector("tbody").innerHTML = page.rows;
  counter.textContent = page.counter;
  back.disabled = number == 1;
  forward.disabled = page.last;
}
back.onclick = () => show(number - 1);
forward.onclick = () => show(number + 1);
show(1);
</script>"""

# One call reads a whole page, and the script waits for just what this site needs. With `goto` it does not even click,
# but opens each page by its address.
PLAYWRIGHT = """
import csv, itertools, sys
from playwright.sync_api import sync_playwright

url, program, kind = sys.argv[1:]
CELLS = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=program or None).new_page()
    page.goto(url)
    rows = page.locator("thead tr").evaluate_all(CELLS)
    onward = page.get_by_role("link" if kind != "script" else "button", name="Next")
    for number in itertools.count(1):
        if kind == "script":
            page.get_by_text(f"Page {number} of").wait_for()
        elif kind == "links":
            page.wait_for_load_state()
        rows += page.locator("tbody tr").evaluate_all(CELLS)
        is_last = onward.is_disabled() if kind == "script" else onward.count() == 0
        if is_last:
            break
        if kind == "goto":
            page.goto(f"{url}?page={number + 1}")
        else:
            onward.click()
with open("invoices.csv", "w", newline="") as file:
    csv.writer(file).writerows(rows)
"""


def invoice(n):
    status = ("Paid", "Open", "Overdue")[n % 3]
    return [
        f"INV-{n:05}",
        f"Customer {n * 7 % 311}",
        f"2031-{n % 12 + 1:02}-{n % 28 + 1:02}",
        status,
        f"${n * 3.7:,.2f}",
    ]


class Site(BaseHTTPRequestHandler):
    """`/links` loads a document for each page. `/script` fetches the rows, and draws them in place."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        address = urlsplit(self.path)
        number = int(dict(parse_qsl(address.query)).get("page", 1))
        last = number == self.server.pages
        invoices = map(invoice, range((number - 1) * ROWS_A_PAGE, number * ROWS_A_PAGE))
        rows = "".join(f"<tr><td><a href=/{key}>{key}</a><td>{'<td>'.join(rest)}" for key, *rest in invoices)
        counter = f"Page {number} of {self.server.pages}"
        header = "".join(f"<th>{column}" for column in COLUMNS)
        back = f"<a href=?page={number - 1}>Previous</a>" if number > 1 else ""
        onward = "" if last else f"<a href=?page={number + 1}>Next</a>"
        body = {
            "/links": FRAME.format(header=header, rows=rows, counter=counter, pager=f"{back} {onward}"),
            "/script": FRAME.format(header=header, rows="", counter="", pager=APP),
            "/data": json.dumps({"rows": rows, "counter": counter, "last": last}),
        }.get(address.path, "")
        time.sleep(self.server.delay)
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/json" if address.path == "/data" else "text/html")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A browser that closes drops its connections."""


@contextmanager
def site(pages, delay):
    with Server(("127.0.0.1", 0), Site) as server:
        server.pages = pages
        server.delay = delay
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def sample_cpu(process, seconds_by_pid):
    """A browser's processes are not all waited for, so their time is read while they live."""
    while process.poll() is None:
        with suppress(psutil.Error):
            for member in [process, *process.children(recursive=True)]:
                times = member.cpu_times()
                seconds_by_pid[member.pid] = times.user + times.system
        time.sleep(0.1)


def measure(command, pages):
    """The seconds on the clock, and of CPU."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        cpu = {}
        began = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        threading.Thread(target=sample_cpu, args=(process, cpu), daemon=True).start()
        status = process.wait()
        seconds = time.perf_counter() - began
        assert not status, Path(log.name).read_text()
        with Path(folder, "invoices.csv").open(encoding="utf-8-sig", newline="") as file:
            assert list(csv.reader(file)) == [COLUMNS, *map(invoice, range(pages * ROWS_A_PAGE))]
    return seconds, sum(cpu.values())


def compare(kind, pages, delay, rounds):
    with site(pages, delay) as origin:
        url = f"{origin}/{'links' if kind == 'goto' else kind}"
        sides = [
            [sys.executable, "-c", PLAYWRIGHT, url, find_browser() or "", kind],
            [TANDEM, "run", STEPS, "--url", url],
        ]
        runs = [[measure(command, pages) for command in sides] for _ in range(rounds)]
    cells = []
    for figure in (0, 1):
        theirs, ours = (statistics.median(run[side][figure] for run in runs) for side in (0, 1))
        cells.append(f"{theirs:10.1f} {ours:7.1f} {ours / theirs:6.2f}")
    print(f"{kind:<7} {delay * 1000:5.0f} ms", *cells, sep="   ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--delays", type=float, nargs="+", default=[0, 0.1], help="The server's seconds a request")
    arguments = parser.parse_args()
    print(f"{arguments.pages} pages of {ROWS_A_PAGE} rows. Median seconds on the clock, then of CPU. The goal is 1.2.")
    print("Site      Server", *["Playwright  Tandem  Ratio"] * 2, sep="   ")
    for delay in arguments.delays:
        for kind in ("links", "goto", "script"):
            compare(kind, arguments.pages, delay, arguments.rounds)


if __name__ == "__main__":
    main()
