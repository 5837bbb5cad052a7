"""A whole Tandem step against Playwright's aria snapshot and action, in the same Chromium.

A Tandem step is observe, decide, act, verify and record, timed between the `step` events of a run: once without
screenshots and once with the default settings, which take one a step. A Playwright step is an AI-mode aria snapshot
and an action on a reference from it. The sides take turns on every page.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter

import pages
from harness import serving
from playwright.sync_api import sync_playwright

from tandem_browser.launch import find_browser
from tandem_core import config
from tandem_core.runner import Runner
from tandem_core.task import Start, Task

ROUNDS, STEPS, LARGE_STEPS = 2, 4, 3
COLOURS, HOVERED = ("Green", "Red"), ("Add one", "Onward")
# For the nth step of each kind: Tandem's words, and Playwright's calls.
ACTIONS = {
    "click": (lambda n: "click Add one", lambda page, find, n: find("Add one").click()),
    "type": (lambda n: f'type "Remark {n}" into Remark', lambda page, find, n: find("Remark").fill(f"Remark {n}")),
    "select": (
        lambda n: f'select "{COLOURS[n % 2]}" in Colour',
        lambda page, find, n: find("Colour").select_option(label=COLOURS[n % 2]),
    ),
    "check": (lambda n: f"{'un' * (n % 2)}check Urgent", lambda page, find, n: find("Urgent").set_checked(n % 2 == 0)),
    "press": (lambda n: "press Home in Remark", lambda page, find, n: find("Remark").press("Home")),
    "hover": (lambda n: f"hover {HOVERED[n % 2]}", lambda page, find, n: find(HOVERED[n % 2]).hover()),
    "scroll": (
        lambda n: f"scroll {('down', 'up')[n % 2]}",
        lambda page, find, n: page.mouse.wheel(0, (640, -640)[n % 2]),
    ),
    "link": (lambda n: "click Onward", lambda page, find, n: (find("Onward").click(), page.wait_for_load_state())),
    "open": (lambda n: f"open {{url}}?{n}", lambda page, find, n: page.goto(f"{page.url.partition('?')[0]}?{n}")),
    "back": (lambda n: "back", lambda page, find, n: page.go_back()),  # Through the history that `open` has made.
}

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


class Clock:
    def __init__(self):
        self.times = []

    def notify(self, event):
        if event.kind == "step":
            self.times.append(perf_counter())


def tandem_steps(runner, clock, url, verb, count):
    clock.times.clear()
    steps = "\n".join(ACTIONS[verb][0](n).format(url=url) for n in range(count + 1))
    episode = runner.run(Task(steps, start=Start(None if verb == "back" else url)))
    assert episode.done, episode.message
    assert verb != "click" or runner.executor.evaluate("tally.textContent") == str(count + 1)
    return [after - before for before, after in pairwise(clock.times)]


def playwright_steps(page, url, verb, count):
    def find(label):
        return page.locator("aria-ref=" + re.search(rf'"{label}".*?\[ref=(\w+)\]', snapshot)[1])

    if verb != "back":
        page.goto(url)
    page.wait_for_selector("#tally")
    snapshot, times = page.aria_snapshot(mode="ai"), []
    for n in range(count + 1):
        ACTIONS[verb][1](page, find, n)
        snapshot = page.aria_snapshot(mode="ai")
        while "Onward" not in snapshot:  # An app may render after it has loaded.
            snapshot = page.aria_snapshot(mode="ai")
        times.append(perf_counter())
    assert verb != "click" or page.evaluate("tally.textContent") == str(count + 1)
    return [after - before for before, after in pairwise(times)]


def browser_use_ms(python, url, home):
    quiet = {"ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false", "BROWSER_USE_VERSION_CHECK": "false"}
    command = [python, "-c", PEER_AGENT, find_browser(), url]
    env = os.environ | quiet | {"HOME": str(home)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, check=True)
    return 1000 * median(after - before for before, after in pairwise(json.loads(done.stdout.splitlines()[-1])))


def main(folder, arguments):
    names, clock = pages.write(folder), Clock()
    verbs = [verb for verb in ACTIONS if verb in (arguments.step or ACTIONS)]

    def runner(*sets):
        return Runner(config.load(sets=sets), folder / "runs", given={"observer.clock": clock})

    with (
        serving(folder) as site,
        runner("record.screenshots=never") as plain,
        runner() as default,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=find_browser()).new_page(
            viewport={"width": 1280, "height": 800}
        )
        print(f"Median ms of {ROUNDS * STEPS} steps, or {LARGE_STEPS} on pages of over 5,000 elements")
        print("page           elements  step    Playwright  Tandem  ratio  with screenshots  ratio  they add")
        for name in arguments.page or names:
            url = f"{site}/pages/{name}.html"
            page.goto(url)
            page.wait_for_selector("#tally")
            elements = page.evaluate("document.querySelectorAll('*').length")
            rounds, count = (ROUNDS, STEPS) if elements < 5000 else (1, LARGE_STEPS)
            times = defaultdict(list)
            for _ in range(rounds):
                for verb in verbs:
                    times[verb, "peer"] += playwright_steps(page, url, verb, count)
                    times[verb, "plain"] += tandem_steps(plain, clock, url, verb, count)
                    times[verb, "default"] += tandem_steps(default, clock, url, verb, count)
            for verb in verbs:
                peer, ours, filmed = (1000 * median(times[verb, side]) for side in ("peer", "plain", "default"))
                line = f"{name:14} {elements:8}  {verb:7} {peer:10.1f} {ours:7.1f} {ours / peer:6.2f}"
                line += f" {filmed:17.1f} {filmed / peer:6.2f} {filmed / ours - 1:9.0%}"
                if arguments.browser_use and verb == "click" and name.startswith("table"):
                    agent = browser_use_ms(arguments.browser_use, url, folder)
                    line += f"  browser-use {agent:.0f} ({agent / ours:.0f}x, {agent / filmed:.0f}x)"
                print(line, flush=True)
    if not arguments.browser_use:
        print("To time browser-use too, set BROWSER_USE_PYTHON to a Python that has it.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "browser_use",
        nargs="?",
        default=os.environ.get("BROWSER_USE_PYTHON"),
        help="a Python that has browser-use, whose click on the tables is then timed with a model that answers at once",
    )
    parser.add_argument("--page", action="append")
    parser.add_argument("--step", action="append", choices=ACTIONS, help="`back` needs `open` too")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
