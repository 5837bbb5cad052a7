"""`tandem mcp` against Playwright MCP on three multi-field tasks, through the official client.

Each side plays an agent that knows the task and has not seen the site: it looks at each page once, batches all that
it can, and confirms the outcome. The server checks what was submitted. No model is involved.

Playwright MCP writes its snapshots to files. Those that the agent needs count as characters, and reading them costs
no call and no time. Its package is installed with npm into a temporary folder.
"""

import http.server
import json
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qsl

import anyio
from harness import npm
from mcp import Client, StdioServerParameters

from tandem_browser.launch import find_browser

ROUNDS = 3
CONFIRMATION = "Thank you"
# A task is a list of pages, each its fields and its button. A field is (kind, label, value, choices).
TASKS = {
    "sign-up": [
        (
            [
                ("textbox", "Full name", "Ada Byron", ()),
                ("textbox", "Email", "ada@example.org", ()),
                ("textbox", "Company", "Analytical Engines", ()),
                ("combobox", "Plan", "Team", ("Free", "Team", "Enterprise")),
                ("checkbox", "I accept the terms", "true", ()),
            ],
            "Create account",
        )
    ],
    "support ticket": [
        (
            [
                ("textbox", "Subject", "Export fails", ()),
                ("combobox", "Product", "Reports", ("Billing", "Dashboards", "Imports", "Reports", "Other")),
                ("combobox", "Priority", "High", ("Low", "Normal", "High", "Urgent")),
                ("textbox", "Version", "4.2.1", ()),
                ("textbox", "Description", "The export stops at 90% for every report.", ()),
                ("radio", "Phone", "true", ("Email", "Phone", "Chat")),
                ("textbox", "Callback number", "555 0100", ()),
                ("checkbox", "Send me a copy", "true", ()),
            ],
            "Submit ticket",
        )
    ],
    "checkout": [
        (
            [
                ("textbox", "Recipient", "Grace Murray", ()),
                ("textbox", "Street", "12 Harbour Road", ()),
                ("textbox", "City", "Wellington", ()),
                ("textbox", "Postcode", "6011", ()),
                ("combobox", "Country", "New Zealand", ("Australia", "Canada", "Ireland", "New Zealand", "Singapore")),
            ],
            "Continue",
        ),
        (
            [
                ("radio", "Express", "true", ("Standard", "Express", "Pick-up")),
                ("textbox", "Purchase order", "PO-7731", ()),
                ("checkbox", "Gift wrap", "true", ()),
            ],
            "Place order",
        ),
    ],
}


def control(kind, label, _value, choices):
    if kind == "combobox":
        options = "".join(f"<option>{choice}</option>" for choice in choices)
        return f'<label for="{label}">{label}</label> <select id="{label}" name="{label}">{options}</select>'
    if kind == "radio":
        return "".join(f'<label><input type=radio name="{label}" value="{c}"> {c}</label>' for c in choices)
    return f'<label>{label} <input type={"text" if kind == "textbox" else kind} name="{label}" value=""></label>'


def page(task, number):
    def links(*names):
        return "<ul>" + "".join(f'<li><a href="/{name.lower()}">{name}</a>' for name in names) + "</ul>"

    body = f"<p>{CONFIRMATION}, we have everything we need.</p>"
    if number < len(TASKS[task]):
        fields, button = TASKS[task][number]
        rows = "".join(f"<div>{control(*field)}</div>" for field in fields)
        body = (
            f'<form method=post action="/{list(TASKS).index(task)}/{number + 1}">{rows}<button>{button}</button></form>'
        )
    header = f"<header><nav>{links('Home', 'Products', 'Pricing', 'Docs', 'Help')}</nav></header>"
    footer = f"<footer>{links('Privacy', 'Legal', 'Status')}</footer>"
    head = f"<!doctype html><title>{task}</title><link rel=icon href=data:,>"
    return f"{head}{header}<main><h1>{task}</h1>{body}</main>{footer}"


class Site(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        task, number = map(int, self.path.strip("/").split("/"))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page(list(TASKS)[task], number).encode())

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received.update(parse_qsl(form, keep_blank_values=True))
        self.do_GET()

    def log_message(self, *args):
        pass


def expected(pages):
    return {
        label: {"checkbox": "", "radio": label}.get(kind, value)
        for fields, _ in pages
        for kind, label, value, _ in fields
    }


class Meter:
    def __init__(self, client, folder):
        self.client, self.folder, self.calls, self.characters, self.seconds = client, folder, 0, 0, 0.0

    async def call(self, tool, look=False, **arguments):
        started = time.perf_counter()
        result = await self.client.call_tool(tool, arguments)
        self.seconds += time.perf_counter() - started
        text = "".join(part.text for part in result.content)
        assert not result.is_error, text
        if look:
            text += (self.folder / re.search(r"\[Snapshot\]\((.+?)\)", text)[1]).read_text()
        self.calls, self.characters = self.calls + 1, self.characters + len(text)
        return text


