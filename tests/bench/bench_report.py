"""How long `tandem report` takes, how much memory it needs, and how quick its index is.

The episodes are copies of one real run: the demo's steps on a page with 200 targets, with every target ranked.
"""

import json
import os
import shutil
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from harness import Gauge, growth, output
from playwright.sync_api import sync_playwright

from tandem_browser.launch import find_browser
from tandem_core.api import run

SIZES = (100, 1_000)
TIMED = """async (hash) => {
  const start = performance.now();
  history.replaceState(null, "", hash);
  await route();
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def record(root):
    demo = files("tandem_browser") / "signup"
    links = "".join(f'<a href="#{n}">Topic {n}</a> ' for n in range(200))
    page = root / "page.html"
    page.write_text(
        (demo / "index.html").read_text() + f'<nav style="position: fixed; top: 0; width: 380px; left: 0">{links}</nav>'
    )
    episode = run((demo / "steps.txt").read_text(), url=page.as_uri(), settings={"session.always_rank": True}, out=root)
    assert episode.done, episode.message
    return Path(episode.directory)


def multiply(episode, folder, size):
    shutil.copytree(episode.parents[1], folder, ignore=shutil.ignore_patterns("episodes"))
    outcome = json.loads((episode / "episode.json").read_bytes())
    for n in range(size):
        skip = shutil.ignore_patterns("episode.json")
        copy = shutil.copytree(episode, folder / "episodes" / f"e{n}", copy_function=os.link, ignore=skip)
        labels = {"slow_model": f"slow{n % 2}", "fast_model": f"fast{n % 3}", "task": f"task{n // 6}"}
        (copy / "episode.json").write_text(json.dumps(outcome | {"labels": labels, "score": float(n % 5 > 0)}))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        episode, gauge, costs = record(root), Gauge(root), []
        print(f"{'episodes':>8} {'build s':>8} {'peak MB':>8} {'open ms':>8} {'sort ms':>8} {'filter ms':>9}")
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=find_browser()).new_page()
            for size in SIZES:
                results, site = root / f"runs{size}", root / f"site{size}"
                multiply(episode, results, size)
                started = time.perf_counter()
                output(gauge.command("report", results, "--out", site), root)
                built, peak = time.perf_counter(), gauge.megabytes
                costs.append((built - started, peak))
                page.goto((site / "index.html").as_uri())
                page.wait_for_selector("tbody tr")
                opened = (time.perf_counter() - built) * 1000
                sort, search = (page.evaluate(TIMED, f"#/runs?{query}") for query in ("sort=title", "q=task1"))
                print(f"{size:>8} {built - started:>8.1f} {peak:>8.0f} {opened:>8.0f} {sort:>8.0f} {search:>9.0f}")
        print("Ten times the episodes:", growth(*costs))


if __name__ == "__main__":
    main()
