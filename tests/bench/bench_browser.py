"""A whole Tandem step against Playwright's aria snapshot and locator action, in the same Chromium.

A Tandem step is observe, decide, act, verify and record, timed between the `step` events of a run. A Playwright step
is an AI-mode aria snapshot and an action on a reference from it. Both sides take turns on every page, and the page
counts what it received.

With the path of a Python that has browser-use installed as its argument, it also times that agent's click, with a
model that answers at once.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

from tandem_browser.launch import find_browser
from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

DOCS = Path("/usr/share/doc/python3.11/html")
ROUNDS, STEPS = 2, 6
CONTROLS = """<p><button onclick="tally.textContent++">Add one</button> <span id=tally>0</span>
<label>Remark <input></label> <label>Colour <select><option>Red<option>Green</select></label> <a href="?again">Onward</a></p>"""

PEER_AGENT = """
import asyncio, json, re, sys, time
from browser_use import Agent, Browser
from browser_use.llm.views import ChatInvokeCompletion

class Model:
    model = name = model_name = provider = "instant"
    _verified_api_keys = True
    async def ainvoke(self, messages, output_format=None, **_):
        times.append(time.perf_counter())
        index = re.findall(r"\\[(\\d+)\\]<button[^\\[]*Add one", messages[-1].text)[-1]
        action = {"click": {"index": int(index)}} if len(times) < 5 else {"done": {"text": "", "success": True}}
        return ChatInvokeCompletion(completion=output_format(memory="", action=[action]), usage=None)

async def main():
    browser = Browser(executable_path=sys.argv[1], headless=True, chromium_sandbox=False, enable_default_extensions=False,
                      viewport={"width": 1280, "height": 800})
    await Agent("Click Add one", Model(), browser=browser, flash_mode=True, use_vision=False, use_judge=False,
                initial_actions=[{"navigate": {"url": sys.argv[2]}}]).run(6)
    print(json.dumps(times))

times = []
asyncio.run(main())
"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Clock:
    def __init__(self):
        self.times = []

    def notify(self, event):
        if event.kind == "step":
            self.times.append(perf_counter())


def write_pages(folder):
    pages = {}
    for rows in (7, 165, 1665):
        cells = (f"<tr><td>Order {n}<td><a href=#{n}>Open {n}</a><td><button>Edit {n}</button>" for n in range(rows))
        pages[f"table-{rows}"] = f"<!doctype html><meta charset=utf-8>{CONTROLS}<table>{''.join(cells)}</table>"
    if DOCS.is_dir():
        (folder / "_static").symlink_to(DOCS / "_static")
        for name in ("bisect", "datetime"):
            html = (DOCS / "library" / f"{name}.html").read_text(encoding="utf-8")
            pages[f"docs-{name}"] = re.sub("<body.*?>", lambda body: body[0] + CONTROLS, html, count=1)
    else:
        print(f"No documentation pages: {DOCS} (Debian's python3.11-doc) is missing.")
    (folder / "pages").mkdir()
    for name, html in pages.items():
        (folder / "pages" / f"{name}.html").write_text(html, encoding="utf-8")
    return list(pages)


def tandem_steps(runner, clock, url, verb, count):
    steps = {
        "click": lambda n: "click Add one",
        "type": lambda n: f'type "Remark number {n}" into Remark',
        "select": lambda n: f'select "{("Green", "Red")[n % 2]}" in Colour',
        "navigate": lambda n: "click Onward",
    }
    clock.times.clear()
    episode = runner.run(Task("\n".join(map(steps[verb], range(count + 1))), start=Start(url)))
    assert episode.done, episode.message
    assert verb != "click" or runner.executor.evaluate("tally.textContent") == str(count + 1)
    return [after - before for before, after in pairwise(clock.times)]


def playwright_steps(page, url, verb, count):
    label = {"click": "Add one", "type": "Remark", "select": "Colour", "navigate": "Onward"}[verb]
    page.goto(url)
    times = []
    for n in range(count + 1):
        began = perf_counter()
        reference = re.search(rf'"{label}".*?\[ref=(\w+)\]', page.aria_snapshot(mode="ai"))[1]
        target = page.locator(f"aria-ref={reference}")
        if verb == "type":
            target.fill(f"Remark number {n}")
        elif verb == "select":
            target.select_option(label=("Green", "Red")[n % 2])
        else:
            target.click()
            if verb == "navigate":
                page.wait_for_load_state()
        times.append(perf_counter() - began)
    assert verb != "click" or page.evaluate("tally.textContent") == str(count + 1)
    return times[1:]


def browser_use_ms(python, url, home):
    quiet = {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false", "BROWSER_USE_VERSION_CHECK": "false"}
    command = [python, "-c", PEER_AGENT, find_browser(), url]
    env = os.environ | quiet | {"HOME": str(home)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=True)
    return 1000 * median(after - before for before, after in pairwise(json.loads(done.stdout.splitlines()[-1])))


def main(folder, peer_python):
    names = write_pages(folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    clock = Clock()

    def runner(screenshots):
        settings = config.load(sets=[f"record.screenshots={screenshots}"])
        return Runner(settings, folder / "runs", given={"observer.clock": clock})

    with runner("never") as plain, runner("always") as filming, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        print("Median ms a step\npage           elements  step      Tandem  Playwright  ratio  screenshots on")
        for name in names:
            url = f"http://127.0.0.1:{server.server_port}/pages/{name}.html"
            page.goto(url)
            elements = page.evaluate("document.querySelectorAll('*').length")
            count = STEPS if elements < 5000 else STEPS // 3
            for verb in ("click", "type", "select", "navigate"):
                ours, theirs, filmed = [], [], []
                for _ in range(ROUNDS):
                    ours += tandem_steps(plain, clock, url, verb, count)
                    theirs += playwright_steps(page, url, verb, count)
                    filmed += tandem_steps(filming, clock, url, verb, count) if verb == "click" else []
                tandem, peer = 1000 * median(ours), 1000 * median(theirs)
                line = f"{name:14} {elements:8}  {verb:8} {tandem:7.1f} {peer:11.1f} {tandem / peer:6.2f}"
                line += f" {1000 * median(filmed):8.1f}" if filmed else ""
                if peer_python and verb == "click":
                    agent = browser_use_ms(peer_python, url, folder)
                    line += f"  browser-use {agent:.0f} ({agent / tandem:.0f}x)"
                print(line, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if len(sys.argv) > 1 else None)