async def tandem(meter, url, pages):
    await meter.call("tandem_act", steps=f"open {url}")
    forms = {"textbox": 'type "{1}" into {0}', "combobox": 'select "{1}" in {0}'}
    for fields, button in pages:
        steps = [forms.get(kind, "check {0}").format(label, value) for kind, label, value, _ in fields]
        last = [f'expect "{CONFIRMATION}"'] * (button == pages[-1][1])
        screen = await meter.call("tandem_act", steps="\n".join([*steps, f"click {button}", *last]))
    return screen


async def playwright_tools(meter, url, pages):
    screen = await meter.call("browser_navigate", look=True, url=url)
    for fields, button in pages:
        refs = dict(re.findall(r'- \w+ "(.+?)".*?\[ref=(\w+)\]', screen))
        form = [
            {"name": label, "type": kind, "target": refs[label], "value": value} for kind, label, value, _ in fields
        ]
        await meter.call("browser_fill_form", fields=form)
        screen = await meter.call("browser_click", look=True, target=refs[button])
    return screen


async def playwright_script(meter, url, pages):
    """One script a page. The last returns only the confirmation, so the last screen is never read."""
    await meter.call("browser_navigate", look=True, url=url)
    verbs = {"textbox": "fill({})", "combobox": "selectOption({})"}
    for fields, button in pages:
        lines = [
            f"await page.getByRole('{kind}', {{name: '{label}'}}).{verbs.get(kind, 'check()').format(repr(value))};"
            for kind, label, value, _ in fields
        ]
        lines.append(f"await page.getByRole('button', {{name: '{button}'}}).click();")
        last = button == pages[-1][1]
        look = "await page.waitForLoadState(); return page.locator('body').ariaSnapshot();"
        lines.append(f"return page.getByText('{CONFIRMATION}').innerText();" if last else look)
        code = f"async (page) => {{ {' '.join(lines)} }}"
        screen = await meter.call("browser_run_code_unsafe", code=code)
    return screen


async def main(folder):
    modules = npm(folder, "@playwright/mcp")
    release = json.loads((modules / "@playwright/mcp/package.json").read_text())["version"]
    node = files("playwright") / "driver" / "node"  # The system's may be too old for it.
    peer = [str(node), str(modules / ".bin/playwright-mcp"), "--headless", "--isolated"]
    peer += ["--executable-path", str(find_browser()), *["--no-sandbox"] * (os.geteuid() == 0)]
    ours = [sys.executable, "-m", "tandem_core", "mcp"]
    sides = {
        "Tandem": (ours, tandem),
        "Playwright MCP, fill_form": (peer, playwright_tools),
        "Playwright MCP, run_code": (peer, playwright_script),
        "Tandem, a picture a step": ([*ours, "--set", "record.screenshots=always"], tandem),
        "Playwright MCP, run_code, tuned": ([*peer, "--timeout-settle", "0", "--codegen", "none"], playwright_script),
    }
    site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    meters, listing, cold = defaultdict(list), {}, defaultdict(list)

    def connect(argv):
        env = {"XDG_CONFIG_HOME": str(folder)}
        return Client(StdioServerParameters(command=argv[0], args=argv[1:], cwd=folder, env=env))

    for _ in range(ROUNDS):
        for name, (argv, play) in sides.items():
            started, site.received = time.perf_counter(), {}
            async with connect(argv) as client:
                listing[name] = len((await client.list_tools()).model_dump_json(exclude_none=True))
                await play(Meter(client, folder), f"http://127.0.0.1:{site.server_port}/0/0", TASKS["sign-up"])
                cold[name].append(time.perf_counter() - started)
    async with AsyncExitStack() as stack:
        clients = {name: await stack.enter_async_context(connect(argv)) for name, (argv, _) in sides.items()}
        for _ in range(ROUNDS + 1):
            for number, (task, pages) in enumerate(TASKS.items()):
                for name, (_, play) in sides.items():
                    site.received, meter = {}, Meter(clients[name], folder)
                    screen = await play(meter, f"http://127.0.0.1:{site.server_port}/{number}/0", pages)
                    assert CONFIRMATION in screen, (name, screen)
                    assert site.received == expected(pages), (name, site.received)
                    meters[task, name].append(meter)

    print(f"Playwright MCP {release}; medians of {ROUNDS} rounds after one to warm up\n")
    print(f"{'task':<16}{'side':<34}{'calls':>6}{'chars':>8}{'seconds':>9}")
    totals = defaultdict(lambda: [0, 0, 0.0])
    for (task, name), (_, *warm) in meters.items():
        row = [statistics.median(getattr(m, key) for m in warm) for key in ("calls", "characters", "seconds")]
        totals[name] = [total + value for total, value in zip(totals[name], row, strict=True)]
        print(f"{task:<16}{name:<34}{row[0]:>6}{row[1]:>8}{row[2]:>9.2f}")
    print(f"\n{'all three':<50}{'calls':>6}{'chars':>8}{'seconds':>9}{'start + first task':>20}{'tool list chars':>17}")
    for name, (calls, characters, seconds) in totals.items():
        first = statistics.median(cold[name])
        print(f"{name:<50}{calls:>6}{characters:>8}{seconds:>9.2f}{first:>20.2f}{listing[name]:>17}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        anyio.run(main, Path(scratch))
