"""Start-up through the command, the library and MCP, and the commands that take no steps. Medians of fresh processes."""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import anyio
import pages
from harness import TANDEM, output, serving
from mcp import Client, StdioServerParameters

from tandem_core.files import read_lines
from tandem_steps.parser import parse

STEP = "click Add one"
LIBRARY = "import sys; from tandem_core.api import run; assert run(sys.argv[1], url=sys.argv[2]).done"


def row(label, measure, repeats):
    print(f"{label:<52}{statistics.median(measure() for _ in range(repeats)) * 1000:>9.0f} ms", flush=True)


def timed(function, *arguments):
    def measure():
        started = time.perf_counter()
        function(*arguments)
        return time.perf_counter() - started

    return measure


def main(folder):
    for rows in (7, 165, 1665):
        (folder / f"{rows}.html").write_text(pages.table(rows))

    def tandem(*arguments):
        output([TANDEM, *arguments], folder)

    async def converse():
        async with Client(StdioServerParameters(command=TANDEM, args=["mcp"], cwd=folder, env=os.environ)) as client:
            assert not (await client.call_tool("tandem_act", {"steps": f"open {url}\n{STEP}"})).is_error

    def first_action(launch, *arguments):
        def measure():
            started = time.time()
            launch(*arguments)
            record = max(folder.glob("runs/*/episodes/*/episode.json"), key=os.path.getmtime)
            events = read_lines(record.with_name("events.jsonl"))
            clicked = next(row["time"] for row in events if (row["kind"], row.get("source")) == ("action", STEP))
            return json.loads(record.read_bytes())["started"] + clicked - started

        return measure

    row("tandem --help", timed(tandem, "--help"), 21)
    row("tandem plugins list", timed(tandem, "plugins", "list"), 5)
    with serving(folder) as site:
        url = f"{site}/7.html"
        row("Cold start to the first click: tandem run", first_action(tandem, "run", STEP, "--url", url), 5)
        script = [sys.executable, "-c", LIBRARY, STEP, url]
        row("Cold start to the first click: api.run", first_action(output, script, folder), 5)
        row("Cold start to the first click: tandem mcp", first_action(anyio.run, converse), 3)
        row("tandem run, one step, from start to exit", timed(tandem, "run", STEP, "--url", url), 3)
    for rows, elements in ((165, "1,000"), (1665, "10,000")):
        row(f"tandem observe, {elements} elements", timed(tandem, "observe", "--url", f"{rows}.html", "--json"), 1)
    for count in (5, 50):
        (folder / f"{count}.csv").write_text("name\n" + "".join(f"Guest {n}\n" for n in range(count)))
        words = "run", 'type "{{name}}" into Remark; expect Remark is "{{name}}"', "--url", "7.html"
        row(f"tandem run --each, {count} rows", timed(tandem, *words, "--each", f"{count}.csv"), 1)
    for count in (1_000, 10_000):
        steps = "\n".join(f'type "n{n}" into Name; click Save {n}' for n in range(count // 2))
        row(f"Parsing {count:,} steps", timed(parse, steps), 3)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
