"""Start-up, and how a run's cost grows with its steps, through the command and the library."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tandem_core.api import run
from tandem_core.files import read_lines
from tandem_steps.parser import parse

TANDEM = str(Path(sys.executable).with_name("tandem"))
PAGE = "<label>Name <input id=who></label><button onclick=\"out.textContent = 'Saved ' + who.value\">Save</button><p id=out>"


def steps(count):
    return "\n".join(f'type "n{n}" into Name; click Save; expect "Saved n{n}"' for n in range(count // 3))


def row(label, measure, repeats):
    print(f"{label:<52}{statistics.median(measure() for _ in range(repeats)) * 1000:>9.0f} ms", flush=True)


def timed(function, *arguments, **options):
    def measure():
        started = time.perf_counter()
        function(*arguments, **options)
        return time.perf_counter() - started

    return measure


def main(folder):
    page = folder / "page.html"
    page.write_text(PAGE)

    def tandem(*arguments):
        return subprocess.run([TANDEM, *map(str, arguments)], cwd=folder, capture_output=True, check=True).stdout

    def first_action():
        started = time.time()
        episode = json.loads(tandem("run", "click Save", "--url", page, "--json"))
        events = read_lines(Path(episode["directory"], "events.jsonl"))
        return episode["started"] + next(row["time"] for row in events if row["kind"] == "action") - started

    def library(text):
        assert run(text, url=str(page), out=folder).done

    row("tandem --help", timed(tandem, "--help"), 21)
    row("tandem plugins list", timed(tandem, "plugins", "list"), 9)
    row("tandem run: cold start to the first action", first_action, 7)
    for count in (3, 30, 300):
        row(f"tandem run, {count} steps", timed(tandem, "run", steps(count), "--url", page), 3)
        row(f"api.run, {count} steps", timed(library, steps(count)), 3)
    for count in (999, 9999):
        row(f"parsing {count} steps", timed(parse, steps(count)), 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
