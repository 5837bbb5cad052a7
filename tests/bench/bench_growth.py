"""The same steps through the command, the library and MCP: on a usual input, a screen ten times as large, and ten
times as many steps.

Each row is one fresh process, whose start-up and closing are in its seconds. A step's milliseconds are medians: from
the run's record or, for MCP, of one call a step as the client sees it, with the new screen in each answer. `ranked`
misspells its target, so the ranker chooses. Memory is the peak of Tandem's own process.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import anyio
import pages
from harness import Gauge, growth, output, serving
from mcp import Client, StdioServerParameters

from tandem_core.files import read_lines

ROUNDS = 2
INPUTS = {"usual": (1, 1), "10x screen": (10, 1), "10x steps": (1, 10)}
LIBRARY = """import json, sys
from tandem_core.api import run
print(json.dumps({"directory": run(**json.loads(sys.argv[1])).directory}))"""


def in_a_browser(site, folder, scale):
    (folder / f"{scale}.html").write_text(pages.table(165 * scale))
    steps = {
        "click": "click Add one",
        "type": 'type "Ada" into Remark',
        "select": 'select "Green" in Colour',
        "ranked": "check Urgnet",
        "expect": 'expect "Order 99"',
        "navigate": "click Onward",
    }
    return {"url": f"{site}/{scale}.html"}, steps


def on_a_desktop(folder, scale):
    (folder / f"{scale}.txt").write_text("".join(f"Line {n} of the notes.\n" for n in range(200 * scale)))
    steps = {"click": "click the Help menu", "press": "press Escape", "type": 'type "Ada "', "save": "press ctrl+s"}
    return {"app": f"mousepad {scale}.txt"}, steps


def flags(start, screenshots):
    return [*(f"--{name}={value}" for name, value in start.items()), f"--set=record.screenshots={screenshots}"]


def recorded(printed):
    events = list(read_lines(Path(json.loads(printed)["directory"], "events.jsonl")))
    assert events[-1]["status"] == "done", events[-1]
    return [row["ms"] for row in events if row["kind"] == "step"]


def command(gauge, folder, start, steps, screenshots):
    return recorded(output(gauge.command("run", "\n".join(steps), "--json", *flags(start, screenshots)), folder))


def library(gauge, folder, start, steps, screenshots):
    call = {"instruction": "\n".join(steps), "settings": {"record.screenshots": screenshots}, **start}
    return recorded(output(gauge.command(json.dumps(call), code=LIBRARY), folder))


def mcp(gauge, folder, start, steps, screenshots):
    program, *arguments = gauge.command("mcp", *flags(start, screenshots))

    async def converse():
        times = []
        async with Client(StdioServerParameters(command=program, args=arguments, cwd=folder, env=os.environ)) as client:
            await client.call_tool("tandem_observe", {})
            for step in steps:
                began = perf_counter()
                result = await client.call_tool("tandem_act", {"steps": step})
                times.append(1000 * (perf_counter() - began))
                assert not result.is_error, result.content
        return times

    return anyio.run(converse)


def table(title, folder, scene, modes):
    gauge, kinds = Gauge(folder), list(scene(folder, 1)[1])
    print(f"{title}: {ROUNDS * len(kinds)} steps on the usual input")
    print(f"{'':9}{'screenshots':13}{'input':11}{'seconds':>8}{'MB':>5}" + "".join(f"{kind:>9}" for kind in kinds))
    for way in (command, library, mcp):
        for screenshots, inputs in modes.items():
            costs = {}
            for name in inputs:
                scale, repeats = INPUTS[name]
                start, steps = scene(folder, scale)
                began, by_kind = perf_counter(), defaultdict(list)
                times = way(gauge, folder, start, [*steps.values()] * ROUNDS * repeats, screenshots)
                seconds, megabytes = costs[name] = perf_counter() - began, gauge.megabytes
                for kind, ms in zip(kinds * ROUNDS * repeats, times, strict=True):
                    by_kind[kind].append(ms)
                line = f"{way.__name__:9}{screenshots:13}{name:11}{seconds:8.2f}{megabytes:5.0f}"
                line += "".join(f"{median(by_kind[kind]):9.1f}" for kind in kinds)
                print(line, "" if name == "usual" else growth(costs["usual"], costs[name]), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=("browser", "desktop"))
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch, serving(scratch) as site:
        if only != "desktop":
            title = "A page of 1,000 elements"
            table(
                title, Path(scratch), partial(in_a_browser, site), {"always": INPUTS, "never": ["usual", "10x screen"]}
            )
        if only != "browser":
            table("An editor with 200 lines", Path(scratch), on_a_desktop, {"always": INPUTS, "never": ["usual"]})
