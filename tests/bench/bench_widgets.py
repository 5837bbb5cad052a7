"""First-try steps on real widget libraries and apps, judged by their own state. See docs/widget-benchmark.md."""

import argparse
import json
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import sync_playwright
from widgets.sites import SITES

from tandem_browser.launch import find_browser
from tandem_core import config
from tandem_core.errors import TandemError
from tandem_core.runner import Runner
from tandem_core.task import Task

STEPS = Path(__file__).resolve().parent / "widgets" / "steps"
LIBRARIES = sorted(path.stem for path in STEPS.glob("*.toml"))
SETTINGS = {"record.screenshots": "never", "session.wait_seconds": 3}
STATE_SECONDS = 2
EMPTY = (None, "", [], False)


@dataclass
class Case:
    """One entry of a file in widgets/steps."""

    name: str
    page: str
    ready: str  # a selector that shows once the page has loaded
    do: str  # the step, or the few steps that make up one change
    want: dict = field(default_factory=dict)  # every entry of the state that has to change, with its new value
    reads: dict = field(default_factory=dict)  # the outputs
    free: list = field(default_factory=list)  # entries that may change on the way, such as which dialog is open
    setup: list = field(default_factory=list)  # selectors that Playwright clicks first


def read_cases(library):
    cases = []
    for page, table in tomllib.loads((STEPS / f"{library}.toml").read_text(encoding="utf-8")).items():
        for number, entry in enumerate(table["cases"], start=1):
            cases.append(Case(name=f"{library}/{page}/{number}", page=page, ready=table["ready"], **entry))
    return cases


def is_same(one, other):
    """Widgets differ in how they say "nothing"."""
    return one == other or (is_empty(one) and is_empty(other))


def is_empty(value):
    return any(type(value) is type(empty) and value == empty for empty in EMPTY)


def differences(case, state, other):
    """The entries of `state` that `other` does not share."""
    names = sorted((state.keys() | other.keys()) - set(case.free))
    return {name: state.get(name) for name in names if not is_same(state.get(name), other.get(name))}


def load(executor, site, case):
    async def prepare(window):
        page = window.context.pages[0] if window.context.pages else await window.context.new_page()
        await page.goto(site.url(case.page))
        await page.wait_for_selector(case.ready)
        for selector in case.setup:
            await page.click(selector)
        await page.wait_for_timeout(300)

    executor.reset()
    site.reset()
    executor.with_window(prepare)


def settled_state(executor, site, case, intended):
    """An app gets a little while to reach the intended state, and then has to stay in it."""
    deadline = time.monotonic() + STATE_SECONDS
    while differences(case, site.state(executor), intended) and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(0.25)
    return site.state(executor)


def play(runner, site, case):
    load(runner.executor, site, case)
    before = site.state(runner.executor)
    intended = before | case.want
    only_looks = case.do.startswith(("read", "expect"))
    assert only_looks or differences(case, intended, before), f"{case.name} would pass without doing anything"
    try:
        episode = runner.run(Task(case.do))
        done, message, outputs = episode.done, episode.message, episode.outputs
    except TandemError as error:
        done, message, outputs = False, str(error), {}
    after = settled_state(runner.executor, site, case, intended)

    changed = differences(case, after, before)
    unintended = differences(case, after, intended)
    if done:
        verdict = "wrong" if unintended or outputs != case.reads else "right"
    else:
        verdict = "wrong" if changed.keys() & unintended.keys() else "refused"
    return {
        "name": case.name,
        "do": case.do,
        "verdict": verdict,
        "done": done,
        "message": message,
        "wanted": case.want | case.reads,
        "got": changed | outputs,
    }


def print_misses(results):
    for verdict in ("wrong", "refused"):
        for result in results:
            if result["verdict"] == verdict:
                print(f"  {verdict.upper()} {result['name']}: {result['do']}")
                print(f"    {'done' if result['done'] else 'failed'}: {result['message']}")
                print(f"    wanted {result['wanted']}, got {result['got']}", flush=True)


def print_score(title, results):
    counts = Counter(result["verdict"] for result in results)
    share = counts["right"] / len(results)
    figures = f"{counts['right']:3} right ({share:.1%}), {counts['refused']} refused, {counts['wrong']} wrong"
    print(f"{title:<11}{len(results):4} steps, {figures}", flush=True)


def measure(chosen, folder):
    results = {}
    (folder / "contract.txt").write_text("A file to upload.\n")
    with chdir(folder), Runner(config.load(sets=SETTINGS)) as runner:
        for library, cases in chosen.items():
            with SITES[library](library, folder) as site:
                results[library] = [play(runner, site, case) for case in cases]
            print_score(library, results[library])
            print_misses(results[library])
    print_score("all", [result for of_one in results.values() for result in of_one])
    return results


def photograph(libraries, folder, destination):
    """The pictures that steps are written from. Tandem has no part in them."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        for library in libraries:
            pages = tomllib.loads((STEPS / f"{library}.toml").read_text(encoding="utf-8"))
            with SITES[library](library, folder) as site:
                for name, table in pages.items():
                    page = browser.new_page(viewport={"width": 1280, "height": table.get("height", 800)})
                    page.goto(site.url(name))
                    page.wait_for_selector(table["ready"])
                    page.wait_for_timeout(1500)
                    page.screenshot(path=destination / f"{library}-{name}.png")
                    page.close()


def choose(names):
    chosen = {}
    for name in names:
        library = name.partition("/")[0]
        cases = read_cases(library) if library in SITES else []
        cases = [case for case in cases if f"{case.name}/".startswith(f"{name}/")]
        if not cases:
            raise SystemExit(f"No step is named {name}. The libraries are {', '.join(SITES)}.")
        chosen.setdefault(library, []).extend(cases)
    return chosen


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=LIBRARIES, help="such as antd, antd/form or antd/form/3")
    parser.add_argument("--json", type=Path, help="write every result to this file")
    parser.add_argument("--screenshots", type=Path, help="only save a picture of each library's pages in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.screenshots:
            photograph(arguments.names, Path(folder), arguments.screenshots)
            return
        results = measure(choose(arguments.names), Path(folder))
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
